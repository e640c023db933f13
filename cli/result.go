package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"

	"shellgate/launch"
)

// outputs returns the writers for a streamed call. If both lead to one place
// they are the same writer, so that the child's lines keep their order.
func (a *app) outputs() (stdout, stderr io.Writer) {
	out, outErr := a.stdout.Stat()
	other, otherErr := a.stderr.Stat()
	// On Windows SameFile holds for any two pipes.
	if outErr == nil && otherErr == nil && os.SameFile(out, other) && (runtime.GOOS != "windows" || out.Mode().IsRegular()) {
		return afterSignals{a, a.stdout}, afterSignals{a, a.stdout}
	}
	return afterSignals{a, a.stdout}, afterSignals{a, a.stderr}
}

// finishCall reports the result of run or git, and returns its exit code.
func (a *app) finishCall(ctx context.Context, result launch.Result, asJSON bool) error {
	a.catching.Wait()
	lost := result.Stdout.Lost || result.Stderr.Lost
	if asJSON {
		if err := printJSON(a, result); err != nil {
			lost = true
			a.warn(err.Error())
		}
	} else {
		if diedByItself := result.Outcome == launch.Killed && ctx.Err() == nil; result.Reason != "" && !diedByItself {
			a.warn(result.Reason)
		}
		for _, note := range result.Notes {
			a.warn(note)
		}
	}
	if lost && result.Succeeded() { // without us in between, the command would have seen the error
		return exitNotRun
	}
	return exitCodeOf(ctx, result)
}

func exitCodeOf(ctx context.Context, result launch.Result) exitCode {
	switch result.Outcome {
	case launch.TimedOut:
		return exitTimedOut
	case launch.Failed:
		return exitNotRun
	case launch.Refused, launch.NeedsApproval, launch.SandboxDenied:
		return exitRefused
	case launch.Killed:
		if signal, ok := errors.AsType[interruption](context.Cause(ctx)); ok {
			return exitSignalled + exitCode(signal)
		}
		return exitSignalled + exitCode(result.SignalNumber)
	default:
		return exitCode(*result.ExitCode)
	}
}
