package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/audit/guard"
	"shellgate/internal/config"
	"shellgate/launch"
)

// A call is one use of a tool, under the settings of its moment.
type call struct {
	server   *Server
	request  *sdk.CallToolRequest // nil in a preview
	host     host
	settings *config.Settings
	launcher *launch.Launcher
	withheld []string // the names of the secrets that its children do not get
}

func (s *Server) newCall(settings *config.Settings, host host) *call {
	c := &call{server: s, host: host, settings: settings}
	machine := s.Machine
	machine.Env, c.withheld = withholdSecrets(machine.Env, settings.Run.KeepEnv)
	machine.Env = machine.Env.WithEntries(host.entries()...)
	c.launcher = &launch.Launcher{Settings: settings, Machine: machine, Journal: s.journalFor(settings), Resident: &s.resident}
	if workspace := cmp.Or(host.Workspace, s.Workspace); workspace != "" {
		c.enter(workspace)
	}
	return c
}

// enter makes root the workspace, and the directory that relative paths start from.
func (c *call) enter(root string) {
	machine := c.launcher.Machine
	c.launcher.Machine = machine.In(machine.NativePath(root)).WithProjectRoot(root)
}

func (c *call) guard() *guard.Guard {
	return &guard.Guard{Settings: c.settings, Machine: c.launcher.Machine, Git: c.server.gateFor(c.launcher), Journal: c.launcher.Journal}
}

// dialect returns the one that the model chose, or else the one that it has been told of.
func (c *call) dialect(chosen config.Dialect) config.Dialect {
	return cmp.Or(chosen, c.server.catalog.dialect(), c.settings.Shell.Dialect)
}

// A handler carries out a tool. Its error is shown to the model as the call's result.
type handler[Arguments any] func(*call, context.Context, Arguments) (*sdk.CallToolResult, error)

// serving adapts a handler to the SDK.
func serving[Arguments any](s *Server, handle handler[Arguments]) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		defer reportProgress(ctx, request)()
		arguments, err := decodeArguments[Arguments](request.Params.Arguments)
		if err != nil {
			return failure(err), nil
		}
		c, err := s.beginCall(request)
		if err != nil {
			return failure(err), nil
		}
		result, err := handle(c, ctx, arguments)
		if err != nil {
			return failure(err), nil
		}
		return result, nil
	}
}

func (s *Server) beginCall(request *sdk.CallToolRequest) (*call, error) {
	settings, err := config.Load(s.Machine.Env)
	if err != nil {
		return nil, fmt.Errorf("nothing runs until the user mends shellgate's settings: %w", err)
	}
	var host host
	if request != nil {
		s.publishTools(settings)
	}
	if request != nil && s.Plugin {
		if host, err = hostOf(request); err != nil {
			return nil, err
		}
	}
	c := s.newCall(settings, host)
	c.request = request
	return c, nil
}

// decodeArguments refuses an unknown name, since a misspelt workdir must not run a command
// in the wrong place. It takes null, which models send, for a parameter left out.
func decodeArguments[Arguments any](raw json.RawMessage) (arguments Arguments, _ error) {
	if len(raw) == 0 {
		return arguments, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&arguments)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return arguments, fmt.Errorf("%s cannot be a JSON %s; see the tool's schema", cmp.Or(mismatch.Field, "the arguments"), mismatch.Value)
	}
	if err != nil {
		return arguments, fmt.Errorf("bad arguments: %s; the parameters are: %s",
			strings.TrimPrefix(err.Error(), "json: "), cmp.Or(strings.Join(schemaOf[Arguments]().PropertyOrder, ", "), "none"))
	}
	return arguments, nil
}
