package watchdog_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"shellgate/launch"
	"shellgate/launch/watchdog"
)

// A life is what a host does with the probes that reach it, one letter each: it
// answers (y) or does not (n). At the end of its life it exits.
type life string

const exitCode = 7

type scriptedHost struct {
	left   life
	ending sync.Once
	ended  chan struct{}
	result launch.Result
}

func (h *scriptedHost) Pid() int { return 1234 }
func (h *scriptedHost) Kill()    { h.end(launch.NotRun(launch.Killed, "killed")) }

func (h *scriptedHost) Wait() launch.Result {
	<-h.ended
	return h.result
}

func (h *scriptedHost) end(result launch.Result) {
	h.ending.Do(func() {
		h.result = result
		close(h.ended)
	})
}

func (h *scriptedHost) probe(ctx context.Context) error {
	if h.left == "" {
		h.end(launch.Result{Outcome: launch.Exited, ExitCode: new(exitCode)})
		<-ctx.Done()
		return ctx.Err()
	}
	answers := h.left[0] == 'y'
	if h.left = h.left[1:]; !answers {
		return errors.New("no answer")
	}
	return nil
}

// A history is what a watchdog did, on the fake clock.
type history struct {
	result  launch.Result
	starts  []int // in seconds
	reports []string
}

// watch runs a watchdog that probes every second, on hosts with these lives.
func watch(t *testing.T, dog watchdog.Watchdog, lives ...life) history {
	t.Helper()
	var h history
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		var host *scriptedHost
		began := time.Now()
		dog.Interval, dog.Stalls = time.Second, 3
		dog.Probe = func(ctx context.Context) error { return host.probe(ctx) }
		dog.Report = func(message string) { h.reports = append(h.reports, message) }
		h.result = dog.Run(ctx, func(ctx context.Context) (watchdog.Host, error) {
			if len(h.starts) == len(lives) {
				return nil, errors.New("no such program")
			}
			host = &scriptedHost{left: lives[len(h.starts)], ended: make(chan struct{})}
			context.AfterFunc(ctx, host.Kill)
			h.starts = append(h.starts, int(time.Since(began).Seconds()))
			return host, nil
		})
	})
	return h
}

func (h history) expect(t *testing.T, outcome launch.Outcome, starts ...int) {
	t.Helper()
	if h.result.Outcome != outcome || !slices.Equal(h.starts, starts) {
		t.Errorf("%s after starts at %v, want %s after %v; reports: %q", h.result.Outcome, h.starts, outcome, starts, h.reports)
	}
}

func repeated(probe string, seconds int) life { return life(strings.Repeat(probe, seconds)) }

func TestOnlyMissesInARowAreAStall(t *testing.T) {
	restarting := watchdog.Watchdog{Restart: true}
	watch(t, restarting, "ynnynnynn").expect(t, launch.Exited, 0)
	watch(t, restarting, "ynnn", "y").expect(t, launch.Exited, 0, 4)
}

func TestGraceLastsUntilTheFirstAnswer(t *testing.T) {
	dog := watchdog.Watchdog{Restart: true, Grace: 10 * time.Second}
	watch(t, dog, repeated("n", 12)+"y").expect(t, launch.Exited, 0)
	watch(t, dog, repeated("n", 13), repeated("n", 12)+"y").expect(t, launch.Exited, 0, 13)
	watch(t, dog, "ynnn", "y").expect(t, launch.Exited, 0, 4)
}

func TestBackoffDoublesUntilAHostStaysWell(t *testing.T) {
	dog := watchdog.Watchdog{Restart: true}
	watch(t, dog, "nnn", "nnn", "nnn", repeated("y", 301)+"nnn", "y").expect(t, launch.Exited, 0, 3, 7, 13, 317)

	h := watch(t, dog, slices.Repeat([]life{"nnn"}, 12)...)
	if last := h.reports[len(h.reports)-1]; !strings.HasSuffix(last, "starting it again in 5m0s") {
		t.Errorf("the pause is not capped: %s", last)
	}
}

func TestWithoutRestartEachStallIsReportedOnce(t *testing.T) {
	h := watch(t, watchdog.Watchdog{Grace: time.Minute}, "ynnnnnnnnnynnnnnnnnny")
	h.expect(t, launch.Exited, 0)
	want := []string{"1234 is left running", "answers again", "1234 is left running", "answers again"}
	if !slices.EqualFunc(h.reports, want, strings.Contains) || *h.result.ExitCode != exitCode {
		t.Errorf("reports = %q, result = %+v", h.reports, h.result)
	}
}

func TestRunEnds(t *testing.T) {
	dog := watchdog.Watchdog{Restart: true}
	t.Run("when the host cannot be started again", func(t *testing.T) {
		watch(t, dog, "nnn").expect(t, launch.Failed, 0)
	})
	t.Run("with its context", func(t *testing.T) {
		watch(t, dog, repeated("y", 4000), "y").expect(t, launch.Killed, 0)
	})
}
