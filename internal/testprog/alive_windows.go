package testprog

import "golang.org/x/sys/windows"

// Alive reports whether a process is running.
func Alive(pid int) bool {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return false
	}
	event, err := windows.WaitForSingleObject(process, 0)
	return windows.CloseHandle(process) == nil && err == nil && event == uint32(windows.WAIT_TIMEOUT)
}
