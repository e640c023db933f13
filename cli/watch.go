package cli

import (
	"context"
	"errors"
	"time"

	"shellgate/internal/redact"
	"shellgate/launch"
	"shellgate/launch/watchdog"
)

type watchCmd struct {
	URL      string        `required:"" help:"The address to probe. Any HTTP answer, even an error, is a sign of life."`
	Restart  bool          `help:"Force-kill a stalled host's process tree, and start it again."`
	Interval time.Duration `default:"5s" help:"The pause between probes."`
	Timeout  time.Duration `default:"3s" help:"How long a probe waits for its answer."`
	Stalls   int           `default:"3" help:"How many unanswered probes in a row make a stall."`
	Grace    time.Duration `default:"1m" help:"How long a starting host may take to give its first answer."`
	Command  []string      `arg:"" optional:"" sep:"none" help:"The host and its arguments, after --. Without one, watch a running host and exit with 1 when it stalls."`
}

func (c *watchCmd) checkArguments() error {
	switch {
	case c.Interval <= 0 || c.Timeout <= 0 || c.Stalls <= 0 || c.Grace < 0:
		return errors.New("--interval, --timeout and --stalls must be above zero, and --grace not below it")
	case c.Restart && len(c.Command) == 0:
		return errors.New("--restart needs the host's command, since only a process that watch started is ever killed")
	}
	return nil
}

// Run ends when the host does, and exits as run would.
func (c *watchCmd) Run(a *app) error {
	probe, err := watchdog.HTTPProbe(c.URL, c.Timeout)
	if err != nil {
		return err
	}
	dog := watchdog.Watchdog{Probe: probe, Interval: c.Interval, Stalls: c.Stalls, Grace: c.Grace, Restart: c.Restart}
	dog.Report = func(message string) { a.warn(time.Now().Format(time.TimeOnly) + " " + redact.Secrets(message)) }
	ctx := a.interruptible()
	if len(c.Command) == 0 {
		if stall := dog.Observe(ctx); stall != nil {
			dog.Report(stall.Error() + "; `shellgate log` shows its calls in flight")
			return exitFinding
		}
		return nil
	}
	launcher, err := a.launcher()
	if err != nil {
		return err
	}
	return a.finishCall(ctx, dog.Run(ctx, c.starter(a, launcher)), false)
}

// starter starts the host as the user's shell would: with their environment and
// input, and outside the sandbox that the settings hold for the host's commands.
func (c *watchCmd) starter(a *app, launcher *launch.Launcher) func(context.Context) (watchdog.Host, error) {
	machine := launcher.Machine
	machine.Workspace = "" // the user named this program, so the project may supply it
	options := launch.Options{Stdin: a.stdin, Sandbox: &launch.Sandbox{}}
	options.Stdout, options.Stderr = a.outputs()
	return func(ctx context.Context) (watchdog.Host, error) {
		path, err := machine.Program(c.Command[0], launcher.Settings.Shell)
		if err != nil {
			return nil, err
		}
		return launcher.StartProgram(ctx, launch.Program{Path: path, Args: c.Command[1:], Env: machine.Env}, options)
	}
}
