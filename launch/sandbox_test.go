package launch

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"shellgate/internal/config"
	"shellgate/internal/testprog"
)

func TestShellsAndProgramsStartInsideTheRunner(t *testing.T) {
	needLinux(t)
	runner := []string{testprog.Need(t, "bwrap"), "--ro-bind", "/", "/", "--dev", "/dev", "--"}
	if output, err := exec.CommandContext(testContext(t), runner[0], append(runner[1:], "true")...).CombinedOutput(); err != nil {
		testprog.Missing(t, "bubblewrap may not make a sandbox here: "+string(output))
	}
	l := withResident(t, newTestLauncher(t))
	l.Warm()
	awaitSpare(t, l)
	written := func() bool { return l.Machine.IsFile(filepath.Join(l.Machine.Dir, "file")) }
	check := func(result Result, mode SandboxMode) {
		t.Helper()
		if result.Sandbox.Mode != mode || result.Outcome != Exited || written() != (mode == FullAccess) {
			t.Errorf("got %+v, written %v; want mode %s", result, written(), mode)
		}
	}
	confined := Options{Sandbox: &Sandbox{Mode: "read-only", Runner: runner}}
	check(l.Run(testContext(t), Script{Text: "echo >file"}, confined), "read-only")
	check(l.Exec(testContext(t), Program{Path: "/bin/sh", Args: []string{"-c", "echo >file"}}, confined), "read-only")
	wantExit(t, l.Run(testContext(t), Script{Text: strings.Repeat("#", 200_000) + "\necho long"}, confined), 0, "long\n")

	l.Settings.Sandbox.Runner = strings.Join(runner, " ")
	check(runBash(t, l, "echo >file"), "confined")
	l.Settings.Sandbox.BashPolicy = config.Unconfined
	check(runBash(t, l, "echo >file"), FullAccess)
}

func TestNothingRunsWithoutItsRunner(t *testing.T) {
	l := newTestLauncher(t)
	for sandbox, want := range map[*Sandbox]string{
		{Mode: "read-only", Runner: []string{"no-such-runner"}}: "nothing runs outside it",
		{Mode: "read-only"}: "names no runner",
	} {
		wantFailure(t, l.Run(testContext(t), Script{Text: "true"}, Options{Sandbox: sandbox}), want)
	}
}

func TestBashThatDiesInARestrictedTokenIsADenial(t *testing.T) {
	needWindows(t)
	l := newTestLauncher(t)
	const complaint = "bash: *** fatal error - couldn't create signal pipe, Win32 error 5"
	for _, code := range []string{"0xC0000022", "0xC0000142", "256"} {
		sandbox := &Sandbox{Mode: "workspace-write", Runner: testprog.Argv(t, "exit", code, complaint)}
		result := l.Run(testContext(t), Script{Text: "true"}, Options{Sandbox: sandbox})
		if result.Outcome != SandboxDenied || !strings.Contains(result.Reason, "sandbox_permissions") || result.Sandbox.Mode != "workspace-write" {
			t.Errorf("%s: got %+v; want sandbox_denied", code, result)
		}
	}
	wantExit(t, runBash(t, l, `echo "`+complaint+` 0xC0000022" >&2; exit 1`), 1, "")
}

func TestScriptsSurviveAWindowsRunner(t *testing.T) {
	needWindows(t)
	l := newTestLauncher(t)
	options := Options{Sandbox: &Sandbox{Mode: "read-only", Runner: testprog.Argv(t, "exec")}}
	wantExit(t, l.Run(testContext(t), Script{Text: `echo 'a\\b'`}, options), 0, `a\\b`+"\n")
	wantExit(t, l.Run(testContext(t), Script{Dialect: config.Cmd, Text: `echo "a&b"`}, options), 0, `"a&b"`+"\n")
}
