package hosts

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"shellgate/internal/config"
)

// files maps paths below the home folder to their content.
type files map[string]string

func newSetup(t *testing.T, content files) Setup {
	t.Helper()
	s := Setup{OS: runtime.GOOS, Home: t.TempDir(), Paths: config.PathsIn(t.TempDir()), Program: filepath.Join(t.TempDir(), "工具 箱", "shellgate")}
	content.write(t, s)
	return s
}

func (f files) write(t *testing.T, s Setup) {
	t.Helper()
	for name, text := range f {
		path := filepath.Join(s.Home, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func filesOf(t *testing.T, s Setup) files {
	t.Helper()
	found := files{}
	check(t, fs.WalkDir(os.DirFS(s.Home), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(s.Home, name))
		found[name] = string(content)
		return err
	}))
	return found
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func install(t *testing.T, host Host, s Setup, replaceShell bool) *Plan {
	t.Helper()
	plan, err := host.PlanInstall(s, replaceShell)
	check(t, err)
	check(t, plan.Apply(t.Context()))
	return plan
}

func uninstall(t *testing.T, host Host, s Setup) {
	t.Helper()
	plan, err := host.PlanUninstall(s)
	check(t, err)
	check(t, plan.Apply(t.Context()))
}

func wantFiles(t *testing.T, s Setup, want files) {
	t.Helper()
	if diff := cmp.Diff(want, filesOf(t, s)); diff != "" {
		t.Errorf("files differ (-want +got):\n%s", diff)
	}
}

// wantParsable checks each file with a parser for its language.
func wantParsable(t *testing.T, written files) {
	t.Helper()
	for name, text := range written {
		content := []byte(strings.TrimPrefix(text, byteOrderMark) + "\n")
		var err error
		switch filepath.Ext(name) {
		case ".json":
			_, err = hujson.Parse(content)
		case ".toml":
			err = toml.Unmarshal(content, new(map[string]any))
		case ".yml":
			err = yaml.Unmarshal(content, new([]map[string]any))
		}
		if err != nil {
			t.Errorf("%s: %v\n%s", name, err, text)
		}
	}
}

const (
	claudeSettings = ".claude/settings.json"
	codexConfig    = ".codex/config.toml"
	geminiSettings = ".gemini/settings.json"
	dshPatches     = ".dsh/cordis.patch.yml"
)

func TestUninstallRestoresEveryByte(t *testing.T) {
	styles := map[string]func(string) string{
		"plain":            func(text string) string { return text },
		"BOM and CRLF":     func(text string) string { return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") },
		"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
	}
	for _, c := range []struct{ host, file, text string }{
		{host: "claude"}, {host: "codex"}, {host: "gemini"}, {host: "dsh"},
		{"claude", claudeSettings, ""},
		{"claude", claudeSettings, "{}\n"},
		{"claude", claudeSettings, `{"hooks":{"PreToolUse":[]},"permissions":{"deny":["Bash"]} }` + "\n"},
		{"claude", claudeSettings, "{\n\t\"hooks\": {\n\t\t\"PreToolUse\": [\n\t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"other hook claude\"}]}\n\t\t]\n\t}\n}\n"},
		{"claude", claudeSettings, `{"hooks": {"Stop": []}, "hooks": {}}` + "\n"},
		{"claude", ".claude.json", `{"big": 12345678901234567890, "mcpServers": {"shellgate": {"command": "mine"}}}` + "\n"},
		{"gemini", geminiSettings, "// top\n{\n    /* why */ \"theme\": \"深色\", // same line\n    \"tools\": {\n        \"exclude\": [\"a\"] // last\n    }\n\n    // end\n}\n// after\n"},
		{"gemini", geminiSettings, "{\n  \"a\": 1,\n}\n"},
		{"gemini", geminiSettings, "{ // only a comment\n}\n"},
		{"codex", codexConfig, ""},
		{"codex", codexConfig, "# mine\nmodel = \"m\"\n\n[mcp_servers.other] # kept\ncommand = '''\n[features]\n'''\n\n"},
		{"codex", codexConfig, "[features] # flags\n\nhooks = true\n\n[tui]\n"},
		{"codex", codexConfig, "[ \"features\" ]\n  shell_tool=true # on\n"},
		{"codex", codexConfig, "features.shell_tool = false\n[mcp_servers.shellgate]\ncommand = \"mine\"\n"},
		{"dsh", dshPatches, "# a comment\n[]\n"},
		{"dsh", dshPatches, "[]\n"},
		{"dsh", dshPatches, "- id: \"a\u2028b\u0085c\"\n"},
		{"dsh", dshPatches, "---\n# mine\n- id: x\n  disabled: !!js process.platform === 'win32'\n  config:\n    text: |\n      []\n# end\n"},
		{"dsh", dshPatches, "  - id: x\n  -\n    id: y\n"},
		{"dsh", dshPatches, "[\n  {\"id\": \"x\", \"disabled\": true}\n]\n"},
	} {
		for name, style := range styles {
			t.Run(c.host+"/"+name, func(t *testing.T) {
				host, first := named(t, c.host), files{}
				if c.file != "" {
					first[c.file] = style(c.text)
				}
				s := newSetup(t, first)
				install(t, host, s, false)
				install(t, host, s, true)
				wantParsable(t, filesOf(t, s))
				if again := install(t, host, s, false); len(again.Changes) > 0 {
					t.Errorf("installing again changed %s", again.Changes[0].Path)
				}

				before := strings.Count(strings.Join(values(filesOf(t, s)), ""), "工具 箱")
				s.Program = strings.Replace(s.Program, "工具 箱", "moved", 1)
				install(t, host, s, false)
				if all := strings.Join(values(filesOf(t, s)), ""); strings.Contains(all, "工具 箱") || strings.Count(all, "moved") != before {
					t.Errorf("not every entry follows a moved binary:\n%s", all)
				}
				if entry, err := host.Installed(s); err != nil || entry == nil || entry.Program != s.Program {
					t.Errorf("Installed = %+v, %v; want %s", entry, err, s.Program)
				}

				uninstall(t, host, s)
				wantFiles(t, s, first)
				if entry, err := host.Installed(s); err != nil || entry != nil {
					t.Errorf("after uninstall, Installed = %+v, %v", entry, err)
				}
			})
		}
	}
}

func values(f files) (texts []string) {
	for _, text := range f {
		texts = append(texts, text)
	}
	return texts
}

func TestUninstallKeepsLaterEdits(t *testing.T) {
	for _, c := range []struct{ host, file, anchor, edited, want string }{
		{"claude", claudeSettings, `"Bash",`, `"WebFetch", "Bash",`, "{\n  \"permissions\": {\n    \"deny\": [\n      \"WebFetch\"\n    ]\n  }\n}\n"},
		{
			"codex", ".codex/hooks.json", `"hooks": [`, `"hooks": [{"command": "mine"},`,
			"{\n  \"hooks\": {\n    \"PreToolUse\": [\n      {\n        \"matcher\": \"^(Bash|apply_patch|view_image|mcp__shellgate__.*)$\",\n" +
				"        \"hooks\": [{\"command\": \"mine\"}\n        ]\n      }\n    ]\n  }\n}\n",
		},
		{"gemini", geminiSettings, `"mcpServers"`, "// mine\n  \"mcpServers\"", "{\n  // mine\n}\n"},
		{"codex", codexConfig, "[features]\n", "[mcp_servers.shellgate.tools.run]\napproval_mode = \"approve\"\n\n[features]\nhooks = true\n", "\n[features]\nhooks = true\n"},
		{"dsh", dshPatches, "- ", "- id: mine\n- ", "- id: mine\n"},
		{"dsh", dshPatches, "- ", "# mine\n- ", "# mine\n[]\n"},
	} {
		host, s := named(t, c.host), newSetup(t, nil)
		install(t, host, s, true)
		files{c.file: strings.Replace(filesOf(t, s)[c.file], c.anchor, c.edited, 1)}.write(t, s)
		uninstall(t, host, s)
		wantFiles(t, s, files{c.file: c.want})
	}
}

func TestInstallAdoptsAHandWrittenHook(t *testing.T) {
	s := newSetup(t, files{claudeSettings: `{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"type":"command","command":"shellgate hook claude"}]}]}}`})
	install(t, claude(), s, false)
	if text := filesOf(t, s)[claudeSettings]; strings.Count(text, `"command":`) != 1 || !strings.Contains(text, "工具 箱") {
		t.Errorf("want one hook, so that a call asks once:\n%s", text)
	}
}

func TestUnusableFileIsLeftAlone(t *testing.T) {
	for _, c := range []struct{ host, file, text, cause string }{
		{"claude", claudeSettings, "{\n\"a\": }", "not valid JSON: line 2"},
		{"claude", claudeSettings, "[]", "the top level is not an object"},
		{"claude", claudeSettings, `{"hooks": []}`, "hooks is not an object"},
		{"claude", claudeSettings, `{"permissions": {"deny": "Bash"}}`, "permissions.deny is not a list"},
		{"gemini", geminiSettings, "\xff\xfe{\x00}\x00", "UTF-16"},
		{"codex", codexConfig, "a = 1\nb = \n", "not valid TOML: line 2"},
		{"codex", codexConfig, "features = { hooks = true }\n", "[features] cannot be added"},
		{"dsh", dshPatches, "id: x\n", "line 1"},
		{"dsh", dshPatches, "# mine\r- id: x\r", "lone CR"},
		{"dsh", dshPatches, "- id: x\n- id: [y\n", "not valid YAML"},
		{"dsh", dshPatches, "[{id: x}]\n", "line 1: not a list"},
		{"dsh", dshPatches, "- id: x\n...\n", "end of the file"},
		{"dsh", dshPatches, "- insert:\n    - name: /x/shellgate.mjs\n", "did not write"},
	} {
		s := newSetup(t, files{c.file: c.text})
		_, err := named(t, c.host).PlanInstall(s, true)
		if err == nil || !strings.Contains(err.Error(), c.cause) || !strings.Contains(err.Error(), filepath.Base(c.file)) {
			t.Errorf("%q: got %v, want the file's name and %q", c.text, err, c.cause)
		}
		wantFiles(t, s, files{c.file: c.text})
	}
}

func TestApplyKeepsABackup(t *testing.T) {
	const first = `{"model": "m"}`
	plan := install(t, claude(), newSetup(t, files{claudeSettings: first}), false)
	if backup, err := os.ReadFile(plan.Changes[0].Backup); err != nil || string(backup) != first {
		t.Errorf("backup = %q, %v; want %q", backup, err, first)
	}
}

func TestApplyDoesNotOverwriteANewerFile(t *testing.T) {
	s := newSetup(t, files{claudeSettings: "{}"})
	plan, err := claude().PlanInstall(s, false)
	check(t, err)
	newer := files{claudeSettings: `{"model": "m"}`}
	newer.write(t, s)
	if err := plan.Apply(t.Context()); err == nil || !strings.Contains(err.Error(), "has just changed") {
		t.Errorf("got %v, want a refusal", err)
	}
	wantFiles(t, s, newer)
}

func TestApplyRespectsAReadOnlyFile(t *testing.T) {
	first := files{claudeSettings: "{}"}
	s := newSetup(t, first)
	check(t, os.Chmod(filepath.Join(s.Home, claudeSettings), 0o400))
	plan, err := claude().PlanInstall(s, true)
	check(t, err)
	if err := plan.Apply(t.Context()); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("got %v, want a refusal", err)
	}
	wantFiles(t, s, first)
}

// Whatever a settings file holds, it is either refused or given an entry that removal takes out again.
func FuzzInstall(f *testing.F) {
	for _, seed := range []string{"", "{ // c\n\"hooks\": {}, }", "[features]\nshell_tool = true # on\n", "# c\n- id: x\n", "[{\"id\": 1}]"} {
		f.Add([]byte(seed))
	}
	s := Setup{OS: "linux", Home: "/home", Program: "/bin/shellgate"}
	f.Fuzz(func(t *testing.T, content []byte) {
		for _, host := range All() {
			for _, file := range host.files(s) {
				parts, added := slices.Concat(file.parts, file.replacement), additions{}
				installed, err := editFile(content, parts, added, false)
				if err != nil || strings.HasSuffix(file.path, ".mjs") {
					continue
				}
				if again, err := editFile(installed, parts, added, false); err != nil || !bytes.Equal(again, installed) {
					t.Fatalf("%s: installing again turns %q into %q, %v", file.path, installed, again, err)
				}
				removed, err := editFile(installed, parts, added, true)
				if err != nil || bytes.Count(removed, []byte("shellgate")) > bytes.Count(content, []byte("shellgate")) {
					t.Fatalf("%s: removal turns %q into %q, %v", file.path, installed, removed, err)
				}
				if squeeze(removed) != squeeze(content) && squeeze(removed) != squeeze(content)+"[]" && !bytes.Contains(content, []byte("shellgate")) {
					t.Fatalf("%s: %q came back as %q", file.path, content, removed)
				}
			}
		}
	})
}

func squeeze(text []byte) string { return string(bytes.Join(bytes.Fields(text), nil)) }
