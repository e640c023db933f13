package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/audit/guard"
	"shellgate/internal/config"
	"shellgate/launch"
)

// progressInterval is well within the time after which clients give up on a silent call.
const progressInterval = 2 * time.Second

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

// milliseconds is a time as a model gives it. Zero means that it gave none.
type milliseconds float64

// timeout returns the time asked for within run.max_timeout, or else usual.
func (c *call) timeout(asked milliseconds, usual time.Duration) (time.Duration, error) {
	const longest = milliseconds(1 << 40) // decades, yet far from overflow
	switch limit := c.settings.Run.MaxTimeout; {
	case asked < 0:
		return 0, errors.New("timeout_ms is negative; give a number of milliseconds, or leave it out")
	case asked == 0:
		return usual, nil
	default:
		timeout := max(time.Duration(min(asked, longest))*time.Millisecond, time.Millisecond)
		if limit > 0 {
			return min(timeout, limit), nil
		}
		return timeout, nil
	}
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

// reportProgress tells a client that asked for it that the call is alive, until stop is called.
func reportProgress(ctx context.Context, request *sdk.CallToolRequest) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for elapsed := progressInterval; ; elapsed += progressInterval {
			select {
			case <-stopping:
				return
			case <-time.After(progressInterval):
			}
			progress := &sdk.ProgressNotificationParams{ProgressToken: token, Progress: elapsed.Seconds(), Message: "running for " + elapsed.String()}
			if request.Session.NotifyProgress(ctx, progress) != nil {
				return // the session is ending, and reports why itself
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}
