//go:build unix

package journal

import (
	"os"
	"syscall"
)

// openToAppend bypasses os.OpenFile, which would start the runtime's poller for
// a file that cannot be polled.
func openToAppend(path string) (*os.File, error) {
	fd, err := syscall.Open(path, syscall.O_WRONLY|syscall.O_APPEND|syscall.O_CREAT|syscall.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

func openToRead(path string) (*os.File, error) { return os.Open(path) }
