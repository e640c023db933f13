package discover_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"shellgate/discover"
	"shellgate/discover/fakesystem"
	"shellgate/internal/config"
	"shellgate/internal/environ"
)

const (
	standardBash = `C:\Program Files\Git\usr\bin\bash.exe`
	wslBash      = `C:\Windows\System32\bash.exe`
)

func defaults() config.Shell { return config.Defaults().Shell }

func TestBashIsFoundInEachKindOfInstall(t *testing.T) {
	for name, c := range map[string]struct {
		bash     string
		source   discover.Source
		others   []string
		path     string
		registry map[string]string
		shim     string
	}{
		"standard":        {bash: standardBash, source: "standard-location", others: []string{`C:\Program Files\Git\bin\bash.exe`}},
		"per user":        {bash: `C:\Users\me\AppData\Local\Programs\Git\usr\bin\bash.exe`, source: "standard-location"},
		"machine's key":   {bash: `D:\G\usr\bin\bash.exe`, source: "registry", registry: map[string]string{`HKLM\SOFTWARE\GitForWindows\InstallPath`: `D:\G\`}},
		"user's key":      {bash: `C:\Users\测试 甲\Git\usr\bin\bash.exe`, source: "registry", registry: map[string]string{`HKCU\SOFTWARE\GitForWindows\InstallPath`: `C:\Users\测试 甲\Git`}},
		"stale key":       {bash: standardBash, source: "standard-location", registry: map[string]string{`HKLM\SOFTWARE\GitForWindows\InstallPath`: `D:\gone`}},
		"MSYS2":           {bash: `C:\msys64\usr\bin\bash.exe`, source: "msys2"},
		"Cygwin":          {bash: `C:\cygwin64\bin\bash.exe`, source: "cygwin"},
		"portable":        {bash: `E:\my tools\pg\usr\bin\bash.exe`, source: "git-on-path", others: []string{`E:\my tools\pg\cmd\git.exe`}, path: `"E:\my tools\pg\cmd\"`},
		"ARM64":           {bash: `E:\g\usr\bin\bash.exe`, source: "git-on-path", others: []string{`E:\g\clangarm64\bin\git.exe`}, path: `E:\g\clangarm64\bin`},
		"second git":      {bash: `E:\g\usr\bin\bash.exe`, source: "git-on-path", others: []string{`E:\min\cmd\git.exe`, `E:\g\cmd\git.cmd`}, path: `E:\min\cmd;E:\g\cmd`},
		"Scoop's folder":  {bash: `X:\sc\apps\git\current\bin\bash.exe`, source: "git-on-path", others: []string{`X:\sc\shims\git.exe`}, path: `X:\sc\shims`},
		"Scoop's shim":    {bash: `Y:\git\usr\bin\bash.exe`, source: "git-on-path", others: []string{`X:\sc\shims\git.exe`}, path: `X:\sc\shims`, shim: "\uFEFFpath = \"Y:\\git\\bin\\git.exe\"\r\n"},
		"Scoop, off PATH": {bash: `C:\Users\me\scoop\apps\git\current\usr\bin\bash.exe`, source: "scoop"},
		"Chocolatey":      {bash: `C:\choco\lib\git.portable\tools\usr\bin\bash.exe`, source: "git-on-path", others: []string{`C:\choco\bin\git.exe`}, path: `C:\choco\bin`},
		"other drive":     {bash: `D:\Program Files\Git\usr\bin\bash.exe`, source: "other-drive"},
	} {
		t.Run(name, func(t *testing.T) {
			system := fakesystem.Files(append(c.others, c.bash, wslBash)...)
			if system.Registry = c.registry; c.shim != "" {
				system.Files[`X:\sc\shims\git.shim`] = c.shim
			}
			shell, err := system.Machine(`PATH=C:\Windows\System32;`+c.path).Shell(config.Bash, defaults())
			if err != nil || shell.Path != c.bash || shell.Source != c.source {
				t.Errorf("got %s (%s), %v; want %s (%s)", shell.Path, shell.Source, err, c.bash, c.source)
			}
		})
	}
}

func TestSearchOrder(t *testing.T) {
	order := []string{
		`F:\candidate\usr\bin\bash.exe`, `F:\registered\usr\bin\bash.exe`, standardBash,
		`C:\msys64\usr\bin\bash.exe`, `C:\cygwin\bin\bash.exe`, `F:\portable\usr\bin\bash.exe`,
	}
	system := fakesystem.Files(append(order, `F:\portable\cmd\git.exe`)...)
	system.Registry = map[string]string{`HKLM\SOFTWARE\GitForWindows\InstallPath`: `F:\registered`}
	machine, settings := system.Machine(`PATH=F:\portable\cmd`), defaults()
	settings.BashCandidates = []string{"/f/candidate"}
	for i, want := range order {
		candidates, err := machine.Candidates(config.Bash, settings)
		losers := slices.DeleteFunc(candidates, func(c discover.Candidate) bool { return c.Reason != "usable, but "+want+" comes first" })
		if shell, _ := machine.Shell(config.Bash, settings); err != nil || shell.Path != want || len(losers) != len(order)-i-1 {
			t.Fatalf("got %s ahead of %v, %v; want %s", shell.Path, losers, err, want)
		}
		delete(system.Files, want)
	}
}

func wantNotFound(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !errors.As(err, new(*discover.NotFoundError)) || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v; want it not found, saying %q", err, part)
		}
	}
}

