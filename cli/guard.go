package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/fatih/color"

	"shellgate/audit/gitgate"
	"shellgate/audit/guard"
	"shellgate/internal/config"
	"shellgate/launch"
)

type guardCmd struct {
	scriptFlags
	JSON bool `help:"Print the verdict as JSON."`
}

func (c *guardCmd) Run(a *app) error {
	launcher, err := a.launcher()
	if err != nil {
		return err
	}
	text, err := c.text(a)
	if err != nil {
		return err
	}
	g, script := guardFor(launcher, launch.Script{Dialect: c.Shell, Text: text}, c.Cwd)
	if script.Dir == "" {
		return errors.New("the current directory no longer exists; change to one that does, or name one with --cwd")
	}
	if !g.Machine.IsDir(script.Dir) {
		return fmt.Errorf("%s is not a directory; check the path after --cwd", script.Dir)
	}
	decision := g.Script(context.Background(), script)
	if c.JSON {
		err = printJSON(a, decision)
	} else {
		a.printDecision(decision)
	}
	if err == nil && decision.Verdict != guard.Allow {
		return exitFinding
	}
	return err
}

func (a *app) printDecision(decision guard.Decision) {
	colours := map[guard.Verdict]color.Attribute{guard.Allow: color.FgGreen, guard.Ask: color.FgYellow, guard.Deny: color.FgRed}
	a.printf("%s\n", a.paint(string(decision.Verdict), color.Bold, colours[decision.Verdict]))
	for _, reason := range decision.Reasons {
		a.printf("  %s: %s\n", reason.Rule, reason.Message)
	}
}

// newGuard returns a guard on the launcher's machine.
func newGuard(launcher *launch.Launcher) *guard.Guard {
	return &guard.Guard{Settings: launcher.Settings, Machine: launcher.Machine, Journal: launcher.Journal, Git: gitgate.New(launcher)}
}

// guardFor prepares to judge a script as run would start it. dir is --cwd as
// it was typed; the workspace is that directory's.
func guardFor(launcher *launch.Launcher, script launch.Script, dir string) (*guard.Guard, guard.Script) {
	there := *launcher
	if dir != "" {
		there.Machine = there.Machine.In(there.Machine.NativePath(dir))
	}
	if script.Dialect == "" {
		script.Dialect = there.Settings.Shell.Dialect
	}
	judged := guard.Script{Dialect: script.Dialect, Text: script.Text, Dir: there.Machine.Dir, Env: script.Env}
	return newGuard(&there), judged
}

// guardScript is run --guard. dir is --cwd as it was typed.
func (a *app) guardScript(ctx context.Context, launcher *launch.Launcher, script launch.Script, dir string) (refusal launch.Result, refused bool) {
	if config.Disabled(a.env) {
		return launch.Result{}, false
	}
	g, judged := guardFor(launcher, script, dir)
	decision := g.Script(ctx, judged)
	switch decision.Verdict {
	case guard.Allow:
		return launch.Result{}, false
	case guard.Deny:
		return launch.NotRun(launch.Refused, decision.Message()), true
	case guard.Ask:
	}
	tool := append([]string{"run --shell", string(judged.Dialect)}, judged.Env...)
	call := guard.Call{Tool: strings.Join(tool, " "), Dir: judged.Dir, Input: judged.Text}
	approvals := guard.NewApprovals(launcher.Settings)
	approved, err := approvals.Consume(call)
	if approved {
		return launch.Result{}, false
	}
	var id string
	if err == nil {
		id, err = approvals.Request(call, decision.Message())
	}
	if err != nil {
		return launch.NotRun(launch.NeedsApproval, decision.Message()+"\nit cannot be approved: "+err.Error()), true
	}
	advice := "to let this exact call through once, the user runs `shellgate approve " + id + "` in their own terminal; then repeat it"
	return launch.NotRun(launch.NeedsApproval, decision.Message()+"\n"+advice), true
}
