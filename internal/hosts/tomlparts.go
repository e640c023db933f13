package hosts

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A statement is a table header, an assignment or a comment in a TOML text.
type statement struct {
	kind       unstable.Kind
	key        []string // from the top level; nil for a comment
	start, end int      // whole lines, without the blank ones that follow
}

// parseTOML locates the statements, so that lines can be edited and all others kept.
func parseTOML(text []byte) ([]statement, error) {
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		cause := strings.TrimPrefix(err.Error(), "toml: ")
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := located.Position()
			cause = fmt.Sprintf("line %d: %s", line, cause)
		}
		return nil, fmt.Errorf("not valid TOML: %s", cause)
	}
	var statements []statement
	var table []string
	parser := unstable.Parser{KeepComments: true}
	for parser.Reset(text); parser.NextExpression(); {
		node := parser.Expression()
		s, offset := statement{kind: node.Kind}, node.Raw.Offset
		if node.Kind != unstable.Comment {
			for words := node.Key(); words.Next(); {
				s.key, offset = append(s.key, string(words.Node().Data)), words.Node().Raw.Offset
			}
			if node.Kind == unstable.KeyValue {
				s.key = slices.Concat(table, s.key)
			} else {
				table = s.key
			}
		}
		s.start = bytes.LastIndexByte(text[:offset], '\n') + 1
		statements = append(statements, s)
	}
	next := len(text)
	for i := range slices.Backward(statements) {
		statements[i].end = min(next, len(bytes.TrimRight(text[:next], "\n"))+1)
		next = statements[i].start
	}
	return statements, parser.Error()
}

// findStatement returns the last statement with the key.
func findStatement(statements []statement, key ...string) (statement, bool) {
	for _, s := range slices.Backward(statements) {
		if slices.Equal(s.key, key) {
			return s, true
		}
	}
	return statement{}, false
}

// under returns the statements for a key and for all below it.
func under(statements []statement, key ...string) []statement {
	return slices.DeleteFunc(slices.Clone(statements), func(s statement) bool {
		return len(s.key) < len(key) || !slices.Equal(s.key[:len(key)], key)
	})
}

func (s statement) replace(text []byte, lines string) []byte {
	return slices.Concat(text[:s.start], []byte(lines), text[s.end:])
}

// delete undoes appendTable's blank line along with a header.
func (s statement) delete(text []byte) []byte {
	if s.kind == unstable.Table && bytes.HasSuffix(text[:s.start], []byte("\n\n")) {
		s.start--
	}
	return s.replace(text, "")
}

type tomlValue struct{ key, literal string }

func (v tomlValue) line() string { return v.key + " = " + v.literal + "\n" }

// set rewrites an assignment's value, whichever way its key is spelled.
func (v tomlValue) set(text []byte, s statement) []byte {
	key, _, _ := strings.Cut(string(text[s.start:s.end]), "=")
	return s.replace(text, key+"= "+v.literal+"\n")
}

func appendTable(text []byte, name string, values ...tomlValue) ([]byte, error) {
	table := "[" + name + "]\n"
	if len(text) > 0 {
		table = "\n" + table
	}
	for _, value := range values {
		table += value.line()
	}
	text = append(slices.Clone(text), table...)
	if _, err := parseTOML(text); err != nil {
		return nil, fmt.Errorf("the table [%s] cannot be added, because it or its parent is written inline or with dotted keys", name)
	}
	return text, nil
}

// A tomlTable is a table of shellgate's own. One that the user had written stays
// as it is, and in shellgate's only the first value is brought up to date.
type tomlTable struct {
	name   []string
	values []tomlValue
}

func (t tomlTable) add(text []byte, added additions) ([]byte, error) {
	statements, err := parseTOML(text)
	if err != nil {
		return nil, err
	}
	if len(under(statements, t.name...)) == 0 {
		added[pointer(t.name...)] = ""
		return appendTable(text, strings.Join(t.name, "."), t.values...)
	}
	first, ok := findStatement(statements, append(slices.Clone(t.name), t.values[0].key)...)
	if ok && added.has(pointer(t.name...)) {
		return t.values[0].set(text, first), nil
	}
	return text, nil
}

// remove takes the sub-tables too: the host adds them, and rejects them without their parent.
func (t tomlTable) remove(text []byte, added additions) ([]byte, error) {
	statements, err := parseTOML(text)
	if err != nil || !added.has(pointer(t.name...)) {
		return text, err
	}
	for _, s := range slices.Backward(under(statements, t.name...)) {
		text = s.delete(text)
	}
	return text, nil
}

// A tomlSetting is one value in a table of the host's. The line that it replaces is put back.
type tomlSetting struct {
	table string
	tomlValue
}

func (t tomlSetting) add(text []byte, added additions) ([]byte, error) {
	statements, err := parseTOML(text)
	if err != nil {
		return nil, err
	}
	key := pointer(t.table, t.key)
	if present, ok := findStatement(statements, t.table, t.key); ok {
		if !added.has(key) {
			added[key] = string(text[present.start:present.end])
		}
		return t.set(text, present), nil
	}
	added[key] = ""
	if header, ok := findStatement(statements, t.table); ok && header.kind == unstable.Table {
		return statement{start: header.end, end: header.end}.replace(text, t.line()), nil
	}
	added[pointer(t.table)] = ""
	return appendTable(text, t.table, t.tomlValue)
}

func (t tomlSetting) remove(text []byte, added additions) ([]byte, error) {
	statements, err := parseTOML(text)
	if err != nil {
		return nil, err
	}
	previous, ours := added[pointer(t.table, t.key)]
	present, found := findStatement(statements, t.table, t.key)
	if !ours || !found {
		return text, nil
	}
	text = present.replace(text, previous)
	if table := under(statements, t.table); added.has(pointer(t.table)) && len(table) == 2 && table[0].kind == unstable.Table {
		text = table[0].delete(text)
	}
	return text, nil
}
