package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"
)

// interruption is the cause of a context that a signal cancelled.
type interruption syscall.Signal

func (i interruption) Error() string { return "interrupted: " + syscall.Signal(i).String() }

// interruptible returns a context that Ctrl-C and its kin cancel, in place of
// ending the process. From then on a closed stdout is an error, not a signal.
func (a *app) interruptible() context.Context {
	ctx := a.interruptibleSoon()
	a.catching.Wait()
	return ctx
}

// interruptibleSoon is interruptible without the wait for the runtime to start
// its two signal threads, which is a tenth of a short call. A signal that
// comes before them still ends the process, and with it a child just started.
func (a *app) interruptibleSoon() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	if signal.Ignored(syscall.SIGINT) { // until it is caught, children would ignore it too
		defer a.catching.Wait()
	}
	a.catching.Add(1)
	go func() {
		signals := make(chan os.Signal, 4)
		signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGPIPE)
		if !signal.Ignored(syscall.SIGHUP) { // nohup means it
			signal.Notify(signals, syscall.SIGHUP)
		}
		a.catching.Done()
		for received := range signals {
			if number, ok := received.(syscall.Signal); ok && number != syscall.SIGPIPE {
				cancel(interruption(number))
			}
		}
	}()
	return ctx
}

// afterSignals holds writes back until SIGPIPE is caught.
type afterSignals struct {
	app *app
	out io.Writer
}

func (w afterSignals) Write(data []byte) (int, error) {
	w.app.catching.Wait()
	return w.out.Write(data)
}
