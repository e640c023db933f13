//go:build !windows

package verify

import "syscall"

// awayFromTerminal keeps a control from prompting on the user's terminal.
func awayFromTerminal() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// verbatim spells an absolute path so that no part of it is taken for a device.
func verbatim(path string) string { return path }

func underWine() bool { return false }
