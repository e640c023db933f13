// Package regularfile opens paths that a repository or a script chose, and
// leaves alone what a reader could wait on forever, such as a FIFO.
package regularfile

import (
	"fmt"
	"io"
	"os"
	"strings"
)

// NotFoundError says why no regular file was found at a path.
type NotFoundError struct{ error }

func (e NotFoundError) Unwrap() error { return e.error }

// Open opens a regular file for reading. Anything else is a [NotFoundError].
func Open(path string) (io.ReadCloser, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, NotFoundError{err}
	case !info.Mode().IsRegular():
		return nil, NotFoundError{fmt.Errorf("%s is not a regular file", path)}
	case info.Size() == 0: // as the kernel's files claim, and reading /proc/kmsg never returns
		return io.NopCloser(strings.NewReader("")), nil
	}
	return os.Open(path)
}
