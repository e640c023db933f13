// Package journal keeps the log of calls: a line when a call enters, a line
// when it leaves, and on request a heartbeat that names the calls in flight.
//
// The log is JSON Lines, shared by every shellgate process of a user. A line is
// one append, so writers take no lock and leave nothing in a buffer: a process
// that hangs or is killed has already said what it was doing.
package journal

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"shellgate/internal/redact"
)

const (
	formatVersion = 1
	commandLength = 60  // characters of a command that are kept
	reasonLength  = 200 // characters of a reason that are kept
)

// Options say what is logged, and where.
type Options struct {
	Path      string
	Enabled   bool        // log each call
	Heartbeat bool        // log the calls in flight every five seconds, whatever Enabled says
	Warn      func(error) // is told of the first failure to write; may be nil
}

// A Journal writes the log. It is safe for concurrent use, and a nil Journal
// logs nothing. A failure to write never fails a call.
type Journal struct {
	options   Options
	handler   slog.Handler
	warned    sync.Once
	heartbeat *heartbeat
}

// Open returns a journal, or nil if options turn everything off. It does not
// touch the disk until there is a line to write.
func Open(options Options) *Journal {
	if !options.Enabled && !options.Heartbeat {
		return nil
	}
	j := &Journal{options: options, handler: slog.NewJSONHandler(appender(options.Path), nil)}
	if options.Heartbeat {
		j.heartbeat = startHeartbeat(j)
	}
	return j
}

// Close stops the heartbeat. Calls in flight can still log their exit.
func (j *Journal) Close() {
	if j != nil {
		j.heartbeat.stop()
	}
}

// Kind is the sort of a call, such as "run", "git" or "guard".
type Kind string

// The kinds of call.
const (
	Run   Kind = "run"
	Git   Kind = "git"
	Guard Kind = "guard"
)

// A Call is a call that has entered. A nil Call logs nothing.
type Call struct {
	journal *Journal
	id      string
	kind    Kind
	command string
	entered time.Time
}

// Outcome is how a call ended.
type Outcome struct {
	Status   string // such as "exited", "timed_out" or "deny"
	ExitCode *int   // nil unless a process exited
	Reason   string // why a call was refused or failed
}

// Enter logs the start of a call, with the start of its command, redacted.
func (j *Journal) Enter(kind Kind, command string) *Call {
	if j == nil {
		return nil
	}
	c := &Call{
		journal: j,
		id:      fmt.Sprintf("%08x", rand.Uint32()),
		kind:    kind,
		command: redact.Excerpt(command, commandLength),
		entered: time.Now(),
	}
	j.heartbeat.add(c)
	if j.options.Enabled {
		j.write(c.record(EventEnter, c.entered))
	}
	return c
}

// Exit logs the end of the call.
func (c *Call) Exit(outcome Outcome) {
	if c == nil {
		return
	}
	c.journal.heartbeat.remove(c)
	if !c.journal.options.Enabled {
		return
	}
	record := c.record(EventExit, time.Now())
	record.AddAttrs(slog.String("outcome", outcome.Status))
	if outcome.ExitCode != nil {
		record.AddAttrs(slog.Int("exit_code", *outcome.ExitCode))
	}
	if outcome.Reason != "" {
		record.AddAttrs(slog.String("reason", redact.Excerpt(outcome.Reason, reasonLength)))
	}
	c.journal.write(record)
}

func newRecord(event Event, now time.Time) slog.Record {
	record := slog.NewRecord(now.UTC(), slog.LevelInfo, string(event), 0)
	record.AddAttrs(slog.Int("v", formatVersion), slog.Int("pid", os.Getpid()))
	return record
}

func (c *Call) record(event Event, now time.Time) slog.Record {
	record := newRecord(event, now)
	record.AddAttrs(slog.String("id", c.id), slog.String("kind", string(c.kind)), slog.String("command", c.command))
	if event != EventEnter {
		record.AddAttrs(slog.Int64("elapsed_ms", now.Sub(c.entered).Milliseconds()))
	}
	return record
}

func (j *Journal) write(record slog.Record) {
	err := j.handler.Handle(context.Background(), record)
	if err == nil || j.options.Warn == nil {
		return
	}
	j.warned.Do(func() {
		j.options.Warn(fmt.Errorf("cannot write the log: %w; set log.path to a file that you can write, or log.enabled to false", err))
	})
}
