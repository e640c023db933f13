package launch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/windows"

	"shellgate/internal/environ"
)

// tree is a job object. It allows no breakaway, which MSYS would take.
type tree struct {
	pid      int
	job      windows.Handle
	process  windows.Handle
	msys     bool
	msysKill string
	forced   atomic.Bool
}

// inheritedNumber returns the number by which a child knows command.extra[index].
func inheritedNumber(file *os.File, _ int) string { return strconv.FormatUint(uint64(file.Fd()), 10) }

func startTree(c command) (*tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, os.NewSyscallError("CreateJobObject", err)
	}
	t := &tree{job: job, msys: c.msys, msysKill: c.msysKill}
	if err = t.setLimits(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE); err == nil {
		t.pid, t.process, err = createProcess(c, job, consoleFlags(c))
	}
	if err != nil {
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	return t, nil
}

func (t *tree) setLimits(flags uint32) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	_, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return os.NewSyscallError("SetInformationJobObject", err)
}

func (t *tree) wait() (exitStatus, error) {
	if _, err := windows.WaitForSingleObject(t.process, windows.INFINITE); err != nil {
		return exitStatus{}, os.NewSyscallError("WaitForSingleObject", err)
	}
	var code uint32
	if err := windows.GetExitCodeProcess(t.process, &code); err != nil {
		return exitStatus{}, os.NewSyscallError("GetExitCodeProcess", err)
	}
	return windowsExitStatus(code, t.msys, t.forced.Load()), nil
}

func (*tree) wake() {}

func (t *tree) recentMembers() ([]int, error) { return t.members() }

func (t *tree) members() ([]int, error) {
	var list struct {
		assigned, listed uint32
		pids             [1024]uintptr
	}
	err := windows.QueryInformationJobObject(t.job, windows.JobObjectBasicProcessIdList,
		uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil)
	if err != nil && !errors.Is(err, windows.ERROR_MORE_DATA) {
		return nil, os.NewSyscallError("QueryInformationJobObject", err)
	}
	var pids []int
	for _, pid := range list.pids[:list.listed] {
		pids = append(pids, int(pid))
	}
	return slices.DeleteFunc(pids, isGoneOrConsoleHost), nil
}

// isGoneOrConsoleHost spots the conhost.exe of a hidden console, which joins the job and leaves by itself.
func isGoneOrConsoleHost(pid int) bool {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION|windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return errors.Is(err, windows.ERROR_INVALID_PARAMETER)
	}
	defer closeHandles(process)
	if event, err := windows.WaitForSingleObject(process, 0); err == nil && event == windows.WAIT_OBJECT_0 {
		return true
	}
	var path [windows.MAX_PATH]uint16
	size := uint32(len(path))
	return windows.QueryFullProcessImageName(process, 0, &path[0], &size) == nil &&
		strings.EqualFold(filepath.Base(windows.UTF16ToString(path[:size])), "conhost.exe")
}

// askToEnd sends SIGTERM to the MSYS members, so that bash runs its traps.
// Windows has no signal for one tree of native programs.
func (t *tree) askToEnd() bool {
	members, err := t.members()
	if t.msysKill == "" || err != nil || len(members) == 0 {
		return false
	}
	kill := command{path: t.msysKill, argv: []string{t.msysKill, "-W", "-TERM"}, env: environ.New(nil), dir: filepath.Dir(t.msysKill)}
	for _, pid := range members {
		kill.argv = append(kill.argv, strconv.Itoa(pid))
	}
	_, process, err := createProcess(kill, t.job, windows.DETACHED_PROCESS)
	closeHandles(process)
	return err == nil
}

func (t *tree) force() error {
	t.forced.Store(true)
	return os.NewSyscallError("TerminateJobObject", windows.TerminateJobObject(t.job, forcedExitCode))
}

// The job closes, and so ends its members, when shellgate dies; and its handle names it for good.
func (*tree) guard()  {}
func (*tree) detach() {}

func (t *tree) release() {
	_ = t.setLimits(0) // cannot fail on a job that we made
	closeHandles(t.process, t.job)
	t.process, t.job = 0, 0
}

func closeHandles(handles ...windows.Handle) {
	for _, handle := range handles {
		if handle != 0 {
			_ = windows.CloseHandle(handle) // fails only for a handle that is not one
		}
	}
}

func signalName(number int) string { return msysSignalName(number) }
