package mcp_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/internal/testprog"
	"shellgate/launch"
)

func TestRunText(t *testing.T) {
	s := connect(t, setup{})
	for _, tt := range []struct {
		command, want string
		exitCode      int
	}{
		{`echo 'a\\b 中文'`, "a\\\\b 中文\n", 0},
		{`:`, "(no output)", 0},
		{`exit 3`, "(no output)\n[exit code: 3]", 3},
		{`printf out; echo err >&2; exit 1`, "out\n[stderr]\nerr\n[exit code: 1]", 1},
		{`echo err >&2`, "[stderr]\nerr\n", 0},
	} {
		r := s.must("run", args{"command": tt.command, "workdir": nil, "timeout_ms": nil})
		equal(t, tt.command, r.text, tt.want)
		equal(t, "the outcome", r.Outcome, launch.Exited)
		equal(t, "the exit code", *r.ExitCode, tt.exitCode)
		equal(t, "the dialect", r.Shell.Dialect, "bash")
		equal(t, "the sandbox", r.Sandbox.Mode, launch.FullAccess)
	}
	equal(t, "a signal", s.run("kill -KILL $$").text, "(no output)\n[killed by signal: SIGKILL]")
	equal(t, "gbk", s.must("run", args{"command": testprog.Bash(t, "hex", "d6d0cec4"), "encoding": "gbk"}).text, "中文")

	garbled := s.run(testprog.Bash(t, "hex", "d6d0cec4"))
	contains(t, garbled.text, "not valid utf-8", "the parameter encoding=", "[raw output: "+*garbled.Stdout.SpillPath+"]")
	equal(t, "the raw output", readFile(t, *garbled.Stdout.SpillPath), "\xd6\xd0\xce\xc4")
}

func TestRunOtherDialects(t *testing.T) {
	t.Run("pwsh", func(t *testing.T) {
		testprog.Need(t, "pwsh")
		r := connect(t, setup{}).must("run", args{"shell": "pwsh", "command": `"中文 $(1+1)"; exit 7`})
		equal(t, "the text", strings.ReplaceAll(r.text, "\r", ""), "中文 2\n[exit code: 7]")
	})
	t.Run("cmd", func(t *testing.T) {
		s := connect(t, setup{settings: "[shell]\ndialect = 'cmd'"})
		contains(t, s.description("run"), "batch file", "%%i", "%CD%")
		r := s.run("for %%i in (a b) do echo %%i\nexit /b 7")
		if runtime.GOOS != "windows" {
			contains(t, r.text, "failed: ", "only on Windows", "the parameter shell=bash")
			return
		}
		equal(t, "the text", r.text, "a\r\nb\r\n[exit code: 7]")
	})
}

func TestNothingCarriesOver(t *testing.T) {
	s := connect(t, setup{})
	writeFile(t, s.path("sub 中/marker"), "")
	s.must("run", args{"command": `export LEFT=1; f() { :; }; cd "sub 中"`})
	equal(t, "the next call", s.run(`echo "[${LEFT-}$(type -t f)]" *`).text, "[] sub 中\n")
	equal(t, "a relative workdir", s.must("run", args{"command": "echo *", "workdir": "sub 中"}).text, "marker\n")
}

func TestChildrenDoNotReadTheProtocol(t *testing.T) {
	for _, warm := range []string{"true", "false"} {
		s := connect(t, setup{settings: "[run]\nwarm = " + warm})
		equal(t, "what cat read", s.run(testprog.Bash(t, "cat")+"; echo end").text, "end\n")
	}
}

func TestBadCalls(t *testing.T) {
	s := connect(t, setup{})
	const write = "echo >ran"
	for _, tt := range []struct {
		tool      string
		arguments args
		want      string
	}{
		{"run", nil, "command is empty"},
		{"run", args{"command": write, "cwd": "x"}, `unknown field "cwd"; the parameters are: command, workdir, timeout_ms`},
		{"run", args{"command": 5}, "command cannot be a JSON number"},
		{"run", args{"command": write, "timeout_ms": -1}, "timeout_ms is negative"},
		{"run", args{"command": write, "shell": "zsh"}, "bash"},
		{"run", args{"command": write, "encoding": "klingon"}, "klingon"},
		{"run", args{"command": write, "encoding": "klingon", "background": true}, "klingon"},
		{"run", args{"command": write, "workdir": "missing"}, "does not exist"},
		{"git", args{"args": []string{}}, "args is empty"},
		{"git", args{"args": "status"}, "args cannot be a JSON string"},
		{"job_output", args{"job_id": "job-9"}, `there is no job "job-9"`},
		{"job_output", args{"job_id": "job-9", "until": "done"}, `until is "done"; use end or output`},
		{"terminal_open", args{"workdir": "missing"}, "does not exist"},
		{"terminal_send", args{"terminal_id": "x", "input": write}, "there is no terminal"},
	} {
		r := s.call(tt.tool, tt.arguments)
		equal(t, fmt.Sprint("isError for ", tt.arguments), r.isError, true)
		equal(t, "the outcome", r.Outcome, launch.Failed)
		contains(t, r.text, tt.want)
	}
	equal(t, "whether a bad call ran", exists(s.path("ran")), false)
	s.run(write)
	equal(t, "whether the good call ran", exists(s.path("ran")), true)
}

