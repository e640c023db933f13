package e2e

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"shellgate/internal/testprog"
)

// patience bounds every wait.
const patience = 2 * time.Minute

// A user has a home folder and a project of their own, and nothing of the real user's.
type user struct {
	*testing.T
	home, project string
	program       string // shellgate
	modules       string
	env           []string
}

func newUser(t *testing.T) *user {
	t.Helper()
	u := &user{T: t, modules: testprog.NodeModules(t), program: os.Getenv(programVariable)}
	root := t.TempDir()
	u.home, u.project = filepath.Join(root, "家 #1 100%"), filepath.Join(root, "project")
	for _, dir := range []string{u.home, u.project, filepath.Join(root, "tmp")} {
		u.check(os.Mkdir(dir, 0o700))
	}
	u.env = []string{"HOME=" + u.home, "TMPDIR=" + filepath.Join(root, "tmp"), "LANG=C.UTF-8", "SHELL=/bin/bash", "GORACE=atexit_sleep_ms=0"}
	for _, name := range []string{"PATH", "DOTNET_ROOT"} {
		u.env = append(u.env, name+"="+os.Getenv(name))
	}
	u.run("git", "init", "--quiet")
	return u
}

func (u *user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

// command prepares a program to run in the project. Its process group ends with the test.
func (u *user) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(u.Context(), patience)
	u.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = u.project, u.env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

func (u *user) run(program string, args ...string) string {
	u.Helper()
	output, err := u.command(program, args...).CombinedOutput()
	if err != nil {
		u.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return string(output)
}

func (u *user) shellgate(args ...string) string {
	u.Helper()
	return u.run(u.program, args...)
}

// A host is a running agent program.
type host struct {
	*user
	log     string // the file that takes its output
	exited  chan struct{}
	process *os.Process
}

func (u *user) start(program string, args ...string) *host {
	u.Helper()
	output, err := os.CreateTemp(u.home, "output")
	u.check(err)
	cmd := u.command(program, args...)
	cmd.Stdout, cmd.Stderr = output, output
	u.check(errors.Join(cmd.Start(), output.Close()))
	h := &host{user: u, log: output.Name(), process: cmd.Process, exited: make(chan struct{})}
	var ending error
	go func() {
		ending = cmd.Wait()
		close(h.exited)
	}()
	u.Cleanup(func() {
		if <-h.exited; u.Failed() {
			u.Logf("the host ended with %v, and printed:\n%s", ending, u.read(h.log))
		}
	})
	return h
}

// stop asks the host to shut down, and waits until it has.
func (h *host) stop() {
	h.check(h.process.Signal(syscall.SIGTERM))
	<-h.exited
}

// path resolves a name against the project, or after "~/" against the home folder.
func (u *user) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(u.home, rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(u.project, name)
}

func (u *user) write(name, text string) {
	u.Helper()
	u.check(os.MkdirAll(filepath.Dir(u.path(name)), 0o700))
	u.check(os.WriteFile(u.path(name), []byte(text), 0o600))
}

// read returns "" for a file that does not exist.
func (u *user) read(name string) string {
	u.Helper()
	content, err := os.ReadFile(u.path(name))
	if !errors.Is(err, fs.ErrNotExist) {
		u.check(err)
	}
	return string(content)
}

func (u *user) wantFile(name string, want bool) {
	u.Helper()
	if _, err := os.Stat(u.path(name)); (err == nil) != want {
		u.Errorf("%s: want it to exist: %v; got %v", name, want, err)
	}
}

// match returns the last group of a pattern that text must match.
func (u *user) match(text, pattern string) string {
	u.Helper()
	groups := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if groups == nil {
		u.Fatalf("no match for %s in:\n%s", pattern, text)
	}
	return groups[len(groups)-1]
}

// await waits until a file matches the pattern, and returns the last group.
func (u *user) await(name, pattern string) string {
	u.Helper()
	wanted := regexp.MustCompile(pattern)
	for start := time.Now(); !wanted.MatchString(u.read(name)) && time.Since(start) < patience; {
		time.Sleep(20 * time.Millisecond)
	}
	return u.match(u.read(name), pattern)
}

// Harmless commands for each of the guard's refusals. Each leaves a file if it runs.
const (
	deniedCommand = "touch denied; git -c core.pager=./less --version"
	askedCommand  = "touch asked; git reset --hard"

	deniedReason = `core\.pager`
	approveHint  = `shellgate approve ([\w-]+)`
)
