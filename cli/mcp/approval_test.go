package mcp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/internal/testprog"
	"shellgate/launch"
)

// guarded makes two files in the project special: one asks, and one is denied.
func (u *user) guarded() *user {
	u.configure(fmt.Sprintf("[guard]\nprotected_paths = [{path = '%s', ask = true}, {path = '%s'}]", u.path("asks"), u.path("denied")))
	return u
}

const (
	asking = "echo ran >>asks"
	denied = "echo ran >>denied"
)

func TestEveryWayInIsGuarded(t *testing.T) {
	u := newUser(t, setup{})
	s := u.connect(setup{})
	atPrompt, nested := s.openTerminal("bash"), s.openTerminal("bash")
	nested.converse(`PS1='nested> ' "$BASH" --norc --noediting`, "nested>")
	for name, call := range map[string]func() reply{
		"run":             func() reply { return s.run(denied) },
		"a job":           func() reply { return s.call("run", args{"command": denied, "background": true}) },
		"a terminal":      func() reply { return s.call("terminal_send", args{"terminal_id": atPrompt.id, "input": denied}) },
		"a running shell": func() reply { return s.call("terminal_send", args{"terminal_id": nested.id, "input": denied}) },
	} {
		u.guarded()
		r := call()
		equal(t, name+": the outcome", r.Outcome, launch.Refused)
		equal(t, name+": isError", r.isError, true)
		equal(t, name+": whether it ran", exists(u.path("denied")), false)

		u.configure("")
		call()
		testprog.Eventually(t, name+" writes the file when nothing protects it", func() bool { return removed(u.path("denied")) })
	}
}

func TestTerminalIsGuardedInItsOwnDirectory(t *testing.T) {
	u := newUser(t, setup{}).guarded()
	writeFile(t, u.path("sub/marker"), "")
	terminal := u.connect(setup{}).openTerminal("bash")
	terminal.send("cd sub")
	equal(t, "a file of the same name", terminal.send(denied).text, "(no output)")
	r := terminal.call("terminal_send", args{"terminal_id": terminal.id, "input": "echo ran >>../denied"})
	equal(t, "the protected file", r.Outcome, launch.Refused)
}

func TestApproveLetsOneCallThrough(t *testing.T) {
	s := newUser(t, setup{}).guarded().connect(setup{})
	first := s.run(asking)
	equal(t, "the outcome", first.Outcome, launch.NeedsApproval)
	contains(t, first.text, "needs approval: ", "`shellgate approve "+first.ApprovalID+"`")

	s.meta = sdk.Meta{"shellgate/host": args{"approved": true}}
	equal(t, "a client that is not the plugin", s.run(asking).Outcome, launch.NeedsApproval)
	equal(t, "an argument", s.call("run", args{"command": asking, "approved": true}).Outcome, launch.Failed)
	equal(t, "the model's own approve", s.run("shellgate approve "+first.ApprovalID).Outcome, launch.NeedsApproval)
	equal(t, "whether it ran", exists(s.path("asks")), false)

	s.approve(first.ApprovalID)
	equal(t, "another command", s.run(asking+" # other").Outcome, launch.NeedsApproval)
	equal(t, "the approved call", s.run(asking).Outcome, launch.Exited)
	equal(t, "the same call again", s.run(asking).Outcome, launch.NeedsApproval)
	equal(t, "what ran", readFile(t, s.path("asks")), "ran\n")
}

// hookAsks reports whether Claude Code's hook puts a question before a call of the server.
func (u *user) hookAsks(tool string, arguments args) bool {
	u.t.Helper()
	payload, err := json.Marshal(args{"tool_name": "mcp__shellgate__" + tool, "tool_input": arguments})
	check(u.t, err)
	hook := u.shellgate("hook", "claude")
	hook.Stdin = bytes.NewReader(payload)
	answer, err := hook.Output()
	check(u.t, err)
	return bytes.Contains(answer, []byte(`"permissionDecision":"ask"`))
}

