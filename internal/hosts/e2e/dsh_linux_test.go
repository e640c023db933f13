package e2e

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const (
	fullAccess = "danger-full-access"
	wider      = "sandbox_permissions"
)

func TestDSHRunsThroughShellgate(t *testing.T) {
	u := newDSHUser(t)
	u.write("sub/file", "")
	m := u.headless(fullAccess, "")
	m.wantTools("bash", "git")

	u.match(m.bash(ancestry), serverID)
	u.match(m.bash(`echo "$PWD $DSH_SHELL [$DEEPSEEK_API_KEY] 你好"`), `^`+u.project+` 1 \[\] 你好\n$`)
	u.match(m.bash("ls; echo oops >&2; exit 3", "workdir", "sub"), `^file\n\[stderr\]\noops\n(\[note: .*\n)?\[exit code: 3\]$`)
	u.match(m.bash("echo begun; sleep 600", "timeoutMs", 300), `\[timed out after 300ms\]`)
	u.match(m.call("bash", object{"description": "no command"}), `^Error: .*command`)
	u.match(m.call("git", object{"args": []string{"status", "--short"}, "description": "a test"}), `\?\? sub/`)

	u.match(m.bash(deniedCommand), `(?s)^Error: .*`+deniedReason)
	u.wantFile("denied", false)
	u.match(m.call("write", object{"file_path": "job.sh", "content": deniedCommand}), deniedReason)
	u.wantFile("job.sh", false)

	// With full access DSH shows no questions.
	u.shellgate("approve", u.match(m.bash(askedCommand), approveHint))
	u.wantFile("asked", false)
	m.bash(askedCommand)
	u.wantFile("asked", true)
	hook := object{"file_path": ".git/hooks/pre-commit", "content": "true\n"}
	u.shellgate("approve", u.match(m.call("write", hook), approveHint))
	u.wantFile(".git/hooks/pre-commit", false)
	m.call("write", hook)
	u.wantFile(".git/hooks/pre-commit", true)

	m.finish()
	<-m.host.exited
	u.match(u.read(m.host.log), "^done\n$")
	if lines := strings.Count(u.read(journal), "bash is "); lines != 1 {
		t.Errorf("the agent has %d lines in the log, want 1:\n%s", lines, u.read(journal))
	}
}

func TestDSHBackgroundJobs(t *testing.T) {
	u := newDSHUser(t)
	m := u.headless("workspace-write", "")
	start := func(command string) string {
		return u.match(m.bash(command, "run_in_background", true), `^started background job (\S+)$`)
	}
	job := start("echo begun; until [ -e go ]; do sleep 0.05; done; echo ended; exit 4")
	u.write("go", "")
	u.match(m.call("job_output", object{"job_id": job, "wait": true}), `(?s)begun\nended\n.*completed, exit code: 4`)

	job = start("echo $$ >pid; sleep 600")
	pid := u.await("pid", `(\d+)\n`)
	u.wantFile("/proc/"+pid+"/cwd", true)
	m.call("job_kill", object{"job_id": job})
	u.match(m.call("job_output", object{"job_id": job, "wait": true}), "killed")
	u.wantFile("/proc/"+pid+"/cwd", false)
}

// killServerInACall returns the id of the process that it has killed.
func (u *user) killServerInACall(m *model) string {
	id := u.match(m.bash(ancestry), serverID)
	m.begin("bash", object{"command": "echo begun >flag; sleep 600", "description": "a test"})
	u.await("flag", "begun")
	pid, err := strconv.Atoi(id)
	u.check(err)
	u.check(syscall.Kill(pid, syscall.SIGKILL))
	u.match(m.turn().result, "^Error: shellgate stopped")
	return id
}

func TestDSHRestartsAServerThatDied(t *testing.T) {
	u := newDSHUser(t)
	m := u.headless(fullAccess, "")
	if first := u.killServerInACall(m); u.match(m.bash(ancestry), serverID) == first {
		t.Errorf("the server is still process %s", first)
	}
}

