package launch

import (
	"bytes"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// macOS has no signal for a parent's death, and no way to set another process's limits.
func dieWithParent(*syscall.SysProcAttr) {}
func (*tree) markFurther()               {}

func (*tree) wake() {}

func (t *tree) recentMembers() ([]int, error) { return t.members() }

func (t *tree) processes() ([]processInfo, error) {
	const zombie = 5
	all, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Geteuid())
	var processes []processInfo
	for i := range all {
		if all[i].Proc.P_stat == zombie {
			continue
		}
		pid, parent := int(all[i].Proc.P_pid), int(all[i].Eproc.Ppid)
		session, _ := unix.Getsid(pid) // it has gone if this fails
		isMarked := t.inSession(session)
		if !isMarked && parent == 1 { // any other member is known by its parent
			arguments, _ := unix.SysctlRaw("kern.procargs2", pid)
			isMarked = bytes.Contains(arguments, []byte(t.markEntry()))
		}
		processes = append(processes, processInfo{pid: pid, parent: parent, marked: isMarked})
	}
	return processes, err
}
