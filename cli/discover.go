package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fatih/color"

	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/redact"
)

type discoverCmd struct {
	All  bool `help:"Also list every other candidate, and why it lost."`
	JSON bool `help:"Print JSON."`
}

type discovery struct {
	Shells   []discover.Shell `json:"shells"`
	Rejected []rejection      `json:"rejected"`
}

type rejection struct {
	Dialect config.Dialect `json:"dialect"`
	discover.Candidate
}

// Run exits with 1 if the configured dialect has no shell.
func (c *discoverCmd) Run(a *app) error {
	settings, err := config.Load(a.env)
	if err != nil {
		return err
	}
	found := discovery{Shells: []discover.Shell{}, Rejected: []rejection{}}
	var missing *discover.NotFoundError
	for _, dialect := range config.Dialects() {
		notFound, err := found.add(a.machine(), dialect, settings.Shell, c.All)
		if err != nil {
			return err
		}
		if dialect == settings.Shell.Dialect {
			missing = notFound
		}
	}
	if !c.JSON {
		found.print(a)
	} else if err := printJSON(a, found); err != nil {
		return err
	}
	if missing != nil {
		a.warn(fmt.Sprintf("no usable %s was found; %s", missing.Program, missing.Advice))
		return exitFinding
	}
	return nil
}

// add lists a dialect's losing candidates if all are wanted, or if none won.
func (d *discovery) add(machine discover.Machine, dialect config.Dialect, settings config.Shell, all bool) (*discover.NotFoundError, error) {
	shell, err := machine.Shell(dialect, settings)
	notFound, isMissing := errors.AsType[*discover.NotFoundError](err)
	var candidates []discover.Candidate
	switch {
	case isMissing:
		candidates = notFound.Tried
	case err != nil:
		return nil, err
	default:
		d.Shells = append(d.Shells, shell)
	}
	if all {
		if candidates, err = machine.Candidates(dialect, settings); err != nil {
			return nil, err
		}
	}
	for _, candidate := range candidates {
		if candidate.Reason != "" {
			d.Rejected = append(d.Rejected, rejection{dialect, candidate})
		}
	}
	return notFound, nil
}

func (d *discovery) print(a *app) {
	for _, dialect := range config.Dialects() {
		name := a.paint(fmt.Sprintf("%-4s", dialect), color.Bold)
		if i := slices.IndexFunc(d.Shells, func(s discover.Shell) bool { return s.Dialect == dialect }); i < 0 {
			a.printf("%s  %s\n", name, a.paint("not found", color.FgYellow))
		} else {
			shell := d.Shells[i]
			a.printf("%s  %s (%s)\n", name, a.paint(redact.Printable(shell.Path), color.FgGreen), shell.Source)
			for _, entry := range shell.PathEntries {
				a.printf("      PATH %s\n", redact.Printable(entry))
			}
		}
		for _, lost := range d.Rejected {
			if lost.Dialect == dialect {
				a.printf("      not  %s\n", redact.Printable(lost.Path+": "+lost.Reason))
			}
		}
	}
}
