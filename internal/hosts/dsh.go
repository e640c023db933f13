package hosts

import (
	"cmp"
	_ "embed"
	"net/url"
	"path/filepath"
	"strings"

	"shellgate/internal/config"
)

//go:embed shellgate.mjs
var plugin string

// DSH returns the host that is wired by a plugin. Its hook serves those who use
// DSH's bridge for Claude Code hooks instead.
func DSH() Host {
	return Host{
		Name:       "dsh",
		Title:      "DSH",
		Activation: "restart DSH",

		// No canAsk: the bridge does not tell a session's preset, and with full
		// access DSH reports a question that it never showed as the user's refusal.
		read:         readDSHCall,
		answer:       preToolUseAnswer,
		serverPrefix: "mcp__shellgate__",
		shellTool:    "bash",

		files: dshFiles,
		entry: func(_ Setup, text []byte) (*Entry, error) { return findPluginRow(text) },
	}
}

func readDSHCall(call *Call, input *fields, _ string) {
	switch call.Tool {
	case "bash", "cmd", "pwsh": // named as the dialects are
		call.run(config.Dialect(call.Tool), input.required("command"))
		call.enter(input.optional("workdir"))
	case "read", "read_image":
		call.open(Read, input.required("file_path"))
	case "grep":
		call.open(Search, input.optional("path"))
	case "write":
		call.write(input.required("file_path"), input.optional("content"))
	case "edit":
		call.edit(input.required("file_path"), input.edit("replace_all"))
	case "str_replace_editor":
		switch path := input.required("path"); input.required("command") {
		case "view":
			call.open(Read, path)
		case "create":
			call.write(path, input.optional("file_text"))
		default:
			call.edit(path, Edit{Old: input.optional("old_str"), New: input.optional("new_str")})
		}
	}
}

// dshFiles lists the plugin first: DSH does not start if a row names a missing file.
func dshFiles(s Setup) []wiredFile {
	dir := cmp.Or(strings.TrimSpace(s.Env.Get("DSH_HOME")), "~/.dsh")
	if rest, ok := strings.CutPrefix(dir, "~"); ok {
		dir = filepath.Join(s.Home, rest)
	}
	if absolute, err := filepath.Abs(dir); err == nil { // as DSH resolves it; a URL cannot be relative
		dir = absolute
	}
	script := filepath.Join(dir, "shellgate.mjs")
	return []wiredFile{
		{path: script, parts: []part{wholeFile(plugin)}},
		{path: filepath.Join(dir, "cordis.patch.yml"), parts: []part{newPluginRow(fileURL(script), s.Program)}},
	}
}

// fileURL spells a path for Node's import, which takes C: for a scheme, and # and % as in any URL.
func fileURL(path string) string {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	if share, ok := strings.CutPrefix(address.Path, "//"); ok {
		server, rest, _ := strings.Cut(share, "/")
		address.Host, address.Path = server, "/"+rest
	}
	return address.String()
}

// wholeFile is a file that is shellgate's alone.
type wholeFile string

func (f wholeFile) add([]byte, additions) ([]byte, error) { return []byte(f), nil }

func (wholeFile) remove([]byte, additions) ([]byte, error) { return nil, nil }

// PluginIsCurrent reports whether the host's copy of the plugin is the one in this binary.
func (h Host) PluginIsCurrent(s Setup) bool {
	file := h.files(s)[0]
	change, err := planFile(file.path, file.parts, additions{}, false)
	return err == nil && sameFile(change.Before, change.After)
}
