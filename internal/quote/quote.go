// Package quote writes text as literal words of a shell's language.
package quote

import (
	"path/filepath"
	"strings"
)

// Bash returns the words for any POSIX shell, with a space between them.
func Bash(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// BashPath is Bash for a path of this system. Git Bash gets forward slashes.
func BashPath(path string) string { return Bash(filepath.ToSlash(path)) }

// PowerShellQuotes all end a single-quoted string, unless they are doubled.
const PowerShellQuotes = "'‘’‚‛"

// PowerShell returns text as a string in which nothing is expanded.
func PowerShell(text string) string {
	for _, mark := range PowerShellQuotes {
		text = strings.ReplaceAll(text, string(mark), string(mark)+string(mark))
	}
	return "'" + text + "'"
}
