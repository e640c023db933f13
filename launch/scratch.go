package launch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Folders of the user's cache. That, unlike a shared temp folder, is private,
// and a confined child can read it.
const (
	scriptFolder = "scripts"
	outputFolder = "output"
)

// createScratch makes a private file with a name that is safe in any shell.
func (l *Launcher) createScratch(folder, suffix string) (*os.File, error) {
	dir, pattern := filepath.Join(l.Settings.Paths.Cache, folder), "shellgate-*"+suffix
	sweep(dir)
	file, err := os.CreateTemp(dir, pattern)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(dir, 0o700) == nil {
		file, err = os.CreateTemp(dir, pattern)
	}
	if err == nil {
		return file, nil
	}
	file, tempErr := os.CreateTemp(l.Machine.Temp(), pattern) // the home folder may be read-only
	if tempErr != nil {
		return nil, fmt.Errorf("%w, and %w; free some space, or point SHELLGATE_HOME at a folder that you can write", err, tempErr)
	}
	return file, nil
}

// sweep removes what is a day old, and the oldest files beyond a total size.
// What it cannot read or remove waits for the next sweep.
func sweep(dir string) {
	const maxAge, maxTotalBytes = 24 * time.Hour, 1 << 30
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for i, file := range files {
		if total += file.Size(); time.Since(file.ModTime()) > maxAge || total > maxTotalBytes && i > 1 {
			removeScratch(filepath.Join(dir, file.Name()))
		}
	}
}

// removeScratch leaves a file that is still in use to a later sweep.
func removeScratch(path string) {
	if path != "" {
		_ = os.Remove(path)
	}
}
