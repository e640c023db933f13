package launch

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/testprog"
)

const onWindows = runtime.GOOS == "windows"

func TestMain(m *testing.M) {
	testprog.Serve()
	if IsHelper(os.Args[1:]) {
		code, _ := RunHelper(os.Args[1:], os.Stdin)
		os.Exit(code)
	}
	os.Exit(m.Run())
}

// newTestLauncher has default settings, a home of its own and an empty working
// directory. The NAME=VALUE entries are added to its environment.
func newTestLauncher(t testing.TB, entries ...string) *Launcher {
	t.Helper()
	env := testprog.Env(t).WithEntries(entries...)
	settings, err := config.Load(env)
	if err != nil {
		t.Fatal(err)
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return &Launcher{Settings: settings, Machine: discover.This(env, dir)}
}

// withResident makes the launcher a server's, until the test is over.
func withResident(t *testing.T, l *Launcher) *Launcher {
	t.Helper()
	l.Resident = new(Resident)
	t.Cleanup(func() {
		if err := l.Resident.Close(); err != nil {
			t.Error(err)
		}
	})
	return l
}

func testContext(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func runIn(t testing.TB, l *Launcher, dialect config.Dialect, text string) Result {
	t.Helper()
	return l.Run(testContext(t), Script{Dialect: dialect, Text: text}, Options{})
}

func runBash(t testing.TB, l *Launcher, text string) Result {
	t.Helper()
	return runIn(t, l, config.Bash, text)
}

// wantExit requires an exit code and all of stdout, in which CRLF counts as LF.
func wantExit(t testing.TB, result Result, code int, stdout string) {
	t.Helper()
	if result.Outcome != Exited {
		t.Fatalf("outcome %s (%s), stderr %q; want exited", result.Outcome, result.Reason, result.Stderr.Text)
	}
	if got := strings.ReplaceAll(result.Stdout.Text, "\r\n", "\n"); *result.ExitCode != code || got != stdout {
		t.Errorf("exit code %d, stdout %q, stderr %q\nwant exit code %d, stdout %q", *result.ExitCode, got, result.Stderr.Text, code, stdout)
	}
}

func wantFailure(t *testing.T, result Result, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if result.Outcome != Failed || !strings.Contains(result.Reason, part) {
			t.Errorf("outcome %s, reason %q; want a failure that says %q", result.Outcome, result.Reason, part)
		}
	}
}

func wantNote(t *testing.T, result Result, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(result.Notes, "\n"), part) {
		t.Errorf("notes %q; want one that says %q", result.Notes, part)
	}
}

func writeTestFile(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func needWindows(t *testing.T) {
	t.Helper()
	if !onWindows {
		t.Skip("this is about Windows; scripts/winrig runs it under Wine")
	}
}

func needLinux(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("this is about Linux")
	}
}
