//go:build unix

package launch

import "syscall"

// detachedAttributes keep a terminal's Ctrl-C, and its closing, from a process.
func detachedAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
