package hosts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
)

// A pluginRow is the entry of DSH's patch list that loads the plugin. The list
// is YAML, or JSON, which YAML includes. In YAML the row is one line of JSON,
// so that it can be added, found and removed without rewriting the others.
type pluginRow struct {
	Insert [1]struct {
		ID     string `json:"id"`
		Name   string `json:"name"`
		Config struct {
			Program string `json:"program"`
		} `json:"config"`
	} `json:"insert"`
}

const (
	pluginID  = "shellgate"
	emptyList = "[]\n"
)

func newPluginRow(script, program string) pluginRow {
	var row pluginRow
	row.Insert[0].ID, row.Insert[0].Name, row.Insert[0].Config.Program = pluginID, script, program
	return row
}

func (r pluginRow) isShellgate() bool { return r.Insert[0].ID == pluginID }

// rowIn decodes a line of a YAML list. Another's row gives the zero value.
func rowIn(line string) pluginRow {
	var row pluginRow
	if rest, ok := strings.CutPrefix(strings.TrimSpace(line), "- "); !ok || json.NewDecoder(strings.NewReader(rest)).Decode(&row) != nil {
		return pluginRow{}
	}
	return row
}

// jsonRows returns the rows of a patch list that is written as JSON and has some.
func jsonRows(text []byte) []pluginRow {
	list, err := hujson.Parse(text)
	if err != nil || list.Value.Kind() != '[' {
		return nil
	}
	var rows []pluginRow
	for _, element := range itemsOf(&list) {
		var row pluginRow
		if !decodes(element.value, &row) {
			row = pluginRow{}
		}
		rows = append(rows, row)
	}
	return rows
}

// inJSON is the row as an element of such a list.
func (r pluginRow) inJSON(rows []pluginRow) part {
	index := slices.IndexFunc(rows, pluginRow.isShellgate)
	return jsonPart{
		bracket: '[',
		put: func(doc *jsonText, list *hujson.Value, _ additions) {
			if index < 0 {
				doc.append(list, 1, "", r)
			} else if rows[index] != r {
				itemsOf(list)[index].value.Value = doc.render(r, 1)
			}
		},
		take: func(list *hujson.Value, _ additions) {
			if index >= 0 {
				removeItem(list, index)
			}
		},
	}
}

func (r pluginRow) add(text []byte, added additions) ([]byte, error) {
	if rows := jsonRows(text); len(rows) > 0 {
		return r.inJSON(rows).add(text, added)
	}
	lines := slices.Collect(strings.Lines(string(text)))
	indent, err := listIndent(text)
	if err != nil {
		return nil, err
	}
	line := indent + "- " + encode(r, "") + "\n"
	at := slices.IndexFunc(lines, func(line string) bool { return rowIn(line).isShellgate() })
	if at < 0 && bytes.Contains(text, []byte("shellgate.mjs")) {
		return nil, errors.New("it mentions shellgate.mjs in a row that install did not write, and a second row would stop DSH")
	}
	if at < 0 {
		if at = slices.Index(lines, emptyList); at >= 0 {
			added[emptyList] = ""
		}
	}
	if at < 0 {
		lines = append(lines, line)
	} else {
		lines[at] = line
	}
	text = []byte(strings.Join(lines, ""))
	if !r.isReadFrom(text) {
		return nil, errors.New(`the list does not reach to the end of the file, or is empty and not a lone "[]"`)
	}
	return text, nil
}

// isReadFrom reports whether a YAML reader finds the row in the list.
func (r pluginRow) isReadFrom(text []byte) bool {
	var nodes []yaml.Node
	return yaml.Unmarshal(text, &nodes) == nil && slices.ContainsFunc(nodes, func(node yaml.Node) bool {
		var row pluginRow
		return node.Decode(&row) == nil && row == r
	})
}

func (r pluginRow) remove(text []byte, added additions) ([]byte, error) {
	if rows := jsonRows(text); len(rows) > 0 {
		return r.inJSON(rows).remove(text, added)
	}
	lines := slices.Collect(strings.Lines(string(text)))
	at := slices.IndexFunc(lines, func(line string) bool { return rowIn(line).isShellgate() })
	if at < 0 {
		return text, nil
	}
	// DSH does not start with a file that holds comments and no list.
	if lines[at] = ""; !slices.ContainsFunc(lines, isContent) && (len(lines) > 1 || added.has(emptyList)) {
		lines[at] = emptyList
	}
	return []byte(strings.Join(lines, "")), nil
}

func findPluginRow(text []byte) (*Entry, error) {
	rows := jsonRows(text)
	for line := range strings.Lines(string(text)) {
		rows = append(rows, rowIn(line))
	}
	index := slices.IndexFunc(rows, pluginRow.isShellgate)
	if index < 0 {
		return nil, nil
	}
	return &Entry{Program: rows[index].Insert[0].Config.Program, Args: []string{"serve", "--plugin"}}, nil
}

func isContent(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line != "---" && !strings.HasPrefix(line, "#")
}

// listIndent checks that a row can be added to the text, and returns the rows' indentation.
func listIndent(text []byte) (string, error) {
	if bytes.Count(text, []byte("\r")) > bytes.Count(text, []byte("\r\n")) {
		return "", errors.New("a line ends with a lone CR, where LF or CRLF is needed")
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return "", fmt.Errorf("not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if !slices.ContainsFunc(strings.Split(string(text), "\n"), isContent) {
		return "", nil
	}
	list := document.Content[0]
	if list.Kind != yaml.SequenceNode || list.Style&yaml.FlowStyle != 0 && len(list.Content) > 0 {
		return "", fmt.Errorf(`line %d: not a list whose rows start with "- "`, list.Line)
	}
	return strings.Repeat(" ", list.Column-1), nil
}
