package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// native returns the one program that a pattern finds among the Node modules.
func (u *user) native(pattern string) string {
	u.Helper()
	found, err := filepath.Glob(filepath.Join(u.modules, pattern))
	if err != nil || len(found) == 0 {
		u.Fatalf("no %s in %s (%v)", pattern, u.modules, err)
	}
	return found[0]
}

func (u *user) converse(m *model, program string, args ...string) *model {
	u.Helper()
	m.host = u.start(program, args...)
	return m
}

// claude starts Claude Code with the tools allowed, so that only the hook can stop a call.
func (u *user) claude(args ...string) *model {
	m := u.newModel(messagesAPI())
	u.env = append(u.env, "ANTHROPIC_BASE_URL="+m.url, "ANTHROPIC_API_KEY=scripted",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1")
	args = append([]string{"--print", "work", "--allowedTools", "Bash,Read,Write,mcp__shellgate", "--permission-mode"}, args...)
	return u.converse(m, u.native("@anthropic-ai/claude-code-linux-*64/claude"), args...)
}

func (u *user) codexProgram() string { return u.native("@openai/codex-linux-*/vendor/*/bin/codex") }

// codex starts Codex, with the trust in its hooks that a user gives under /hooks.
func (u *user) codex(settings ...string) *model {
	m := u.newModel(responsesAPI())
	args := []string{"exec", "--dangerously-bypass-hook-trust", "--dangerously-bypass-approvals-and-sandbox", "--model", "scripted"}
	for _, setting := range append(settings,
		"analytics.enabled=false", "check_for_update_on_startup=false", "model_provider='scripted'",
		fmt.Sprintf("model_providers.scripted={name='scripted',base_url='%s',wire_api='responses'}", m.url),
	) {
		args = append(args, "--config", setting)
	}
	return u.converse(m, u.codexProgram(), append(args, "work")...)
}

const geminiSettings = `{
  // Nothing leaves this machine.
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}}
}
`

func (u *user) gemini() *model {
	m := u.newModel(generateAPI())
	u.env = append(u.env, "GOOGLE_GEMINI_BASE_URL="+m.url, "GEMINI_API_KEY=scripted", "GEMINI_CLI_NO_RELAUNCH=true")
	return u.converse(m, u.native(".bin/gemini"), "--yolo", "--model", "gemini-2.5-flash", "--prompt", "work")
}

// hookHosts lists each host with its shell tool, that tool's parameter and shellgate's MCP tool.
func hookHosts() []hookHost {
	return []hookHost{
		{"claude", "Bash", "command", "mcp__shellgate__run", func(u *user) *model { return u.claude("dontAsk") }},
		{"codex", "exec_command", "cmd", "mcp__shellgate.run", func(u *user) *model { return u.codex() }},
		{"gemini", "run_shell_command", "command", "mcp_shellgate_run", (*user).gemini},
	}
}

type hookHost struct {
	name, shell, parameter, serverTool string
	start                              func(*user) *model
}

func newHookUser(t *testing.T) *user {
	t.Helper()
	u := newUser(t)
	u.write("~/.gemini/settings.json", geminiSettings)
	return u
}

func TestHookStopsWhatRunsWithoutIt(t *testing.T) {
	for _, h := range hookHosts() {
		t.Run(h.name, func(t *testing.T) {
			u := newHookUser(t)
			u.match(u.shellgate("install", h.name), "hook answered")
			m := h.start(u)
			run := func(command string) string { return m.call(h.shell, object{h.parameter: command}) }

			u.match(run("echo $((6 * 7))"), "42")
			u.match(run(deniedCommand), deniedReason)
			u.wantFile("denied", false)

			id := u.match(run(askedCommand), approveHint)
			u.wantFile("asked", false)
			u.shellgate("approve", id)
			run(askedCommand)
			u.wantFile("asked", true)
			u.match(run(askedCommand), approveHint) // an approval serves once

			m.finish()
			<-m.host.exited
			u.shellgate("uninstall", h.name)
			m = h.start(u)
			run(deniedCommand)
			u.wantFile("denied", true)
		})
	}
}

func TestReplacedShell(t *testing.T) {
	for _, h := range hookHosts() {
		t.Run(h.name, func(t *testing.T) {
			u := newHookUser(t)
			u.match(u.shellgate("install", h.name, "--replace-shell"), "outside")
			m := h.start(u)
			run := func(command string) string { return m.call(h.serverTool, object{"command": command}) }

			m.wantTools()
			u.match(run("echo $((6 * 7)) in $PWD"), "42 in "+u.project)
			u.match(run(deniedCommand), deniedReason)
			u.wantFile("denied", false)

			// The hook puts the question, and the server does not put it again.
			u.shellgate("approve", u.match(run(askedCommand), approveHint))
			run(askedCommand)
			u.wantFile("asked", true)
		})
	}
}

func TestClaudeQuestionsAndFileTools(t *testing.T) {
	u := newUser(t)
	u.write("~/.git-credentials", "https://name:hunter2@example.test\n")
	u.write("notes.txt", "plain text\n")
	u.shellgate("install", "claude")
	m := u.claude("default")

	// With no one to ask, Claude Code turns the hook's question into a refusal.
	u.match(m.call("Bash", object{"command": askedCommand}), "reset")
	u.wantFile("asked", false)
	u.match(m.call("Read", object{"file_path": u.path("notes.txt")}), "plain text")
	if text := m.call("Read", object{"file_path": u.path("~/.git-credentials")}); strings.Contains(text, "hunter2") {
		t.Errorf("the credential was read: %s", text)
	}
	u.match(m.call("Write", object{"file_path": u.path("job.sh"), "content": deniedCommand}), deniedReason)
	u.wantFile("job.sh", false)
}

func TestCodexPatch(t *testing.T) {
	u := newUser(t)
	u.shellgate("install", "codex")
	m := u.codex()
	add := func(name, line string) string {
		return m.call("exec_command", object{"cmd": "apply_patch <<'END'\n*** Begin Patch\n*** Add File: " + name + "\n+" + line + "\n*** End Patch\nEND"})
	}
	add("fine.sh", "git status")
	u.wantFile("fine.sh", true)
	u.match(add("job.sh", deniedCommand), deniedReason)
	u.wantFile("job.sh", false)
}

func TestUninstallAfterCodexRewroteItsConfig(t *testing.T) {
	u := newUser(t)
	u.shellgate("install", "codex", "--replace-shell")
	u.run(u.codexProgram(), "mcp", "add", "other", "--", "true")
	u.run(u.codexProgram(), "features", "disable", "shell_snapshot")
	u.match(u.run(u.codexProgram(), "mcp", "list"), "shellgate")
	u.shellgate("uninstall", "codex")
	if list := u.run(u.codexProgram(), "mcp", "get", "other") + u.read("~/.codex/config.toml"); strings.Contains(list, "shellgate") {
		t.Errorf("shellgate is still there:\n%s", list)
	}
	u.match(u.run(u.codexProgram(), "features", "list"), `(?s)shell_snapshot +stable +false.*shell_tool +stable +true`)
}

// askingHook returns settings with a hook that answers every call with the given JSON.
func askingHook(event string, answer object) string {
	handler := object{"type": "command", "command": "touch fired; echo '" + toJSON(answer) + "'"}
	return toJSON(object{event: []object{{"hooks": []object{handler}}}})
}

// These are the reasons why the hook never answers "ask" to Codex or Gemini CLI.
func TestHostsThatCannotBeAsked(t *testing.T) {
	t.Run("Codex runs the call", func(t *testing.T) {
		u := newUser(t)
		answer := object{"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": "sure?"}
		u.write("~/.codex/hooks.json", `{"hooks":`+askingHook("PreToolUse", object{"hookSpecificOutput": answer})+"}")
		u.codex().call("exec_command", object{"cmd": "touch asked"})
		u.wantFile("fired", true)
		u.wantFile("asked", true)
	})
	t.Run("headless Gemini CLI quits", func(t *testing.T) {
		u := newUser(t)
		hooks := `{"hooks":` + askingHook("BeforeTool", object{"decision": "ask", "reason": "sure?"}) + ","
		u.write("~/.gemini/settings.json", strings.Replace(geminiSettings, "{", hooks, 1))
		m := u.gemini()
		m.begin("run_shell_command", object{"command": "touch asked"})
		select {
		case <-m.turns:
			t.Error("Gemini CLI went on after the question")
		case <-m.host.exited:
		}
		u.wantFile("fired", true)
	})
}

func TestInstallReportsSettingsThatTheHostIgnores(t *testing.T) {
	for _, c := range []struct {
		host             hookHost
		file, text, want string
	}{
		{hookHosts()[0], "~/.claude/settings.json", "{ // mine\n}", "comment"},
		{hookHosts()[0], "~/.claude/settings.json", `{"disableAllHooks": true}`, "disableAllHooks"},
		{hookHosts()[1], "~/.codex/hooks.json", "\ufeff{}", "byte order mark"},
		{hookHosts()[1], "~/.codex/config.toml", "features.hooks = false", "features.hooks"},
		{hookHosts()[2], "~/.gemini/settings.json", strings.Replace(geminiSettings, "{", `{"hooksConfig": {"enabled": false},`, 1), "hooksConfig"},
	} {
		t.Run(c.want, func(t *testing.T) {
			u := newUser(t)
			u.write(c.file, c.text)
			u.wantFailure("will not start.*"+c.want+"(?s).*exit status 1", u.program, "install", c.host.name)
			c.host.start(u).call(c.host.shell, object{c.host.parameter: deniedCommand})
			u.wantFile("denied", true) // the report is true
		})
	}
}
