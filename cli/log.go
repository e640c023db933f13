package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fatih/color"

	"shellgate/internal/config"
	"shellgate/internal/journal"
	"shellgate/internal/redact"
)

type logCmd struct {
	Lines      int  `short:"n" default:"50" help:"How many of the last lines to show."`
	Follow     bool `short:"f" xor:"mode" help:"Keep showing new lines."`
	Unfinished bool `xor:"mode" help:"Show only the calls that entered and never left."`
	JSON       bool `help:"Print JSON, an object a line."`
}

func (c *logCmd) checkArguments() error {
	if c.Lines < 0 {
		return errors.New("--lines cannot be negative")
	}
	return nil
}

func (c *logCmd) Run(a *app) error {
	settings, err := config.Load(a.env)
	if err != nil {
		return err
	}
	reader := journal.NewReader(settings.LogFile())
	entries, err := reader.Next()
	if err != nil {
		return fmt.Errorf("cannot read the log: %w; run `shellgate doctor log`", err)
	}
	switch {
	case !settings.Log.Enabled:
		a.warn("calls are not being logged; turn that on with `shellgate config set log.enabled true`")
	case len(entries) == 0:
		a.warn("nothing has been logged to " + settings.LogFile() + " yet")
	}
	unfinished := journal.Unfinished(entries)
	if c.Unfinished {
		return c.showLast(a, c.Lines, unfinished)
	}
	if err := c.showLast(a, c.Lines, entries); err != nil {
		return err
	}
	if c.Follow {
		return reader.Follow(a.interruptible(), func(entry journal.Entry) error { return c.show(a, entry) })
	}
	if c.JSON || len(unfinished) == 0 {
		return nil
	}
	const mostListed = 10
	heading := fmt.Sprintf("Entered and never left (%d): still running, or their process was killed", len(unfinished))
	a.printf("\n%s\n", a.paint(heading, color.Bold))
	return c.showLast(a, mostListed, unfinished)
}

func (c *logCmd) showLast(a *app, count int, entries []journal.Entry) error {
	for _, entry := range entries[max(0, len(entries)-count):] {
		if err := c.show(a, entry); err != nil {
			return err
		}
	}
	return nil
}

func (c *logCmd) show(a *app, entry journal.Entry) error {
	if c.JSON {
		return json.NewEncoder(a.stdout).Encode(entry)
	}
	if entry.Event == journal.EventUnreadable {
		a.printf("%s\n", a.paint("(a line that is damaged, or from a newer shellgate)", color.Faint))
		return a.printErr
	}
	line := fmt.Sprintf("%-9s %-8s %-5s %s", entry.Event, entry.ID, entry.Kind, entry.Command)
	state, colour := describeLogEntry(entry)
	a.printf("%s  %s  %s\n", a.paint(entry.Time.Local().Format(time.DateTime+".000"), color.Faint),
		redact.Printable(strings.TrimRight(line, " ")), a.paint(redact.Printable("["+state+"]"), colour))
	return a.printErr // ends --follow
}

func describeLogEntry(entry journal.Entry) (string, color.Attribute) {
	elapsed := time.Duration(entry.ElapsedMS) * time.Millisecond
	switch {
	case entry.Event == journal.EventHeartbeat && entry.ID == "":
		return fmt.Sprintf("pid %d, idle", entry.PID), color.Faint
	case entry.Event == journal.EventHeartbeat:
		return fmt.Sprintf("pid %d, in flight for %s", entry.PID, elapsed), color.FgYellow
	case entry.Event != journal.EventExit:
		return fmt.Sprintf("pid %d", entry.PID), color.Faint
	}
	state, colour := cmp.Or(entry.Outcome, "ended"), color.FgGreen
	if entry.ExitCode != nil {
		state += fmt.Sprint(" ", *entry.ExitCode)
	}
	state += " after " + elapsed.String()
	if entry.Reason != "" {
		state += ": " + entry.Reason
	}
	if entry.Reason != "" || entry.ExitCode != nil && *entry.ExitCode != 0 {
		colour = color.FgRed
	}
	return state, colour
}
