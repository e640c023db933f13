package hosts

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shellgate/internal/config"
	"shellgate/internal/testprog"
)

func TestMain(m *testing.M) {
	testprog.Serve()
	os.Exit(m.Run())
}

func named(t *testing.T, name string) Host {
	t.Helper()
	host, err := Named(name)
	if err != nil {
		t.Fatal(err)
	}
	return host
}

func TestReadCall(t *testing.T) {
	script := func(dialect config.Dialect) Call { return Call{Script: &Script{dialect, "ls"}} }
	file := func(access ...FileAccess) Call { return Call{Files: access} }
	read, search := file(FileAccess{Operation: Read, Path: "f"}), file(FileAccess{Operation: Search, Path: "."})
	write := file(FileAccess{Operation: Write, Path: "f", Content: "new"})
	edit := func(all bool) Call {
		return file(FileAccess{Operation: Write, Path: "f", Edits: []Edit{{"a", "b", all}}})
	}
	patch := "*** Begin Patch\n*** Add File: new.sh\n+one\n+*** Add File: text\n*** Update File: old.sh\n*** Move to: moved.sh\n" +
		"@@ main\n keep\n-a\n+b\n@@\n+tail\n*** End of File\n  *** Delete File: gone \r\n*** End Patch"
	for _, c := range []struct {
		host, goos, tool, input string
		want                    Call
	}{
		{"claude", "windows", "Bash", `{"command":"ls","timeout":5,"future":{}}`, script(config.Bash)},
		{"claude", "linux", "Bash", `{"command":"ls","Command":"decoy"}`, script(config.Bash)},
		{"claude", "windows", "PowerShell", `{"command":"ls"}`, script(config.PowerShell)},
		{"claude", "linux", "Monitor", `{"command":"ls"}`, script(config.Bash)},
		{"claude", "linux", "Read", `{"file_path":"f"}`, read},
		{"claude", "linux", "Grep", `{"pattern":"x","path":null}`, search},
		{"claude", "linux", "Write", `{"file_path":"f","content":"new"}`, write},
		{"claude", "linux", "Edit", `{"file_path":"f","old_string":"a","new_string":"b","replace_all":true}`, edit(true)},
		{"claude", "linux", "NotebookEdit", `{"notebook_path":"f"}`, file(FileAccess{Operation: Write, Path: "f"})},
		{"claude", "linux", "WebFetch", `["any", "shape"]`, Call{}},
		{"codex", "linux", "Bash", `{"command":"ls"}`, script(config.Bash)},
		{"codex", "windows", "Bash", `{"command":"ls"}`, script("")},
		{"codex", "linux", "view_image", `{"path":"f"}`, read},
		{"codex", "linux", "apply_patch", encode(map[string]string{"command": patch}, ""), file(
			FileAccess{Operation: Write, Path: "new.sh", Content: "one\n*** Add File: text\n"},
			FileAccess{Operation: Write, Path: "old.sh"},
			FileAccess{Operation: Write, Path: "moved.sh", Edits: []Edit{{Old: "keep\na\n", New: "keep\nb\n"}, {New: "tail\n"}}},
			FileAccess{Operation: Write, Path: "gone"},
		)},
		{"gemini", "linux", "run_shell_command", `{"command":"ls","dir_path":"sub"}`, Call{Script: &Script{config.Bash, "ls"}, Dir: filepath.Join("here", "sub")}},
		{"gemini", "windows", "run_shell_command", `{"command":"ls"}`, script(config.PowerShell)},
		{"gemini", "linux", "read_file", `{"file_path":"f"}`, read},
		{"gemini", "linux", "read_many_files", `{"include":["."]}`, search},
		{"gemini", "linux", "grep_search", `{"pattern":"x"}`, search},
		{"gemini", "linux", "write_file", `{"file_path":"f","content":"new"}`, write},
		{"gemini", "linux", "replace", `{"file_path":"f","old_string":"a","new_string":"b","allow_multiple":true}`, edit(true)},
		{"dsh", "windows", "cmd", `{"command":"ls","workdir":"/c/x"}`, Call{Script: &Script{config.Cmd, "ls"}, Dir: "/c/x"}},
		{"dsh", "windows", "pwsh", `{"command":"ls"}`, script(config.PowerShell)},
		{"dsh", "linux", "read_image", `{"file_path":"f"}`, read},
		{"dsh", "linux", "grep", `{"pattern":"x"}`, search},
		{"dsh", "linux", "write", `{"file_path":"f","content":"new"}`, write},
		{"dsh", "linux", "edit", `{"file_path":"f","old_string":"a","new_string":"b"}`, edit(false)},
		{"dsh", "linux", "str_replace_editor", `{"command":"view","path":"f"}`, read},
		{"dsh", "linux", "str_replace_editor", `{"command":"create","path":"f","file_text":"new"}`, write},
		{"dsh", "linux", "str_replace_editor", `{"command":"str_replace","path":"f","old_str":"a","new_str":"b"}`, edit(false)},
	} {
		c.want.Tool = c.tool
		check(t, json.Unmarshal([]byte(c.input), &c.want.Input))
		got, err := named(t, c.host).ReadCall(c.goos, c.tool, c.want.Input, "here")
		if c.want.Dir == "" {
			c.want.Dir = "here"
		}
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Errorf("%s %s %s: error %v, difference (-want +got):\n%s", c.host, c.tool, c.input, err, diff)
		}
	}
}

