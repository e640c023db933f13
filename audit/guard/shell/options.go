package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"shellgate/internal/wordlist"
)

// parsed is a command line split into options and operands.
type parsed struct {
	options  []option
	operands []string
}

// An option's name has no dashes.
type option struct{ name, value string }

func (p parsed) has(names string) bool {
	return slices.ContainsFunc(p.options, func(o option) bool { return wordlist.Has(names, o.name) })
}

func (p parsed) values(names string) []string {
	var values []string
	for _, o := range p.options {
		if wordlist.Has(names, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// value returns the last value given under any of the names.
func (p parsed) value(names string) string {
	if values := p.values(names); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// leadingOptions parses as getopt does, up to the first operand. The options
// named in valued take a value.
func leadingOptions(args []string, valued string) parsed {
	var p parsed
	for len(args) > 0 && isOption(args[0]) {
		if args[0] == "--" {
			args = args[1:]
			break
		}
		args = p.take(args, valued)
	}
	p.operands = args
	return p
}

// allOptions parses as GNU getopt does: options may follow operands.
func allOptions(args []string, valued string) parsed {
	var p parsed
	for len(args) > 0 {
		switch {
		case args[0] == "--":
			p.operands = append(p.operands, args[1:]...)
			return p
		case isOption(args[0]):
			args = p.take(args, valued)
		default:
			p.operands, args = append(p.operands, args[0]), args[1:]
		}
	}
	return p
}

func isOption(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// take consumes one long option or one bundle of short ones.
func (p *parsed) take(args []string, valued string) (rest []string) {
	arg, rest := args[0], args[1:]
	if long, ok := strings.CutPrefix(arg, "--"); ok {
		name, value, attached := strings.Cut(long, "=")
		if !attached && wordlist.Has(valued, name) {
			value, rest = shiftWord(rest)
		}
		p.options = append(p.options, option{name, value})
		return rest
	}
	const maxBundle = 64
	for i := 1; i < min(len(arg), maxBundle); i++ {
		name := arg[i : i+1]
		if !wordlist.Has(valued, name) {
			p.options = append(p.options, option{name: name})
			continue
		}
		value := arg[i+1:]
		if value == "" {
			value, rest = shiftWord(rest)
		}
		p.options = append(p.options, option{name, value})
		break
	}
	return rest
}

// slashOptions parses the arguments of a Windows command, such as "/s/q dir".
// Names are in lower case.
func slashOptions(args []string) parsed {
	var p parsed
	for _, arg := range args {
		switches := strings.Split(strings.ToLower(strings.TrimLeft(arg, "/")), "/")
		isPath := func(s string) bool { return s == "" || len(switches) > 1 && len(s) > 1 && s[1] != ':' }
		if !strings.HasPrefix(arg, "/") || slices.ContainsFunc(switches, isPath) {
			p.operands = append(p.operands, arg)
			continue
		}
		for _, s := range switches {
			name, value, _ := strings.Cut(s, ":")
			p.options = append(p.options, option{name, value})
		}
	}
	return p
}

// commonParameters are those of PowerShell's common and file parameters that take a value.
const commonParameters = "path literalpath lp pspath filter include exclude encoding erroraction ea " +
	"warningaction wa errorvariable ev outvariable ov credential stream depth"

// cmdletOptions parses the arguments of a cmdlet. A parameter may be
// abbreviated, and gets its full name in lower case if it is in valued or switches.
func cmdletOptions(args []string, valued, switches string) parsed {
	var p parsed
	for len(args) > 0 {
		var arg string
		if arg, args = shiftWord(args); !isOption(arg) {
			p.operands = append(p.operands, arg)
			continue
		}
		name, value, attached := strings.Cut(arg[1:], ":")
		name = strings.ToLower(name)
		if full := completed(name, switches); full != "" {
			name = full
		} else if full := completed(name, valued+" "+commonParameters); full != "" {
			if name = full; value == "" {
				value, args = shiftWord(args)
			}
		}
		if !attached || value != psFalse {
			p.options = append(p.options, option{name, value})
		}
	}
	return p
}

// completed returns the first of the names that starts with prefix.
func completed(prefix, names string) string {
	for name := range strings.FieldsSeq(names) {
		if prefix != "" && strings.HasPrefix(name, prefix) {
			return name
		}
	}
	return ""
}

// bind returns a cmdlet's parameter by name, or else takes the next positional one.
func (p *parsed) bind(names string) (value string) {
	if p.has(names) {
		return p.value(names)
	}
	value, p.operands = shiftWord(p.operands)
	return value
}

func shiftWord(words []string) (first string, rest []string) {
	if len(words) == 0 {
		return "", nil
	}
	return words[0], words[1:]
}

func isAny(c byte, characters string) bool { return strings.IndexByte(characters, c) >= 0 }

func integer(text string) (int, bool) {
	n, err := strconv.Atoi(text)
	return n, err == nil
}

// matches reports whether a wildcard pattern matches name. A malformed pattern matches nothing.
func matches(pattern, name string) bool {
	ok, err := path.Match(pattern, name)
	return ok && err == nil
}
