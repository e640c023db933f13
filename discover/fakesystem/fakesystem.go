// Package fakesystem describes a Windows machine for tests, on any system.
package fakesystem

import (
	"io/fs"
	"slices"
	"strings"
	"testing/fstest"

	"shellgate/discover"
	"shellgate/internal/environ"
)

// Windows is a disk and a registry. Like the real ones, both ignore letter case.
type Windows struct {
	Files    map[string]string // content by path; the folders above a file exist
	Links    map[string]string // target by path
	Registry map[string]string // value by `HKLM\key\name`
	Logon    []string
}

// Files returns a system with these empty files.
func Files(paths ...string) Windows {
	system := Windows{Files: map[string]string{}}
	for _, path := range paths {
		system.Files[path] = ""
	}
	return system
}

// Machine returns an ordinary installation for the user "me", working in
// C:\work\app. The NAME=VALUE entries are added to its environment.
func (w Windows) Machine(env ...string) discover.Machine {
	usual := []string{
		`SystemRoot=C:\Windows`, `SystemDrive=C:`, `ComSpec=C:\Windows\System32\cmd.exe`, `PATH=C:\Windows\System32`,
		`ProgramFiles=C:\Program Files`, `ProgramData=C:\ProgramData`, `USERPROFILE=C:\Users\me`,
		`APPDATA=C:\Users\me\AppData\Roaming`, `LOCALAPPDATA=C:\Users\me\AppData\Local`,
		`TEMP=C:\Users\me\AppData\Local\Temp`,
	}
	return discover.Machine{OS: "windows", Env: environ.Windows(append(usual, env...)), System: w}.In(`C:\work\app`)
}

func fold(path string) string {
	return strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(path, `\`, "/")), "/")
}

func (w Windows) disk() fstest.MapFS {
	disk := fstest.MapFS{}
	for path, content := range w.Files {
		disk[fold(path)] = &fstest.MapFile{Data: []byte(content)}
	}
	return disk
}

func (w Windows) follow(path string) string {
	for link, target := range w.Links {
		if strings.HasPrefix(fold(path)+"/", fold(link)+"/") {
			return target + path[len(link):]
		}
	}
	return path
}

// Stat implements discover.System.
func (w Windows) Stat(path string) (fs.FileInfo, error) { return w.disk().Stat(fold(w.follow(path))) }

// ReadFile implements discover.System.
func (w Windows) ReadFile(path string) ([]byte, error) {
	return w.disk().ReadFile(fold(w.follow(path)))
}

// EvalSymlinks implements discover.System.
func (w Windows) EvalSymlinks(path string) (string, error) {
	if _, err := w.Stat(path); err != nil {
		return "", err
	}
	return w.follow(path), nil
}

// RegistryValue implements discover.System.
func (w Windows) RegistryValue(key, name string) (string, error) {
	for path, value := range w.Registry {
		if strings.EqualFold(path, key+`\`+name) {
			return value, nil
		}
	}
	return "", fs.ErrNotExist
}

// Drives implements discover.System.
func (w Windows) Drives() []string {
	var drives []string
	for path := range w.Files {
		drives = append(drives, strings.ToUpper(path[:2]))
	}
	slices.Sort(drives)
	return slices.Compact(drives)
}

// LogonEnv implements discover.System.
func (w Windows) LogonEnv() (environ.Env, error) { return environ.Windows(w.Logon), nil }

// CodePage implements discover.System: the machine is a Chinese one.
func (Windows) CodePage() int { return 936 }
