package shell

import (
	"slices"
	"strings"

	"shellgate/internal/config"
)

// Shell state that is not a variable lives in the same table, so that it too
// follows branches and subshells. No variable's name starts with a space.
const (
	dirKey         = " dir"
	previousDirKey = " previous"
	dirStackKey    = " stack"
	argumentsKey   = " arguments"
	scriptKey      = " script"
	dotGlobKey     = " dotglob"
	noUnsetKey     = " nounset"
	functionPrefix = " function "
	aliasPrefix    = " alias "
)

// isName tells a variable's name from the keys above, and from no name at all.
func isName(key string) bool { return key != "" && key[0] != ' ' }

// A variable holds every value that it may have at this point of the script.
type variable struct {
	values   []string
	unset    bool
	exported bool
	shell    int // the shell that set it; others see it only if exported
}

// variables is a table whose changes can be undone.
type variables struct {
	table    map[string]variable
	trail    []change
	marks    int
	shell    int
	exported []string // the keys that were ever exported, some more than once
	empty    []string // the variables that the present command found empty
	choices  *choices
	exited   bool // the present branch has ended the shell
}

type change struct {
	key     string
	before  variable
	existed bool
}

func (v *variables) put(key string, value variable) {
	before, existed := v.table[key]
	if v.marks > 0 {
		v.trail = append(v.trail, change{key, before, existed})
	}
	if value.exported && !before.exported && isName(key) {
		v.exported = append(v.exported, key)
	}
	v.table[key] = value
}

// mark starts a span of changes, which ends with undo or keep.
func (v *variables) mark() int {
	v.marks++
	return len(v.trail)
}

func (v *variables) undo(mark int) {
	for _, c := range slices.Backward(v.trail[mark:]) {
		if c.existed {
			v.table[c.key] = c.before
		} else {
			delete(v.table, c.key)
		}
	}
	v.trail = v.trail[:mark]
	v.marks--
}

func (v *variables) keep() {
	if v.marks--; v.marks == 0 {
		v.trail = v.trail[:0]
	}
}

