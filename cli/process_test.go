package cli_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"shellgate/internal/testprog"
)

// runCommand prepares `shellgate run SCRIPT` in an empty directory.
func runCommand(t *testing.T, script string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testprog.Patience)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, "shellgate", "run", script)
	command.Env, command.Dir = testprog.Env(t).Entries(), t.TempDir()
	return command
}

func TestADaemonKeepsWritingAfterShellgateHasGone(t *testing.T) {
	t.Parallel()
	command := runCommand(t, "testprog tick pid & exit 0")
	var stderr bytes.Buffer
	command.Stderr = &stderr
	// Output returns only once the pipes are closed, long before the daemon's two minutes are up.
	if _, err := command.Output(); err != nil || !strings.Contains(stderr.String(), "running in the background") {
		t.Fatalf("%v, stderr %q", err, &stderr)
	}
	daemon := testprog.Pid(t, filepath.Join(command.Dir, "pid"))
	if time.Sleep(time.Second); !testprog.Alive(daemon) {
		t.Error("the daemon died")
	}
}

func TestTheTreeDiesWithShellgate(t *testing.T) {
	t.Parallel()
	signals := map[os.Signal]int{os.Kill: -1, syscall.SIGTERM: 143, os.Interrupt: 130}
	if runtime.GOOS == "windows" {
		signals = map[os.Signal]int{os.Kill: 1}
	}
	for signal, code := range signals {
		command := runCommand(t, "set -m; testprog sleep pid | testprog cat")
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		member := testprog.Pid(t, filepath.Join(command.Dir, "pid"))
		time.Sleep(500 * time.Millisecond) // on Unix, protection from SIGKILL begins after 10 ms
		if command.Process.Signal(signal) != nil || command.Wait() == nil || command.ProcessState.ExitCode() != code {
			t.Errorf("%v: %v; want exit code %d", signal, command.ProcessState, code)
		}
		testprog.Eventually(t, "the tree has ended", func() bool { return !testprog.Alive(member) })
	}
}

func TestAClosedStdoutEndsTheWriter(t *testing.T) {
	t.Parallel()
	command := runCommand(t, "testprog flood -1; exit 5")
	reader, err := command.StdoutPipe()
	if err != nil || command.Start() != nil || reader.Close() != nil {
		t.Fatal("could not start", err)
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != 5 {
		t.Errorf("%v; want the script's own exit code", err)
	}
}

func TestLostOutputIsNoSuccess(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has /dev/full to stand for a full disk")
	}
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer full.Close()
	for _, flags := range [][]string{nil, {"--json"}} {
		for script, code := range map[string]int{"echo text": 125, "echo text; exit 3": 3} {
			command := runCommand(t, script)
			var stderr bytes.Buffer
			command.Args, command.Stdout, command.Stderr = append(command.Args, flags...), full, &stderr
			if err := command.Run(); command.ProcessState.ExitCode() != code || !strings.Contains(stderr.String(), "no space left") {
				t.Errorf("%q %v: %v, stderr %q; want exit code %d and the cause", script, flags, err, &stderr, code)
			}
		}
	}
}

func TestAWaitForTheScriptCanBeInterrupted(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot signal one process")
	}
	command := runCommand(t, "--file=-")
	script, err := command.StdinPipe()
	if err != nil || command.Start() != nil {
		t.Fatal("could not start", err)
	}
	// More than a pipe holds, so shellgate is reading by the time that this returns.
	if _, err := script.Write(bytes.Repeat([]byte("\n"), 1<<20)); err != nil {
		t.Fatal(err)
	}
	if command.Process.Signal(syscall.SIGTERM) != nil || command.Wait() == nil || command.ProcessState.String() != "signal: terminated" {
		t.Errorf("%v; want it ended by the signal", command.ProcessState)
	}
}

func TestAnOpenStdinIsNotWaitedOn(t *testing.T) {
	t.Parallel()
	command := runCommand(t, "git --version; testprog cat")
	if _, err := command.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if output, err := command.CombinedOutput(); err != nil || !strings.HasPrefix(string(output), "git version") {
		t.Errorf("%q, %v", output, err)
	}
}

func TestAScriptThatIsNotUTF8ArrivesWhole(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a Windows command line is always Unicode")
	}
	if output, err := runCommand(t, "printf %s '\xff\xc4'").Output(); err != nil || string(output) != "\xff\xc4" {
		t.Errorf("%q, %v", output, err)
	}
}
