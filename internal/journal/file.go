package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// MaxSize is the size at which the log becomes the previous generation.
const MaxSize = 2 << 20

// previous names the one earlier generation of the log at path.
func previous(path string) string { return path + ".1" }

// appender appends to the file that it names. It holds no file between writes,
// so a long call neither writes to a rotated log nor, on Windows, pins one.
type appender string

func (a appender) Write(line []byte) (int, error) {
	path := string(a)
	file, err := create(path)
	if err != nil {
		return 0, err
	}
	n, writeErr := file.Write(line)
	info, statErr := file.Stat()
	if err := errors.Join(writeErr, statErr, file.Close()); err != nil {
		return n, err
	}
	if info.Size() < MaxSize {
		return n, nil
	}
	// Windows refuses the rename while a viewer or a scanner has the file open.
	// The next line tries again, so only a lasting failure is worth a warning.
	if err := rotate(path); err != nil && info.Size() >= 2*MaxSize {
		return n, fmt.Errorf("rotate: %w", err)
	}
	return n, nil
}

func create(path string) (*os.File, error) {
	file, err := openToAppend(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return openToAppend(path)
}

// rotate renames a full log. Several writers see it full at once: the lock and
// the second look keep all but one from renaming its young successor as well.
func rotate(path string) (err error) {
	lock := flock.New(path + ".lock")
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Size() < MaxSize:
		return nil
	}
	return os.Rename(path, previous(path))
}
