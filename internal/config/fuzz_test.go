package config

import (
	"maps"
	"testing"
)

// An edit of any settings file is refused, or changes that setting alone.
func FuzzEditKeepsOtherSettings(f *testing.F) {
	for _, text := range []string{
		"", "# note\r\n[run]\r\ntimeout = '1s' # why\r\n", "run.grace = '1s'\n[shell]\nextra_path = [\n'a', # b\n]", "run = {grace = '1s'}",
	} {
		f.Add([]byte(text))
	}
	const name = "run.timeout"
	values := func(doc *document) map[string]string {
		literals := map[string]string{}
		for _, given := range doc.assignments() {
			literals[given.name], _ = Literal(given.value)
		}
		return literals
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		doc, err := parseDocument("config.toml", text)
		if err != nil || Defaults().apply(doc.assignments()) != nil {
			return
		}
		edited, err := doc.with(name, "'7s'")
		if err != nil {
			return
		}
		want := values(doc)
		want[name] = "'7s'"
		if got := values(edited); !maps.Equal(got, want) {
			t.Errorf("%q became %q: %v", text, edited.text, got)
		}
	})
}