// assignedSince returns the variables, without the shell's own state, that were set since mark.
func (v *variables) assignedSince(mark int) []string {
	var keys []string
	for _, c := range v.trail[mark:] {
		if isName(c.key) {
			keys = append(keys, c.key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// subshell calls run and forgets what it changed.
func (w *walker) subshell(run func()) {
	mark, exited := w.mark(), w.exited
	run()
	w.undo(mark)
	w.exited = exited
}

// childShell is a subshell that sees only exported variables.
func (w *walker) childShell(run func()) {
	w.shell++
	w.subshell(run)
	w.shell--
}

// preserving calls run and then puts the given variables back.
func (w *walker) preserving(keys []string, run func()) {
	saved := make([]variable, len(keys))
	for i, key := range keys {
		saved[i] = w.find(key)
	}
	run()
	for i, key := range keys {
		w.put(key, saved[i])
	}
}

// restoreLocals ends a function's local variables, and returns to those of its caller.
func (w *walker) restoreLocals(outer *[]change) {
	for _, local := range slices.Backward(*w.locals) {
		w.put(local.key, local.before)
	}
	w.locals = outer
}

// find returns a variable as the present shell sees it.
func (w *walker) find(key string) variable {
	v, ok := w.table[key]
	if !ok && w.system.Windows && isName(key) {
		// Windows has one environment for names in any case.
		v = w.table[strings.ToUpper(key)]
		ok = v.exported
	}
	if ok && (v.exported || v.shell == w.shell) {
		return v
	}
	if value, ok := w.inherited(key); ok {
		return variable{values: []string{value}, exported: true}
	}
	return variable{values: []string{""}, unset: true, shell: w.shell}
}

// inherited returns a variable that the script did not set.
func (w *walker) inherited(name string) (string, bool) {
	if !isName(name) || name[0] == '$' {
		return "", false
	}
	if value, ok := w.system.Env.Lookup(name); ok {
		return value, true
	}
	if name == "HOME" {
		return w.system.Home, true
	}
	if w.dialect == config.Bash && !w.system.Windows {
		return "", false
	}
	// A Windows script means the same when it is judged on another system.
	switch name {
	case "USERPROFILE":
		return w.system.Home, true
	case "TEMP", "TMP":
		return w.system.Temp, true
	case "SYSTEMDRIVE":
		return "C:", true
	case "COMSPEC":
		return "cmd.exe", true
	}
	return "", false
}

// lookup returns one value of a variable; see [walker.eachChoice] for the others.
func (w *walker) lookup(key string) (value string, set bool) {
	v := w.find(key)
	if len(v.values) > 1 {
		v.values = []string{w.choose(v.values)}
		w.put(key, v)
	}
	return v.values[0], !v.unset
}

// expandVariable is lookup for a variable that becomes part of a command.
func (w *walker) expandVariable(key, spelling string) string {
	value, set := w.lookup(key)
	if !set && (w.partial || w.state(noUnsetKey) != "") {
		return Unknown
	}
	if value == "" && len(w.empty) < maxGaps && !slices.Contains(w.empty, spelling) {
		w.empty = append(slices.Clip(w.empty), spelling)
	}
	if !w.spend(len(value)) {
		return Unknown
	}
	return value
}

// tested notes that the script checks a variable, and so presumably does not
// go on to use it empty.
func (w *walker) tested(key string) {
	v := w.find(key)
	if i := slices.Index(v.values, ""); i >= 0 {
		v.values, v.unset = slices.Clone(v.values), false
		v.values[i] = Unknown
		w.put(key, v)
	}
}

func (w *walker) set(key string, values ...string) {
	w.put(key, variable{values: values, exported: w.find(key).exported, shell: w.shell})
}

func (w *walker) export(name, value string) {
	if !isName(name) {
		return
	}
	v := variable{values: []string{value}, exported: true}
	if upper := strings.ToUpper(name); w.system.Windows && upper != name {
		w.put(upper, v)
	}
	w.put(name, v)
}

func (w *walker) exportEntry(entry string) {
	name, value, _ := strings.Cut(entry, "=")
	w.export(name, value)
}

func (w *walker) unset(key string) {
	w.put(key, variable{values: []string{""}, unset: true, exported: w.find(key).exported, shell: w.shell})
}

func (w *walker) exports() []Variable {
	if !w.spend(len(w.exported)) {
		return nil
	}
	slices.Sort(w.exported)
	w.exported = slices.Compact(w.exported)
	var exports []Variable
	for _, name := range w.exported {
		if v := w.table[name]; v.exported && !v.unset {
			value, _ := w.lookup(name)
			exports = append(exports, Variable{name, value})
		}
	}
	return exports
}

func (w *walker) state(key string) string {
	value, _ := w.lookup(key)
	return value
}

// setState sets state that child shells inherit.
func (w *walker) setState(key, value string) {
	w.put(key, variable{values: []string{value}, exported: true})
}

func (w *walker) arguments() []string { return splitList(w.state(argumentsKey)) }

func (w *walker) setArguments(script string, args []string) {
	w.set(scriptKey, script)
	w.set(argumentsKey, joinList(args))
}

// argument returns the nth argument, from 1. After an unknown one, which may
// stand for several, all are unknown.
func (w *walker) argument(n int) string {
	args := w.arguments()
	switch {
	case n >= 1 && n <= len(args):
		return args[n-1]
	case w.partial || slices.Contains(args, Unknown):
		return Unknown
	}
	return ""
}

func (w *walker) shift(n int) {
	if args := w.arguments(); n >= 0 && n <= len(args) && !slices.Equal(args, []string{Unknown}) {
		w.set(argumentsKey, joinList(args[n:]))
	}
}

// joinList encodes a list as one value. A single word is its own list.
func joinList(items []string) string {
	if len(items) == 1 && items[0] == "" {
		return listSeparator
	}
	return strings.Join(items, listSeparator)
}

func splitList(value string) []string {
	switch value {
	case "":
		return nil
	case listSeparator:
		return []string{""}
	}
	return strings.Split(value, listSeparator)
}

// flatten turns a list into text, as a shell does inside quotes.
func flatten(value string) string { return strings.ReplaceAll(value, listSeparator, " ") }
