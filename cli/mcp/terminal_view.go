package mcp

import (
	"context"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"

	"shellgate/audit/guard"
	"shellgate/internal/atomicfile"
	"shellgate/internal/config"
	"shellgate/launch"
)

// A terminalView is what the guard must know of a terminal. The server keeps it in a file,
// so that the hook, which is another process, can ask the server's question in its place.
type terminalView struct {
	Dialect config.Dialect `json:"dialect"`
	Dir     string         `json:"dir"`
	Running bool           `json:"running"`
}

func viewOf(status launch.TerminalStatus) terminalView {
	return terminalView{status.Shell.Dialect, status.Dir, status.State == launch.TerminalRunning}
}

func (c *call) viewFile(terminalID string) string {
	return filepath.Join(c.settings.Paths.Cache, "terminals", url.QueryEscape(terminalID)+".json")
}

// share stores the view. Without it the server asks for itself, so a failure does no harm.
func (t *terminal) share(status launch.TerminalStatus) {
	if data, err := json.Marshal(viewOf(status)); err == nil && status.State != launch.TerminalClosed {
		_ = atomicfile.WriteCache(t.viewFile, data, 0o600)
	}
}

// Close ends the terminal.
func (t *terminal) Close() error {
	defer os.Remove(t.viewFile) // one that stays behind describes a terminal that no call can find
	return t.Terminal.Close()
}

// judgeSharedTerminal allows what it cannot judge, since the server judges each input again.
func (c *call) judgeSharedTerminal(ctx context.Context, arguments terminalSendArguments) (ruling, error) {
	if arguments.Input == nil || arguments.Interrupt {
		return noObjection(), nil
	}
	data, err := os.ReadFile(c.viewFile(arguments.TerminalID))
	var view terminalView
	if err != nil || json.Unmarshal(data, &view) != nil {
		return noObjection(), nil //nolint:nilerr // as above
	}
	return c.judgeInput(ctx, view, *arguments.Input)
}

func (c *call) judgeInput(ctx context.Context, view terminalView, input string) (ruling, error) {
	if _, err := c.locate(ctx, view.Dir); err != nil {
		return ruling{}, err
	}
	reader := string(view.Dialect) + " terminal"
	if view.Running {
		reader = "program in a " + reader
	}
	return ruling{
		decision: c.guard().Script(ctx, guard.Script{Dialect: view.Dialect, Text: input, Dir: view.Dir, Typed: view.Running, Continues: true}),
		subject:  guard.Call{Tool: reader, Dir: view.Dir, Input: input},
	}, nil
}
