package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shellgate/internal/config"
	"shellgate/internal/quote"
	"shellgate/internal/wordlist"
)

// builtinOrProgram follows a bash command that is not a function.
func (w *walker) builtinOrProgram(argv []string) {
	args := argv[1:]
	switch argv[0] {
	case "cd":
		w.bashChangeDir(leadingOptions(args, "").operands)
	case "pushd":
		dir, _ := shiftWord(leadingOptions(args, "").operands)
		w.pushDir(dir)
	case "popd":
		w.popDir()
	case "eval":
		w.evaluate(config.Bash, strings.Join(leadingOptions(args, "").operands, " "))
	case "source", ".":
		w.source(args)
	case "trap":
		if operands := leadingOptions(args, "").operands; len(operands) > 1 && operands[0] != "-" {
			w.traps = append(w.traps, operands[0])
		}
	case "command", "builtin":
		w.commandBuiltin(leadingOptions(args, ""))
	case "alias":
		for _, arg := range args {
			name, value, _ := strings.Cut(arg, "=")
			w.set(aliasPrefix+name, value)
		}
	case "exit":
		w.exited = true
	case "return", "break", "continue", ":", "true", "false", "[", "test":
	default:
		if !w.variableBuiltin(argv[0], args) {
			w.run(argv)
		}
	}
}

// trapping calls run, and then follows the traps that it set: by then the variables that they use are set too.
func (w *walker) trapping(run func()) {
	outer := w.traps
	w.traps = nil
	run()
	for _, trap := range w.traps {
		w.subshell(func() { w.evaluate(config.Bash, trap) })
	}
	w.traps = outer
}

func (w *walker) bashChangeDir(operands []string) {
	switch {
	case len(operands) == 0:
		w.changeDir(w.expandVariable("HOME", "$HOME"))
	case operands[0] == "-":
		w.changeDir(w.previousDir())
	default:
		w.changeDir(operands[0])
	}
}

func (w *walker) source(args []string) {
	file, args := shiftWord(args)
	w.report(&Command{Name: "source", Files: []FileUse{{Path: w.resolve(file), Op: Read}}})
	keys := []string{sourceKey}
	if len(args) > 0 {
		keys = append(keys, argumentsKey)
	}
	w.preserving(keys, func() {
		w.set(sourceKey, file)
		if len(args) > 0 {
			w.set(argumentsKey, joinList(args))
		}
		w.scriptFile(config.Bash, file)
	})
}

const sourceKey = "BASH_SOURCE"

func (w *walker) commandBuiltin(p parsed) {
	switch {
	case len(p.operands) == 0:
	case p.has("v V"):
		w.print(p.operands[0] + "\n")
	default:
		w.nested(func() { w.builtinOrProgram(p.operands) })
	}
}

// bashAlias follows a command whose name is an alias.
func (w *walker) bashAlias(argv []string) bool {
	key := aliasPrefix + argv[0]
	alias := w.state(key)
	if alias == "" || w.running[key] > 0 {
		return false
	}
	w.running[key]++
	w.evaluate(config.Bash, alias+" "+quote.Bash(argv[1:]...))
	w.running[key]--
	return true
}

// variableBuiltin follows a builtin that sets variables, if name is one.
func (w *walker) variableBuiltin(name string, args []string) bool {
	switch name {
	case "set":
		w.setBuiltin(args)
	case "shopt":
		if slices.Contains(args, "-s") && slices.Contains(args, "dotglob") {
			w.set(dotGlobKey, "on")
		}
	case "shift":
		count, _ := shiftWord(args)
		n, ok := integer(count)
		if !ok {
			n = 1
		}
		w.shift(n)
	case "unset":
		p := leadingOptions(args, "")
		functions := p.has("f")
		for _, name := range p.operands {
			if functions {
				name = functionPrefix + name
			}
			if name != "" {
				w.unset(name)
			}
		}
	case "read":
		w.read(leadingOptions(args, "a d i n N p t u"))
	case "mapfile", "readarray":
		array, _ := shiftWord(leadingOptions(args, "d n O s u C c").operands)
		if array = cmp.Or(array, "MAPFILE"); syntax.ValidName(array) {
			w.set(array, cmp.Or(joinList(splitLines(w.inputText())), Unknown))
		}
	case "getopts":
		w.setUnknown(append([]string{"OPTARG", "OPTIND"}, args...))
	case "printf":
		p := leadingOptions(args, "v")
		if !syntax.ValidName(p.value("v")) {
			return false
		}
		w.set(p.value("v"), formatted(p.operands))
	default:
		return false
	}
	return true
}

