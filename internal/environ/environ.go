// Package environ holds a process environment as an immutable value.
package environ

import (
	"iter"
	"runtime"
	"slices"
	"strings"
)

// Env is a set of environment variables. The zero value is empty and compares
// names as this operating system does.
type Env struct {
	entries []string
	windows bool
}

// New returns the environment made of NAME=VALUE entries. The last of several
// entries with one name wins.
func New(entries []string) Env {
	if runtime.GOOS == "windows" {
		return Windows(entries)
	}
	return Env{entries: slices.Clone(entries)}
}

// Windows is New for a described Windows machine: names ignore letter case,
// and Path and PATH collapse into one variable.
func Windows(entries []string) Env {
	env := Env{windows: true, entries: make([]string, 0, len(entries))}
	seen := make(map[string]bool, len(entries))
	for _, entry := range slices.Backward(entries) {
		name, _ := split(entry)
		if name = strings.ToUpper(name); !seen[name] {
			seen[name] = true
			env.entries = append(env.entries, entry)
		}
	}
	slices.Reverse(env.entries)
	return env
}

// Lookup returns a variable's value and whether it is set.
func (e Env) Lookup(name string) (string, bool) {
	for _, entry := range slices.Backward(e.entries) {
		if len(entry) > len(name) && entry[len(name)] == '=' && e.sameName(entry[:len(name)], name) {
			return entry[len(name)+1:], true
		}
	}
	return "", false
}

// Get returns a variable's value, or "" if it is not set.
func (e Env) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// With returns a copy in which name is set to value.
func (e Env) With(name, value string) Env {
	return e.WithEntries(name + "=" + value)
}

// WithEntries returns a copy with the NAME=VALUE entries set, in order.
func (e Env) WithEntries(entries ...string) Env {
	e.entries = append(make([]string, 0, len(e.entries)+len(entries)), e.entries...)
	for _, entry := range entries {
		name, _ := split(entry)
		e.entries = slices.DeleteFunc(e.entries, func(old string) bool {
			return len(old) > len(name) && old[len(name)] == '=' && e.sameName(old[:len(name)], name)
		})
		e.entries = append(e.entries, entry)
	}
	return e
}

// Without returns a copy that lacks the named variables.
func (e Env) Without(names ...string) Env {
	return e.Filter(func(name, _ string) bool { return !e.Listed(name, names) })
}

// Listed reports whether name is among names, by this environment's rule for letter case.
func (e Env) Listed(name string, names []string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return e.sameName(name, other) })
}

// Filter returns a copy with only the variables that keep accepts.
func (e Env) Filter(keep func(name, value string) bool) Env {
	e.entries = slices.DeleteFunc(slices.Clone(e.entries), func(entry string) bool {
		return !keep(split(entry))
	})
	return e
}

// All yields each name with its value.
func (e Env) All() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, entry := range e.entries {
			if !yield(split(entry)) {
				return
			}
		}
	}
}

// Entries returns the NAME=VALUE form. It is never nil, which os/exec would
// take as "inherit".
func (e Env) Entries() []string {
	return append([]string{}, e.entries...)
}

func (e Env) sameName(a, b string) bool {
	if e.windows || runtime.GOOS == "windows" {
		return strings.EqualFold(a, b)
	}
	return a == b
}

// split allows a leading "=": Windows keeps each drive's directory in "=C:".
func split(entry string) (name, value string) {
	if entry == "" {
		return "", ""
	}
	name, value, _ = strings.Cut(entry[1:], "=")
	return entry[:1+len(name)], value
}
