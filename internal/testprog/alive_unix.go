//go:build unix

package testprog

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Alive reports whether a process is running. A zombie is not.
func Alive(pid int) bool {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // macOS has none, and reaps orphans at once
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}
