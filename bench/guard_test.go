package bench

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"shellgate/audit/guard"
	"shellgate/internal/testprog"
)

// judging is a contender that runs shellgate guard on a script, which must get the given answer.
func judging(b *testing.B, name, dialect, script, want string) contender {
	b.Helper()
	program, dir, env := built(b, "shellgate"), b.TempDir(), testprog.Env(b).Entries()
	if err := os.WriteFile(filepath.Join(dir, "script"), []byte(script), 0o600); err != nil {
		b.Fatal(err)
	}
	return contender{name: name, run: func() {
		command := exec.CommandContext(b.Context(), program, "guard", "--shell", dialect, "--file", "script")
		command.Dir, command.Env = dir, env
		if output, err := command.CombinedOutput(); !bytes.HasPrefix(output, []byte(want)) {
			b.Fatalf("%s: %v\n%s", name, err, output)
		}
	}}
}

// filled repeats a line up to size bytes.
func filled(line string, size int) string { return strings.Repeat(line, size/len(line)) }

// BenchmarkGuardSize shows that time is linear: 16 times the text should take at most 16 times as long.
func BenchmarkGuardSize(b *testing.B) {
	for _, kind := range []struct{ name, dialect, open, line, close string }{
		{"heredoc", "bash", "cat > notes.md <<'E'\n", "never run git push --force or rm -rf /\n", "E\n"},
		{"bash", "bash", "", "out=build; cp \"$out/a.txt\" dist && echo done\n", ""},
		{"cmd", "cmd", "", "set OUT=build\ncopy \"%OUT%\\a.txt\" dist && echo done\n", ""},
		{"pwsh", "pwsh", "", "$out = 'build'; Copy-Item \"$out/a.txt\" dist | Out-Null\n", ""},
	} {
		b.Run(kind.name, func(b *testing.B) {
			sized := func(name string, size int) contender {
				script := kind.open + filled(kind.line, size-len(kind.open+kind.close)) + kind.close
				return judging(b, name, kind.dialect, script, "allow")
			}
			compare(b, 3, sized("16MiB", guard.MaxScriptBytes), sized("1MiB", 1<<20))
		})
	}
}

// BenchmarkGuardRefusal times the refusal of scripts past a limit, beside the verdict on a plain one.
func BenchmarkGuardRefusal(b *testing.B) {
	const refused = "ask\n  limit:"
	compare(b, 9,
		judging(b, "plain", "bash", "ls", "allow"),
		judging(b, "too-large", "bash", filled("ls\n", 2*guard.MaxScriptBytes), refused),
		judging(b, "deep-bash", "bash", filled("$(", 2<<20), refused),
		judging(b, "deep-cmd", "cmd", filled("(", 2<<20), refused),
		judging(b, "deep-pwsh", "pwsh", filled("(", 2<<20), refused),
	)
}
