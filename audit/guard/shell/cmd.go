package shell

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"shellgate/internal/wordlist"
)

// A batch is cmd script text in progress. Its lines are followed in order:
// goto is not, so every line is seen once.
type batch struct {
	w       *walker
	text    string
	inFile  bool           // a batch file, not the command line of cmd /c
	labels  map[string]int // where each label starts; built at the first call
	called  map[int]int    // where each subroutine that was followed starts and ends
	loops   []loopVariable
	delayed bool // !variables! are switched on
	ended   bool // an exit /b or goto :eof was reached outside any condition
	pastEnd bool // what follows that need not be cmd at all: mvnw.cmd keeps PowerShell there
}

// A loopVariable is the letter of a for, and its present value.
type loopVariable struct {
	letter byte
	value  string
}

func (w *walker) batch(text string) {
	b := &batch{w: w, text: text, inFile: !w.commandLine}
	w.commandLine = false
	for offset := 0; offset < len(text) && w.halt == nil; {
		if end, ok := b.called[offset]; ok && b.pastEnd {
			offset = end
		} else if offset = b.line(offset); b.ended {
			// What follows is reached by call or goto, with arguments that are not known here.
			w.set(argumentsKey, Unknown)
			b.pastEnd, b.ended = true, false
		}
	}
}

// line follows the logical line at start, and returns where the next one starts.
func (b *batch) line(start int) (next int) {
	w := b.w
	next = len(b.text)
	w.eachChoice(func() {
		offset := start
		p := cmdParser{more: func() (string, bool) {
			if offset >= len(b.text) {
				return "", false
			}
			line, _, _ := strings.Cut(b.text[offset:], "\n")
			offset += len(line) + 1
			return b.expandPercents(strings.ReplaceAll(line, "\r", "")), w.spend(len(line))
		}}
		p.nextLine()
		list := p.list()
		if p.line != "" {
			p.fail(errors.New("text follows a closing parenthesis"))
		}
		if errors.Is(p.err, ErrTooDeep) {
			w.stop(ErrTooDeep)
		} else if p.err != nil && !b.pastEnd && len(w.gaps) < maxGaps {
			w.syntaxError(fmt.Errorf("line %d: %w", 1+strings.Count(b.text[:start], "\n"), p.err))
		}
		b.list(list)
		next = offset
	})
	return next
}

func (b *batch) list(list cmdList) {
	for len(list) > 0 {
		// Split off the pipelines that && and || join.
		var pipelines []cmdList
		for len(list) > 0 && (len(pipelines) == 0 || list[0].operator != "&") {
			end := 1
			for end < len(list) && list[end].operator == "|" {
				end++
			}
			pipelines, list = append(pipelines, list[:end]), list[end:]
		}
		b.w.list(len(pipelines), func(i int) bool { return pipelines[i][0].operator == "&&" }, func(i int) {
			ended := b.ended
			b.w.pipe(len(pipelines[i]), func(stage int) { b.command(&pipelines[i][stage]) })
			b.ended = ended || b.ended && i == 0
		})
	}
}

func (b *batch) command(node *cmdNode) {
	w := b.w
	w.eachChoice(func() {
		var redirections []redirection
		for _, r := range node.redirects {
			file := redirection{
				path: w.resolve(unquoted(b.expandLate(r.target))), op: Write,
				stream: wordlist.Has("> >> 1> 1>> < 0<", r.operator), appends: strings.HasSuffix(r.operator, ">>"),
			}
			if strings.HasSuffix(r.operator, "<") {
				file.op = Read
			}
			redirections = append(redirections, file)
		}
		w.redirected(redirections, func() {
			switch node.kind {
			case cmdSimple:
				b.simple(b.expandLate(node.text))
			case cmdBlock:
				w.nested(func() { b.list(node.body) })
			case cmdIf:
				b.ifCommand(node)
			case cmdFor:
				w.nested(func() { b.forCommand(node) })
			}
		})
	})
}

func (b *batch) ifCommand(node *cmdNode) {
	w := b.w
	ended := b.ended
	empty, holds, decided := b.emptinessTest(node)
	taken, other := node.body, node.otherwise
	if holds == node.negated {
		taken, other = other, taken
	}
	if decided {
		// The script tests for an empty variable, to keep just such deletes from running.
		outer := w.averted
		w.averted = true
		w.subshell(func() { b.list(other) })
		w.averted = outer
		b.list(taken)
	} else {
		w.either(func() { b.list(taken) }, func() { b.list(other) })
	}
	b.ended = ended
	for _, spelling := range empty {
		if name := strings.Trim(spelling, "%"); wordlist.Has("1 2 3 4 5 6 7 8 9", name) {
			w.set(argumentsKey, joinList(append(w.arguments(), Unknown)))
		} else if name != "" {
			w.tested(strings.ToUpper(name))
		}
	}
}

// emptinessTest returns the empty variables that an if may test, and its outcome if that is certain.
func (b *batch) emptinessTest(node *cmdNode) (empty []string, holds, decided bool) {
	w := b.w
	left, right := node.header[0], node.header[1]
	switch {
	case strings.EqualFold(left, "defined") && right != "":
		return []string{right}, false, !w.partial && w.state(strings.ToUpper(right)) == ""
	case strings.EqualFold(left, "exist") && right == `""`:
		return w.empty, false, true
	case left == right: // what is left of "%X%"==""
		return w.empty, true, len(w.empty) > 0 && node.text == "==" && Known(left) && !strings.ContainsAny(left, "%!")
	}
	return nil, false, false
}

func (b *batch) forCommand(node *cmdNode) {
	variable := node.header[len(node.header)-1]
	letter := variable[len(variable)-1]
	items := b.forItems(node.header[:len(node.header)-1], b.expandLate(node.text))
	if len(items) == 0 || len(items) > maxUnrolled {
		items = []string{Unknown}
	}
	ended := b.ended
	for _, item := range items {
		outer := b.loops
		if options := strings.ToLower(strings.Join(node.header, " ")); strings.Contains(options, "tokens=") && !strings.Contains(options, "tokens=*") {
			item = Unknown
			b.loops = append(b.loops, loopVariable{letter + 1, Unknown}, loopVariable{letter + 2, Unknown})
		}
		b.loops = append(b.loops, loopVariable{letter, item})
		b.list(node.body)
		b.loops = outer
	}
	b.ended = ended
}

// forItems returns what a for iterates over, following the command of a for /f.
func (b *batch) forItems(header []string, set string) []string {
	p := slashOptions(header)
	root, _ := shiftWord(p.operands)
	switch {
	case p.has("l"):
		return nil
	case p.has("f") && len(set) > 1 && (set[0] == '\'' || set[0] == '`'):
		return splitLines(b.w.capture(func() { b.w.startCmd("/s /c " + set[1:len(set)-1]) }))
	case p.has("f"):
		b.w.report(&Command{Name: "for", Files: []FileUse{{Path: b.w.resolve(unquoted(set)), Op: Read}}})
		return nil
	}
	items := cmdWords(set)
	if p.has("r") && b.w.spend(len(root)*len(items)) {
		for i, item := range items {
			items[i] = cmp.Or(unquoted(root), ".") + `\**\` + item
		}
	}
	return items
}
