package launch

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func renderScreen(writes ...string) string {
	var text strings.Builder
	s := screen{emit: func(line string) { text.WriteString(line) }}
	for _, w := range writes {
		s.write([]byte(w))
	}
	return text.String() + s.line()
}

func TestScreen(t *testing.T) {
	long := strings.Repeat("x", 3*maxLineCells)
	for _, tt := range []struct{ name, written, want string }{
		{"lines", "a\r\n\r\n\tb \r\n>>> ", "a\n\n\tb \n>>> "},
		{"colour", "\x1b[1;31mred\x1b[0m\x1b(B\r\n", "red\n"},
		{"title and link", "\x1b]0;title\aa\x1b]8;;file:///x\x1b\\b\x1b]8;;\x1b\\", "ab"},
		{"progress bar", "10%\r55%\r100%\r\n", "100%\n"},
		{"erased line", "working...\r\x1b[Kdone\r\nold\x1b[2K\x1b[Gnew", "done\nnew"},
		{"backspace", "cat\b\bu\a", "cut"},
		{"wide characters overwritten", "中文\rabcd", "abcd"},
		{"spaces as ConPTY spells them", "\x1b[?25la\x1b[K\x1b[1Cb\x1b[3X\x1b[3Cc\x1b[?25h", "a b   c"},
		{"empty lines as ConPTY spells them", "\x1b[2J\x1b[m\x1b[Ha\x1b[4;3Hb", "a\n\n\n  b"},
		{"a column after wide characters", "中文\x1b[1;6Hx", "中文 x"},
		{"cleared screen", "a\r\nb\x1b[H\x1b[2Jc", "a\nb\nc"},
		{"unfinished sequence", "\x1b]0;never ended\r\nnext", "\nnext"},
		{"bytes that are not UTF-8", "a\xffb", "a\uFFFDb"},
		{"long line", long + "\r\n", long + "\n"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := renderScreen(tt.written); got != tt.want {
				t.Errorf("got %.80q, want %.80q", got, tt.want)
			}
		})
	}
}

func TestScreenTellsWhereTheCursorIs(t *testing.T) {
	var told [2]int
	s := screen{emit: func(string) {}, tellCursor: func(row, column int) { told = [2]int{row, column} }}
	if s.write([]byte("one\r\n中> \x1b[6n")); told != [2]int{2, 5} {
		t.Errorf("told row and column %v, want 2 and 5", told)
	}
}

func TestScreenGivesPlainTextHoweverTheInputIsCut(t *testing.T) {
	pieces := []string{"\x1b", "[", "]", "\a", "\\", "2", ";", "H", "K", "C", "X", "m", "\r", "\n", "\b", "a", "中", "\xe4", "\u009b", "\x00"}
	rapid.Check(t, func(t *rapid.T) {
		written := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		cut := rapid.IntRange(0, len(written)).Draw(t, "cut")
		whole := renderScreen(written)
		if split := renderScreen(written[:cut], written[cut:]); split != whole {
			t.Fatalf("in two writes %q, in one %q", split, whole)
		}
		if !utf8.ValidString(whole) || strings.ContainsFunc(whole, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Fatalf("not plain text: %q", whole)
		}
	})
}
