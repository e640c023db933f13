package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"shellgate/discover"
	"shellgate/internal/journal"
)

const (
	terminalCall journal.Kind = "terminal"

	// maxTypedLine is what every system's terminal takes in one line. It drops the rest unseen.
	maxTypedLine = 1000
	maxTyped     = 64 << 10

	// A command that falls silent in the middle of a line is probably asking something.
	// One that falls silent after an answer may want another.
	silenceAtQuestion  = 400 * time.Millisecond
	silenceAfterAnswer = 2 * time.Second
)

// TerminalState says what a terminal is doing.
type TerminalState string

// The states of a terminal.
const (
	TerminalDone    TerminalState = "done"    // the shell waits for a command
	TerminalRunning TerminalState = "running" // a command has the terminal
	TerminalClosed  TerminalState = "closed"  // the shell has exited
)

// TerminalStatus is a terminal at one moment.
type TerminalStatus struct {
	State    TerminalState `json:"status"`
	ExitCode *int          `json:"exit_code"` // of the last command, or of a closed terminal's shell
	Dir      string        `json:"workdir"`   // as the last command left it
	Shell    ShellUsed     `json:"shell"`
	Sandbox  SandboxUsed   `json:"sandbox"`
}

// A Terminal is an interactive shell on a pseudoterminal, whose directory and variables last
// from one command to the next. It is safe for concurrent use.
//
// A command is not typed, which would cut long lines, expand history and let its first line
// read the others as input. It goes into a file, and the shell is told to read that.
type Terminal struct {
	launcher *Launcher
	shell    discover.Shell
	dialogue dialogue
	script   string // the file's path
	console  *console
	tree     *tree
	output   backlog
	changed  chan struct{} // is told of output, and of the end of a command
	ending   sync.Once
	endErr   error
	closed   chan struct{}

	mutex      sync.Mutex
	screen     screen
	transcript transcript
	status     TerminalStatus
	call       *journal.Call // of the running command
	answered   bool          // the running command was typed to since the last Take
	active     bool          // there was output since the last Take
}

// OpenTerminal starts a shell, and waits until it is ready or ctx is done. Of the script only
// the dialect and the variables are used, and of the options only Dir and Sandbox.
// The caller must call Close.
func (l *Launcher) OpenTerminal(ctx context.Context, script Script, options Options) (*Terminal, error) {
	t, setup, err := l.startTerminal(script, options)
	if err != nil {
		return nil, err
	}
	if err = t.submit(setup); err == nil {
		t.await(ctx, func() time.Duration { return 0 })
	}
	status, output, _ := t.Take()
	switch {
	case status.State == TerminalDone:
		return t, nil
	case status.State == TerminalClosed && status.ExitCode != nil && diedInSandbox(*status.ExitCode, output.Text):
		err = errors.New(deniedReason)
	case status.State == TerminalClosed:
		err = fmt.Errorf("the shell exited at once, saying %q; check shell.init_script and the login profile", output.Text)
	case err == nil:
		err = fmt.Errorf("the shell did not become ready, having said %q; check that shell.init_script and the login profile wait for nothing", output.Text)
	}
	return nil, errors.Join(err, t.Close())
}

// startTerminal also returns the script that sets the shell up.
func (l *Launcher) startTerminal(script Script, options Options) (_ *Terminal, setup string, err error) {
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

	c.env = c.env.WithEntries("TERM=dumb", t.transcript.mark+"="+t.script).WithEntries(script.Env...)
	if setup, err = t.dialogue.prepare(&c); err == nil {
		err = l.confine(&c, sandbox)
	}
	if err == nil {
		t.console, t.tree, err = startOnConsole(c)
	}
	if err != nil {
		file.discard()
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
	t.transcript = transcript{mark: mark, typed: t.dialogue.typed, promptGap: t.dialogue.promptGap, output: &t.output, onPrompt: t.prompted}
	t.screen.emit = t.transcript.add
	return t
}

// Run starts a command in a terminal that is waiting for one.
func (t *Terminal) Run(script string) error {
	if err := checkScript(script); err != nil {
		return err
	}
	t.mutex.Lock()
	if t.status.State == TerminalDone {
		t.call = t.launcher.Journal.Enter(terminalCall, script)
	}
	t.mutex.Unlock()
	return t.submit(script)
}

func (t *Terminal) submit(script string) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.status.State != TerminalDone {
		return fmt.Errorf("the terminal is %s, so the command did not run", t.status.State)
	}
	text, err := t.dialogue.file(script)
	if err == nil {
		err = os.WriteFile(t.script, []byte(text), 0o600)
	}
	if err == nil {
		err = t.console.send(t.dialogue.typed + "\r")
	}
	if err != nil {
		t.logEnd(Failure(err).Logged())
		return err
	}
	t.status.State, t.status.ExitCode = TerminalRunning, nil
	return nil
}

