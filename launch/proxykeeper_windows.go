package launch

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detachedAttributes keep a terminal's Ctrl-C, and its closing, from a process.
func detachedAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
}
