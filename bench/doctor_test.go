package bench

import (
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"shellgate/doctor"
	"shellgate/internal/journal"
	"shellgate/internal/testprog"
)

// Target: the log adds under 0.2 ms to a call. In a new process, that is the difference of the two medians.
func BenchmarkLogPerCall(b *testing.B) {
	const script = `echo "Authorization: Bearer 0123456789abcdef" and enough words to pass the cut`
	b.Run("process", func(b *testing.B) {
		env, dir, shellgate := testprog.Env(b), b.TempDir(), built(b, "shellgate")
		rounds := 1000
		if testprog.UnderWine() {
			rounds = 50
		}
		medians := compare(b, rounds,
			process(b, "logged", env.With("SHELLGATE_LOG_ENABLED", "true"), dir, "", shellgate, "run", "exit; "+script),
			process(b, "unlogged", env.With("SHELLGATE_LOG_ENABLED", "false"), dir, "", shellgate, "run", "exit; "+script))
		b.ReportMetric((medians[0]-medians[1]).Seconds()*1000, "ms:added")
	})
	b.Run("server", func(b *testing.B) {
		log := journal.Open(journal.Options{Path: filepath.Join(b.TempDir(), "log"), Enabled: true, Warn: func(err error) { b.Error(err) }})
		defer log.Close()
		compare(b, 10_000, contender{name: "added", run: func() {
			log.Enter(journal.Run, script).Exit(journal.Outcome{Status: "exited", ExitCode: new(0)})
		}})
	})
}

// Target: under a second. Checks run side by side, so the floor is the slowest: pwsh, where it is installed.
func BenchmarkDoctor(b *testing.B) {
	env, dir, shellgate := testprog.Env(b).With("GIT_CONFIG_NOSYSTEM", "1"), b.TempDir(), built(b, "shellgate")
	process(b, "setup", env, dir, "", shellgate, "config", "set", "proxy.scan_ports", "").run()
	process(b, "setup", env, dir, "", testprog.Need(b, "git"), "init").run()
	checks := doctor.IDs()
	if runtime.GOOS == "windows" { // where it would probe the proxy in the user's own Internet settings
		checks = slices.DeleteFunc(checks, func(id string) bool { return id == "proxy-port" })
	}
	compare(b, 9,
		process(b, "doctor", env, dir, "", append([]string{shellgate, "doctor"}, checks...)...),
		process(b, "pwsh-check", env, dir, "", shellgate, "doctor", "pwsh"),
		process(b, "bash-check", env, dir, "", shellgate, "doctor", "bash"))
}
