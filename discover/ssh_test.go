package discover_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"shellgate/discover"
	"shellgate/discover/fakesystem"
	"shellgate/internal/environ"
)

func TestSSHSearchOrderOnWindows(t *testing.T) {
	order := []string{
		`C:\Program Files\Git\usr\bin\ssh.exe`, `D:\tools\ssh.exe`, `C:\Windows\System32\OpenSSH\ssh.exe`,
		`C:\Program Files\OpenSSH\ssh.exe`, `C:\Program Files (x86)\OpenSSH\ssh.exe`,
	}
	const planted = `C:\work\app\bin\ssh.exe`
	system := fakesystem.Files(append(order, standardBash, planted)...)
	machine := system.Machine(`PATH=C:\work\app\bin;bin;D:\tools`, `ProgramFiles(x86)=C:\Program Files (x86)`)
	for _, want := range order {
		if got, err := machine.SSH(defaults()); got != want {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
		delete(system.Files, want)
	}
	_, err := machine.SSH(defaults())
	wantNotFound(t, err, "git.ssh_command", planted+": lies in the workspace")
}

func TestSSHIsFoundWithoutBash(t *testing.T) {
	const want = `C:\Windows\System32\OpenSSH\ssh.exe`
	if got, err := fakesystem.Files(want).Machine().SSH(defaults()); got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

// onlyBelow is the real system with nothing outside one folder.
type onlyBelow struct {
	discover.System
	root string
}

func (s onlyBelow) Stat(path string) (os.FileInfo, error) {
	return s.System.Stat(filepath.Join(s.root, path))
}

func TestSSHSearchOrderOnUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs Unix's file modes")
	}
	root, order := t.TempDir(), []string{"/tools/ssh", "/usr/bin/ssh", "/opt/homebrew/bin/ssh", "/mnt/c/OpenSSH/ssh.exe"}
	for _, path := range order {
		path = filepath.Join(root, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	machine := discover.This(environ.New([]string{"PATH=/mnt/c/OpenSSH:/tools"}), t.TempDir())
	machine.System = onlyBelow{machine.System, root}
	for _, want := range order {
		if got, err := machine.SSH(defaults()); got != want {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
		if err := os.Chmod(filepath.Join(root, want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_, err := machine.SSH(defaults())
	wantNotFound(t, err, "/tools/ssh: is not executable")
}
