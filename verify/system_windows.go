package verify

import (
	"strings"
	"syscall"

	win32 "golang.org/x/sys/windows"
)

// awayFromTerminal gives a control a hidden console of its own, with the system's code page.
func awayFromTerminal() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: win32.CREATE_NO_WINDOW}
}

// verbatim spells an absolute path so that no part of it is taken for a device.
func verbatim(path string) string {
	if share, ok := strings.CutPrefix(path, `\\`); ok {
		return `\\?\UNC\` + share
	}
	return `\\?\` + path
}

func underWine() bool {
	return win32.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil
}
