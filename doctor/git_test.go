package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shellgate/audit"
	"shellgate/internal/quote"
	"shellgate/internal/testprog"
)

func TestGitConfigIsMended(t *testing.T) {
	p := newPatient(t)
	p.git("init")
	p.git("config", "--global", "user.useConfigOnly", "true")
	if p.tryGit("commit", "--allow-empty", "-m", "x").Succeeded() {
		t.Fatal("git commits without an identity")
	}
	result := p.expect("git", StatusWarn, "no user.name or user.email")
	if strings.Contains(result.Message, "core.longpaths") != onWindows {
		t.Errorf("message = %s", result.Message)
	}
	p.mend(result)
	if text := textOf(p.expect("git", StatusOK, "2.")); strings.Contains(text, "you@example.com") {
		t.Errorf("the identity is shown: %s", text)
	}
	p.git("commit", "--allow-empty", "-m", "x")
}

func TestBrokenGit(t *testing.T) {
	p := newPatient(t)
	testprog.Need(t, "git")
	p.write(filepath.Join(p.Machine.Home(), ".gitconfig"), "[user\n")
	p.expect("git", StatusFail, ".gitconfig")
	p.write(filepath.Join(p.Machine.Home(), ".gitconfig"), "[user]\nname = A\nemail = a@example.com\n[core]\nlongpaths\n")
	p.expect("git", StatusOK)
	p.setenv("PATH=" + filepath.Dir(p.impostor("git", act{Stdout: "git version 2.9.5.windows.1\n"})))
	p.expect("git", StatusFail, "2.9.5.windows.1 is too old")
	p.setenv("PATH=" + filepath.Dir(p.impostor("git", act{Stderr: "a library is missing", Code: 127})))
	p.expect("git", StatusFail, "does not start", "a library is missing")

	without := newWindowsPatient(t)
	without.expect("git", StatusFail, "no usable git", "winget install")
	without.expect("repository", StatusSkip, "no git")
}

func TestRepository(t *testing.T) {
	p := newPatient(t)
	testprog.Need(t, "git")
	p.expect("repository", StatusSkip, "not in a git repository")
	p.git("init")
	p.expect("repository", StatusOK, "nothing in")
	p.git("config", "core.fsmonitor", "watch --token hunter2")
	p.expect("repository", StatusWarn, "core.fsmonitor = watch --token ***", "shellgate trust")

	auditor := audit.New(p.doctor().launcher)
	if err := auditor.Trust(t.Context(), auditor.Audit(t.Context(), audit.Request{})); err != nil {
		t.Fatal(err)
	}
	p.expect("repository", StatusOK, "which you trust")
	p.write(".git/config", "[core\n")
	p.expect("repository", StatusFail, "could not audit")
}

func TestSSH(t *testing.T) {
	p := newPatient(t)
	p.git("init")
	working := p.impostor("ssh", act{Stderr: "OpenSSH_0.1, OpenSSL\n"})
	p.setenv("PATH=" + filepath.Dir(working) + p.Machine.ListSeparator() + p.Machine.Env.Get("PATH"))
	p.expect("ssh", StatusOK, "OpenSSH_")

	p.git("config", "--global", "core.sshCommand", `C:\Tools\ssh.exe`)
	p.mend(p.expect("ssh", StatusFail, "core.sshCommand does not start", "C:Toolsssh.exe"))
	p.set("git.ssh_command", quote.BashPath(working)+" -i key")
	p.expect("ssh", StatusOK, "OpenSSH_0.1 from the command in git.ssh_command")
}

func TestBrokenSSHFailsOnlyItsUsers(t *testing.T) {
	if onWindows && !testprog.UnderWine() {
		t.Skip("Git for Windows' own ssh comes before any on PATH")
	}
	p := newPatient(t)
	p.git("init")
	broken := p.impostor("ssh", act{Stderr: "No user exists for uid 1234\n", Code: 255})
	p.setenv("PATH=" + filepath.Dir(broken) + p.Machine.ListSeparator() + p.Machine.Env.Get("PATH"))
	p.expect("ssh", StatusWarn, "does not start", "No user exists")
	p.git("remote", "add", "origin", "git@example.com:r.git")
	p.expect("ssh", StatusFail, "does not start")
}

func TestSSHCommandMayBeABarePath(t *testing.T) {
	p := newPatient(t)
	p.set("git.ssh_command", p.impostor("my ssh", act{Stderr: "OpenSSH_0.1\n"}))
	p.expect("ssh", StatusOK, "OpenSSH_0.1")
}

func TestSSHThatGitWillNotFindIsMended(t *testing.T) {
	p := newPatient(t)
	if !testprog.UnderWine() {
		t.Skip("it needs a Windows whose Git came without ssh")
	}
	programs := t.TempDir()
	p.setenv("ProgramFiles(x86)=" + programs)
	p.expect("ssh", StatusSkip)
	if err := os.Rename(filepath.Dir(p.impostor("ssh", act{Stderr: "OpenSSH_0.1\n"})), filepath.Join(programs, "OpenSSH")); err != nil {
		t.Fatal(err)
	}
	p.mend(p.expect("ssh", StatusWarn, "git will not find"))
	p.expect("ssh", StatusOK, "OpenSSH_0.1 from the command in git.ssh_command")
}

func TestRepositorysOwnSSHCommandIsNotRun(t *testing.T) {
	p := newPatient(t)
	p.git("init")
	marker := filepath.Join(p.Machine.Dir, "marker")
	for _, scope := range []string{"--local", "--global"} {
		p.git("config", scope, "core.sshCommand", ">marker echo")
		p.check("ssh")
		if _, err := os.Stat(marker); (err == nil) != (scope == "--global") {
			t.Errorf("with %s, the marker: %v", scope, err)
		}
	}
}

func TestMissingSSHMattersOnlyToItsUsers(t *testing.T) {
	for url, want := range map[string]Status{"git@example.com:r.git": StatusFail, "https://example.com/r.git": StatusSkip} {
		d := newWindowsPatient(t).doctor()
		d.gitConfigOnce.Do(func() { d.gitConfig = audit.Config{{Key: "remote.origin.url", Value: url}} })
		if got := d.checkSSH(t.Context()); got.Status != want {
			t.Errorf("with %s: %+v", url, got)
		}
	}
}
