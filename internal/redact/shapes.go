package redact

import "strings"

// span is a range of bytes in the text being masked.
type span struct{ start, end int }

// secretAt finds the secret, if any, that the text at offset announces.
func secretAt(text string, offset int) (span, bool) {
	rest := text[offset:]
	var secret span
	switch {
	case strings.HasPrefix(rest, "://"):
		secret = urlCredential(rest)
	case strings.HasPrefix(rest, keyHeader):
		secret = privateKey(rest)
	case !isAlphanumeric(rest[0]) && rest[0] != '-':
	case offset > 0 && isAlphanumeric(text[offset-1]):
	default:
		secret = token(rest)
		if secret == (span{}) && (offset == 0 || !isNameByte(text[offset-1])) {
			secret = namedValue(rest)
		}
	}
	return span{offset + secret.start, offset + secret.end}, secret.end > secret.start
}

// minTokenLength is the length below which a word is not taken for a token.
const minTokenLength = 16

// token finds the random part of a token that names its issuer.
func token(text string) span {
	for _, prefix := range [...]string{
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "gldt-", "glrt-",
		"sk-", "sk_live_", "sk_test_", "rk_live_", "xoxb-", "xoxp-", "xoxa-", "xapp-",
		"AKIA", "ASIA", "AIza", "ya29.", "pypi-Ag", "dckr_pat_", "eyJ",
	} {
		if text[0] == prefix[0] && strings.HasPrefix(text, prefix) {
			return longRun(text, len(prefix), isNameByte)
		}
	}
	// These also begin ordinary names, such as npm_config_user_agent.
	for _, prefix := range [...]string{"npm_", "hf_"} {
		if strings.HasPrefix(text, prefix) {
			return longRun(text, len(prefix), isAlphanumeric)
		}
	}
	return span{}
}

func longRun(text string, start int, member func(byte) bool) span {
	if end := skip(text, start, member); end-start >= minTokenLength {
		return span{start, end}
	}
	return span{}
}

// urlCredential finds the password, or a token in place of the user's name, in
// text that starts with "://".
func urlCredential(text string) span {
	const start = len("://")
	end := start
	for end < len(text) && !isSpace(text[end]) && text[end] != '"' && !strings.HasPrefix(text[end:], "://") {
		end++
	}
	address := text[start:end]
	authority, _, _ := strings.Cut(address, "/")
	at := strings.LastIndexByte(authority, '@')
	colon := strings.IndexByte(authority, ':')
	if at < 0 && colon >= 0 && authority[0] != '[' && skip(authority, colon+1, isDigit) < len(authority) {
		at = strings.IndexByte(address, '@') // not a port, so a password with a slash in it
	}
	user := at
	if colon >= 0 {
		user = min(at, colon)
	}
	switch {
	case user >= 2*minTokenLength, user == at && user >= minTokenLength:
		return span{start, start + at}
	case user < at:
		return span{start + colon + 1, start + at}
	}
	return span{}
}

const keyHeader = "PRIVATE KEY-----"

// privateKey finds the body of a PEM block in text that starts with keyHeader.
func privateKey(text string) span {
	end := skip(text, len(keyHeader), func(c byte) bool {
		return isAlphanumeric(c) || isSpace(c) || strings.IndexByte(`+/=\`, c) >= 0
	})
	if !strings.HasPrefix(text[end:], "-----END") && end < len(text) {
		return span{}
	}
	return span{len(keyHeader), end}
}

// namedValue finds the value in NAME=value, --name value, "name": "value" or
// Name: value when the name that text starts with is that of a secret.
func namedValue(text string) span {
	end := skip(text, 0, isNameByte)
	name := text[:end]
	switch {
	case name == "-u" || name == "--user" || name == "--proxy-user":
		return passwordAt(text, skip(text, end, isSeparator))
	case name == "Bearer":
		return longRun(text, skip(text, end, isSpace), isCredentialByte)
	case hasSuffixFold(name, "authorization"):
		return authorization(text, end)
	case !isSecretName(name):
		return span{}
	}
	isFlag, isHeader := name[0] == '-', strings.Contains(name, "-")
	rest := text[end:]
	switch {
	case strings.HasPrefix(rest, "="), strings.HasPrefix(rest, " ="), strings.HasPrefix(rest, `":`),
		isHeader && strings.HasPrefix(rest, ":"),
		isFlag && strings.HasPrefix(rest, " ") && !strings.HasPrefix(rest, " -"):
		if rest[0] == '"' {
			end++
		}
		return valueAt(text, skip(text, end, isSeparator))
	}
	return span{}
}

func isSecretName(name string) bool {
	for _, suffix := range [...]string{
		"password", "passwd", "passphrase", "_pass", "_pwd", "token", "secret", "apikey", "_auth",
		"api_key", "api-key", "access_key", "access-key", "secret_key", "secret-key", "private_key",
	} {
		if hasSuffixFold(name, suffix) {
			return true
		}
	}
	return false
}

// authorization finds the credentials of a header whose name ends at offset.
func authorization(text string, offset int) span {
	start := skip(text, offset, func(c byte) bool { return isSeparator(c) || c == '"' || c == '\'' })
	if !strings.ContainsAny(text[offset:start], ":=") {
		return span{}
	}
	if scheme := skip(text, start, isLetter); strings.HasPrefix(text[scheme:], " ") && scheme-start < minTokenLength {
		start = scheme + 1
	}
	return span{start, skip(text, start, isCredentialByte)}
}

// passwordAt finds the password of user:password, and passes over uid:gid.
func passwordAt(text string, start int) span {
	colon := skip(text, start, func(c byte) bool { return isNameByte(c) || strings.IndexByte(`@\"'`, c) >= 0 })
	if !strings.HasPrefix(text[colon:], ":") || skip(text, start, isDigit) == colon {
		return span{}
	}
	return span{colon + 1, valueAt(text, start).end}
}

// valueAt finds the shell word at start, without its quotes. A variable is no
// secret, and a command substitution must stay in view: the word ends there.
func valueAt(text string, start int) span {
	stops := " \t\r\n\"'`;&|<>()"
	if start < len(text) && (text[start] == '"' || text[start] == '\'') {
		stops = text[start:start+1] + "\r\n`"
		start++
	}
	end := start
	for end < len(text) && strings.IndexByte(stops, text[end]) < 0 && !strings.HasPrefix(text[end:], "$(") {
		end++
	}
	if strings.HasPrefix(text[start:end], "$") && skip(text, start+1, isVariableByte) >= end {
		return span{}
	}
	return span{start, end}
}

// skip returns the offset of the first byte from start on that is no member.
func skip(text string, start int, member func(byte) bool) int {
	for start < len(text) && member(text[start]) {
		start++
	}
	return start
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}

func isDigit(c byte) bool          { return '0' <= c && c <= '9' }
func isLetter(c byte) bool         { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isAlphanumeric(c byte) bool   { return isLetter(c) || isDigit(c) }
func isSpace(c byte) bool          { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }
func isSeparator(c byte) bool      { return c == ' ' || c == ':' || c == '=' }
func isNameByte(c byte) bool       { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }
func isVariableByte(c byte) bool   { return isAlphanumeric(c) || strings.IndexByte("_{}:", c) >= 0 }
func isCredentialByte(c byte) bool { return isNameByte(c) || strings.IndexByte("+/=~", c) >= 0 }
