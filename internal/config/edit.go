package config

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"shellgate/internal/atomicfile"
)

// Set validates a value given as text and stores it in the settings file,
// keeping the rest of the file, comments included, as it is.
func Set(ctx context.Context, paths Paths, name, text string) error {
	key, err := Defaults().findKey(name)
	if err != nil {
		return err
	}
	if err := key.field.set(text); err != nil {
		return fmt.Errorf("%s: %w", key.name, err)
	}
	literal, err := Literal(key.field.get())
	if err != nil {
		return err
	}
	return edit(ctx, paths.Settings, func(doc *document) (*document, error) {
		return doc.with(key.name, literal)
	})
}

// Unset removes a setting from the file. It also removes a name that is no
// setting, since that is how a misspelt one is mended.
func Unset(ctx context.Context, paths Paths, name string) error {
	name = strings.ToLower(name)
	return edit(ctx, paths.Settings, func(doc *document) (*document, error) {
		edited, err := doc.without(name)
		if err == nil && bytes.Equal(edited.text, doc.text) {
			_, err = Defaults().findKey(name)
		}
		return edited, err
	})
}

// Literal writes a value as TOML, on one line.
func Literal(value Value) (string, error) {
	var line strings.Builder
	if err := toml.NewEncoder(&line).SetTablesInline(true).Encode(struct{ V Value }{value}); err != nil {
		return "", fmt.Errorf("write %v as TOML: %w", value, err)
	}
	return strings.TrimSpace(strings.TrimPrefix(line.String(), "V = ")), nil
}

// edit holds a lock from read to write, so that concurrent edits all last.
func edit(ctx context.Context, path string, change func(*document) (*document, error)) error {
	lock, err := atomicfile.Lock(ctx, path)
	if err != nil {
		return err
	}
	defer lock.Close()

	doc, err := readDocument(path)
	if err != nil {
		return err
	}
	edited, err := change(doc)
	if err != nil || bytes.Equal(edited.text, doc.text) {
		return err
	}
	return atomicfile.Write(path, edited.text, 0o600)
}

// with replaces name's value where it stands, or adds it beside its siblings.
func (d *document) with(name, literal string) (*document, error) {
	for _, s := range d.statements {
		if s.name == name && !s.header {
			return d.splice(s.start, s.end, relative(name, s.table)+" = "+literal)
		}
	}
	d, err := d.without(name)
	if err != nil {
		return nil, err
	}
	table := name[:max(0, strings.LastIndexByte(name, '.'))]
	for _, s := range slices.Backward(d.statements) {
		if within(s.name, table) && within(table, s.table) {
			return d.insertLine(d.lineEnd(s.end), relative(name, s.table)+" = "+literal)
		}
	}
	if table == "" {
		return d.insertLine(0, name+" = "+literal)
	}
	section := "[" + table + "]\n" + relative(name, table) + " = " + literal
	if len(d.text) > 0 {
		section = "\n" + section
	}
	return d.insertLine(len(d.text), section)
}

// without removes name and all below it. A comment on a removed line stays.
func (d *document) without(name string) (*document, error) {
	text := slices.Clone(d.text)
	for _, s := range slices.Backward(d.statements) {
		if !s.header && s.name != name && within(name, s.name) {
			return nil, fmt.Errorf("%s: %s is written as an inline table; edit that line by hand", d.position(name), s.name)
		}
		if !within(s.name, name) {
			continue
		}
		start, end := bytes.LastIndexByte(d.text[:s.start], '\n')+1, d.lineEnd(s.end)
		if comment := bytes.IndexByte(d.text[s.end:end], '#'); comment >= 0 {
			end = s.end + comment
		}
		text = slices.Delete(text, start, end)
	}
	return parseDocument(d.path, text)
}

// lineEnd returns the offset of the line after the one that holds offset.
func (d *document) lineEnd(offset int) int {
	if n := bytes.IndexByte(d.text[offset:], '\n'); n >= 0 {
		return offset + n + 1
	}
	return len(d.text)
}

func (d *document) insertLine(offset int, line string) (*document, error) {
	line += "\n"
	if offset > 0 && d.text[offset-1] != '\n' {
		line = "\n" + line
	}
	if bytes.Contains(d.text, []byte("\r\n")) {
		line = strings.ReplaceAll(line, "\n", "\r\n")
	}
	return d.splice(offset, offset, line)
}

func (d *document) splice(start, end int, text string) (*document, error) {
	return parseDocument(d.path, slices.Concat(d.text[:start], []byte(text), d.text[end:]))
}

func relative(name, table string) string {
	return strings.TrimPrefix(name, table+".")
}
