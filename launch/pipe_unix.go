//go:build unix

package launch

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func interruptRead(pipe *os.File) {
	_ = pipe.SetReadDeadline(time.Unix(1, 0)) // fails only once the pipe is closed
}

// resumeReading undoes interruptRead.
func resumeReading(pipe *os.File) { _ = pipe.SetReadDeadline(time.Time{}) }

// readPending takes what is in a pipe without waiting, and reports whether it has a writer still.
func readPending(pipe *os.File) (pending []byte, open bool) {
	const largestPipe = 1 << 20
	pending = make([]byte, largestPipe)
	n := 0
	control(pipe, func(fd int) {
		for n < len(pending) {
			got, err := unix.Read(fd, pending[n:])
			if open = got != 0; got <= 0 && !errors.Is(err, unix.EINTR) {
				return
			}
			n += max(got, 0)
		}
	})
	return pending[:n], open
}

// control uses a descriptor without File.Fd, which would make it blocking. It does nothing for a closed file.
func control(file *os.File, use func(fd int)) {
	if connection, err := file.SyscallConn(); err == nil {
		_ = connection.Control(func(fd uintptr) { use(int(fd)) })
	}
}

func isClosedPipe(err error) bool { return errors.Is(err, unix.EPIPE) }
