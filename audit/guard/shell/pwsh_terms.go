package shell

import (
	"strconv"
	"strings"
	"unicode"
)

// expression parses terms and operators, up to an assignment, the end of the stage, or one of the stops.
func (p *psParser) expression(stops string) psNode {
	node := psNode{kind: psExpression}
	for p.skip(""); !p.at("\n;|&)}]") && !p.at(stops) && p.assignmentOperator() == ""; p.skip("") {
		if redirect, ok := p.redirect(); ok {
			node.parts = append(node.parts, redirect)
			continue
		}
		term := p.advancing(p.term)
		node.parts = append(node.parts, term)
		if term.kind == psKeyword { // a param block after its attributes
			break
		}
		if term.kind == psOperator && term.text != "++" && term.text != "--" {
			p.skip("\n")
		}
	}
	return node
}

func (p *psParser) term() psNode {
	switch {
	case p.at("["):
		return p.typeTerm()
	case p.at(`$'"({@`):
		return p.postfix(p.primary())
	case p.at("0123456789"):
		return psNode{text: p.name("")}
	case p.eat("++") || p.eat("--"):
		return psNode{kind: psOperator, text: "++"}
	case p.at("-") && len(p.rest) > 1 && isLetter(p.rest[1]):
		return psNode{kind: psOperator, text: p.take(1) + strings.ToLower(p.name(""))}
	case p.at("+-*/%!,.?:"):
		return psNode{kind: psOperator, text: p.take(1)}
	}
	p.fail("unexpected " + strconv.Quote(p.rest[:min(len(p.rest), 12)]) + " in an expression")
	return psNode{}
}

// typeTerm parses a cast, a static member, or an attribute such as [CmdletBinding()].
func (p *psParser) typeTerm() psNode {
	node := psNode{kind: psType, text: strings.TrimPrefix(strings.ToLower(p.typeName()), "system.")}
	if p.at(":.") {
		return p.postfix(node)
	}
	p.descend()
	if p.skip(""); p.nextWord() == "param" {
		node = p.statement()
	} else if p.at(`$'"({@[`) {
		node.parts = []psNode{p.term()}
	}
	p.depth--
	return node
}

func (p *psParser) typeName() string {
	open := 0
	for i := 0; i < len(p.rest); i++ {
		switch c := p.rest[i]; c {
		case '\'', '"':
			i += 1 + strings.IndexByte(p.rest[i+1:], c)
		case '[':
			open++
		case ']':
			if open--; open == 0 {
				return p.take(i + 1)[1:i]
			}
		}
	}
	p.fail("a closing ] is missing")
	return ""
}

// name takes letters, digits and the extra characters.
func (p *psParser) name(extra string) string {
	end := strings.IndexFunc(p.rest, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(extra, r)
	})
	if end < 0 {
		end = len(p.rest)
	}
	return p.take(end)
}

// variableName parses what follows a $.
func (p *psParser) variableName() string {
	if p.eat("{") {
		name := p.until("}")
		p.eat("}")
		return name
	}
	if p.at("?$^") {
		return p.take(1)
	}
	name := p.name("")
	if name != "" && !strings.HasPrefix(p.rest, "::") && p.eat(":") {
		name += ":" + p.name("")
	}
	return name
}

// primary parses a value that starts with one of $ ' " ( { @.
func (p *psParser) primary() psNode {
	switch {
	case p.eat("$(") || p.eat("@(") || p.eat("("):
		return p.enclosed(psGroup, ")", p.statement)
	case p.eat("{"):
		return p.enclosed(psBlock, "}", p.statement)
	case p.eat("@{"):
		return p.enclosed(psHash, "}", p.entry)
	case p.eat("@'"):
		return p.hereString("'")
	case p.eat(`@"`):
		return p.hereString(`"`)
	case p.eat("@"):
		return psNode{kind: psSplat, text: p.variableName()}
	case p.eat("'"):
		return p.singleQuoted()
	case p.eat(`"`):
		return p.expandable(`"`)
	}
	p.take(1)
	if name := p.variableName(); name != "" {
		return psNode{kind: psVariable, text: name}
	}
	return psNode{text: "$"}
}

// entry parses one "key = value" of a hash table.
func (p *psParser) entry() psNode {
	var key psNode
	if p.at(`$'"(`) {
		key = p.postfix(p.primary())
	} else {
		key.text = p.until(" \t\n=}")
	}
	if p.skip(""); !p.eat("=") {
		p.fail("a key in a hash table has no value")
	}
	p.skip("\n")
	return psNode{kind: psAssignment, parts: []psNode{key, p.statement()}}
}

// postfix parses the members, calls and indexes that follow a value.
func (p *psParser) postfix(node psNode) psNode {
	depth := p.depth
	for p.err == nil {
		switch {
		case p.eat("["):
			node = psNode{kind: psIndex, parts: []psNode{node, p.enclosed(psGroup, "]", p.statement)}}
		case p.startsMember():
			member := psNode{kind: psMember, text: strings.ToLower(p.name("")), parts: []psNode{node}}
			if member.text == "" {
				member.parts = append(member.parts, p.primary())
			}
			if p.eat("(") {
				member.kind = psMethod
				member.parts = append(member.parts, p.enclosed(psGroup, ")", p.statement))
			} else if p.at("{") && inList("foreach where", member.text) {
				member.kind = psMethod
				member.parts = append(member.parts, p.primary())
			}
			node = member
		default:
			p.depth = depth
			return node
		}
		p.descend()
	}
	return node
}

// startsMember consumes the . or :: before a member's name.
func (p *psParser) startsMember() bool {
	for _, operator := range [...]string{".", "::", "?."} {
		rest, ok := strings.CutPrefix(p.rest, operator)
		if strings.HasPrefix(rest, "\n") { // a chain may go on in the next line
			rest = strings.TrimLeft(rest, " \t\n")
		}
		if ok && rest != "" && (isLetter(rest[0]) || strings.IndexByte(`_$'"(`, rest[0]) >= 0) {
			p.rest = rest
			return true
		}
	}
	return false
}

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
	if p.at(`'"({`) || strings.HasPrefix(p.rest, "$(") || p.at("@") && len(p.rest) > 1 && strings.IndexByte(psWordEnd+"~^", p.rest[1]) < 0 ||
		strings.HasPrefix(p.rest, "@(") || strings.HasPrefix(p.rest, "@{") {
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
