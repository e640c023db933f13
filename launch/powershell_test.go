package launch

import (
	"path/filepath"
	"strings"
	"testing"

	"shellgate/internal/config"
	"shellgate/internal/testprog"
)

// native returns PowerShell text that runs a stand-in.
func native(t *testing.T, args ...string) string { return "& " + testprog.Bash(t, args...) }

func TestPowerShellScriptsArriveWhole(t *testing.T) {
	testprog.Need(t, "pwsh")
	t.Parallel()
	fails := native(t, "exit", "9")
	checkTransport(t, config.PowerShell, []transportCase{
		{"empty", "", 0, ""},
		{"native exit code", fails, 9, ""},
		{"no stale exit code", fails + "; echo ok", 0, "ok\n"},
		{"failed cmdlet", "gi absent", 1, ""},
		{"failed cmdlet after a program", fails + "; gi absent", 1, ""},
		{"program after a failed cmdlet", "gi absent\n" + fails + " # comment", 9, ""},
		{"exit", "'a'; exit 5; 'b'", 5, "a\n"},
		{"throw", "'a'; throw 'oops'", 1, "a\n"},
		{"syntax error", "'a'; 'b' |", 1, ""},
		{"strict mode", "Set-StrictMode -Version Latest; gi absent", 1, ""},
		{"literals", `'天地人'.Length; 'a\\b "c" ’’'; ` + "\"`$x\"", 0, "3\na\\\\b \"c\" ’\n$x\n"},
		{"param and using", "using namespace System.Text\nparam($x = 2)\n[StringBuilder]::new('a').Length + $x", 0, "3\n"},
		{"named blocks", "begin { 'a' } end { 'b' }", 0, "a\nb\n"},
		{"table", "[pscustomobject]@{a=1}", 0, "\na\n-\n1\n\n"},
		{"program's bytes", native(t, "hex", "e4b8960a"), 0, "世\n"},
		{"empty stdin", native(t, "cat"), 0, ""},
		{"long", "'" + strings.Repeat("x", 300_000) + "'.Length", 0, "300000\n"},
	})
}

func TestPowerShellErrorsArePlainText(t *testing.T) {
	testprog.Need(t, "pwsh")
	t.Parallel()
	stderr := runIn(t, newTestLauncher(t), config.PowerShell, "Write-Progress a b; Write-Error oops").Stderr.Text
	if !strings.Contains(stderr, "oops") || strings.ContainsAny(stderr, "<\x1b") || strings.Contains(stderr, "__sg") {
		t.Errorf("stderr %q; want the message alone, with no XML or escapes", stderr)
	}
}

func TestPowerShellRunsInTheDirectory(t *testing.T) {
	testprog.Need(t, "pwsh")
	t.Parallel()
	l := withResident(t, newTestLauncher(t))
	dir := filepath.Dir(writeTestFile(t, filepath.Join(l.Machine.Dir, "[a] 世界", "f.txt"), "苹果"))
	script := Script{Dialect: config.PowerShell, Text: "Get-Content -LiteralPath f.txt; [IO.File]::ReadAllText('f.txt'); " + native(t, "pwd")}
	wantExit(t, l.Run(testContext(t), script, Options{Dir: dir}), 0, "苹果\n苹果\n"+dir+"\n")
	wantExit(t, runWarm(t, l, script, Options{Dir: dir}), 0, "苹果\n苹果\n"+dir+"\n")
}

func TestPowerShellStubSurvivesACommandLine(t *testing.T) {
	if strings.Contains(powerShellStub, `"`) || len(powerShellStub) > 8000 {
		t.Error("Windows PowerShell would drop its double quotes, or a runner cut it")
	}
}

func TestWindowsPowerShellGetsAHintForOperatorsThatItLacks(t *testing.T) {
	if hints := windowsPowerShellHints("echo a && echo b"); len(hints) != 1 || len(windowsPowerShellHints("echo a; echo b")) != 0 {
		t.Errorf("hints %q; want one, for && alone", hints)
	}
}
