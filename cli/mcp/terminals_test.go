package mcp_test

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"shellgate/internal/testprog"
)

type terminal struct {
	*session
	id string
}

func (s *session) openTerminal(shell string) terminal {
	s.t.Helper()
	return terminal{s, s.must("terminal_open", args{"shell": shell}).TerminalID}
}

// readUntil sends something, and reads on until the replies so far satisfy done.
func (t terminal) readUntil(arguments args, done func(reply) bool) reply {
	t.t.Helper()
	arguments["terminal_id"] = t.id
	r := t.must("terminal_send", arguments)
	defer func() {
		if t.t.Failed() && !done(r) {
			t.t.Logf("after %v the terminal said %q", arguments, r.Output)
		}
	}()
	testprog.Eventually(t.t, "the terminal has answered", func() bool {
		if !done(r) {
			finishedLines := r.Output[:strings.LastIndex(r.Output, "\n")+1]
			r = t.must("terminal_send", args{"terminal_id": t.id, "timeout_ms": 1000})
			r.Output = finishedLines + r.Output
		}
		return done(r)
	})
	return r
}

func hasEnded(r reply) bool { return r.Status != "running" }

// send returns when the command has ended.
func (t terminal) send(input string) reply {
	t.t.Helper()
	return t.readUntil(args{"input": input}, hasEnded)
}

// converse returns when a running program has printed want.
func (t terminal) converse(input, want string) {
	t.t.Helper()
	r := t.readUntil(args{"input": input}, func(r reply) bool { return hasEnded(r) || strings.Contains(r.Output, want) })
	equal(t.t, "the status after "+input, r.Status, "running")
	contains(t.t, r.Output, want)
}

// A step is a command with the output and the exit code that it must give.
type step struct {
	input, output string
	exitCode      int
}

func (t terminal) play(steps ...step) {
	t.t.Helper()
	for _, step := range steps {
		r := t.send(step.input)
		if r.Status != "done" || r.Output != step.output || *r.ExitCode != step.exitCode {
			t.t.Errorf("%.200s: %s with %.300q, want %.300q and exit code %d", step.input, r.Status, r.text, step.output, step.exitCode)
		}
	}
}

func TestBashTerminal(t *testing.T) {
	s := connect(t, setup{})
	writeFile(t, s.path("sub 中/marker"), "")
	terminal := s.openTerminal("bash")
	terminal.play(
		step{`cd "sub 中"; plain=1; export EXPORTED=2; f() { echo "f $1"; }`, "", 0},
		step{`echo * $plain; f x; ` + testprog.Bash(t, "env", "EXPORTED"), "marker 1\nf x\nEXPORTED=2\n", 0},
		step{`[ -t 0 ] && [ -t 1 ] && echo a terminal`, "a terminal\n", 0},
		step{`echo err >&2; (exit 7)`, "err\n", 7},
		step{`echo $?`, "7\n", 0},
		step{`printf 'no newline'`, "no newline\n", 0},
		step{`printf 'a\n\n\n  b\n\n'`, "a\n\n\n  b\n\n", 0},
		step{`printf '\e[31mred\e[0m\n10%%\r100%%\n'`, "red\n100%\n", 0},
		step{`printf 'a file that asks for the cursor\e[6n\n'`, "a file that asks for the cursor\n", 0},
		step{"for i in 1 2\ndo\n\techo \"$i!x\"\ndone", "1!x\n2!x\n", 0},
		step{"long=" + strings.Repeat("x", 100000) + "; echo ${#long}", "100000\n", 0},
		step{"", "", 0},
		step{`PS1='$ ' PS0=before; PROMPT_COMMAND='PS1=other'; (exit 3)`, "", 3},
		step{`unset PROMPT_COMMAND PS1; shopt -u promptvars`, "", 0},
		step{`set -o vi; readonly status`, "", 0},
		step{`exec 4>&2 2>/dev/null; (exit 4)`, "", 4},
		step{`echo lost >&2; exec 2>&4; echo back >&2`, "back\n", 0},
		step{`echo "$ SG12345678:0:/:SG12345678"; false`, "$ SG12345678:0:/:SG12345678\n", 1},
	)
	equal(t, "the directory", terminal.send(":").Workdir, s.path("sub 中"))
	equal(t, "the text", terminal.send("echo a; (exit 2)").text, "a\n[exit code: 2]")

	deep := strings.Repeat("d", 240-len(s.dir))
	writeFile(t, s.path(deep+"/marker"), "")
	equal(t, "a directory that folds the prompt", terminal.send("cd ../"+deep).Workdir, s.path(deep))

	equal(t, "exit", terminal.send("exit 5").Status, "closed")
	contains(t, s.call("terminal_send", args{"terminal_id": terminal.id}).text, "there is no terminal")
}

