//go:build unix

package launch

import (
	"os"
	"strconv"
	"syscall"
)

// A keeper ends a tree if shellgate is killed. It is a tiny sh that waits on a
// pipe which only shellgate holds open.
type keeper struct {
	pid      int
	lifeline *os.File
}

const endTreeHelper = helperPrefix + "end-tree"

// startKeeper returns nil if none can be started: the command matters more than its insurance.
func startKeeper(mark string) *keeper {
	self, err := os.Executable()
	if err != nil {
		return nil
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil
	}
	defer reader.Close()
	pid, err := syscall.ForkExec("/bin/sh", []string{"sh", "-c", `read -r _; exec "$@"`, "sh", self, endTreeHelper, mark},
		&syscall.ProcAttr{Dir: "/", Files: []uintptr{reader.Fd()}, Sys: &syscall.SysProcAttr{Setsid: true}})
	if err != nil {
		closeFiles(writer)
		return nil
	}
	return &keeper{pid, writer}
}

func (k *keeper) dismiss() {
	if k == nil {
		return
	}
	_ = syscall.Kill(k.pid, syscall.SIGKILL) // our own child, not yet reaped: neither call can fail
	_, _ = reap(k.pid)
	closeFiles(k.lifeline)
}

// runSystemHelper serves the helpers that only this system has.
func runSystemHelper(name string, args []string) (int, error) {
	if name != endTreeHelper || len(args) != 1 {
		return 0, errNoSuchHelper
	}
	mark, err := strconv.ParseUint(args[0], 36, 64)
	if err != nil {
		return 0, err
	}
	orphaned := &tree{mark: mark}
	orphaned.detach()
	return 0, orphaned.end(0)
}

// startDetached starts a process that outlives shellgate, and holds nothing of it but stdin.
func startDetached(argv []string, stdin *os.File) error {
	_, err := syscall.ForkExec(argv[0], argv,
		&syscall.ProcAttr{Dir: "/", Files: []uintptr{stdin.Fd()}, Sys: &syscall.SysProcAttr{Setsid: true}})
	return err
}