func TestDSHSandbox(t *testing.T) {
	u := newDSHUser(t)
	u.write("file", "")
	m := u.headless("read-only", "")
	escalated := func(command string) string {
		return m.bash(command, wider, "workspace-write", "justification", "it writes")
	}

	u.match(m.bash("echo read; touch made"), `(?s)^read\n.*`+wider+`.*\[exit code: 1\]$`)
	u.wantFile("made", false)
	m.call("git", object{"args": []string{"add", "file"}, "description": "a test"})
	u.wantFile(".git/index", false)

	u.match(m.bash(`echo "sh: fatal error - couldn't create signal pipe, Win32 error 5" >&2; exit 1`), wider)

	u.write("~/answer", "rejected")
	u.match(escalated("touch made"), "rejected")
	u.wantOneQuestion("workspace-write: it writes")
	u.wantFile("made", false)

	u.write("~/answer", "allowed-once")
	escalated("touch made")
	u.wantOneQuestion("workspace-write: it writes")
	u.wantFile("made", true)
	m.call("git", object{"args": []string{"add", "file"}, "description": "a test", wider: "workspace-write", "justification": "it stages"})
	u.wantOneQuestion("it stages")
	u.wantFile(".git/index", true)

	// Wider access is for one call, even when it has left an unconfined shell waiting.
	m.bash("true", wider, fullAccess, "justification", "it needs all")
	u.wantOneQuestion(fullAccess)
	m.bash("touch later")
	u.wantFile("later", false)

	escalated(askedCommand)
	u.wantOneQuestion("it writes.*reset")
	u.wantFile("asked", true)
	m.call("write", object{"file_path": ".git/hooks/pre-commit", "content": "true\n", wider: "workspace-write", "justification": "it writes"})
	u.wantOneQuestion("hooks.*it writes")
	u.wantFile(".git/hooks/pre-commit", true)

	u.match(escalated(deniedCommand), deniedReason)
	if asked := u.questions(); len(asked) > 0 {
		t.Errorf("the user was asked about a denied call: %q", asked)
	}
}

func TestDSHAsksTheUser(t *testing.T) {
	u := newDSHUser(t)
	m := u.headless("workspace-write", "")
	u.match(m.bash(askedCommand), approveHint) // no one answers
	u.wantOneQuestion("reset")
	u.write("~/answer", "rejected")
	u.match(m.bash(askedCommand), "the user rejected")
	u.wantOneQuestion("reset")
	u.wantFile("asked", false)
	u.write("~/answer", "allowed-once")
	m.bash(askedCommand)
	u.wantOneQuestion("reset")
	u.wantFile("asked", true)
}

const pwshSection = "On Windows a killed process"

func TestDSHHidesPwshOnlyBehindAWorkingShell(t *testing.T) {
	for _, c := range []struct {
		name, settings string
		tools          []string
		logged         string
	}{
		{"bash", "", []string{"bash", "git"}, "bash is /"},
		{"pwsh", "shell.dialect = 'pwsh'", []string{"git", "pwsh"}, "the dialect is pwsh"},
		{"no bash", "shell.bash_path = '/nowhere/bash'", []string{"git", "pwsh"}, "/nowhere/bash"},
		{"paused", "enabled = false", []string{"pwsh"}, "paused"},
	} {
		t.Run(c.name, func(t *testing.T) {
			u := newDSHUser(t)
			u.write("~/.config/shellgate/config.toml", c.settings)
			m := u.headless(fullAccess, windowsRows)
			m.wantTools(c.tools...)
			if hidden := !strings.Contains(m.turn().body, pwshSection); hidden != (c.name == "bash") {
				t.Errorf("pwsh's prompt section is hidden: %v", hidden)
			}
			u.await(journal, c.logged)
		})
	}
}

func TestDSHStandsAsideForAnotherPlugin(t *testing.T) {
	u := newDSHUser(t)
	m := u.headless(fullAccess, u.pluginRow("rival"))
	u.match(m.bash("true"), "the rival ran it")
	u.match(m.bash(deniedCommand), deniedReason)
	u.await(journal, "another plugin owns bash")
}

func TestDSHWithBrokenSettingsAllowsNothing(t *testing.T) {
	u := newDSHUser(t)
	u.write("~/.config/shellgate/config.toml", "[guard]\nnative_gti = 'deny'")
	u.match(u.headless(fullAccess, "").bash(deniedCommand), "native_gti")
	u.wantFile("denied", false)
}

func TestDSHWithoutTheBinaryKeepsItsOwnTool(t *testing.T) {
	u := newUser(t)
	copied := u.path("~/shellgate")
	u.run("cp", u.program, copied)
	u.run(copied, "install", "dsh")
	u.check(os.Remove(copied))
	m := u.headless(fullAccess, "")
	m.wantTools("bash")
	u.match(m.bash("echo $((6 * 7))"), "42")
	u.await(m.host.log, "shellgate: skip .*does not start")
}

func TestDSHFallsBackWhenTheBinaryGoes(t *testing.T) {
	u := newUser(t)
	copied := u.path("~/shellgate")
	u.run("cp", u.program, copied)
	u.run(copied, "install", "dsh")
	m := u.headless(fullAccess, windowsRows)
	m.wantTools("bash", "git")
	u.check(os.Remove(copied))
	u.killServerInACall(m)
	u.match(m.bash("true"), "does not start")
	m.wantTools("pwsh")
	u.match(m.call("pwsh", object{"command": "6 * 7", "description": "a test"}), "42")
}

func TestDSHSubagent(t *testing.T) {
	u := newDSHUser(t)
	m := u.headless("read-only", windowsRows)
	m.begin("subagent", object{"description": "a test", "prompt": "work", "run_in_background": false})
	m.wantTools("bash", "git")
	u.match(m.bash("echo $((6 * 7)); touch made"), "42")
	u.wantFile("made", false)
	u.match(m.bash(deniedCommand), deniedReason)
	m.finish()
	u.match(m.turn().result, "done")
	u.await(journal, `(?s)bash is .*bash is `)
}

