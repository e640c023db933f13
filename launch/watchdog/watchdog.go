// Package watchdog notices from outside when a host stops answering. A host
// whose event loop is stuck can run neither a timer nor a signal handler, so
// only another process can report it, and only a forced kill can end it.
package watchdog

import (
	"context"
	"fmt"
	"time"

	"shellgate/launch"
)

// A Host is a running process tree, such as a *launch.Process.
type Host interface {
	Pid() int
	Kill()
	Wait() launch.Result
}

// A Watchdog probes a host at intervals.
type Watchdog struct {
	Probe    func(context.Context) error // nil error: the host answered
	Report   func(message string)
	Interval time.Duration
	Stalls   int           // unanswered probes in a row that make a stall
	Grace    time.Duration // how long a new host may take to give its first answer
	Restart  bool
}

// maxBackoff caps the pause before a restart, and is how long a host must stay
// well for the pause to start from the interval again.
const maxBackoff = 5 * time.Minute

// Run starts a host, and watches it until it exits or ctx ends, which must also
// end the host. A stalled host is reported, and with Restart it is replaced.
func (w Watchdog) Run(ctx context.Context, start func(context.Context) (Host, error)) launch.Result {
	var backoff time.Duration
	for {
		host, err := start(ctx)
		if err != nil {
			return launch.Failure(err)
		}
		wellFor, killed := w.supervise(ctx, host)
		result := host.Wait()
		if !killed {
			return result
		}
		for _, note := range result.Notes {
			w.Report(note)
		}
		if wellFor >= maxBackoff {
			backoff = 0
		}
		backoff = min(max(w.Interval, 2*backoff), maxBackoff)
		w.Report(fmt.Sprintf("killed process %d and its descendants; starting it again in %s", host.Pid(), backoff))
		if !pause(ctx, backoff) {
			return result
		}
	}
}

// supervise returns when the host has exited, or has been killed for a stall.
func (w Watchdog) supervise(ctx context.Context, host Host) (wellFor time.Duration, killed bool) {
	ctx, exited := context.WithCancel(ctx)
	defer exited()
	go func() {
		host.Wait()
		exited()
	}()
	for {
		wellFor, stall := w.awaitStall(ctx)
		if stall == nil {
			return wellFor, false
		}
		if w.Restart {
			w.Report(stall.Error())
			host.Kill()
			return wellFor, true
		}
		w.Report(fmt.Sprintf("%v; process %d is left running: `shellgate log` shows its calls in flight, and --restart would replace it", stall, host.Pid()))
		if !w.awaitAnswer(ctx) {
			return wellFor, false
		}
		w.Report("the host answers again")
		w.Grace = 0
	}
}

// Observe watches a host that someone else started. It returns the first
// stall, or nil when ctx ends.
func (w Watchdog) Observe(ctx context.Context) error {
	_, stall := w.awaitStall(ctx)
	return stall
}

// awaitStall also returns the time from the host's first answer to its last.
func (w Watchdog) awaitStall(ctx context.Context) (wellFor time.Duration, stall error) {
	var firstAnswer time.Time
	began, missed := time.Now(), 0
	for {
		err := w.Probe(ctx)
		switch {
		case ctx.Err() != nil:
		case err == nil:
			if firstAnswer.IsZero() {
				firstAnswer = time.Now()
			}
			wellFor, missed = time.Since(firstAnswer), 0
		case firstAnswer.IsZero() && time.Since(began) < w.Grace:
		default:
			if missed++; missed >= w.Stalls {
				return wellFor, fmt.Errorf("the host has stalled: %d probes in a row failed, the last with: %w", missed, err)
			}
		}
		if !pause(ctx, w.Interval) {
			return wellFor, nil
		}
	}
}

func (w Watchdog) awaitAnswer(ctx context.Context) bool {
	for pause(ctx, w.Interval) {
		if w.Probe(ctx) == nil {
			return true
		}
	}
	return false
}

// pause reports whether ctx outlasted the duration.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err() == nil
}
