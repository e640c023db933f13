package hosts

import (
	"cmp"
	"path/filepath"

	"shellgate/internal/config"
)

func gemini() Host {
	hook := hookList{host: "gemini", event: "BeforeTool"}
	return Host{
		Name:            "gemini",
		Title:           "Gemini CLI",
		Activation:      "restart Gemini CLI",
		ProjectVariable: "GEMINI_PROJECT_DIR",

		// No canAsk: "ask" is undocumented, outranks the user's own deny rules, and
		// makes a headless run, which the payload does not reveal, quit in silence.
		read:         readGeminiCall,
		answer:       geminiAnswer,
		serverPrefix: "mcp_shellgate_",
		shellTool:    "run_shell_command",

		files:    func(s Setup) []wiredFile { return geminiFiles(s, hook) },
		entry:    hook.find,
		obstacle: func(_ Setup, content []byte) string { return switchedOff(content, false, "hooksConfig", "enabled") },
	}
}

func readGeminiCall(call *Call, input *fields, goos string) {
	switch call.Tool {
	case "run_shell_command":
		dialect := config.Bash
		if goos == "windows" {
			dialect = config.PowerShell
		}
		call.run(dialect, input.required("command"))
		call.enter(input.optional("dir_path"))
	case "read_file":
		call.open(Read, input.required("file_path"))
	case "read_many_files":
		for _, path := range input.list("include") {
			call.open(Search, path)
		}
	case "grep_search":
		call.open(Search, input.optional("dir_path"))
	case "write_file":
		call.write(input.required("file_path"), input.optional("content"))
	case "replace":
		call.edit(input.required("file_path"), input.edit("allow_multiple"))
	}
}

// geminiAnswer gives the reason twice: the model reads one, the user the other.
func geminiAnswer(decision, reason string) any {
	return map[string]string{"decision": decision, "reason": reason, "systemMessage": reason}
}

func geminiFiles(s Setup, hook hookList) []wiredFile {
	const millisecondsPerSecond = 1000
	group := hookGroup{
		Matcher: "^(run_shell_command|read_file|read_many_files|grep_search|write_file|replace|mcp_shellgate_.*)$",
		Hooks: []hookHandler{{
			Name: "shellgate", Type: "command", Command: hookLine(s, "gemini"), Timeout: hookSeconds * millisecondsPerSecond,
		}},
	}
	return []wiredFile{{
		path:  filepath.Join(cmp.Or(s.Env.Get("GEMINI_CLI_HOME"), s.Home), ".gemini", "settings.json"),
		parts: []part{hook.with(s, group)},
		replacement: []part{
			serverEntry(mcpServer{Command: s.Program, Timeout: serverSeconds * millisecondsPerSecond}),
			listItem([]string{"tools", "exclude"}, "run_shell_command"),
		},
	}}
}