func TestLongOutputFitsTheHost(t *testing.T) {
	s := connect(t, setup{})
	for _, tt := range []struct{ stdout, stderr int }{{1 << 20, 0}, {1 << 20, 1 << 20}, {60000, 0}, {30000, 30000}, {16, 1 << 20}} {
		r := s.run(fmt.Sprintf("%s; %s >&2; exit 3", testprog.Bash(t, "flood", fmt.Sprint(tt.stdout)), testprog.Bash(t, "flood", fmt.Sprint(tt.stderr))))
		if len(r.text) >= 50000 || len(r.text) < 40000 || !utf8.ValidString(r.text) || !strings.HasSuffix(r.text, "\n[exit code: 3]") {
			t.Fatalf("%v: the text has %d bytes, and ends in %q", tt, len(r.text), r.text[max(len(r.text)-100, 0):])
		}
		for size, stream := range map[*int]launch.Output{&tt.stdout: r.Stdout, &tt.stderr: r.Stderr} {
			equal(t, "the byte count", stream.Bytes, int64(*size))
			if equal(t, "truncated", stream.Truncated, *size > 20000); !stream.Truncated {
				continue
			}
			contains(t, r.text[len(r.text)-1024:], "full output: "+*stream.SpillPath+"]")
			equal(t, "the spill file's size", len(readFile(t, *stream.SpillPath)), *size)
			head, rest, _ := strings.Cut(stream.Text, "\n[... ")
			_, tail, _ := strings.Cut(rest, " ...]\n")
			contains(t, stream.Text, fmt.Sprintf("[... %d bytes omitted ...]", *size-len(head)-len(tail)))
		}
	}
}

func TestSecretsAreWithheld(t *testing.T) {
	s := connect(t, setup{env: []string{
		"API_KEY=one", "DB_PASS=two", "KEYBOARD=us",
		"GIT_CONFIG_COUNT=2", "GIT_CONFIG_VALUE_0=orphan", "GIT_CONFIG_KEY_1=test.kept", "GIT_CONFIG_VALUE_1=yes",
	}})
	const show = `echo "${API_KEY-} ${DB_PASS-} $KEYBOARD"`
	equal(t, "run", s.run(show).text, "  us\n")
	equal(t, "a job", s.must("job_output", args{"job_id": s.startJob(show), "wait": true}).Stdout.Text, "  us\n")
	equal(t, "a terminal", s.openTerminal("bash").send(show).Output, "  us\n")
	contains(t, s.run("exit 1").text, "[note: withheld as secrets: API_KEY, DB_PASS;", "run.keep_env")

	if err := s.command("git", "config", "test.kept").Run(); err == nil {
		t.Error("git takes the broken GIT_CONFIG_COUNT set, so its repair shows nothing")
	}
	equal(t, "git with a repaired set", s.run("git config test.kept").text, "yes\n")

	s.configure("[run]\nkeep_env = ['API_KEY']")
	equal(t, "with keep_env", s.run(show).text, "one  us\n")
}

func TestTimeoutEndsOneTree(t *testing.T) {
	s := connect(t, setup{settings: "[run]\ngrace = '100ms'"})
	bystander, bystanderPid := s.sleeper("bystander")
	s.startJob(bystander)
	other := bystanderPid()

	sleeper, pid := s.sleeper("sleeper")
	var r reply
	for timeout := 500; r.Stdout.Text == "" || !exists(filepath.Join(s.home, "sleeper.pid")); timeout *= 2 { // a slow machine needs longer to get that far
		r = s.must("run", args{"command": "echo so far; " + sleeper + " | " + testprog.Bash(t, "cat"), "timeout_ms": timeout})
		equal(t, "the outcome", r.Outcome, launch.TimedOut)
		contains(t, r.text, fmt.Sprintf("[timed out after %dms]", timeout))
	}
	contains(t, r.text, "so far\n")
	awaitEnd(t, "the call's child", pid())
	equal(t, "whether the job lives", testprog.Alive(other), true)

	s.configure("[run]\ngrace = '100ms'\ntimeout = '100ms'\nmax_timeout = '200ms'")
	contains(t, s.must("run", args{"command": sleeper, "timeout_ms": 1e18}).text, "run.max_timeout", "[timed out after 200ms]")
}

func TestCallsRunAtOnceAndAreCancelledAlone(t *testing.T) {
	s := connect(t, setup{settings: "[run]\ngrace = '100ms'"})
	var calls sync.WaitGroup
	start := func(name string) (pid int, cancel func()) {
		ctx, cancel := context.WithCancel(t.Context())
		sleeper, awaitPid := s.sleeper(name)
		calls.Go(func() {
			if r, err := s.try(ctx, "run", args{"command": sleeper + "; :"}); err == nil {
				t.Errorf("%s ended by itself: %s", name, r.text)
			}
		})
		return awaitPid(), cancel
	}
	first, cancelFirst := start("first")
	second, cancelSecond := start("second")
	cancelFirst()
	awaitEnd(t, "the cancelled call's child", first)
	equal(t, "whether the other call's child lives", testprog.Alive(second), true)
	cancelSecond()
	calls.Wait()
}

