// Package atomicfile replaces files so that a reader, or a crash, finds either
// the old content or the new, whole.
package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const draftSuffix = ".tmp"

// Write replaces the file at path, creating private parent folders as needed.
// A symbolic link is followed, and an existing file keeps its permissions;
// perm applies to a new one.
func Write(path string, data []byte, perm fs.FileMode) error {
	path = followLinks(path)
	removeOldDrafts(path)
	return write(path, data, perm, (*os.File).Sync)
}

// WriteCache is Write without the wait for the disk, for files that can be
// rebuilt: after a power cut the file may be empty.
func WriteCache(path string, data []byte, perm fs.FileMode) error {
	return write(followLinks(path), data, perm, func(*os.File) error { return nil })
}

func write(path string, data []byte, perm fs.FileMode, flush func(*os.File) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeIrregular { // as OneDrive's files are
		return fmt.Errorf("write %s: it is not a regular file; remove it, or the link that leads to it", path)
	} else if err == nil {
		perm = info.Mode().Perm()
	}
	dir, name := split(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	draft, err := os.CreateTemp(dir, "."+name+".*"+draftSuffix)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	_, err = draft.Write(data)
	err = errors.Join(err, draft.Chmod(perm), flush(draft), draft.Close())
	if err == nil {
		err = rename(draft.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Join(err, os.Remove(draft.Name())))
	}
	return nil
}

// split does not clean the folder: link/.. is not where link is.
func split(path string) (dir, name string) {
	dir, name = filepath.Split(path)
	return cmp.Or(dir, "./"), name
}

// followLinks returns where a link leads, even if nothing is there yet.
func followLinks(path string) string {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, _ := split(path); !filepath.IsAbs(target) {
			target = dir + target
		}
		path = target
	}
	return path
}

// removeOldDrafts tidies up after killed writers. What it cannot remove waits for the next write.
func removeOldDrafts(path string) {
	const abandoned = time.Hour
	dir, name := split(path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		rest, ours := strings.CutPrefix(entry.Name(), "."+name+".")
		if !ours || strings.TrimLeft(rest, "0123456789") != draftSuffix {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandoned {
			_ = os.Remove(dir + entry.Name())
		}
	}
}

// rename outwaits readers: Windows refuses to replace a file that is open.
func rename(from, to string) error {
	const patience = 2 * time.Second
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		err := os.Rename(from, to)
		if err == nil || runtime.GOOS != "windows" || time.Since(start) > patience {
			return err
		}
	}
}
