package shell

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"shellgate/internal/config"
)

// The budget bounds the work on a script, counted roughly in bytes handled.
// Loops, functions and variables can multiply a script's size; the budget
// stops those that do so without measure.
const (
	baseBudget    = 16 << 20
	budgetPerByte = 32
	stepCost      = 32
	lookupCost    = 4 << 10 // of listing a folder
)

// Each text in progress holds its syntax tree, many times its size, so a large
// one may be handed from shell to shell only a few times.
const (
	baseHeld    = 1 << 20
	heldPerByte = 4
)

const (
	maxGaps  = 8
	longWalk = 100_000 // steps; a few thousand commands
	// maxRecursion is how often a function or a file is entered from within itself.
	maxRecursion = 2
)

// A walker is the state that the three front ends share.
type walker struct {
	ctx    context.Context
	system *System
	visit  func(*Command)

	frame
	variables
	partial bool

	stdin     input
	output    []byte // what the script printed, while captured
	capturing bool

	written  map[string]string   // the files that the script has written
	fromDisk map[string]string   // the script files read so far
	expanded map[string][]string // the files that each wildcard matched
	madeDirs map[string]bool

	traps    []string
	routines []*routine
	calls    int            // of routines, in progress
	locals   *[]change      // what the present function restores on return
	running  map[string]int // the script files, labels and aliases in progress

	checked     bool // the script handles a failure of the present command
	averted     bool // the present branch is ruled out by an empty variable
	commandLine bool // the next cmd text is that of cmd /c, not of a batch file

	depth, steps int
	budget       int
	loaded       int // bytes of script text
	gaps         []error
	halt         error // the limit that ended the walk
}

// A frame describes the script text in progress.
type frame struct {
	dialect config.Dialect
	file    string
	relayed bool
	held    int // bytes of it, and of the texts that it is nested in
}

func newWalker(ctx context.Context, system *System, script Script, visit func(*Command)) *walker {
	w := &walker{
		ctx: ctx, system: system, visit: visit,
		frame:     frame{dialect: script.Dialect, file: script.Path},
		variables: variables{table: map[string]variable{}},
		partial:   script.Partial,
		written:   map[string]string{},
		running:   map[string]int{},
		expanded:  map[string][]string{},
		madeDirs:  map[string]bool{},
		fromDisk:  map[string]string{},
		budget:    baseBudget + budgetPerByte*len(script.Text),
		loaded:    len(script.Text),
	}
	w.setState(dirKey, script.Dir)
	return w
}

// spend charges n to the budget and reports whether the walk goes on.
func (w *walker) spend(n int) bool {
	w.budget -= n
	w.steps++
	switch {
	case w.halt != nil:
	case w.budget < 0:
		w.halt = ErrTooBusy
	case w.steps%1024 == 0:
		w.halt = w.ctx.Err()
	}
	return w.halt == nil
}

// sprawls reports that the walk is in a script file and has grown long. The
// functions of one such as nvm.sh call each other along more paths than can be
// followed, so from here on values are given up sooner and calls not repeated.
func (w *walker) sprawls() bool { return w.file != "" && w.steps > longWalk }

// nested calls run one level deeper, if the limits allow.
func (w *walker) nested(run func()) {
	if w.depth > MaxDepth {
		w.stop(ErrTooDeep)
	}
	if w.spend(1) {
		w.depth++
		run()
		w.depth--
	}
}

func (w *walker) stop(limit error) {
	if w.halt == nil {
		w.halt = limit
	}
}

func (w *walker) gap(err error) {
	if len(w.gaps) < maxGaps {
		w.gaps = append(w.gaps, err)
	}
}

// dynamic records that what runs next cannot be known. Script files are
// excused: launchers and configure scripts compute commands all the time, and
// are then as opaque as any other program.
func (w *walker) dynamic(what string) {
	if w.file == "" {
		w.gap(fmt.Errorf("%s %w", what, ErrDynamic))
	}
}

func (w *walker) syntaxError(cause error) {
	what := "the script"
	if w.file != "" {
		what = w.file
	}
	w.gap(fmt.Errorf("%s %w as %s: %w", what, ErrSyntax, w.dialect, cause))
}

// interpret follows text in the present shell's variables.
func (w *walker) interpret(dialect config.Dialect, text string) {
	if w.held+len(text) > baseHeld+heldPerByte*w.loaded {
		w.stop(ErrTooBusy)
	}
	if !w.spend(len(text)) {
		return
	}
	outer := w.frame
	w.held += len(text)
	w.relayed = w.relayed || dialect != w.dialect
	w.dialect = dialect
	text = strings.TrimPrefix(text, "\uFEFF")
	w.nested(func() {
		switch dialect {
		case config.Cmd:
			w.batch(text)
		case config.PowerShell:
			w.powerShell(text)
		default:
			w.trapping(func() { w.bash(text) })
		}
	})
	w.frame = outer
}

func (w *walker) report(c *Command) {
	c.Dir, c.Empty, c.File, c.Relayed, c.Captured, c.walker = w.dir(), w.empty, w.file, w.relayed, w.capturing, w
	if w.averted {
		c.Files = slices.DeleteFunc(c.Files, func(use FileUse) bool { return use.Op == Delete })
	}
	if w.spend(stepCost) {
		w.visit(c)
	}
}

// programName reduces the way a program was called to its name.
func (w *walker) programName(word string) string {
	name := word[strings.LastIndexAny(word, `/\`)+1:]
	if w.system.FoldsCase || w.dialect != config.Bash {
		name = strings.ToLower(name)
	}
	switch extension := path.Ext(name); strings.ToLower(extension) {
	case ".exe", ".com", ".cmd", ".bat":
		name = strings.ToLower(strings.TrimSuffix(name, extension))
	}
	if strings.ContainsAny(name, "*?[") && strings.Trim(name, "*?") != "" {
		for _, known := range [...]string{"git", "rm", "shellgate"} {
			if matches(name, known) {
				return known
			}
		}
	}
	return name
}
