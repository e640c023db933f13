package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func (d *Doctor) checkNulFiles(ctx context.Context) Result {
	m := d.machine
	if d.options.Dir == "" && (m.IsRoot(m.Dir) || m.SamePath(m.Dir, m.Home())) {
		return skip("%s is no project; name a folder to search with --dir", m.Dir)
	}
	root, err := filepath.EvalSymlinks(m.Dir)
	if err != nil {
		return fail("could not check: %v", err).withFix("# name a folder that you can read with --dir")
	}
	found := findDeviceNames(ctx, m.LiteralPath(root))

	healthy := ok("no file under %s has the name of a Windows device", m.Dir)
	var problems []Result
	switch {
	case len(found.strays) == 0:
	case d.options.Fix:
		healthy, problems = found.fix()
	default:
		problems = append(problems, fail("%s of a Windows device", count(len(found.strays), "stray file has the name", "stray files have the name")).
			withDetails("Windows can neither open nor delete such a file by its name, and git fails on it; `>nul` in bash makes one").
			withDetails(found.describe(found.strays)...).
			withFix("# this removes the empty ones and renames the rest:", d.again("--fix nul-files")))
	}
	if len(found.sources) > 0 {
		problems = append(problems, warn("%s cannot be checked out on Windows", count(len(found.sources), "file or folder", "files or folders")).
			withDetails(found.describe(found.sources)...).
			withFix("# code may refer to these by name, so --fix leaves them: rename each with git mv"))
	}
	if ctx.Err() != nil {
		problems = append(problems, warn("the search did not finish within %s", d.options.Timeout).withFix(d.retry("nul-files")))
	} else if len(found.unread) > 0 {
		problems = append(problems, warn("could not search %s", count(len(found.unread), "folder", "folders")).
			withDetails(found.unread...).withFix("# make them readable, or name another folder with --dir"))
	}
	return healthy.orProblems(problems...)
}

// deviceOf returns the device that Windows takes a file name for, whatever its extension, or "".
func deviceOf(name string) string {
	stem, _, _ := strings.Cut(name, ".")
	if stem = strings.TrimRight(stem, " "); len(stem) > len("conout$") {
		return ""
	}
	switch stem = strings.ToLower(stem); stem {
	case "nul", "con", "aux", "prn", "conin$", "conout$":
		return stem
	}
	if strings.HasPrefix(stem, "com") || strings.HasPrefix(stem, "lpt") {
		if number := []rune(stem[3:]); len(number) == 1 && strings.ContainsRune("123456789¹²³", number[0]) {
			return stem
		}
	}
	return ""
}

// isStray tells what a redirection left behind from a source file such as aux.c.
func isStray(entry fs.DirEntry) bool {
	extension := strings.ToLower(strings.TrimRight(filepath.Ext(entry.Name()), ". "))
	return !entry.IsDir() && slices.Contains([]string{"", ".txt", ".log", ".out", ".err", ".tmp"}, extension)
}

// deviceNames is the outcome of a search. Its paths are relative to root.
type deviceNames struct {
	root            string
	strays, sources []string
	unread          []string // an error for each folder that could not be listed
}

// findDeviceNames follows no link or junction. It leaves out version control's
// own folders, where a file may be a branch of that name.
func findDeviceNames(ctx context.Context, root string) deviceNames {
	found := deviceNames{root: root}
	for pending := []string{""}; len(pending) > 0 && ctx.Err() == nil; pending = pending[1:] {
		entries, err := os.ReadDir(found.path(pending[0]))
		if err != nil {
			found.unread = append(found.unread, err.Error())
		}
		if isGitDir(entries) {
			continue
		}
		for _, entry := range entries {
			path := func() string { return strings.TrimPrefix(pending[0]+separator+entry.Name(), separator) }
			switch {
			case deviceOf(entry.Name()) == "":
			case isStray(entry):
				found.strays = append(found.strays, path())
			default:
				found.sources = append(found.sources, path())
			}
			if entry.IsDir() && !slices.Contains([]string{".git", ".hg", ".svn"}, entry.Name()) {
				pending = append(pending, path())
			}
		}
	}
	return found
}

// isGitDir recognises a bare repository, whatever it is called.
func isGitDir(entries []fs.DirEntry) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	return has("HEAD") && has("objects") && has("refs")
}

const separator = string(filepath.Separator)

func (n deviceNames) path(relative string) string {
	return strings.TrimSuffix(n.root, separator) + separator + relative
}

func (n deviceNames) describe(paths []string) []string {
	lines := make([]string, len(paths))
	for i, path := range paths {
		switch info, err := os.Lstat(n.path(path)); {
		case err != nil:
			lines[i] = fmt.Sprintf("%s (%v)", path, err)
		case info.IsDir():
			lines[i] = path + " (a folder)"
		case !info.Mode().IsRegular():
			lines[i] = path + " (a link or a special file)"
		default:
			lines[i] = fmt.Sprintf("%s (%s)", path, count(int(info.Size()), "byte", "bytes"))
		}
	}
	return lines
}

func (n deviceNames) fix() (done Result, problems []Result) {
	var removed, renamed, failed []string
	for _, path := range n.strays {
		switch newName, err := clearStray(n.path(path)); {
		case err != nil:
			failed = append(failed, err.Error())
		case newName == "":
			removed = append(removed, "removed "+path)
		default:
			renamed = append(renamed, "renamed "+path+" to "+newName)
		}
	}
	if len(failed) > 0 {
		problems = append(problems, fail("could not clear %s", count(len(failed), "stray file", "stray files")).
			withDetails(failed...).withFix("# close what has them open, or make their folders writable, and run this again"))
	}
	done = ok("removed %s and renamed %d with content", count(len(removed), "empty file", "empty files"), len(renamed))
	return done.withDetails(renamed...).withDetails(removed...), problems
}

// clearStray removes an empty file. Anything else gets a new name, which it returns.
func clearStray(path string) (string, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", err
	}
	if info.Mode().IsRegular() && info.Size() == 0 {
		return "", os.Remove(path)
	}
	folder, name := filepath.Split(path)
	stem, _, _ := strings.Cut(name, ".")
	extension := strings.TrimRight(name[len(stem):], ". ")
	for n := 1; ; n++ { // a suffix after the dot would leave the name a device's
		newName := fmt.Sprintf("%s-renamed-%d%s", strings.TrimSpace(stem), n, extension)
		if _, err := os.Lstat(folder + newName); errors.Is(err, fs.ErrNotExist) {
			return newName, os.Rename(path, folder+newName)
		} else if err != nil {
			return "", err
		}
	}
}