func TestDSHHookBridge(t *testing.T) {
	u := newUser(t)
	handler := object{"type": "command", "command": "'" + u.program + "' hook dsh"}
	u.write("~/hooks.json", toJSON(object{"hooks": object{"PreToolUse": []object{{"hooks": []object{handler}}}}}))
	m := u.headless(fullAccess, "- insert: [{id: hooks, name: '"+u.native("@deepseek-ai/dsh-hooks-claude-code/lib/index.js")+"', config: {configPath: '"+u.path("~/hooks.json")+"'}}]\n")
	u.match(m.bash("echo $((6 * 7))"), "42")
	u.match(m.bash(deniedCommand), deniedReason)
	u.match(m.bash(askedCommand), approveHint)
	u.wantFile("denied", false)
	u.wantFile("asked", false)
}

func TestDSHPresets(t *testing.T) {
	u := newDSHUser(t)
	u.preset("empty")
	u.preset("chat", "tool-ask-user")
	u.preset("windows", "tool-pwsh")
	web := u.web()
	swap := func(session, preset string) {
		web.request("agentPreset.select", object{"sessionId": session, "agentPreset": preset})
	}

	u.write("~/other/file", "") // not where DSH was started
	web.prompt(web.request("session.create", object{"cwd": u.path("~/other"), "agentPreset": "standard"}))
	web.wantTools("bash", "git")
	u.match(web.bash("pwd"), `/other\n$`)
	u.match(web.bash(deniedCommand), deniedReason)
	web.finish()

	late := web.create("empty")
	swap(late, "windows")
	web.prompt(late)
	web.wantTools("bash", "git")
	u.match(web.bash("echo $((6 * 7))"), "42")
	web.finish()

	swapped := web.create("standard")
	u.await(journal, swapped+`.*bash is |bash is .*`+swapped)
	swap(swapped, "chat")
	for _, session := range []string{swapped, web.create("chat")} {
		web.prompt(session)
		web.wantTools()
		u.match(web.bash("touch made"), "unknown tool")
		web.wantTools()
		u.wantFile("made", false)
		web.finish()
	}

	u.shellgate("config", "set", "shell.dialect", "pwsh")
	web.prompt(late)
	web.wantTools("bash", "git")
	web.finish()
	web.prompt(web.create("windows"))
	web.wantTools("git", "pwsh")
}

func TestDSHCodeMode(t *testing.T) {
	u := newDSHUser(t)
	web := u.web()
	web.prompt(web.create("code"))
	run := func(command string) string {
		call := toJSON(object{"command": command, "description": "a test"})
		return web.call("run_code", object{"description": "a test", "code": "const r = await tools.bash(" + call + "); return r.exitCode + ' ' + r.stdout.text"})
	}
	u.match(run("echo $((6 * 7)); exit 3"), "3 42")
	u.match(run(deniedCommand), deniedReason)
	u.wantFile("denied", false)
}

func TestDSHMinimalMode(t *testing.T) {
	u := newDSHUser(t)
	web := u.web()
	for _, c := range []struct {
		mode, state string
		tools       []string
	}{
		{"oneshot", `\[\]`, []string{"bash", "git"}},
		{"persistent", `\[kept\]`, []string{"bash", "git"}},
		{"leave", `\[kept\]`, []string{"bash"}},
	} {
		u.shellgate("config", "set", "dsh.minimal_mode", c.mode)
		web.prompt(web.create("minimal"))
		web.wantTools(c.tools...)
		u.match(web.bash("state=kept; printf half; sleep 1; echo way"), "halfway")
		u.match(web.bash(`echo "[$state]"`), c.state)
		u.match(web.bash(deniedCommand), deniedReason)
		u.wantFile("denied", false)
		web.finish()
	}
}

func TestDSHAfterUninstall(t *testing.T) {
	const first = "# mine\n- id: session-title-llm\n  disabled: !!js 1 < 2\n"
	u := newUser(t)
	u.write("~/.dsh/cordis.patch.yml", first)
	u.shellgate("install", "dsh")
	web := u.web()
	session := web.create("standard")
	web.prompt(session)
	u.match(web.call("git", object{"args": []string{"status"}, "description": "a test"}), "No commits yet")
	web.host.stop()

	u.shellgate("uninstall", "dsh")
	if got := u.read("~/.dsh/cordis.patch.yml"); got != first {
		t.Errorf("the patch list is now %q", got)
	}
	u.wantFile("~/.dsh/shellgate.mjs", false)
	web = u.web()
	web.prompt(session)
	web.wantTools("bash")
	u.match(web.turn().result, "No commits yet")
	web.bash(deniedCommand)
	u.wantFile("denied", true)
}
