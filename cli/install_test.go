package cli_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"shellgate/internal/environ"
	"shellgate/internal/testprog"
)

// An installer runs one copy of shellgate for one home folder.
type installer struct {
	*testing.T
	program string
	env     environ.Env
}

func newInstaller(t *testing.T) installer {
	t.Helper()
	i := installer{t, testprog.Need(t, "shellgate"), testprog.Env(t)}
	if testprog.UnderWine() { // whose powershell.exe runs nothing, so hooks are fired through cmd
		i.env = i.env.With("SHELLGATE_SHELL_PWSH_PATH", `C:\none.exe`)
	}
	return i
}

func (i installer) check(err error) {
	i.Helper()
	if err != nil {
		i.Fatal(err)
	}
}

func (i installer) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(i.Context(), 3*testprog.Patience)
	i.Cleanup(cancel)
	command := exec.CommandContext(ctx, i.program, args...)
	command.Env = i.env.Entries()
	return command
}

func (i installer) want(text string, args ...string) {
	i.Helper()
	if output, err := i.command(args...).CombinedOutput(); err != nil || !strings.Contains(string(output), text) {
		i.Errorf("%q: %v\n%s\nwant %q", args, err, output, text)
	}
}

// geminiSettings writes that host's one file, and returns the function that reads it.
func (i installer) geminiSettings(text string) (path string, read func() string) {
	path = filepath.Join(i.env.Get("HOME"), ".gemini", "settings.json")
	i.check(os.MkdirAll(filepath.Dir(path), 0o700))
	i.check(os.WriteFile(path, []byte(text), 0o600))
	return path, func() string {
		content, err := os.ReadFile(path)
		i.check(err)
		return string(content)
	}
}

func TestEntriesStartFromAnAwkwardFolder(t *testing.T) {
	t.Parallel()
	i := newInstaller(t)
	image, err := os.ReadFile(i.program)
	i.check(err)
	folder := "张 三's tools (x86) & more"
	if testprog.UnderWine() {
		folder = "John's tools (x86) & more" // Wine's cmd cannot read a script as UTF-8
	}
	i.program = filepath.Join(t.TempDir(), folder, filepath.Base(i.program))
	i.check(os.Mkdir(filepath.Dir(i.program), 0o700))
	i.check(os.WriteFile(i.program, image, 0o700))
	// A child that another test was starting may still hold the copy open.
	testprog.Eventually(t, "the copy starts", func() bool { return i.command("--version").Run() == nil })
	for _, host := range [][]string{{"claude"}, {"codex"}, {"gemini"}, {"dsh", "--sandbox", "escalate"}} {
		i.want("denied a test call", append([]string{"install"}, host...)...)
	}
}

func TestInstallsAtOnceAreUndoneByOneUninstall(t *testing.T) {
	t.Parallel()
	const first = "{\n  \"tools\": {}\n}\n"
	i := newInstaller(t)
	_, read := i.geminiSettings(first)
	var installs sync.WaitGroup
	for n := range 12 {
		installs.Go(func() { i.want("denied a test call", "install", "gemini", fmt.Sprint("--replace-shell=", n%2 == 0)) })
	}
	installs.Wait()
	if text := read(); strings.Count(text, "hook gemini") != 1 || !strings.Contains(text, "mcpServers") {
		t.Errorf("want one hook and the server:\n%s", text)
	}
	i.want("changed", "uninstall", "gemini")
	if text := read(); text != first {
		t.Errorf("the settings are now:\n%s", text)
	}
}

func TestAnInstallKilledInItsWriteLosesNothing(t *testing.T) {
	t.Parallel()
	first := "{\n  \"notes\": \"" + strings.Repeat("x", 4<<20) + "\"\n}\n"
	i := newInstaller(t)
	path, read := i.geminiSettings(first)
	i.want("changed", "install", "gemini", "--replace-shell")
	installed := read()
	drafted := func() bool {
		entries, err := os.ReadDir(filepath.Dir(path))
		i.check(err)
		return len(entries) > 1
	}
	// A draft that stays behind shows that the kill came in the middle of the write.
	for began := time.Now(); !drafted(); {
		if time.Since(began) > 3*testprog.Patience {
			t.Skip("no kill came in time")
		}
		i.want("changed", "uninstall", "gemini")
		install := i.command("install", "gemini", "--replace-shell")
		i.check(install.Start())
		ended := make(chan error, 1)
		go func() { ended <- install.Wait() }()
		for !drafted() && len(ended) == 0 {
			time.Sleep(100 * time.Microsecond)
		}
		_ = install.Process.Kill() // it may have ended
		<-ended
		if text := read(); text != first && text != installed {
			t.Fatalf("the settings have %d bytes, and are neither the old nor the new", len(text))
		}
	}
	i.want("changed", "install", "gemini")
	if read() != installed {
		t.Error("the next install did not finish the work")
	}
	i.want("changed", "uninstall", "gemini")
	if read() != first {
		t.Error("uninstall did not restore the settings")
	}
}
