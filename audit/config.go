package audit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"shellgate/internal/redact"
)

// Scope is git's name for the kind of file that an entry comes from.
type Scope string

// The scopes that the audit tells apart.
const (
	ScopeLocal    Scope = "local"
	ScopeWorktree Scope = "worktree"
	ScopeCommand  Scope = "command"
)

// Entry is one line of config.
type Entry struct {
	Key     Key
	Value   string // "true" for a key that has no value
	Scope   Scope
	Origin  string // an absolute path
	Dormant bool   // its include's condition does not hold at present
}

func (e *Entry) code(c *codec) {
	c.text((*string)(&e.Key))
	c.text(&e.Value)
	c.text((*string)(&e.Scope))
	c.text(&e.Origin)
	c.flag(&e.Dormant)
}

// False reports whether git reads the value as the boolean false.
func (e Entry) False() bool {
	return oneOf(strings.ToLower(e.Value), "", "false", "no", "off", "0")
}

// Secret reports whether the whole value is a credential.
func (e Entry) Secret() bool {
	name := e.Key.parts().name
	return e.Value != "" && (name == "extraheader" || name == "certnonceseed" ||
		slices.ContainsFunc([]string{"pass", "password", "token", "secret", "apikey"}, func(suffix string) bool {
			return strings.HasSuffix(name, suffix) && name != "askpass" && name != "bundlecreationtoken"
		}))
}

// Masked returns the key and the value without their secrets.
func (e Entry) Masked() (key, value string) {
	key = redact.Secrets(string(e.Key))
	if !e.Secret() {
		return key, redact.Secrets(e.Value)
	}
	if header, _, found := strings.Cut(e.Value, ":"); found && e.Key.parts().name == "extraheader" {
		return key, header + ": " + redact.Mask
	}
	return key, redact.Mask
}

// Config is a list of entries in the order in which git reads them.
// Its methods pass over dormant entries.
type Config []Entry

// All returns every entry for a key.
func (c Config) All(key Key) Config {
	return c.where(func(e Entry) bool { return e.Key == key })
}

// Matching returns the entries that fit one of the space-separated patterns.
func (c Config) Matching(patterns string) Config {
	return c.where(func(e Entry) bool { return e.Key.Matches(patterns) })
}

// count is the number of entries that fit one of the patterns, dormant or not.
func (c Config) count(patterns string) (n int) {
	for _, entry := range c {
		if entry.Key.Matches(patterns) {
			n++
		}
	}
	return n
}

func (c Config) where(keep func(Entry) bool) Config {
	var kept Config
	for _, entry := range c {
		if !entry.Dormant && keep(entry) {
			kept = append(kept, entry)
		}
	}
	return kept
}

// Last returns the entry that wins among those for any of the keys.
func (c Config) Last(keys ...Key) (Entry, bool) {
	for _, entry := range slices.Backward(c) {
		if !entry.Dormant && slices.Contains(keys, entry.Key) {
			return entry, true
		}
	}
	return Entry{}, false
}

// Value returns the value that wins among the keys, or fallback if none is set.
func (c Config) Value(fallback string, keys ...Key) string {
	if entry, found := c.Last(keys...); found {
		return entry.Value
	}
	return fallback
}

// True reports whether a key is set to something other than false.
func (c Config) True(key Key) bool {
	entry, found := c.Last(key)
	return found && !entry.False()
}

// HasSecret reports whether any entry holds a credential.
func (c Config) HasSecret() bool {
	return slices.ContainsFunc(c, func(e Entry) bool {
		key, value := e.Masked()
		return key != string(e.Key) || value != e.Value
	})
}

// parseListing reads the output of git config --list --show-scope
// --show-origin -z. Relative origins are relative to dir.
func parseListing(listing, dir string) (Config, error) {
	fields := strings.Split(listing, "\x00")
	if len(fields)%3 != 1 || fields[len(fields)-1] != "" {
		return nil, errors.New("git config printed something other than a list of keys")
	}
	if len(fields)/3 > maxEntries {
		return nil, fmt.Errorf("the config has more than %d entries, too many to audit", maxEntries)
	}
	config := make(Config, 0, len(fields)/3)
	origins := map[string]string{}
	for record := range slices.Chunk(fields[:len(fields)-1], 3) {
		key, value, valued := strings.Cut(record[2], "\n")
		if !valued {
			value = "true"
		}
		origin, seen := origins[record[1]]
		if !seen {
			origin = resolve(dir, strings.TrimPrefix(record[1], "file:"))
			origins[record[1]] = origin
		}
		config = append(config, Entry{Key: Key(key), Value: value, Scope: Scope(record[0]), Origin: origin})
	}
	return config, nil
}
