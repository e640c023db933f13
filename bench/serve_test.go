package bench

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/internal/config"
	"shellgate/internal/environ"
	"shellgate/internal/testprog"
)

// served is a contender that makes a whole round trip: the official client calls the run tool
// of a release build, with the guard and the log on.
func served(b *testing.B, name string, env environ.Env, dir string, dialect config.Dialect) contender {
	b.Helper()
	server := exec.Command(built(b, "shellgate"), "serve", "--workspace", dir)
	server.Env, server.Stderr = env.Entries(), os.Stderr
	session, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).
		Connect(b.Context(), &sdk.CommandTransport{Command: server}, &sdk.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		if err := session.Close(); err != nil {
			b.Error(err)
		}
	})
	arguments := map[string]string{"command": trivial, "shell": string(dialect)}
	return contender{name: name, run: func() {
		result, err := session.CallTool(b.Context(), &sdk.CallToolParams{Name: "run", Arguments: arguments})
		if err != nil {
			b.Fatal(err)
		}
		if text, ok := result.Content[0].(*sdk.TextContent); !ok || text.Text != "(no output)" {
			b.Fatalf("%s: %+v", name, result.Content[0])
		}
	}}
}

// trivial succeeds in every dialect.
const trivial = "exit 0"

// pausing gives each contender the pause that an agent leaves between its calls.
func pausing(pause time.Duration, contenders ...contender) []contender {
	for i := range contenders {
		contenders[i].before = func() { time.Sleep(pause) }
	}
	return contenders
}

// dshExecutor is a contender that runs DSH's executor in a resident Node process. Its median
// is timed inside that process, so that DSH does not pay for our pipe to it.
func dshExecutor(b *testing.B, env environ.Env, dir string) (_ contender, median func() time.Duration) {
	b.Helper()
	script, err := filepath.Abs("testdata/dsh-executor.cjs")
	if err != nil {
		b.Fatal(err)
	}
	node := exec.Command("node", script)
	node.Env, node.Dir, node.Stderr = env.With("NODE_PATH", testprog.NodeModules(b)).Entries(), dir, os.Stderr
	commands, inErr := node.StdinPipe()
	output, outErr := node.StdoutPipe()
	if err := errors.Join(inErr, outErr, node.Start()); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		if err := errors.Join(commands.Close(), node.Wait()); err != nil {
			b.Error(err)
		}
	})
	answers := bufio.NewReader(output)
	var times []time.Duration
	run := func() {
		var elapsed time.Duration
		_, writeErr := fmt.Fprintln(commands, trivial)
		if _, err := fmt.Fscanln(answers, &elapsed); writeErr != nil || err != nil {
			b.Fatalf("DSH's executor: %v", errors.Join(writeErr, err))
		}
		times = append(times, elapsed)
	}
	return contender{name: "dsh-piped", run: run}, func() time.Duration { return slices.Sorted(slices.Values(times))[len(times)/2] }
}

// Target, with pauses: at most 0.5x DSH's executor.
func BenchmarkServeBesideDSH(b *testing.B) {
	unixOnly(b)
	env, dir := testprog.Env(b).With("LANG", "C.UTF-8"), b.TempDir()
	report := func(b *testing.B, ours, dsh time.Duration) {
		b.Helper()
		b.ReportMetric(dsh.Seconds()*1000, "ms:dsh")
		b.ReportMetric(float64(ours)/float64(dsh), "x:dsh")
	}
	b.Run("paused", func(b *testing.B) {
		dsh, dshMedian := dshExecutor(b, env, dir)
		medians := compare(b, 200, pausing(20*time.Millisecond,
			served(b, "serve", env, dir, config.Bash), dsh,
			served(b, "serve-cold", env.With("SHELLGATE_RUN_WARM", "false"), dir, config.Bash),
			process(b, "bare-bash", env, dir, "", findShell(b, env, config.Bash), "-c", trivial))...)
		report(b, medians[0], dshMedian())
	})
	b.Run("back-to-back", func(b *testing.B) { // one after the other, as each one's turn would be the other's pause
		dsh, dshMedian := dshExecutor(b, env, dir)
		ours := compare(b, 500, served(b, "serve", env, dir, config.Bash))[0]
		compare(b, 500, dsh)
		report(b, ours, dshMedian())
	})
}

// Targets, with pauses: at most 0.33x a bare Git Bash under Wine, and 0.25x a cold start for the others.
func BenchmarkServeBesideColdShell(b *testing.B) {
	for _, shell := range []struct {
		name    string
		dialect config.Dialect
		args    []string
		pause   time.Duration // in which the next shell gets ready
		rounds  int
	}{
		{"bash", config.Bash, []string{"-c"}, 250 * time.Millisecond, 30},
		{"login-bash", config.Bash, []string{"-l", "-c"}, time.Second, 7},
		{"pwsh", config.PowerShell, []string{"-NoProfile", "-NonInteractive", "-Command"}, 1500 * time.Millisecond, 15},
	} {
		contenders := func(b *testing.B) (ours, cold contender) {
			b.Helper()
			env, dir := testprog.Env(b), b.TempDir()
			if slices.Contains(shell.args, "-l") {
				env = withSlowProfile(b, env)
			}
			cold = process(b, "cold", env, dir, "", slices.Concat([]string{findShell(b, env, shell.dialect)}, shell.args, []string{trivial})...)
			return served(b, "serve", env, dir, shell.dialect), cold
		}
		b.Run(shell.name+"/paused", func(b *testing.B) {
			ours, cold := contenders(b)
			compare(b, shell.rounds, pausing(shell.pause, ours, cold)...)
		})
		b.Run(shell.name+"/back-to-back", func(b *testing.B) {
			ours, cold := contenders(b)
			b.ReportMetric(float64(compare(b, shell.rounds, ours)[0])/float64(compare(b, shell.rounds, cold)[0]), "x:cold")
		})
	}
}

// withSlowProfile gives the user a login profile that takes 500 ms, and lets it run ahead.
func withSlowProfile(b *testing.B, env environ.Env) environ.Env {
	b.Helper()
	unixOnly(b)
	const profile = "sleep 0.5"
	if err := os.WriteFile(filepath.Join(env.Get("HOME"), ".bash_profile"), []byte(profile), 0o600); err != nil {
		b.Fatal(err)
	}
	return env.WithEntries("SHELLGATE_SHELL_LOGIN=true", "SHELLGATE_SHELL_WARM_LOGIN=true")
}
