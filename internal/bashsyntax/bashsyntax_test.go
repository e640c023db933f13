package bashsyntax

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

func TestNestingIsBounded(t *testing.T) {
	for open, shut := range map[string]string{"$(": ")", `"$(`: `)"`, "{ ": "; }", "if ": "; then :; fi", "${x:-": "}", "$((": "))"} {
		nested := func(depth int) string { return strings.Repeat(open, depth) + "x" + strings.Repeat(shut, depth) }
		if _, err := Parse(nested(200)); err != nil {
			t.Errorf("200 levels of %s: %v", open, err)
		}
		if _, err := Parse(nested(1_000_000)); !errors.Is(err, ErrTooDeep) {
			t.Errorf("a million levels of %s: %v", open, err)
		}
	}
}

func TestStatementsEndAfterAnError(t *testing.T) {
	var failures []error
	for _, err := range Statements("<<'0'&  \n1") {
		if failures = append(failures, err); err != nil {
			break
		}
	}
	if len(failures) == 0 || failures[len(failures)-1] == nil {
		t.Errorf("got %v; want an error last", failures)
	}
}

func TestWalkKeepsOrderAndSurvivesLongChains(t *testing.T) {
	words := func(script string) (words []string) {
		file, err := Parse(script)
		if err != nil {
			t.Fatal(err)
		}
		Walk(file, func(node syntax.Node) bool {
			if literal, ok := node.(*syntax.Lit); ok {
				words = append(words, literal.Value)
			}
			_, skipped := node.(*syntax.Subshell)
			return !skipped
		})
		return words
	}
	if got := words("a $(b) | c; (d); e"); !slices.Equal(got, []string{"a", "b", "c", "e"}) {
		t.Errorf("got %q", got)
	}
	if got := words(strings.Repeat("a && ", 100_000) + "b"); len(got) != 100_001 {
		t.Errorf("got %d words", len(got))
	}
}
