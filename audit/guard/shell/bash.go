package shell

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"shellgate/internal/bashsyntax"
	"shellgate/internal/wordlist"
)

// bash follows text statement by statement, as bash does: what comes before a
// syntax error still runs.
func (w *walker) bash(text string) {
	// Git Bash ignores carriage returns, and elsewhere they must not hide a name.
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if !utf8.ValidString(text) { // bash accepts any encoding; the parser does not
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	hasDocuments := strings.Contains(text, "<<")
	var waiting []*syntax.Stmt // for the end of a line that opens a here-document
	var document *syntax.Redirect
	var failure error
	flush := func() {
		for _, stmt := range waiting {
			w.statement(stmt)
		}
		waiting = waiting[:0]
	}
	for stmt, err := range bashsyntax.Statements(text) {
		if failure = err; failure != nil || w.halt != nil {
			break
		}
		if hasDocuments {
			document = cmp.Or(w.unreadDocument(stmt), document)
		}
		if waiting = append(waiting, stmt); document == nil || document.Hdoc != nil {
			flush()
		}
	}
	flush()
	if errors.Is(failure, bashsyntax.ErrTooDeep) {
		w.stop(ErrTooDeep)
	} else if failure != nil {
		w.syntaxError(failure)
	}
}

// unreadDocument returns the last here-document in stmt whose text the parser has not reached.
func (w *walker) unreadDocument(stmt *syntax.Stmt) (unread *syntax.Redirect) {
	w.walkSyntax(stmt, func(node syntax.Node) bool {
		r, ok := node.(*syntax.Redirect)
		if ok && r.Hdoc == nil && (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc) {
			unread = r
		}
		return !ok || r.Hdoc == nil // a document that has been read has none inside it that has not
	})
	return unread
}

func (w *walker) statements(stmts []*syntax.Stmt) {
	w.nested(func() {
		w.trapping(func() {
			for _, stmt := range stmts {
				w.statement(stmt)
			}
		})
	})
}

func (w *walker) statement(stmt *syntax.Stmt) {
	run := func() {
		w.eachChoice(func() {
			w.bashRedirected(stmt.Redirs, func() { w.bashCommand(stmt.Cmd) })
		})
	}
	if stmt.Background {
		w.subshell(run)
	} else {
		run()
	}
}

func (w *walker) bashRedirected(redirs []*syntax.Redirect, run func()) {
	if len(redirs) == 0 {
		run()
		return
	}
	in := w.stdin
	var files []redirection
	for _, r := range redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			in = input{text: w.hereDocument(r)}
		case syntax.WordHdoc:
			in = input{text: w.text(r.Word) + "\n"}
		default:
			target := w.text(r.Word)
			if substituted, ok := w.written[target]; ok && strings.HasPrefix(target, "/dev/fd/") {
				in = input{text: substituted}
			} else if file, ok := w.bashRedirection(r, target); ok {
				files = append(files, file)
			}
		}
	}
	w.withInput(in, func() { w.redirected(files, run) })
}

// bashRedirection describes a redirection, unless it only copies a descriptor.
func (w *walker) bashRedirection(r *syntax.Redirect, target string) (redirection, bool) {
	_, isDescriptor := integer(strings.TrimSuffix(target, "-"))
	if (r.Op == syntax.DplIn || r.Op == syntax.DplOut) && (isDescriptor || target == "-") {
		return redirection{}, false
	}
	file := redirection{path: w.resolve(target), op: Write, appends: r.Op == syntax.AppOut || r.Op == syntax.AppAll}
	descriptor := "1"
	if r.Op == syntax.RdrIn || r.Op == syntax.DplIn {
		file.op, descriptor = Read, "0"
	}
	file.stream = r.N == nil || r.N.Value == descriptor
	return file, true
}

func (w *walker) bashCommand(command syntax.Command) {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		w.simpleCommand(c)
	case *syntax.BinaryCmd:
		w.binary(c)
	case *syntax.Block:
		w.statements(c.Stmts)
	case *syntax.Subshell:
		w.subshell(func() { w.statements(c.Stmts) })
	case *syntax.IfClause:
		w.ifClause(c)
	case *syntax.WhileClause:
		w.repeat(func() {
			w.statements(c.Cond)
			w.statements(c.Do)
		})
	case *syntax.ForClause:
		w.forClause(c)
	case *syntax.CaseClause:
		w.caseClause(c)
	case *syntax.FuncDecl:
		w.function(c)
	case *syntax.DeclClause:
		w.declare(c)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			w.statements([]*syntax.Stmt{c.Stmt})
		}
	case *syntax.CoprocClause:
		w.subshell(func() { w.statements([]*syntax.Stmt{c.Stmt}) })
	case *syntax.TestClause:
		w.scan(c)
		w.noteTests(c)
	default:
		w.scan(c)
	}
}

