package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A splitter collects the fields that words expand to.
type splitter struct {
	fields  []string
	current strings.Builder
	started bool
	whole   bool // nothing is split, as in an assignment
}

func (s *splitter) add(text string) {
	s.current.WriteString(text)
	s.started = true
}

func (s *splitter) end() {
	if s.started {
		s.fields = append(s.fields, s.current.String())
	}
	s.current.Reset()
	s.started = false
}

// addList adds a quoted value, of which each element is a field.
func (s *splitter) addList(value string) {
	for i, item := range splitList(value) {
		if i > 0 && s.whole {
			s.add(" ")
		} else if i > 0 {
			s.end()
		}
		s.add(item)
	}
}

// addUnquoted adds a value that is split at the separators.
func (s *splitter) addUnquoted(value, separators string) {
	if s.whole {
		s.add(flatten(value))
		return
	}
	for _, r := range value {
		if strings.ContainsRune(separators, r) || string(r) == listSeparator {
			s.end()
		} else {
			s.current.WriteRune(r)
			s.started = true
		}
	}
}

// fields expands the words of a command. Wildcards stay as they are.
func (w *walker) fields(words []*syntax.Word) []string {
	s := splitter{fields: make([]string, 0, len(words))}
	for _, word := range words {
		if plain := word.Lit(); plain != "" && !strings.ContainsAny(plain, `\~{`) {
			w.spend(len(plain) + stepCost/2)
			s.fields = append(s.fields, plain)
			continue
		}
		w.expandBraces(nil, w.splitBraces(word), func(parts []syntax.WordPart) {
			w.expandParts(&s, parts, false)
			s.end()
		})
	}
	return s.fields
}

// text expands a word that is not split.
func (w *walker) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	s := splitter{whole: true}
	w.expandParts(&s, word.Parts, false)
	return s.current.String()
}

func (w *walker) splitBraces(word *syntax.Word) []syntax.WordPart {
	braces := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			braces += strings.Count(lit.Value, "{")
		}
	}
	if braces > MaxDepth {
		w.stop(ErrTooDeep)
	}
	if braces == 0 || w.halt != nil {
		return word.Parts
	}
	split := syntax.Word{Parts: slices.Clone(word.Parts)}
	syntax.SplitBraces(&split)
	return split.Parts
}

// expandBraces calls yield with each word that done followed by rest stands for.
func (w *walker) expandBraces(done, rest []syntax.WordPart, yield func([]syntax.WordPart)) {
	if !w.spend(stepCost + len(done) + len(rest)) {
		return
	}
	for i, part := range rest {
		brace, ok := part.(*syntax.BraceExp)
		if !ok {
			continue
		}
		done, rest = slices.Concat(done, rest[:i]), rest[i+1:]
		if brace.Sequence {
			w.expandBraces(append(done, &syntax.Lit{Value: Unknown}), rest, yield)
			return
		}
		for _, element := range brace.Elems {
			w.expandBraces(done, slices.Concat(element.Parts, rest), yield)
		}
		return
	}
	yield(slices.Concat(done, rest))
}

func (w *walker) expandParts(s *splitter, parts []syntax.WordPart, quoted bool) {
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			w.spend(len(p.Value))
			if quoted {
				s.add(unescape(p.Value, "$`\"\\"))
			} else if home, rest, ok := w.tilde(p.Value, len(parts) == 1); ok && i == 0 {
				s.add(home + unescape(rest, ""))
			} else if p.Value != "" {
				s.add(unescape(p.Value, ""))
			}
		case *syntax.SglQuoted:
			w.spend(len(p.Value))
			if p.Dollar {
				s.add(decodeEscapes(p.Value))
			} else {
				s.add(p.Value)
			}
		case *syntax.DblQuoted:
			if len(p.Parts) == 0 {
				s.add("")
			}
			w.expandParts(s, p.Parts, true)
		case *syntax.ParamExp:
			value := Unknown
			w.nested(func() { value = w.parameter(p) })
			w.addExpansion(s, value, quoted, isListExpansion(p))
		case *syntax.CmdSubst:
			w.addExpansion(s, strings.TrimRight(w.substitute(p.Stmts), "\n"), quoted, false)
		case *syntax.ProcSubst:
			name := "/dev/fd/" + strconv.Itoa(len(w.written))
			w.written[name] = w.substitute(p.Stmts)
			s.add(name)
		default:
			w.scan(p)
			s.add(Unknown)
		}
	}
}

func (w *walker) addExpansion(s *splitter, value string, quoted, isList bool) {
	switch {
	case !quoted:
		s.addUnquoted(value, w.fieldSeparators())
	case isList:
		s.addList(value)
	default:
		s.add(flatten(value))
	}
}

func (w *walker) fieldSeparators() string {
	if v, ok := w.table["IFS"]; ok && !v.unset && v.shell == w.shell && len(v.values) == 1 && Known(v.values[0]) {
		return v.values[0]
	}
	return " \t\n"
}

// tilde expands the ~ that starts a word.
func (w *walker) tilde(literal string, wholeWord bool) (home, rest string, ok bool) {
	if !strings.HasPrefix(literal, "~") {
		return "", "", false
	}
	user, _, hasSlash := strings.Cut(literal[1:], "/")
	switch {
	case !hasSlash && !wholeWord:
		return "", "", false
	case user == "":
		home = w.expandVariable("HOME", "~")
	case user == "+":
		home = w.dir()
	case strings.HasSuffix(w.system.Home, "/"+user):
		home = w.system.Home
	default:
		home = Unknown
	}
	return home, literal[1+len(user):], true
}

func (w *walker) hereDocument(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	delimiter := r.Word.Lit()
	literal := delimiter == "" || strings.Contains(delimiter, `\`)
	s := splitter{whole: true}
	for _, part := range r.Hdoc.Parts {
		lit, ok := part.(*syntax.Lit)
		switch {
		case !ok:
			w.expandParts(&s, []syntax.WordPart{part}, true)
		case !w.spend(len(lit.Value)):
		case literal:
			s.add(lit.Value)
		default:
			s.add(unescape(lit.Value, "$`\\"))
		}
	}
	return s.current.String()
}

// unescape removes the backslash before the special characters, or before any if none are given.
func unescape(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (special == "" || isAny(text[i+1], special)) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// decodeEscapes interprets the backslash escapes of $'…' and printf.
func decodeEscapes(text string) string {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		b.WriteString(before)
		if !found || after == "" {
			return b.String()
		}
		decoded, size := decodeEscape(after)
		b.WriteString(decoded)
		text = after[size:]
	}
}

func decodeEscape(text string) (decoded string, size int) {
	if i := strings.IndexByte(`abefnrtv\'"`, text[0]); i >= 0 {
		return "\a\b\x1b\f\n\r\t\v\\'\""[i : i+1], 1
	}
	start, limit, base := 0, 3, 8
	if i := strings.IndexByte("xuU", text[0]); i >= 0 {
		start, limit, base = 1, 1+2<<i, 16
	}
	for size = min(limit, len(text)); size > start; size-- {
		if code, err := strconv.ParseUint(text[start:size], base, 21); err == nil {
			return string(rune(code)), size
		}
	}
	return `\`, 0
}
