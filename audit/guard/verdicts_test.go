package guard_test

import (
	"os"
	"strings"
	"testing"

	"shellgate/audit/guard"
	"shellgate/discover/fakesystem"
	"shellgate/internal/config"
)

type verdictRow struct{ want, script string }

func verdictTable(t *testing.T, name string) (rows []verdictRow) {
	table, err := os.ReadFile("testdata/verdicts/" + name + ".txt")
	must(t, err)
	for line := range strings.Lines(string(table)) {
		if want, script, ok := strings.Cut(strings.TrimSpace(line), " "); ok && want != "#" {
			rows = append(rows, verdictRow{want, strings.ReplaceAll(script, "⏎", "\n")})
		}
	}
	return rows
}

func TestVerdicts(t *testing.T) {
	m := newMachine(t).withRepositories(t)
	var total, harmless int
	for _, dialect := range config.Dialects() {
		for _, row := range verdictTable(t, string(dialect)) {
			decision := m.Script(t.Context(), guard.Script{Dialect: dialect, Text: row.script})
			expect(t, string(dialect)+": "+row.script, decision, row.want)
			for _, reason := range decision.Reasons {
				if !strings.Contains(reason.Message, "; ") {
					t.Errorf("%s: the reason gives no next step: %s", row.script, reason.Message)
				}
			}
			if total++; row.want == "allow" {
				harmless++
			}
		}
	}
	if total < 300 || 2*harmless < total {
		t.Errorf("%d of %d scripts are harmless; keep the table as strict about false alarms as about misses", harmless, total)
	}
}

func TestVerdictsOnWindows(t *testing.T) {
	g := &guard.Guard{Settings: config.Defaults(), Machine: fakesystem.Files().Machine(`APPDATA=C:\Users\me\AppData\Roaming`)}
	g.Machine.Dir, g.Machine.Workspace = `D:\work\app`, `D:\work\app`
	g.Settings.Guard.NativeGit = config.NativeGitDeny
	for _, row := range verdictTable(t, "windows") {
		dialect, text, _ := strings.Cut(row.script, " ")
		script := guard.Script{Dialect: config.Dialect(strings.Trim(dialect, "?")), Text: text}
		expect(t, row.script, g.Script(t.Context(), script), row.want)
	}
}
