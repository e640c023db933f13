package wordlist

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestHasAgreesWithSplitting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list, word := rapid.StringMatching(`[ab ]{0,12}`).Draw(t, "list"), rapid.StringMatching(`[ab ]{0,3}`).Draw(t, "word")
		if got, want := Has(list, word), slices.Contains(strings.Fields(list), word); got != want {
			t.Fatalf("Has(%q, %q) = %t", list, word, got)
		}
	})
}
