package verify

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/creack/pty"
)

// This file starts programs as a host without shellgate does. Controls must
// not go through package launch, which is one of the things under test.

func (l *lab) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(l.ctx, program, args...)
	cmd.Dir, cmd.Env = l.dir, l.env.With("GIT_TERMINAL_PROMPT", "0").Entries()
	cmd.WaitDelay = 2 * time.Second
	return cmd
}

func (l *lab) complete(cmd *exec.Cmd) error {
	if err := l.start(cmd); err != nil {
		return err
	}
	return cmd.Wait()
}

func (l *lab) finish(cmd *exec.Cmd) result {
	if l.err != nil {
		return result{reason: l.err.Error()}
	}
	var stdout, stderr strings.Builder
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	cmd.Stderr = &stderr
	err := l.complete(cmd)
	if err != nil && !errors.As(err, new(*exec.ExitError)) && !errors.Is(err, exec.ErrWaitDelay) {
		return result{reason: err.Error()}
	}
	return result{ending: exited, code: cmd.ProcessState.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}
}

// plainGit runs the command under test, or a query, with no protection.
func (l *lab) plainGit(args ...string) result {
	cmd := l.command(l.site.git.Path, args...)
	cmd.Stdin = strings.NewReader(l.input)
	return l.withOutput(func(stdout io.Writer) result {
		cmd.Stdout = stdout
		return l.finish(cmd)
	})
}

// mustGit runs git to set a fixture up, and returns its output.
func (l *lab) mustGit(args ...string) string { return l.mustFeedGit("", args...) }

func (l *lab) mustFeedGit(input string, args ...string) string {
	cmd := l.command(l.site.git.Path, args...)
	cmd.Stdin = strings.NewReader(input)
	r := l.finish(cmd)
	if !r.succeeded() {
		l.ok(fmt.Errorf("git %s: %v", strings.Join(args, " "), r))
	}
	return r.stdout
}

func (l *lab) plainShell(d dialect, script string) result {
	return l.finish(l.shellCommand(d, script))
}

// shellCommand passes the script as an argument, as in `bash -c SCRIPT`.
func (l *lab) shellCommand(d dialect, script string) *exec.Cmd {
	return l.command(l.site.shells[d.name].Path, append(strings.Fields(d.flags), script)...)
}

func onTerminal(l *lab) {
	l.terminal = true
	l.env = l.env.With("TERM", "xterm")
}

// withOutput gives run a terminal to write to if the lab calls for one, else nil.
func (l *lab) withOutput(run func(stdout io.Writer) result) result {
	if !l.terminal {
		return run(nil)
	}
	screen, tty, err := pty.Open()
	if !l.ok(err) {
		return result{}
	}
	l.onClose(screen)
	shown := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(screen) // Linux ends a terminal's output with an error
		shown <- text
	}()
	r := run(tty)
	l.ok(tty.Close())
	select {
	case text := <-shown:
		r.stdout = string(text)
	case <-l.ctx.Done():
	}
	return r
}
