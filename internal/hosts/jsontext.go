package hosts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A jsonText is a settings file that is edited in place: what is not touched
// keeps its order, spacing and comments, and removing an item undoes adding it.
type jsonText struct {
	root   hujson.Value
	indent string // of one level
}

// parseJSON reads JSON with comments. An empty text counts as an empty object.
func parseJSON(text []byte) (*jsonText, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	root, err := hujson.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	doc := &jsonText{root: root, indent: "  "}
	for _, top := range itemsOf(&root) {
		if _, indent, _ := cutLastLine(top.first.BeforeExtra); indent != "" {
			doc.indent = indent
		}
	}
	return doc, nil
}

// An item is a member of an object or an element of an array.
type item struct {
	first *hujson.Value // the member's name, or the element: it carries the leading space
	value *hujson.Value
}

func itemsOf(container *hujson.Value) []item {
	var items []item
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			items = append(items, item{&c.Members[i].Name, &c.Members[i].Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			items = append(items, item{&c.Elements[i], &c.Elements[i]})
		}
	}
	return items
}

// closing returns the space and comments before a container's closing bracket.
func closing(container *hujson.Value) *hujson.Extra {
	if object, ok := container.Value.(*hujson.Object); ok {
		return &object.AfterExtra
	}
	return &container.Value.(*hujson.Array).AfterExtra
}

// member finds a name in an object. Of several the last counts, as in the hosts.
func member(object *hujson.Value, name string) (index int, value *hujson.Value) {
	if object != nil && object.Value.Kind() == '{' {
		for i, m := range slices.Backward(itemsOf(object)) {
			if m.first.Value.(hujson.Literal).String() == name {
				return i, m.value
			}
		}
	}
	return -1, nil
}

// find returns the value at a path of member names, or nil.
func (t *jsonText) find(path []string) *hujson.Value {
	value := &t.root
	for _, name := range path {
		_, value = member(value, name)
	}
	return value
}

// ensure returns the container at path, which opens with bracket. It creates
// what is missing, and records that.
func (t *jsonText) ensure(path []string, bracket hujson.Kind, added additions) (*hujson.Value, error) {
	if t.find(path) == nil {
		parent, err := t.ensure(path[:len(path)-1], '{', added)
		if err != nil {
			return nil, err
		}
		empty := json.RawMessage("{}")
		if bracket == '[' {
			empty = json.RawMessage("[]")
		}
		t.append(parent, len(path), path[len(path)-1], empty)
		added[pointer(path...)] = ""
	}
	container := t.find(path)
	if container.Value.Kind() == bracket {
		return container, nil
	}
	what, want := "the top level", "an object"
	if len(path) > 0 {
		what = strings.Join(path, ".")
	}
	if bracket == '[' {
		want = "a list"
	}
	return nil, fmt.Errorf("%s is not %s", what, want)
}

// prune removes the containers on path that ensure created and that are empty again.
func (t *jsonText) prune(path []string, added additions) {
	for ; len(path) > 0; path = path[:len(path)-1] {
		parent := t.find(path[:len(path)-1])
		index, container := member(parent, path[len(path)-1])
		if container != nil && added.has(pointer(path...)) && isBare(container) {
			removeItem(parent, index)
		}
	}
}

// isBare reports whether a value is a container with neither items nor comments.
func isBare(value *hujson.Value) bool {
	text := string(hujson.Value{Value: value.Value}.Pack())
	return text == "{}" || text == "[]"
}

func pointer(path ...string) string { return "/" + strings.Join(path, "/") }

// render lays a value out for the given depth of nesting.
func (t *jsonText) render(value any, depth int) hujson.ValueTrimmed {
	text := strings.ReplaceAll(encode(value, t.indent), "\n", "\n"+strings.Repeat(t.indent, depth))
	parsed, err := hujson.Parse([]byte(text))
	if err != nil {
		panic(err) // encode wrote it
	}
	return parsed.Value
}

// append adds a last item, at the given depth. The name is used in an object only.
func (t *jsonText) append(container *hujson.Value, depth int, name string, value any) {
	items, end := itemsOf(container), closing(container)
	lead := "\n" + strings.Repeat(t.indent, depth)
	if comments, indent, ok := cutLastLine(*end); ok {
		// A comment that ends the last item's line stays on that line.
		lead, *end = comments+lead, hujson.Extra("\n"+indent)
	} else if len(items) == 0 {
		lead, *end = string(*end)+lead, hujson.Extra("\n"+strings.Repeat(t.indent, depth-1))
	} else {
		lead = " "
	}
	added := hujson.Value{Value: t.render(value, depth)}
	if hasTrailingComma(items) {
		added.AfterExtra = hujson.Extra{}
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		added.BeforeExtra = hujson.Extra(" ")
		key := hujson.Value{BeforeExtra: hujson.Extra(lead), Value: hujson.String(name)}
		c.Members = append(c.Members, hujson.ObjectMember{Name: key, Value: added})
	case *hujson.Array:
		added.BeforeExtra = hujson.Extra(lead)
		c.Elements = append(c.Elements, added)
	}
}

// removeItem removes an item and keeps the comments before it.
func removeItem(container *hujson.Value, index int) {
	items := itemsOf(container)
	following, last := closing(container), index == len(items)-1
	if !last {
		following = &items[index+1].first.BeforeExtra
	}
	comments := bytes.TrimRight(items[index].first.BeforeExtra, " \t")
	if bytes.Contains(*following, []byte("\n")) {
		comments = bytes.TrimSuffix(comments, []byte("\n"))
	}
	*following = slices.Concat(comments, *following)
	if len(items) == 1 && len(bytes.TrimSpace(*following)) == 0 {
		*following = nil
	}
	if last && index > 0 {
		if previous := items[index-1].value; hasTrailingComma(items) {
			previous.AfterExtra = append(hujson.Extra{}, previous.AfterExtra...)
		} else {
			*following, previous.AfterExtra = slices.Concat(previous.AfterExtra, *following), nil
		}
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		c.Members = slices.Delete(c.Members, index, index+1)
	case *hujson.Array:
		c.Elements = slices.Delete(c.Elements, index, index+1)
	}
}

// hasTrailingComma reads hujson's sign for one: space after the last value that is not nil.
func hasTrailingComma(items []item) bool {
	return len(items) > 0 && items[len(items)-1].value.AfterExtra != nil
}

// cutLastLine splits off the indentation that ends the space, if it ends with some.
func cutLastLine(space hujson.Extra) (before, line string, found bool) {
	i := bytes.LastIndexByte(space, '\n')
	if i < 0 || len(bytes.TrimSpace(space[i:])) > 0 {
		return "", "", false
	}
	return string(space[:i]), string(space[i+1:]), true
}

// decodes reports whether a value could be stored in target.
func decodes(value *hujson.Value, target any) bool {
	plain := value.Clone()
	plain.Standardize()
	return json.Unmarshal(plain.Pack(), target) == nil
}

// holds reports whether a value equals want, layout and the order of members aside.
func holds(value *hujson.Value, want any) bool {
	var got, wanted any
	return decodes(value, &got) && json.Unmarshal([]byte(encode(want, "")), &wanted) == nil && reflect.DeepEqual(got, wanted)
}
