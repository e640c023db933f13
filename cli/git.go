package cli

import (
	"context"
	"errors"
	"time"

	"shellgate/audit/gitgate"
	"shellgate/launch"
)

type gitCmd struct {
	Dir      string         `short:"C" placeholder:"DIR" help:"Run in this folder."`
	Timeout  *time.Duration `placeholder:"5m" help:"End git after this long; 0 is never (default: git.network_timeout for a network operation, else run.timeout with --json, else never)."`
	Approved bool           `help:"The user has agreed to this push, destructive form or write outside the workspace."`
	JSON     bool           `help:"Capture the output, and print one JSON result."`
	Args     []string       `arg:"" passthrough:"partial" help:"Git's own arguments."`
}

func (c *gitCmd) forward(more []string) { c.Args = append(c.Args, more...) }

func (c *gitCmd) Run(a *app) error {
	ctx := a.interruptibleSoon()
	return a.finishCall(ctx, c.run(ctx, a), c.JSON)
}

func (c *gitCmd) run(ctx context.Context, a *app) launch.Result {
	launcher, err := a.launcher()
	if err != nil {
		return launch.Failure(err)
	}
	var options launch.Options
	switch {
	case c.Timeout == nil:
	case *c.Timeout < 0:
		return launch.Failure(errors.New("--timeout is negative; give a duration such as 5m, or 0 for none"))
	case *c.Timeout == 0:
		options.Timeout = gitgate.NoTimeout
	default:
		options.Timeout = *c.Timeout
	}
	if !c.JSON {
		options.Stdout, options.Stderr = a.outputs()
	}
	if !isTerminal(a.stdin) { // for git apply and commit -F -; git never waits for a person
		options.Stdin = a.stdin
	}
	args := c.Args
	if args[0] == "--" {
		args = args[1:]
	}
	return gitgate.New(launcher).Run(ctx, gitgate.Request{Args: args, Dir: c.Dir, Approved: c.Approved}, options)
}
