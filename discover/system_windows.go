package discover

import (
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"shellgate/internal/environ"
)

func (realSystem) RegistryValue(key, name string) (string, error) {
	hive := registry.LOCAL_MACHINE
	hiveName, path, _ := strings.Cut(key, `\`)
	if hiveName == "HKCU" {
		hive = registry.CURRENT_USER
	}
	opened, err := registry.OpenKey(hive, path, registry.QUERY_VALUE|registry.WOW64_64KEY)
	if err != nil {
		return "", err
	}
	defer opened.Close()
	value, _, err := opened.GetStringValue(name)
	return value, err
}

func (realSystem) Drives() []string {
	var drives []string
	for letter := 'C'; letter <= 'Z'; letter++ {
		root := [...]uint16{uint16(letter), ':', '\\', 0}
		if windows.GetDriveType(&root[0]) == windows.DRIVE_FIXED {
			drives = append(drives, string(letter)+":")
		}
	}
	return drives
}

func (realSystem) LogonEnv() (environ.Env, error) {
	var token windows.Token
	if err := windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_QUERY|windows.TOKEN_DUPLICATE, &token); err != nil {
		return environ.Env{}, err
	}
	defer token.Close()
	entries, err := token.Environ(false)
	return environ.New(entries), err
}

func (realSystem) CodePage() int {
	codePage, _, _ := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetOEMCP").Call() // it cannot fail
	return int(codePage)
}
