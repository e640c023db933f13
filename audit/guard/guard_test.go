package guard_test

import (
	"os"
	"strings"
	"testing"

	"shellgate/audit"
	"shellgate/audit/guard"
	"shellgate/internal/config"
	"shellgate/internal/journal"
)

func TestNativeGitPolicies(t *testing.T) {
	m := newMachine(t).withRepositories(t)
	for policy, wants := range map[config.NativeGit][3]string{
		config.NativeGitAllow:   {"allow", "allow", "allow"},
		config.NativeGitInspect: {"allow", "allow", "deny:native-git"},
		config.NativeGitAsk:     {"allow", "ask:native-git", "deny:native-git"},
		config.NativeGitDeny:    {"allow", "deny:native-git", "deny:native-git"},
	} {
		m.Settings.Guard.NativeGit = policy
		for i, script := range []string{"which git", "git status", "GIT_PAGER=evil git log"} {
			expect(t, string(policy)+": "+script, m.bash(t, script), wants[i])
		}
	}
}

func TestTrustEndsTheQuestion(t *testing.T) {
	m := newMachine(t).withRepositories(t)
	const script = "cd ../hostile && git status"
	if message := m.bash(t, script).Message(); !strings.Contains(strings.ToLower(message), "core.fsmonitor") || !strings.Contains(message, "shellgate") {
		t.Errorf("the reason names neither the key nor a way on: %q", message)
	}
	must(t, m.Git.Auditor.Trust(t.Context(), m.Git.Auditor.Audit(t.Context(), audit.Request{Dir: m.path("hostile")})))
	expect(t, "once trusted", m.bash(t, script), "allow")
}

func TestFailedAuditAsks(t *testing.T) {
	m := newMachine(t).withRepositories(t)
	must(t, os.WriteFile(m.path("workspace/.git/config"), []byte("[broken\n"), 0o600))
	expect(t, "broken config", m.bash(t, "git status"), "ask:native-git")
}

func TestUserRows(t *testing.T) {
	m := newMachine(t)
	m.Settings.Guard.ProtectedPaths = []config.ProtectedPath{
		{Path: "src", Read: true},
		{Path: "src/generated", Read: true, Write: true},
		{Path: "*.pem"},
		{Path: "~/diary", Ask: true},
		{Path: "~/.netrc", Read: true},
		{Path: m.Settings.Paths.Settings, Read: true, Write: true},
	}
	for script, want := range map[string]string{
		"cat src/main.c":                       "allow",
		"echo x > src/main.c":                  "deny:protected-path",
		"rm -rf src":                           "deny:protected-path",
		"rm -rf *":                             "deny:protected-path",
		"echo x > src/generated/a.c":           "allow",
		"echo x > src2/a.c":                    "allow",
		"cat server.pem":                       "deny:protected-path",
		"cat notes.md":                         "allow",
		"grep -r TODO .":                       "allow",
		"cat ~/diary/monday":                   "ask:protected-path",
		"cat ~/.netrc":                         "allow",
		"rm ~/.netrc":                          "deny:protected-path",
		`echo > "$SHELLGATE_HOME/config.toml"`: "ask:own-settings",
	} {
		expect(t, script, m.bash(t, script), want)
	}
}

func TestGitConfigThatHoldsASecret(t *testing.T) {
	m := newMachine(t).withRepositories(t)
	scripts := []string{"cat ~/.gitconfig", "git config --global --list"}
	for _, script := range scripts {
		expect(t, script, m.bash(t, script), "allow")
	}
	must(t, os.WriteFile(m.path("home/.gitconfig"), []byte("[url \"https://me:hunter2@example.com/\"]\n\tinsteadOf = ex:\n"), 0o600))
	for _, script := range scripts {
		expect(t, script, m.bash(t, script), "ask:protected-path")
	}
}

