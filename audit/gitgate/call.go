package gitgate

import (
	"path/filepath"
	"slices"
	"strings"

	"shellgate/audit"
	"shellgate/internal/wordlist"
)

// Call is a git command line, understood.
type Call struct {
	Operation string // the command and its verb, such as "stash drop"
	Tier      Tier

	globals
	arguments
	// words are the command line after the global options. Its first nameLength
	// elements name the operation.
	words      []string
	nameLength int

	triggers audit.Trigger
	hooks    string
	outputs  []string // paths that it writes, besides the repository
	inputs   []string // files that it reads, besides the repository
	sets     []audit.Entry
	remotes  []string // the names or URLs that it contacts; "" is the default remote

	allRemotes bool // it may contact every remote
	pushes     bool
	recurses   bool // it does its work in submodules too
	creates    bool // it makes a repository, and does not change the one around it
	userConfig bool // it writes the user's or the system's config
	// ambiguous is the operand of a checkout that may be a branch or a path.
	ambiguous string
}

// globals are the options before the command.
type globals struct {
	dir              string // where -C leads, from the request's folder
	gitDir, workTree string
	config           audit.Config // from -c
	flags            []string     // those that git gets as they are
}

// Parse works out what a git command line would do, without looking at any
// file. args does not include "git". The error is a *Refusal.
func Parse(args []string) (*Call, error) {
	call := &Call{}
	words, err := call.parseGlobals(args)
	if err != nil {
		return nil, err
	}
	return call, call.parseCommand(words)
}

func (g *globals) parseGlobals(args []string) (rest []string, err error) {
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		name, value, attached := strings.Cut(args[0], "=")
		switch name {
		case "-v", "--version":
			return append([]string{"version"}, args[1:]...), nil
		case "-h", "--help":
			return append([]string{"help"}, args[1:]...), nil
		case "-C", "-c", "--git-dir", "--work-tree", "--namespace":
			if !attached || !strings.HasPrefix(name, "--") {
				if attached || len(args) < 2 {
					return nil, unknownf("%s needs a value, as the next argument", name)
				}
				value, args = args[1], args[1:]
			}
			g.set(name, value)
		case "-p", "--paginate":
		case "-P", "--no-pager", "--no-optional-locks", "--no-replace-objects", "--no-lazy-fetch", "--no-advice",
			"--literal-pathspecs", "--no-literal-pathspecs", "--glob-pathspecs", "--noglob-pathspecs", "--icase-pathspecs":
			g.flags = append(g.flags, args[0])
		case "--exec-path", "--html-path", "--man-path", "--info-path":
			if attached {
				return nil, refusef("%s says where git finds its programs; leave it out", name)
			}
			g.flags = append(g.flags, name) // git prints the path, and exits
			return []string{"version"}, nil
		case "--config-env":
			return nil, refusef("--config-env takes config from where it cannot be checked; use -c KEY=VALUE")
		default:
			return nil, unknownf("shellgate does not offer the global option %s; leave it out", name)
		}
	}
	if len(args) == 0 {
		return []string{"help"}, nil
	}
	return args, nil
}

func (g *globals) set(name, value string) {
	switch name {
	case "-C":
		g.dir = joinPath(g.dir, value)
	case "-c":
		g.config = append(g.config, commandLineEntry(value))
	case "--git-dir":
		g.gitDir = value
	case "--work-tree":
		g.workTree = value
	default:
		g.flags = append(g.flags, name+"="+value)
	}
}

// joinPath does not clean its result: link/.. is not where link is.
func joinPath(dir, path string) string {
	if dir == "" || filepath.IsAbs(path) || strings.HasPrefix(filepath.ToSlash(path), "/") {
		return path
	}
	return dir + string(filepath.Separator) + path
}

func commandLineEntry(assignment string) audit.Entry {
	key, value, valued := strings.Cut(assignment, "=")
	if !valued {
		value = "true"
	}
	return audit.Entry{Key: audit.ParseKey(key), Value: value, Scope: audit.ScopeCommand}
}

func findOperation(name string) (*operation, bool) {
	for i := range operations {
		for candidate := range strings.SplitSeq(operations[i].names, "|") {
			if candidate == name {
				return &operations[i], true
			}
		}
	}
	return nil, false
}

// name finds the operation. Git takes a few options between a command and its verb.
func (c *Call) name() (*operation, error) {
	command := c.words[0]
	c.Operation, c.nameLength = command, 1
	if fallback, hasVerbs := defaultVerb(command); hasVerbs {
		at := verbPosition(c.words)
		if at < len(c.words) && !strings.HasPrefix(c.words[at], "-") {
			withVerb := command + " " + c.words[at]
			// In reflog and config a word that is no verb is a ref or a key.
			if _, known := findOperation(withVerb); known || withheld(withVerb) != nil || !wordlist.Has("reflog config", command) {
				c.Operation, c.nameLength, fallback = withVerb, at+1, ""
			}
		}
		if fallback != "" {
			c.Operation = command + " " + fallback
		}
	}
	if err := withheld(c.Operation); err != nil {
		return nil, err
	}
	op, known := findOperation(c.Operation)
	if !known {
		return nil, unknownf("shellgate does not offer git %s; check its spelling, or ask the user to run it", c.Operation)
	}
	return op, nil
}

