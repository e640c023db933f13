package testprog

import (
	"os"
	"runtime"
	"testing"
)

// KernelFile returns a file that, like /proc/kmsg, passes for an empty regular
// file and yields text when read. Unlike that one, it is harmless to read.
func KernelFile(t testing.TB) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has /proc")
	}
	const path = "/proc/self/status"
	if text, err := os.ReadFile(path); err != nil || len(text) == 0 {
		t.Fatalf("control: reading %s gave %q, %v", path, text, err)
	}
	return path
}
