package audit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"shellgate/audit"
	"shellgate/audit/internal/fixture"
)

func installHusky(w *fixture.World, dir string) {
	w.Check(os.RemoveAll(w.Path(dir + "/.husky/_")))
	w.Write(dir+"/.husky/_/.gitignore", "*")
	w.Write(dir+"/.husky/_/h", "sh -e .husky/${0##*/}\n")
	w.Write(dir+"/.husky/_/pre-commit", "#!/usr/bin/env sh\n. \"${0%/*}/h\"\n")
	w.Git(dir, "config", "core.hooksPath", ".husky/_")
}

func TestTrustFollowsContent(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Write("r/.husky/pre-commit", "npm test\n")
	w.Repo("r")
	installHusky(w, "r")
	wantFindings(t, w.Audit("r"), "core.hookspath", "hooks/pre-commit")
	w.Trust("r")
	wantFindings(t, w.Audit("r"))

	installHusky(w, "r")
	wantFindings(t, w.Audit("r"))
	w.Git("r", "worktree", "add", "-q", "../linked")
	installHusky(w, "linked")
	wantFindings(t, w.Audit("linked"))

	for _, file := range []string{"r/.husky/pre-commit", "r/.husky/_/h", "r/.husky/_/pre-commit"} {
		approved := w.Read(file)
		w.Append(file, "more\n")
		wantFindings(t, w.Audit("r"), "hooks/pre-commit")
		w.Write(file, approved)
	}
	w.Write("r/.husky/helper.sh", "")
	wantFindings(t, w.Audit("r"), "hooks/pre-commit")
}

func TestTrustIsForOneValueInOneRepository(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	for _, dir := range []string{"r", "other"} {
		w.Repo(dir)
		w.Append(dir+"/.git/config", armed+"[hook \"lint\"]\n\tcommand = lint\n\tevent = pre-commit\n")
	}
	shown := w.Audit("r")
	w.Git("r", "config", "core.fsmonitor", "swapped while the user reads")
	w.Check(w.Auditor().Trust(t.Context(), shown))
	wantFindings(t, w.Audit("r"), "core.fsmonitor")
	wantFindings(t, w.Audit("other"), "core.fsmonitor", "hook.lint.command")

	w.Git("r", "config", "core.fsmonitor", "program")
	w.Git("r", "config", "--add", "hook.lint.event", "post-index-change")
	wantFindings(t, w.Audit("r"), "hook.lint.command")
}

func TestTrustIsWholeOrRefused(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	clean := w.Read("r/.git/config")
	arm := func(prefix string, count int) {
		var config strings.Builder
		for i := range count {
			fmt.Fprintf(&config, "[filter \"%s%d\"]\n\tclean = program\n", prefix, i)
		}
		w.Write("r/.git/config", clean+armed+config.String())
	}
	for _, prefix := range []string{"old", "new"} { // the second round pushes the first out, but for what they share
		arm(prefix, 900)
		w.Trust("r")
		wantFindings(t, w.Audit("r"))
	}
	arm("many", 1000)
	if err := w.Auditor().Trust(t.Context(), w.Audit("r")); err == nil || !strings.Contains(err.Error(), "too many") {
		t.Errorf("error: %v", err)
	}
}

func TestRevoke(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	for _, dir := range []string{"kept", "r", "gone"} {
		w.Repo(dir)
		w.Append(dir+"/.git/config", armed)
		w.Trust(dir)
	}
	w.Check(os.RemoveAll(w.Path("gone")))
	for _, dir := range []string{"r", "gone"} {
		if revoked, err := w.Auditor().Revoke(t.Context(), dir); err != nil || len(revoked) != 1 {
			t.Errorf("%s: revoked %v, %v", dir, revoked, err)
		}
	}
	if revoked, err := w.Auditor().Revoke(t.Context(), "."); err != nil || len(revoked) != 0 {
		t.Errorf("a folder that is no repository: revoked %v, %v", revoked, err)
	}
	wantFindings(t, w.Audit("r"), "core.fsmonitor")
	wantFindings(t, w.Audit("kept"))
}

func TestTrustFile(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	const writers = 20
	var group sync.WaitGroup
	for i := range writers {
		repo := &audit.Repository{Layout: audit.Layout{CommonDir: w.Path(fmt.Sprint(i))}}
		report := &audit.Report{Findings: []audit.Finding{{Key: "k", Entry: audit.Entry{Value: "hunter2"}, Repository: repo}}}
		group.Go(func() {
			if err := w.Auditor().Trust(t.Context(), report); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if all, err := w.Auditor().Trusted(); err != nil || len(all) != writers {
		t.Errorf("%d of %d concurrent approvals were kept: %v", len(all), writers, err)
	}

	path := filepath.Join(w.Settings.Paths.Data, "trust.json")
	content, err := os.ReadFile(path)
	w.Check(err)
	info, err := os.Stat(path)
	w.Check(err)
	if strings.Contains(string(content), "hunter2") || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v, content %s", info.Mode(), content)
	}

	const newer = `{"version": 2}`
	w.Check(os.WriteFile(path, []byte(newer), 0o600))
	err = w.Auditor().Trust(t.Context(), &audit.Report{})
	if content, _ = os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "upgrade") || string(content) != newer {
		t.Errorf("a newer file: error %v, content %s", err, content)
	}
}
