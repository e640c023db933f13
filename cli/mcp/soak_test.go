package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"shellgate/internal/atomicfile"
	"shellgate/internal/testprog"
	"shellgate/launch"
)

// censusVariable names a file that the server writes anew whenever it is removed.
const censusVariable = "TEST_CENSUS_FILE"

// A census is what a server process holds.
type census struct {
	Goroutines, Handles int
	PeakBytes           int64
	RuntimeBytes        int64 // all that Go has taken from the system, which it never counts down
}

func answerCensus(file string) {
	for ; ; time.Sleep(50 * time.Millisecond) {
		if !exists(file) {
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			text, _ := json.Marshal(census{runtime.NumGoroutine(), openHandles(), peakMemory(), int64(memory.Sys)})
			_ = atomicfile.WriteCache(file, text, 0o600) // the test gives up if it never appears
		}
	}
}

func takeCensus(t *testing.T, file string) (c census) {
	t.Helper()
	testprog.Eventually(t, "the old census is removed", func() bool { return removed(file) })
	testprog.Eventually(t, "the census is written", func() bool {
		text, err := os.ReadFile(file)
		return err == nil && json.Unmarshal(text, &c) == nil
	})
	return c
}

func underRaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestSoak(t *testing.T) {
	const atOnce, maxSpares, maxBytes = 32, 4, 60 << 20
	calls := int64(10000)
	switch {
	case runtime.GOOS == "darwin":
		t.Skip("the census has no way to count on macOS")
	case runtime.GOOS == "windows":
		calls = 250 // each starts Git Bash
	case underRaceDetector() || testing.Short():
		calls = 1500
	}
	file := filepath.Join(t.TempDir(), "census")
	s := connect(t, setup{env: []string{censusVariable + "=" + file}, settings: "[run]\ngrace = '100ms'"})
	s.git("init", "-q")
	before := takeCensus(t, file)

	load := &soak{session: s, jobs: make(chan struct{}, 16), terminals: make(chan struct{}, 8)}
	load.sleeper, _ = s.sleeper("soak")
	group, ctx := errgroup.WithContext(t.Context())
	group.SetLimit(atOnce)
	for i := 0; load.calls.Load() < calls && ctx.Err() == nil; i++ {
		group.Go(func() error { return load.step(ctx, i) })
	}
	check(t, group.Wait())

	const handlesPerSpare = 6
	var after census
	var children []int
	defer func() {
		t.Logf("%d calls: %+v before, %+v and %d children after", load.calls.Load(), before, after, len(children))
	}()
	testprog.Eventually(t, "nothing is left but the waiting shells", func() bool {
		after, children = takeCensus(t, file), childrenOf(t, s.server.Process.Pid)
		return after.Goroutines <= before.Goroutines && after.Handles <= before.Handles+maxSpares*handlesPerSpare &&
			len(children) <= maxSpares && len(s.scratchFiles("scripts")) <= maxSpares
	})
	equal(t, "the spill files that no result names", fmt.Sprint(s.scratchFiles("output")), "[]")
	peak := after.PeakBytes
	if testprog.UnderWine() { // where each thread, and so each read of a pipe, has a megabyte resident
		peak = after.RuntimeBytes
	}
	if peak == 0 || peak > maxBytes && !underRaceDetector() {
		t.Errorf("the server's peak memory is %d MiB, want at most %d", peak>>20, maxBytes>>20)
	}
	s.server.hangUp(t)
	for _, pid := range children {
		awaitEnd(t, "a waiting shell", pid)
	}
	equal(t, "the scripts left", fmt.Sprint(s.scratchFiles("scripts")), "[]")
}

// A soak makes calls of every kind, each with output of its own.
type soak struct {
	*session
	sleeper         string
	jobs, terminals chan struct{} // keep within the server's limits
	calls           atomic.Int64
}

func (s *soak) step(ctx context.Context, i int) error {
	word := fmt.Sprintf("call-%d", i)
	switch i % 50 {
	case 0:
		return s.terminal(ctx, word)
	case 1, 11, 21:
		return s.job(ctx, word)
	case 2, 12, 22, 32:
		_, err := s.expect(ctx, "git", args{"args": []string{"ls-files", "--error-unmatch", word}}, "'"+word+"'")
		return err
	case 3:
		_, err := s.expect(ctx, "run", args{"command": s.sleeper, "timeout_ms": 20}, "[timed out after 20ms]")
		return err
	case 4:
		ctx, cancel := context.WithTimeout(ctx, time.Duration(i%37)*time.Millisecond)
		defer cancel()
		if _, err := s.expect(ctx, "run", args{"command": s.sleeper}, ""); ctx.Err() == nil {
			return fmt.Errorf("a call that was to be cancelled ended first: %w", err)
		}
		return nil
	case 5, 25:
		return s.flood(ctx, word)
	case 6:
		_, err := s.expect(ctx, "run", args{"command": "shellgate approve " + word}, "needs approval: ")
		return err
	case 7:
		_, err := s.expect(ctx, "run", args{"command": ":", "workdir": word}, word+" does not exist")
		return err
	}
	want := fmt.Sprintf("%s\n[stderr]\n%[1]s\n[exit code: %d]", word, 1+i%100)
	r, err := s.expect(ctx, "run", args{"command": fmt.Sprintf("echo %s; echo %[1]s >&2; exit %d", word, 1+i%100)}, want)
	if err == nil && r.text != want {
		err = fmt.Errorf("got %q, want only %q", r.text, want)
	}
	return err
}

func (s *soak) expect(ctx context.Context, tool string, arguments args, want string) (reply, error) {
	s.calls.Add(1)
	r, err := s.try(ctx, tool, arguments)
	if err == nil && !strings.Contains(r.text, want) {
		err = fmt.Errorf("%s %v: got %.500q, want %q in it", tool, arguments, r.text, want)
	}
	return r, err
}

func (s *soak) flood(ctx context.Context, word string) error {
	r, err := s.expect(ctx, "run", args{"command": fmt.Sprintf("printf '%%300000s' %s", word)}, " "+word+"\n[output truncated")
	if err != nil {
		return err
	}
	return os.Remove(*r.Stdout.SpillPath)
}

func (s *soak) job(ctx context.Context, word string) error {
	s.jobs <- struct{}{}
	defer func() { <-s.jobs }()
	started, err := s.expect(ctx, "run", args{"command": "echo " + word + "; " + s.sleeper, "background": true}, "started")
	if err != nil {
		return err
	}
	if _, err := s.expect(ctx, "job_output", args{"job_id": started.JobID, "until": "output", "timeout_ms": 100000}, word+"\n[status: running]"); err != nil {
		return err
	}
	_, err = s.expect(ctx, "job_kill", args{"job_id": started.JobID}, "[status: killed]")
	return err
}

func (s *soak) terminal(ctx context.Context, word string) error {
	s.terminals <- struct{}{}
	defer func() { <-s.terminals }()
	opened, err := s.expect(ctx, "terminal_open", nil, "opened")
	if err != nil {
		return err
	}
	if _, err := s.expect(ctx, "terminal_send", args{"terminal_id": opened.TerminalID, "input": "echo " + word, "timeout_ms": 100000}, word); err != nil {
		return err
	}
	r, err := s.expect(ctx, "terminal_close", args{"terminal_id": opened.TerminalID}, "[terminal closed]")
	if err == nil && r.Status != string(launch.TerminalClosed) {
		err = fmt.Errorf("a closed terminal is %s", r.Status)
	}
	return err
}
