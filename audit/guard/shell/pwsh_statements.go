package shell

import (
	"strings"

	"shellgate/internal/wordlist"
)

func (p *psParser) statement() psNode {
	if p.at(":") { // a loop's label
		p.until(" \t\n")
		p.skip("\n")
	}
	word := p.nextWord()
	switch word {
	case "if", "foreach", "for", "while", "do", "switch", "try", "trap", "function", "filter", "class", "enum", "param":
		p.take(len(word))
		return p.keyword(word)
	case "begin", "process", "end", "clean", "dynamicparam": // without a block, these are names like any other
		if strings.HasPrefix(strings.TrimLeft(p.rest[len(word):], " \t\n"), "{") {
			p.take(len(word))
			return p.keyword(word)
		}
	case "return", "throw", "exit":
		p.take(len(word))
		node := psNode{kind: psKeyword, text: word}
		if p.skip(""); !p.at("\n;)}") {
			node.parts = []psNode{p.chain()}
		}
		return node
	}
	return p.chain()
}

// nextWord returns the word that comes next, in lower case, if it could be a keyword.
func (p *psParser) nextWord() string {
	head := p.rest[:min(len(p.rest), len("dynamicparam "))] + "\n"
	return strings.ToLower(head[:strings.IndexAny(head, " \t\n;(){}[")])
}

// keyword parses a statement that is made of names, groups and blocks.
func (p *psParser) keyword(word string) psNode {
	node := psNode{kind: psKeyword, text: word}
	for p.err == nil {
		switch p.skip("\n,"); {
		case p.rest == "":
			p.fail("a " + word + " is incomplete")
		case p.eat("("):
			node.parts = append(node.parts, p.enclosed(psGroup, ")", p.groupItem(word)))
			if word == "param" || word == "do" {
				return node
			}
		case p.eat("{"):
			item := p.statement
			if wordlist.Has("switch class enum", word) {
				item = p.clause
			}
			node.parts = append(node.parts, p.enclosed(psBlock, "}", item))
			if !p.continues(word) {
				return node
			}
		case p.at("["):
			p.typeName()
		default:
			node.parts = append(node.parts, p.advancing(func() psNode { return psNode{text: p.until(" \t\n;(){}")} }))
		}
	}
	return node
}

// groupItem returns the parser for what is in the parentheses of a keyword.
func (p *psParser) groupItem(word string) func() psNode {
	switch word {
	case "param", "function", "filter":
		return p.parameter
	case "foreach":
		return func() psNode {
			variable := p.term()
			if p.skip("\n"); p.nextWord() != "in" {
				p.fail("a foreach lacks its in")
			}
			p.take(len("in"))
			p.skip("\n")
			return psNode{kind: psAssignment, parts: []psNode{variable, p.chain()}}
		}
	}
	return p.statement
}

// continues consumes the word, such as else, that carries a statement on after a block.
func (p *psParser) continues(word string) bool {
	before := p.rest
	p.skip("\n")
	next := p.nextWord()
	if word == "if" && wordlist.Has("elseif else", next) || word == "try" && wordlist.Has("catch finally", next) || word == "do" && wordlist.Has("while until", next) {
		p.take(len(next))
		return true
	}
	if p.err == nil {
		p.rest = before
	}
	return false
}

// clause parses an item in the body of a switch or a class.
func (p *psParser) clause() psNode {
	if p.skip(",="); p.at("[") {
		return psNode{kind: psType, text: p.typeName()}
	}
	return p.argument()
}

// parameter parses one declaration, such as [string]$Name = 'x'.
func (p *psParser) parameter() psNode {
	node := psNode{kind: psVariable}
	for ; p.at("[") && p.err == nil; p.skip("\n") {
		if strings.EqualFold(p.typeName(), "switch") {
			node.kind = psType
		}
	}
	if !p.eat("$") {
		p.fail("a parameter has no name")
	}
	node.text = p.variableName()
	if p.skip("\n"); p.eat("=") {
		p.skip("\n")
		node.parts = []psNode{p.expression(",")}
	}
	p.skip("\n,")
	return node
}

func (p *psParser) chain() psNode {
	chain := psNode{kind: psChain}
	for operator := ""; ; p.skip("\n") {
		pipeline := p.pipeline()
		pipeline.text = operator
		chain.parts = append(chain.parts, pipeline)
		if operator = p.rest[:min(2, len(p.rest))]; operator != "&&" && operator != "||" {
			p.eat("&") // a background job
			return chain
		}
		p.take(2)
	}
}

func (p *psParser) pipeline() psNode {
	pipeline := psNode{kind: psPipeline}
	for p.err == nil {
		pipeline.parts = append(pipeline.parts, p.advancing(p.stage))
		before := p.rest
		if p.skip("\n"); strings.HasPrefix(p.rest, "||") || !p.eat("|") {
			if p.err == nil {
				p.rest = before
			}
			break
		}
		p.skip("\n")
	}
	return pipeline
}

func (p *psParser) stage() psNode {
	if !p.startsExpression() {
		return p.command()
	}
	left := p.expression("")
	operator := p.assignmentOperator()
	if operator == "" {
		return left
	}
	p.take(len(operator))
	p.skip("\n")
	p.descend()
	right := p.advancing(p.statement)
	p.depth--
	return psNode{kind: psAssignment, text: operator, parts: []psNode{left, right}}
}

func (p *psParser) assignmentOperator() string {
	for _, operator := range [...]string{"=", "+=", "-=", "*=", "/=", "%=", "??="} {
		if strings.HasPrefix(p.rest, operator) {
			return operator
		}
	}
	return ""
}

func (p *psParser) startsExpression() bool {
	if p.at("0123456789") { // 1..3 is an expression, 7z a command
		head := p.rest[:min(len(p.rest), 32)] + " "
		number := strings.ToLower(head[:strings.IndexAny(head, " \t\n;|)}],+-*/%$(")])
		suffix := strings.TrimLeft(number, "0123456789.")
		return suffix == "" || wordlist.Has("kb mb gb tb l d", suffix) || strings.HasPrefix(number, "0x")
	}
	return p.at(`$'"(@[{-+!,`)
}

func (p *psParser) command() psNode {
	node := psNode{kind: psCommand}
	if p.at("&") || p.at(".") && len(p.rest) > 1 && isAny(p.rest[1], " \t$'\"({") {
		node.text = p.take(1)
	}
	for p.skip(""); !p.at("\n;|&)}"); p.skip("") {
		switch redirect, redirects := p.redirect(); {
		case redirects:
			node.parts = append(node.parts, redirect)
		case p.at("<"):
			p.fail("the < operator is reserved")
		case p.eat("--% "): // the rest of the line goes to the program as it is
			for _, arg := range windowsArguments(p.until("\n|")) {
				node.parts = append(node.parts, psNode{text: arg})
			}
		default:
			node.parts = append(node.parts, p.advancing(p.argumentList))
		}
	}
	return node
}

func (p *psParser) redirect() (psNode, bool) {
	rest := p.rest
	if p.at("123456*") {
		rest = rest[1:]
	}
	if !strings.HasPrefix(rest, ">") {
		return psNode{}, false
	}
	node := psNode{kind: psRedirect, text: p.take(len(p.rest) - len(strings.TrimPrefix(rest[1:], ">")))}
	if !p.eat("&1") && !p.eat("&2") {
		p.skip("")
		node.parts = []psNode{p.advancing(p.argument)}
	}
	return node, true
}