func TestGitBashTerminalBehavesAsRunDoes(t *testing.T) {
	if runtime.GOOS != "windows" {
		t.Skip("only Git Bash rewrites switches and nul")
	}
	connect(t, setup{}).openTerminal("bash").play(step{"cmd /c exit 7", "", 7}, step{"echo x >nul; echo *", "*\n", 0})
}

func TestTerminalRunsTheInitScript(t *testing.T) {
	login, want := true, "1 2\n"
	if testprog.UnderWine() { // where a terminal now and then stalls in MSYS's own login profile
		login, want = false, "2\n"
	}
	u := newUser(t, setup{})
	u.configure(fmt.Sprintf("[shell]\nlogin = %t\ninit_script = '%s'", login, u.path("init.sh")))
	writeFile(t, filepath.Join(u.home, ".bash_profile"), "echo welcome; FROM_PROFILE=1 PS1='> ' PROMPT_COMMAND=:")
	writeFile(t, u.path("init.sh"), "FROM_INIT=2")
	s := u.connect(setup{})
	s.openTerminal("bash").play(step{"echo $FROM_PROFILE $FROM_INIT", want, 0})

	writeFile(t, u.path("init.sh"), "echo broken; exit 1")
	contains(t, s.call("terminal_open", nil).text, "exited at once", "broken")
}

func TestCmdTerminal(t *testing.T) {
	if runtime.GOOS != "windows" {
		t.Skip("cmd exists only on Windows")
	}
	s := connect(t, setup{})
	writeFile(t, s.path("sub dir/marker"), "")
	terminal := s.openTerminal("cmd")
	terminal.play(
		step{"cd \"sub dir\"\nset KEPT=1", "", 0},
		step{"for %%i in (*) do echo %%i %KEPT%", "marker 1\n", 0},
		step{"cmd /c exit 7", "", 7},
		step{"echo ok", "ok\n", 0},
		step{"prompt $G\nexit /b 3", "", 3},
	)
	terminal.converse("set /p NAME=Name? \necho hello %NAME%", "Name?")
	last := terminal.send("you")
	contains(t, last.Output, "hello you\n")
	equal(t, "the directory", last.Workdir, s.path("sub dir"))
}

func TestPowerShellTerminal(t *testing.T) {
	testprog.Need(t, "pwsh")
	s := connect(t, setup{})
	writeFile(t, s.path("sub 中/marker"), "")
	terminal := s.openTerminal("pwsh")
	terminal.play(
		step{`cd 'sub 中'; $kept = '中文'`, "", 0},
		step{"if ($kept) {\n  \"$kept $((Get-ChildItem).Name)\"\n}", "中文 marker\n", 0},
		step{"& " + testprog.Bash(t, "exit", "7"), "", 7},
		step{`"ok $LASTEXITCODE" # comment`, "ok 7\n", 0},
		step{`function prompt { '> ' }; exit 3`, "", 3},
	)
	for _, failing := range []string{"Get-Item missing", "throw 'thrown'"} {
		equal(t, "the exit code of "+failing, *terminal.send(failing).ExitCode, 1)
	}
	terminal.converse(`"hello " + (Read-Host 'Name')`, "Name:")
	last := terminal.send("you")
	equal(t, "the answer's output", last.Output, "Name: you\nhello you\n")
	equal(t, "the directory", last.Workdir, s.path("sub 中"))

	terminal.converse(`Write-Host -NoNewline asleep; Start-Sleep 100`, "asleep")
	equal(t, "whether Ctrl-C counts as failure", *terminal.readUntil(args{"interrupt": true}, hasEnded).ExitCode != 0, true)
	terminal.play(step{"$kept", "中文\n", 0})
}

func TestTerminalQuestionsAreAnswered(t *testing.T) {
	terminal := connect(t, setup{}).openTerminal("bash")
	terminal.converse("read -p 'Name? ' name\necho \"hello $name\"; read -s -p 'Password: ' word; echo ${#word}", "Name?")
	contains(t, terminal.call("terminal_send", args{"terminal_id": terminal.id, "input": strings.Repeat("x", 5000)}).text, "nothing was typed")
	terminal.converse("中 (you", "hello 中 (you\nPassword:")
	equal(t, "the end", terminal.send("hidden").Output, "Password: 6\n")
}

