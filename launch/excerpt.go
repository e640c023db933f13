package launch

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// An excerpt keeps the start and the end of what is written to it.
type excerpt struct {
	limit int
	head  []byte // the first half of limit
	tail  []byte // ends with at least the other half
	total int64
}

func (e *excerpt) Write(data []byte) (int, error) {
	e.total += int64(len(data))
	forHead := min(len(data), e.limit/2-len(e.head))
	e.head = append(e.head, data[:forHead]...)
	rest, keep := data[forHead:], e.limit-e.limit/2
	switch {
	case len(rest) >= keep:
		e.tail = append(e.tail[:0], rest[len(rest)-keep:]...)
	case len(e.tail) >= 2*keep:
		e.tail = append(append(e.tail[:0], e.tail[len(e.tail)-keep:]...), rest...)
	default:
		e.tail = append(e.tail, rest...)
	}
	return len(data), nil
}

// text returns at most limit bytes of valid UTF-8, with a marker where the
// middle was left out, and reports whether invalid bytes had to be replaced.
func (e *excerpt) text() (text []byte, truncated, replaced bool) {
	head, tail := e.head, e.tail
	if e.total <= int64(e.limit) {
		head = slices.Concat(head, tail)
		if text, replaced = validUTF8(head); len(text) <= e.limit {
			return text, false, replaced
		}
		tail = head // too long only because a replacement takes three bytes
	}
	room := (e.limit - len(omissionMarker(e.total))) / 2
	head, headText := fitting(head, room, leading)
	tail, tailText := fitting(tail, room, trailing)
	marker := omissionMarker(e.total - int64(len(head)+len(tail)))
	return slices.Concat(headText, marker, tailText), true, !utf8.Valid(head) || !utf8.Valid(tail)
}

func omissionMarker(omitted int64) []byte {
	return fmt.Appendf(nil, "\n[... %d bytes omitted ...]\n", omitted)
}

// fitting cuts raw until its text fits in room.
func fitting(raw []byte, room int, cut func([]byte, int) []byte) (kept, text []byte) {
	for size := room; ; size = len(kept) * room / len(text) {
		kept = cut(raw, size)
		if text, _ = validUTF8(kept); len(text) <= room {
			return kept, text
		}
	}
}

// leading returns the first bytes of data, at most size of them, ending between characters.
func leading(data []byte, size int) []byte {
	size = min(size, len(data))
	for back := 1; back < utf8.UTFMax && size > 0 && size < len(data) && !utf8.RuneStart(data[size]); back++ {
		size--
	}
	return data[:size]
}

// trailing returns the last bytes of data, at most size of them, starting between characters.
func trailing(data []byte, size int) []byte {
	data = data[len(data)-min(size, len(data)):]
	for skipped := 1; skipped < utf8.UTFMax && len(data) > 0 && !utf8.RuneStart(data[0]); skipped++ {
		data = data[1:]
	}
	return data
}

func validUTF8(raw []byte) (text []byte, replaced bool) {
	if utf8.Valid(raw) {
		return raw, false
	}
	text, _ = unicode.UTF8.NewDecoder().Bytes(raw) // it replaces, and never fails
	return text, true
}
