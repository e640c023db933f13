package doctor

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shellgate/internal/testprog"
)

func TestBrokenBashIsDiagnosed(t *testing.T) {
	for name, test := range map[string]struct {
		act  act
		want []string
	}{
		"mandatory ASLR": {
			act{Stderr: "0 [main] bash (9) child_copy: cygheap read copy failed, 0x1..0x2, done 0, windows pid 9, Win32 error 299\nbash: fork: Resource temporarily unavailable", Code: 254},
			[]string{"mandatory ASLR", "-Disable ForceRelocateImages"},
		},
		"moved heap": {
			act{Stderr: "bash.exe: *** fatal error - cygheap base mismatch detected - 0x1/0x2.", Code: 1},
			[]string{"mandatory ASLR"},
		},
		"restricted token": {
			act{Stderr: "bash.exe: *** fatal error - couldn't create signal pipe, Win32 error 5", Code: 256},
			[]string{"restricted token", "shellgate config set shell.dialect cmd"},
		},
		"crash":     {act{Stderr: "no \x1b[2J https://ann:hunter2@example.com", Code: 7}, []string{"does not run scripts", "exit code 7", `no \x1b[2J https://ann:***@`}},
		"no fork":   {act{Stdout: "version=5.2\n", Code: 1}, []string{"starts but cannot fork", "exit code 1"}},
		"lost code": {act{Stdout: "sample=" + sample}, []string{"42 came back as exit code 0"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPatient(t)
			p.set("shell.bash_path", p.impostor("bash", test.act))
			p.expect("bash", StatusFail, test.want...)
		})
	}
}

func TestBashThatHangsIsEnded(t *testing.T) {
	p := newPatient(t)
	p.set("shell.bash_path", p.impostor("bash", act{Hang: true}))
	p.Timeout = time.Second
	p.expect("bash", StatusFail, "within 1s", "shellgate doctor --timeout 6s bash")
}

func TestMissingBashIsMended(t *testing.T) {
	p := newPatient(t)
	p.setenv("SHELLGATE_SHELL_BASH_PATH=" + filepath.Join(t.TempDir(), "gone.exe"))
	p.reload(nil)
	p.mend(p.expect("bash", StatusFail, "gone.exe: does not exist"))
	p.expect("bash", StatusOK, "bash", sample)
}

func TestWrongEncodingIsMended(t *testing.T) {
	p := newPatient(t)
	p.set("run.encoding", "gbk")
	p.mend(p.expect("bash", StatusFail, "garbles text", "run.encoding"))
	p.expect("bash", StatusOK)
}

func TestLoginProfile(t *testing.T) {
	p := newPatient(t)
	profile := filepath.Join(p.Machine.Home(), ".bash_profile")
	p.set("shell.login", "true")
	p.write(profile, "exit 3\n")
	p.expect("bash", StatusFail, "works alone, but not after the login profile", "exit code 3")

	// On a busy machine the start without the profile may be as slow as the one with it.
	p.write(profile, "echo welcome; coproc { read -r; }; read -rt 1.5 -u ${COPROC[0]}; echo >&${COPROC[1]}; wait\n") // a sleep made of builtins
	var result Result
	testprog.Eventually(t, "the profile is found slow", func() bool {
		result = p.check("bash")
		return result.Status == StatusWarn && strings.Contains(result.Message, "the login profile is slow")
	})
	p.mend(result)
	p.expect("bash", StatusOK)
}

func TestDeadProxyDoesNotFailTheShell(t *testing.T) {
	p := newPatient(t)
	p.set("proxy.port", freePort(t))
	p.set("proxy.apply", "all")
	p.expect("bash", StatusOK)
}

func TestCmd(t *testing.T) {
	p := newPatient(t)
	if !onWindows {
		p.expect("cmd", StatusSkip, "only Windows")
		p.set("shell.dialect", "cmd")
		p.mend(p.expect("cmd", StatusFail, "exists only on Windows"))
		p.expect("cmd", StatusSkip)
		return
	}
	p.set("shell.cmd_path", p.impostor("cmd", act{Code: 1}))
	p.mend(p.expect("cmd", StatusFail, "does not run scripts"))
	if testprog.UnderWine() { // whose cmd ignores chcp
		p.expect("cmd", StatusWarn, "garbles text")
		p.set("shell.cmd_code_page", "437")
	}
	p.expect("cmd", StatusOK, "exit code 42")
}

func TestPowerShell(t *testing.T) {
	p := newPatient(t)
	p.set("shell.pwsh_path", p.impostor("pwsh", act{Stdout: "sample=???", Code: probeCode}))
	p.mend(p.expect("pwsh", StatusFail, `came back as "???"`))
	newWindowsPatient(t).expect("pwsh", StatusSkip, "not installed")
	testprog.Need(t, "pwsh")
	p.expect("pwsh", StatusOK, "7.", sample)
}

func TestWindowsPowerShellAsTheDialect(t *testing.T) {
	if !onWindows {
		t.Skip("only Windows has Windows PowerShell")
	}
	p := newPatient(t)
	p.set("shell.pwsh_path", p.impostor("powershell", act{Stdout: "version=5.1\r\nsample=" + sample + "\r\n", Code: probeCode}))
	p.expect("pwsh", StatusOK, "5.1")
	p.set("shell.dialect", "pwsh")
	p.expect("pwsh", StatusWarn, "no && or ||", "Microsoft.PowerShell")
}
