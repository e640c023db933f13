// Package discover finds shells and git, and the PATH that they need. It reads
// files and the registry, and never starts a program.
//
// Every decision is a function of a Machine, so Windows' rules are tested on
// any system.
package discover

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"shellgate/internal/environ"
)

// Machine describes a computer as one process sees it. It is a value: copy it
// to look at another directory or environment.
type Machine struct {
	OS        string // as runtime.GOOS
	Env       environ.Env
	Dir       string // the working directory; empty if it has been deleted
	Workspace string // the agent's project, if any: programs inside it are not trusted
	System    System
}

// System answers questions about a machine's disks and registry.
type System interface {
	Stat(path string) (fs.FileInfo, error)
	ReadFile(path string) ([]byte, error)
	EvalSymlinks(path string) (string, error)
	// RegistryValue reads a string under a key such as `HKLM\SOFTWARE\Vendor`.
	RegistryValue(key, name string) (string, error)
	// Drives lists the fixed drives, as "C:".
	Drives() []string
	// LogonEnv is the environment that Windows gives the user's new sessions.
	LogonEnv() (environ.Env, error)
	// CodePage is the one that console programs write by default, or 0.
	CodePage() int
}

// This describes the machine that shellgate runs on, from dir. Variables that
// Windows programs cannot work without are restored if env lacks them.
func This(env environ.Env, dir string) Machine {
	return Machine{OS: runtime.GOOS, Env: env, System: realSystem{}}.WithEssentials().In(dir)
}

// In returns the machine as seen from dir, with that directory's workspace.
func (m Machine) In(dir string) Machine {
	m.Dir = dir
	m.Workspace = m.workspaceOf(dir)
	return m
}

// Windows reports whether the machine runs Windows.
func (m Machine) Windows() bool { return m.OS == "windows" }

// Home returns the user's home folder, or "" if the environment names none.
func (m Machine) Home() string {
	if m.Windows() {
		return m.Env.Get("USERPROFILE")
	}
	return m.Env.Get("HOME")
}

// Temp returns the folder for temporary files.
func (m Machine) Temp() string {
	variables, fallback := []string{"TMPDIR"}, "/tmp"
	if m.Windows() {
		variables, fallback = []string{"TMP", "TEMP"}, m.Join(m.SystemRoot(), "Temp")
	}
	for _, variable := range variables {
		if dir := m.Env.Get(variable); m.IsAbs(dir) {
			return m.Clean(dir)
		}
	}
	return fallback
}

// IsFile reports whether path leads to something other than a directory.
func (m Machine) IsFile(path string) bool {
	info, err := m.System.Stat(path)
	return err == nil && !info.IsDir()
}

// IsDir reports whether path leads to a directory.
func (m Machine) IsDir(path string) bool {
	info, err := m.System.Stat(path)
	return err == nil && info.IsDir()
}

type realSystem struct{}

func (realSystem) Stat(path string) (fs.FileInfo, error)    { return os.Stat(path) }
func (realSystem) ReadFile(path string) ([]byte, error)     { return os.ReadFile(path) }
func (realSystem) EvalSymlinks(path string) (string, error) { return filepath.EvalSymlinks(path) }