func TestSymbolicLinks(t *testing.T) {
	m := newMachine(t)
	for link, target := range map[string]string{
		"workspace/innocent": "../home/.netrc", "workspace/keys": m.path("home/.ssh"), "workspace/house": m.path("home"),
		"workspace/dangling": ".git/hooks/pre-commit", "workspace/loop": "loop", "home/.authinfo": "../outside/file.txt",
	} {
		if err := os.Symlink(target, m.path(link)); err != nil {
			t.Skip("cannot make links:", err)
		}
	}
	if _, err := os.Lstat(m.path("workspace/loop")); err != nil {
		t.Skip("this system only pretends to make links")
	}
	for script, want := range map[string]string{
		"cat innocent":            "ask:protected-path",
		"cat keys/id_ed25519":     "ask:protected-path",
		"cat keys/id_ed25519.pub": "allow",
		"cat ../outside/file.txt": "ask:protected-path",
		"echo x > dangling":       "ask:git-control",
		"cat loop":                "allow",
		"rm innocent":             "allow",
		"rm -rf house":            "allow",
		"rm -rf house/":           "deny:recursive-delete",
		"cd house && rm -rf *":    "deny:recursive-delete",
	} {
		expect(t, script, m.bash(t, script), want)
	}
	expect(t, "file tool", m.File(t.Context(), guard.FileAccess{Path: "innocent", Op: guard.Read}), "ask:protected-path")
}

