// Package redact makes untrusted text safe to show and to store.
//
// The scanners are written by hand because they run on every call: compiling
// the equivalent regular expressions takes longer than writing the log.
package redact

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mask stands in for a secret.
const Mask = "***"

// Secrets masks the credentials that it recognises in text: passwords in URLs,
// tokens of well-known shapes, private keys, and the values of variables, flags
// and headers that are named like secrets. It takes linear time.
func Secrets(text string) string {
	return maskUpTo(text, math.MaxInt)
}

// Excerpt returns the first limit characters of Secrets(text), followed by an
// ellipsis if there are more. Masking comes first, so the cut never exposes
// part of a secret, and text far past the cut is not read.
func Excerpt(text string, limit int) string {
	masked := maskUpTo(text, (limit+1)*utf8.UTFMax)
	for offset := range masked {
		if limit == 0 {
			return masked[:offset] + "…"
		}
		limit--
	}
	return masked
}

// maskUpTo masks text until the result is at least size bytes long.
func maskUpTo(text string, size int) string {
	var out strings.Builder
	copied, at := 0, 0
	for at < len(text) && out.Len()+at-copied < size {
		secret, found := secretAt(text, at)
		if !found {
			at++
			continue
		}
		out.WriteString(text[copied:secret.start])
		out.WriteString(Mask)
		copied, at = secret.end, secret.end
	}
	if copied == 0 {
		return text[:at]
	}
	out.WriteString(text[copied:at])
	return out.String()
}

// Printable returns text as one line that cannot steer a terminal. Control
// characters, invisible formatting characters and invalid bytes become Go
// escapes such as \n, \x1b and \u202e; everything else is kept.
func Printable(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			out.WriteString(text[:size])
		} else {
			quoted := strconv.QuoteToASCII(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return out.String()
}
