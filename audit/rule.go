package audit

import (
	"slices"
	"strings"
)

// Effect is what a piece of repository state can make git do.
type Effect string

// The effects.
const (
	StartsProgram Effect = "starts a program"
	LoadsConfig   Effect = "loads config from the work tree"
	WritesOutside Effect = "writes outside the repository"
	ReadsOutside  Effect = "reads outside the repository"
	Redirects     Effect = "redirects a remote operation"
	Unknown       Effect = "unknown"
)

// Handling is what a hardened call does about an untrusted finding.
type Handling string

// The handlings.
const (
	Pinned      Handling = "pinned"      // every call switches it off, with or without an audit
	Overridden  Handling = "overridden"  // the call replaces the key, by its exact name
	NeedsTrust  Handling = "needs trust" // an affected call does not start
	Unreachable Handling = "unreachable" // the gate offers no operation that uses it
	Shown       Handling = "shown"       // an approval names the destination that results
	Reported    Handling = "reported"    // only the audit mentions it
)

// Trigger is a set of things that git does. An operation has one, and so has
// each rule: a finding affects the operations whose set meets its own.
type Trigger uint32

// The triggers.
const (
	Start     Trigger = 1 << iota // opens the repository
	Write                         // writes to the git directory
	Index                         // reads the index
	Convert                       // converts between the work tree and objects
	Checkout                      // brings another commit's files into the work tree
	Diff                          // shows differences
	Blame                         // annotates lines
	Merge                         // merges file contents
	Commit                        // makes a commit or a tag
	Verify                        // may check signatures
	Trailers                      // adds trailers to a message
	LFS                           // is a git-lfs command
	Interact                      // asks about each hunk
	Resume                        // continues a rebase or a cherry-pick
	Patch                         // formats patches
	Archive                       // writes an archive
	Maintain                      // collects garbage
	Submodule                     // updates submodules
	Transport                     // contacts a remote
	Push                          // sends to a remote
	Receive                       // is the local destination of a push
	Serve                         // is the local source of a fetch
	Help                          // opens a manual page
	Tool                          // is a command that the gate does not offer
)

// Rule is a row of the table: one way in which a repository can steer git.
type Rule struct {
	// ID is stable. It is the first of Keys, or a name for state that is not config.
	ID string
	// Keys are lower-case patterns, separated by spaces. A * stands for any
	// subsection or any variable name.
	Keys     string
	Effect   Effect
	Triggers Trigger
	Handling Handling
	// Override is the value that replaces a finding when the user has none.
	Override *string

	harmless func(*Repository, Entry) bool
}

// Rules returns the table.
func Rules() []Rule { return slices.Clone(table) }

func ruleByID(id string) *Rule {
	return &table[slices.IndexFunc(table, func(r Rule) bool { return r.ID == id })]
}

// Key is a config key as git prints it: the section and the name in lower
// case, with the subsection between them as it was written.
type Key string

// ParseKey normalises a key as a user would type it.
func ParseKey(text string) Key {
	first, last := strings.IndexByte(text, '.'), strings.LastIndexByte(text, '.')
	if first < 0 {
		return Key(strings.ToLower(text))
	}
	return Key(strings.ToLower(text[:first]) + text[first:last] + strings.ToLower(text[last:]))
}

// keyParts is a key or a pattern taken apart. A subsection may be empty and
// still be there, as in [filter ""].
type keyParts struct {
	section, subsection, name string
	nested                    bool
}

func (k Key) parts() keyParts {
	section, rest, _ := strings.Cut(string(k), ".")
	last := strings.LastIndexByte(rest, '.')
	if last < 0 {
		return keyParts{section: section, name: rest}
	}
	return keyParts{section, rest[:last], rest[last+1:], true}
}

// Subsection returns the middle of the key: a driver's or a remote's name, or a URL.
func (k Key) Subsection() string { return k.parts().subsection }

// Matches reports whether the key fits one of the space-separated patterns.
func (k Key) Matches(patterns string) bool {
	section, _, _ := strings.Cut(string(k), ".")
	if !strings.Contains(patterns, section) {
		return false
	}
	key := k.parts()
	for text := range strings.SplitSeq(patterns, " ") {
		pattern := Key(text).parts()
		if pattern.section == key.section && pattern.nested == key.nested &&
			(pattern.subsection == "*" || strings.EqualFold(pattern.subsection, key.subsection)) &&
			(pattern.name == "*" || pattern.name == key.name) {
			return true
		}
	}
	return false
}

// Judge returns the rule under which entry is a finding in this repository,
// or nil if its value is harmless. Known is false for a key that neither the
// table nor the list of harmless keys holds.
func (r *Repository) Judge(entry Entry) (rule *Rule, known bool) {
	for i := range table {
		if row := &table[i]; entry.Key.Matches(row.Keys) {
			if row.harmless == nil || !row.harmless(r, entry) {
				return row, true
			}
			known = true
		}
	}
	return nil, known || harmlessKey(entry.Key)
}
