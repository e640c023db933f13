package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/audit/guard"
	"shellgate/internal/config"
	"shellgate/launch"
)

type runArguments struct {
	Command    string         `json:"command" jsonschema:"the script; it reaches the shell exactly as written"`
	Workdir    string         `json:"workdir,omitempty" jsonschema:"absolute, or relative to the workspace; default: the workspace"`
	TimeoutMS  milliseconds   `json:"timeout_ms,omitempty"`
	Shell      config.Dialect `json:"shell,omitempty"`
	Encoding   string         `json:"encoding,omitempty" jsonschema:"of the output, if it is not UTF-8: gbk, cp1252, utf-16le and the like"`
	Background bool           `json:"background,omitempty" jsonschema:"return a job id at once; a job has no timeout unless you give one"`
}

func (c *call) run(ctx context.Context, arguments runArguments) (*sdk.CallToolResult, error) {
	usual := c.settings.Run.Timeout
	if arguments.Background {
		usual = 0
	}
	timeout, err := c.timeout(arguments.TimeoutMS, usual)
	if err != nil {
		return nil, err
	}
	ruling, err := c.judgeRun(ctx, arguments)
	if err != nil {
		return nil, err
	}
	if err := c.authorize(ctx, ruling); err != nil {
		return nil, err
	}
	script := launch.Script{Dialect: c.dialect(arguments.Shell), Text: arguments.Command}
	options := launch.Options{Dir: ruling.subject.Dir, Timeout: timeout, Encoding: arguments.Encoding, Sandbox: c.host.sandbox()}
	if arguments.Background {
		return c.startJob(script, options)
	}
	result := c.launcher.Run(ctx, script, options)
	if result.Outcome == launch.TimedOut && arguments.TimeoutMS > milliseconds(timeout.Milliseconds()) {
		result.Notes = append(result.Notes, fmt.Sprintf("run.max_timeout cut timeout_ms to %d", timeout.Milliseconds()))
	}
	return c.report(result, timeout), nil
}

func (c *call) judgeRun(ctx context.Context, arguments runArguments) (ruling, error) {
	if strings.TrimSpace(arguments.Command) == "" {
		return ruling{}, errors.New("command is empty; give the script to run")
	}
	dir, err := c.locate(ctx, arguments.Workdir)
	if err != nil {
		return ruling{}, err
	}
	dialect := c.dialect(arguments.Shell)
	return ruling{
		decision: c.guard().Script(ctx, guard.Script{Dialect: dialect, Text: arguments.Command, Dir: dir}),
		subject:  guard.Call{Tool: string(dialect), Dir: dir, Input: arguments.Command},
	}, nil
}
