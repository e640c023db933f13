package launch

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"shellgate/discover"
	"shellgate/internal/journal"
)

const (
	terminalCall journal.Kind = "terminal"

	// maxTypedLine is what every system's terminal takes in one line. It drops the rest unseen.
	maxTypedLine = 1000
	maxTyped     = 64 << 10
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
	proxy    *ProxyLease
	output   backlog
	changed  chan struct{} // is told of output, and of the end of a command
	ending   sync.Once
	endErr   error
	closed   chan struct{}

	mutex      sync.Mutex
	screen     screen
	transcript transcript
	lines      bytes.Buffer // of one read, which reach a spill file in one write
	status     TerminalStatus
	call       *journal.Call // of the running command
	answered   bool          // the running command was typed to since the last Take
	active     bool          // there was output since the last Take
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
	return t.submit("", script)
}

// submit types any keys that come first, and the line that runs the script.
func (t *Terminal) submit(keys, script string) error {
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
		err = t.console.send(keys + t.dialogue.typed + "\r")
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
