package shell

import (
	"errors"
	"slices"
	"strings"
)

// How $true and $false read once they are text.
const (
	psTrue  = "True"
	psFalse = "False"
)

// pipelineKey holds $_.
const pipelineKey = "$_"

// powerShell follows text. PowerShell runs nothing of a script with a syntax
// error, but what precedes one is followed in case the error is this parser's.
func (w *walker) powerShell(text string) {
	p := newPSParser(text)
	for w.halt == nil {
		statement, ok := p.next()
		if !ok {
			break
		}
		w.psStatement(&statement)
	}
	if errors.Is(p.err, ErrTooDeep) {
		w.stop(ErrTooDeep)
	} else if p.err != nil {
		w.syntaxError(p.err)
	}
}

func (w *walker) psStatements(statements []psNode) {
	w.nested(func() {
		for i := range statements {
			w.psStatement(&statements[i])
		}
	})
}

// psStatement follows a statement. The objects that it outputs are printed a line each.
func (w *walker) psStatement(node *psNode) {
	w.eachChoice(func() {
		switch node.kind {
		case psChain:
			w.list(len(node.parts), func(i int) bool { return node.parts[i].text == "&&" }, func(i int) {
				stages := node.parts[i].parts
				w.pipe(len(stages), func(stage int) { w.psStage(&stages[stage]) })
			})
		case psKeyword:
			w.psKeyword(node)
		default:
			w.psStage(node)
		}
	})
}

func (w *walker) psStage(node *psNode) {
	if node.kind == psAssignment {
		w.psAssign(node)
		return
	}
	var redirections []redirection
	for _, part := range node.parts {
		if part.kind == psRedirect && len(part.parts) > 0 {
			empty := w.empty
			if target := w.psValue(&part.parts[0]); target != "" {
				redirections = append(redirections, redirection{
					path: w.resolve(target), op: Write,
					stream: isAny(part.text[0], ">1*"), appends: strings.HasSuffix(part.text, ">>"),
				})
			}
			w.empty = empty
		}
	}
	w.redirected(redirections, func() {
		if node.kind == psCommand {
			w.psCommand(node)
		} else {
			w.emit(w.psValue(node))
		}
	})
}

// emit outputs a value. Line ends inside it become carriage returns, so that a
// string of several lines stays one object.
func (w *walker) emit(value string) {
	if value != "" && w.capturing {
		w.print(strings.ReplaceAll(strings.ReplaceAll(value, "\n", "\r"), listSeparator, "\n") + "\n")
	}
}

// collect returns the objects that run outputs, as a value.
func (w *walker) collect(run func()) string { return objects(w.capture(run)) }

func objects(output string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.TrimSuffix(output, "\n"), "\n", listSeparator), "\r", "\n")
}

func (w *walker) psAssign(node *psNode) {
	value := w.collect(func() { w.psStatement(&node.parts[1]) })
	targets := node.parts[0].parts
	for _, target := range targets {
		for len(target.parts) > 0 && target.kind == psType {
			target = target.parts[0]
		}
		switch {
		case target.kind != psVariable:
			w.psValue(&target)
		case len(targets) > 1 || node.text != "=" && node.text != "+=":
			w.psSet(target.text, Unknown)
		case node.text == "=":
			w.psSet(target.text, value)
		default:
			w.psSet(target.text, psAdd(w.psVariable(target.text), value))
		}
	}
}

func (w *walker) psKeyword(node *psNode) {
	switch node.text {
	case "if":
		w.psIf(node.parts)
	case "foreach":
		w.psForEach(node.parts)
	case "function", "filter":
		w.psFunction(node.parts)
	case "param":
		if len(node.parts) > 0 {
			w.psBind(node.parts[len(node.parts)-1].parts)
		}
	case "return", "throw", "exit":
		w.psStatements(node.parts)
		w.exited = w.exited || node.text != "return"
	case "switch", "class", "enum":
		w.psClauses(node.parts)
	case "for", "while", "do":
		w.repeat(func() { w.psParts(node.parts) })
	case "try":
		w.psParts(node.parts[:1])
		for i := range node.parts[1:] {
			w.maybe(func() { w.psParts(node.parts[1+i:][:1]) })
		}
	default:
		w.psParts(node.parts)
	}
}

