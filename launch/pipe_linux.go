package launch

import (
	"os"

	"golang.org/x/sys/unix"
)

// enlargePipe halves the cost of a flood. Past the user's quota the pipe just stays as it is.
func enlargePipe(pipe *os.File, size int) {
	control(pipe, func(fd int) { _, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, size) })
}

// anonymousFile needs no disk, so scripts run even when that is full.
func (*Launcher) anonymousFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("script", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), "script"), nil
}
