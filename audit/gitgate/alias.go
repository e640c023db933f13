package gitgate

import (
	"strings"

	"shellgate/audit"
	"shellgate/internal/wordlist"
)

// isFreeName reports whether git would look for an alias of this name: its own
// commands come first, and then programs called git-NAME.
func (p *plan) isFreeName(command string) bool {
	_, offered := findOperation(command)
	_, hasVerbs := defaultVerb(command)
	if offered || hasVerbs || withheld(command) != nil || wordlist.Has(otherCommands, strings.ToLower(command)) || strings.ContainsAny(command, `/\`) {
		return false
	}
	_, err := p.machine.Program("git-"+command, p.settings.Shell)
	return err != nil
}

// expandAlias splits an alias into words by git's rules.
func expandAlias(alias audit.Entry) ([]string, error) {
	if strings.HasPrefix(alias.Value, "!") {
		refuse := unknownf // the user may have good reason for an alias of their own
		if alias.Scope == audit.ScopeCommand {
			refuse = refusef
		}
		return nil, refuse("%s is a shell command (%s); run that command itself", alias.Key, alias.Value)
	}
	var words []string
	var word []byte
	var open byte
	text := strings.TrimSpace(alias.Value)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case open == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			words, word = append(words, string(word)), nil
			i = len(text) - len(strings.TrimLeft(text[i:], " \t\r\n")) - 1
		case open == 0 && (c == '\'' || c == '"'):
			open = c
		case c == open:
			open = 0
		case c == '\\' && open != '\'' && i+1 < len(text):
			i++
			word = append(word, text[i])
		default:
			word = append(word, c)
		}
	}
	if open != 0 {
		return nil, unknownf("%s has an unclosed quote; run the command that it stands for", alias.Key)
	}
	return append(words, string(word)), nil
}
