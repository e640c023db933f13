package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

// Each "$ " line of a console block is run, and must print what follows it; "..." stands for any text.
func TestReadmeExamplesPrintWhatTheyShow(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the examples show what Unix prints")
	}
	for _, readme := range glob(t, "../README*.md") {
		blocks := regexp.MustCompile("(?s)```console(\n.*?)\n```").FindAllStringSubmatch(readText(t, readme), -1)
		if len(blocks) == 0 {
			t.Errorf("%s has no example", readme)
		}
		for _, block := range blocks {
			dir := t.TempDir()
			for _, example := range strings.Split(block[1], "\n$ ")[1:] {
				script, shown, _ := strings.Cut(example, "\n")
				command := runCommand(t, "{ "+script+"; } 2>&1")
				command.Dir = dir
				output, _ := command.CombinedOutput() // an example may show a failure
				pattern := strings.ReplaceAll(regexp.QuoteMeta(shown), `\.\.\.`, ".*")
				if !regexp.MustCompile(`(?s)^` + pattern + `\n?$`).Match(output) {
					t.Errorf("%s: %s\nprinted:\n%s\nbut the page shows:\n%s", readme, script, output, shown)
				}
			}
		}
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	t.Parallel()
	for _, page := range slices.Concat(glob(t, "../*.md"), glob(t, "../docs/*.md")) {
		for _, link := range regexp.MustCompile(`\]\(([^:#)]*)#?([^:)]*)\)`).FindAllStringSubmatch(readText(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if link[2] != "" && !slices.Contains(anchors(readText(t, target)), link[2]) {
				t.Errorf("%s: %s has no heading #%s", page, target, link[2])
			}
		}
	}
}

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}