func TestTerminalWaitsForWhatIsAsked(t *testing.T) {
	s := connect(t, setup{})
	terminal := s.openTerminal("bash")
	until := func(goal, input string) reply {
		return s.must("terminal_send", args{"terminal_id": terminal.id, "input": input, "until": goal, "timeout_ms": testprog.Patience.Milliseconds()})
	}
	equal(t, "the end of a command that seems to ask", until("end", "read -t 1 -p 'Name? '; echo none").text, "Name? none\n")
	contains(t, until("output", "echo listening; read").text, "listening\n[still running")
}

func TestTerminalREPL(t *testing.T) {
	testprog.Need(t, "node")
	terminal := connect(t, setup{}).openTerminal("bash")
	terminal.converse("node", "\n> ")
	terminal.converse("function f(x) {\nreturn x * 7 }\nconsole.log('=' + f(6))", "=42\n")
	equal(t, "the exit code", *terminal.send("process.exit(3)").ExitCode, 3)
	terminal.play(step{"echo back", "back\n", 0})
}

func TestUnreadInputIsNotRun(t *testing.T) {
	s := connect(t, setup{})
	terminal := s.openTerminal("bash")
	terminal.converse("printf busy; "+awaitFile("go"), "busy")
	s.must("terminal_send", args{"terminal_id": terminal.id, "input": "echo >ran", "timeout_ms": 100})
	writeFile(t, s.path("go"), "")
	contains(t, terminal.readUntil(args{}, hasEnded).Output, "discarded a line")
	terminal.play(step{"echo *", "go\n", 0})
}

func TestCtrlC(t *testing.T) {
	if testprog.UnderWine() {
		t.Skip("Wine's ConPTY does not pass Ctrl-C on")
	}
	s := connect(t, setup{})
	terminal := s.openTerminal("bash")
	sleeper, awaitPid := s.sleeper("interrupted")
	running := s.must("terminal_send", args{"terminal_id": terminal.id, "input": "kept=1 PS1=x PROMPT_COMMAND=:; " + sleeper + "; echo went on", "timeout_ms": 10})
	contains(t, running.text, "[still running")
	pid := awaitPid()
	interrupted := terminal.readUntil(args{"interrupt": true}, hasEnded)
	equal(t, "the exit code", *interrupted.ExitCode, 130)
	equal(t, "whether the script went on", strings.Contains(interrupted.Output, "went on"), false)
	awaitEnd(t, "the interrupted program", pid)
	equal(t, "Ctrl-C at the prompt", terminal.readUntil(args{"interrupt": true}, hasEnded).Status, "done")

	sleeper, awaitPid = s.sleeper("cancelled")
	ctx, cancel := context.WithCancel(t.Context())
	go s.try(ctx, "terminal_send", args{"terminal_id": terminal.id, "input": sleeper, "timeout_ms": 100000}) //nolint:errcheck // it is cancelled
	pid = awaitPid()
	cancel()
	awaitEnd(t, "the cancelled call's program", pid)
	terminal.readUntil(args{}, hasEnded)
	terminal.play(step{"echo $kept", "1\n", 0})
}

func TestTerminalOutputIsBounded(t *testing.T) {
	r := connect(t, setup{}).openTerminal("bash").send(testprog.Bash(t, "flood", "100000"))
	equal(t, "whether the text fits", len(r.text) < 50000, true)
	if r.SpillPath == "" {
		t.Skip("the output was slow enough to come in pieces that fit")
	}
	contains(t, r.text, "bytes omitted", "full output: "+r.SpillPath)
}

func TestTerminalCloseEndsItsProcesses(t *testing.T) {
	const limit = 8
	s := connect(t, setup{settings: "[run]\ngrace = '100ms'"})
	terminal := s.openTerminal("bash")
	background, backgroundPid := s.sleeper("background")
	foreground, foregroundPid := s.sleeper("foreground")
	terminal.converse("trap '' HUP TERM; "+background+" & disown; printf started; "+foreground, "started")
	pids := []int{backgroundPid(), foregroundPid()}

	for range limit - 1 {
		s.openTerminal("bash")
	}
	contains(t, s.call("terminal_open", nil).text, "limit", "terminal_close")
	contains(t, s.must("terminal_close", args{"terminal_id": terminal.id}).text, "[terminal closed]")
	for _, pid := range pids {
		awaitEnd(t, "the terminal's program", pid)
	}
	s.openTerminal("bash")
}