func TestMalformedRequestNamesItsCause(t *testing.T) {
	for payload, cause := range map[string]string{
		``:                                       "not the UTF-8 JSON object",
		`[]`:                                     "not the UTF-8 JSON object",
		"\xff\xfe{\x00}\x00":                     "not the UTF-8 JSON object",
		`{"tool_name":"Bash"`:                    "not the UTF-8 JSON object",
		`null`:                                   `no "tool_name"`,
		`{"tool_name":"Bash"}`:                   "not a JSON object",
		`{"tool_name":"Bash","tool_input":"ls"}`: "not a JSON object",
		`{"tool_name":"Bash","tool_input":null}`: "not a JSON object",
		`{"tool_name":"Bash","tool_input":{"COMMAND":"ls"}}`:   `has no "command"`,
		`{"tool_name":"Bash","tool_input":{"command":["ls"]}}`: "not a string",
		`{"tool_name":"Read","tool_input":{}} {}`:              "not the UTF-8 JSON object",
	} {
		if _, err := claude().ReadRequest("linux", strings.NewReader(payload)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", payload, err, cause)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestEndlessRequestIsRefused(t *testing.T) {
	_, err := claude().ReadRequest("linux", io.MultiReader(strings.NewReader("{"), endless{}))
	if err == nil || !strings.Contains(err.Error(), "larger than") {
		t.Errorf("got %v, want the size as the cause", err)
	}
}

func TestAnswersAreASCII(t *testing.T) {
	got := string(codex().Deny("中 😀 <\x1b>"))
	want := `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny",` +
		`"permissionDecisionReason":"\u4e2d \ud83d\ude00 <\u001b>"}}` + "\n"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestHookLine(t *testing.T) {
	for _, c := range []struct{ goos, program, want string }{
		{"linux", "/a b/it's/shellgate", `'/a b/it'\''s/shellgate' hook codex`},
		{"windows", `C:\张 三 (x86)\it's\shellgate.exe`, `C:"\张 三 (x86)\it's\shellgate.exe" hook codex`},
		{"windows", `C:\$it's ‘x’\shellgate.exe`, `& 'C:\$it''s ‘‘x’’\shellgate.exe' hook codex`},
		{"windows", `\\server\share\shellgate.exe`, `& '\\server\share\shellgate.exe' hook codex`},
	} {
		line := hookLine(Setup{OS: c.goos, Program: c.program}, "codex")
		if line != c.want || hookProgram(line, "codex") != c.program {
			t.Errorf("%s: got %s, read back as %s; want %s", c.program, line, hookProgram(line, "codex"), c.want)
		}
	}
}

func TestPowerShellReadsTheQuotedLine(t *testing.T) {
	pwsh := testprog.Need(t, "pwsh")
	name := "$it's ‘x’ `a %PATH% 工具.exe"
	line := hookLine(Setup{OS: "windows", Program: filepath.Join(testprog.ArgvPrinters(t, name), name)}, "codex")
	ctx, cancel := context.WithTimeout(t.Context(), testprog.Patience)
	defer cancel()
	command := exec.CommandContext(ctx, pwsh, "-NoProfile", "-Command", line)
	command.Env = testprog.Env(t).Entries()
	if output, err := command.CombinedOutput(); err != nil || strings.Join(strings.Fields(string(output)), " ") != "hook codex" {
		t.Errorf("%s: %v\n%s", line, err, output)
	}
}

func TestFileURL(t *testing.T) {
	for path, want := range map[string]string{
		"/a b/#1%/家.mjs":       "file:///a%20b/%231%25/%E5%AE%B6.mjs",
		"C:/Users/a/x.mjs":     "file:///C:/Users/a/x.mjs",
		"//server/share/x.mjs": "file://server/share/x.mjs",
	} {
		if got := fileURL(filepath.FromSlash(path)); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
