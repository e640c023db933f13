// Package bashsyntax parses bash with a bound on nesting. The underlying parser
// has none, and a stack overflow cannot be recovered from.
package bashsyntax

import (
	"errors"
	"iter"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// ErrTooDeep reports a script that nests further than can be followed safely.
var ErrTooDeep = errors.New("the script nests too deeply")

// maxFrames admits 200 levels of any construct, and keeps the stack to a few MiB.
const maxFrames = 6000

// Parse parses a whole script.
func Parse(script string) (*syntax.File, error) {
	return newParser().Parse(newBoundedReader(script), "")
}

// Statements yields a script's top-level statements one at a time, so that a
// long script's tree need not be held in memory. It ends after an error. A
// statement's here-documents are filled in only once its line has been parsed.
func Statements(script string) iter.Seq2[*syntax.Stmt, error] {
	return func(yield func(*syntax.Stmt, error) bool) {
		wanted := true // the parser may go on after an error, even when told to stop
		newParser().StmtsSeq(newBoundedReader(script))(func(statement *syntax.Stmt, err error) bool {
			wanted = wanted && yield(statement, err) && err == nil
			return wanted
		})
	}
}

func newParser() *syntax.Parser {
	return syntax.NewParser(syntax.Variant(syntax.LangBash))
}

// boundedReader fails once its caller's stack is too deep. The parser refills
// 1 KiB at a time, so it cannot descend far between two checks.
type boundedReader struct{ text *strings.Reader }

func newBoundedReader(script string) boundedReader {
	return boundedReader{strings.NewReader(script)}
}

func (r boundedReader) Read(buffer []byte) (int, error) {
	var frame [1]uintptr
	if runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, ErrTooDeep
	}
	return r.text.Read(buffer)
}

// Walk calls visit for root and each node below it, parents first and in source
// order, skipping the children of a node for which visit returns false. Unlike
// syntax.Walk it does not recurse, so a long && chain costs no stack.
func Walk(root syntax.Node, visit func(syntax.Node) bool) {
	pending := []syntax.Node{root}
	var parent syntax.Node
	collect := func(node syntax.Node) bool {
		if node != nil && node != parent {
			pending = append(pending, node)
		}
		return node == parent
	}
	for len(pending) > 0 {
		last := len(pending) - 1
		parent, pending = pending[last], pending[:last]
		if visit(parent) {
			syntax.Walk(parent, collect)
			slices.Reverse(pending[last:])
		}
	}
}
