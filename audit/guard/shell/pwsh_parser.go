package shell

import (
	"fmt"
	"strings"
)

// A psNode is a node of a PowerShell script. The tree is as coarse as finding
// commands allows: an expression is a flat row of terms, with no precedence.
type psNode struct {
	kind  psKind
	text  string
	parts []psNode
}

type psKind uint8

const (
	psText       psKind = iota // text
	psVariable                 // text is its name
	psConcat                   // a string or a word made of parts
	psGroup                    // ( ), $( ) or @( ) around statements
	psBlock                    // { } around statements
	psHash                     // @{ }; each part assigns a value to a key
	psType                     // [text], and what is cast to it, if anything
	psMember                   // parts[0].text
	psMethod                   // parts[0].text(parts[1])
	psIndex                    // parts[0][parts[1]]
	psOperator                 // text
	psList                     // parts joined by commas; text is what joins them for a program
	psSplat                    // @text
	psRedirect                 // text is the operator, parts[0] the file
	psExpression               // a row of terms and operators
	psCommand                  // text is & or . if there is one; parts are the name and arguments
	psPipeline                 // stages; text is the && or || before it
	psChain                    // pipelines
	psAssignment               // parts[0] text parts[1]
	psKeyword                  // text, with the groups and blocks that belong to it
)

type psParser struct {
	source string
	rest   string
	depth  int
	err    error
}

// psNormalizer maps the typographic quotes and dashes that PowerShell accepts
// to plain ones, and drops the carriage returns of line ends.
func psNormalizer() *strings.Replacer {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "‘", "'", "’", "'", "‚", "'", "‛", "'",
		"“", `"`, "”", `"`, "„", `"`, "–", "-", "—", "-", "―", "-", "\u00A0", " ")
}

func newPSParser(text string) *psParser {
	if strings.ContainsFunc(text, func(r rune) bool { return r == '\r' || r >= 0xA0 }) {
		text = psNormalizer().Replace(text)
	}
	return &psParser{source: text, rest: text}
}

func (p *psParser) fail(problem string) {
	if p.err == nil {
		p.err = fmt.Errorf("line %d: %s", 1+strings.Count(p.source[:len(p.source)-len(p.rest)], "\n"), problem)
	}
	p.rest = ""
}

// peek returns the next byte. The end of the text reads as the end of a line.
func (p *psParser) peek() byte {
	if p.rest == "" {
		return '\n'
	}
	return p.rest[0]
}

func (p *psParser) at(characters string) bool { return isAny(p.peek(), characters) }

func (p *psParser) eat(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *psParser) take(n int) (taken string) {
	n = min(n, len(p.rest))
	taken, p.rest = p.rest[:n], p.rest[n:]
	return taken
}

// until takes the text before the first of the characters.
func (p *psParser) until(characters string) string {
	if i := strings.IndexAny(p.rest, characters); i >= 0 {
		return p.take(i)
	}
	return p.take(len(p.rest))
}

// skip passes over spaces, comments, continued lines and the extra characters.
func (p *psParser) skip(extra string) {
	for p.rest != "" {
		switch {
		case p.at(" \t\f\v") || p.at(extra):
			p.take(1)
		case p.eat("`\n"):
		case p.eat("<#"):
			var closed bool
			if _, p.rest, closed = strings.Cut(p.rest, "#>"); !closed {
				p.fail("a <# comment is never closed")
			}
		case p.at("#"):
			p.until("\n")
		default:
			return
		}
	}
}

// descend counts a level of nesting; the caller decrements depth.
func (p *psParser) descend() {
	if p.depth++; p.depth > MaxDepth && p.err == nil {
		p.err, p.rest = ErrTooDeep, ""
	}
}

// next parses a top-level statement, if one is left.
func (p *psParser) next() (psNode, bool) {
	if p.skip("\n;"); p.at(")}") {
		p.fail("unexpected " + p.rest[:1])
	}
	if p.rest == "" {
		return psNode{}, false
	}
	node := p.advancing(p.statement)
	return node, p.err == nil
}

// advancing calls parse, and fails if that read nothing: no loop can then run forever.
func (p *psParser) advancing(parse func() psNode) psNode {
	before := len(p.rest)
	node := parse()
	if len(p.rest) == before && before > 0 {
		p.fail("unexpected " + p.rest[:1])
	}
	return node
}

// enclosed parses items up to the closing character.
func (p *psParser) enclosed(kind psKind, closing string, item func() psNode) psNode {
	node := psNode{kind: kind}
	p.descend()
	for p.skip("\n;"); !p.eat(closing) && p.err == nil; p.skip("\n;") {
		if p.rest == "" {
			p.fail("a closing " + closing + " is missing")
		}
		node.parts = append(node.parts, p.advancing(item))
	}
	p.depth--
	return node
}
