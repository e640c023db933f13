package doctor

import (
	"cmp"
	"context"
	"slices"

	"shellgate/internal/config"
)

// checkWSLBash never starts a launcher, which would boot a virtual machine.
func (d *Doctor) checkWSLBash(context.Context) Result {
	m := d.machine
	if !m.Windows() {
		return skip("only Windows has WSL's launcher")
	}
	// CreateProcess looks in Windows' own folders before PATH; cmd and PowerShell do not.
	system := []string{m.Join(m.SystemRoot(), "System32"), m.Join(m.SystemRoot(), "System"), m.SystemRoot()}
	typed := d.lookUp("bash.exe", m.PathEntries())
	started := d.lookUp("bash.exe", slices.Concat(system, m.PathEntries()))
	own := "no bash"
	if shell, err := m.Shell(config.Bash, d.settings.Shell); err == nil { // the bash check reports a failure
		own = shell.Path
	}
	details := []string{
		"typed in cmd or PowerShell, bash is " + cmp.Or(typed, "not found"),
		"started by a program, bash is " + cmp.Or(started, "not found"),
	}
	launcher := typed
	if !m.IsWSLLauncher(launcher) {
		launcher = started
	}
	if !m.IsWSLLauncher(launcher) {
		return ok("a bare bash does not reach WSL; shellgate uses %s", own).withDetails(details...)
	}
	result := warn("a bare bash reaches the WSL launcher %s; shellgate uses %s", launcher, own).
		withDetails(details...).
		withDetails("commands sent there run in Linux, without Windows' paths and tools")
	if m.Within(started, m.SystemRoot()) {
		result = result.withDetails("the order of PATH cannot cure this for programs, since Windows looks in System32 first")
	} else {
		result = result.withFix("# turn off bash.exe under App execution aliases:", "start ms-settings:advanced-apps")
	}
	return result.withFix("# have each tool start shellgate -c in place of bash -c; for npm:", "npm config set script-shell shellgate")
}

// lookUp returns the first file of that name in the folders, or "".
func (d *Doctor) lookUp(name string, folders []string) string {
	for _, folder := range folders {
		if path := d.machine.Join(folder, name); d.machine.IsAbs(folder) && d.machine.IsFile(path) {
			return path
		}
	}
	return ""
}
