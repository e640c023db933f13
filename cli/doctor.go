package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/fatih/color"

	"shellgate/doctor"
	"shellgate/internal/config"
)

type doctorCmd struct {
	Fix     bool          `help:"Remove the empty files that are named like Windows devices, and rename the others."`
	JSON    bool          `help:"Print JSON."`
	Dir     string        `placeholder:"DIR" help:"The project to check (default: the current directory)."`
	Timeout time.Duration `default:"10s" help:"How long each check may take."`
	Verbose bool          `short:"v" help:"Show all the evidence, also of the checks that pass."`
	Checks  []string      `arg:"" optional:"" name:"check" help:"Run only these checks, by the names in the report."`
}

type doctorReport struct {
	Version  string          `json:"version"`
	Platform string          `json:"platform"`
	Checks   []doctor.Result `json:"checks"`
}

func (c *doctorCmd) checkArguments() error {
	if c.Timeout <= 0 {
		return errors.New("--timeout must be above zero")
	}
	return nil
}

// Run exits with 1 only if a check fails.
func (c *doctorCmd) Run(a *app) error {
	options := doctor.Options{Machine: a.machine(), Dir: c.Dir, Fix: c.Fix, Timeout: c.Timeout}
	if options.Settings, options.SettingsError = config.Load(a.env); options.SettingsError != nil {
		options.Settings = config.Defaults()
		options.Settings.Proxy.ScanPorts = nil // the user may have chosen others
		if paths, err := config.FindPaths(a.env); err == nil {
			options.Settings.Paths = paths
		}
	}
	examiner, err := doctor.New(options)
	if err != nil {
		return err
	}
	ctx, began := a.interruptible(), time.Now()
	results, err := examiner.Run(ctx, c.Checks...)
	if err := errors.Join(err, context.Cause(ctx)); err != nil {
		return err
	}
	report := doctorReport{Version(), runtime.GOOS + "/" + runtime.GOARCH, results}
	if c.JSON {
		err = printJSON(a, report)
	} else {
		a.printf("%s", c.render(a, report, time.Since(began)))
	}
	if err == nil && slices.ContainsFunc(results, func(r doctor.Result) bool { return r.Status == doctor.StatusFail }) {
		return exitFinding
	}
	return err
}

func (c *doctorCmd) render(a *app, report doctorReport, elapsed time.Duration) string {
	var out strings.Builder
	fmt.Fprintf(&out, "shellgate %s on %s\n\n", report.Version, report.Platform)
	tally := map[doctor.Status]int{}
	for _, result := range report.Checks {
		tally[result.Status]++
		badge := a.paint(fmt.Sprintf("%-6s", "["+result.Status+"]"), doctorColor(result.Status))
		fmt.Fprintf(&out, "%s %-11s  %s\n", badge, result.ID, result.Message)
		// A report on chosen checks, or on changes to files, has room for the evidence.
		if !result.IsProblem() && (c.Verbose || len(c.Checks) > 0 || c.Fix && result.ID == "nul-files") {
			c.renderDetails(&out, strings.Repeat(" ", 20), result.Details)
		}
	}
	for _, result := range report.Checks {
		if result.IsProblem() {
			c.renderProblem(a, &out, result)
		}
	}
	fmt.Fprintf(&out, "\n%d ok, %d warned, %d failed, %d skipped in %s\n", tally[doctor.StatusOK],
		tally[doctor.StatusWarn], tally[doctor.StatusFail], tally[doctor.StatusSkip], elapsed.Round(time.Millisecond))
	return out.String()
}

func (c *doctorCmd) renderProblem(a *app, out *strings.Builder, result doctor.Result) {
	fmt.Fprintf(out, "\n%s\n", a.paint(result.ID, color.Bold, doctorColor(result.Status)))
	c.renderDetails(out, "  ", result.Details)
	label := "fix:"
	for line := range strings.Lines(result.Fix) {
		colour := color.FgCyan
		if strings.HasPrefix(line, "#") {
			colour = color.Faint
		}
		fmt.Fprintf(out, "  %-4s %s\n", label, a.paint(strings.TrimSpace(line), colour))
		label = ""
	}
}

func (c *doctorCmd) renderDetails(out *strings.Builder, indent string, details []string) {
	const mostShown = 20
	for i, line := range details {
		if i == mostShown && !c.Verbose {
			fmt.Fprintf(out, "%sand %d more, which --verbose shows\n", indent, len(details)-i)
			return
		}
		fmt.Fprintf(out, "%s%s\n", indent, line)
	}
}

func doctorColor(status doctor.Status) color.Attribute {
	switch status {
	case doctor.StatusOK:
		return color.FgGreen
	case doctor.StatusWarn:
		return color.FgYellow
	case doctor.StatusFail:
		return color.FgRed
	default:
		return color.Faint
	}
}