func TestLongCallsSendProgress(t *testing.T) {
	u := newUser(t, setup{})
	s := u.connect(setup{client: sdk.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) {
		if r.Params.ProgressToken == "mine" && r.Params.Progress > 0 {
			_ = os.WriteFile(u.path("progress"), nil, 0o600) // or else the call times out
		}
	}}})
	s.meta = sdk.Meta{"progressToken": "mine"}
	equal(t, "the text", s.run(awaitFile("progress")+"; echo done").text, "done\n")
}

func (s *session) tools() []*sdk.Tool {
	s.t.Helper()
	list, err := s.mcp.ListTools(s.t.Context(), nil)
	check(s.t, err)
	return list.Tools
}

func (s *session) toolNames() string {
	var names []string
	for _, tool := range s.tools() {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func (s *session) description(name string) string {
	tools := s.tools()
	return tools[slices.IndexFunc(tools, func(tool *sdk.Tool) bool { return tool.Name == name })].Description
}

func TestSettingsAreLive(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, protocol string) {
		changed := make(chan struct{}, 100)
		s := connect(t, setup{protocol: protocol, client: sdk.ClientOptions{
			ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { changed <- struct{}{} },
		}})
		equal(t, "the tools", s.toolNames(), "git job_kill job_list job_output run terminal_close terminal_open terminal_send")
		contains(t, s.description("run"), "after 2m0s")
		contains(t, s.description("git"), "approval: push, discarding work.")

		writeFile(t, s.path("init.sh"), "FROM_INIT=yes")
		s.configure(fmt.Sprintf("[run]\ntimeout = '90s'\n[git]\npush = 'deny'\n[shell]\ndialect = 'pwsh'\ninit_script = '%s'", s.path("init.sh")))
		equal(t, "the next call, still in the first dialect", s.run(`echo "$FROM_INIT $0"`).text, "yes bash\n")
		testprog.Eventually(t, "the client hears of the change", func() bool { return len(changed) > 0 })
		contains(t, s.description("run"), "after 1m30s")
		contains(t, s.description("git"), "Refused: push.")

		s.configure("[run]\ntimout = '1s'")
		contains(t, s.run("echo >ran").text, "mends shellgate's settings", "run.timeout")
		equal(t, "whether it ran under broken settings", exists(s.path("ran")), false)
		s.configure("")
		equal(t, "a call after the repair", s.run("echo ok").text, "ok\n")
	})
}

func TestStartsWithBrokenSettings(t *testing.T) {
	s := connect(t, setup{settings: "not toml"})
	contains(t, s.run("echo ok").text, "config.toml")
	s.configure("")
	equal(t, "a call after the repair", s.run("echo ok").text, "ok\n")
}

func TestWorkspace(t *testing.T) {
	folder := func(name string) string {
		dir := filepath.Join(realTempDir(t), name)
		writeFile(t, filepath.Join(dir, "in "+name), "")
		return dir
	}
	first, second, flag := folder("100% 中"), folder("second"), folder("flag")
	inBothProtocols(t, func(t *testing.T, protocol string) {
		s := connect(t, setup{protocol: protocol})
		writeFile(t, s.path("in start"), "")
		equal(t, "without roots", s.run("echo *").text, "in start\n")

		s = connect(t, setup{protocol: protocol, roots: []string{first}})
		equal(t, "with a root", s.run("echo *").text, "in 100% 中\n")

		s = connect(t, setup{protocol: protocol, roots: []string{first}, args: []string{"--workspace", flag}})
		equal(t, "with --workspace", s.run("echo *").text, "in flag\n")
	})
	t.Run("roots change", func(t *testing.T) {
		s := connect(t, setup{protocol: olderProtocol, roots: []string{first}})
		s.run(":")
		s.client.RemoveRoots(rootAt(first).URI) //nolint:staticcheck // hosts still use roots
		s.client.AddRoots(rootAt(second))       //nolint:staticcheck // as above
		equal(t, "after the change", s.run("echo *").text, "in second\n")
	})
	t.Run("missing", func(t *testing.T) {
		output, err := newUser(t, setup{}).shellgate("serve", "--workspace", "missing").CombinedOutput()
		equal(t, "whether it failed", err != nil, true)
		contains(t, string(output), "not a folder")
	})
}

func TestGitShowsNamesReadably(t *testing.T) {
	s := connect(t, setup{})
	s.git("init", "-q")
	writeFile(t, s.path("中文 é.txt"), "")
	contains(t, s.git("ls-files", "--others"), `\344\270\255`)
	equal(t, "the text", s.must("git", args{"args": []string{"ls-files", "--others"}}).text, "中文 é.txt\n")
	contains(t, s.must("git", args{"args": []string{"log"}}).text, "[stderr]\nfatal:", "[exit code: 128]")
}
