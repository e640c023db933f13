package mcp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/internal/config"
	"shellgate/launch"
)

const (
	terminalKind = "terminal"
	maxTerminals = 8 // for each agent
)

type terminal struct {
	*launch.Terminal
	sandbox  launch.SandboxMode // as the host asked for it
	turn     chan struct{}      // holds a token while a call uses the terminal
	viewFile string             // see terminalView
}

// terminalReport is a terminal's status, with the output that is new.
type terminalReport struct {
	TerminalID string `json:"terminal_id"`
	launch.TerminalStatus
	Output    string   `json:"output"`
	Truncated bool     `json:"truncated"`
	SpillPath *string  `json:"spill_path"`
	Notes     []string `json:"notes"`
}

type terminalOpenArguments struct {
	Shell   config.Dialect `json:"shell,omitempty"`
	Workdir string         `json:"workdir,omitempty" jsonschema:"absolute, or relative to the workspace; default: the workspace"`
}

func (c *call) terminalOpen(ctx context.Context, arguments terminalOpenArguments) (*sdk.CallToolResult, error) {
	dir, err := c.locate(ctx, arguments.Workdir)
	if err != nil {
		return nil, err
	}
	terminals := &c.server.terminals
	terminals.opening.Lock()
	defer terminals.opening.Unlock()
	if open := terminals.of(c.host.Agent); len(open) >= maxTerminals {
		return nil, fmt.Errorf("%d terminals are open, which is the limit; use one, or close one with terminal_close: %s", len(open), idsOf(open))
	}
	const patience = 50 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	opened, err := c.launcher.OpenTerminal(ctx, launch.Script{Dialect: c.dialect(arguments.Shell)}, launch.Options{Dir: dir, Sandbox: c.host.sandbox()})
	if err != nil {
		return nil, err
	}
	// The hook tells the terminals of two servers apart by their ids.
	id := terminals.newID(fmt.Sprint(terminalKind, "-", os.Getpid()))
	t, status := &terminal{opened, c.host.Sandbox.Mode, make(chan struct{}, 1), c.viewFile(id)}, opened.Status()
	t.share(status)
	terminals.add(id, c.host.Agent, t)
	status.ExitCode = nil
	text := fmt.Sprintf("opened %s (%s) in %s", id, status.Shell.Dialect, status.Dir)
	return answer(text, terminalReport{TerminalID: id, TerminalStatus: status, Notes: []string{}}), nil
}

type terminalSendArguments struct {
	TerminalID string       `json:"terminal_id"`
	Input      *string      `json:"input,omitempty" jsonschema:"a command, or lines for the running program; Enter is added; leave it out to read on"`
	Interrupt  bool         `json:"interrupt,omitempty" jsonschema:"press Ctrl-C instead"`
	Until      waitGoal     `json:"until,omitempty" jsonschema:"what to wait for; default: the end, or a question"`
	TimeoutMS  milliseconds `json:"timeout_ms,omitempty" jsonschema:"how long to wait; the command goes on afterwards"`
}

func (c *call) terminalSend(ctx context.Context, arguments terminalSendArguments) (*sdk.CallToolResult, error) {
	t, err := c.server.terminals.find(terminalKind, c.host.Agent, arguments.TerminalID)
	if err != nil {
		return nil, err
	}
	timeout, err := c.timeout(arguments.TimeoutMS, usualWait)
	if err != nil {
		return nil, err
	}
	if arguments.Interrupt { // out of turn, as another call may be waiting for the command
		if arguments.Input != nil && *arguments.Input != "" {
			return nil, errors.New("input and interrupt are both given; interrupt first, then send the input")
		}
		if err := t.Interrupt(); err != nil {
			return nil, err
		}
	}
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-time.After(timeout):
		return nil, errors.New("another call is using this terminal, so nothing was typed; wait for it, or open another terminal")
	case <-ctx.Done():
		return nil, errCancelled
	}
	typed := arguments.Input != nil && !arguments.Interrupt
	if typed {
		if err := c.typeInto(ctx, t, *arguments.Input); err != nil {
			return nil, err
		}
	}
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	switch arguments.Until {
	case untilEnd:
		t.AwaitEnd(waiting)
	case untilOutput:
		t.AwaitOutput(waiting)
	default:
		t.Await(waiting)
	}
	if ctx.Err() != nil { // the output stays for the client's next call
		if typed {
			return nil, errors.Join(errCancelled, t.Interrupt())
		}
		return nil, errCancelled
	}
	return c.reportTerminal(arguments.TerminalID, t), nil
}

// typeInto guards input, and gives it to the shell or to the command that is running.
func (c *call) typeInto(ctx context.Context, t *terminal, input string) error {
	if t.sandbox != c.host.Sandbox.Mode {
		return fmt.Errorf("this terminal was opened in the sandbox mode %q, and the call has %q; close it, and open another", t.sandbox, c.host.Sandbox.Mode)
	}
	status := t.Status()
	if status.State == launch.TerminalClosed {
		return errors.New("the terminal's shell has exited, so nothing was typed; close it, and open another")
	}
	view := viewOf(status)
	ruling, err := c.judgeInput(ctx, view, input)
	if err == nil {
		err = c.authorize(ctx, ruling)
	}
	switch {
	case err != nil:
		return err
	case view.Running:
		return t.Answer(input)
	default:
		return t.Run(input)
	}
}

type terminalCloseArguments struct {
	TerminalID string `json:"terminal_id"`
}

func (c *call) terminalClose(_ context.Context, arguments terminalCloseArguments) (*sdk.CallToolResult, error) {
	t, err := c.server.terminals.find(terminalKind, c.host.Agent, arguments.TerminalID)
	if err != nil {
		return nil, err
	}
	t.End()
	return c.reportTerminal(arguments.TerminalID, t), nil
}

// reportTerminal also forgets a terminal that has closed, since it has nothing more to tell.
func (c *call) reportTerminal(id string, t *terminal) *sdk.CallToolResult {
	status, output, notes := t.Take()
	t.share(status)
	if status.State == launch.TerminalClosed {
		if err := c.server.terminals.closeOne(id); err != nil {
			notes = append(notes, fmt.Sprintf("not every process could be ended: %v", err))
		}
	}
	result := launch.Result{Outcome: launch.Running, Stdout: output, Notes: append([]string{}, notes...)}
	if status.State == launch.TerminalDone {
		result.Outcome, result.ExitCode = launch.Exited, status.ExitCode
	}
	result = c.fit(result)
	text := outputText(result, "(no output)")
	text.markSpills(result)
	switch status.State {
	case launch.TerminalRunning:
		text.mark("still running: send input to answer it, no input to read on, or interrupt")
	case launch.TerminalClosed:
		text.mark("terminal closed")
	default:
	}
	text.markExit(status.ExitCode)
	output = result.Stdout
	return answer(text.String(), terminalReport{id, status, output.Text, output.Truncated, output.SpillPath, result.Notes})
}
