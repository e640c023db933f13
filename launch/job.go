package launch

import (
	"cmp"
	"context"
	"slices"

	"shellgate/internal/charset"
)

// Running is the outcome of a job so far.
const Running Outcome = "running"

// A Job is a script that runs in the background, and whose output is taken a piece at a time.
// It is safe for concurrent use.
type Job struct {
	stdout, stderr backlog
	grown          chan struct{}
	process        *Process
	cancel         context.CancelFunc
	running        Result
	done           chan struct{}
	final          Result // may be read once done is closed
}

// StartJob starts a script that runs until it ends, Stop is called, or ctx is cancelled.
// The options' Stdout and Stderr are not used.
func (l *Launcher) StartJob(ctx context.Context, script Script, options Options) (*Job, error) {
	set, err := charset.Named(cmp.Or(options.Encoding, l.Settings.Run.Encoding))
	if err != nil {
		return nil, err
	}
	if options.Encoding = set.Name(); set.CodePage == charset.UTF8CodePage {
		options.Encoding = "" // the backlog reports invalid bytes, and keeps them raw
	}
	grown := make(chan struct{}, 1)
	j := &Job{
		stdout: backlog{launcher: l, name: "stdout", grown: grown},
		stderr: backlog{launcher: l, name: "stderr", grown: grown},
		grown:  grown,
		done:   make(chan struct{}),
	}
	options.Stdout, options.Stderr = &j.stdout, &j.stderr
	ctx, j.cancel = context.WithCancel(ctx)
	process, err := l.Start(ctx, script, options)
	if err != nil {
		j.cancel()
		return nil, err
	}
	j.process, j.running = process, NotRun(Running, "")
	j.running.Shell, j.running.Sandbox = ShellUsed{process.shell.Dialect, process.shell.Path}, process.result.Sandbox
	go func() {
		defer close(j.done)
		defer j.cancel()
		j.final = process.Wait()
		j.stdout.flush()
		j.stderr.flush()
	}()
	return j, nil
}

// Status returns the job's result so far, without output.
func (j *Job) Status() Result {
	select {
	case <-j.done:
		return j.final
	default:
		return j.running
	}
}

// Take returns the job's status with the output that has not been taken before.
// Once the outcome is not Running, no output is left.
func (j *Job) Take() Result {
	result := j.Status()
	var stdoutNotes, stderrNotes []string
	result.Stdout, stdoutNotes = j.stdout.take()
	result.Stderr, stderrNotes = j.stderr.take()
	result.Notes = append([]string{}, slices.Concat(stdoutNotes, stderrNotes, result.Notes)...)
	return result
}

// AwaitEnd returns when the job has ended, or ctx is done.
func (j *Job) AwaitEnd(ctx context.Context) {
	select {
	case <-j.done:
	case <-ctx.Done():
	}
}

// AwaitOutput is AwaitEnd, but also returns as soon as there is output to take.
func (j *Job) AwaitOutput(ctx context.Context) {
	for j.stdout.empty() && j.stderr.empty() {
		select {
		case <-j.grown:
		case <-j.done:
			return
		case <-ctx.Done():
			return
		}
	}
}

// Stop ends the job's process tree, politely at first, and returns when it has gone.
func (j *Job) Stop() {
	j.cancel()
	<-j.done
}

// Close stops the job, and drops the output that was not taken.
func (j *Job) Close() error {
	j.Stop()
	j.stdout.discard()
	j.stderr.discard()
	return j.process.endErr
}
