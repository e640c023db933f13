package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"

	"shellgate/internal/config"
)

// The last part of the commands page is the grammar, rendered. UPDATE_DOCS=1 writes it anew.
func TestCommandReferenceIsTheGrammar(t *testing.T) {
	const page, heading = "../docs/commands.md", "\n## Reference\n"
	var want strings.Builder
	for _, entry := range visibleCommands() {
		parser, err := entry.parser()
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&want, "\n### %s\n\n%s.\n\n```sh\nshellgate %s %s\n```\n", entry.name, entry.summary, entry.name, entry.example)
		if rows := referenceRows(parser.Model.Node, ""); len(rows) > 0 {
			fmt.Fprintf(&want, "\n| Argument | Meaning |\n|---|---|\n%s", strings.Join(rows, ""))
		}
	}
	introduction, got, _ := strings.Cut(readPage(t, page), heading)
	if os.Getenv("UPDATE_DOCS") != "" {
		if err := os.WriteFile(page, []byte(introduction+heading+want.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want.String(), got); diff != "" {
		t.Errorf("%s is out of date; run this test with UPDATE_DOCS=1 (-want +got):\n%s", page, diff)
	}
}

func referenceRows(node *kong.Node, prefix string) (rows []string) {
	add := func(argument, meaning string) {
		cells := strings.NewReplacer("|", `\|`)
		rows = append(rows, fmt.Sprintf("| `%s` | %s |\n", cells.Replace(prefix+argument), cells.Replace(meaning)))
	}
	for _, child := range node.Children {
		usage := []string{child.Name}
		for _, operand := range child.Positional {
			usage = append(usage, operand.Summary())
		}
		add(strings.Join(usage, " "), child.Help)
		rows = append(rows, referenceRows(&kong.Node{Flags: child.Flags}, child.Name+" ")...)
	}
	for _, operand := range node.Positional {
		add(operand.Summary(), operand.Help)
	}
	for _, flag := range node.Flags {
		if !flag.Hidden && flag.Name != "help" {
			add(flag.String(), flag.Help)
		}
	}
	return rows
}

func TestEachCommandAcceptsItsExample(t *testing.T) {
	for _, entry := range visibleCommands() {
		example, _, _ := strings.Cut(strings.ReplaceAll(entry.example, " > ", " < "), " < ")
		args, err := config.SplitCommand(example)
		if err != nil {
			t.Fatal(err)
		}
		call, err := entry.trace(args)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := bind(call); err != nil {
			t.Errorf("shellgate %s %s: %v", entry.name, entry.example, err)
		}
	}
}

func TestSettingsReferenceHasEachKeyAndDefault(t *testing.T) {
	var want, got []string
	for _, entry := range config.Defaults().Entries() {
		literal, err := config.Literal(entry.Value)
		if err != nil {
			t.Fatal(err)
		}
		want = append(want, fmt.Sprintf("`%s` = `%s`", entry.Key, literal))
	}
	_, tables, _ := strings.Cut(readPage(t, "../docs/settings.md"), "\n## General\n")
	for line := range strings.Lines(tables) {
		if cells := strings.Split(line, " | "); strings.HasPrefix(line, "| `") && len(cells) > 2 {
			got = append(got, cells[0][len("| "):]+" = "+cells[1])
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("docs/settings.md differs from the settings (-want +got):\n%s", diff)
	}
}

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
