package launch

import (
	"errors"
	"io"
	"os"
	"strings"
)

// A helper is shellgate started by itself for one small job. Its first argument
// is a flag that a program unaware of helpers, such as a test binary, rejects.
const (
	helperPrefix = "--launch-helper="
	drainHelper  = helperPrefix + "drain"
)

var errNoSuchHelper = errors.New("no such helper")

// IsHelper reports whether a Launcher started this process with these
// arguments, which follow the program's name. A program that uses a Launcher
// must then call RunHelper instead of doing its usual work.
func IsHelper(args []string) bool {
	return len(args) > 0 && strings.HasPrefix(args[0], helperPrefix)
}

// RunHelper does a helper's job, and returns the process's exit code.
func RunHelper(args []string, stdin io.Reader) (int, error) {
	if args[0] == drainHelper {
		_, err := io.Copy(io.Discard, stdin)
		return 0, err
	}
	if args[0] == proxyHelper {
		return 0, keepProxy(stdin)
	}
	return runSystemHelper(args[0], args[1:])
}

// startDrain leaves a process behind that reads a pipe until its last writer
// has gone. Without a reader, a daemon would die at its next write.
func startDrain(pipe *os.File) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return startDetached([]string{self, drainHelper}, pipe)
}