func verbPosition(words []string) int {
	at := 1
	for ; at < len(words); at++ {
		switch command, word := words[0], words[at]; {
		case command == "notes" && word == "--ref":
			at++
		case command == "notes" && strings.HasPrefix(word, "--ref="):
		case command == "remote" && wordlist.Has("-v --verbose", word):
		case command == "submodule" && wordlist.Has("-q --quiet --cached", word):
		default:
			return at
		}
	}
	return at
}

func (c *Call) parseCommand(words []string) error {
	c.words = words
	if len(words) > 1 && words[1] == "--help" {
		c.words = []string{"help", words[0]} // as git reads it
	}
	op, err := c.name()
	if err != nil {
		return err
	}
	table := op.syntax
	if table == "" {
		table = strings.Replace(c.Operation, "lfs uninstall", "lfs install", 1)
	}
	stopAtOperand := wordlist.Has("config ls-remote", c.words[0]) || c.Operation == "bundle create"
	if c.arguments, err = syntaxOf(table).parse(c.words[c.nameLength:], stopAtOperand); err != nil {
		return err
	}
	if err := c.checkVerbIsPlain(); err != nil {
		return err
	}
	if named := c.given(op.programs); len(named) > 0 {
		return refusef("%s makes git %s start another program; leave it out", spell(named[0].name), c.Operation)
	}
	c.Tier, c.triggers, c.hooks = op.tier, op.triggers|audit.Start, op.hooks
	c.outputs, c.inputs = c.values(op.outputs), c.values(op.inputs)
	if op.form != nil {
		if err := op.form(c); err != nil {
			return err
		}
	}
	c.settle(op)
	return nil
}

// checkVerbIsPlain refuses a verb that stands behind options which the gate
// did not expect there, since the call was then taken for the default verb.
func (c *Call) checkVerbIsPlain() error {
	if c.nameLength > 1 || len(c.operands) == 0 || !wordlist.Has("remote notes submodule rerere", c.words[0]) {
		return nil
	}
	return unknownf("put the verb directly after git %s", c.words[0])
}

// settle applies what is the same for all operations.
func (c *Call) settle(op *operation) {
	switch {
	case c.has(op.reads), c.has("usage") && len(c.words) == c.nameLength+1:
		c.Tier, c.remotes = Read, nil
	case c.has(op.destroys):
		c.raise(Destructive)
	}
	if len(c.outputs) > 0 {
		c.raise(Write)
	}
	if c.changesRepository(op) {
		c.triggers |= audit.Write
		if !wordlist.Has(movesNoRef, c.words[0]) {
			c.hooks += " " + refHook
		}
		if c.triggers&audit.Index != 0 {
			c.hooks += " " + indexHook
		}
	} else {
		c.hooks = ""
	}
	if c.has("patch interactive edit") && c.triggers&audit.Index != 0 && c.Tier != Read {
		c.triggers |= audit.Interact | audit.Diff
	}
	if c.has("trailer") {
		c.triggers |= audit.Trailers
	}
	if len(c.remotes) > 0 || c.allRemotes {
		c.triggers |= audit.Transport
	}
	if recursion, _ := c.last("recurse-submodules"); c.has("recurse-submodules recursive") && !wordlist.Has("no false check", recursion.value) {
		c.recurses = true
	}
}

func (c *Call) changesRepository(op *operation) bool {
	exportsOnly := op.tier == Read && len(c.outputs) > 0 || c.Operation == "bundle create"
	return c.Tier != Read && !exportsOnly && c.Operation != "ls-remote" && c.Operation != "remote show"
}

// fetches reports whether the call fetches, which git may then do in submodules too.
func (c *Call) fetches() bool {
	return c.triggers&audit.Transport != 0 && !c.pushes && c.Operation != "ls-remote"
}

// diffsSubmodules reports whether git starts a diff of its own in each submodule.
func (c *Call) diffsSubmodules() bool { return slices.Contains(c.values("submodule"), "diff") }

// raise lifts the tier to at least t.
func (c *Call) raise(t Tier) {
	order := []Tier{Read, Write, Fetch, Push, Destructive}
	c.Tier = order[max(slices.Index(order, c.Tier), slices.Index(order, t))]
}

func spell(option string) string {
	if len(option) == 1 {
		return "-" + option
	}
	return "--" + option
}
