package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"shellgate/discover"
	"shellgate/internal/journal"
)

// OpenTerminal starts a shell, and waits until it is ready or ctx is done. Of the script only
// the dialect and the variables are used, and of the options only Dir and Sandbox.
// The caller must call Close.
func (l *Launcher) OpenTerminal(ctx context.Context, script Script, options Options) (*Terminal, error) {
	t, setup, err := l.startTerminal(ctx, script, options)
	if err != nil {
		return nil, err
	}
	if err = t.submit(t.dialogue.opening, setup); err == nil {
		t.AwaitEnd(ctx)
	}
	status, output, _ := t.Take()
	switch {
	case status.State == TerminalDone:
		return t, nil
	case status.State == TerminalClosed && status.ExitCode != nil && diedInSandbox(*status.ExitCode, output.Text):
		err = fmt.Errorf("open a terminal: %s", deniedReason)
	case status.State == TerminalClosed:
		err = fmt.Errorf("the shell exited at once, saying %q; check shell.init_script, the login profile, and that a sandbox lets it read shellgate's cache", output.Text)
	case err == nil:
		err = fmt.Errorf("the shell did not become ready, having said %q; check that shell.init_script and the login profile wait for nothing", output.Text)
	}
	return nil, errors.Join(err, t.Close())
}

// startTerminal also returns the script that sets the shell up.
func (l *Launcher) startTerminal(ctx context.Context, script Script, options Options) (_ *Terminal, setup string, err error) {
	c, shell, err := l.shellCommand(script.Dialect, options.Dir)
	if err != nil {
		return nil, "", err
	}
	sandbox, err := l.sandboxFor(options.Sandbox, l.policyFor(shell.Dialect))
	if err != nil {
		return nil, "", err
	}
	t := l.newTerminal(shell)
	t.status.Dir, t.status.Sandbox.Mode = c.dir, sandbox.Mode
	file, err := l.namedScriptFile(t.dialogue.suffix)
	if err != nil {
		return nil, "", err
	}
	t.script = file.path
	closeFiles(file.file)

	if t.proxy, err = l.shellProxy(ctx); err == nil {
		c.env = t.proxy.Apply(c.env).WithEntries("TERM=dumb", t.transcript.mark+"="+t.script).WithEntries(script.Env...)
		setup, err = t.dialogue.prepare(&c)
	}
	if err == nil {
		err = l.confine(&c, sandbox)
	}
	if err == nil {
		t.console, t.tree, err = startOnConsole(c)
	}
	if err != nil {
		file.discard()
		t.proxy.Release()
		return nil, "", fmt.Errorf("open a terminal: %w", err)
	}
	t.tree.guard()
	go t.supervise()
	return t, setup, nil
}

func (l *Launcher) newTerminal(shell discover.Shell) *Terminal {
	mark := newMark()
	t := &Terminal{
		launcher: l,
		shell:    shell,
		dialogue: l.dialogueFor(shell.Dialect, mark),
		output:   backlog{launcher: l, name: "terminal"},
		changed:  make(chan struct{}, 1),
		closed:   make(chan struct{}),
		status:   TerminalStatus{State: TerminalDone, Shell: ShellUsed{shell.Dialect, shell.Path}},
	}
	t.transcript = transcript{mark: mark, typed: t.dialogue.typed, promptGap: t.dialogue.promptGap, output: &t.lines, onPrompt: t.prompted}
	t.screen = screen{emit: t.transcript.add, tellCursor: func(row, column int) { t.console.tellCursor(row, column) }}
	return t
}

// End ends the shell and all that it started, and returns when they have gone.
func (t *Terminal) End() {
	t.end()
	<-t.closed
}

// Close ends the terminal, and drops the output that was not taken.
func (t *Terminal) Close() error {
	t.End()
	t.output.discard()
	return t.endErr
}

func (t *Terminal) end() {
	t.ending.Do(func() {
		t.console.hangUp()
		t.endErr = t.tree.end(t.launcher.Settings.Run.Grace)
	})
}

// supervise lasts as long as the shell.
func (t *Terminal) supervise() {
	defer close(t.closed)
	var reading sync.WaitGroup
	reading.Go(t.read)
	status, waitErr := t.tree.wait()
	t.end()
	reading.Wait()
	t.console.close()
	t.tree.release()
	t.proxy.Release()
	removeScratch(t.script)

	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.endErr = cmp.Or(t.endErr, waitErr)
	t.status.State, t.status.ExitCode = TerminalClosed, nil
	if status.signal == 0 && waitErr == nil {
		t.status.ExitCode = &status.code
	}
	t.logEnd(journal.Outcome{Status: string(TerminalClosed), ExitCode: t.status.ExitCode})
}

// read ends when the console has hung up, which each system reports as another error.
func (t *Terminal) read() {
	buffer := make([]byte, 32<<10)
	for {
		n, err := t.console.output.Read(buffer)
		t.mutex.Lock()
		t.active = true
		t.screen.write(buffer[:n])
		_, _ = t.lines.WriteTo(&t.output) // a backlog takes anything
		t.mutex.Unlock()
		notify(t.changed)
		if err != nil {
			return
		}
	}
}
