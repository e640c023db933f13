package shell

import (
	"cmp"
	"path"
	"strings"
)

// cmdletOutput is predict for cmdlets. An item is represented by its path.
func (w *walker) cmdletOutput(name string, args []string) string {
	const location = "path literalpath"
	p := cmdletOptions(args, "childpath name itemtype", "recurse raw force parent leaf")
	switch name {
	case "write-output":
		return joinList(p.operands)
	case "write-host", "out-null", "remove-item", "set-content":
		return ""
	case "get-location":
		return w.dir()
	case "get-command":
		return p.bind("name")
	case "get-item", "resolve-path", "convert-path":
		return eachItem(p.bind(location), w.resolve)
	case "new-item":
		return path.Join(p.bind(location), p.value("name"))
	case "new-temporaryfile":
		return w.system.Temp + "/" + Unknown
	case "join-path":
		return strings.Join(append([]string{p.bind(location), p.bind("childpath")}, p.operands...), "/")
	case "split-path":
		file := cmp.Or(p.bind(location), objects(w.inputText()), Unknown)
		if p.has("leaf") {
			return eachItem(file, baseName)
		}
		return eachItem(file, parentDir)
	case "get-content":
		text := strings.ReplaceAll(w.concatenated(splitList(p.bind(location))), "\r\n", "\n")
		if p.has("raw") {
			return text
		}
		return objects(text)
	case "get-childitem":
		return childItems(p)
	case "sort-object", "out-string", "tee-object":
		return objects(w.inputText())
	case "where-object", "select-object":
		return joinList(someOf(splitList(objects(w.inputText()))))
	}
	return Unknown
}

// eachItem applies change to the elements of a list.
func eachItem(list string, change func(string) string) string {
	items := splitList(list)
	for i, item := range items {
		items[i] = change(item)
	}
	return joinList(items)
}

// childItems returns patterns for what Get-ChildItem lists.
func childItems(p parsed) string {
	dirs := splitList(cmp.Or(p.bind("path literalpath"), "."))
	name := cmp.Or(p.bind("filter include"), "*")
	if strings.Contains(name, listSeparator) || p.has("exclude") {
		name = Unknown
	}
	if p.has("recurse") || p.has("force") && name == "*" {
		name = strings.TrimSuffix("**/"+name, "/*")
	}
	for i, dir := range dirs {
		if !strings.Contains(dir, "*") || name != "*" {
			dirs[i] += "/" + name
		}
	}
	return joinList(dirs)
}