func TestWSLIsNeverUsed(t *testing.T) {
	for _, launcher := range []string{
		wslBash, `C:\Windows\SysWOW64\bash.exe`, `c:\windows\sysnative\BASH.EXE`, `C:\Users\me\AppData\Local\Microsoft\WindowsApps\bash.exe`,
	} {
		machine := fakesystem.Files(launcher).Machine("PATH=" + launcher[:strings.LastIndexByte(launcher, '\\')])
		_, err := machine.Shell(config.Bash, defaults())
		wantNotFound(t, err, "WSL launcher", "--shell cmd", standardBash+": does not exist")

		settings := defaults()
		settings.BashPath = strings.ReplaceAll(launcher, `\`, "/")
		_, err = machine.Shell(config.Bash, settings)
		wantNotFound(t, err, "WSL launcher", "shell.bash_path")
	}
}

func TestAConfiguredBashIsTheOnlyCandidate(t *testing.T) {
	machine, settings := fakesystem.Files(standardBash, `D:\g\bin\bash.exe`, `D:\g\usr\bin\bash.exe`).Machine("PATH="), defaults()
	for _, spelling := range []string{`D:\g\bin\bash.exe`, `"d:/g/usr/bin/bash.exe"`, `D:\g`} {
		settings.BashPath = spelling
		if shell, err := machine.Shell(config.Bash, settings); err != nil || !machine.SamePath(shell.Path, `D:\g\usr\bin\bash.exe`) {
			t.Errorf("%s: got %s, %v", spelling, shell.Path, err)
		}
	}
	for spelling, reason := range map[string]string{`D:\gone\bash.exe`: "does not exist", "bash.exe": "not an absolute path"} {
		settings.BashPath = spelling
		_, err := machine.Shell(config.Bash, settings)
		wantNotFound(t, err, reason, "config unset shell.bash_path")
	}
	settings.BashPath, settings.AutoDiscover = "", false
	_, err := machine.Shell(config.Bash, settings)
	wantNotFound(t, err, "shell.auto_discover")
}

func TestProgramsInTheWorkspaceAreRefused(t *testing.T) {
	const planted, scooped = `C:\work\app\tools\bash.exe`, `C:\Users\me\scoop\apps\git\current\usr\bin\bash.exe`
	machine := fakesystem.Files(planted, `C:\work\app\tools\git.exe`, `C:\work\app\.git\HEAD`).Machine(`PATH=C:\work\app\tools;.`).In(`C:\work\app\src`)
	_, err := machine.Shell(config.Bash, defaults())
	wantNotFound(t, err, planted+`: lies in the workspace C:\work\app,`)
	_, err = machine.Git(defaults())
	wantNotFound(t, err, "lies in the workspace")

	for dir, bash := range map[string]string{`C:\Users\me`: scooped, `C:\Users`: scooped, `C:\`: scooped, `C:\Program Files`: standardBash} {
		if _, err := fakesystem.Files(bash).Machine().In(dir).Shell(config.Bash, defaults()); err != nil {
			t.Errorf("from %s: %v", dir, err)
		}
	}
}

func TestPathOfEachDialect(t *testing.T) {
	const git = `C:\Program Files\Git`
	machine := fakesystem.Files(standardBash, git+`\usr\bin\msys-2.0.dll`, git+`\bin\bash.exe`, git+`\clangarm64\bin\git.exe`, `C:\Windows\System32\cmd.exe`).
		Machine(`Path=c:/windows/system32/;;c:\program files\git\USR\bin\;C:\node;C:\NODE`)
	settings := defaults()
	settings.PrependPath, settings.ExtraPath = []string{`D:\first`}, []string{"~/bin", "relative"}
	for dialect, want := range map[config.Dialect][]string{
		config.Bash: {`D:\first`, git + `\clangarm64\bin`, git + `\usr\bin`, git + `\bin`, `C:\Users\me\bin`, "c:/windows/system32/", `C:\node`, `C:\Windows`},
		config.Cmd:  {`D:\first`, `C:\Users\me\bin`, "c:/windows/system32/", `C:\node`, `C:\Windows`},
	} {
		shell, err := machine.Shell(dialect, settings)
		if err != nil || !slices.Equal(shell.PathEntries, want) || dialect == config.Bash && (shell.MSYSTEM != "CLANGARM64" || shell.Root != git) {
			t.Errorf("%s: got %+v, %v\nwant %q", dialect, shell, err, want)
		}
	}
}

func TestOnlyCmdExeIsCmd(t *testing.T) {
	system := fakesystem.Files(`C:\Windows\System32\cmd.exe`, `D:\mine\CMD.EXE`, `D:\tcc.exe`)
	for comSpec, want := range map[string]discover.Source{`D:\mine\CMD.EXE`: "comspec", `D:\tcc.exe`: "system-root", "": "system-root"} {
		if shell, err := system.Machine("COMSPEC="+comSpec).Shell(config.Cmd, defaults()); err != nil || shell.Source != want {
			t.Errorf("ComSpec=%s: got %+v, %v; want %s", comSpec, shell, err, want)
		}
	}
	settings := defaults()
	settings.CmdPath = `D:\tcc.exe`
	_, err := system.Machine().Shell(config.Cmd, settings)
	wantNotFound(t, err, "is not cmd.exe")
}

func TestPowerShell7ComesBefore5(t *testing.T) {
	order := []string{`C:\Program Files\PowerShell\7\pwsh.exe`, `D:\ps\pwsh.exe`, `C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe`}
	for i, want := range order {
		shell, err := fakesystem.Files(order[i:]...).Machine(`PATH=D:\ps`).Shell(config.PowerShell, defaults())
		if err != nil || shell.Path != want || shell.WindowsPowerShell() != (i == 2) {
			t.Errorf("got %+v, %v; want %s", shell, err, want)
		}
	}
}

func TestGitIsFoundBesideBashWhenItIsOffPath(t *testing.T) {
	const want = `C:\Program Files\Git\cmd\git.exe`
	if git, err := fakesystem.Files(standardBash, want).Machine().Git(defaults()); err != nil || git != want {
		t.Errorf("got %s, %v", git, err)
	}
}

func TestEssentialsAreRestored(t *testing.T) {
	system := fakesystem.Windows{Logon: []string{`SystemRoot=D:\Win`, `TEMP=D:\t`, `APPDATA=D:\theirs`}}
	env := discover.Machine{OS: "windows", System: system, Env: environ.Windows([]string{"PATHEXT=.CPL", `appdata=D:\mine`})}.WithEssentials().Env
	if env.Get("ComSpec") != `D:\Win\System32\cmd.exe` || env.Get("TEMP") != `D:\t` || env.Get("APPDATA") != `D:\mine` || !strings.Contains(env.Get("PATHEXT"), ".CMD") {
		t.Errorf("got %q", env.Entries())
	}
}

// deadDrive answers no look-up until the test is over.
type deadDrive struct {
	fakesystem.Windows
	over <-chan struct{}
}

func (d deadDrive) Stat(string) (fs.FileInfo, error) {
	<-d.over
	return nil, fs.ErrNotExist
}

func TestTheSearchIsBounded(t *testing.T) {
	machine, settings := fakesystem.Files().Machine(), defaults()
	machine.System, settings.DiscoverTimeout = deadDrive{over: t.Context().Done()}, 10*time.Millisecond
	if _, err := machine.Shell(config.Bash, settings); err == nil || !strings.Contains(err.Error(), "shell.discover_timeout") {
		t.Errorf("got %v", err)
	}
}

func TestThisMachine(t *testing.T) {
	project := t.TempDir()
	planted := filepath.Join(project, "bash")
	if runtime.GOOS == "windows" {
		planted += ".exe"
	}
	if err := os.WriteFile(planted, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	env := environ.New(os.Environ())
	env = env.With("PATH", project+string(os.PathListSeparator)+env.Get("PATH"))
	shell, err := discover.This(env, project).Shell(config.Bash, defaults())
	if err != nil || shell.Path == planted {
		t.Errorf("got %+v, %v; want the installed bash", shell, err)
	}
}
