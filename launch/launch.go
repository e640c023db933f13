// Package launch starts every child of shellgate: a script in one of the
// dialects, or a program by argv. A child's whole process tree is tracked, its
// output is streamed or captured within bounds, and its environment has nothing
// in it to wait on.
package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/environ"
	"shellgate/internal/journal"
)

// MaxScriptBytes is the size of the largest script.
const MaxScriptBytes = 16 << 20

// A Launcher starts children. It is cheap to make, and safe for concurrent use.
//
// It sometimes starts its own executable again: see RunHelper.
type Launcher struct {
	Settings *config.Settings
	Machine  discover.Machine
	Journal  *journal.Journal // may be nil
	Resident *Resident        // nil in a process that makes one call and exits
}

// Script is text for a shell.
type Script struct {
	Dialect config.Dialect // empty: the configured one
	Text    string
	Env     []string // NAME=VALUE entries, which win over everything else
}

// Program is an executable with its arguments. No shell is involved.
type Program struct {
	Path   string // absolute
	Args   []string
	Env    environ.Env          // the whole environment: see Launcher.Env
	Policy config.SandboxPolicy // only Unconfined leaves a sandbox that is in force
}

// Options are the circumstances of one call.
type Options struct {
	Dir      string        // in any usual spelling; empty: the machine's
	Stdin    io.Reader     // nil: empty
	Stdout   io.Writer     // nil: captured in the result
	Stderr   io.Writer     // nil: captured; the same as Stdout: one pipe, which keeps their order
	Timeout  time.Duration // zero: none
	Encoding string        // of the output; empty: run.encoding if captured, else unchanged bytes
	Sandbox  *Sandbox      // nil: the one in the settings

	// Filter, if set, wraps each output before it is streamed, captured or
	// spilled. The wrapper is closed when that output ends.
	Filter func(io.Writer) io.WriteCloser
}

// Run runs a script to its end. Cancelling ctx ends its process tree.
func (l *Launcher) Run(ctx context.Context, script Script, options Options) Result {
	process, err := l.Start(ctx, script, options)
	if err != nil {
		return Failure(err)
	}
	return process.Wait()
}

// Exec runs a program to its end. Unlike Run it writes nothing to the journal.
func (l *Launcher) Exec(ctx context.Context, program Program, options Options) Result {
	process, err := l.StartProgram(ctx, program, options)
	if err != nil {
		return Failure(err)
	}
	return process.Wait()
}

// Start starts a script. The caller must call Wait.
func (l *Launcher) Start(ctx context.Context, script Script, options Options) (*Process, error) {
	call := l.Journal.Enter(journal.Run, script.Text)
	process, err := l.startScript(ctx, script, options)
	if err != nil {
		call.Exit(Failure(err).Logged())
		return nil, err
	}
	process.call = call
	return process, nil
}

func (l *Launcher) startScript(ctx context.Context, script Script, options Options) (*Process, error) {
	if err := checkScript(script.Text); err != nil {
		return nil, err
	}
	command, shell, err := l.shellCommand(script.Dialect, options.Dir)
	if err != nil {
		return nil, err
	}
	sandbox, err := l.sandboxFor(options.Sandbox, l.policyFor(shell.Dialect))
	if err != nil {
		return nil, err
	}
	process, err := l.newProcess(options, sandbox)
	if err != nil {
		return nil, err
	}
	process.shell, process.script = shell, script.Text

	lease, err := l.shellProxy(ctx)
	if err != nil {
		return nil, err
	}
	command.env = lease.Apply(command.env).WithEntries(script.Env...)
	started, err := l.startShell(command, shell, script.Text, sandbox, options)
	if err != nil {
		lease.Release()
		return nil, err
	}
	started.cleanups = append(started.cleanups, lease.Release)
	process.adopt(ctx, started)
	return process, nil
}

// shellProxy returns a nil lease unless the settings extend the proxy to shells.
func (l *Launcher) shellProxy(ctx context.Context) (*ProxyLease, error) {
	if l.Settings.Proxy.Apply != config.ProxyAll {
		return nil, nil
	}
	return l.Proxy(ctx)
}

// StartProgram starts a program. The caller must call Wait.
func (l *Launcher) StartProgram(ctx context.Context, program Program, options Options) (*Process, error) {
	dir, err := l.workingDir(options.Dir, "")
	if err != nil {
		return nil, err
	}
	sandbox, err := l.sandboxFor(options.Sandbox, program.Policy)
	if err != nil {
		return nil, err
	}
	process, err := l.newProcess(options, sandbox)
	if err != nil {
		return nil, err
	}
	command := command{path: program.Path, argv: append([]string{program.Path}, program.Args...), env: program.Env, dir: dir}
	command.msys = l.Machine.HoldsMSYS(l.Machine.Parent(program.Path))
	if err := l.confine(&command, sandbox); err != nil {
		return nil, err
	}
	started, err := startChild(command, options)
	if err != nil {
		return nil, err
	}
	process.adopt(ctx, started)
	return process, nil
}

func checkScript(text string) error {
	if len(text) > MaxScriptBytes {
		return errors.New("the script is larger than 16 MiB; put its data in a file, and have the script read that")
	}
	if before, _, found := strings.Cut(text, "\x00"); found {
		return fmt.Errorf("the script has a NUL byte on line %d, which no shell can carry; write it as an escape, or save a UTF-16 script as UTF-8",
			1+strings.Count(before, "\n"))
	}
	return nil
}
