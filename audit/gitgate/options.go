package gitgate

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"shellgate/internal/wordlist"
)

//go:embed options.txt
var optionTables string

// arity is how an option takes a value, by its mark in options.txt.
type arity string

const (
	noValue       arity = ""
	requiredValue arity = "="
	attachedValue arity = "?"
	trailingValue arity = "~"
)

type optionSpec struct {
	short, long string
	arity       arity
}

// name is how the gate refers to an option: by its long spelling, if it has one.
func (o optionSpec) name() string {
	if o.long != "" {
		return o.long
	}
	return o.short
}

// syntax is the options of one operation.
type syntax struct {
	specs   []optionSpec
	open    bool // options that are not listed pass
	numbers bool
}

func syntaxOf(name string) syntax {
	_, line, found := strings.Cut(optionTables, "\n"+name+":")
	if !found {
		return syntax{open: true}
	}
	line, _, _ = strings.Cut(line, "\n")
	var s syntax
	for word := range strings.FieldsSeq(line) {
		switch names := strings.TrimRight(word, "=?~"); {
		case word == "...":
			s.open = true
		case word == "#":
			s.numbers = true
		case len(names) == 1:
			s.specs = append(s.specs, optionSpec{short: names, arity: arity(word[1:])})
		case names[1] == ',':
			s.specs = append(s.specs, optionSpec{names[:1], names[2:], arity(word[len(names):])})
		default:
			s.specs = append(s.specs, optionSpec{long: names, arity: arity(word[len(names):])})
		}
	}
	return s
}

// option is one option on a command line, however it was spelt.
type option struct {
	name, value string
	negated     bool
}

// arguments are what follows an operation's name, taken apart.
type arguments struct {
	options  []option
	operands []string
	// dashes is how many operands came before a --, or -1 without one.
	dashes int
}

// has reports whether any of the space-separated options is in force.
func (a *arguments) has(names string) bool {
	for name := range strings.FieldsSeq(names) {
		if last, given := a.last(name); given && !last.negated {
			return true
		}
	}
	return false
}

func (a *arguments) last(name string) (option, bool) {
	for _, o := range slices.Backward(a.options) {
		if o.name == name {
			return o, true
		}
	}
	return option{}, false
}

// given returns every use of the space-separated options that is not a negation.
func (a *arguments) given(names string) []option {
	var uses []option
	for _, o := range a.options {
		if !o.negated && wordlist.Has(names, o.name) {
			uses = append(uses, o)
		}
	}
	return uses
}

func (a *arguments) values(names string) []string {
	var values []string
	for _, o := range a.given(names) {
		values = append(values, o.value)
	}
	return values
}

// parser reads arguments as git's parse-options does: unique prefixes, bundled
// letters, attached values, options after operands, and -- as a value.
type parser struct {
	syntax
	arguments
	rest []string
	// unsure is set after an option that is not listed, since that may take the
	// next argument as its value. That argument is then still examined, but
	// does not hide the ones after it.
	unsure bool
}

func (s syntax) parse(args []string, stopAtOperand bool) (arguments, error) {
	p := parser{syntax: s, arguments: arguments{dashes: -1}, rest: args}
	for len(p.rest) > 0 {
		arg, unsure := p.rest[0], p.unsure
		p.rest, p.unsure = p.rest[1:], false
		var err error
		switch {
		case arg == "--" || arg == "--end-of-options":
			if arg == "--" {
				p.dashes = len(p.operands)
			}
			if !unsure {
				p.operands, p.rest = append(p.operands, p.rest...), nil
			}
		case strings.HasPrefix(arg, "--"):
			err = p.long(arg[2:], unsure)
		case strings.HasPrefix(arg, "-") && arg != "-":
			err = p.bundle(arg[1:], unsure)
		case stopAtOperand:
			p.operands, p.rest = append([]string{arg}, p.rest...), nil
		default:
			p.operands = append(p.operands, arg)
		}
		if err != nil {
			return arguments{}, err
		}
	}
	return p.arguments, nil
}

