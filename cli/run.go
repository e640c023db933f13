package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"shellgate/launch"
)

type runCmd struct {
	scriptFlags
	Timeout  *time.Duration `placeholder:"30s" help:"End the whole process tree after this long; 0 is never (default: run.timeout with --json, else never)."`
	Env      []string       `sep:"none" placeholder:"NAME=VALUE" help:"Set a variable; may be repeated."`
	Stdin    bool           `help:"Pass standard input on; otherwise the script's is empty."`
	Encoding string         `placeholder:"NAME" help:"Decode the output from this encoding, such as gbk or cp1252."`
	Guard    bool           `help:"Run the script only if the guard allows it."`
	JSON     bool           `help:"Capture the output, and print one JSON result."`
}

func (c *runCmd) Run(a *app) error {
	err := c.check()
	var text string
	if err == nil {
		text, err = c.text(a) // while Ctrl-C still ends a wait for standard input
	}
	ctx := a.interruptibleSoon()
	if err != nil {
		return a.finishCall(ctx, launch.Failure(err), c.JSON)
	}
	return a.finishCall(ctx, c.run(ctx, a, text), c.JSON)
}

func (c *runCmd) run(ctx context.Context, a *app, text string) launch.Result {
	launcher, err := a.launcher()
	if err != nil {
		return launch.Failure(err)
	}
	script := launch.Script{Dialect: c.Shell, Text: text, Env: c.Env}
	if c.Guard {
		if refusal, refused := a.guardScript(ctx, launcher, script, c.Cwd); refused {
			return refusal
		}
	}
	options := launch.Options{Dir: c.Cwd, Encoding: c.Encoding}
	if c.JSON {
		options.Timeout = launcher.Settings.Run.Timeout
	} else {
		options.Stdout, options.Stderr = a.outputs()
	}
	if c.Timeout != nil {
		options.Timeout = *c.Timeout
	}
	if c.Stdin {
		options.Stdin = a.stdin
	}
	return launcher.Run(ctx, script, options)
}

func (c *runCmd) check() error {
	for _, entry := range c.Env {
		if strings.IndexByte(entry, '=') < 1 {
			return fmt.Errorf("--env %q is not NAME=VALUE; add the missing part", entry)
		}
	}
	switch {
	case c.Timeout != nil && *c.Timeout < 0:
		return errors.New("--timeout is negative; give a duration such as 30s, or 0 for none")
	case c.Stdin && c.File == "-":
		return errors.New("--stdin and --file - both need standard input; put the script in a file")
	}
	return nil
}
