package launch

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/journal"
)

// linger is how long output is still taken after the shell has exited, from
// whatever holds its pipes: long enough for `> >(tee log)`, and no wait for a daemon.
const linger = 150 * time.Millisecond

var errTimedOut = errors.New("timed out")

// A Process is a running call.
type Process struct {
	launcher *Launcher
	child    *child
	streams  [2]*stream // stdout and stderr
	shell    discover.Shell
	script   string
	call     *journal.Call
	began    time.Time
	timeout  time.Duration

	expired <-chan struct{} // closed when the caller gives up, or time runs out
	cause   func() error
	cancel  context.CancelFunc
	ending  sync.Once
	ended   bool // by us; written inside ending
	endErr  error

	waiting sync.Once
	result  Result
}

func (l *Launcher) newProcess(options Options, sandbox Sandbox) (*Process, error) {
	p := &Process{launcher: l, began: time.Now(), timeout: options.Timeout, result: NotRun(Exited, "")}
	p.result.Sandbox.Mode = sandbox.Mode
	var err error
	if p.streams[0], err = l.newStream("stdout", options.Stdout, options); err != nil {
		return nil, err
	}
	p.streams[1], err = l.newStream("stderr", options.Stderr, options)
	return p, err
}

// adopt begins to read a started child, and to watch its time.
func (p *Process) adopt(ctx context.Context, started *child) {
	p.child = started
	p.streams[0].start(started.stdout)
	p.streams[1].start(started.stderr)
	if p.timeout > 0 {
		ctx, p.cancel = context.WithTimeoutCause(ctx, p.timeout, errTimedOut)
	} else {
		ctx, p.cancel = context.WithCancel(ctx)
	}
	p.expired, p.cause = ctx.Done(), func() error { return context.Cause(ctx) }
	stop := context.AfterFunc(ctx, func() { p.end(p.launcher.Settings.Run.Grace) })
	started.cleanups = append(started.cleanups, func() { stop() })
	started.guard()
}

// Pid returns the id of the tree's first process.
func (p *Process) Pid() int { return p.child.pid }

// Kill ends the whole tree at once, with no grace. Wait must still be called.
func (p *Process) Kill() { p.end(0) }

func (p *Process) end(grace time.Duration) {
	p.ending.Do(func() { p.ended, p.endErr = true, p.child.end(grace) })
}

// Wait waits for the tree's first process, and returns soon after it has
// exited. It may be called more than once, and concurrently.
func (p *Process) Wait() Result {
	p.waiting.Do(func() {
		status, err := p.child.wait()
		p.ending.Do(func() {}) // an ending under way finishes; none starts from here on
		held := p.finishStreams()
		p.report(status, err)
		p.settleSurvivors(held)
		p.child.cleanUp()
		p.cancel()
		p.result.DurationMS = time.Since(p.began).Milliseconds()
		p.call.Exit(p.result.Logged())
	})
	return p.result
}

// finishStreams delivers all that the shell wrote, and returns the streams
// that another process still holds open.
func (p *Process) finishStreams() (held []*stream) {
	deadline := time.Now().Add(linger)
	for i, output := range []*Output{&p.result.Stdout, &p.result.Stderr} {
		stream := p.streams[i]
		if !stream.finish(deadline, p.expired) {
			p.ended = true
			p.note("%s was cut short, because the caller stopped reading it", stream.name)
			continue
		}
		var notes []string
		*output, notes = stream.output()
		p.result.Notes = append(p.result.Notes, notes...)
		if stream.held {
			held = append(held, stream)
		}
	}
	return held
}

func (p *Process) report(status exitStatus, waitErr error) {
	r := &p.result
	r.Shell = ShellUsed{p.shell.Dialect, p.shell.Path}
	if status.signal != 0 {
		r.SignalNumber, r.Signal = status.signal, new(signalName(status.signal))
	} else if waitErr == nil {
		r.ExitCode = &status.code
	}
	mayBeMSYS := p.shell.Dialect == config.Bash || p.shell.Dialect == "" && r.Sandbox.Mode != FullAccess
	switch {
	case waitErr != nil:
		r.Outcome, r.Reason = Failed, fmt.Sprintf("wait for the command: %v", waitErr)
	case p.ended && errors.Is(p.cause(), errTimedOut):
		r.Outcome, r.Reason = TimedOut, fmt.Sprintf("timed out after %s, and its process tree was ended; allow more time, or run it in the background", p.timeout)
	case p.ended:
		r.Outcome, r.Reason = Killed, "cancelled, and its process tree was ended"
	case mayBeMSYS && diedInSandbox(status.native, r.Stderr.Text):
		r.Outcome, r.Reason = SandboxDenied, deniedReason
	case status.signal != 0:
		r.Outcome, r.Reason = Killed, "killed by "+*r.Signal
	case status.code != 0 && p.shell.WindowsPowerShell():
		r.Notes = append(r.Notes, windowsPowerShellHints(p.script)...)
	}
	if p.endErr != nil {
		p.note("not every process could be ended: %v", p.endErr)
	}
}

func (p *Process) note(format string, args ...any) {
	p.result.Notes = append(p.result.Notes, fmt.Sprintf(format, args...))
}
