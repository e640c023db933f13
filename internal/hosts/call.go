package hosts

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"shellgate/internal/config"
)

// A Call is a host's tool call, reduced to what it would do.
type Call struct {
	Tool  string
	Input json.RawMessage // the tool's arguments, as the host sent them
	Dir   string          // where the script runs and relative paths start

	Script *Script
	Files  []FileAccess
	// ServerTool is the name of the tool, if it is one of shellgate's MCP server.
	ServerTool string
}

// A Script is text for a shell. Dialect is empty if the host does not tell.
type Script struct {
	Dialect config.Dialect
	Text    string
}

// An Operation is what a tool does with a path.
type Operation string

// The operations of file tools.
const (
	Read   Operation = "read"
	Search Operation = "search" // reads everything below the path
	Write  Operation = "write"
)

// A FileAccess is one path that a file tool opens. A write carries either the
// whole new text or the edits to the present one.
type FileAccess struct {
	Operation Operation
	Path      string
	Content   string
	Edits     []Edit
}

// An Edit replaces Old, or adds New if Old is empty.
type Edit struct {
	Old, New string
	All      bool
}

// ReadCall works out what a call of the named tool, made in dir, would do.
func (h Host) ReadCall(goos, tool string, input json.RawMessage, dir string) (Call, error) {
	call := Call{Tool: tool, Input: input, Dir: dir}
	arguments := fields{raw: input}
	h.read(&call, &arguments, goos)
	if arguments.err != nil {
		return Call{}, fmt.Errorf("the input of %s %w", tool, arguments.err)
	}
	return call, nil
}

func (c *Call) run(dialect config.Dialect, text string) {
	c.Script = &Script{Dialect: dialect, Text: text}
}

// enter moves the call to the folder that the tool was told to work in.
func (c *Call) enter(dir string) {
	if filepath.IsAbs(dir) || strings.HasPrefix(dir, "/") { // Git Bash spells C:\ as /c/
		c.Dir = dir
	} else if dir != "" {
		c.Dir = filepath.Join(c.Dir, dir)
	}
}

func (c *Call) open(operation Operation, path string) {
	if path == "" {
		path = "."
	}
	c.Files = append(c.Files, FileAccess{Operation: operation, Path: path})
}

func (c *Call) write(path, content string) {
	c.Files = append(c.Files, FileAccess{Operation: Write, Path: path, Content: content})
}

func (c *Call) edit(path string, edits ...Edit) {
	c.Files = append(c.Files, FileAccess{Operation: Write, Path: path, Edits: edits})
}

// fields reads a tool's arguments by their exact names, and keeps the first
// error. A struct would not do: encoding/json lets "Command" overwrite
// "command", and the guard would judge text that the host does not run.
type fields struct {
	raw    json.RawMessage
	byName map[string]json.RawMessage
	err    error
}

// decode stores the named argument in value, and reports whether it was there.
func (f *fields) decode(name, want string, value any) bool {
	if f.byName == nil && f.err == nil && json.Unmarshal(f.raw, &f.byName) != nil {
		f.err = errors.New("is not a JSON object")
	}
	raw, ok := f.byName[name]
	if !ok || string(raw) == "null" {
		return false
	}
	if json.Unmarshal(raw, value) != nil && f.err == nil {
		f.err = fmt.Errorf("has a %q that is not %s", name, want)
	}
	return true
}

func (f *fields) required(name string) (text string) {
	if !f.decode(name, "a string", &text) && f.err == nil {
		f.err = fmt.Errorf("has no %q", name)
	}
	return text
}

func (f *fields) optional(name string) (text string) {
	f.decode(name, "a string", &text)
	return text
}

// edit reads the arguments that every host's replace tool has. The hosts differ
// in what they call the flag that replaces all occurrences.
func (f *fields) edit(allFlag string) Edit {
	edit := Edit{Old: f.optional("old_string"), New: f.optional("new_string")}
	f.decode(allFlag, "true or false", &edit.All)
	return edit
}
