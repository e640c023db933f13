package shell

import (
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"testing"

	"shellgate/internal/config"
)

func FuzzBash(f *testing.F)       { fuzzDialect(f, config.Bash) }
func FuzzCmd(f *testing.F)        { fuzzDialect(f, config.Cmd) }
func FuzzPowerShell(f *testing.F) { fuzzDialect(f, config.PowerShell) }

func fuzzDialect(f *testing.F, dialect config.Dialect) {
	for _, seed := range seeds(f, dialect) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkWalk(t, dialect, text) })
}

// seeds returns the scripts of the guard's verdict table.
func seeds(tb testing.TB, dialect config.Dialect) (scripts []string) {
	table, err := os.ReadFile("../testdata/verdicts/" + string(dialect) + ".txt")
	if err != nil {
		tb.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		if verdict, script, ok := strings.Cut(strings.TrimSpace(line), " "); ok && verdict != "#" && verdict != "ask:limit" {
			scripts = append(scripts, strings.ReplaceAll(script, "⏎", "\n"))
		}
	}
	return scripts
}

// checkWalk checks that any text is walked to its end, that it cannot hide a
// command on the line before it, and that every path comes out absolute.
func checkWalk(t *testing.T, dialect config.Dialect, text string) {
	system := &System{Windows: true, FoldsCase: true, Home: "Q:/home", Temp: "Q:/temp"}
	found := false
	gaps := Walk(t.Context(), system, Script{Dialect: dialect, Text: "marker\n" + text, Dir: "Q:/work"}, func(c *Command) {
		found = found || c.Name == "marker"
		c.Exports()
		for _, use := range c.Files {
			if !path.IsAbs(use.Path[len(Drive(use.Path)):]) && !strings.HasPrefix(use.Path, Unknown) {
				t.Errorf("%q: the path %q is not absolute", text, use.Path)
			}
		}
	})
	if !found && len(gaps) == 0 {
		t.Errorf("%q hides the command before it", text)
	}
}

// TestSplicedScripts is a short, repeatable fuzz run: pieces of the seeds, cut anywhere and joined.
func TestSplicedScripts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, dialect := range config.Dialects() {
		scripts := seeds(t, dialect)
		for range 5000 {
			var pieces []string
			for range 1 + random.IntN(4) {
				script := scripts[random.IntN(len(scripts))]
				cuts := []int{random.IntN(len(script) + 1), random.IntN(len(script) + 1), 0, len(script)}
				from, to := cuts[2*random.IntN(2)], cuts[1+2*random.IntN(2)]
				pieces = append(pieces, script[min(from, to):max(from, to)])
			}
			checkWalk(t, dialect, strings.Join(pieces, ""))
		}
	}
}
