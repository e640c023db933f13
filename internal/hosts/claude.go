package hosts

import (
	"bytes"
	"cmp"
	"path/filepath"

	"shellgate/internal/config"
)

func claude() Host {
	hook := hookList{host: "claude", event: "PreToolUse"}
	return Host{
		Name:            "claude",
		Title:           "Claude Code",
		Activation:      "restart Claude Code (2.1.139 or later)",
		ProjectVariable: "CLAUDE_PROJECT_DIR",

		read: readClaudeCall,
		// In dontAsk mode a question is answered "no" without being shown.
		canAsk:       func(p payload) bool { return p.PermissionMode != "dontAsk" },
		answer:       preToolUseAnswer,
		serverPrefix: "mcp__shellgate__",
		shellTool:    "Bash",

		files: func(s Setup) []wiredFile { return claudeFiles(s, hook) },
		entry: hook.find,
		obstacle: func(_ Setup, content []byte) string {
			content = bytes.TrimPrefix(content, []byte(byteOrderMark))
			return cmp.Or(notStrictJSON(content), switchedOff(content, true, "disableAllHooks"))
		},
	}
}

func readClaudeCall(call *Call, input *fields, _ string) {
	switch call.Tool {
	case "Bash":
		call.run(config.Bash, input.required("command"))
	case "Monitor": // watches either a command or a WebSocket
		call.run(config.Bash, input.optional("command"))
	case "PowerShell":
		call.run(config.PowerShell, input.required("command"))
	case "Read":
		call.open(Read, input.required("file_path"))
	case "Grep":
		call.open(Search, input.optional("path"))
	case "Write":
		call.write(input.required("file_path"), input.optional("content"))
	case "Edit":
		call.edit(input.required("file_path"), input.edit("replace_all"))
	case "NotebookEdit":
		call.open(Write, input.required("notebook_path"))
	}
}

func claudeFiles(s Setup, hook hookList) []wiredFile {
	moved := s.Env.Get("CLAUDE_CONFIG_DIR")
	// With args the host starts the program itself, so no shell sees the path.
	group := hookGroup{
		Matcher: "^(Bash|PowerShell|Monitor|Read|Grep|Write|Edit|NotebookEdit|mcp__shellgate__.*)$",
		Hooks:   []hookHandler{{Type: "command", Command: s.Program, Args: []string{"hook", "claude"}, Timeout: hookSeconds}},
	}
	return []wiredFile{
		{
			path:        filepath.Join(cmp.Or(moved, s.Home), ".claude.json"),
			replacement: []part{serverEntry(mcpServer{Type: "stdio", Command: s.Program})},
		},
		{
			path:  filepath.Join(cmp.Or(moved, filepath.Join(s.Home, ".claude")), "settings.json"),
			parts: []part{hook.with(s, group)},
			replacement: []part{
				listItem([]string{"permissions", "deny"}, "Bash"),
				listItem([]string{"permissions", "deny"}, "PowerShell"),
			},
		},
	}
}
