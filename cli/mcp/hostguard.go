package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/audit/guard"
	"shellgate/audit/hostcall"
	"shellgate/internal/hosts"
)

// hostCallArguments is a call of any of DSH's tools, as the model made it.
type hostCallArguments struct {
	Tool    string        `json:"tool_name"`
	Input   hosts.Input   `json:"tool_input"`
	Git     *gitArguments `json:"git,omitempty" jsonschema:"instead, a call of the plugin's own git tool"`
	Unasked bool          `json:"unasked,omitempty" jsonschema:"the host cannot show a question"`
}

// guardHostCall answers the plugin as the hook answers other hosts. It runs nothing.
func (c *call) guardHostCall(ctx context.Context, arguments hostCallArguments) (*sdk.CallToolResult, error) {
	judged, err := c.judgeHostCall(ctx, arguments)
	if err != nil {
		return nil, err
	}
	return answer("ok", judged.Settle(guard.NewApprovals(c.settings), !arguments.Unasked)), nil
}

func (c *call) judgeHostCall(ctx context.Context, arguments hostCallArguments) (hostcall.Ruling, error) {
	if arguments.Git != nil {
		r, err := c.judgeGit(ctx, *arguments.Git)
		return hostcall.NewRuling(r.decision, r.subject), err
	}
	if !c.settings.Enabled {
		return hostcall.Ruling{Verdict: guard.Allow}, nil
	}
	machine := c.launcher.Machine
	toolCall, err := hosts.DSH().ReadCall(machine.OS, arguments.Tool, arguments.Input, machine.Dir)
	if err != nil {
		return hostcall.Ruling{}, err
	}
	return hostcall.Judge(ctx, c.guard(), toolCall), nil
}
