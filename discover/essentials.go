package discover

import (
	"cmp"
	"slices"
	"strings"
)

// SystemRoot returns the Windows folder.
func (m Machine) SystemRoot() string {
	return cmp.Or(m.Env.Get("SystemRoot"), m.Env.Get("windir"), `C:\Windows`)
}

// WithEssentials restores the variables that Windows programs depend on. Hosts
// that pass on only an allow-list of the environment leave them out.
func (m Machine) WithEssentials() Machine {
	if !m.Windows() {
		return m
	}
	missing := slices.DeleteFunc([]string{
		"SystemRoot", "SystemDrive", "windir", "ComSpec", "PATH", "TEMP", "TMP",
		"USERPROFILE", "APPDATA", "LOCALAPPDATA", "ProgramData", "ProgramFiles",
	}, func(name string) bool { return m.Env.Get(name) != "" })
	if len(missing) > 0 {
		// Without a logon environment, the defaults below still let a shell start.
		logon, _ := m.System.LogonEnv()
		for _, name := range missing {
			if value := logon.Get(name); value != "" {
				m.Env = m.Env.With(name, value)
			}
		}
		m.Env = m.Env.WithEntries(
			"SystemRoot="+m.SystemRoot(),
			"ComSpec="+cmp.Or(m.Env.Get("ComSpec"), m.Join(m.SystemRoot(), `System32\cmd.exe`)),
		)
	}
	if !strings.Contains(strings.ToUpper(m.Env.Get("PATHEXT")), ".EXE") {
		m.Env = m.Env.With("PATHEXT", ".COM;.EXE;.BAT;.CMD;.VBS;.VBE;.JS;.JSE;.WSF;.WSH;.MSC")
	}
	return m
}
