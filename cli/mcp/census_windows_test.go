package mcp_test

import (
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
)

// openHandles counts files, pipes, processes and jobs. The handles of Go's threads come and stay.
func openHandles() (count int) {
	const typeInformation = 2
	query := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtQueryObject")
	var kind struct {
		name windows.NTUnicodeString
		_    [1024]byte
	}
	for handle := uintptr(4); handle < 1<<14; handle += 4 {
		status, _, _ := query.Call(handle, typeInformation, uintptr(unsafe.Pointer(&kind)), unsafe.Sizeof(kind), 0)
		if status == 0 && slices.Contains([]string{"File", "Process", "Job"}, kind.name.String()) {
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
