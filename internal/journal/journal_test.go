package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/sync/errgroup"
)

const (
	writerVariable = "JOURNAL_TEST_WRITE_TO"
	callsPerWriter = 20
)

func TestMain(m *testing.M) {
	path := os.Getenv(writerVariable)
	if path == "" {
		os.Exit(m.Run())
	}
	j := Open(Options{Path: path, Enabled: true, Warn: func(err error) { panic(err) }})
	for range callsPerWriter {
		j.Enter(Run, "from a writer").Exit(Outcome{Status: "exited"})
	}
}

func open(t *testing.T, options Options) (*Journal, string) {
	t.Helper()
	options.Path = filepath.Join(t.TempDir(), "new folder", "shellgate.log")
	options.Warn = func(err error) { t.Error(err) }
	j := Open(options)
	t.Cleanup(j.Close)
	return j, options.Path
}

func next(t *testing.T, r *Reader) []Entry {
	t.Helper()
	entries, err := r.Next()
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

// fill pads the log with one heartbeat, so that room bytes are left.
func fill(t *testing.T, path string, room int) {
	t.Helper()
	const line = `{"msg":"heartbeat","v":1}`
	size := 0
	if info, err := os.Stat(path); err == nil {
		size = int(info.Size())
	}
	if _, err := fmt.Fprintf(appender(path), "%s%s\n", line, strings.Repeat(" ", MaxSize-size-room-len(line)-1)); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, got []Entry, want ...Entry) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Entry{}, "Time", "PID", "ID", "Version")); diff != "" {
		t.Errorf("entries (-want +got):\n%s", diff)
	}
}

func TestCallIsLoggedWithItsOutcome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j, path := open(t, Options{Enabled: true})
		call := j.Enter(Git, "push\n\x1b https://ann:"+strings.Repeat("s", 70)+"@example.com/"+strings.Repeat("界", 40))
		time.Sleep(time.Minute)
		call.Exit(Outcome{Status: "exited", ExitCode: new(0), Reason: "TOKEN=abc"})

		command := "push\n\x1b https://ann:***@example.com/" + strings.Repeat("界", 25) + "…"
		entries := next(t, NewReader(path))
		expect(t, entries,
			Entry{Event: EventEnter, Kind: Git, Command: command},
			Entry{Event: EventExit, Kind: Git, Command: command, ElapsedMS: 60000, Outcome: "exited", ExitCode: new(0), Reason: "TOKEN=***"},
		)
		if enter, exit := entries[0], entries[1]; enter.ID == "" || enter.ID != exit.ID || enter.PID != os.Getpid() {
			t.Errorf("the lines do not name one call of this process: %+v", entries)
		}
	})
}

func TestDisabledJournalTouchesNothing(t *testing.T) {
	j, path := open(t, Options{})
	j.Enter(Run, "true").Exit(Outcome{})
	if _, err := os.Stat(filepath.Dir(path)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the log's folder: %v", err)
	}
	expect(t, next(t, NewReader(path)))
}

func TestHeartbeatNamesCallsInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j, path := open(t, Options{Heartbeat: true})
		time.Sleep(6 * time.Second)
		stuck, brief := j.Enter(Run, "stuck"), j.Enter(Guard, "brief")
		time.Sleep(5 * time.Second)
		brief.Exit(Outcome{})
		time.Sleep(5 * time.Second)
		stuck.Exit(Outcome{})
		j.Close()
		time.Sleep(time.Minute)

		expect(t, next(t, NewReader(path)),
			Entry{Event: EventHeartbeat},
			Entry{Event: EventHeartbeat, Kind: Run, Command: "stuck", ElapsedMS: 4000},
			Entry{Event: EventHeartbeat, Kind: Guard, Command: "brief", ElapsedMS: 4000},
			Entry{Event: EventHeartbeat, Kind: Run, Command: "stuck", ElapsedMS: 9000},
		)
	})
}

