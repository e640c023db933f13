// Package atomicfile replaces files so that a reader, or a crash, finds either
// the old content or the new, whole.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// Write replaces the file at path, creating private parent folders as needed.
// A symbolic link is followed, and an existing file keeps its permissions;
// perm applies to a new one.
func Write(path string, data []byte, perm fs.FileMode) error {
	return write(path, data, perm, (*os.File).Sync)
}

// WriteCache is Write without the wait for the disk, for files that can be
// rebuilt: after a power cut the file may be empty.
func WriteCache(path string, data []byte, perm fs.FileMode) error {
	return write(path, data, perm, func(*os.File) error { return nil })
}

func write(path string, data []byte, perm fs.FileMode, flush func(*os.File) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil {
		perm = info.Mode().Perm()
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	draft, err := os.CreateTemp(dir, "."+filepath.Base(path)+".*.tmp")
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
