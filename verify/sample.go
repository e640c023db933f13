package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	sampleFile   = "a.txt"
	sampleOnMain = "main\n2\n3\n4\n5\n6\nlast\n"
	sampleOnSide = "first\n2\n3\n4\n5\n6\nside\n"
	sampleMerged = "main\n2\n3\n4\n5\n6\nside\n"
)

// A sample is the repository that labs copy: "work" has a work tree, "bare" has none.
type sample struct {
	dir        string
	main, side string // commit ids
	err        error  // why there is no sample
}

// sampleHistory is input for git fast-import. The branches main and side
// change different lines of one file, so merging them needs a merge driver.
func sampleHistory() string {
	return sampleCommit("main", "base", "", "first\n2\n3\n4\n5\n6\nlast\n") +
		sampleCommit("side", "on side", "main", sampleOnSide) +
		sampleCommit("main", "on main", "", sampleOnMain)
}

func sampleCommit(branch, subject, parent, content string) string {
	text := fmt.Sprintf("commit refs/heads/%s\ncommitter %s <%s> 1700000000 +0000\ndata %d\n%s\n",
		branch, userName, userEmail, len(subject), subject)
	if parent != "" {
		text += "from refs/heads/" + parent + "\n"
	}
	return text + fmt.Sprintf("M 100644 inline %s\ndata %d\n%s\n", sampleFile, len(content), content)
}

func buildSample(l *lab) sample {
	// Experiments read and write refs and object ids as files.
	l.env = l.env.With("GIT_DEFAULT_HASH", "sha1").With("GIT_DEFAULT_REF_FORMAT", "files")
	idle := fmt.Errorf("%s reports success but makes no repository", l.site.git.Path)
	create := func(name, history string, flags ...string) {
		l.dir = l.path(".")
		l.mustGit(append([]string{"init", "--template=", "--initial-branch=main", name}, flags...)...)
		if !l.exists(name) {
			l.ok(idle)
		}
		l.dir = l.path(name)
		l.mustFeedGit(history, "-c", "fastimport.unpackLimit=0", "fast-import")
	}
	create("bare", sampleHistory()+sampleCommit("news", "news", "main", sampleOnMain+"news\n"), "--bare")
	create("work", sampleHistory())
	l.mustGit("reset", "--hard")
	ids := strings.Fields(l.mustGit("rev-parse", "main", "side"))
	if len(ids) != 2 || l.read("work/"+sampleFile) != sampleOnMain {
		l.ok(idle)
	}
	if l.err != nil {
		return sample{err: fmt.Errorf("git does not work: %w", l.err)}
	}
	return sample{dir: l.path("."), main: ids[0], side: ids[1]}
}

func (l *lab) copySample(name, to string) {
	if l.ok(l.site.sample.err) {
		l.ok(os.CopyFS(l.path(to), os.DirFS(filepath.Join(l.site.sample.dir, name))))
	}
}
