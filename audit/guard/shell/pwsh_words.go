package shell

import (
	"strconv"
	"strings"
)

func (p *psParser) singleQuoted() psNode {
	var text strings.Builder
	for {
		text.WriteString(p.until("'"))
		if !p.eat("'") {
			p.fail("a ' is never closed")
		}
		if !p.eat("'") {
			return psNode{text: text.String()}
		}
		text.WriteByte('\'')
	}
}

func (p *psParser) hereString(quote string) psNode {
	p.until("\n")
	closing := "\n" + quote + "@"
	if p.eat(closing) {
		return psNode{}
	}
	if p.take(1); quote == `"` {
		return p.expandable(closing)
	}
	text, rest, closed := strings.Cut(p.rest, closing)
	if p.rest = rest; !closed {
		p.fail("a here-string is never closed")
	}
	return psNode{text: text}
}

// psWord collects the parts of a string or a word, joining adjacent text.
type psWord struct {
	parts []psNode
	text  strings.Builder
}

func (w *psWord) add(part psNode) {
	if part.kind == psText {
		w.text.WriteString(part.text)
		return
	}
	w.parts = append(w.parts, psNode{text: w.text.String()}, part)
	w.text.Reset()
}

func (w *psWord) node() psNode {
	if last := (psNode{text: w.text.String()}); len(w.parts) > 0 {
		return psNode{kind: psConcat, parts: append(w.parts, last)}
	}
	return psNode{text: w.text.String()}
}

// expandable parses the rest of a string in which variables are expanded.
func (p *psParser) expandable(closing string) psNode {
	var word psWord
	for {
		word.text.WriteString(p.until("`$" + closing[:1]))
		switch {
		case p.rest == "":
			p.fail(`a " is never closed`)
			return psNode{}
		case closing == `"` && p.eat(`""`):
			word.text.WriteByte('"')
		case p.eat(closing):
			return word.node()
		case p.eat("`"):
			word.text.WriteString(p.escaped())
		case p.at("$"):
			word.add(p.primary())
		default:
			word.text.WriteString(p.take(1))
		}
	}
}

// escaped parses what follows a backtick.
func (p *psParser) escaped() string {
	if p.eat("u{") {
		code, err := strconv.ParseUint(p.until("}"), 16, 21)
		if p.eat("}"); err != nil {
			p.fail("a `u{} escape is malformed")
		}
		return string(rune(code))
	}
	c := p.take(1)
	if i := strings.Index("0abefnrtv", c); i >= 0 && c != "" {
		return "\x00\a\b\x1b\f\n\r\t\v"[i : i+1]
	}
	return c
}

func (p *psParser) argumentList() psNode {
	list := psNode{kind: psList, text: ","}
	for {
		if !p.at(",") {
			list.parts = append(list.parts, p.argument())
		}
		if p.skip(""); !p.eat(",") {
			break
		}
		if p.at(" \t\n") {
			list.text = listSeparator
		}
		p.skip("\n")
	}
	if len(list.parts) == 1 {
		return list.parts[0]
	}
	return list
}

// psWordEnd holds the characters that end an unquoted word.
const psWordEnd = " \t\n;|&(){},"

// argument parses one argument of a command. One that starts with a quote ends
// with the closing quote, whatever follows; a backslash escapes nothing.
func (p *psParser) argument() psNode {
	startsWithAt := p.at("@") && len(p.rest) > 1 && (isLetter(p.rest[1]) || isAny(p.rest[1], `({'"_`))
	if p.at(`'"({`) || strings.HasPrefix(p.rest, "$(") || startsWithAt {
		return p.postfix(p.primary())
	}
	var word psWord
	if p.at("$") {
		first := p.postfix(p.primary())
		if p.at(psWordEnd + ">") {
			return first
		}
		word.add(first)
	}
	for p.err == nil {
		word.text.WriteString(p.until(psWordEnd + "`$'\""))
		if strings.HasPrefix(p.rest, "`\n") || !p.at("`$'\"") {
			break
		}
		if p.eat("`") {
			word.text.WriteString(p.escaped())
		} else {
			word.add(p.primary())
		}
	}
	return word.node()
}
