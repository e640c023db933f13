package audit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"shellgate/internal/regularfile"
)

// Layout is where a repository's parts are. Its paths have no symbolic links.
// It is zero outside a repository.
type Layout struct {
	WorkTree  string // empty in a bare repository, or inside the git directory
	GitDir    string
	CommonDir string // what linked worktrees share; otherwise GitDir
}

// Root returns the folder in which git runs hooks and resolves relative paths.
func (l Layout) Root() string {
	if l.WorkTree != "" {
		return l.WorkTree
	}
	return l.GitDir
}

// inWorkTree reports whether a checkout can replace the file at path.
func (l Layout) inWorkTree(path string) bool {
	return l.WorkTree != "" && Within(path, l.WorkTree) && !Within(path, l.CommonDir) && !Within(path, l.GitDir)
}

// layoutAt returns the repository whose top is dir. It accepts all that git
// accepts and a little more; git is asked to confirm.
func layoutAt(dir string) (layout Layout, found bool, err error) {
	dotGit := filepath.Join(dir, ".git")
	info, err := os.Stat(dotGit)
	switch {
	case err != nil && !absent(err):
		return Layout{}, false, err
	case err == nil && info.Mode().IsRegular():
		layout, err = layoutOfGitFile(dotGit)
		layout.WorkTree = dir
		return layout, err == nil, err
	case err == nil:
		if layout, found, err = layoutOfGitDir(RealPath(dotGit)); found || err != nil {
			layout.WorkTree = dir
			return layout, found, err
		}
	}
	return layoutOfGitDir(dir)
}

func layoutOfGitFile(path string) (Layout, error) {
	text, err := readPointer(path)
	if err != nil {
		return Layout{}, err
	}
	target, valid := strings.CutPrefix(text, "gitdir: ")
	layout, found, err := layoutOfGitDir(RealPath(resolve(filepath.Dir(path), target)))
	if err == nil && (!valid || !found) {
		err = fmt.Errorf("%s does not point to a git directory; mend it with `git worktree repair`, or remove it", path)
	}
	return layout, err
}

func layoutOfGitDir(gitDir string) (layout Layout, found bool, err error) {
	if _, err := os.Lstat(filepath.Join(gitDir, "HEAD")); err != nil {
		return Layout{}, false, nil //nolint:nilerr // git passes over such a folder too
	}
	layout = Layout{GitDir: gitDir, CommonDir: gitDir}
	common, err := readPointer(filepath.Join(gitDir, "commondir"))
	if err == nil {
		layout.CommonDir = RealPath(resolve(gitDir, common))
	} else if !absent(err) {
		return Layout{}, false, err
	}
	return layout, searchable(filepath.Join(layout.CommonDir, "objects")) && searchable(filepath.Join(layout.CommonDir, "refs")), nil
}

// maxPointerSize bounds a file that holds one path or one ref.
const maxPointerSize = 64 << 10

// readPointer reads a file that holds one path. As for git, a NUL ends it.
func readPointer(path string) (string, error) {
	content, err := readFile(path, maxPointerSize)
	text, _, _ := strings.Cut(strings.TrimRight(string(content), "\r\n"), "\x00")
	return text, err
}

// readFile reads a regular file of at most limit bytes. Anything else is an
// error: opening a FIFO would never return.
func readFile(path string, limit int64) ([]byte, error) {
	file, err := regularfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%s is larger than %d KiB, too large to audit", path, limit>>10)
	}
	return data, err
}

// readDir lists a folder. One that is not there is empty.
func readDir(path string) ([]fs.DirEntry, error) {
	if info, err := os.Stat(path); absent(err) || err == nil && !info.IsDir() {
		return nil, nil
	}
	return os.ReadDir(path)
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// resolve makes path absolute, from dir, as the operating system would: a ..
// that follows a symbolic link leaves the link's target.
func resolve(dir, path string) string {
	switch {
	case filepath.IsAbs(path):
	case path != "" && os.IsPathSeparator(path[0]):
		path = filepath.VolumeName(dir) + path
	default:
		path = dir + string(filepath.Separator) + path
	}
	if last := strings.LastIndex(filepath.ToSlash(path)+"/", "/../"); last >= 0 {
		if parent, err := finalPath(path[:last+len("/..")]); err == nil {
			path = parent + path[last+len("/.."):]
		}
	}
	return filepath.Clean(path)
}

// Resolve returns the real path of a file named from dir.
func Resolve(dir, path string) string { return RealPath(resolve(dir, path)) }

// RealPath follows the links in an absolute path, as far as the path exists.
// A link to a file that does not exist yet is followed too, as a write would.
func RealPath(path string) string {
	const maxLinks = 40
	rest := ""
	for links := 0; links < maxLinks; {
		if final, err := finalPath(path); err == nil {
			return filepath.Join(final, rest)
		}
		parent := filepath.Dir(path)
		if target, err := os.Readlink(path); err == nil {
			path = resolve(parent, target)
			links++
			continue
		}
		if parent == path {
			break
		}
		path, rest = parent, filepath.Join(filepath.Base(path), rest)
	}
	return filepath.Join(path, rest)
}

// Within reports whether path is dir or lies under it. Both are absolute.
func Within(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && dir != "" && relative != ".." && !strings.HasPrefix(relative, ".."+string(filepath.Separator))
}