// psParts follows the groups and blocks of a keyword.
func (w *walker) psParts(parts []psNode) {
	for i := range parts {
		if parts[i].kind == psBlock {
			w.psStatements(parts[i].parts)
		} else {
			w.psValue(&parts[i])
		}
	}
}

func (w *walker) psIf(parts []psNode) {
	f := fork{w: w}
	conditions := 0
	for i := range parts {
		if parts[i].kind == psBlock {
			conditions--
			f.branch(func() { w.psStatements(parts[i].parts) })
			continue
		}
		conditions++
		empty := w.empty
		w.psValue(&parts[i])
		for _, spelling := range w.empty[len(empty):] {
			w.tested(psKey(spelling[1:]))
		}
		w.empty = empty
	}
	if conditions == 0 { // there is no else
		f.branch(func() {})
	}
	f.join()
}

func (w *walker) psForEach(parts []psNode) {
	header := slices.IndexFunc(parts, func(part psNode) bool { return part.kind == psGroup && len(part.parts) > 0 })
	if header < 0 {
		w.psParts(parts)
		return
	}
	loop := parts[header].parts[0].parts
	items := splitList(w.collect(func() { w.psStatement(&loop[1]) }))
	if len(items) == 0 {
		items = []string{Unknown}
	}
	w.forEach(psKey(loop[0].text), items, func() { w.psParts(parts[header+1:]) })
}

// psClauses follows each block in the body of a switch or a class.
func (w *walker) psClauses(parts []psNode) {
	for i := range parts {
		if parts[i].kind != psBlock {
			w.psValue(&parts[i])
			continue
		}
		w.set(pipelineKey, Unknown)
		for clause := range parts[i].parts {
			w.maybe(func() { w.psParts(parts[i].parts[clause:][:1]) })
		}
	}
}

func (w *walker) psFunction(parts []psNode) {
	if len(parts) < 2 {
		return
	}
	name := parts[0].text[strings.IndexByte(parts[0].text, ':')+1:]
	w.set(functionPrefix+strings.ToLower(name), w.define(func(args []string) {
		w.psScope(args, func() {
			if parts[1].kind == psGroup {
				w.psBind(parts[1].parts)
			}
			w.psStatements(parts[len(parts)-1].parts)
		})
	}))
}

// psScope calls run with its own arguments and variables. The directory, the
// environment and what it sets in a wider scope remain.
func (w *walker) psScope(args []string, run func()) {
	outer := w.locals
	w.locals = &[]change{}
	w.preserving([]string{argumentsKey, pipelineKey}, func() {
		w.set(argumentsKey, joinList(args))
		if w.state(pipelineKey) == "" {
			w.set(pipelineKey, Unknown)
		}
		run()
	})
	w.restoreLocals(outer)
}

// psBind gives declared parameters their values, and leaves the rest in $args.
func (w *walker) psBind(parameters []psNode) {
	var valued, switches []string
	for _, parameter := range parameters {
		if parameter.kind == psType {
			switches = append(switches, strings.ToLower(parameter.text))
		} else {
			valued = append(valued, strings.ToLower(parameter.text))
		}
	}
	args := w.arguments()
	if !w.spend(len(parameters) * (len(args) + 1) * stepCost) {
		return
	}
	p := cmdletOptions(args, strings.Join(valued, " "), strings.Join(switches, " "))
	for _, parameter := range parameters {
		value := Unknown // a switch, or what a prompt or the pipeline supplies
		if parameter.kind != psType && !slices.Contains(args, Unknown) {
			if given := p.bind(strings.ToLower(parameter.text)); given != "" {
				value = given
			} else if len(parameter.parts) > 0 {
				value = w.psValue(&parameter.parts[0])
			}
		}
		w.psSet(parameter.text, value)
	}
	w.set(argumentsKey, joinList(p.operands))
}
