package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/environ"
	"shellgate/internal/testprog"
)

func findShell(b *testing.B, env environ.Env, dialect config.Dialect) string {
	b.Helper()
	if dialect == config.PowerShell && testprog.UnderWine() {
		b.Skip("Wine's powershell.exe does nothing")
	}
	shell, err := discover.This(env, "").Shell(dialect, config.Defaults().Shell)
	if err != nil {
		b.Skip(err)
	}
	return shell.Path
}

// Target: at most 2.2x timeout-bash.
func BenchmarkRunTrue(b *testing.B) {
	unixOnly(b)
	env, dir, shellgate := testprog.Env(b).With("LANG", "C.UTF-8"), b.TempDir(), built(b, "shellgate")
	for name, args := range map[string][]string{"stream": {"run", "true"}, "json": {"run", "--json", "true"}, "dropin": {"-c", "true"}} {
		b.Run(name, func(b *testing.B) {
			compare(b, 500, process(b, "shellgate", env, dir, "", append([]string{shellgate}, args...)...), timeoutBash(b, env, dir))
		})
	}
}

// Target under Wine: at most 1.25x the minimal launcher, for bash.
func BenchmarkRunBesideMinimalLauncher(b *testing.B) {
	env, dir := testprog.Env(b), b.TempDir()
	for dialect, naive := range map[config.Dialect][]string{
		config.Bash:       {"-c", "exit 0"},
		config.Cmd:        {"/d", "/c", "exit 0"},
		config.PowerShell: {"-NoProfile", "-NonInteractive", "-Command", "exit 0"},
	} {
		b.Run(string(dialect), func(b *testing.B) {
			compare(b, 30,
				process(b, "shellgate", env, dir, "", built(b, "shellgate"), "run", "--shell", string(dialect), "exit 0"),
				process(b, "minimal", env, dir, "", append([]string{built(b, "minimal"), findShell(b, env, dialect)}, naive...)...))
		})
	}
}

// Time must grow with the script's size as it does for bash reading a file.
func BenchmarkRunLargeScript(b *testing.B) {
	env, dir := testprog.Env(b), b.TempDir()
	for _, size := range []int{160 << 10, 1600 << 10, 16000 << 10} {
		b.Run(fmt.Sprintf("%dKiB", size>>10), func(b *testing.B) {
			const line = "x='some text for a variable, long enough to be a line'\n"
			script := filepath.Join(dir, "script.sh")
			if err := os.WriteFile(script, []byte(strings.Repeat(line, size/len(line))), 0o600); err != nil {
				b.Fatal(err)
			}
			compare(b, 3,
				process(b, "shellgate", env, dir, "", built(b, "shellgate"), "run", "--file", script),
				process(b, "bash-file", env, dir, "", findShell(b, env, config.Bash), script))
		})
	}
}

// Target: at most 1x cat, in under 30 MiB.
func BenchmarkCaptureGiB(b *testing.B) {
	unixOnly(b)
	env, dir := testprog.Env(b), b.TempDir()
	for name, producer := range map[string]string{
		"large-writes": testprog.Bash(b, "flood", fmt.Sprint(1<<30)),
		"yes-head":     "yes | head -c 1073741824",
		"head-zero":    "head -c 1073741824 /dev/zero",
	} {
		b.Run(name, func(b *testing.B) {
			peak := filepath.Join(dir, "peak")
			compare(b, 7,
				process(b, "shellgate", env, dir, "", built(b, "shellgate"), "run", "--json", producer+"; grep VmHWM /proc/$PPID/status >"+peak+"; :"),
				process(b, "cat", env, dir, "", "bash", "-c", producer+" | cat >/dev/null"))
			var kib float64
			if text, err := os.ReadFile(peak); err == nil {
				if _, err := fmt.Sscanf(string(text), "VmHWM: %f", &kib); err == nil {
					b.ReportMetric(kib/1024, "MiB")
				}
			}
		})
	}
}
