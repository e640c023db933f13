package launch

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shellgate/internal/config"
	"shellgate/internal/testprog"
)

// lingering returns bash that runs a long-lived stand-in, and a way to learn its id.
func lingering(t *testing.T, kind string) (script string, pid func() int) {
	file := filepath.ToSlash(filepath.Join(t.TempDir(), "pid"))
	return testprog.Bash(t, kind, file), func() int { return testprog.Pid(t, file) }
}

func escapeRoutes(t *testing.T) map[string]string {
	routes := map[string]string{
		"pipeline":    "CHILD | CAT | CAT",
		"background":  "CHILD & wait",
		"job control": "set -m; CHILD & wait",
		"orphan":      "(CHILD >/dev/null 2>&1 &); IDLE",
		"deaf":        "trap '' TERM; CHILD; :",
	}
	if _, err := exec.LookPath("setsid"); err == nil {
		routes["setsid"] = "setsid CHILD & wait"
		routes["daemon"] = "(setsid CHILD >/dev/null 2>&1 &); IDLE"
		routes["daemon without environment"] = "sleep 0.2; (setsid env -i CHILD >/dev/null 2>&1 &); IDLE"
	}
	idle, _ := lingering(t, "sleep")
	for name, script := range routes {
		routes[name] = strings.NewReplacer("CAT", testprog.Bash(t, "cat"), "IDLE", idle).Replace(script)
	}
	return routes
}

