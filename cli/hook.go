package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"shellgate/audit/guard"
	"shellgate/audit/hostcall"
	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/hosts"
)

type hookCmd struct {
	Host string `arg:"" enum:"claude,codex,gemini,dsh" help:"The host whose format to speak: ${enum}."`
}

// Run answers with JSON and exit code 0 whatever happens: hosts run a call whose hook fails.
func (c hookCmd) Run(a *app) error {
	host, err := hosts.Named(c.Host)
	if err != nil || config.Disabled(a.env) {
		return err
	}
	ruling, err := a.ruleOnHook(host)
	switch {
	case err != nil:
		_, err = a.stdout.Write(host.Deny("shellgate: " + err.Error()))
	case ruling.Verdict == guard.Ask:
		_, err = a.stdout.Write(host.Ask("shellgate: " + ruling.Reason))
	case ruling.Verdict != guard.Allow:
		_, err = a.stdout.Write(host.Deny("shellgate: " + ruling.Reason))
	}
	return err
}

func (a *app) ruleOnHook(host hosts.Host) (hostcall.Ruling, error) {
	request, unreadable := host.ReadRequest(runtime.GOOS, a.stdin)
	launcher, err := a.launcher()
	switch {
	case err != nil:
		return hostcall.Ruling{}, fmt.Errorf("no call can be checked until the user mends the settings: %w", err)
	case !launcher.Settings.Enabled:
		return hostcall.Ruling{Verdict: guard.Allow}, nil
	case unreadable != nil:
		return hostcall.Ruling{}, fmt.Errorf("the hook's input cannot be checked: %w; try a smaller or plainer call, or run `shellgate doctor hosts`", unreadable)
	}
	// The project is where the host started the hook, unless it names one: the
	// payload's directory can be the model's choice.
	machine := launcher.Machine
	project := cmp.Or(a.env.Get(host.ProjectVariable), machine.Workspace)
	launcher.Machine = machine.In(machine.NativePath(cmp.Or(request.StartDir, machine.Dir))).WithProjectRoot(project)

	ctx, cancel := context.WithTimeout(context.Background(), hosts.JudgingTime)
	defer cancel()
	approvals := guard.NewApprovals(launcher.Settings)
	if request.ServerTool != "" {
		return a.ruleOnServerTool(ctx, launcher.Machine, request, approvals)
	}
	return hostcall.Judge(ctx, newGuard(launcher), request.Call).Settle(approvals, request.CanAsk), nil
}

// ruleOnServerTool keeps a call of shellgate's MCP server from prompting twice.
// The server's question goes into the host's own prompt, and the server is left
// a pass. The call reaches the server only after a yes, and a pass that a no
// leaves behind is useless, because each call comes here first.
func (a *app) ruleOnServerTool(ctx context.Context, machine discover.Machine, request hosts.Request, approvals guard.Approvals) (hostcall.Ruling, error) {
	server := a.server()
	server.Machine, server.Workspace = machine, machine.Workspace
	decision, pass, err := server.Preview(ctx, request.ServerTool, []byte(request.InputJSON()))
	if err != nil || decision.Verdict != guard.Ask {
		return hostcall.NewRuling(decision, pass), err
	}
	subject := pass
	subject.Tool = request.Tool + " " + pass.Tool
	ruling := hostcall.NewRuling(decision, subject).Settle(approvals, request.CanAsk)
	if ruling.Verdict == guard.Deny {
		return ruling, nil
	}
	id, err := approvals.Request(pass, decision.Message())
	if err == nil {
		_, err = approvals.Approve(id)
	}
	return ruling, err
}
