package mcp

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"shellgate/internal/environ"
)

// maxNamedSecrets bounds the note on withheld variables.
const maxNamedSecrets = 12

// withholdSecrets returns env without the variables that are named like secrets, and their names.
func withholdSecrets(env environ.Env, keep []string) (rest environ.Env, withheld []string) {
	rest = env.Filter(func(name, value string) bool {
		if value == "" || !namesSecret(name) || env.Listed(name, keep) {
			return true
		}
		withheld = append(withheld, name)
		return false
	})
	slices.Sort(withheld)
	return rest, withheld
}

// namesSecret goes by whole words, so API_KEY and npm_config__authToken are secrets and
// KEYBOARD is not. Nor is a variable that only says where a secret is kept.
func namesSecret(name string) bool {
	words := nameWords(name)
	if len(words) == 0 || name == "PWD" || name == "GOOGLE_APPLICATION_CREDENTIALS" || strings.HasPrefix(strings.ToUpper(name), "GIT_CONFIG_KEY_") {
		return false
	}
	switch words[len(words)-1] {
	case "FILE", "PATH", "DIR", "SOCK", "HELPER", "STORE":
		return false
	case "AUTH", "PAT":
		return true
	}
	return slices.ContainsFunc(words, isSecretWord)
}

func isSecretWord(word string) bool {
	switch word {
	case "KEY", "APIKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY", "SECRETS", "PASS", "SSHPASS", "PWD", "CREDENTIAL", "CREDENTIALS":
		return true
	}
	// These are run together with what they belong to, as in PGPASSWORD.
	return slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE"}, func(ending string) bool {
		return strings.HasSuffix(word, ending)
	})
}

// nameWords splits a name at what is not a letter and at camel humps, in upper case.
func nameWords(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if !unicode.IsLetter(r) || unicode.IsLower(previous) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		if unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToUpper(r))
		}
		previous = r
	}
	return strings.Fields(spaced.String())
}

// withheldNote tells the model why a command may have failed.
func withheldNote(withheld []string) string {
	names := strings.Join(withheld[:min(len(withheld), maxNamedSecrets)], ", ")
	if more := len(withheld) - maxNamedSecrets; more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	return "withheld as secrets: " + names + "; if the command needs one, the user can add it to run.keep_env"
}
