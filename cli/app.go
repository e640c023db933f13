package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/fatih/color"
	"github.com/mattn/go-isatty"

	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/environ"
	"shellgate/internal/journal"
	"shellgate/internal/redact"
	"shellgate/launch"
)

// app is what every command is given. It loads nothing until asked.
type app struct {
	env                   environ.Env
	stdin, stdout, stderr *os.File
	printErr              error // of printf
	cleanups              []func()
	catching              sync.WaitGroup // done once signals are caught
}

func (a *app) close() {
	for _, cleanup := range a.cleanups {
		cleanup()
	}
}

// machine describes this computer from the current directory.
func (a *app) machine() discover.Machine {
	dir, _ := os.Getwd() // empty if it has been deleted, which launch reports where it matters
	return discover.This(a.env, dir)
}

// launcher loads the settings, and returns a launcher for the current directory.
func (a *app) launcher() (*launch.Launcher, error) {
	settings, err := config.Load(a.env)
	if err != nil {
		return nil, err
	}
	return a.launcherWith(settings), nil
}

func (a *app) launcherWith(settings *config.Settings) *launch.Launcher {
	log := journal.Open(journal.Options{
		Path: settings.LogFile(), Enabled: settings.Log.Enabled, Heartbeat: settings.Log.Heartbeat,
		Warn: func(err error) { a.warn(err.Error()) },
	})
	a.cleanups = append(a.cleanups, log.Close)
	return &launch.Launcher{Settings: settings, Machine: a.machine(), Journal: log}
}

// printf writes results. After a failure it writes no more, and the command ends with that error.
func (a *app) printf(format string, args ...any) {
	if a.printErr != nil {
		return
	}
	if _, err := fmt.Fprintf(a.stdout, format, args...); err != nil {
		a.printErr = fmt.Errorf("write the result: %w", err)
	}
}

// warn prints a message, which may quote a repository, without its terminal escapes.
func (a *app) warn(message string) {
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		lines[i] = redact.Printable(line)
	}
	fmt.Fprintln(a.stderr, "shellgate:", strings.Join(lines, "\n"))
}

// printJSON prints one document, on one line unless a person is looking.
func printJSON[Document any](a *app, document Document) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	if isTerminal(a.stdout) {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(document); err != nil {
		return fmt.Errorf("write the result: %w", err)
	}
	return nil
}

func isTerminal(file *os.File) bool {
	return isatty.IsTerminal(file.Fd()) || isatty.IsCygwinTerminal(file.Fd())
}

// paint colours text for standard output; it is plain when piped or under NO_COLOR.
func (a *app) paint(text string, attributes ...color.Attribute) string {
	if a.env.Get("NO_COLOR") != "" || a.env.Get("TERM") == "dumb" || !isTerminal(a.stdout) {
		return text
	}
	brush := color.New(attributes...)
	brush.EnableColor()
	return brush.Sprint(text)
}
