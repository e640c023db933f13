package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"shellgate/internal/charset"
)

// document is a settings file: its text as UTF-8, its values, and where each stands.
type document struct {
	path       string
	text       []byte
	values     map[string]any
	statements []statement
}

// statement is a table header or a key with its value.
type statement struct {
	table      string // the enclosing table; a header's own name
	name       string // the full dotted name, in lower case
	header     bool
	start, end int // of a header's name, or of a key and its value
}

// readDocument returns an empty document for a file that does not exist.
func readDocument(path string) (*document, error) {
	const maxBytes = 1 << 20
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || path == PathsIn(nowhere).Settings {
		return &document{path: path}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the settings: %w; mend its permissions, or point SHELLGATE_HOME at another folder", err)
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read the settings: %w", err)
	}
	if len(raw) > maxBytes {
		return nil, fmt.Errorf("%s is larger than 1 MiB, which no settings file needs; shorten or remove it", path)
	}
	text, err := charset.DecodeFile(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; save it as UTF-8", path, err)
	}
	return parseDocument(path, text)
}

func parseDocument(path string, text []byte) (*document, error) {
	doc := &document{path: path, text: text}
	if err := toml.Unmarshal(text, &doc.values); err != nil {
		return nil, doc.syntaxError(err)
	}
	var parser unstable.Parser
	parser.Reset(text)
	for table := ""; parser.NextExpression(); {
		next := newStatement(parser.Expression(), table)
		table = next.table
		doc.statements = append(doc.statements, next)
	}
	return doc, parser.Error()
}

func newStatement(node *unstable.Node, table string) statement {
	s := statement{table: table, header: node.Kind != unstable.KeyValue, start: -1}
	var parts []string
	for keys := node.Key(); keys.Next(); {
		part := keys.Node()
		parts = append(parts, strings.ToLower(string(part.Data)))
		if s.start < 0 {
			s.start = int(part.Raw.Offset)
		}
		s.end = int(part.Raw.Offset + part.Raw.Length)
	}
	s.name = strings.Join(parts, ".")
	if s.header {
		s.table = s.name
		return s
	}
	s.name = qualify(table, s.name)
	s.end = int(node.Raw.Offset + node.Raw.Length)
	return s
}

func qualify(table, name string) string {
	if table == "" {
		return name
	}
	return table + "." + name
}

func (d *document) syntaxError(err error) error {
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	var located *toml.DecodeError
	if !errors.As(err, &located) {
		return fmt.Errorf("%s: %s; mend the file", d.path, cause)
	}
	row, _ := located.Position()
	lines := bytes.Split(d.text, []byte("\n"))
	line := lines[min(row, len(lines))-1]
	hint := `write each line as [section] or as key = value, with text in quotes`
	switch {
	case !utf8.Valid(line) || bytes.Contains(d.text, []byte{0}):
		hint = "the file is not UTF-8; save it as UTF-8"
	case bytes.Contains(line, []byte(`"`)) && bytes.Contains(line, []byte(`\`)):
		hint = quotingHint
	}
	return fmt.Errorf("%s:%d: %s; %s", d.path, row, cause, hint)
}

// assignments flattens the document into dotted names.
func (d *document) assignments() []assignment {
	var all []assignment
	var flatten func(table string, values map[string]any)
	flatten = func(table string, values map[string]any) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			name := qualify(table, strings.ToLower(key))
			if section, ok := values[key].(map[string]any); ok && (table == "" || name == operationsKey) {
				flatten(name, section)
			} else {
				all = append(all, assignment{name, values[key], d.position(name)})
			}
		}
	}
	flatten("", d.values)
	return all
}

// position names the line that sets name, or the inline table around it.
func (d *document) position(name string) string {
	for _, s := range d.statements {
		if within(s.name, name) || !s.header && within(name, s.name) {
			return fmt.Sprintf("%s:%d", d.path, 1+bytes.Count(d.text[:s.start], []byte("\n")))
		}
	}
	return d.path
}

// within reports whether the dotted name is table itself or lies below it.
func within(name, table string) bool {
	return table == "" || name == table || strings.HasPrefix(name, table+".")
}
