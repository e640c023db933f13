package audit_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"shellgate/audit"
	"shellgate/audit/internal/fixture"
)

func TestMain(m *testing.M) { fixture.Main(m) }

const armed = "[core]\n\tfsmonitor = program\n"

// wantFindings checks a report's status, and the keys of its untrusted findings.
func wantFindings(t *testing.T, report *audit.Report, keys ...string) {
	t.Helper()
	var got []string
	for _, finding := range report.Untrusted() {
		got = append(got, finding.Key)
	}
	status := audit.StatusClean
	if len(keys) > 0 {
		status = audit.StatusFindings
	}
	if report.Status != status || !slices.Equal(got, keys) {
		t.Fatalf("status %s with %q (%s), want %s with %q", report.Status, got, report.Reason, status, keys)
	}
}

func TestEverySourceIsSeen(t *testing.T) {
	t.Parallel()
	// Each case starts in a clean repository r, and returns the file that it armed.
	for name, arm := range map[string]func(w *fixture.World) string{
		"config": func(w *fixture.World) string {
			w.Append("r/.git/config", armed)
			return "r/.git/config"
		},
		"config with a BOM and CRLF": func(w *fixture.World) string {
			w.Write("r/.git/config", "\ufeff"+strings.ReplaceAll(w.Read("r/.git/config")+"[CORE]\nFSMonitor = program\n", "\n", "\r\n"))
			return "r/.git/config"
		},
		"include": func(w *fixture.World) string {
			w.Append("r/.git/config", "[include]\n\tpath = ../../extra\n")
			w.Write("extra", armed)
			return "extra"
		},
		"include inside an include for another branch": func(w *fixture.World) string {
			w.Append("r/.git/config", "[includeIf \"onbranch:other\"]\n\tpath = first\n")
			w.Write("r/.git/first", "[include]\n\tpath = second\n\tpath = first\n")
			w.Write("r/.git/second", armed)
			return "r/.git/second"
		},
		"file of the repository that the user's config includes": func(w *fixture.World) string {
			w.Append("../home/.gitconfig", "[include]\n\tpath = "+w.Slashed("r/shared")+"\n")
			w.Write("r/shared", armed)
			return "r/shared"
		},
		"config.worktree": func(w *fixture.World) string {
			w.Git("r", "config", "extensions.worktreeConfig", "true")
			w.Write("r/.git/config.worktree", armed)
			return "r/.git/config.worktree"
		},
		"another worktree": func(w *fixture.World) string {
			w.Git("r", "config", "extensions.worktreeConfig", "true")
			w.Git("r", "worktree", "add", "-q", "../other")
			w.Write("r/.git/worktrees/other/config.worktree", armed)
			return "r/.git/worktrees/other/config.worktree"
		},
		"commondir": func(w *fixture.World) string {
			w.Repo("common")
			w.Append("common/.git/config", armed)
			w.Write("r/.git/commondir", "../../common/.git\n")
			return "common/.git/config"
		},
		"gitlink inside a gitlink, in no .gitmodules": func(w *fixture.World) string {
			w.Repo("r/sub/inner")
			w.Repo("r/sub")
			w.Commit("r")
			w.Append("r/sub/inner/.git/config", armed)
			return "r/sub/inner/.git/config"
		},
		"submodule that is not checked out": func(w *fixture.World) string {
			w.Git(".", "init", "-q", "--bare", "r/.git/modules/lib/sub")
			w.Append("r/.git/modules/lib/sub/config", armed)
			return "r/.git/modules/lib/sub/config"
		},
		"local push destination, named without its suffix": func(w *fixture.World) string {
			w.Git(".", "init", "-q", "--bare", "remote.git")
			w.Git("r", "remote", "add", "origin", "../remote")
			w.Append("remote.git/config", armed)
			return "remote.git/config"
		},
		"tracked bare repository": func(w *fixture.World) string {
			w.Git("r", "clone", "-q", "--bare", ".", "docs/bare")
			w.Append("r/docs/bare/config", armed)
			w.Commit("r")
			return "r/docs/bare/config"
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := fixture.New(t)
			w.Repo("r")
			wantFindings(t, w.Audit("r"))
			origin := w.Path(arm(w))
			report := w.Audit("r")
			wantFindings(t, report, "core.fsmonitor")
			if got := report.Findings[0].Origin; got != origin {
				t.Errorf("origin %s, want %s", got, origin)
			}
		})
	}
}

