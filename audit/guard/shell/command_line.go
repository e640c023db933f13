package shell

import "strings"

// windowsLine joins arguments into a Windows command line. Git Bash escapes
// the quotes inside an argument; PowerShell, when it calls cmd, does not.
func windowsLine(args []string, escapeQuotes bool) string {
	words := make([]string, len(args))
	for i, arg := range args {
		if words[i] = arg; escapeQuotes {
			words[i] = strings.ReplaceAll(arg, `"`, `\"`)
		}
		if arg == "" || strings.ContainsAny(arg, " \t") {
			words[i] = `"` + words[i] + `"`
		}
	}
	return strings.Join(words, " ")
}

// windowsArguments splits a command line as a Windows program does.
func windowsArguments(line string) []string {
	var s splitter
	quoted := false
	for i := 0; i < len(line); i++ {
		slashes := len(line[i:]) - len(strings.TrimLeft(line[i:], `\`))
		switch c := line[i]; {
		case slashes > 0 && strings.HasPrefix(line[i+slashes:], `"`):
			s.add(line[i:i+slashes/2] + `"`[:slashes%2])
			i += slashes - 1 + slashes%2
		case slashes > 0:
			s.add(line[i : i+slashes])
			i += slashes - 1
		case c == '"' && quoted && strings.HasPrefix(line[i+1:], `"`):
			s.add(`"`)
			i++
		case c == '"':
			quoted = !quoted
			s.add("")
		case !quoted && (c == ' ' || c == '\t'):
			s.end()
		default:
			s.add(line[i : i+1])
		}
	}
	s.end()
	return s.fields
}
