package launch

import (
	"slices"
	"sync"
	"unicode/utf8"

	"shellgate/internal/charset"
)

// A backlog holds the UTF-8 output that nobody has taken yet, within the bounds of a capture.
// It is safe for concurrent use.
type backlog struct {
	launcher *Launcher
	name     string
	grown    chan<- struct{} // is told of each write, if it has room

	mutex   sync.Mutex
	capture *capture // nil while there is nothing to take
	partial []byte   // the start of a character, which waits for the rest
}

func (b *backlog) Write(data []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	text := data
	if len(b.partial) > 0 {
		text = slices.Concat(b.partial, data)
	}
	whole := wholeCharacters(text)
	b.add(text[:whole])
	b.partial = append([]byte(nil), text[whole:]...)
	notify(b.grown)
	return len(data), nil
}

func (b *backlog) add(text []byte) {
	if len(text) == 0 {
		return
	}
	if b.capture == nil {
		set, _ := charset.ForCodePage(charset.UTF8CodePage) // which is always known
		b.capture = b.launcher.newCapture(b.name, set)
	}
	_, _ = b.capture.Write(text) // a capture takes anything
}

// wholeCharacters returns the length of text without an unfinished last character.
func wholeCharacters(text []byte) int {
	for i := len(text) - 1; i >= 0 && i > len(text)-utf8.UTFMax; i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}

// flush gives up on the rest of an unfinished character.
func (b *backlog) flush() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.add(b.partial)
	b.partial = nil
}

func (b *backlog) empty() bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.capture == nil
}

// take empties the backlog.
func (b *backlog) take() (output Output, notes []string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.capture != nil {
		output, notes = b.capture.finish()
		b.capture = nil
	}
	return output, notes
}

// discard empties the backlog, and removes its spill file.
func (b *backlog) discard() {
	if output, _ := b.take(); output.SpillPath != nil {
		removeScratch(*output.SpillPath)
	}
}

// notify wakes a channel's reader, unless a wake-up is pending already.
func notify(waiter chan<- struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}

// Shorten cuts an output's text to at most limit bytes, for a reader that takes less than
// run.max_output_bytes. What is left out is in the spill file, or else a note says why not.
func (l *Launcher) Shorten(name string, output Output, limit int) (_ Output, notes []string) {
	if len(output.Text) <= limit {
		return output, nil
	}
	text := []byte(output.Text)
	if output.SpillPath == nil && !output.Truncated {
		whole := spill{launcher: l, name: name, fileLimit: l.Settings.Run.MaxSpillBytes}
		whole.add(text)
		path, note := whole.finish(true)
		if path != "" {
			output.SpillPath = &path
		}
		if note != "" {
			notes = append(notes, note)
		}
	}
	kept := excerpt{limit: limit}
	_, _ = kept.Write(text) // an excerpt takes anything
	kept.total = max(kept.total, output.Bytes)
	text, _, _ = kept.text()
	output.Text, output.Truncated = string(text), true
	return output, notes
}
