package verify

import (
	"context"
	"os/exec"
	"syscall"

	win32 "golang.org/x/sys/windows"
)

// start gives a control a hidden console of its own, with the system's code
// page. What it leaves running ends with the lab: MSYS bash that is killed in
// the middle of a fork leaves a child that would wait for ever.
func (l *lab) start(cmd *exec.Cmd) error {
	job, err := win32.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	defer context.AfterFunc(l.ctx, func() {
		_ = win32.TerminateJobObject(job, 1) // a survivor shows when the fixtures cannot be removed
		_ = win32.CloseHandle(job)
	})
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: win32.CREATE_NO_WINDOW}
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.WithHandle(func(process uintptr) {
		_ = win32.AssignProcessToJobObject(job, win32.Handle(process)) // fails if it has ended already
	})
}

func underWine() bool {
	return win32.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil
}
