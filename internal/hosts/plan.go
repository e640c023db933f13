package hosts

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shellgate/internal/atomicfile"
	"shellgate/internal/config"
)

// A part is one thing that shellgate puts in a file. Both methods get and give
// text that ends its lines, the last included, with LF.
type part interface {
	// add is idempotent, and records what remove could not tell from the text.
	add(text []byte, added additions) ([]byte, error)
	remove(text []byte, added additions) ([]byte, error)
}

type wiredFile struct {
	path        string
	parts       []part
	replacement []part // further parts, when the host's shell is replaced
}

// A Plan holds the edits of one installation or removal. Making it writes nothing.
type Plan struct {
	Changes []Change
	// ReplacesShell is whether the MCP server takes the place of the host's shell tool.
	ReplacesShell bool
	// Settings holds new values for shellgate's own settings. An empty one unsets.
	Settings map[string]string

	paths    config.Paths
	record   *record
	removing bool
}

// A Change gives a file new content. Nil content stands for no file.
type Change struct {
	Path          string
	Before, After []byte
	Backup        string // where Apply keeps Before; empty if there is none
}

// PlanInstall works out how to wire shellgate in. A shell that an earlier
// installation replaced stays replaced, so that installing again repairs it.
func (h Host) PlanInstall(s Setup, replaceShell bool) (*Plan, error) {
	return h.plan(s, replaceShell, false)
}

// PlanUninstall works out how to take out what installations added.
func (h Host) PlanUninstall(s Setup) (*Plan, error) {
	return h.plan(s, false, true)
}

func (h Host) plan(s Setup, replaceShell, removing bool) (*Plan, error) {
	record, err := readRecord(h.recordPath(s))
	if err != nil {
		return nil, err
	}
	record.ReplacesShell = record.ReplacesShell || replaceShell
	plan := &Plan{ReplacesShell: record.ReplacesShell, Settings: map[string]string{}, paths: s.Paths, record: record, removing: removing}
	for _, file := range h.files(s) {
		parts := file.parts
		if plan.ReplacesShell {
			parts = slices.Concat(parts, file.replacement)
		}
		if len(parts) == 0 {
			continue
		}
		change, err := planFile(file.path, parts, record.of(file.path), removing)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.path, err)
		}
		if sameFile(change.Before, change.After) {
			continue
		}
		if change.Before != nil {
			// Not beside the file: a host's folder may be in a dotfiles repository.
			change.Backup = filepath.Join(s.Paths.Data, "backups", h.Name, filepath.Base(file.path)+"."+digest(change.Before))
		}
		plan.Changes = append(plan.Changes, change)
	}
	if removing {
		slices.Reverse(plan.Changes)
		plan.Settings = record.Settings
	}
	return plan, nil
}

// Set adds one of shellgate's own settings to an installation. Removal puts back
// what the settings file held before the first one.
func (p *Plan) Set(present *config.Settings, key, value string) error {
	entry, err := present.Entry(key)
	if err != nil {
		return err
	}
	if _, noted := p.record.Settings[key]; !noted {
		p.record.Settings[key] = ""
		if strings.HasPrefix(entry.Source, p.paths.Settings) {
			p.record.Settings[key] = fmt.Sprint(entry.Value)
		}
	}
	p.Settings[key] = value
	return nil
}

func planFile(path string, parts []part, added additions, removing bool) (Change, error) {
	before, err := readFile(path)
	if err != nil || before == nil && removing {
		return Change{}, err
	}
	after, err := editFile(before, parts, added, removing)
	return Change{Path: path, Before: before, After: after}, err
}

// editFile adds the parts to a file's content, or removes them. Nil stands for no file.
func editFile(before []byte, parts []part, added additions, removing bool) ([]byte, error) {
	text, restyle, err := plainText(before)
	if err != nil {
		return nil, err
	}
	edit := part.add
	switch {
	case removing:
		edit, parts = part.remove, slices.Clone(parts)
		slices.Reverse(parts)
	case before == nil:
		added[missingFile] = ""
	case len(bytes.TrimSpace(text)) == 0:
		added[emptyFile] = ""
	}
	edited := text
	for _, p := range parts {
		if edited, err = edit(p, edited, added); err != nil {
			return nil, err
		}
	}
	switch bare := len(edited) == 0 || string(edited) == "{}\n"; {
	case bytes.Equal(edited, text):
		return before, nil
	case bare && added.has(emptyFile):
		return restyle(nil), nil
	case bare && added.has(missingFile), len(edited) == 0:
		return nil, nil
	}
	return restyle(edited), nil
}

// Apply carries the plan out. Each file is backed up, then replaced whole.
func (p *Plan) Apply(ctx context.Context) error {
	for _, change := range p.Changes {
		if info, err := os.Stat(change.Path); err == nil && info.Mode().Perm()&0o200 == 0 {
			return fmt.Errorf("%s is read-only: make it writable, or see the change with --dry-run and make it yourself", change.Path)
		}
	}
	// The record outlasts the edits on both sides, so a broken-off run can be undone.
	if !p.removing {
		if err := p.record.write(); err != nil {
			return err
		}
	}
	for _, change := range p.Changes {
		if err := change.apply(); err != nil {
			return err
		}
	}
	for key, value := range p.Settings {
		if err := p.applySetting(ctx, key, value); err != nil {
			return err
		}
	}
	if p.removing {
		return p.record.discard()
	}
	return nil
}

func (p *Plan) applySetting(ctx context.Context, key, value string) error {
	if value == "" {
		return config.Unset(ctx, p.paths, key)
	}
	return config.Set(ctx, p.paths, key, value)
}

func (c Change) apply() error {
	if c.Backup != "" {
		if err := atomicfile.Write(c.Backup, c.Before, 0o600); err != nil {
			return err
		}
	}
	now, err := readFile(c.Path)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", c.Path, err)
	case !sameFile(now, c.Before):
		return fmt.Errorf("another program has just changed %s: close the host and try again", c.Path)
	case c.After == nil:
		return os.Remove(c.Path)
	}
	return atomicfile.Write(c.Path, c.After, 0o600)
}
