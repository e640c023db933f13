package shell

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"shellgate/internal/config"
)

// A generator writes scripts that reach git through random layers of syntax.
//
// In its templates §CMD§ is a nested script, §TEXT§ is one in quotes, §FILE§ one
// in a file, and §ENCODED§ one for -EncodedCommand. ID is a word that no other
// template gets.
type generator struct {
	t      *testing.T
	random *rand.Rand
	dir    string
	count  int
	saved  []string
	syntax dialectSyntax
}

type dialectSyntax struct {
	dialect       config.Dialect
	extension     string
	depth         int // the most layers around a call
	calls, layers []string
	quote         func(string) string
}

func (g *generator) script(depth int) string {
	templates := g.syntax.layers
	if depth == 0 {
		templates = g.syntax.calls
	}
	g.count++
	text := strings.ReplaceAll(templates[g.random.IntN(len(templates))], "ID", fmt.Sprint("n", g.count))
	inner := func() string { return g.script(g.random.IntN(depth)) }
	var b strings.Builder
	for piece := range strings.SplitSeq(text, "§") {
		switch piece {
		case "CMD":
			piece = inner()
		case "TEXT":
			piece = g.syntax.quote(inner())
		case "FILE":
			piece = "." + string(filepath.Separator) + g.save(inner())
		case "ENCODED":
			wide, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(inner())
			if err != nil {
				g.t.Fatal(err)
			}
			piece = base64.StdEncoding.EncodeToString([]byte(wide))
		}
		b.WriteString(piece)
	}
	return b.String()
}

func (g *generator) save(text string) (name string) {
	g.count++
	g.saved = append(g.saved, text)
	name = fmt.Sprint("s", g.count, g.syntax.extension)
	if g.syntax.dialect == config.Cmd {
		text = strings.ReplaceAll(text+"\n", "\n", "\r\n")
	}
	writeProgram(g.t, filepath.Join(g.dir, name), text+"\n")
	return name
}

// source returns the script that makes a call.
func (g *generator) source(call string) string {
	id := regexp.MustCompile(`n\d+`).FindString(call)
	return g.saved[max(0, slices.IndexFunc(g.saved, regexp.MustCompile(id+`(\D|$)`).MatchString))]
}

func writeProgram(t *testing.T, file, text string) {
	if err := os.WriteFile(file, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}
