package audit_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shellgate/audit"
	"shellgate/audit/internal/fixture"
	"shellgate/internal/testprog"
)

// warm audits r until a new auditor gets its answer from the cache's files.
func warm(t *testing.T, w *fixture.World) {
	t.Helper()
	w.Settings.Git.AuditTTL = time.Hour
	testprog.Eventually(t, "a cached audit", func() bool { return w.Audit("r").Cached })
}

func cacheFiles(w *fixture.World) []string {
	files, err := filepath.Glob(filepath.Join(w.Settings.Paths.Cache, "audit", "*.cache"))
	w.Check(err)
	return files
}

func TestCacheSeesEveryChange(t *testing.T) {
	t.Parallel()
	const disarmed = "[core]\n\tfsmonitor = false  \n"
	for name, c := range map[string]struct {
		before, change func(w *fixture.World)
		key            string
	}{
		"same size, and the time put back": {
			func(w *fixture.World) { w.Append("r/.git/config", disarmed) },
			func(w *fixture.World) {
				info, err := os.Stat(w.Path("r/.git/config"))
				w.Check(err)
				w.Write("r/.git/config", strings.Replace(w.Read("r/.git/config"), disarmed, armed, 1))
				w.Check(os.Chtimes(w.Path("r/.git/config"), info.ModTime(), info.ModTime()))
			}, "core.fsmonitor",
		},
		"edited include": {
			func(w *fixture.World) {
				w.Write("r/.git/extra", disarmed)
				w.Git("r", "config", "include.path", "extra")
			},
			func(w *fixture.World) { w.Write("r/.git/extra", armed) }, "core.fsmonitor",
		},
		"include that was missing": {
			func(w *fixture.World) { w.Git("r", "config", "include.path", "extra") },
			func(w *fixture.World) { w.Write("r/.git/extra", armed) }, "core.fsmonitor",
		},
		"config.worktree that was missing": {
			func(w *fixture.World) { w.Git("r", "config", "extensions.worktreeConfig", "true") },
			func(w *fixture.World) { w.Write("r/.git/config.worktree", armed) }, "core.fsmonitor",
		},
		"user's config that was missing": {
			func(w *fixture.World) { w.Write("r/shared", armed) },
			func(w *fixture.World) {
				w.Write("../home/.config/git/config", "[include]\n\tpath = "+w.Slashed("r/shared")+"\n")
			}, "core.fsmonitor",
		},
		"environment": {
			func(w *fixture.World) {
				w.Write("r/shared", armed)
				w.Write("global", "[include]\n\tpath = r/shared\n")
			},
			func(w *fixture.World) { w.Env = w.Env.With("GIT_CONFIG_GLOBAL", w.Path("global")) }, "core.fsmonitor",
		},
		"new gitlink": {
			func(w *fixture.World) { w.Repo("r/sub") },
			func(w *fixture.World) {
				w.Git("r", "add", "sub")
				w.Append("r/sub/.git/config", armed)
			}, "core.fsmonitor",
		},
		"new remote in a file": {
			func(*fixture.World) {},
			func(w *fixture.World) { w.Write("r/.git/remotes/old", "URL: https://example.com/\n") }, "remotes/old",
		},
		"new link among the logs": {
			func(*fixture.World) {},
			func(w *fixture.World) { w.Symlink(w.Path("elsewhere"), "r/.git/logs/refs/heads/next") }, "logs/refs/heads/next",
		},
		"new hook": {
			func(w *fixture.World) { w.Write("r/.git/hooks/pre-commit.sample", "") },
			func(w *fixture.World) { w.Write("r/.git/hooks/pre-commit", "#!/bin/sh\n") }, "hooks/pre-commit",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := fixture.New(t)
			w.Repo("r")
			c.before(w)
			warm(t, w)
			resident := w.Auditor()
			wantFindings(t, resident.Audit(t.Context(), audit.Request{Dir: "r"}))
			c.change(w)
			wantFindings(t, resident.Using(w.Launcher()).Audit(t.Context(), audit.Request{Dir: "r"}), c.key)
			wantFindings(t, w.Audit("r"), c.key)
		})
	}
}

func TestCacheSeesABranchSwitch(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"files", "reftable"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			w := fixture.New(t)
			if format == "reftable" {
				w.NeedGit(45)
			}
			w.Env = w.Env.With("GIT_DEFAULT_REF_FORMAT", format)
			w.Repo("r")
			w.Write("r/.git/extra", armed)
			w.Git("r", "config", "includeIf.onbranch:other.path", "extra")
			warm(t, w)
			before := w.Audit("r").Findings[0]
			w.Git("r", "symbolic-ref", "HEAD", "refs/heads/other")
			if after := w.Audit("r").Findings[0]; !before.Dormant || after.Dormant {
				t.Errorf("dormant before: %v, after: %v", before.Dormant, after.Dormant)
			}
		})
	}
}

func TestCacheExpires(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	warm(t, w)
	if w.Auditor().Audit(t.Context(), audit.Request{Dir: "r", NoCache: true}).Cached {
		t.Error("NoCache got a cached answer")
	}
	w.Settings.Git.AuditTTL = 10 * time.Millisecond
	time.Sleep(2 * w.Settings.Git.AuditTTL)
	if w.Audit("r").Cached {
		t.Error("an expired answer was used")
	}
}

func TestCacheHoldsNoVerdict(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	w.Append("r/.git/config", armed)
	warm(t, w)
	w.Trust("r")
	report := w.Audit("r")
	if wantFindings(t, report); !report.Cached {
		t.Error("trust emptied the cache")
	}
}

func TestBrokenCacheIsAMiss(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	w.Append("r/.git/config", armed)
	for name, damage := range map[string]func(string) string{
		"empty":           func(string) string { return "" },
		"cut short":       func(whole string) string { return whole[:len(whole)-1] },
		"too long":        func(whole string) string { return whole + "\x00" },
		"another version": func(whole string) string { return "f" + whole },
		"zeros":           func(whole string) string { return strings.Repeat("\x00", len(whole)) },
	} {
		warm(t, w)
		for _, file := range cacheFiles(w) {
			whole, err := os.ReadFile(file)
			w.Check(err)
			w.Check(os.WriteFile(file, []byte(damage(string(whole))), 0o600))
		}
		report := w.Audit("r")
		if wantFindings(t, report, "core.fsmonitor"); report.Cached {
			t.Errorf("%s: a hit", name)
		}
	}
	w.Settings.Paths.Cache = w.Path("r/file") // no folder can be made there
	wantFindings(t, w.Audit("r"), "core.fsmonitor")
}

func TestTokenIsCachedInMemoryOnly(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Settings.Git.AuditTTL = time.Hour
	w.Repo("r")
	w.Git("r", "remote", "add", "origin", "https://me:hunter2@example.com/r")
	auditor := w.Auditor()
	testprog.Eventually(t, "a cached audit", func() bool { return auditor.Audit(t.Context(), audit.Request{Dir: "r"}).Cached })
	if files := cacheFiles(w); len(files) > 0 {
		t.Errorf("cache files: %q", files)
	}
}
