package mcp

import (
	"context"
	"errors"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// usualWait is below the minute after which many clients give up on a call.
	usualWait = 30 * time.Second
	// progressInterval is well within the time after which clients give up on a silent call.
	progressInterval = 2 * time.Second
)

// waitGoal is what a call on a job or a terminal waits for.
type waitGoal string

const (
	untilEnd    waitGoal = "end"
	untilOutput waitGoal = "output"
)

func (g *waitGoal) UnmarshalText(text []byte) error {
	if *g = waitGoal(text); *g != "" && *g != untilEnd && *g != untilOutput {
		return fmt.Errorf("until is %.40q; use %s or %s", text, untilEnd, untilOutput)
	}
	return nil
}

// milliseconds is a time as a model gives it. Zero means that it gave none.
type milliseconds float64

// timeout returns the time asked for within run.max_timeout, or else usual.
func (c *call) timeout(asked milliseconds, usual time.Duration) (time.Duration, error) {
	const longest = milliseconds(1 << 40) // decades, yet far from overflow
	switch limit := c.settings.Run.MaxTimeout; {
	case asked < 0:
		return 0, errors.New("timeout_ms is negative; give a number of milliseconds, or leave it out")
	case asked == 0:
		return usual, nil
	default:
		timeout := max(time.Duration(min(asked, longest))*time.Millisecond, time.Millisecond)
		if limit > 0 {
			return min(timeout, limit), nil
		}
		return timeout, nil
	}
}

// reportProgress tells a client that asked for it that the call is alive, until stop is called.
func reportProgress(ctx context.Context, request *sdk.CallToolRequest) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for elapsed := progressInterval; ; elapsed += progressInterval {
			select {
			case <-stopping:
				return
			case <-time.After(progressInterval):
			}
			progress := &sdk.ProgressNotificationParams{ProgressToken: token, Progress: elapsed.Seconds(), Message: "running for " + elapsed.String()}
			if request.Session.NotifyProgress(ctx, progress) != nil {
				return // the session is ending, and reports why itself
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}
