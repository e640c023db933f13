package hosts

import (
	"fmt"
	"path/filepath"
	"strings"

	"shellgate/internal/config"
)

// A Call is a host's tool call, reduced to what it would do.
type Call struct {
	Tool  string
	Input Input
	Dir   string // where the script runs and relative paths start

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
func (h Host) ReadCall(goos, tool string, input Input, dir string) (Call, error) {
	call := Call{Tool: tool, Input: input, Dir: dir}
	arguments := fields{input: input}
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

// Input is a tool's arguments, as encoding/json decodes a value of unknown shape.
// A struct would not do: "Command" would overwrite "command", and the guard
// would judge text that the host does not run. Nor would raw JSON: each level
// would scan a long script again.
type Input any

// InputJSON returns the call's arguments in one spelling, however the host laid them out.
func (c Call) InputJSON() string { return encode(c.Input, "") }

// fields reads a tool's arguments by their exact names, and keeps the first error.
type fields struct {
	input Input
	err   error
}

// field returns the named argument, and reports whether it was there.
func field[Value any](f *fields, name, want string) (value Value, given bool) {
	object, ok := f.input.(map[string]any)
	if !ok {
		f.fail("is not a JSON object")
	}
	if object[name] == nil {
		return value, false
	}
	if value, ok = object[name].(Value); !ok {
		f.fail("has a %q that is not %s", name, want)
	}
	return value, true
}

func (f *fields) fail(format string, args ...any) {
	if f.err == nil {
		f.err = fmt.Errorf(format, args...)
	}
}

func (f *fields) required(name string) string {
	text, given := field[string](f, name, "a string")
	if !given {
		f.fail("has no %q", name)
	}
	return text
}

func (f *fields) optional(name string) string {
	text, _ := field[string](f, name, "a string")
	return text
}

func (f *fields) list(name string) (texts []string) {
	items, _ := field[[]any](f, name, "a list")
	for _, item := range items {
		text, ok := item.(string)
		if !ok {
			f.fail("has a %q that is not a list of strings", name)
		}
		texts = append(texts, text)
	}
	return texts
}

// edit reads the arguments that every host's replace tool has. The hosts differ
// in what they call the flag that replaces all occurrences.
func (f *fields) edit(allFlag string) Edit {
	all, _ := field[bool](f, allFlag, "true or false")
	return Edit{Old: f.optional("old_string"), New: f.optional("new_string"), All: all}
}
