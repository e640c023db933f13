package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shellgate/internal/testprog"
)

func TestNothingCarriesOverBetweenWarmCalls(t *testing.T) {
	t.Parallel()
	l := withResident(t, newTestLauncher(t))
	l.Warm()
	wantExit(t, runWarm(t, l, Script{Text: "export X=1; f() { :; }; cd /; set -e"}, Options{}), 0, "")
	const state = `echo "${X-} $- $SHLVL $SECONDS ${OLDPWD-none} $PWD"; declare -F`
	cold := *l
	cold.Resident = nil
	wantExit(t, runWarm(t, l, Script{Text: "SECONDS=0; " + state}, Options{}), 0, runBash(t, &cold, "SECONDS=0; "+state).Stdout.Text)
}

func TestAChangeMeansAColdStart(t *testing.T) {
	t.Parallel()
	l := withResident(t, newTestLauncher(t, "SHELLGATE_SHELL_LOGIN=true", "SHELLGATE_SHELL_WARM_LOGIN=true"))
	profile := writeTestFile(t, filepath.Join(l.Machine.Home(), ".bash_profile"), "FROM=old\n")
	const script = `echo "$FROM ${GIVEN-}"`
	wantLastLine := func(result Result, want string) { // the system's own profile may print before it
		t.Helper()
		if !strings.HasSuffix(result.Stdout.Text, want+"\n") {
			t.Errorf("got %+v; want %q", result, want)
		}
	}
	l.Warm()
	wantLastLine(runWarm(t, l, Script{Text: script}, Options{}), "old ")
	awaitSpare(t, l)
	writeTestFile(t, profile, "FROM=newer\n")
	wantLastLine(runBash(t, l, script), "newer ")
	awaitSpare(t, l)
	wantLastLine(l.Run(testContext(t), Script{Text: script, Env: []string{"GIVEN=1"}}, Options{}), "newer 1")
}

func TestALoginProfileRunsAheadOnlyOnRequest(t *testing.T) {
	t.Parallel()
	l := withResident(t, newTestLauncher(t, "SHELLGATE_SHELL_LOGIN=true"))
	l.Warm()
	if runBash(t, l, "true"); l.Resident.starting+len(l.Resident.spares) > 0 {
		t.Error("a spare was started")
	}
}

func TestASpareThatDiedIsReplaced(t *testing.T) {
	t.Parallel()
	l := withResident(t, newTestLauncher(t))
	l.Warm()
	pid := awaitSpare(t, l)
	spare, err := os.FindProcess(pid)
	if err != nil || spare.Kill() != nil {
		t.Fatal("could not end the spare", err)
	}
	testprog.Eventually(t, "the spare has ended", func() bool { return !testprog.Alive(pid) })
	wantExit(t, runBash(t, l, "echo ok"), 0, "ok\n")
}

func TestASpareHoldsNoDirectoryAndGoesAway(t *testing.T) {
	t.Parallel()
	l := withResident(t, newTestLauncher(t))
	wantExit(t, runBash(t, l, "true"), 0, "")
	pid := awaitSpare(t, l)
	if err := os.Remove(l.Machine.Dir); err != nil {
		t.Error(err)
	}
	l.Resident.spares[0].expiry.Reset(0)
	testprog.Eventually(t, "the idle spare has gone", func() bool { return !testprog.Alive(pid) })
}

func TestWhatAWarmCallLeavesRunningIsFound(t *testing.T) {
	t.Parallel()
	l := withResident(t, newTestLauncher(t))
	l.Warm()
	pidFile := filepath.ToSlash(filepath.Join(l.Machine.Home(), "pid"))
	result := runWarm(t, l, Script{Text: testprog.Bash(t, "sleep", pidFile) + " &"}, Options{})
	pid := testprog.Pid(t, pidFile)
	if err := l.Resident.Close(); err != nil || !strings.Contains(strings.Join(result.Notes, ""), "running in the background") {
		t.Errorf("got %+v and %v; want a note on the survivor", result, err)
	}
	testprog.Eventually(t, "the survivor has ended", func() bool { return !testprog.Alive(pid) })
}
