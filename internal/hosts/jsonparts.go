package hosts

import (
	"slices"

	"github.com/tailscale/hujson"

	"shellgate/internal/config"
)

// A jsonPart is something in one container of a JSON file.
type jsonPart struct {
	path    []string
	bracket hujson.Kind
	put     func(doc *jsonText, container *hujson.Value, added additions)
	take    func(container *hujson.Value, added additions)
}

func (p jsonPart) add(text []byte, added additions) ([]byte, error) {
	doc, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	container, err := doc.ensure(p.path, p.bracket, added)
	if err != nil {
		return nil, err
	}
	p.put(doc, container, added)
	return doc.root.Pack(), nil
}

func (p jsonPart) remove(text []byte, added additions) ([]byte, error) {
	doc, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	container := doc.find(p.path)
	if container == nil || container.Value.Kind() != p.bracket {
		return text, nil
	}
	p.take(container, added)
	doc.prune(p.path, added)
	return doc.root.Pack(), nil
}

// listItem is a string in a list. One that the user had put there stays.
func listItem(path []string, text string) part {
	key := pointer(append(slices.Clone(path), text)...)
	index := func(list *hujson.Value) int {
		return slices.IndexFunc(itemsOf(list), func(i item) bool { return holds(i.value, text) })
	}
	return jsonPart{
		path: path, bracket: '[',
		put: func(doc *jsonText, list *hujson.Value, added additions) {
			if index(list) < 0 {
				doc.append(list, len(path)+1, "", text)
				added[key] = ""
			}
		},
		take: func(list *hujson.Value, added additions) {
			if i := index(list); i >= 0 && added.has(key) {
				removeItem(list, i)
			}
		},
	}
}

type mcpServer struct {
	Type    string   `json:"type,omitempty"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
	Timeout int      `json:"timeout,omitempty"`
}

// serverEntry is shellgate's MCP server. One that the user had registered stays
// as it is, and in shellgate's own only the command is brought up to date.
func serverEntry(server mcpServer) part {
	const servers, name = "mcpServers", "shellgate"
	key := pointer(servers, name)
	server.Args = []string{"serve"}
	return jsonPart{
		path: []string{servers}, bracket: '{',
		put: func(doc *jsonText, object *hujson.Value, added additions) {
			_, present := member(object, name)
			if present == nil {
				doc.append(object, 2, name, server)
				added[key] = ""
			} else if _, command := member(present, "command"); command != nil && added.has(key) && !holds(command, server.Command) {
				command.Value = doc.render(server.Command, 0)
			}
		},
		take: func(object *hujson.Value, added additions) {
			if i, _ := member(object, name); i >= 0 && added.has(key) {
				removeItem(object, i)
			}
		},
	}
}

// A hookList is the list of hooks for one event, in the nesting that Claude
// Code, Codex and Gemini CLI share.
type hookList struct{ host, event string }

type hookGroup struct {
	Matcher string        `json:"matcher"`
	Hooks   []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Name    string   `json:"name,omitempty"`
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	Timeout float64  `json:"timeout"`
}

func (l hookList) path() []string { return []string{"hooks", l.event} }

// with returns the part that makes group the only one of shellgate's in the
// list. It goes last, because Codex ties its trust in a hook to its position.
func (l hookList) with(s Setup, group hookGroup) part {
	return jsonPart{
		path: l.path(), bracket: '[',
		put: func(doc *jsonText, list *hujson.Value, _ additions) {
			current := slices.IndexFunc(itemsOf(list), func(i item) bool { return holds(i.value, group) })
			l.removeHandlers(s, list, current)
			if current < 0 {
				doc.append(list, len(l.path())+1, "", group)
			}
		},
		take: func(list *hujson.Value, _ additions) { l.removeHandlers(s, list, -1) },
	}
}

// removeHandlers removes shellgate's handlers from every group but the spared
// one, and the groups that this leaves empty.
func (l hookList) removeHandlers(s Setup, list *hujson.Value, spared int) {
	for g, group := range slices.Backward(itemsOf(list)) {
		_, handlers := member(group.value, "hooks")
		if handlers == nil || g == spared {
			continue
		}
		for h, handler := range slices.Backward(itemsOf(handlers)) {
			if l.entryOf(s, handler.value) == nil {
				continue
			}
			if removeItem(handlers, h); isBare(handlers) {
				removeItem(list, g)
			}
		}
	}
}

// entryOf returns what a handler starts, or nil if it is not shellgate's.
func (l hookList) entryOf(s Setup, value *hujson.Value) *Entry {
	var handler hookHandler
	if !decodes(value, &handler) {
		return nil
	}
	entry := Entry{Program: handler.Command, Args: handler.Args}
	if !slices.Equal(handler.Args, []string{"hook", l.host}) {
		entry = Entry{Program: hookProgram(handler.Command, l.host), Line: handler.Command, Dialect: config.Bash}
		if s.OS == "windows" && l.host != "claude" { // Claude Code prefers Git Bash
			entry.Dialect = config.PowerShell
		}
	}
	if !isShellgate(s, entry.Program) {
		return nil
	}
	return &entry
}

func (l hookList) find(s Setup, text []byte) (*Entry, error) {
	doc, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	if list := doc.find(l.path()); list != nil {
		for value := range list.All() {
			if entry := l.entryOf(s, value); entry != nil {
				return entry, nil
			}
		}
	}
	return nil, nil
}
