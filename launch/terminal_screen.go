package launch

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

const (
	// The terminal is wide, so that programs seldom fold or cut their lines.
	screenColumns = 250
	screenRows    = 50

	// maxLineCells bounds the line in progress; a longer one is passed on in pieces.
	maxLineCells = 16 << 10
	// maxSequenceBytes bounds an escape sequence, so that one that is never ended
	// cannot swallow all that follows.
	maxSequenceBytes = 4 << 10

	// rightHalf fills the second cell of a wide character.
	rightHalf rune = 0
	escape    rune = 0x1b
)

type screenState int

const (
	inText   screenState = iota
	inEscape             // after ESC
	inCSI                // after ESC [
	inString             // a title or the like, up to BEL or ESC \
)

// A screen turns what programs write to a terminal into the text that a person would
// read there. It keeps one line: carriage returns and erasures edit it, so a progress
// bar leaves only its last state, and a move to another row ends it. ConPTY spells even
// spaces and empty lines as cursor moves, so the sequences cannot simply be stripped.
type screen struct {
	// emit receives each finished line with its newline, or a piece of a long one without.
	emit func(text string)
	// tellCursor answers a program that asks where the cursor is, counting from 1.
	tellCursor func(row, column int)

	cells    []rune
	row, col int
	state    screenState
	sequence []byte
	partial  []byte // the start of a character that the next write completes
}

func (s *screen) write(p []byte) {
	if len(s.partial) > 0 {
		p = append(s.partial, p...)
		s.partial = nil
	}
	for len(p) > 0 {
		if !utf8.FullRune(p) {
			s.partial = append([]byte(nil), p...)
			return
		}
		r, size := utf8.DecodeRune(p)
		p = p[size:]
		if s.state == inText {
			s.text(r)
		} else {
			s.control(r)
		}
	}
}

// line returns the line in progress, which is where a prompt waits.
func (s *screen) line() string {
	var b strings.Builder
	b.Grow(len(s.cells) + 1)
	for _, r := range s.cells {
		if r != rightHalf {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func (s *screen) text(r rune) {
	switch {
	case r == escape:
		s.state, s.sequence = inEscape, s.sequence[:0]
	case r == '\n':
		s.endLine()
	case r == '\r':
		s.col = 0
	case r == '\b':
		s.col = max(s.col-1, 0)
	case r == '\t', r >= ' ' && r < 0x7f:
		s.put(r)
	case r >= 0xa0:
		s.put(r)
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			s.put(rightHalf)
		}
	}
}

func (s *screen) put(r rune) {
	if s.col >= maxLineCells {
		s.emit(s.line())
		s.cells, s.col = s.cells[:0], 0
	}
	for len(s.cells) <= s.col {
		s.cells = append(s.cells, ' ')
	}
	s.cells[s.col] = r
	s.col++
}

func (s *screen) endLine() {
	s.emit(s.line() + "\n")
	folds := max(len(s.cells)-1, 0) / screenColumns
	s.row = min(s.row+folds+1, screenRows-1)
	s.cells, s.col = s.cells[:0], 0
}

// control takes one character of an escape sequence.
func (s *screen) control(r rune) {
	switch {
	case r == escape:
		s.state, s.sequence = inEscape, s.sequence[:0]
	case r == '\n' || len(s.sequence) > maxSequenceBytes:
		s.state = inText
		s.text(r)
	case s.state == inEscape && r == '[':
		s.state = inCSI
	case s.state == inEscape && strings.ContainsRune("]PX^_", r):
		s.state = inString
	case s.state == inEscape && r >= '0', s.state == inString && r == '\a':
		s.state = inText
	case s.state == inCSI && r >= '@':
		s.state = inText
		s.move(r)
	default:
		s.sequence = utf8.AppendRune(s.sequence, r)
	}
}

// move carries out the CSI sequences that place, find or erase text, and ignores the rest.
func (s *screen) move(command rune) {
	first, second, _ := strings.Cut(string(s.sequence), ";")
	switch n := cellCount(first); command {
	case 'C':
		s.col = min(s.col+n, maxLineCells)
	case 'D':
		s.col = max(s.col-n, 0)
	case 'G':
		s.col = n - 1
	case 'H', 'f':
		s.moveToRow(min(n, screenRows) - 1)
		s.col = cellCount(second) - 1
	case 'K':
		s.eraseInLine(first)
	case 'X':
		s.erase(s.col, s.col+n)
	case 'n':
		if first == "6" {
			s.tellCursor(min(s.row+s.col/screenColumns+1, screenRows), s.col%screenColumns+1)
		}
	}
}

// cellCount reads a sequence's parameter, which is 1 when left out.
func cellCount(parameter string) int {
	n, err := strconv.Atoi(parameter)
	if err != nil {
		return 1
	}
	return min(max(n, 1), screenColumns)
}

func (s *screen) moveToRow(row int) {
	if row < s.row && len(s.cells) > 0 {
		s.endLine()
	}
	for s.row < row {
		s.endLine()
	}
	s.row = row
}

func (s *screen) eraseInLine(part string) {
	switch part {
	case "", "0":
		s.erase(s.col, len(s.cells))
	case "1":
		s.erase(0, s.col+1)
	case "2":
		s.erase(0, len(s.cells))
	}
}

func (s *screen) erase(from, to int) {
	if to >= len(s.cells) {
		s.cells = s.cells[:min(from, len(s.cells))]
		return
	}
	for i := from; i < to; i++ {
		s.cells[i] = ' '
	}
}
