package shell

import (
	"cmp"
	"path"
	"strconv"
	"strings"
)

// psKey returns the table key of a PowerShell variable.
func psKey(name string) string {
	scope, rest, scoped := strings.Cut(name, ":")
	switch {
	case !scoped:
		return "$" + strings.ToLower(name)
	case strings.EqualFold(scope, "env") && strings.TrimSpace(rest) != "":
		return strings.ToUpper(strings.TrimSpace(rest))
	}
	return "$" + strings.ToLower(rest)
}

func (w *walker) psVariable(name string) string {
	switch key := psKey(name); key {
	case "$null":
		return ""
	case "$true":
		return psTrue
	case "$false":
		return psFalse
	case "$home":
		return w.system.Home
	case "$pwd":
		return w.dir()
	case "$args":
		return w.state(argumentsKey)
	case "$input":
		return objects(w.inputText())
	case "$psitem":
		return w.state(pipelineKey)
	case "$psscriptroot":
		if file := w.state(fileKey); file != "" {
			return path.Dir(file)
		}
		return w.expandVariable(key, "$"+name)
	case "$profile":
		return w.system.Home + "/Documents/PowerShell/Microsoft.PowerShell_profile.ps1"
	case "$pscommandpath":
		return cmp.Or(w.state(fileKey), Unknown)
	case "$?", "$$", "$^", "$pid", "$host", "$pshome", "$error", "$matches", "$lastexitcode", "$myinvocation",
		"$psversiontable", "$psboundparameters", "$executioncontext", "$pscmdlet", "$this", "$iswindows", "$islinux", "$ismacos":
		return Unknown
	default:
		return w.expandVariable(key, "$"+name)
	}
}

// psSet assigns a variable. psVariable ignores what is assigned to a reserved
// one such as $HOME, as PowerShell does after printing an error.
func (w *walker) psSet(name, value string) {
	key := psKey(name)
	if !strings.HasPrefix(key, "$") {
		w.export(key, flatten(value))
		return
	}
	if w.locals != nil && !strings.Contains(name, ":") {
		*w.locals = append(*w.locals, change{key: key, before: w.find(key)})
	}
	w.set(key, value)
}

// psValue returns the value of a node, following the commands inside it.
func (w *walker) psValue(node *psNode) string {
	if !w.spend(1 + len(node.text)) {
		return Unknown
	}
	switch node.kind {
	case psText:
		return node.text
	case psVariable, psSplat:
		return w.psVariable(node.text)
	case psConcat:
		return flatten(strings.Join(w.psValues(node.parts), ""))
	case psList:
		return joinList(w.psValues(node.parts))
	case psGroup:
		return w.collect(func() { w.psStatements(node.parts) })
	case psBlock:
		return w.define(func(args []string) {
			w.preserving([]string{argumentsKey}, func() {
				w.set(argumentsKey, joinList(args))
				w.psStatements(node.parts)
			})
		})
	case psHash:
		return w.psHash(node.parts)
	case psExpression:
		return w.psExpression(node.parts)
	case psType:
		if len(node.parts) > 0 {
			return w.psValue(&node.parts[0])
		}
	case psMember, psMethod:
		return w.psMember(node)
	case psIndex:
		list, index := w.psValue(&node.parts[0]), w.psValue(&node.parts[1])
		if _, isNumber := integer(index); isNumber {
			return w.item(list, index)
		}
		return psEntry(splitList(list), index)
	case psKeyword:
		w.psKeyword(node)
		return ""
	default:
	}
	return Unknown
}

func (w *walker) psValues(nodes []psNode) []string {
	values := make([]string, len(nodes))
	for i := range nodes {
		values[i] = w.psValue(&nodes[i])
	}
	return values
}

// psHash returns a hash table as the arguments that splatting it gives.
func (w *walker) psHash(entries []psNode) string {
	args := make([]string, len(entries))
	for i, entry := range entries {
		value := w.collect(func() { w.psStatements(entry.parts[1:]) })
		w.callBlocks(splitList(value), nil)
		args[i] = "-" + w.psValue(&entry.parts[0]) + ":" + flatten(value)
	}
	return joinList(args)
}

// psEntry returns the value under a key, if the items are those of [walker.psHash].
func psEntry(items []string, key string) string {
	for _, item := range items {
		if name, value, ok := strings.Cut(item, ":"); ok && strings.EqualFold(name, "-"+key) {
			return value
		}
	}
	return Unknown
}

// psExpression works out commas, +, -f and -join. Any other operator makes the value unknown.
func (w *walker) psExpression(terms []psNode) string {
	var left, operator string
	var items []string
	pending := ""
	reduce := func() {
		left, operator, items = w.psOperate(left, operator, joinList(items)), pending, nil
	}
	for i := range terms {
		switch term := &terms[i]; {
		case term.kind == psRedirect || term.kind == psOperator && term.text == ",":
		case term.kind == psOperator:
			pending = term.text
			reduce()
		default:
			if value := w.psValue(term); value != "" {
				items = append(items, value)
			}
		}
	}
	reduce()
	return left
}

func (w *walker) psOperate(left, operator, right string) string {
	if !w.spend(len(left) + len(right)) {
		return Unknown
	}
	switch operator {
	case "":
		return right
	case "+":
		return psAdd(left, right)
	case "-join":
		if left == "" {
			left, right = right, ""
		}
		return w.replacedAll(left, listSeparator, right)
	case "-f":
		for i, item := range splitList(right) {
			left = w.replacedAll(left, "{"+strconv.Itoa(i)+"}", item)
		}
		return left
	}
	return Unknown
}

func (w *walker) replacedAll(text, old, with string) string {
	if !w.spend(len(text) + strings.Count(text, old)*len(with)) {
		return Unknown
	}
	return strings.ReplaceAll(text, old, with)
}

func psAdd(left, right string) string {
	if left = extensible(left); left != "" && strings.Contains(left+right, listSeparator) {
		return left + listSeparator + right
	}
	return left + right
}

// callBlocks follows the script blocks among args, with $_ as each of the items.
func (w *walker) callBlocks(args, items []string) {
	if len(items) == 0 {
		items = []string{Unknown}
	}
	for _, arg := range args {
		if strings.HasPrefix(arg, routinePrefix) {
			w.preserving([]string{pipelineKey}, func() {
				w.forEach(pipelineKey, items, func() { w.call(arg, []string{Unknown}) })
			})
		}
	}
}
