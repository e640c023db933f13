package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/redact"
)

type configCmd struct {
	Show  configShowCmd  `cmd:"" help:"List every setting with its value and its source."`
	Get   configGetCmd   `cmd:"" help:"Print one setting's value."`
	Set   configSetCmd   `cmd:"" help:"Store a setting; the rest of the file, comments included, stays as it is."`
	Unset configUnsetCmd `cmd:"" help:"Remove a setting from the file, so that its default applies."`
	Path  configPathCmd  `cmd:"" help:"Print the settings file's path."`
}

type configShowCmd struct {
	JSON bool `help:"Print JSON."`
}

func (c *configShowCmd) Run(a *app) error {
	settings, err := config.Load(a.env)
	if err != nil {
		return err
	}
	entries := settings.Entries()
	for i, entry := range entries { // a proxy command may hold a password, and this output gets pasted
		if text, ok := entry.Value.(string); ok {
			entries[i].Value = redact.Secrets(text)
		}
	}
	if c.JSON {
		return printJSON(a, map[string][]config.Entry{"settings": entries})
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, entry := range entries {
		literal, err := config.Literal(entry.Value)
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s = %s\t# %s\n", entry.Key, literal, redact.Printable(entry.Source))
	}
	return table.Flush()
}

type configGetCmd struct {
	Key string `arg:"" help:"Such as run.timeout."`
}

func (c *configGetCmd) Run(a *app) error {
	settings, err := config.Load(a.env)
	if err != nil {
		return err
	}
	entry, err := settings.Entry(c.Key)
	if err != nil {
		return err
	}
	text, isText := entry.Value.(string)
	if !isText {
		if text, err = config.Literal(entry.Value); err != nil {
			return err
		}
	}
	a.printf("%s\n", text)
	return nil
}

type configSetCmd struct {
	Key   string `arg:"" help:"Such as run.timeout."`
	Value string `arg:"" help:"Plain text; for a list, items between commas or a TOML array."`
}

func (c *configSetCmd) Run(a *app) error {
	paths, err := config.FindPaths(a.env)
	if err != nil {
		return err
	}
	ctx := a.interruptible()
	if err := config.Set(ctx, paths, c.Key, c.Value); err != nil {
		return err
	}
	settings, err := config.Load(a.env)
	if err != nil {
		a.warn(fmt.Sprintf("saved, but another setting is wrong: %v", err))
		return nil
	}
	if entry, err := settings.Entry(c.Key); err == nil && strings.HasPrefix(entry.Source, "SHELLGATE_") {
		a.warn("saved, but " + entry.Source + " overrides it; unset that variable")
	}
	if strings.EqualFold(c.Key, "shell.dialect") {
		return scanForDialect(ctx, a, settings)
	}
	return nil
}

// scanForDialect shows the shell that the chosen dialect gets. A stored path
// that still works is kept; one that does not is replaced, if a scan finds another.
func scanForDialect(ctx context.Context, a *app, settings *config.Settings) error {
	machine, dialect := a.machine(), settings.Shell.Dialect
	shell, err := machine.Shell(dialect, settings.Shell)
	if key, stale := discover.ConfiguredPath(dialect, settings.Shell); err != nil && stale != "" {
		if shell, err = machine.Shell(dialect, settings.Shell.WithoutPaths()); err == nil {
			if err := config.Set(ctx, settings.Paths, key, shell.Path); err != nil {
				return err
			}
			a.warn(key + " was " + stale + ", which no longer works, so it was replaced")
		}
	}
	if err != nil {
		a.warn(fmt.Sprintf("saved, but %v", err))
		return nil
	}
	a.printf("%s: %s\n", dialect, redact.Printable(shell.Path))
	return nil
}

type configUnsetCmd struct {
	Key string `arg:"" help:"Such as run.timeout."`
}

func (c *configUnsetCmd) Run(a *app) error {
	paths, err := config.FindPaths(a.env)
	if err != nil {
		return err
	}
	return config.Unset(a.interruptible(), paths, c.Key)
}

type configPathCmd struct{}

func (configPathCmd) Run(a *app) error {
	paths, err := config.FindPaths(a.env)
	if err != nil {
		return err
	}
	a.printf("%s\n", paths.Settings)
	return nil
}
