package launch

import (
	"bytes"
	"strconv"
	"strings"
)

// maxPromptBytes bounds a prompt that the terminal has folded over several lines.
const maxPromptBytes = 8 << 10

// A prompt is the shell's word that a command has ended.
type prompt struct {
	exitCode int
	dir      string
}

// A transcript separates what commands print from what shellgate and the shell say to each
// other: the line that is typed to start a command, and the prompt that follows it.
//
// The prompt is an empty line and then "MARK:CODE:DIRECTORY:MARK". It is plain text because
// ConPTY drops or reorders escape sequences that it does not know, and the mark is random
// so that no output is taken for it.
type transcript struct {
	mark     string
	typed    string
	output   *bytes.Buffer
	onPrompt func(prompt)

	folded    string // the start of a prompt whose end is yet to come
	heldEmpty int    // empty lines that are output unless a prompt follows
	// promptGap is the number of empty lines that belong to a prompt.
	promptGap int
}

// add takes a line from the screen.
func (t *transcript) add(line string) {
	if t.folded != "" || strings.HasPrefix(line, t.mark+":") {
		t.addPrompt(line)
		return
	}
	if before, echoed := strings.CutSuffix(strings.TrimRight(line, " \n"), t.typed); echoed {
		t.write(before)
		return
	}
	switch {
	case line != "\n":
		t.write(line)
	case t.heldEmpty < t.promptGap:
		t.heldEmpty++
	default: // the oldest of them is no part of a prompt
		t.heldEmpty = 0
		t.write(line)
		t.heldEmpty = t.promptGap
	}
}

func (t *transcript) write(text string) {
	t.output.WriteString(strings.Repeat("\n", t.heldEmpty) + text)
	t.heldEmpty = 0
}

func (t *transcript) addPrompt(line string) {
	text := t.folded + strings.TrimSuffix(line, "\n")
	t.folded = ""
	fields, ended := strings.CutSuffix(strings.TrimRight(text, " "), ":"+t.mark)
	if !ended && len(text) < maxPromptBytes {
		t.folded = text
		return
	}
	code, dir, _ := strings.Cut(strings.TrimPrefix(fields, t.mark+":"), ":")
	exitCode, err := strconv.Atoi(code)
	if !ended || err != nil {
		t.write(text + "\n")
		return
	}
	t.heldEmpty = 0
	t.onPrompt(prompt{exitCode, dir})
}

// visible returns the unfinished line, unless it may be turning into one of ours.
func (t *transcript) visible(line string) string {
	if t.folded != "" || strings.HasPrefix(t.typed, line) || strings.HasPrefix(t.mark, line) || strings.HasPrefix(line, t.mark+":") {
		return ""
	}
	return line
}
