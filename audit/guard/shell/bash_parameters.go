package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shellgate/internal/wordlist"
)

func subscript(p *syntax.ParamExp) string {
	if word, ok := p.Index.(*syntax.Word); ok {
		return word.Lit()
	}
	return ""
}

// isListExpansion reports whether each element stays a field inside quotes, as with "$@".
func isListExpansion(p *syntax.ParamExp) bool {
	return p.Param != nil && p.Param.Value == "@" || subscript(p) == "@" ||
		p.Exp != nil && (p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull)
}

// parameter expands $name and ${name…}.
func (w *walker) parameter(p *syntax.ParamExp) string {
	if p.Param == nil || p.Param.Value == "" || p.Length || p.Names != 0 {
		w.scan(p)
		return Unknown
	}
	if p.Exp != nil && p.Exp.Op <= syntax.AssignUnsetOrNull {
		return w.defaulted(p)
	}
	value := w.element(p)
	switch {
	case p.Excl && p.Index == nil && syntax.ValidName(value):
		return w.bashVariable(value)
	case p.Excl:
		w.scan(p)
		return Unknown
	case p.Exp != nil:
		return w.trimmed(p.Exp.Op, value, w.text(p.Exp.Word))
	case p.Repl != nil:
		return w.replaced(value, w.text(p.Repl.Orig), w.text(p.Repl.With), p.Repl.All)
	case p.Slice != nil:
		return w.sliced(p, value)
	}
	return value
}

// element returns a variable, or the part of an array that its subscript selects.
func (w *walker) element(p *syntax.ParamExp) string {
	value := w.bashVariable(p.Param.Value)
	index := subscript(p)
	if p.Index == nil && !wordlist.Has("@ *", p.Param.Value) {
		first, _, _ := strings.Cut(value, listSeparator)
		return first
	}
	if p.Index == nil || index == "@" || index == "*" {
		return value
	}
	w.scan(p.Index)
	return w.item(value, index)
}

func (w *walker) bashVariable(name string) string {
	if n, ok := integer(name); ok && n > 0 {
		value := w.argument(n)
		if w.spend(len(w.state(argumentsKey))); value == "" {
			return w.expandVariable(" none", "$"+name)
		}
		return value
	}
	switch name {
	case "@", "*":
		w.spend(len(w.state(argumentsKey)))
		return w.state(argumentsKey)
	case "0":
		return cmp.Or(w.state(scriptKey), "bash")
	case sourceKey:
		return cmp.Or(w.state(sourceKey), w.state(scriptKey))
	case "PWD":
		return w.dir()
	case "OLDPWD":
		return w.previousDir()
	case "IFS":
		return w.fieldSeparators()
	case "BASH":
		return "bash"
	case "#", "?", "$", "!", "-", "_", "RANDOM", "SRANDOM", "SECONDS", "LINENO", "PPID", "BASHPID", "UID", "EUID",
		"EPOCHSECONDS", "HOSTNAME", "OSTYPE", "BASH_REMATCH", "BASH_VERSION", "FUNCNAME", "PIPESTATUS":
		return Unknown
	}
	return w.expandVariable(name, "$"+name)
}

// defaulted expands ${name:-word} and its relatives.
func (w *walker) defaulted(p *syntax.ParamExp) string {
	name, op := p.Param.Value, p.Exp.Op
	empty := w.empty
	value := w.element(p)
	w.empty = empty
	missing := value == ""
	if syntax.ValidName(name) {
		_, set := w.lookup(name)
		ifUnset := op == syntax.AlternateUnset || op == syntax.DefaultUnset || op == syntax.ErrorUnset || op == syntax.AssignUnset
		missing = !set && !w.partial && (value == "" || value == Unknown) || missing && !ifUnset
	}
	// The word is followed even where it is not used, in case the variable differs at run time.
	word := w.text(p.Exp.Word)
	switch op {
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		if missing {
			return ""
		}
		return word
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		word = Unknown
	default:
	}
	if !missing {
		return value
	}
	if op != syntax.DefaultUnset && op != syntax.DefaultUnsetOrNull && syntax.ValidName(name) {
		w.set(name, word)
	}
	return word
}

// trimmed expands ${name%pattern} and the other operators that take a pattern.
func (w *walker) trimmed(op syntax.ParExpOperator, value, pattern string) string {
	const maxMatched = 512 // matching at every position is quadratic
	if !Known(value+pattern) || len(value)+len(pattern) > maxMatched || !w.spend(len(value)*len(pattern)) {
		return Unknown
	}
	switch op {
	case syntax.UpperAll:
		return strings.ToUpper(value)
	case syntax.LowerAll:
		return strings.ToLower(value)
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
	default:
		return Unknown
	}
	for size := range len(value) + 1 {
		if op == syntax.RemLargePrefix || op == syntax.RemLargeSuffix {
			size = len(value) - size
		}
		cut, rest := value[:size], value[size:]
		if op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix {
			cut, rest = value[len(value)-size:], value[:len(value)-size]
		}
		if matchesText(pattern, cut) {
			return rest
		}
	}
	return value
}

// matchesText is matches for text, in which a wildcard matches a slash too.
func matchesText(pattern, text string) bool {
	return matches(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00"))
}

// replaced substitutes plain text in value.
func (w *walker) replaced(value, old, with string, all bool) string {
	count := 1
	if all {
		count = strings.Count(value, old)
	}
	if old == "" || !Known(value+old) || strings.ContainsAny(old, "*?[#%") || !w.spend(count*len(with)) {
		return Unknown
	}
	return strings.Replace(value, old, with, count)
}

// sliced expands ${name:offset:length} where both are plain numbers.
func (w *walker) sliced(p *syntax.ParamExp, value string) string {
	number := func(expr syntax.ArithmExpr, absent int) (int, bool) {
		if expr == nil {
			return absent, true
		}
		w.scan(expr)
		if word, ok := expr.(*syntax.Word); ok {
			return integer(word.Lit())
		}
		return 0, false
	}
	offset, hasOffset := number(p.Slice.Offset, 0)
	length, hasLength := number(p.Slice.Length, len(value))
	if !hasOffset || !hasLength || offset < 0 || length < 0 || !Known(value) {
		return Unknown
	}
	if !isListExpansion(p) {
		return string(window([]rune(value), offset, length))
	}
	if p.Index == nil {
		offset = max(offset-1, 0) // arguments count from 1
	}
	return joinList(window(splitList(value), offset, length))
}

func window[T any](items []T, offset, length int) []T {
	items = items[min(offset, len(items)):]
	return items[:min(length, len(items))]
}
