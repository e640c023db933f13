// Package bench times shellgate beside its peers and floors. scripts/bench
// builds the programs, and runs it on this system and under Wine.
package bench

import (
	"bytes"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"shellgate/internal/environ"
	"shellgate/internal/testprog"
	"shellgate/launch/launchtest"
)

func TestMain(m *testing.M) {
	launchtest.Serve()
	if os.Getenv("BENCH_BIN") != "" {
		if err := haveConsole(); err != nil {
			log.Fatal(err)
		}
	}
	os.Exit(m.Run())
}

// built returns a release build that scripts/bench made: "shellgate" or "minimal".
func built(b *testing.B, name string) string {
	b.Helper()
	dir := os.Getenv("BENCH_BIN")
	if dir == "" {
		b.Skip("run the benchmarks with scripts/bench, which builds the programs")
	}
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	path, err := filepath.Abs(filepath.Join(dir, name))
	if err != nil {
		b.Fatal(err)
	}
	return path
}

// A contender is one way to do the job that is being timed.
type contender struct {
	name   string // without spaces
	run    func()
	before func() // untimed, as the pause between an agent's calls is; may be nil
}

// process is a contender that runs a program, which must succeed.
func process(b *testing.B, name string, env environ.Env, dir, stdin string, argv ...string) contender {
	b.Helper()
	entries := env.Entries()
	return contender{name: name, run: func() {
		var output bytes.Buffer
		command := exec.CommandContext(b.Context(), argv[0], argv[1:]...)
		command.Env, command.Dir, command.Stdout, command.Stderr = entries, dir, &output, &output
		if stdin != "" {
			command.Stdin = bytes.NewBufferString(stdin)
		}
		if err := command.Run(); err != nil {
			b.Fatalf("%s: %v\n%s", name, err, &output)
		}
	}}
}

// compare runs the contenders in turn, round after round, so that all meet the
// same load. It reports each one's median, and the first one's ratio to each of
// the others; the medians are returned in the same order.
func compare(b *testing.B, rounds int, contenders ...contender) []time.Duration {
	b.Helper()
	times := make([][]time.Duration, len(contenders))
	for round := -1; round < rounds; round++ { // the first warms the caches
		for turn := range contenders {
			i := (turn + round + 1) % len(contenders)
			if contenders[i].before != nil {
				contenders[i].before()
			}
			start := time.Now()
			if contenders[i].run(); round >= 0 {
				times[i] = append(times[i], time.Since(start))
			}
		}
	}
	medians := make([]time.Duration, len(contenders))
	for i, c := range contenders {
		slices.Sort(times[i])
		medians[i] = times[i][rounds/2]
		b.ReportMetric(medians[i].Seconds()*1000, "ms:"+c.name)
		if i > 0 {
			b.ReportMetric(float64(medians[0])/float64(medians[i]), "x:"+c.name)
		}
	}
	b.ReportMetric(0, "ns/op") // hides it
	return medians
}

// timeoutBash is the floor for one call on Unix: the least that enforces a time limit.
func timeoutBash(b *testing.B, env environ.Env, dir string) contender {
	b.Helper()
	return process(b, "timeout-bash", env, dir, "", testprog.Need(b, "timeout"), "10", "bash", "-c", "true")
}

func unixOnly(b *testing.B) {
	b.Helper()
	if runtime.GOOS == "windows" {
		b.Skip("its peer needs Unix")
	}
}