func (p *parser) long(text string, unsure bool) error {
	name, value, attached := strings.Cut(text, "=")
	matches := p.lookUp(name)
	if name == "help" || name == "help-all" {
		matches = []match{{optionSpec: optionSpec{long: name}, exact: true}}
	}
	switch {
	case p.open && (len(matches) == 0 || !matches[0].exact):
		// Git may or may not take a prefix here, so it counts as all that it could mean.
		for _, m := range matches {
			p.take(m, value, attached, true)
		}
		p.unsure = !attached
	case len(matches) == 0:
		return unknownf("shellgate does not know the option --%s; leave it out, or check its spelling", name)
	case len(matches) > 1:
		return unknownf("the option --%s could be --%s or --%s; spell it out", name, matches[0].long, matches[1].long)
	default:
		p.take(matches[0], value, attached, unsure)
	}
	return nil
}

type match struct {
	optionSpec
	negated, exact bool
}

// lookUp returns the one option of that exact name, or else all that it is a prefix of.
func (s syntax) lookUp(name string) []match {
	var prefixed []match
	var opposite []match
	for _, spec := range s.specs {
		negation := "no-" + spec.long
		if positive, negative := strings.CutPrefix(spec.long, "no-"); negative {
			negation = positive
		}
		switch {
		case spec.long == "" || name == "":
		case name == spec.long:
			return []match{{spec, false, true}}
		case name == negation:
			opposite = []match{{spec, true, true}}
		case strings.HasPrefix(spec.long, name):
			prefixed = append(prefixed, match{spec, false, false})
		case strings.HasPrefix(negation, name):
			prefixed = append(prefixed, match{spec, true, false})
		}
	}
	if opposite != nil {
		return opposite
	}
	// The table may list both --verify and --no-verify, which are one option.
	if len(prefixed) == 2 && prefixed[0].negated != prefixed[1].negated &&
		strings.TrimPrefix(prefixed[0].long, "no-") == strings.TrimPrefix(prefixed[1].long, "no-") {
		return slices.DeleteFunc(prefixed, func(m match) bool { return m.negated })
	}
	return prefixed
}

func (p *parser) bundle(letters string, unsure bool) error {
	for i := range len(letters) {
		letter := letters[i : i+1]
		at := slices.IndexFunc(p.specs, func(spec optionSpec) bool { return spec.short == letter })
		switch {
		case at >= 0 && p.specs[at].arity != noValue:
			p.take(match{optionSpec: p.specs[at]}, letters[i+1:], i+1 < len(letters), unsure)
			return nil
		case at >= 0:
			p.take(match{optionSpec: p.specs[at]}, "", false, unsure)
		case p.open:
			unsure, p.unsure = true, true
		case letter == "h":
			p.options = append(p.options, option{name: "usage"})
		case !p.numbers || letter < "0" || letter > "9":
			return unknownf("shellgate does not know the option -%s; leave it out, or check its spelling", letter)
		}
	}
	return nil
}

// take records an option, with the next argument as its value if that is how it gets one.
func (p *parser) take(m match, value string, attached, unsure bool) {
	if !attached && !m.negated && len(p.rest) > 0 && (m.arity == requiredValue || m.arity == trailingValue) {
		value = p.rest[0]
		if p.unsure = unsure; !unsure {
			p.rest = p.rest[1:]
		}
	}
	// --no-verify and --verify are recorded as one option, the first negated.
	name, negative := strings.CutPrefix(m.name(), "no-")
	if negative && name == "index" {
		name, negative = m.name(), false // not the opposite of an --index
	}
	p.options = append(p.options, option{name, value, m.negated != negative})
}

// Refusal is the error for a command line that the gate does not pass.
type Refusal struct {
	// Unknown marks what the gate cannot judge, as opposed to what it knows to be unsafe.
	Unknown bool
	message string
}

func (r *Refusal) Error() string { return r.message }

func refusef(format string, args ...any) error {
	return &Refusal{message: fmt.Sprintf(format, args...)}
}

func unknownf(format string, args ...any) error {
	return &Refusal{Unknown: true, message: fmt.Sprintf(format, args...)}
}
