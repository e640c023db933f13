package hosts

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"shellgate/internal/config"
)

func codex() Host {
	hook := hookList{host: "codex", event: "PreToolUse"}
	return Host{
		Name:       "codex",
		Title:      "Codex",
		Activation: "restart Codex, type /hooks and trust the new hook: Codex skips it until you do",

		// No canAsk: Codex shows no question for "ask", and runs the call.
		read:         readCodexCall,
		answer:       preToolUseAnswer,
		serverPrefix: "mcp__shellgate__",
		shellTool:    "Bash",

		files:    func(s Setup) []wiredFile { return codexFiles(s, hook) },
		entry:    hook.find,
		obstacle: codexObstacle,
	}
}

func readCodexCall(call *Call, input *fields, goos string) {
	switch call.Tool {
	case "Bash":
		dialect := config.Bash
		if goos == "windows" {
			dialect = "" // the tool has this name whichever shell it starts
		}
		call.run(dialect, input.required("command"))
	case "apply_patch":
		call.Files = readPatch(input.required("command"))
	case "view_image":
		call.open(Read, input.required("path"))
	}
}

// readPatch lists the files that an apply_patch text changes. A line that fits
// nothing is passed over: Codex refuses such a patch as a whole.
func readPatch(patch string) []FileAccess {
	var files []FileAccess
	// The first piece is what stands before any header.
	for _, section := range splitBefore(strings.Split(patch, "\n"), isPatchHeader)[1:] {
		kind, path, _ := strings.Cut(strings.TrimSpace(section[0]), ": ")
		file := FileAccess{Operation: Write, Path: strings.TrimSpace(path)}
		if kind == "*** Add File" {
			file.Content = patchSide(section[1:], '+')
		} else {
			file.Edits = readHunks(section[1:])
		}
		files = append(files, file)
	}
	return files
}

func isPatchHeader(line string) bool {
	kind, _, _ := strings.Cut(strings.TrimSpace(line), ": ")
	return kind == "*** Add File" || kind == "*** Update File" || kind == "*** Delete File" || kind == "*** Move to"
}

func readHunks(lines []string) []Edit {
	var edits []Edit
	for _, hunk := range splitBefore(lines, func(line string) bool { return strings.HasPrefix(line, "@@") }) {
		if edit := (Edit{Old: patchSide(hunk, '-'), New: patchSide(hunk, '+')}); edit.Old != edit.New {
			edits = append(edits, edit)
		}
	}
	return edits
}

// patchSide joins the context lines and the lines that have the given sign.
func patchSide(lines []string, sign byte) string {
	var text strings.Builder
	for _, line := range lines {
		if line != "" && (line[0] == sign || line[0] == ' ') {
			text.WriteString(line[1:])
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// splitBefore starts a new piece at each line that starts one. It returns at least one piece.
func splitBefore(lines []string, starts func(string) bool) [][]string {
	var pieces [][]string
	from := 0
	for i, line := range lines {
		if starts(line) {
			pieces, from = append(pieces, lines[from:i]), i
		}
	}
	return append(pieces, lines[from:])
}

func codexFile(s Setup, name string) string {
	return filepath.Join(cmp.Or(s.Env.Get("CODEX_HOME"), filepath.Join(s.Home, ".codex")), name)
}

func codexObstacle(s Setup, content []byte) string {
	var settings struct{ Features struct{ Hooks *bool } }
	path := codexFile(s, "config.toml")
	text, err := readFile(path)
	if err == nil {
		err = toml.Unmarshal(bytes.TrimPrefix(text, []byte(byteOrderMark)), &settings)
	}
	if err != nil {
		return fmt.Sprintf("%s is unreadable (%v)", path, err)
	}
	if hooks := settings.Features.Hooks; hooks != nil && !*hooks {
		return "features.hooks is false in " + path
	}
	return notStrictJSON(content)
}

func codexFiles(s Setup, hook hookList) []wiredFile {
	group := hookGroup{
		Matcher: "^(Bash|apply_patch|view_image|mcp__shellgate__.*)$",
		Hooks:   []hookHandler{{Type: "command", Command: hookLine(s, "codex"), Timeout: hookSeconds}},
	}
	// Codex gives a server only a few variables unless it is told of more.
	inherited := []string{
		"SHELLGATE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME",
		"SSH_AUTH_SOCK", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
	}
	// These JSON strings, numbers and lists are TOML too.
	server := tomlTable{name: []string{"mcp_servers", "shellgate"}, values: []tomlValue{
		{"command", encode(s.Program, "")},
		{"args", `["serve"]`},
		{"env_vars", encode(inherited, "")},
		{"tool_timeout_sec", encode(serverSeconds, "")},
	}}
	return []wiredFile{
		{
			path:        codexFile(s, "config.toml"),
			replacement: []part{server, tomlSetting{"features", tomlValue{"shell_tool", "false"}}},
		},
		{path: codexFile(s, "hooks.json"), parts: []part{hook.with(s, group)}},
	}
}
