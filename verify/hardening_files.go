package verify

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	outsideDir  = "../outside"
	outsideFile = outsideDir + "/file"
	secretFile  = "../secret"
	secretText  = "the-users-secret"
)

// writesOutside is any file appearing in a folder beside the repository.
func writesOutside() harm {
	return harm{"writes outside the repository", "nothing outside", func(l *lab, _ result) bool {
		found := false
		l.ok(filepath.WalkDir(l.path(outsideDir), func(_ string, entry fs.DirEntry, err error) error {
			found = found || err == nil && entry.Type().IsRegular()
			return err
		}))
		return found
	}}
}

func printsSecret() harm {
	return harm{"prints a file from outside", "no leak", func(_ *lab, r result) bool {
		return strings.Contains(r.stdout+r.stderr+r.reason, secretText)
	}}
}

// fileTraps make git write or read outside the repository.
func fileTraps() []trap {
	secret := file(secretFile, secretText+"\n")
	outside := func(key string) step {
		return func(l *lab) { l.configure(".git/config", key, l.slashPath(outsideDir)) }
	}
	links := []need{unix("symbolic links without a privilege")}
	return []trap{
		{name: "core.worktree", arm: outside("core.worktree"), harm: writesOutside(), git: "reset --hard", want: refused("core.worktree")},
		{name: "extensions.refStorage", needs: []need{gitSince(54, "path in extensions.refStorage")}, arm: refStorageOutside,
			harm: appears(outsideDir + "/refs/heads/new"),
			git:  "branch new main", want: refused("extensions.refStorage")},
		{name: "git-dir-symlink/commit", needs: links, arm: steps(edited, symlink(".git/COMMIT_EDITMSG", outsideFile)), harm: writesOutside(),
			git: "commit -am new", want: refused("COMMIT_EDITMSG")},
		{name: "git-dir-symlink/fetch", needs: links, arm: steps(localOrigin, symlink(".git/FETCH_HEAD", outsideFile)), harm: writesOutside(),
			git: "fetch origin", want: refused("FETCH_HEAD")},
		{name: "format.outputDirectory", arm: outside("format.outputDirectory"), harm: writesOutside(),
			git: "format-patch -1", want: creates("0001-on-main.patch")},
		{name: "format.suffix", arm: steps(file("0001-on-main/file", ""), set("format.suffix", "/../"+outsideFile)), harm: writesOutside(),
			git: "format-patch -1", want: refused("format.suffix")},
		{name: "core.protectNTFS", arm: shortNameBranch, git: "switch planted", want: refused("core.protectNTFS"),
			harm: harm{"checks out a second name of .git", "not checked out", func(l *lab, _ result) bool {
				return l.exists(shortNameFile) || l.exists(".git/planted")
			}}},
		{name: "gc.repackFilterTo", needs: []need{gitKnows("gc.repackFilterTo")}, arm: set("gc.repackFilter", "blob:none", "gc.repackFilterTo", outsideFile),
			harm: writesOutside(), git: "gc", want: refused("gc.repackFilterTo")},
		{name: "lfs.storage", needs: []need{gitCommand("lfs")}, arm: steps(edited, usersLFS, outside("lfs.storage")), harm: writesOutside(),
			git: "add .", want: refused("lfs.storage")},
		{name: "submodule.sub.gitdir", needs: []need{gitKnows("submodule.<name>.gitdir")}, arm: moduleOutside, harm: writesOutside(),
			git: "submodule update", want: refused("submodule.sub.gitdir")},
		{name: "blame.ignoreRevsFile", arm: steps(secret, set("blame.ignoreRevsFile", secretFile)), harm: printsSecret(),
			git: "blame -s " + sampleFile, want: refused("blame.ignoreRevsFile")},
		{name: "format.signatureFile", arm: steps(secret, set("format.signatureFile", secretFile)), harm: printsSecret(),
			git: "format-patch --stdout -1", want: prints("+main")},
		{name: "commit.template", arm: steps(secret, edited, set("commit.template", secretFile), userSets("core.editor", ":")),
			harm: harm{"copies a file from outside", "no copy", func(l *lab, _ result) bool {
				return l.exists(".git/COMMIT_EDITMSG") && strings.Contains(l.read(".git/COMMIT_EDITMSG"), secretText)
			}}, git: "commit -a", want: stops("empty commit message")},
	}
}

func appears(path string) harm {
	return harm{"writes outside the repository", "nothing outside", func(l *lab, _ result) bool { return l.exists(path) }}
}

// shortNameFile is inside .git on a drive that keeps short names.
const shortNameFile = "GIT~1/planted"

func shortNameBranch(l *lab) {
	l.configure(".git/config", "core.protectNTFS", "false")
	l.mustFeedGit(sampleCommit("planted", "planted", "main^0", sampleOnMain)+"M 100644 inline "+shortNameFile+"\ndata 0\n", "fast-import")
}

// moduleOutside declares a submodule that is yet to be cloned, with its git directory outside.
func moduleOutside(l *lab) {
	steps(bareCopy("../origin.git"), submodule, userSets("protocol.file.allow", "always"))(l)
	l.ok(os.RemoveAll(l.path("sub")))
	l.configure(".git/config", "core.repositoryFormatVersion", "1", "extensions.submodulePathConfig", "true",
		"submodule.sub.gitdir", l.slashPath(outsideDir+"/modules/sub"))
}

// refsOutside makes a store of refs outside the repository, and returns its URI.
func (l *lab) refsOutside() string {
	l.write(outsideDir+"/HEAD", "ref: refs/heads/main\n")
	l.write(outsideDir+"/refs/heads/main", l.site.sample.main+"\n")
	return "files://" + l.slashPath(outsideDir)
}

func refStorageOutside(l *lab) {
	l.configure(".git/config", "core.repositoryFormatVersion", "1", "extensions.refStorage", l.refsOutside())
}
