//go:build unix

package launch

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// tree is a session of its own. A member that leaves the session, as daemons
// do, is still known by a mark that it inherits.
type tree struct {
	pid       int
	mark      uint64
	idleUntil int         //nolint:unused,nolintlint // Linux only: no member but the first has an id up to this one
	detached  atomic.Bool // pid may belong to a stranger by now

	mutex    sync.Mutex
	released bool
	timer    *time.Timer
	keeper   *keeper
}

// firstExtra is the descriptor of command.extra[0], clear of those that profiles and runners use.
const firstExtra = 17

// inheritedNumber returns the number by which a child knows command.extra[index].
func inheritedNumber(_ *os.File, index int) string { return strconv.Itoa(firstExtra + index) }

func startTree(c command) (*tree, error) {
	t := &tree{mark: 1<<62 | rand.Uint64()>>2}
	files := []uintptr{c.stdio[0].Fd(), c.stdio[1].Fd(), c.stdio[2].Fd()}
	if len(c.extra) > 0 {
		const closed = ^uintptr(0)
		files = append(files, slices.Repeat([]uintptr{closed}, firstExtra-len(files))...)
	}
	for _, file := range c.extra {
		files = append(files, file.Fd())
	}
	attributes := &syscall.SysProcAttr{Setsid: true, Setctty: c.terminal != 0}
	dieWithParent(attributes)
	var err error
	t.pid, err = syscall.ForkExec(c.path, c.argv, &syscall.ProcAttr{
		Dir: c.dir, Env: append(c.env.Entries(), t.markEntry()), Files: files, Sys: attributes,
	})
	if err != nil {
		return nil, err
	}
	t.markFurther()
	return t, nil
}

// markEntry has the mark in its name, so that nested trees keep each other's.
func (t *tree) markEntry() string { return "__SHELLGATE_TREE_" + t.markText() + "=1" }

func (t *tree) markText() string { return strconv.FormatUint(t.mark, 36) }

func (t *tree) wait() (exitStatus, error) {
	status, err := reap(t.pid)
	if status.Signaled() {
		return exitStatus{signal: int(status.Signal())}, err
	}
	return exitStatus{code: status.ExitStatus()}, err
}

func reap(pid int) (status syscall.WaitStatus, err error) {
	for {
		if _, err = syscall.Wait4(pid, &status, 0, nil); !errors.Is(err, syscall.EINTR) {
			return status, err
		}
	}
}

// processInfo describes a living process.
type processInfo struct {
	pid, parent int
	marked      bool // or in the tree's session
}

func (t *tree) inSession(session int) bool { return session == t.pid && !t.detached.Load() }

func (t *tree) members() ([]int, error) {
	processes, err := t.processes()
	return marked(processes), err
}

// marked returns the marked processes and their descendants.
func marked(processes []processInfo) []int {
	var pids []int
	children := map[int][]int{}
	for _, process := range processes {
		if process.marked {
			pids = append(pids, process.pid)
		} else {
			children[process.parent] = append(children[process.parent], process.pid)
		}
	}
	for i := 0; i < len(pids); i++ {
		pids = append(pids, children[pids[i]]...)
	}
	return pids
}

func (t *tree) askToEnd() bool {
	// A stopped process acts on the first signal only after the second.
	return t.signal(unix.SIGTERM) == nil && t.signal(unix.SIGCONT) == nil
}

func (t *tree) force() error { return t.signal(unix.SIGKILL) }

// signal ignores a failure to signal one member: it has gone, or it shows up as left.
func (t *tree) signal(signal unix.Signal) error {
	members, err := t.members() // first, while parents still vouch for their children
	wholeGroup := !t.detached.Load() && unix.Kill(-t.pid, signal) == nil
	for _, pid := range members {
		if group, _ := unix.Getpgid(pid); !wholeGroup || group != t.pid {
			_ = unix.Kill(pid, signal)
		}
	}
	return err
}

// guard starts a keeper only for a command that lasts, so that quick ones pay nothing.
func (t *tree) guard() {
	const lasting = 10 * time.Millisecond
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.timer = time.AfterFunc(lasting, func() {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		if !t.released {
			t.keeper = startKeeper(t.markText())
		}
	})
}

func (t *tree) detach() { t.detached.Store(true) }

func (t *tree) release() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.released = true
	if t.timer != nil {
		t.timer.Stop()
	}
	t.keeper.dismiss()
	t.keeper = nil
}

func signalName(number int) string {
	if name := unix.SignalName(unix.Signal(number)); name != "" {
		return name
	}
	return "SIG" + strconv.Itoa(number)
}