func TestFailureIsReportedOnce(t *testing.T) {
	var warnings []error
	folder := t.TempDir()
	j := Open(Options{Path: folder, Enabled: true, Warn: func(err error) { warnings = append(warnings, err) }})
	for range 3 {
		j.Enter(Run, "true").Exit(Outcome{})
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0].Error(), "log.path") {
		t.Errorf("warnings = %v", warnings)
	}
	if _, err := NewReader(folder).Next(); err == nil {
		t.Error("a log that cannot be read looks empty")
	}
}

func TestConcurrentProcessesLoseNoLineAcrossRotation(t *testing.T) {
	const writers = 50
	_, path := open(t, Options{})
	fill(t, path, 100_000)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	var group errgroup.Group
	for range writers {
		group.Go(func() error {
			writer := exec.CommandContext(t.Context(), self)
			writer.Env = append(os.Environ(), writerVariable+"="+path)
			if output, err := writer.CombinedOutput(); err != nil {
				return fmt.Errorf("%w: %s", err, output)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}

	entries := next(t, NewReader(path))
	count := map[Event]int{}
	for _, entry := range entries {
		count[entry.Event]++
	}
	want := map[Event]int{EventHeartbeat: 1, EventEnter: writers * callsPerWriter, EventExit: writers * callsPerWriter}
	if diff := cmp.Diff(want, count); diff != "" {
		t.Errorf("lines (-want +got):\n%s", diff)
	}
	if info, err := os.Stat(previous(path)); err != nil || info.Size() < MaxSize {
		t.Errorf("the log was not rotated when full: %v, %v", info, err)
	}
}

func TestReaderSeesEachLineOnceAcrossRotations(t *testing.T) {
	j, path := open(t, Options{Enabled: true})
	reader := NewReader(path)
	for range 4 {
		fill(t, path, 1)
		expect(t, next(t, reader), Entry{Event: EventHeartbeat})
		j.Enter(Run, "last of the old file")
		j.Enter(Run, "first of the new file")
		expect(t, next(t, reader),
			Entry{Event: EventEnter, Kind: Run, Command: "last of the old file"},
			Entry{Event: EventEnter, Kind: Run, Command: "first of the new file"},
		)
	}
	if files, _ := filepath.Glob(path + ".[0-9]"); len(files) != 1 {
		t.Errorf("generations = %v", files)
	}
}

func TestReaderMarksDamageAndWaitsForWholeLines(t *testing.T) {
	_, path := open(t, Options{})
	reader := NewReader(path)
	fmt.Fprint(appender(path), "garbage\n"+`{"msg":"enter","v":99}`+"\n"+`{"msg":"heart`)
	expect(t, next(t, reader), Entry{Event: EventUnreadable}, Entry{Event: EventUnreadable})
	fmt.Fprint(appender(path), `beat","v":1}`+"\r\n")
	expect(t, next(t, reader), Entry{Event: EventHeartbeat})
}

func TestLineCutShortCostsNoOther(t *testing.T) {
	j, path := open(t, Options{Enabled: true})
	const command = `echo {"time":"now"}`
	fmt.Fprint(appender(path), `{"time":"2026-01-02T03:04:05Z","level":"IN`)
	j.Enter(Run, command)
	expect(t, next(t, NewReader(path)), Entry{Event: EventUnreadable}, Entry{Event: EventEnter, Kind: Run, Command: command})
}

func TestFollow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j, path := open(t, Options{Enabled: true})
		time.AfterFunc(time.Second, func() { j.Enter(Run, "later") })
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var shown []Entry
		err := NewReader(path).Follow(ctx, func(entry Entry) error {
			shown = append(shown, entry)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, shown, Entry{Event: EventEnter, Kind: Run, Command: "later"})
	})
}

func TestUnfinished(t *testing.T) {
	j, path := open(t, Options{Enabled: true})
	done := j.Enter(Run, "done")
	j.Enter(Run, "stuck")
	done.Exit(Outcome{})
	entries := next(t, NewReader(path))
	expect(t, Unfinished(entries), Entry{Event: EventEnter, Kind: Run, Command: "stuck"})
	slices.Reverse(entries)
	expect(t, Unfinished(entries), Entry{Event: EventEnter, Kind: Run, Command: "stuck"})
}
