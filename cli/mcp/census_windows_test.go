package mcp_test

import (
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
)

// openHandles counts files, pipes, processes and jobs. The handles of Go's threads come and stay.
func openHandles() (count int) {
	for handle := windows.Handle(4); handle < 1<<14; handle += 4 {
		if windows.SetHandleInformation(handle, 0, 0) != nil { // changes nothing, and fails for what is no handle
			continue
		}
		var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
		notJob := windows.QueryInformationJobObject(handle, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)), nil)
		_, notProcess := windows.GetProcessId(handle)
		_, notFile := windows.GetFileType(handle)
		if notJob == nil || notProcess == nil || notFile == nil {
			count++
		}
	}
	return count
}

func peakMemory() int64 {
	var counters struct {
		size, pageFaults uint32
		peakWorkingSet   uintptr
		_                [7]uintptr
	}
	_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo").Call( // the test fails on zero
		uintptr(windows.CurrentProcess()), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters))
	return int64(counters.peakWorkingSet)
}

func childrenOf(t *testing.T, parent int) (children []int) {
	t.Helper()
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	check(t, err)
	defer func() { check(t, windows.CloseHandle(snapshot)) }()
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err := windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		// An older process may name a dead parent whose id has been used again.
		if int(entry.ParentProcessID) == parent && startOf(entry.ProcessID) >= startOf(entry.ParentProcessID) {
			children = append(children, int(entry.ProcessID))
		}
	}
	return children
}

// startOf returns zero for a process that has gone.
func startOf(pid uint32) int64 {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return 0
	}
	defer windows.CloseHandle(process) //nolint:errcheck // it is a handle
	var created, unused windows.Filetime
	if windows.GetProcessTimes(process, &created, &unused, &unused, &unused) != nil {
		return 0
	}
	return created.Nanoseconds()
}