// Answer types text to the running command, and presses Enter after it.
func (t *Terminal) Answer(text string) error {
	lines := strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
	for _, line := range lines {
		if len(line) > maxTypedLine || len(text) > maxTyped {
			return fmt.Errorf("a running program takes at most %d KiB of input, in lines of %d bytes, so nothing was typed; have it read a file", maxTyped>>10, maxTypedLine)
		}
	}
	if !t.beginAnswer() {
		return errors.New("the command has just ended, so nothing was typed; send the input again if it is for the shell")
	}
	return t.console.send(strings.Join(lines, "\r") + "\r")
}

// Interrupt presses Ctrl-C, if a command is running.
func (t *Terminal) Interrupt() error {
	if !t.beginAnswer() {
		return nil
	}
	return t.console.send("\x03")
}

func (t *Terminal) beginAnswer() (running bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.answered, t.active = t.status.State == TerminalRunning, false
	return t.answered
}

// Await returns when no command is running, when the command seems to wait for input,
// or when ctx is done.
func (t *Terminal) Await(ctx context.Context) {
	t.await(ctx, func() time.Duration {
		switch {
		case t.active && t.unfinishedLine() != "":
			return silenceAtQuestion
		case t.answered:
			return silenceAfterAnswer
		}
		return 0
	})
}

// await gives up after as long a silence as patience says, unless that is zero.
func (t *Terminal) await(ctx context.Context, patience func() time.Duration) {
	for {
		t.mutex.Lock()
		state, limit := t.status.State, patience()
		t.mutex.Unlock()
		if state != TerminalRunning {
			return
		}
		var silence <-chan time.Time
		if limit > 0 {
			silence = time.After(limit)
		}
		select {
		case <-t.changed:
		case <-t.closed:
		case <-silence:
			return
		case <-ctx.Done():
			return
		}
	}
}

// Status returns what the terminal is doing.
func (t *Terminal) Status() TerminalStatus {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.status
}

// Take returns the status, and the output that has not been taken before. An unfinished
// last line, such as a question, comes again with the rest of that line.
func (t *Terminal) Take() (_ TerminalStatus, _ Output, notes []string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if line := t.unfinishedLine(); line != "" {
		_, _ = t.output.Write([]byte(line)) // a backlog takes anything
	}
	t.answered, t.active = false, false
	output, notes := t.output.take()
	return t.status, output, notes
}

func (t *Terminal) unfinishedLine() string { return t.transcript.visible(t.screen.line()) }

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
		t.mutex.Unlock()
		notify(t.changed)
		if err != nil {
			return
		}
	}
}

// prompted is called with the mutex held.
func (t *Terminal) prompted(p prompt) {
	if t.status.State != TerminalRunning {
		return
	}
	dir, err := t.launcher.workingDir(p.dir, t.shell.Root)
	if err != nil { // the shell is in a directory that has been removed
		dir = t.launcher.Machine.NativePath(p.dir)
	}
	t.status.State, t.status.ExitCode, t.status.Dir = TerminalDone, &p.exitCode, dir
	t.logEnd(journal.Outcome{Status: string(Exited), ExitCode: &p.exitCode})
}

func (t *Terminal) logEnd(outcome journal.Outcome) {
	t.call.Exit(outcome)
	t.call = nil
}
