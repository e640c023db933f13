package config

import (
	"fmt"
	"strings"

	"github.com/mattn/go-shellwords"
)

// SplitCommand splits a command from the settings into a program and its
// arguments. Quotes group words; a backslash is an ordinary character, so
// Windows paths stay whole. No shell is involved, and shell operators are refused.
func SplitCommand(command string) ([]string, error) {
	// go-shellwords takes a backslash for an escape, so it never gets to see one.
	const backslash = "\uE05C"
	parser := shellwords.NewParser()
	words, err := parser.Parse(strings.ReplaceAll(command, `\`, backslash))
	if err != nil {
		return nil, fmt.Errorf("%q has an unclosed quote or an unquoted parenthesis; quote each path that has spaces or parentheses", command)
	}
	if parser.Position >= 0 {
		return nil, fmt.Errorf("%q has a shell operator, but no shell runs it; put it in a script and name that", command)
	}
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, backslash, `\`)
	}
	return words, nil
}
