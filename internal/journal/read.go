package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"
)

// Event is what a line of the log records.
type Event string

// The events. EventUnreadable is never written: it marks a line that is
// damaged, or in a format that this version does not know.
const (
	EventEnter      Event = "enter"
	EventExit       Event = "exit"
	EventHeartbeat  Event = "heartbeat"
	EventUnreadable Event = "unreadable"
)

// Entry is a line of the log.
type Entry struct {
	Time      time.Time `json:"time,omitzero"`
	Event     Event     `json:"msg"`
	Version   int       `json:"v,omitzero"`
	PID       int       `json:"pid,omitzero"`
	ID        string    `json:"id,omitzero"` // empty in an idle heartbeat
	Kind      Kind      `json:"kind,omitzero"`
	Command   string    `json:"command,omitzero"`
	ElapsedMS int64     `json:"elapsed_ms,omitzero"`
	Outcome   string    `json:"outcome,omitzero"`
	ExitCode  *int      `json:"exit_code,omitzero"`
	Reason    string    `json:"reason,omitzero"`
}

// Unfinished returns the enter lines that have no exit line: calls that are
// still running, and calls whose process died.
func Unfinished(entries []Entry) []Entry {
	type call struct {
		pid int
		id  string
	}
	left := make(map[call]bool)
	for _, entry := range entries {
		if entry.Event == EventExit {
			left[call{entry.PID, entry.ID}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(entries), func(entry Entry) bool {
		return entry.Event != EventEnter || left[call{entry.PID, entry.ID}]
	})
}

// A Reader reads a log from its oldest line on, across rotations.
type Reader struct {
	path string
	// positions are kept by file, not by name, because rotation renames.
	positions []position
}

type position struct {
	file   fs.FileInfo
	offset int64
}

// NewReader returns a reader of the log at path.
func NewReader(path string) *Reader { return &Reader{path: path} }

// Next returns the whole lines written since the last call. A log that does not
// exist is empty.
func (r *Reader) Next() ([]Entry, error) {
	var entries []Entry
	var positions []position
	// Newest first: a rotation in between then shows one file twice, which is
	// noticed, where the other order would pass over a file.
	for _, path := range []string{r.path, previous(r.path)} {
		lines, reached, err := readFrom(path, slices.Concat(positions, r.positions))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		if len(positions) > 0 && os.SameFile(positions[0].file, reached.file) {
			entries, positions = append(entries, parse(lines)...), []position{reached}
			continue
		}
		entries, positions = append(parse(lines), entries...), append(positions, reached)
	}
	r.positions = positions
	return entries, nil
}

// Follow passes each new line to show until ctx ends.
func (r *Reader) Follow(ctx context.Context, show func(Entry) error) error {
	const pollInterval = 200 * time.Millisecond
	for ticks := time.Tick(pollInterval); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		entries, err := r.Next()
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := show(entry); err != nil {
				return err
			}
		}
	}
}

// readFrom reads the whole lines of a file that follow its known position.
func readFrom(path string, known []position) ([]byte, position, error) {
	// A log is longer than this only if it could not be rotated.
	const maxRead = 4 * MaxSize
	file, err := openToRead(path)
	if err != nil {
		return nil, position{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, position{}, err
	}
	offset := max(0, info.Size()-maxRead)
	seen := slices.IndexFunc(known, func(p position) bool { return os.SameFile(p.file, info) })
	if seen >= 0 && known[seen].offset <= info.Size() {
		offset = max(offset, known[seen].offset)
	}
	lines, err := io.ReadAll(io.NewSectionReader(file, offset, maxRead))
	lines = lines[:bytes.LastIndexByte(lines, '\n')+1]
	return lines, position{info, offset + int64(len(lines))}, err
}

func parse(lines []byte) []Entry {
	var entries []Entry
	for line := range bytes.Lines(lines) {
		// A full disk can cut a line short, and the next one then continues it.
		if start := bytes.LastIndex(line, []byte(`{"time":"`)); start > 0 {
			entries, line = append(entries, Entry{Event: EventUnreadable}), line[start:]
		}
		var entry Entry
		if json.Unmarshal(line, &entry) != nil || entry.Version != formatVersion {
			entry = Entry{Event: EventUnreadable}
		}
		entries = append(entries, entry)
	}
	return entries
}
