package launch

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"shellgate/internal/config"
	"shellgate/internal/testprog"
)

type transportCase struct {
	name, script string
	code         int
	stdout       string
}

func bashCases() []transportCase {
	cases := []transportCase{
		{"empty", "", 0, ""},
		{"backslashes", `printf %s 'p\\q\\\\r'`, 0, `p\\q\\\\r`},
		{"quotes and globs", `printf '%s|' "a\"b" 'k{9}' "o'k" '*' '%PATH%' '!x'`, 0, `a"b|k{9}|o'k|*|%PATH%|!x|`},
		{"non-ASCII", `x=世界é; echo "$x ${#x}"`, 0, "世界é 3\n"},
		{"control bytes", "x='\x01\x7f\x01'; printf %s \"$x\"", 0, "\x01\x7f\x01"},
		{"bytes that are not UTF-8", "x='\xff\xe4'; LC_ALL=C; echo ${#x}", 0, "2\n"},
		{"leading dash", "-x 2>/dev/null; echo $?", 0, "127\n"},
		{"name and arguments", `echo "$0 $# ${#BASH_SOURCE[@]} $?"`, 0, "bash 0 0 0\n"},
		{"line numbers", "\n\necho $LINENO", 0, "3\n"},
		{"nothing of ours is left", `echo "${!__shellgate*}${__SHELLGATE_SCRIPT-}"`, 0, "\n"},
		{"trailing backslash", `echo a\`, 0, "a\\\n"},
		{"unterminated here-document", "while read -r x; do echo $x; done <<E\nERR trap\n", 0, "ERR trap\n"},
		{"exit code", "echo a; exit 42; echo b", 42, "a\n"},
		{"errexit", "set -e; echo a; false; echo b", 1, "a\n"},
		{"ERR trap", "trap 'echo trapped' ERR; false", 1, "trapped\n"},
		{"EXIT trap", "trap 'echo bye $?' EXIT; exit 3", 3, "bye 3\n"},
		{"late syntax error", "echo a\nif", 2, "a\n"},
		{"alias", "shopt -s expand_aliases\nalias hi='echo hi'\nhi", 0, "hi\n"},
		{"empty stdin", `read -r x; echo "$? [$x]"; [[ -p /dev/stdin ]] || echo no pipe`, 0, "1 []\nno pipe\n"},
		{"custom prompt", "PS1='> '; PROMPT_COMMAND='echo no'; echo x; exit 4", 4, "x\n"},
		{"late output", "exec > >(while read -r x; do echo \"got $x\"; done); echo a; exec >&-; wait $!", 0, "got a\n"},
	}
	for _, size := range []int{9_000, 40_000, 300_000} {
		cases = append(cases, transportCase{fmt.Sprint(size, " bytes"), "x=" + strings.Repeat("x", size) + "; echo ${#x}", 0, fmt.Sprintln(size)})
	}
	return cases
}

// awaitSpare waits until the next call will find a shell that is waiting.
func awaitSpare(t testing.TB, l *Launcher) (pid int) {
	t.Helper()
	testprog.Eventually(t, "a spare waits", func() bool {
		l.Resident.mutex.Lock()
		defer l.Resident.mutex.Unlock()
		if n := len(l.Resident.spares); n > 0 && l.Resident.starting == 0 {
			pid = l.Resident.spares[n-1].pid
		}
		return pid != 0
	})
	return pid
}

// runWarm fails the test unless a spare serves the call.
func runWarm(t testing.TB, l *Launcher, script Script, options Options) Result {
	t.Helper()
	spare := awaitSpare(t, l)
	process, err := l.Start(testContext(t), script, options)
	if err != nil {
		t.Fatal(err)
	}
	if process.Pid() != spare {
		t.Errorf("process %d served the call, not the spare %d", process.Pid(), spare)
	}
	return process.Wait()
}

// checkTransport runs each case cold and warm.
func checkTransport(t *testing.T, dialect config.Dialect, cases []transportCase) {
	t.Helper()
	cold, warm := newTestLauncher(t), withResident(t, newTestLauncher(t, "SHELLGATE_SHELL_DIALECT="+string(dialect)))
	warm.Warm()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			wantExit(t, runIn(t, cold, dialect, c.script), c.code, c.stdout)
			wantExit(t, runWarm(t, warm, Script{Text: c.script}, Options{}), c.code, c.stdout)
		})
	}
}

func TestBashScriptsArriveWhole(t *testing.T) {
	t.Parallel()
	checkTransport(t, config.Bash, bashCases())
}

func TestLargestScriptArrivesWhole(t *testing.T) {
	t.Parallel()
	const ending = "\necho END"
	line := "#" + strings.Repeat("x", 1022) + "\n"
	script := strings.Repeat(line, MaxScriptBytes/len(line))[:MaxScriptBytes-len(ending)] + ending
	l := newTestLauncher(t)
	wantExit(t, runBash(t, l, script), 0, "END\n")
	wantFailure(t, runBash(t, l, script+" "), "larger than 16 MiB", "put its data in a file")
}

// naiveBash runs bash as a simple launcher would.
func naiveBash(t *testing.T, l *Launcher, args ...string) (stdout string, code int) {
	t.Helper()
	c, _, err := l.shellCommand(config.Bash, "")
	if err != nil {
		t.Fatal(err)
	}
	var output bytes.Buffer
	naive := exec.CommandContext(testContext(t), c.path, args...)
	naive.Args[0], naive.Env, naive.Dir, naive.Stdout = c.argv[0], c.env.Entries(), c.dir, &output
	if err := naive.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return output.String(), naive.ProcessState.ExitCode()
}

func TestPlainDashCDamagesScriptsOnWindows(t *testing.T) {
	needWindows(t)
	l := newTestLauncher(t)
	if got, _ := naiveBash(t, l, "-c", `printf %s 'p\\q\\\\r'`); got == `p\\q\\\\r` {
		t.Error("backslashes arrived whole, so the transport's test proves nothing")
	}
	if got, _ := naiveBash(t, l, "-c", ": "+strings.Repeat("x", 9000)+"; echo END"); got == "END\n" {
		t.Error("a long script arrived whole, so the transport's test proves nothing")
	}
}

func randomScript(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	text := func() (text string) {
		for range random.IntN(8) {
			text += pick(`\`, `\\`, `"`, "$", "`", "%", "!", "^", "&", "*", "{a,b}", " ", "\t", "\n", "世", "é", "\x01", "nul", ">nul", "/c", "x")
		}
		return text
	}
	var script strings.Builder
	for range 1 + random.IntN(8) {
		script.WriteString(pick(
			"printf '%s|' '"+text()+"'",
			"v='"+text()+`'; echo "${#v}:$v"`,
			"while IFS= read -r line; do echo \"<$line>\"; done <<'END'\n"+text()+"\nEND\n:",
			"f() { echo $# $LINENO; return 3; }; f a b",
			"echo $? $LINENO $#",
			"false", "set -e", "set -o pipefail", "false && true", "! true", "( exit 5 )", "no_such_program", "exit 9", "return 4",
			"trap 'echo error $?' ERR", "trap 'echo exit $?' EXIT", "echo $((1/0))", "echo ${v:-unset}", "fi",
		) + pick("\n", "; ", " && ", " || ", "\n\n"))
	}
	return script.String() + pick("true", "false", "echo end\n")
}

