package shell

import (
	"errors"
	"strings"

	"shellgate/internal/wordlist"
)

// A cmdNode is one command of a cmd line.
type cmdNode struct {
	text      string   // a simple command or the set of a for, with quotes but no carets; an if's ==
	header    []string // the words of an if's condition, or those before a for's set
	kind      cmdKind
	negated   bool
	body      cmdList
	otherwise cmdList
	redirects []cmdRedirect
	operator  string // what joins it to the command before: & && || or |
}

type cmdList []cmdNode

type cmdKind int

const (
	cmdSimple cmdKind = iota
	cmdBlock
	cmdIf
	cmdFor
)

type cmdRedirect struct{ operator, target string }

// A cmdParser reads one logical line. As in cmd, each physical line has its
// %variables% expanded before it is parsed, so they can supply operators too.
type cmdParser struct {
	line   string                // the unread part of the physical line
	more   func() (string, bool) // the next physical line
	blocks int                   // open parentheses
	depth  int
	err    error
}

const cmdDelimiters = " \t,;="

func (p *cmdParser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.line = ""
}

func (p *cmdParser) skip(characters string) { p.line = strings.TrimLeft(p.line, characters) }

func (p *cmdParser) eat(prefix string) (ok bool) {
	p.line, ok = strings.CutPrefix(p.line, prefix)
	return ok
}

// keyword consumes word, in any case, if it comes next.
func (p *cmdParser) keyword(word string) bool {
	n := len(word)
	if len(p.line) < n || !strings.EqualFold(p.line[:n], word) || len(p.line) > n && !isAny(p.line[n], cmdDelimiters+"(/") {
		return false
	}
	p.line = p.line[n:]
	return true
}

func (p *cmdParser) nextLine() (ok bool) {
	if p.err == nil {
		p.line, ok = p.more()
	}
	return ok
}

// list parses commands up to the end of the line or of the enclosing block.
func (p *cmdParser) list() (list cmdList) {
	if p.depth++; p.depth > MaxDepth+1 {
		p.fail(ErrTooDeep)
	}
	for operator := "&"; operator != ""; {
		if p.skip(cmdDelimiters + "@"); p.line == "" || p.blocks > 0 && p.line[0] == ')' {
			break
		}
		node := p.command()
		node.operator = operator
		list = append(list, node)
		p.skip(" \t")
		operator = ""
		for _, candidate := range [...]string{"&&", "||", "&", "|"} {
			if p.eat(candidate) {
				operator = candidate
				break
			}
		}
	}
	p.depth--
	return list
}

func (p *cmdParser) command() (node cmdNode) {
	switch {
	case p.line[0] == ':' || p.line[0] == ')' || p.keyword("rem"):
		p.line = "" // a label, a stray parenthesis and a remark all swallow the line
	case p.eat("("):
		node.kind, node.body = cmdBlock, p.block()
		for p.skip(" \t"); p.redirect(&node); {
			p.skip(" \t")
		}
	case p.keyword("if"):
		p.ifCommand(&node)
	case p.keyword("for"):
		p.forCommand(&node)
	default:
		p.simple(&node)
	}
	return node
}

func (p *cmdParser) block() (list cmdList) {
	p.blocks++
	for {
		list = append(list, p.list()...)
		if p.eat(")") {
			break
		}
		if p.line == "" && !p.nextLine() {
			p.fail(errors.New("a ( is never closed"))
			break
		}
	}
	p.blocks--
	return list
}

func (p *cmdParser) simple(node *cmdNode) {
	var text strings.Builder
	for p.line != "" {
		if p.redirect(node) {
			continue
		}
		word := p.word(" \t")
		text.WriteString(word)
		if p.line != "" && (p.line[0] == ' ' || p.line[0] == '\t') {
			text.WriteByte(p.line[0])
			p.line = p.line[1:]
		} else if word == "" && p.line != "" && p.line[0] != '<' && p.line[0] != '>' {
			break
		}
	}
	node.text = strings.TrimLeft(text.String(), cmdDelimiters+"@")
}

// word reads up to an operator or one of the stops, removing carets outside quotes.
func (p *cmdParser) word(stops string) string {
	var b strings.Builder
	for p.line != "" {
		size := 1
		switch c := p.line[0]; {
		case c == '"':
			if size = strings.IndexByte(p.line[1:], '"') + 2; size == 1 {
				size = len(p.line)
			}
		case c == '^':
			if p.line = p.line[1:]; p.line == "" && !p.nextLine() || p.line == "" {
				return b.String()
			}
		case isAny(c, "&|<>") || isAny(c, stops) || c == ')' && p.blocks > 0:
			return b.String()
		}
		b.WriteString(p.line[:size])
		p.line = p.line[size:]
	}
	return b.String()
}

// redirect parses a redirection, if one comes next.
func (p *cmdParser) redirect(node *cmdNode) bool {
	rest := p.line
	if rest != "" && '0' <= rest[0] && rest[0] <= '9' {
		rest = rest[1:]
	}
	if rest == "" || rest[0] != '<' && rest[0] != '>' {
		return false
	}
	rest = strings.TrimPrefix(rest[1:], ">")
	operator := p.line[:len(p.line)-len(rest)]
	if p.line = rest; p.eat("&") {
		p.skip("0123456789")
		return true
	}
	p.skip(cmdDelimiters)
	node.redirects = append(node.redirects, cmdRedirect{operator, p.word(cmdDelimiters)})
	return true
}

func (p *cmdParser) token() string {
	p.skip(" \t,;")
	return p.word(cmdDelimiters)
}

func (p *cmdParser) ifCommand(node *cmdNode) {
	node.kind = cmdIf
	first := p.token()
	for strings.EqualFold(first, "/i") || strings.EqualFold(first, "not") {
		node.negated = node.negated || strings.EqualFold(first, "not")
		first = p.token()
	}
	if !wordlist.Has("exist defined errorlevel cmdextversion", strings.ToLower(first)) {
		if p.skip(" \t"); p.eat("==") {
			node.text = "=="
		} else if !wordlist.Has("equ neq lss leq gtr geq", strings.ToLower(p.token())) {
			p.fail(errors.New("an if has no comparison, perhaps because a variable in it is empty"))
		}
	}
	node.header = []string{first, p.token()}
	node.body = p.list()
	if p.skip(" \t"); p.keyword("else") {
		node.otherwise = p.list()
	}
}

func (p *cmdParser) forCommand(node *cmdNode) {
	node.kind = cmdFor
	for p.skip(" \t"); p.line != "" && !p.keyword("in"); p.skip(" \t") {
		word := p.word(" \t")
		if word == "" {
			break
		}
		node.header = append(node.header, word)
	}
	p.skip(" \t")
	opened := p.eat("(")
	p.blocks++
	var set strings.Builder
	for opened {
		set.WriteString(p.word(""))
		if p.line != "" || !p.nextLine() {
			break
		}
		set.WriteByte(' ')
	}
	p.blocks--
	node.text = strings.TrimSpace(set.String())
	closed := p.eat(")")
	if p.skip(" \t"); !opened || !closed || !p.keyword("do") || len(node.header) == 0 {
		p.fail(errors.New("a for lacks its variable, its (set) or its do"))
		*node = cmdNode{}
	}
	node.body = p.list()
}
