package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shellgate/internal/testprog"
	"shellgate/launch"
)

func TestWSLLauncher(t *testing.T) {
	const system, alias = `C:\Windows\System32`, `C:\Users\me\AppData\Local\Microsoft\WindowsApps`
	const own = "shellgate uses " + gitRoot + `\usr\bin\bash.exe`

	p := newWindowsPatient(t, system+`\bash.exe`)
	p.setenv("PATH=" + gitRoot + `\usr\bin;` + system)
	p.expect("wsl-bash", StatusWarn, own, "PowerShell, bash is "+gitRoot, "program, bash is "+system, "PATH cannot cure")

	p = newWindowsPatient(t, alias+`\bash.exe`)
	p.setenv("PATH=" + alias + ";" + gitRoot + `\usr\bin`)
	p.expect("wsl-bash", StatusWarn, own, "launcher "+alias, "App execution aliases")
	p.setenv("PATH=" + gitRoot + `\usr\bin;` + alias)
	p.expect("wsl-bash", StatusOK, own)
}

func TestWSLLauncherOnThisMachine(t *testing.T) {
	p := newPatient(t)
	if !onWindows {
		p.expect("wsl-bash", StatusSkip, "only Windows")
		return
	}
	root := t.TempDir()
	p.setenv("SystemRoot="+root, "PATH="+root)
	p.expect("wsl-bash", StatusOK)
	p.write(filepath.Join(root, "System32", "bash.exe"), "")
	p.expect("wsl-bash", StatusWarn, "WSL launcher "+root, `usr\bin\bash.exe`)
	if err := os.Remove(filepath.Join(root, "System32", "bash.exe")); err != nil {
		t.Fatal(err)
	}
	p.expect("wsl-bash", StatusOK)
}

func TestShadowedToolsAreMended(t *testing.T) {
	p := newWindowsPatient(t)
	p.set("shell.prepend_path", `C:\work,c:\WINDOWS\system32`)
	p.mend(p.expect("path", StatusFail, "find, sort", `system32\find.exe`, `shell.prepend_path "C:\work"`))
	p.expect("path", StatusOK)
}

func TestLinkClashIsMended(t *testing.T) {
	const msvc = `C:\Program Files (x86)\VC\bin`
	p := newWindowsPatient(t, msvc+`\link.exe`)
	p.expect("path", StatusOK)
	p.setenv("PATH=" + msvc)
	p.mend(p.expect("path", StatusWarn, "Microsoft's linker", msvc+`\link.exe`))
	p.expect("path", StatusOK)
}

func TestDeadEntriesOnWindows(t *testing.T) {
	p := newWindowsPatient(t)
	p.setenv(`PATH="C:\work";D:\gone;%JAVA_HOME%\bin;bin;C:\work\app\README;`)
	p.expect("path", StatusWarn, "4 dead entries", `D:\gone does not exist`, "never expanded", "bin is relative", "is a file")
	p.setenv(`PATH="C:\work";`)
	p.expect("path", StatusOK)
}

func TestDeadEntriesOnThisMachine(t *testing.T) {
	p := newPatient(t)
	alive, gone := t.TempDir(), filepath.Join(t.TempDir(), "gone")
	p.setenv("PATH=" + strings.Join([]string{gone, alive}, p.Machine.ListSeparator()))
	result := p.expect("path", StatusWarn, gone+" does not exist")
	if !onWindows { // where the fix is a dialog
		p.mend(result)
		p.expect("path", StatusOK, "1 entry")
	}
}

func TestShadowedToolsOnThisMachine(t *testing.T) {
	if !onWindows {
		t.Skip("only Windows has programs that shadow bash's")
	}
	p := newPatient(t)
	shadowed := func() (inBash, inReport bool) {
		found := p.doctor().launcher.Run(t.Context(), launch.Script{Text: "type -p find"}, launch.Options{Timeout: testprog.Patience})
		return strings.Contains(strings.ToLower(found.Stdout.Text), "system32"), strings.Contains(textOf(p.check("path")), "in bash, find is")
	}
	p.set("shell.prepend_path", filepath.Join(p.Machine.SystemRoot(), "System32"))
	if inBash, inReport := shadowed(); !inBash || !inReport {
		t.Errorf("with System32 first, find is shadowed in bash: %v, in the report: %v", inBash, inReport)
	}
	p.set("shell.prepend_path", filepath.Dir(p.impostor("find", act{})))
	if inBash, inReport := shadowed(); inBash || inReport {
		t.Errorf("with another find first, it is shadowed in bash: %v, in the report: %v", inBash, inReport)
	}
}