func TestRepositoryIsFoundAsGitFindsIt(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	w.Git("r", "worktree", "add", "-q", "../linked")
	w.Append("r/.git/config", armed)
	w.Write("r/deep/er/file", "")
	// Git passes over this .git, whose HEAD is not valid.
	w.Write("r/decoy/.git/HEAD", "nonsense")
	w.Write("r/decoy/.git/objects/x", "")
	w.Write("r/decoy/.git/refs/x", "")
	w.Write("r/decoy/.git/config", "[core]\n\tbare = false\n")
	for _, dir := range []string{"r", "r/deep/er", "r/.git", "r/.git/refs", "linked", "r/decoy"} {
		wantFindings(t, w.Audit(dir), "core.fsmonitor")
	}
	if report := w.Audit("."); report.Status != audit.StatusNotRepository {
		t.Errorf("outside a repository: %s %s", report.Status, report.Reason)
	}
}

func TestOrdinaryRepositoriesAreClean(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Append("../home/.gitconfig", "[core]\n\tpager = delta\n\thooksPath = "+w.Slashed("../home/hooks")+"\n[alias]\n\tup = !git pull\n")
	w.Write("../home/hooks/pre-commit", "#!/bin/sh\n")
	w.Repo("origin")
	w.Git(".", "clone", "-q", "origin", "clone")
	wantFindings(t, w.Audit("clone"))

	// What actions/checkout leaves, in its older and its newer form.
	w.Write("credentials", "[http \"https://github.com/\"]\n\textraheader = AUTHORIZATION: basic eC1hY2Nlc3MtdG9rZW46c2VjcmV0\n")
	w.Append("clone/.git/config", w.Read("credentials")+"[gc]\n\tauto = 0\n[url \"https://github.com/\"]\n\tinsteadOf = git@github.com:\n"+
		"[includeIf \"gitdir:/github/workspace/.git\"]\n\tpath = "+w.Slashed("credentials")+"\n")
	report := w.Audit("clone")
	wantFindings(t, report)
	if len(report.Notes) > 0 {
		t.Errorf("notes: %v", report.Notes)
	}
}

func TestFailureIsNeverClean(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		damage func(w *fixture.World)
		reason string
	}{
		"broken config": {func(w *fixture.World) { w.Append("r/.git/config", "[broken\n") }, "bad config line"},
		"broken include for another branch": {func(w *fixture.World) {
			w.Append("r/.git/config", "[includeIf \"onbranch:other\"]\n\tpath = extra\n")
			w.Write("r/.git/extra", "[broken\n")
		}, "bad config line"},
		"format that git rejects": {func(w *fixture.World) { w.Append("r/.git/config", "[core]\n\trepositoryFormatVersion = 9\n") }, "repo version"},
		"broken index":            {func(w *fixture.World) { w.Write("r/.git/index", "DIRC") }, "index"},
		"dangling .git file": {func(w *fixture.World) {
			w.Check(os.RemoveAll(w.Path("r/.git")))
			w.Write("r/.git", "gitdir: nowhere\n")
		}, "does not point to a git directory"},
		"too many remotes": {func(w *fixture.World) {
			w.Append("r/.git/config", strings.Repeat("[remote \"a\"]\n\turl = b\n", 2001))
		}, "too many to audit"},
		"missing folder": {func(w *fixture.World) { w.Check(os.RemoveAll(w.Path("r"))) }, "no such folder"},
		"damaged trust file": {func(w *fixture.World) {
			w.Append("r/.git/config", armed)
			w.Write("../home/.shellgate/trust.json", "{")
		}, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := fixture.New(t)
			w.Settings.Paths.Data = w.Path("../home/.shellgate")
			w.Repo("r")
			c.damage(w)
			if report := w.Audit("r"); report.Status != audit.StatusFailed || !strings.Contains(report.Reason, c.reason) {
				t.Errorf("%s: %s; want a failure that mentions %q", report.Status, report.Reason, c.reason)
			}
		})
	}
}

func TestInheritedVariablesDoNotBlindIt(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	w.Repo("decoy")
	w.Append("r/.git/config", armed)
	base := w.Env
	for _, variable := range []string{"GIT_CONFIG=" + w.Path("decoy/.git/config"), "GIT_DIR=" + w.Path("decoy/.git"), "GIT_COMMON_DIR=" + w.Path("decoy/.git")} {
		w.Env = base.WithEntries(variable)
		if strings.Contains(w.Git("r", "config", "--list"), "fsmonitor") {
			t.Fatalf("control: %s does not hide the key from git", variable)
		}
		wantFindings(t, w.Auditor().Audit(t.Context(), audit.Request{Dir: "r", NoCache: true}), "core.fsmonitor")
	}
}

