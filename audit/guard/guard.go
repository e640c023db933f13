// Package guard judges an agent's shell commands and file access before they run.
//
// Package shell finds what a script would do, in any dialect; the rules here
// say whether that is allowed, needs the user's approval, or is denied. What
// cannot be checked is never allowed: it asks, and gives the cause.
package guard

import (
	"context"
	"errors"
	"strings"

	"shellgate/audit/gitgate"
	"shellgate/audit/guard/shell"
	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/journal"
)

// MaxScriptBytes is the size of the largest script that is judged.
const MaxScriptBytes = shell.MaxBytes

// A Guard judges calls. It holds no state, so it is cheap to make and safe for concurrent use.
type Guard struct {
	Settings *config.Settings
	Machine  discover.Machine
	Git      *gitgate.Gate
	Journal  *journal.Journal // may be nil
}

// A Script is shell text that is about to run.
type Script struct {
	// Dialect is worked out from the text if it is empty.
	Dialect config.Dialect
	Text    string
	// Dir is where it starts; by default, the machine's working directory.
	Dir string
	// Env holds the NAME=VALUE entries that the caller adds for this script.
	Env []string
	// Continues says that the shell has had earlier input, which may have set variables.
	Continues bool
	// Typed says that Text is input to a running program, which may or may not
	// be a shell. It implies Continues, and lines that do not parse pass.
	Typed bool
}

// Script judges a script. Nothing runs but, for a git command, the audit of
// its repository. If ctx ends first, the decision is to ask.
func (g *Guard) Script(ctx context.Context, script Script) Decision {
	return g.decide(ctx, script.Text, script.Dir, func(j *judge) {
		dialects := []config.Dialect{script.Dialect}
		if script.Dialect == "" {
			dialects = shell.Detect(ctx, j.system, script.Text, j.dir)
		}
		for _, dialect := range dialects {
			input := shell.Script{Dialect: dialect, Text: script.Text, Dir: j.dir, Env: script.Env, Partial: script.Continues || script.Typed}
			if script.Typed {
				j.typed(input)
			} else {
				j.unchecked(j.walk(input)...)
			}
		}
	})
}

// decide runs the rules and logs the verdict.
func (g *Guard) decide(ctx context.Context, subject, dir string, rules func(*judge)) (decision Decision) {
	if !g.Settings.Enabled {
		return Allowed()
	}
	call := g.Journal.Enter(journal.Guard, subject)
	j := newJudge(ctx, g, dir)
	defer func() {
		// A host runs the call if its hook crashes, so a bug must end in a verdict too.
		if cause := recover(); cause != nil {
			j.object(Ask, RuleUnchecked, "the guard failed with an internal error (%v); please report it, and try a simpler command", cause)
		}
		decision = j.decision
		call.Exit(journal.Outcome{Status: string(decision.Verdict), Reason: decision.Message()})
	}()
	rules(j)
	return j.decision
}

// typed judges terminal input: as a whole if it parses, and else line by line.
func (j *judge) typed(script shell.Script) {
	unparsable := func(gaps []error) (found bool) {
		for _, gap := range gaps {
			found = found || errors.Is(gap, shell.ErrSyntax)
			if !errors.Is(gap, shell.ErrSyntax) && !errors.Is(gap, shell.ErrDynamic) {
				j.unchecked(gap)
			}
		}
		return found
	}
	// To bash, Python's "exit()" declares a function whose body is the next line.
	if !unparsable(j.walk(script)) && !strings.Contains(script.Text, "()") {
		return
	}
	for line := range strings.Lines(script.Text) {
		script.Text = line
		unparsable(j.walk(script))
	}
}

// unchecked asks about the parts of a script that could not be followed.
func (j *judge) unchecked(gaps ...error) {
	for _, gap := range gaps {
		switch {
		case errors.Is(gap, shell.ErrSyntax):
			j.object(Ask, RuleUnparsable, "%v; correct it, or split it into simpler commands", gap)
		case errors.Is(gap, shell.ErrDynamic):
			j.object(Ask, RuleDynamic, "%v, so it cannot be checked; write the command out, or save the script to a file and run that in a second call", gap)
		case errors.Is(gap, shell.ErrTooLarge), errors.Is(gap, shell.ErrTooDeep), errors.Is(gap, shell.ErrTooBusy):
			j.object(Ask, RuleLimit, "%v, so it cannot be checked; split it into smaller commands, and write large data with a file tool", gap)
		default:
			j.object(Ask, RuleUnchecked, "the check did not finish: %v; try again, or with a simpler command", gap)
		}
	}
}
