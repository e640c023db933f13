package hosts

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"shellgate/internal/atomicfile"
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
	// Settings maps each of shellgate's own settings that an installation changed
	// to the value that it had, or "" if it was unset. Apply keeps what is added here.
	Settings map[string]string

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
	record, err := readRecord(filepath.Join(s.Data, "hosts", h.Name+"-"+digest([]byte(h.SettingsFile(s)))+".json"))
	if err != nil {
		return nil, err
	}
	record.ReplacesShell = record.ReplacesShell || replaceShell
	plan := &Plan{ReplacesShell: record.ReplacesShell, Settings: record.Settings, record: record, removing: removing}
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
			change.Backup = filepath.Join(s.Data, "backups", h.Name, filepath.Base(file.path)+"."+digest(change.Before))
		}
		plan.Changes = append(plan.Changes, change)
	}
	if removing {
		slices.Reverse(plan.Changes)
	}
	return plan, nil
}

func planFile(path string, parts []part, added additions, removing bool) (Change, error) {
	before, err := readFile(path)
	if err != nil || before == nil && removing {
		return Change{}, err
	}
	text, restyle, err := plainText(before)
	if err != nil {
		return Change{}, err
	}
	edit := part.add
	if removing {
		edit, parts = part.remove, slices.Clone(parts)
		slices.Reverse(parts)
	} else if before == nil {
		added[missingFile] = ""
	} else if len(text) == 0 {
		added[emptyFile] = ""
	}
	edited := text
	for _, p := range parts {
		if edited, err = edit(p, edited, added); err != nil {
			return Change{}, err
		}
	}
	change := Change{Path: path, Before: before}
	switch bare := len(edited) == 0 || string(edited) == "{}\n"; {
	case bytes.Equal(edited, text):
		change.After = before
	case bare && added.has(emptyFile):
		change.After = restyle(nil)
	case bare && added.has(missingFile), len(edited) == 0:
		change.After = nil
	default:
		change.After = restyle(edited)
	}
	return change, nil
}

// Apply carries the plan out. Each file is backed up, then replaced whole.
func (p *Plan) Apply() error {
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
	if p.removing {
		return p.record.discard()
	}
	return nil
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

// readFile returns nil for a file that does not exist. Its errors leave out the path.
func readFile(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, pathErr.Err
	}
	return content, err
}

func sameFile(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%x", sum[:4])
}

// plainText returns content in the form that parts work on, and the function
// that gives edited text the file's own byte order mark and line endings back.
func plainText(content []byte) (text []byte, restyle func([]byte) []byte, err error) {
	if bytes.IndexByte(content, 0) >= 0 {
		return nil, nil, errors.New("it has NUL bytes, as UTF-16 does, and the host reads UTF-8")
	}
	lf, crlf := []byte("\n"), []byte("\r\n")
	text = bytes.TrimPrefix(content, []byte(byteOrderMark))
	mark := content[:len(content)-len(text)]
	ending := lf
	if n := bytes.Count(text, crlf); n > 0 && n == bytes.Count(text, lf) {
		ending, text = crlf, bytes.ReplaceAll(text, crlf, lf)
	}
	open := len(text) > 0 && !bytes.HasSuffix(text, lf)
	if open {
		text = slices.Concat(text, lf)
	}
	return text, func(edited []byte) []byte {
		if open {
			edited = bytes.TrimSuffix(edited, lf)
		}
		return append(append([]byte{}, mark...), bytes.ReplaceAll(edited, lf, ending)...)
	}, nil
}