func TestUnknownKeysAreNotesExceptUnderStrict(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	w.Git("r", "config", "core.addedNextYear", "x")
	report := w.Audit("r")
	wantFindings(t, report)
	if len(report.Notes) != 1 || report.Notes[0].Key != "core.addednextyear" {
		t.Errorf("notes: %v", report.Notes)
	}
	w.Settings.UseStrictPreset()
	wantFindings(t, w.Audit("r"), "core.addednextyear")
}

func TestAllow(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	w.Append("r/.git/config", "[filter \"A=b\"]\n\tclean = tool --x=1\n")
	auditor := w.Auditor()
	for allowance, covers := range map[audit.Allowance]bool{
		"filter.A=b.clean":            true,
		"Filter.A=b.Clean=tool --x=1": true,
		"filter.*.clean":              true,
		"filter.A=b.clean=tool":       false,
		"filter.a=b.clean":            false,
		"filter":                      false,
		"":                            false,
	} {
		report := auditor.Audit(t.Context(), audit.Request{Dir: "r", Allow: []audit.Allowance{allowance}})
		if got := report.Status == audit.StatusClean; got != covers || len(report.Findings) != 1 {
			t.Errorf("--allow %q: %s with %d findings", allowance, report.Status, len(report.Findings))
		}
	}
}

func TestSecretsAreMasked(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	w.Append("r/.git/config", "[http]\n\textraHeader = X-Key: hunter2\n\tproxy = http://me:hunter2@proxy\n"+
		"[url \"https://me:hunter2@a.example/\"]\n\tinsteadOf = https://b.example/\n[tool]\n\tapiToken = hunter2\n")
	report := w.Audit("r")
	text, err := json.Marshal(report)
	w.Check(err)
	if shown := string(text) + fmt.Sprint(report.Findings, report.Notes); len(report.Findings) != 3 || strings.Contains(shown, "hunter2") {
		t.Errorf("report: %s", shown)
	}
}

func TestWorkingState(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	w.Write("r/.git/rebase-merge/git-rebase-todo", "pick 1234567 exec summary\n# exec comment\n")
	w.Write("r/.git/rebase-merge/strategy", "ort\n")
	wantFindings(t, w.Audit("r"))
	w.Append("r/.git/rebase-merge/git-rebase-todo", "  x\tprogram\n")
	w.Write("r/.git/rebase-merge/strategy", "dir/program\n")
	w.Write("r/.git/remotes/old", "URL: https://example.com/\n")
	wantFindings(t, w.Audit("r"), "rebase-merge/git-rebase-todo", "rebase-merge/strategy", "remotes/old")

	w.Repo("links")
	w.Symlink("HEAD", "links/.git/inside")
	wantFindings(t, w.Audit("links"))
	w.Symlink(w.Path("not-there-yet"), "links/.git/logs/refs/heads/next")
	wantFindings(t, w.Audit("links"), "logs/refs/heads/next")
}

func TestTrackedBareRepositoryIsAFindingFromInside(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	w.Git("r", "clone", "-q", "--bare", ".", "bare")
	wantFindings(t, w.Audit("r/bare"))
	w.Commit("r")
	wantFindings(t, w.Audit("r/bare"), audit.RuleBareRepository)
}

func TestScan(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	for _, dir := range []string{"a", "a/vendor/nested", "b/c"} {
		w.Git(".", "init", "-q", dir)
	}
	w.Git(".", "init", "-q", "--bare", "d.git")
	w.Append("a/vendor/nested/.git/config", armed)
	w.Append("b/c/.git/config", "[broken\n")
	var got []string
	counted := 0
	for _, report := range w.Auditor().Scan(t.Context(), audit.Request{}, func(done int, _ *audit.Report) { counted = done }) {
		got = append(got, report.Path+" "+string(report.Status))
	}
	want := []string{w.Path("a") + " clean", w.Path("a/vendor/nested") + " findings", w.Path("b/c") + " failed", w.Path("d.git") + " clean"}
	if !slices.Equal(got, want) || counted != len(want) {
		t.Errorf("got %q after %d calls of progress, want %q", got, counted, want)
	}
}
