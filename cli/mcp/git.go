package mcp

import (
	"context"
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/audit/gitgate"
	"shellgate/audit/guard"
	"shellgate/internal/config"
	"shellgate/launch"
)

// ruleGit is the ground of the git gate's verdicts.
const ruleGit guard.Rule = "git"

type gitArguments struct {
	Args      []string     `json:"args" jsonschema:"what follows git, one argument each, without shell quoting"`
	Workdir   string       `json:"workdir,omitempty" jsonschema:"absolute, or relative to the workspace; default: the workspace"`
	TimeoutMS milliseconds `json:"timeout_ms,omitempty"`
}

func (c *call) git(ctx context.Context, arguments gitArguments) (*sdk.CallToolResult, error) {
	timeout, err := c.timeout(arguments.TimeoutMS, 0)
	if err != nil {
		return nil, err
	}
	request, err := c.gitRequest(ctx, arguments)
	if err != nil {
		return nil, err
	}
	// The gate checks each call itself, so only one that it stops is judged a second time.
	gate, options := c.server.gateFor(c.launcher), launch.Options{Timeout: timeout}
	result := gate.Run(ctx, request, options)
	if result.Outcome == launch.NeedsApproval {
		ruling := c.ruleOnGit(ctx, request)
		if err := c.authorize(ctx, ruling); err != nil {
			return nil, err
		}
		request.Approved = ruling.decision.Verdict == guard.Ask
		result = gate.Run(ctx, request, options)
	}
	return c.report(result, timeout), nil
}

func (c *call) gitRequest(ctx context.Context, arguments gitArguments) (gitgate.Request, error) {
	if len(arguments.Args) == 0 {
		return gitgate.Request{}, errors.New(`args is empty; give what follows git, such as ["status"]`)
	}
	dir, err := c.locate(ctx, arguments.Workdir)
	return gitgate.Request{Args: arguments.Args, Dir: dir, PlainNames: true, Sandbox: c.host.sandbox()}, err
}

func (c *call) judgeGit(ctx context.Context, arguments gitArguments) (ruling, error) {
	request, err := c.gitRequest(ctx, arguments)
	if err != nil {
		return ruling{}, err
	}
	return c.ruleOnGit(ctx, request), nil
}

func (c *call) ruleOnGit(ctx context.Context, request gitgate.Request) ruling {
	checked := c.server.gateFor(c.launcher).Check(ctx, request)
	decision := guard.Decision{Verdict: guard.Deny, Reasons: []guard.Reason{{Rule: ruleGit, Message: checked.Reason}}}
	switch {
	case checked.Permission == config.Allow:
		decision = guard.Allowed()
	case checked.Permission == config.Ask && len(checked.Untrusted) == 0: // findings need trust, which a yes does not give
		decision.Verdict = guard.Ask
	}
	return ruling{decision, guard.Call{Tool: gitTool, Dir: request.Dir, Input: gitgate.CommandLine(request.Args)}}
}
