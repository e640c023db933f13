package launch

import (
	"context"
	"time"
)

const (
	// A command that falls silent in the middle of a line is probably asking something.
	// One that falls silent after an answer may want another.
	silenceAtQuestion  = 400 * time.Millisecond
	silenceAfterAnswer = 2 * time.Second
)

// AwaitEnd returns when no command is running, or ctx is done.
func (t *Terminal) AwaitEnd(ctx context.Context) {
	t.await(ctx, func() time.Duration { return 0 })
}

// AwaitOutput is AwaitEnd, but also returns at the first pause after any output.
func (t *Terminal) AwaitOutput(ctx context.Context) {
	t.await(ctx, func() time.Duration {
		if t.output.empty() && (!t.active || t.unfinishedLine() == "") {
			return 0
		}
		return silenceAtQuestion
	})
}

// Await is AwaitEnd, but also returns when the command seems to wait for input.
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
