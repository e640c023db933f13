package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"shellgate/internal/config"
	"shellgate/verify"
)

type verifyCmd struct {
	Groups  []verify.Selector `arg:"" optional:"" name:"group" help:"config-audit, driver-hardening, nul-device, transport, process-tree, guard or proxy; or a part of one, such as transport/bash. Default: all."`
	Require []verify.Selector `placeholder:"GROUP" help:"Fail if a check of this group is skipped."`
	List    bool              `help:"List the checks, and run none."`
	Keep    bool              `help:"Keep the fixtures, and say where they are."`
	JSON    bool              `help:"Print JSON."`
	JUnit   string            `name:"junit" placeholder:"FILE" help:"Also write a JUnit report."`
}

// Run exits with 1 if a check fails, and with 2 if there is no verdict.
func (c *verifyCmd) Run(a *app) error {
	if c.List {
		return c.list(a)
	}
	report, err := c.perform(a)
	switch {
	case report == nil:
		return err
	case c.JSON:
		err = errors.Join(err, printJSON(a, report))
	default:
		err = errors.Join(err, printVerification(a, report))
	}
	if c.JUnit != "" {
		err = errors.Join(err, writeJUnit(c.JUnit, report))
	}
	switch {
	case err != nil || report.Verdict == verify.Pass:
		return err
	case report.Verdict == verify.Fail:
		return exitFinding
	default:
		return exitNoVerdict
	}
}

func (c *verifyCmd) perform(a *app) (*verify.Report, error) {
	settings, err := config.Load(a.env)
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find this program, which the checks use as their marker: %w", err)
	}
	options := verify.Options{Machine: a.machine(), Settings: settings, Executable: self, Select: c.Groups, Require: c.Require, Keep: c.Keep}
	if isTerminal(a.stderr) {
		const width = 72
		options.Progress = func(done, total int, check verify.Check) {
			fmt.Fprintf(a.stderr, "\r%-*.*s", width, width, fmt.Sprintf("%d/%d %s", done, total, check.ID))
		}
		defer fmt.Fprintf(a.stderr, "\r%*s\r", width, "")
	}
	return verify.Run(a.interruptible(), options)
}

func (c *verifyCmd) list(a *app) error {
	ids, err := verify.List(c.Groups)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(a, map[string][]verify.ID{"checks": ids})
	}
	for _, id := range ids {
		a.printf("%s\n", id)
	}
	return nil
}

type verifyHelperCmd struct {
	Args []string `arg:"" optional:"" passthrough:"all"`
}

func (c *verifyHelperCmd) Run(a *app) error {
	code, err := verify.Helper(context.Background(), c.Args, a.stdout)
	return cmp.Or[error](err, exitCode(code))
}
