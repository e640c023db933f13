package launch

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

func enlargePipe(*os.File, int) {}

func interruptRead(pipe *os.File) {
	if connection, err := pipe.SyscallConn(); err == nil { // else it is closed already
		_ = connection.Control(func(handle uintptr) { _ = windows.CancelIoEx(windows.Handle(handle), nil) })
	}
}

// resumeReading has nothing to undo: a cancellation ends only the read under way.
func resumeReading(*os.File) {}

// readPending takes what is in a pipe without waiting, and reports whether it has a writer still.
func readPending(pipe *os.File) (pending []byte, open bool) {
	peek := windows.NewLazySystemDLL("kernel32.dll").NewProc("PeekNamedPipe")
	available := func() (n uint32) {
		ok, _, _ := peek.Call(pipe.Fd(), 0, 0, 0, uintptr(unsafe.Pointer(&n)), 0)
		open = ok != 0
		return n
	}
	pending = make([]byte, available())
	n := 0
	for n < len(pending) {
		got, err := pipe.Read(pending[n:])
		if n += got; err != nil && !errors.Is(err, windows.ERROR_OPERATION_ABORTED) {
			break
		}
	}
	available()
	return pending[:n], open
}

func isClosedPipe(err error) bool {
	return errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_BROKEN_PIPE)
}

func (*Launcher) anonymousFile() (*os.File, error) { return nil, errors.ErrUnsupported }