// The stub is what carries a script on Windows, to a warm shell, and when it is long.
func TestRandomScriptsBehaveAsInPlainBash(t *testing.T) {
	t.Parallel()
	l := withResident(t, newTestLauncher(t))
	random, rounds := rand.New(rand.NewPCG(2027, 1)), 500
	if onWindows {
		rounds = 40
	}
	for range rounds {
		script := randomScript(random)
		args := []string{"-c", script}
		if onWindows { // where only a file can carry it
			args = []string{writeTestFile(t, filepath.Join(l.Machine.Dir, "script.sh"), script)}
		}
		stdout, code := naiveBash(t, l, args...)
		if wantExit(t, runBash(t, l, script), code, stdout); t.Failed() {
			t.Fatalf("script:\n%s", script)
		}
	}
}

func TestDiagnosticsNameNoTemporaryFile(t *testing.T) {
	t.Parallel()
	for _, l := range []*Launcher{newTestLauncher(t), withResident(t, newTestLauncher(t))} {
		if got, want := runBash(t, l, "true\nno_such_program").Stderr.Text, "no_such_program: command not found\n"; !strings.HasPrefix(got, "bash: line ") || !strings.HasSuffix(got, want) {
			t.Errorf("stderr %q; want bash's own prefix, and %q", got, want)
		}
	}
}

func TestScriptFilesAreRemoved(t *testing.T) {
	needWindows(t)
	l := newTestLauncher(t)
	wantExit(t, runBash(t, l, "true"), 0, "")
	wantExit(t, runIn(t, l, config.Cmd, "rem"), 0, "")
	if left, err := os.ReadDir(filepath.Join(l.Settings.Paths.Cache, scriptFolder)); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestCRLFIsLeftToTheShell(t *testing.T) {
	t.Parallel()
	l := newTestLauncher(t)
	const script = "set -e\r\necho ok\r\n"
	stdout, code := naiveBash(t, l, writeTestFile(t, filepath.Join(l.Machine.Dir, "crlf.sh"), script))
	wantExit(t, runBash(t, l, script), code, strings.ReplaceAll(stdout, "\r\n", "\n"))
}

func TestLoginProfileIsOptIn(t *testing.T) {
	t.Parallel()
	l := newTestLauncher(t)
	writeTestFile(t, filepath.Join(l.Machine.Home(), ".bash_profile"), "echo profile\n")
	wantExit(t, runBash(t, l, "echo x"), 0, "x\n")
	l.Settings.Shell.Login = true
	if result := runBash(t, l, "echo x"); !strings.HasSuffix(result.Stdout.Text, "profile\nx\n") {
		t.Errorf("stdout %q, stderr %q; want the profile's output first", result.Stdout.Text, result.Stderr.Text)
	}
}

func TestStartUpFilesRunInTheCallsDirectory(t *testing.T) {
	t.Parallel()
	files := t.TempDir()
	writeTestFile(t, filepath.Join(files, "env.sh"), "read -r fromEnv <.nvmrc\n")
	l := withResident(t, newTestLauncher(t, "FILES="+filepath.ToSlash(files), "BASH_ENV=$FILES/env.sh"))
	l.Settings.Shell.InitScript = writeTestFile(t, filepath.Join(files, "init's.sh"), "read -r fromInit <.nvmrc\n")
	writeTestFile(t, filepath.Join(l.Machine.Dir, ".nvmrc"), "22\n")
	const script, want = `echo "$fromEnv $fromInit $BASH_ENV"`, "22 22 $FILES/env.sh\n"
	wantExit(t, runBash(t, l, script), 0, want)
	wantExit(t, runWarm(t, l, Script{Text: script}, Options{}), 0, want)

	l.Settings.Shell.InitScript += ".gone"
	wantFailure(t, runBash(t, l, "true"), "shell.init_script", "correct or unset it")
}

func TestNulByteIsRefused(t *testing.T) {
	wantFailure(t, runBash(t, newTestLauncher(t), "echo a\necho \x00"), "NUL byte on line 2", "escape")
}
