package launch

import (
	"bytes"
	"cmp"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }

// markFurther also stores the mark in a resource limit that Linux ignores, for
// members that clear their environment or write their title over it. Where that
// is not allowed, the environment's mark remains.
func (t *tree) markFurther() {
	_ = unix.Prlimit(t.pid, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: t.mark, Max: unix.RLIM_INFINITY}, nil)
}

func (t *tree) processes() ([]processInfo, error) {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	var processes []processInfo
	for _, name := range names {
		if pid, notPid := strconv.Atoi(name); notPid == nil {
			processes = t.appendProcess(processes, pid)
		}
	}
	return processes, err
}

func (t *tree) wake() { t.idleUntil = newestID() }

// newestID returns the id that was last given to a process or thread, or else 0.
func newestID() int {
	load := readProc("/proc/loadavg")
	id, _ := strconv.Atoi(string(bytes.TrimSpace(load[bytes.LastIndexByte(load, ' ')+1:])))
	return id
}

// recentMembers looks only at the ids handed out since the tree began to work, when they
// are few. After most commands no process has one, and /proc need not be read.
func (t *tree) recentMembers() ([]int, error) {
	const few = 4096
	before, newest := cmp.Or(t.idleUntil, t.pid), newestID()
	if newest < before || newest > before+few {
		return t.members()
	}
	self := os.Getpid()
	var processes []processInfo
	for pid := before + 1; pid <= newest; pid++ {
		if unix.Tgkill(pid, pid, 0) == nil && pid != self { // a process, not a thread
			processes = t.appendProcess(processes, pid)
		}
	}
	return marked(processes), nil
}

// appendProcess adds a process, unless it has gone or is a zombie.
func (t *tree) appendProcess(processes []processInfo, pid int) []processInfo {
	folder := "/proc/" + strconv.Itoa(pid)
	stat := readProc(folder + "/stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]) // the name before them may hold anything
	const state, parent, session = 0, 1, 3
	if len(fields) <= session || bytes.ContainsAny(fields[state], "ZX") {
		return processes
	}
	number := func(field int) int {
		n, _ := strconv.Atoi(string(fields[field])) // the kernel wrote it
		return n
	}
	var limit unix.Rlimit
	isMarked := t.inSession(number(session)) ||
		unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil && limit.Cur == t.mark ||
		bytes.Contains(readProc(folder+"/environ"), []byte(t.markEntry()))
	return append(processes, processInfo{pid: pid, parent: number(parent), marked: isMarked})
}

// readProc returns nothing for a process that has gone, or that is another user's.
func readProc(path string) []byte {
	text, _ := os.ReadFile(path)
	return text
}
