package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/journal"
)

const agentEntry journal.Kind = "agent"

// addPluginTools adds the tools that a plugin calls for itself, and never shows to a model.
func (s *Server) addPluginTools() {
	addTool(s, "agent_setup", "Says how a new agent is to be set up.", nil, (*call).agentSetup)
	addTool(s, "agent_log", "Logs how an agent was set up.", nil, (*call).agentLog)
	addTool(s, "agent_end", "Ends an agent's jobs and terminals.", nil, (*call).agentEnd)
	addTool(s, "guard", "Judges a call of one of the host's tools.", nil, (*call).guardHostCall)
}

type agentSetup struct {
	Enabled        bool               `json:"enabled"`
	Version        string             `json:"version"`
	Dialect        config.Dialect     `json:"dialect"`
	MinimalMode    config.MinimalMode `json:"minimal_mode"`
	Shell          *discover.Shell    `json:"shell"`
	Reason         string             `json:"reason"` // why there is no shell
	RunDescription string             `json:"run_description"`
	GitDescription string             `json:"git_description"`
	Sandbox        sandboxPolicies    `json:"sandbox"`
}

type sandboxPolicies struct {
	Bash config.SandboxPolicy `json:"bash_policy"`
	Cmd  config.SandboxPolicy `json:"cmd_policy"`
	Git  config.SandboxPolicy `json:"git_policy"`
}

// agentSetup gives the dialect of the moment. The plugin names it in each of that agent's calls.
func (c *call) agentSetup(context.Context, struct{}) (*sdk.CallToolResult, error) {
	settings, machine := c.settings, c.launcher.Machine
	described := describe(machine, settings, settings.Shell.Dialect)
	setup := agentSetup{
		Enabled:        settings.Enabled,
		Version:        c.server.Version,
		Dialect:        settings.Shell.Dialect,
		MinimalMode:    settings.DSH.MinimalMode,
		RunDescription: described.run,
		GitDescription: described.git,
		Sandbox:        sandboxPolicies{settings.Sandbox.BashPolicy, settings.Sandbox.CmdPolicy, settings.Sandbox.GitPolicy},
	}
	if shell, err := machine.Shell(setup.Dialect, settings.Shell); err != nil {
		setup.Reason = err.Error()
	} else {
		setup.Shell = &shell
	}
	return answer("ok", setup), nil
}

type agentLogArguments struct {
	Status  string `json:"status" jsonschema:"ok or skip"`
	Message string `json:"message"`
}

func (c *call) agentLog(_ context.Context, arguments agentLogArguments) (*sdk.CallToolResult, error) {
	c.launcher.Journal.Enter(agentEntry, c.host.Agent).Exit(journal.Outcome{Status: arguments.Status, Reason: arguments.Message})
	return answer("ok", struct{}{}), nil
}

func (c *call) agentEnd(context.Context, struct{}) (*sdk.CallToolResult, error) {
	err := c.server.endWork(func(_, agent string) bool { return agent == c.host.Agent })
	return answer("ok", struct{}{}), err
}
