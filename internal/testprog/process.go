package testprog

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Patience is how long a test waits for something that should happen at once.
const Patience = time.Minute

// Eventually waits for a condition, and fails the test if it does not come true.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > Patience {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Pid waits for a stand-in to write its process id to a file. The process is
// ended, if it still lives, when the test is over.
func Pid(t testing.TB, file string) int {
	t.Helper()
	var pid int
	Eventually(t, file+" holds a process id", func() bool {
		text, err := os.ReadFile(file)
		if err != nil || !strings.HasSuffix(string(text), "\n") {
			return false
		}
		pid, err = strconv.Atoi(strings.TrimSpace(string(text)))
		return err == nil
	})
	if process, err := os.FindProcess(pid); err == nil { // a handle, so that a reused id is safe
		t.Cleanup(func() {
			if process.Kill() == nil {
				Eventually(t, "the stand-in has ended", func() bool { return !Alive(pid) })
			}
			_ = process.Release()
		})
	}
	return pid
}
