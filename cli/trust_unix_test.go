//go:build unix

package cli_test

import (
	"context"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"

	"shellgate/internal/testprog"
)

func TestTrustAndAuditOnATerminal(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), testprog.Patience)
	defer cancel()
	env, dir := testprog.Env(t).Entries(), t.TempDir()
	for _, step := range []struct {
		command, typed, shown string
		code                  int
	}{
		{command: "git init"},
		{command: "git config core.fsmonitor program"},
		{"shellgate trust", "\n", "nothing was trusted", 1},
		{"shellgate audit --recursive", "", "\raudited 1: ", 1},
		{"shellgate trust", "Y\n", "[y/N]", 0},
		{"shellgate audit", "", "trusted", 0},
	} {
		argv := strings.Fields(step.command)
		command := exec.CommandContext(ctx, argv[0], argv[1:]...)
		command.Env, command.Dir = env, dir
		terminal, err := pty.Start(command)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(terminal, step.typed) // a command that reads nothing may have gone
		screen, _ := io.ReadAll(terminal)           // Linux ends it with an error
		err = command.Wait()
		terminal.Close()
		if command.ProcessState.ExitCode() != step.code || !strings.Contains(string(screen), step.shown) {
			t.Fatalf("%s: %v: %q", step.command, err, screen)
		}
	}
}
