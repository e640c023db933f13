package launch

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"

	"shellgate/internal/environ"
)

// consoleFlags shares our console where that is harmless, since a new one costs
// a process, and otherwise asks for one without a window.
func consoleFlags(c command) uint32 {
	if c.terminal != 0 || c.keepConsole {
		return 0
	}
	if _, err := windows.GetConsoleCP(); err != nil || c.ownConsole {
		return windows.CREATE_NO_WINDOW
	}
	return 0
}

// createProcess starts a process inside job, if there is one, from its first
// instruction on. It inherits the command's files and no other handle.
func createProcess(c command, job windows.Handle, flags uint32) (pid int, process windows.Handle, err error) {
	const jobListAttribute = 0x0002000D
	attributes, err := windows.NewProcThreadAttributeList(3)
	if err != nil {
		return 0, 0, err
	}
	defer attributes.Delete()
	startup := windows.StartupInfoEx{ProcThreadAttributeList: attributes.List()}
	startup.Cb, startup.Flags = uint32(unsafe.Sizeof(startup)), windows.STARTF_USESTDHANDLES

	var copies []windows.Handle
	defer func() { closeHandles(copies...) }()
	for i, slot := range []*windows.Handle{&startup.StdInput, &startup.StdOutput, &startup.StdErr} {
		if c.stdio[i] == nil || c.stdio[i].Fd() == 0 || c.stdio[i].Fd() == uintptr(windows.InvalidHandle) {
			continue
		}
		self := windows.CurrentProcess()
		if err := windows.DuplicateHandle(self, windows.Handle(c.stdio[i].Fd()), self, slot, 0, true, windows.DUPLICATE_SAME_ACCESS); err != nil {
			return 0, 0, os.NewSyscallError("DuplicateHandle", err)
		}
		copies = append(copies, *slot)
	}
	inherited := slices.Clone(copies)
	for _, file := range c.extra {
		handle := windows.Handle(file.Fd())
		err = errors.Join(err, windows.SetHandleInformation(handle, windows.HANDLE_FLAG_INHERIT, windows.HANDLE_FLAG_INHERIT))
		inherited = append(inherited, handle)
	}
	if len(inherited) > 0 {
		err = errors.Join(err, attributes.Update(windows.PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
			unsafe.Pointer(&inherited[0]), uintptr(len(inherited))*unsafe.Sizeof(job)))
	}
	if job != 0 {
		err = errors.Join(err, attributes.Update(jobListAttribute, unsafe.Pointer(&job), unsafe.Sizeof(job)))
	}
	if c.terminal != 0 { // this attribute takes the handle itself, not its address
		err = errors.Join(err, attributes.Update(windows.PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE,
			*(*unsafe.Pointer)(unsafe.Pointer(&c.terminal)), unsafe.Sizeof(c.terminal)))
	}
	path, pathErr := windows.UTF16PtrFromString(c.path)
	line, lineErr := windows.UTF16PtrFromString(windowsCommandLine(c.argv, c.msys))
	dir, dirErr := windows.UTF16PtrFromString(c.dir)
	if err = errors.Join(err, pathErr, lineErr, dirErr); err != nil {
		return 0, 0, err
	}
	var created windows.ProcessInformation
	err = windows.CreateProcess(path, line, nil, nil, len(inherited) > 0,
		flags|windows.CREATE_UNICODE_ENVIRONMENT|windows.EXTENDED_STARTUPINFO_PRESENT,
		environmentBlock(c.env), dir, &startup.StartupInfo, &created)
	closeHandles(created.Thread)
	return int(created.ProcessId), created.Process, err
}

// environmentBlock is sorted by name without regard to case, as CreateProcess requires.
func environmentBlock(env environ.Env) *uint16 {
	entries := env.Entries()
	names := make(map[string]string, len(entries))
	for name, value := range env.All() {
		names[name+"="+value] = strings.ToUpper(name)
	}
	slices.SortFunc(entries, func(a, b string) int { return cmp.Compare(names[a], names[b]) })
	return &utf16.Encode([]rune(strings.Join(entries, "\x00") + "\x00\x00"))[0]
}

// startDetached starts a process that outlives shellgate, and holds nothing of it but stdin.
func startDetached(argv []string, stdin *os.File) error {
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return err
	}
	_, process, err := createProcess(command{path: argv[0], argv: argv, dir: system, stdio: [3]*os.File{stdin}}, 0, windows.DETACHED_PROCESS)
	closeHandles(process)
	return err
}