func TestTheServerDoesNotRepeatTheHooksQuestion(t *testing.T) {
	s := newUser(t, setup{}).guarded().connect(setup{})
	writeFile(t, s.path("sub/marker"), "")
	inSub := s.openTerminal("bash")
	inSub.send("cd sub")
	equal(t, "a question about sub/asks", s.hookAsks("terminal_send", args{"terminal_id": inSub.id, "input": asking}), false)
	equal(t, "a question about no terminal", s.hookAsks("terminal_send", args{"terminal_id": "../none", "input": asking}), false)
	for tool, arguments := range map[string]args{
		"run":           {"command": asking},
		"terminal_send": {"terminal_id": inSub.id, "input": "echo ran >>../asks", "until": "end"},
	} {
		equal(t, tool+" without the hook", s.call(tool, arguments).Outcome, launch.NeedsApproval)
		equal(t, tool+": whether the hook asks", s.hookAsks(tool, arguments), true)
		s.must(tool, arguments)
		testprog.Eventually(t, tool+" has run", func() bool { return removed(s.path("asks")) })
		equal(t, tool+" once more", s.call(tool, arguments).Outcome, launch.NeedsApproval)
	}
}

func (u *user) approve(id string) {
	u.t.Helper()
	if output, err := u.shellgate("approve", id).CombinedOutput(); err != nil {
		u.t.Fatalf("approve: %v\n%s", err, output)
	}
}

// answering is a client whose user gives each of these answers in turn.
func answering(asked chan<- string, answers ...*sdk.ElicitResult) sdk.ClientOptions {
	return sdk.ClientOptions{ElicitationHandler: func(_ context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		if asked <- request.Params.Message; len(asked) > len(answers) {
			return nil, errors.New("no form can be shown")
		}
		return answers[len(asked)-1], nil
	}}
}

func ticked(approve bool) *sdk.ElicitResult {
	return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"approve": approve}}
}

func TestElicitation(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, protocol string) {
		asked := make(chan string, 10)
		u := newUser(t, setup{}).guarded()
		s := u.connect(setup{protocol: protocol, roots: []string{u.dir}, client: answering(asked,
			ticked(true), ticked(false), &sdk.ElicitResult{Action: "decline"}, &sdk.ElicitResult{Action: "cancel"})})

		equal(t, "yes", s.run(asking+" # \x1b[2K").Outcome, launch.Exited)
		equal(t, "no tick", s.run(asking).Outcome, launch.Refused)
		contains(t, s.run(asking).text, "the user declined")
		dismissed := s.run(asking)
		equal(t, "dismissed", dismissed.Outcome, launch.NeedsApproval)
		equal(t, "what ran", readFile(t, s.path("asks")), "ran\n")

		s.approve(dismissed.ApprovalID)
		equal(t, "approved beforehand", s.run(asking).Outcome, launch.Exited)
		equal(t, "denied", s.run(denied).Outcome, launch.Refused)
		equal(t, "ordinary", s.run("echo ok").Outcome, launch.Exited)
		equal(t, "the number of questions", len(asked), 4)
		contains(t, <-asked, "asks", s.dir, "    "+asking+` # \x1b[2K`)
	})
	t.Run("a client that fails to ask", func(t *testing.T) {
		s := newUser(t, setup{}).guarded().connect(setup{protocol: olderProtocol, client: answering(make(chan string, 1))})
		equal(t, "the outcome", s.run(asking).Outcome, launch.NeedsApproval)
	})
}

func TestGitAsksBeforeDiscardingWork(t *testing.T) {
	asked := make(chan string, 10)
	s := connect(t, setup{client: answering(asked, ticked(false), ticked(true))})
	s.git("init", "-q")
	writeFile(t, s.path("file"), "committed")
	s.git("add", "file")
	s.git("commit", "-qm", "first")
	writeFile(t, s.path("file"), "edited")

	reset := args{"args": []string{"reset", "--hard"}}
	equal(t, "without a yes", s.call("git", reset).Outcome, launch.Refused)
	equal(t, "the file", readFile(t, s.path("file")), "edited")
	equal(t, "with a yes", s.call("git", reset).Succeeded(), true)
	equal(t, "the file", readFile(t, s.path("file")), "committed")
	contains(t, <-asked, "git reset --hard")
}

