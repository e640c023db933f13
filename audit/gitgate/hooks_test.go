package gitgate

import (
	"os"
	"runtime"
	"strings"
	"testing"
)

// installHusky lays hooks out as husky 9 does: ignored stubs in .husky/_ that run the tracked scripts above them.
func (w world) installHusky(dir string) {
	w.Write(dir+"/.husky/_/.gitignore", "*")
	w.Write(dir+"/.husky/_/h", "s=\"${0%/*}/../${0##*/}\"\n[ ! -f \"$s\" ] && exit 0\nsh -e \"$s\" \"$@\"\n")
	for event := range strings.FieldsSeq("pre-commit commit-msg post-checkout pre-push") {
		w.Write(dir+"/.husky/_/"+event, "#!/bin/sh\n. \"${0%/*}/h\"\n")
	}
	w.Git(dir, "config", "core.hooksPath", ".husky/_")
}

func TestHusky(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("r/.husky/pre-commit", w.Script("lint")+"[ ! -e veto ]\n")
	w.Commit("r")
	w.installHusky("r")
	w.Write("r/file", "two\n")
	for _, line := range []string{"status", "diff", "log", "add file", "config user.name x", "stash", "stash pop"} {
		w.run("r", line)
	}
	w.want(ask, "commit -am x", "pre-commit", "shellgate trust")
	w.wantMarks("")

	w.Trust("r")
	w.run("r", "commit -am x")
	w.wantMarks("lint")
	w.Write("r/veto", "")
	if result := w.start(w.request("r", "commit --allow-empty -m x")); result.Succeeded() {
		t.Error("the hook's veto was lost")
	}
	w.wantMarks("lint")

	w.run("r", "worktree add ../linked")
	w.installHusky("linked")
	w.run("linked", "commit --allow-empty -m x")
	w.wantMarks("lint")

	w.Append("r/.husky/pre-commit", w.Mark("more"))
	w.want(ask, "commit --allow-empty -m x", "pre-commit")
	w.run("linked", "commit --allow-empty -m x")
}

func TestCheckoutCannotSwapATrustedHook(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ dir, script string }{
		"hook":       {".githooks", ".githooks/post-checkout"},
		"new hook":   {".githooks", ".githooks/reference-transaction"},
		"new script": {".husky/_", ".husky/post-checkout"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Write("r/.githooks/post-checkout", "#!/bin/sh\n")
			w.Commit("r")
			w.plain("r", "switch -c other")
			w.Write("r/"+c.script, w.Script("swapped"))
			w.Commit("r")
			w.plain("r", "switch main")
			w.installHusky("r")
			w.Git("r", "config", "core.hooksPath", c.dir)
			w.Trust("r")

			w.run("r", "checkout -B new other")
			w.wantMarks("")
			w.plain("r", "-c core.hooksPath=/dev/null checkout main")
			w.plain("r", "checkout -B newer other")
			w.wantMarks("swapped")
		})
	}
}

func TestOnlyTheHooksThatWouldRunAsk(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("r/.git/hooks/commit-msg", w.Script("trusted"))
	w.Trust("r")
	w.Write("r/.git/hooks/pre-push", w.Script("untrusted"))
	w.run("r", "commit --allow-empty -m x")
	w.wantMarks("trusted")
	w.Write("r/.git/hooks/pre-commit", w.Script("untrusted"))
	w.want(ask, "commit --allow-empty -m x", "pre-commit")
	w.run("r", "commit --allow-empty --no-verify -m x")
	w.run("r", "-c core.hooksPath=/dev/null commit --allow-empty -m x")
	w.wantMarks("")
	if left, _ := os.ReadDir(w.Path("r/.git")); strings.Contains(left[len(left)-1].Name(), "shellgate") {
		t.Error("the folder of stubs was left behind")
	}
}

// On Windows NUL is a relative path, so a pin to the null device would lead there.
func TestFolderNamedNULHoldsNoHooks(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "windows" {
		t.Skip("only on Windows is the null device a relative path")
	}
	w := newWorld(t)
	w.Check(os.Mkdir(`\\?\`+w.Path("r")+`\NUL`, 0o700))
	t.Cleanup(func() { w.Check(os.RemoveAll(`\\?\` + w.Path("r") + `\NUL`)) })
	w.Check(os.WriteFile(`\\?\`+w.Path("r")+`\NUL\post-checkout`, []byte(w.Script("planted")), 0o600))
	w.run("r", "switch -c gated")
	w.wantMarks("")
	// Git finds the hook there. It could start only an .exe, and fails on this script.
	if _, stderr, _ := w.Try("r", "-c", "core.hooksPath=NUL", "switch", "-c", "plain"); !strings.Contains(stderr, "NUL/post-checkout") {
		t.Skip("this Windows does not open a path through a folder named NUL")
	}
}

func TestUsersOwnHooksRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("../home/hooks/post-checkout", w.Script("users"))
	w.Git(".", "config", "--global", "core.hooksPath", "~/hooks")
	w.run("r", "switch -c new")
	w.wantMarks("users")
	w.run(".", "clone r clone")
	w.wantMarks("users")

	// A relative path is the repository's to fill.
	w.Write("r/hooks/post-checkout", w.Script("repositorys"))
	w.Commit("r")
	w.Git(".", "config", "--global", "core.hooksPath", "hooks")
	w.run(".", "clone r gated")
	w.wantMarks("")
	w.plain(".", "clone r plain")
	w.wantMarks("repositorys")
}

func TestTrustedHookOfALocalDestinationRuns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addOrigin()
	w.Write("origin.git/hooks/post-receive", w.Script("deploy"))
	w.want(ask, "push origin main:new", "post-receive", "shellgate trust")
	w.run("r", "fetch origin")
	w.Trust("origin.git")
	w.run("r", "push origin main:new")
	w.wantMarks("deploy")
}
