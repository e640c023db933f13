//go:build !windows

package verify

import (
	"os/exec"
	"syscall"
)

// start gives a control a session of its own, so that it cannot prompt on the
// user's terminal, and so that its children end with it if it is cut short.
func (*lab) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd.Start()
}

func underWine() bool { return false }
