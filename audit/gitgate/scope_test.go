package gitgate

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"shellgate/internal/config"
)

func TestScope(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Repo("../outside")
	w.Write("../secret", "")
	const writes = `log --output=../../out | diff --output ../../out | blame --output=../../out file | archive -o../../out HEAD | format-patch -1 -o ../../out |
		bundle create --version 3 ../../out HEAD | init ../../out | clone . ../../out | clone --separate-git-dir=../../out . x | worktree add ../../out |
		checkout-index -a --prefix=../../out/ | -C ../../outside commit -m x | --git-dir=../../outside/.git add . | --work-tree=../../outside add .`
	each := func(permission config.Permission, mentions ...string) {
		t.Helper()
		for line := range strings.SplitSeq(writes, "|") {
			w.want(permission, line, mentions...)
		}
	}
	each(ask, "outside the workspace")
	w.want(ask, "diff --no-index file ../../secret", "reads")
	w.want(ask, "commit -F ../../secret", "reads")
	for _, line := range []string{"log --output=../out", "log --output=../../tmp/out", "-C ../../outside log", "diff --output=" + os.DevNull} {
		w.want(allow, line)
	}

	w.Settings.Git.Scope = config.ScopeUnrestricted
	each(allow)
	w.want(deny, "log --output=.git/hooks/pre-commit", "git directory")
	w.want(deny, "log --output=../../home/.shellgate/config.toml", "shellgate's own")

	w.Settings.Git.Scope, w.Settings.Git.ScopePaths = config.ScopeAllowlist, []string{w.Path("r")}
	each(deny, "git.scope_paths")
	w.want(allow, "commit -m x")
	w.want(deny, "log --output=../r2")
}

func TestSlashTmpIsATempFolder(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("git.exe takes /tmp for a folder of the current drive")
	}
	w := newWorld(t)
	w.Env = w.Env.With("HOME", "/nonexistent")
	w.want(allow, "clone . /tmp/scratch")
	w.Env = w.Env.With("HOME", "/tmp/nonexistent")
	w.want(ask, "clone . /tmp/scratch")
}

func TestScopeFollowsLinks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Symlink(w.Path("../home/new"), "r/file-link")
	w.Symlink(w.Home, "r/folder-link")
	for _, output := range []string{"file-link", "folder-link/new", "folder-link/../new"} {
		w.want(ask, "log --output="+output, "outside the workspace")
	}
}

func TestNullDeviceIsNotReplaced(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.want(ask, "bundle create /dev/null HEAD", "outside the workspace")
	w.want(ask, "read-tree --index-output=/dev/null HEAD", "outside the workspace")
}