func (w *walker) setBuiltin(args []string) {
	p := leadingOptions(args, "o")
	if p.has("u") || slices.Contains(p.values("o"), "nounset") {
		w.set(noUnsetKey, "on")
	}
	if len(p.operands) > 0 && !strings.HasPrefix(p.operands[0], "+") || slices.Contains(args, "--") {
		w.set(argumentsKey, joinList(p.operands))
	}
}

func (w *walker) setUnknown(names []string) {
	for _, name := range names {
		if syntax.ValidName(name) {
			w.set(name, Unknown)
		}
	}
}

// read gives a lone variable any line of the input, which keeps
// "find . | while read f" inside the tree that it came from.
func (w *walker) read(p parsed) {
	w.setUnknown(append([]string{"REPLY", p.value("a")}, p.operands...))
	lines := splitLines(w.inputText())
	if len(p.operands) == 1 && syntax.ValidName(p.operands[0]) && len(lines) > 0 && len(lines) <= maxValues {
		w.set(p.operands[0], lines...)
	}
}

func (w *walker) declare(c *syntax.DeclClause) {
	var flags string
	for _, a := range c.Args {
		if a.Name != nil {
			w.declareOne(c.Variant.Value, flags, a.Name.Value, !a.Naked, func() { w.assign(a) })
			continue
		}
		for _, word := range w.fields([]*syntax.Word{a.Value}) {
			name, value, assigns := strings.Cut(word, "=")
			if isOption(word) {
				flags += word
			} else if assigns && syntax.ValidName(name) {
				w.declareOne(c.Variant.Value, flags, name, true, func() { w.set(name, value) })
			}
		}
	}
}

func (w *walker) declareOne(builtin, flags, name string, assigns bool, assign func()) {
	if strings.Contains(flags, "f") {
		name = functionPrefix + name
		if builtin != "export" {
			w.print(Unknown) // the function's text
		}
	} else {
		if w.locals != nil && wordlist.Has("local declare typeset", builtin) && !strings.Contains(flags, "g") {
			*w.locals = append(*w.locals, change{key: name, before: w.find(name)})
			if !assigns {
				w.unset(name)
			}
		}
		assign()
	}
	if builtin == "export" || strings.Contains(flags, "x") {
		v := w.find(name)
		v.exported = true
		w.put(name, v)
	} else if strings.Contains(flags, "n") {
		w.set(name, Unknown) // a reference to another variable
	}
}

func (w *walker) assign(a *syntax.Assign) {
	if !a.Naked {
		w.set(a.Name.Value, w.assigned(a))
	}
}

// assigned returns the value that a variable has after an assignment.
func (w *walker) assigned(a *syntax.Assign) string {
	if a.Index != nil {
		w.scan(a)
		return Unknown
	}
	var before string
	if a.Append {
		before, _ = w.lookup(a.Name.Value)
		before = extensible(before)
	}
	if a.Array == nil {
		return before + w.text(a.Value)
	}
	items := splitList(before)
	for _, element := range a.Array.Elems {
		if element.Index != nil {
			w.scan(element.Index)
			items = append(items, w.text(element.Value))
		} else {
			items = append(items, w.fields([]*syntax.Word{element.Value})...)
		}
	}
	return joinList(items)
}
