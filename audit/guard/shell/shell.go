// Package shell finds the commands that a bash, cmd or PowerShell script would
// run, without running anything.
//
// Each dialect has a front end that follows the script as its shell would:
// it tracks variables and the working directory, takes every branch, and steps
// into functions, wrappers, nested shells and script files. All three report
// the same [Command], so that a rule about commands is written once.
//
// What only a real run could tell, such as the output of most programs, is
// carried through the script as [Unknown].
package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"shellgate/internal/config"
)

// Limits on a script, including the script files that it runs.
const (
	MaxBytes = 16 << 20
	MaxDepth = 200
)

// Unknown stands, anywhere in a word or a path, for text that is known only
// at run time. Like listSeparator it is a Unicode noncharacter.
const Unknown = "\uFDD0"

// setUpCode is unknown output of the kind that is made for eval, and only sets
// variables and functions.
const setUpCode = Unknown + "\uFDD3"

// listSeparator joins the elements of an array into one value.
const listSeparator = "\uFDD1"

// Known reports whether all of text is known.
func Known(text string) bool { return !strings.Contains(text, Unknown) }

// Display returns text with an ellipsis for each unknown part.
func Display(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, setUpCode, Unknown), Unknown, "…")
}

// The reasons why a part of a script could not be followed.
var (
	ErrSyntax   = errors.New("cannot be parsed")
	ErrDynamic  = errors.New("is known only at run time")
	ErrTooLarge = fmt.Errorf("the script, with the files that it runs, is larger than %d MiB", MaxBytes>>20)
	ErrTooDeep  = fmt.Errorf("the script nests more than %d levels deep", MaxDepth)
	ErrTooBusy  = errors.New("the script expands to far more than its own size")
)

// A Script is the input of [Walk].
type Script struct {
	Dialect config.Dialect
	Text    string
	// Dir is the directory where the script starts.
	Dir string
	// Env holds NAME=VALUE entries that count as set by the script.
	Env []string
	// Path is set when Text is the content of a script file, whose arguments are unknown.
	Path string
	// Partial says that Text continues something unseen, such as a terminal's
	// earlier input, so a variable that it does not set may hold anything.
	Partial bool
}

// A Command is one program, builtin or cmdlet that would run. A redirection is
// a Command with Files and no Name. It is valid only during the call that reports it.
type Command struct {
	// Name has no directory and no .exe. It is in lower case where case does
	// not matter, and a PowerShell alias is replaced by its cmdlet.
	Name string
	Args []string
	// Dir is the working directory, spelled as [System.Resolve] does.
	Dir   string
	Files []FileUse
	// Empty names the variables that expanded to nothing in this command.
	Empty []string
	// File is the script file that holds the command, if any.
	File string
	// Relayed says that the command was quoted for one shell inside another.
	Relayed bool
	// Captured says that its output goes to a substitution, a pipe or a file.
	Captured bool

	walker *walker
}

// Resolve returns the path that name means to the command when read from dir.
func (c *Command) Resolve(dir, name string) string {
	return c.walker.system.Resolve(c.walker.dialect, dir, name)
}

// Exports returns the environment variables that the script set for the command, sorted by name.
func (c *Command) Exports() []Variable { return c.walker.exports() }

// A Variable is one entry of a command's environment.
type Variable struct{ Name, Value string }

// An Op is what a command does to a file.
type Op int

// The operations on a file.
const (
	Read Op = iota
	Write
	Delete
)

// A FileUse is a file that a command reads, writes or deletes.
type FileUse struct {
	// Path is spelled as [System.Resolve] does. It may hold wildcards, and
	// the element ** for any depth.
	Path string
	Op   Op
	// Tree says that everything below Path is affected too.
	Tree bool
	// Through says that the path was written with a final slash, which leads through a link.
	Through bool

	copyOf string // the source, if Path is where it lands in a folder
}

// Walk calls visit for each command that script could run, and returns the
// reasons, if any, why there may be others. Its time and memory are linear in
// the size of the script.
func Walk(ctx context.Context, system *System, script Script, visit func(*Command)) []error {
	if len(script.Text) > MaxBytes {
		return []error{ErrTooLarge}
	}
	w := newWalker(ctx, system, script, visit)
	for _, entry := range script.Env {
		w.exportEntry(entry)
	}
	if script.Path != "" {
		w.setArguments(script.Path, []string{Unknown})
		w.set(fileKey, script.Path)
	}
	w.interpret(script.Dialect, script.Text)
	if w.halt != nil {
		return append(w.gaps, w.halt)
	}
	return w.gaps
}