func TestCancellingEndsTheWholeTreeAndNoOther(t *testing.T) {
	t.Parallel()
	l := newTestLauncher(t, "SHELLGATE_RUN_GRACE=200ms")
	bystanderScript, bystanderPid := lingering(t, "sleep")
	bystander, err := l.Start(testContext(t), Script{Text: bystanderScript}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer bystander.Wait()
	defer bystander.Kill()
	for name, route := range escapeRoutes(t) {
		t.Run(name, func(t *testing.T) {
			child, pid := lingering(t, "sleep")
			ctx, cancel := context.WithCancel(testContext(t))
			defer cancel()
			process, err := l.Start(ctx, Script{Text: "echo so far; " + strings.Replace(route, "CHILD", child, 1)}, Options{})
			if err != nil {
				t.Fatal(err)
			}
			member := pid()
			cancel()
			if result := process.Wait(); result.Outcome != Killed || result.Stdout.Text != "so far\n" || len(result.Notes) > 0 {
				t.Errorf("got %+v; want killed, with the output so far", result)
			}
			if testprog.Alive(member) {
				t.Error("a member survived")
			}
		})
	}
	if !testprog.Alive(bystanderPid()) {
		t.Error("another call's process was ended")
	}
}

func TestKillingOnlyTheShellLeavesASurvivor(t *testing.T) {
	t.Parallel()
	c, _, err := newTestLauncher(t).shellCommand(config.Bash, "")
	if err != nil {
		t.Fatal(err)
	}
	child, pid := lingering(t, "sleep")
	naive := exec.CommandContext(testContext(t), c.path, "-c", child+" & wait")
	if err := naive.Start(); err != nil {
		t.Fatal(err)
	}
	member := pid()
	if naive.Process.Kill() != nil || naive.Wait() == nil || !testprog.Alive(member) {
		t.Error("no survivor, so the tests of process trees prove nothing")
	}
}

func TestTimeout(t *testing.T) {
	t.Parallel()
	child, _ := lingering(t, "sleep")
	result := newTestLauncher(t).Run(testContext(t), Script{Text: child}, Options{Timeout: 300 * time.Millisecond})
	if result.Outcome != TimedOut || !strings.Contains(result.Reason, "300ms") || result.Succeeded() {
		t.Errorf("got %+v; want timed_out after 300ms", result)
	}
}

func TestTheTreeIsAskedBeforeItIsForced(t *testing.T) {
	t.Parallel()
	child, pid := lingering(t, "sleep")
	ctx, cancel := context.WithCancel(testContext(t))
	defer cancel()
	l := newTestLauncher(t, "SHELLGATE_RUN_GRACE=30s")
	process, err := l.Start(ctx, Script{Text: "trap 'echo tidied up; exit' TERM; " + child + " & wait"}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	pid()
	cancel()
	if result := process.Wait(); result.Stdout.Text != "tidied up\n" {
		t.Errorf("got %+v; want the trap's output", result)
	}
}

func TestASignalIsReported(t *testing.T) {
	t.Parallel()
	result := runBash(t, newTestLauncher(t), "kill -TERM $$")
	if result.Outcome != Killed || result.ExitCode != nil || result.Signal == nil || *result.Signal != "SIGTERM" {
		t.Errorf("got %+v; want killed by SIGTERM, and no exit code", result)
	}
}

func TestDaemonsAreKeptAndReported(t *testing.T) {
	t.Parallel()
	for name, route := range map[string]string{"holding the pipe": "CHILD &", "redirected": "CHILD >/dev/null 2>&1 &"} {
		t.Run(name, func(t *testing.T) {
			l := withResident(t, newTestLauncher(t))
			child, pid := lingering(t, "tick")
			result := runBash(t, l, strings.Replace(route, "CHILD", child, 1)+" exit 6")
			if wantNote(t, result, "running in the background"); result.Outcome != Exited || *result.ExitCode != 6 {
				t.Errorf("got %+v; want exit code 6", result)
			}
			daemon := pid()
			if time.Sleep(500 * time.Millisecond); !testprog.Alive(daemon) {
				t.Error("the daemon died")
			}
			if err := l.Resident.Close(); err != nil || testprog.Alive(daemon) {
				t.Errorf("closing: %v; the daemon must end with its server", err)
			}
		})
	}
}

func TestDaemonsAreEndedOnRequest(t *testing.T) {
	t.Parallel()
	file := filepath.ToSlash(filepath.Join(t.TempDir(), "pid"))
	l := newTestLauncher(t, "SHELLGATE_RUN_KILL_SURVIVORS=true", "SHELLGATE_RUN_GRACE=200ms")
	result := runBash(t, l, testprog.Bash(t, "spawn", "sleep", file)+"; until [[ -s '"+file+"' ]]; do "+testprog.Bash(t, "argv")+"; done")
	wantExit(t, result, 0, "")
	if wantNote(t, result, "run.kill_survivors"); testprog.Alive(testprog.Pid(t, file)) {
		t.Error("the daemon survived")
	}
}

func TestAQuietCommandLeavesNoNote(t *testing.T) {
	t.Parallel()
	if result := runBash(t, newTestLauncher(t), testprog.Bash(t, "argv", "a")+" | "+testprog.Bash(t, "cat")); len(result.Notes) > 0 {
		t.Errorf("notes %q", result.Notes)
	}
}

// slowWriter takes longer than linger over its first write.
type slowWriter struct{ bytes int }

func (w *slowWriter) Write(data []byte) (int, error) {
	if w.bytes == 0 {
		time.Sleep(4 * linger)
	}
	w.bytes += len(data)
	return len(data), nil
}

func TestASlowReaderLosesNothing(t *testing.T) {
	t.Parallel()
	var reader slowWriter
	result := newTestLauncher(t).Run(testContext(t), Script{Text: "printf %8000s"}, Options{Stdout: &reader})
	if reader.bytes != 8000 || len(result.Notes) > 0 {
		t.Errorf("%d of 8000 bytes arrived; notes %q", reader.bytes, result.Notes)
	}
}

func TestAReaderThatNeverReadsCannotOutlastTheTimeout(t *testing.T) {
	t.Parallel()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer closeFiles(reader, writer)
	l := newTestLauncher(t, "SHELLGATE_RUN_GRACE=0s")
	result := l.Run(testContext(t), Script{Text: testprog.Bash(t, "flood", "-1")}, Options{Stdout: writer, Timeout: time.Second})
	if result.Outcome != TimedOut {
		t.Errorf("got %+v; want timed_out", result)
	}
}
