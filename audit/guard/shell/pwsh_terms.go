package shell

import (
	"strconv"
	"strings"
	"unicode"

	"shellgate/internal/wordlist"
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
		return psNode{text: p.name()}
	case p.eat("++") || p.eat("--"):
		return psNode{kind: psOperator, text: "++"}
	case p.at("-") && len(p.rest) > 1 && isLetter(p.rest[1]):
		return psNode{kind: psOperator, text: p.take(1) + strings.ToLower(p.name())}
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

// name takes letters, digits and underscores.
func (p *psParser) name() string {
	end := strings.IndexFunc(p.rest, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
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
	name := p.name()
	if name != "" && !strings.HasPrefix(p.rest, "::") && p.eat(":") {
		name += ":" + p.name()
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
			member := psNode{kind: psMember, text: strings.ToLower(p.name()), parts: []psNode{node}}
			if member.text == "" {
				member.parts = append(member.parts, p.primary())
			}
			if p.eat("(") {
				member.kind = psMethod
				member.parts = append(member.parts, p.enclosed(psGroup, ")", p.statement))
			} else if p.at("{") && wordlist.Has("foreach where", member.text) {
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
		if ok && rest != "" && (isLetter(rest[0]) || isAny(rest[0], `_$'"(`)) {
			p.rest = rest
			return true
		}
	}
	return false
}