// binary follows a pipeline or a list. The parser nests a long one to the
// left, which is undone here so that its length does not count as depth.
func (w *walker) binary(c *syntax.BinaryCmd) {
	isPipe := func(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }
	links := []*syntax.BinaryCmd{c}
	for {
		left, ok := c.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(c) || len(c.X.Redirs) > 0 {
			break
		}
		c = left
		links = append(links, c)
	}
	slices.Reverse(links)
	stage := func(i int) {
		if i == 0 {
			w.statement(c.X)
		} else {
			w.statement(links[i-1].Y)
		}
	}
	if isPipe(c) {
		w.pipe(len(links)+1, func(i int) { w.subshell(func() { stage(i) }) })
		return
	}
	w.list(len(links)+1, func(i int) bool { return links[i-1].Op == syntax.AndStmt }, stage)
}

func (w *walker) ifClause(c *syntax.IfClause) {
	f := fork{w: w}
	for ; c != nil; c = c.Else {
		w.checking(func() { w.statements(c.Cond) })
		f.branch(func() { w.statements(c.Then) })
		if c.Else == nil && len(c.Cond) > 0 {
			f.branch(func() {})
		}
	}
	f.join()
}

func (w *walker) forClause(c *syntax.ForClause) {
	body := func() { w.statements(c.Do) }
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		w.scan(c.Loop)
		w.repeat(body)
		return
	}
	items := w.arguments()
	if loop.InPos.IsValid() {
		items = w.fields(loop.Items)
	}
	w.forEach(loop.Name.Value, items, body)
}

// caseClause takes every branch, except in a script file whose subject is
// known: "./tasks.sh build" does not run the branch for "release".
func (w *walker) caseClause(c *syntax.CaseClause) {
	subject := w.text(c.Word)
	decided := w.file != "" && Known(subject) &&
		!slices.ContainsFunc(c.Items, func(item *syntax.CaseItem) bool { return item.Op != syntax.Break })
	f := fork{w: w}
	exhaustive := false
	for _, item := range c.Items {
		possible := !decided
		for _, word := range item.Patterns {
			pattern := w.text(word)
			plain := word.Lit() != "" && !strings.ContainsAny(word.Lit(), `[\`)
			matched := plain && Known(subject) && matchesText(pattern, subject)
			possible = possible || matched || !plain
			exhaustive = exhaustive || word.Lit() == "*" || decided && matched
		}
		if possible {
			f.branch(func() { w.statements(item.Stmts) })
		}
		if exhaustive && decided {
			break
		}
	}
	if !exhaustive {
		f.branch(func() {})
	}
	f.join()
}

func (w *walker) function(c *syntax.FuncDecl) {
	if c.Name == nil {
		return
	}
	w.set(functionPrefix+c.Name.Value, w.define(func(args []string) {
		outer := w.locals
		w.locals = &[]change{}
		w.preserving([]string{argumentsKey}, func() {
			w.set(argumentsKey, joinList(args))
			w.statements([]*syntax.Stmt{c.Body})
		})
		w.restoreLocals(outer)
	}))
}

func (w *walker) simpleCommand(c *syntax.CallExpr) {
	if len(c.Args) > 0 && wordlist.Has("[ test", c.Args[0].Lit()) {
		w.noteTests(c)
	}
	argv := w.fields(c.Args)
	if len(argv) == 0 {
		for _, a := range c.Assigns {
			w.assign(a)
		}
		return
	}
	names := make([]string, len(c.Assigns))
	for i, a := range c.Assigns {
		names[i] = a.Name.Value
	}
	w.preserving(names, func() {
		for _, a := range c.Assigns {
			w.export(a.Name.Value, w.assigned(a))
		}
		if !w.bashAlias(argv) && !w.call(w.state(functionPrefix+argv[0]), argv[1:]) {
			w.builtinOrProgram(argv)
		}
	})
}

// noteTests marks the variables in a condition as checked by the script.
func (w *walker) noteTests(condition syntax.Node) {
	w.walkSyntax(condition, func(node syntax.Node) bool {
		if p, ok := node.(*syntax.ParamExp); ok && p.Param != nil {
			if n, positional := integer(p.Param.Value); !positional {
				w.tested(p.Param.Value)
			} else if args := w.arguments(); n > len(args) && !slices.Contains(args, Unknown) {
				w.set(argumentsKey, joinList(append(args, Unknown)))
			}
		}
		_, isSubstitution := node.(*syntax.CmdSubst)
		return !isSubstitution
	})
}

// scan follows the substitutions in a node whose own value is not worked out.
func (w *walker) scan(root syntax.Node) {
	w.walkSyntax(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CmdSubst:
			w.substitute(n.Stmts)
			return false
		case *syntax.ProcSubst:
			w.substitute(n.Stmts)
			return false
		}
		return true
	})
}

func (w *walker) walkSyntax(root syntax.Node, visit func(syntax.Node) bool) {
	bashsyntax.Walk(root, func(node syntax.Node) bool { return w.spend(1) && visit(node) })
}

// substitute returns the output of a command substitution.
func (w *walker) substitute(stmts []*syntax.Stmt) string {
	if len(stmts) == 1 && stmts[0].Cmd == nil { // $(<file)
		w.statements(stmts)
		return Unknown
	}
	return w.capture(func() { w.subshell(func() { w.statements(stmts) }) })
}