func TestFileTools(t *testing.T) {
	m := newMachine(t).withRepositories(t)
	must(t, os.WriteFile(m.path("workspace/clean.sh"), []byte("out=build\r\necho done\r\n"), 0o600))
	must(t, os.WriteFile(m.path("workspace/faulty.sh"), []byte("rm -rf \"$none\"/*\necho done\n"), 0o600))
	write := func(path, content string) guard.FileAccess {
		return guard.FileAccess{Path: path, Op: guard.Write, Content: content}
	}
	edit := func(path, old, with string) guard.FileAccess {
		return guard.FileAccess{Path: path, Op: guard.Write, Edits: []guard.Edit{{Old: old, New: with}}}
	}
	const denied = "deny:recursive-delete"
	for _, test := range []struct {
		access guard.FileAccess
		want   string
	}{
		{guard.FileAccess{Path: "notes.md", Op: guard.Read}, "allow"},
		{guard.FileAccess{Path: "~/.netrc", Op: guard.Read}, "ask:protected-path"},
		{guard.FileAccess{Path: "$HOME/.ssh/id_ed25519", Op: guard.Read}, "ask:protected-path"},
		{guard.FileAccess{Path: ".netrc", Dir: m.path("home"), Op: guard.Read}, "ask:protected-path"},
		{guard.FileAccess{Path: "~", Op: guard.Read}, "allow"},
		{guard.FileAccess{Path: "~", Op: guard.Search}, "ask:protected-path"},
		{guard.FileAccess{Op: guard.Search}, "allow"},
		{write("~/.gitconfig", ""), "ask:protected-path"},
		{write(".git/hooks/pre-commit", "#!/bin/sh\nmake lint\n"), "ask:git-control"},
		{write(m.Settings.Paths.Data+"/approvals/x.approved", ""), "ask:own-settings"},
		{write("~/.dsh/profiles/web/cordis.patch.yml", ""), "ask:own-settings"},
		{write("notes.md", "rm -rf /\n"), "allow"},
		{write("tool", "#!/usr/bin/env python3\nrm -rf /\n"), "allow"},
		{write("a.sh", "# rm -rf /\ngit push\nrm -rf ../outside \"$1\"/*\nif (\n"), "allow"},
		{write("a.sh", "rm -rf /\n"), denied},
		{write("tool", "\uFEFF#!/usr/bin/env bash\r\nrm -rf ~\r\n"), denied},
		{write("A.CMD", `rd /s /q C:\`), denied},
		{write("a.ps1", `Remove-Item -Recurse $HOME`), denied},
		{write("a.sh", "git -c core.fsmonitor=evil status\n"), "deny:native-git"},
		{edit("clean.sh", "echo done\n", "rm -rf \"$out\"/*\n"), "allow"},
		{edit("clean.sh", "echo done\n", "rm -rf \"$typo\"/*\n"), denied},
		{edit("clean.sh", "", "  rm -rf \"$out\"/*\nfi\n"), "allow"},
		{edit("clean.sh", "", "fi\nrm -rf ~\n"), denied},
		{edit("faulty.sh", "done", "finished"), "allow"},
	} {
		expect(t, test.access.Path+" "+test.access.Content, m.File(t.Context(), test.access), test.want)
	}
	m.Settings.Guard.Scripts = false
	expect(t, "guard.scripts off", m.File(t.Context(), write("a.sh", "rm -rf /\n")), "allow")
}

func TestTypedInput(t *testing.T) {
	m := newMachine(t).withRepositories(t)
	for text, want := range map[string]string{
		"y\n":                        "allow",
		"def f(x):\n":                "allow",
		"print(\"git push\")\n":      "allow",
		"exit()\ngit push --force\n": "ask:native-git",
		"f(x, y)\ngit push\n":        "ask:native-git",
		"rm -rf \"$earlier\"/*\n":    "ask:recursive-delete",
	} {
		expect(t, text, m.Script(t.Context(), guard.Script{Dialect: config.Bash, Text: text, Typed: true}), want)
	}
}

func TestContinuedSession(t *testing.T) {
	m := newMachine(t)
	for text, want := range map[string]string{`rm -rf "$earlier"/*`: "ask:recursive-delete", "f(x, y)": "ask:unparsable"} {
		expect(t, text, m.Script(t.Context(), guard.Script{Dialect: config.Bash, Text: text, Continues: true}), want)
	}
}

func TestLargeScripts(t *testing.T) {
	m := newMachine(t)
	document := "cat > data.txt <<'E'\n" + strings.Repeat("git push; rm -rf /\n", 1<<16) + "E\n"
	expect(t, "a long here-document", m.bash(t, document), "allow")
	expect(t, "what follows it", m.bash(t, document+"rm -rf /"), "deny:recursive-delete")
	expect(t, "too long", m.bash(t, strings.Repeat(" ", guard.MaxScriptBytes+1)), "ask:limit")
	expect(t, "too deep", m.bash(t, strings.Repeat("$(", 1<<20)), "ask:limit")
}

func TestDenialIsNotCrowdedOut(t *testing.T) {
	decision := newMachine(t).bash(t, "for i in a b c d e f g h i j k l; do rm -rf ../outside/$i; done; rm -rf /")
	expect(t, "many objections", decision, "deny:recursive-delete")
	if !strings.Contains(decision.Reasons[0].Message, "a whole drive") || len(decision.Reasons) > 8 {
		t.Errorf("reasons:\n%s", decision.Message())
	}
}

func TestJoin(t *testing.T) {
	m := newMachine(t)
	asked, denied := m.bash(t, "cat ~/.netrc"), m.bash(t, "rm -rf /")
	joined := m.bash(t, "ls").Join(asked).Join(denied).Join(asked)
	if want := denied.Message() + "\n" + asked.Message(); joined.Verdict != guard.Deny || joined.Message() != want {
		t.Errorf("got %s:\n%s\nwant deny:\n%s", joined.Verdict, joined.Message(), want)
	}
}

func TestInternalErrorAsks(t *testing.T) {
	m := newMachine(t)
	m.Git = nil
	expect(t, "a guard without its gate", m.bash(t, "git status"), "ask:unchecked")
}

func TestReasonsAndLogAreSafeToShow(t *testing.T) {
	m := newMachine(t)
	m.Journal = journal.Open(journal.Options{Path: m.path("log"), Enabled: true})
	defer m.Journal.Close()
	token := "ghp_" + strings.Repeat("a1B2", 9)
	message := m.bash(t, "rm -rf $'/opt/\\e[2J'/"+token).Message()
	if !strings.Contains(message, `/opt/`) || strings.Contains(message, token) || strings.Contains(message, "\x1b") {
		t.Errorf("message %q", message)
	}
	entries, err := journal.NewReader(m.path("log")).Next()
	must(t, err)
	if len(entries) != 2 || entries[0].Kind != journal.Guard || strings.Contains(entries[0].Command, token) ||
		entries[1].Outcome != "ask" || !strings.Contains(entries[1].Reason, "outside the workspace") {
		t.Errorf("log %+v", entries)
	}
}
