//go:build unix

package audit_test

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"shellgate/audit"
	"shellgate/audit/internal/fixture"
	"shellgate/internal/testprog"
)

func TestIncludedFIFOFails(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	w.Check(syscall.Mkfifo(w.Path("r/.git/pipe"), 0o600))
	w.Append("r/.git/config", "[includeIf \"onbranch:other\"]\n\tpath = pipe\n")
	if report := w.Audit("r"); report.Status != audit.StatusFailed || !strings.Contains(report.Reason, "not a regular file") {
		t.Errorf("for another branch: %s: %s", report.Status, report.Reason)
	}
	w.Append("r/.git/config", "[include]\n\tpath = pipe\n")
	auditor := w.Auditor()
	auditor.Timeout = 200 * time.Millisecond
	if report := auditor.Audit(t.Context(), audit.Request{Dir: "r"}); report.Status != audit.StatusFailed || !strings.Contains(report.Reason, "did not answer") {
		t.Errorf("in force: %s: %s", report.Status, report.Reason)
	}
}

func TestDubiousOwnershipFails(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	w.Append("r/.git/config", armed)
	if os.Geteuid() == 0 {
		w.Check(os.Chown(w.Path("r"), 12345, 12345))
	} else {
		w.Env = w.Env.With("PATH", wrapGit(t, w, "export GIT_TEST_ASSUME_DIFFERENT_OWNER=1"))
	}
	if report := w.Audit("r"); report.Status != audit.StatusFailed || !strings.Contains(report.Reason, "safe.directory") {
		t.Fatalf("%s: %s", report.Status, report.Reason)
	}
	w.Git(".", "config", "--global", "safe.directory", w.Path("r"))
	wantFindings(t, w.Audit("r"), "core.fsmonitor")
}

func TestGitThatDoesNothingFails(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	w.Env = w.Env.With("PATH", wrapGit(t, w, "exit 0"))
	if report := w.Audit("r"); report.Status != audit.StatusFailed {
		t.Errorf("status %s", report.Status)
	}
}

func TestCachedAuditStartsNoProcess(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r/sub")
	w.Repo("r")
	w.Env = w.Env.With("PATH", wrapGit(t, w, w.Mark("started")))
	warm(t, w)
	if w.Marks() != "started" {
		t.Fatal("control: the wrapper saw no process")
	}
	w.Write("r/new", "")
	w.Commit("r") // the index and the branch move on
	if report := w.Audit("r"); !report.Cached || w.Marks() != "" {
		t.Errorf("cached: %v, or git was started", report.Cached)
	}

	wrapGit(t, w, w.Mark("another"))
	if w.Audit("r").Cached {
		t.Error("another git binary got the cached answer")
	}
}

// wrapGit returns a PATH on which git first runs a shell command.
func wrapGit(t *testing.T, w *fixture.World, first string) string {
	t.Helper()
	git := testprog.Need(t, "git")
	w.Write("../bin/git", "#!/bin/sh\n"+first+"\nexec '"+git+"' \"$@\"\n")
	return w.Path("../bin") + ":" + os.Getenv("PATH")
}
