//go:build unix

package quote

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"shellgate/internal/testprog"
)

func TestARealShellReadsTheTextBack(t *testing.T) {
	const text = "it's ‘a’ ‚b‛ \"$HOME\" `x` $(y) \\\\ ; & % 中\n'"
	for _, shell := range []struct{ program, file, script string }{
		{"bash", "script.sh", "printf %s " + Bash(text, "", "!")},
		{"pwsh", "script.ps1", "[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); [Console]::Write(" + PowerShell(text+"!") + ")"},
	} {
		t.Run(shell.program, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), testprog.Patience)
			defer cancel()
			command := exec.CommandContext(ctx, testprog.Need(t, shell.program), shell.file)
			command.Dir, command.Env = t.TempDir(), testprog.Env(t).Entries()
			if err := os.WriteFile(filepath.Join(command.Dir, shell.file), []byte(shell.script), 0o600); err != nil {
				t.Fatal(err)
			}
			if got, err := command.Output(); err != nil || string(got) != text+"!" {
				t.Errorf("got %q, %v; want %q", got, err, text+"!")
			}
		})
	}
}