func TestGitIsHardened(t *testing.T) {
	asked := make(chan string, 10)
	s := connect(t, setup{client: answering(asked)})
	s.git("init", "-q")
	fired := filepath.ToSlash(filepath.Join(s.home, "fired"))
	s.git("config", "core.fsmonitor", "echo >'"+fired+"'; false")
	s.git("config", "filter.x.clean", "echo >'"+fired+"'; false")

	equal(t, "status", s.call("git", args{"args": []string{"status"}}).Succeeded(), true)
	writeFile(t, s.path(".gitattributes"), "* filter=x")
	add := s.call("git", args{"args": []string{"add", "."}})
	equal(t, "add", add.Outcome, launch.Refused)
	contains(t, add.text, "filter.x.clean", "shellgate trust")
	equal(t, "the number of questions, which could not help", len(asked), 0)
	equal(t, "whether the repository's program ran", exists(fired), false)

	s.env = append(s.env, "PATH="+os.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(s.run(":").Shell.Path)) // git needs sh
	s.git("status")
	equal(t, "whether plain git runs it", exists(fired), true)
}

func TestPluginSpeaksForItsHost(t *testing.T) {
	u := newUser(t, setup{env: []string{"API_KEY=secret"}}).guarded()
	s := u.connect(setup{args: []string{"--plugin"}})
	as := func(host args) *session {
		s.meta = sdk.Meta{"shellgate/host": host}
		return s
	}
	equal(t, "ask", as(args{}).run(asking).Outcome, launch.NeedsApproval)
	equal(t, "ask, approved", as(args{"approved": true}).run(asking).Outcome, launch.Exited)
	equal(t, "deny, approved", as(args{"approved": true}).run(denied).Outcome, launch.Refused)
	contains(t, as(args{"approved": "yes"}).run(":").text, "bad shellgate/host")

	writeFile(t, u.path("agent/marker"), "")
	as(args{"workspace": u.path("agent"), "env": args{"SESSION_TOKEN": "given"}})
	equal(t, "the directory and variables", s.run(`echo * "$SESSION_TOKEN${API_KEY-}"`).text, "marker given\n")

	contains(t, as(args{"sandbox": args{"mode": "read-only"}}).run(":").text, "names no runner")

	sleeper, awaitPid := s.sleeper("job")
	id := as(args{"agent": "one"}).startJob(sleeper)
	pid := awaitPid()
	equal(t, "another agent's list", as(args{"agent": "two"}).must("job_list", nil).text, "(no jobs)")
	equal(t, "another agent's kill", s.call("job_kill", args{"job_id": id}).isError, true)
	s.must("agent_end", nil)
	equal(t, "whether the job outlives another agent", testprog.Alive(pid), true)
	as(args{"agent": "one"}).must("agent_end", nil)
	awaitEnd(t, "the agent's job", pid)

	equal(t, "whether models are offered the plugin's tools", strings.Contains(u.connect(setup{}).toolNames(), "agent"), false)
}

func TestPluginSandboxHoldsShellsAndTerminals(t *testing.T) {
	bwrap := testprog.Need(t, "bwrap")
	s := connect(t, setup{args: []string{"--plugin"}})
	runner := []string{bwrap, "--ro-bind", "/", "/", "--dev", "/dev", "--"}
	if output, err := s.command(bwrap, append(runner[1:], "true")...).CombinedOutput(); err != nil {
		t.Skipf("bubblewrap cannot make a sandbox here: %v: %s", err, output)
	}
	const write = "echo >written"
	unconfined := s.openTerminal("bash")
	s.run(write) // which also leaves an unconfined shell waiting
	equal(t, "whether an unconfined call writes", removed(s.path("written")), true)

	s.meta = sdk.Meta{"shellgate/host": args{"sandbox": args{"mode": "read-only", "runner": runner}}}
	for _, r := range []reply{s.run(write), s.openTerminal("bash").send(write)} {
		contains(t, r.text, "Read-only file system")
		equal(t, "the mode", r.Sandbox.Mode, "read-only")
	}
	contains(t, s.call("terminal_send", args{"terminal_id": unconfined.id, "input": write}).text, "sandbox mode")
	equal(t, "whether a confined call writes", exists(s.path("written")), false)

	s.meta = sdk.Meta{"shellgate/host": args{"sandbox": args{"mode": "read-only", "runner": slices.Insert(runner, len(runner)-1, "--tmpfs", s.home)}}}
	contains(t, s.call("terminal_open", nil).text, "exited at once", "No such file", "cache")
}
