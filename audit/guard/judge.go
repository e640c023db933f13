package guard

import (
	"context"
	"fmt"
	"strings"

	"shellgate/audit/guard/shell"
	"shellgate/internal/config"
	"shellgate/internal/redact"
)

// A judge applies the rules to one call. It looks at the disk only when a rule
// needs to, and remembers what it saw.
type judge struct {
	*Guard
	ctx    context.Context
	system *shell.System
	dir    string

	decision Decision
	source   string // the script file that holds the present command

	links      links
	rows       []row // the protected paths; listed at first use
	checkedGit map[string]bool
}

func newJudge(ctx context.Context, g *Guard, dir string) *judge {
	j := &judge{
		Guard: g, ctx: ctx, decision: Allowed(),
		system: &shell.System{
			Windows:   g.Machine.Windows(),
			FoldsCase: g.Machine.Windows() || g.Machine.OS == "darwin",
			Env:       g.Machine.Env,
		},
		links:      links{},
		checkedGit: map[string]bool{},
	}
	j.dir = j.place(g.Machine.Dir)
	if dir != "" {
		j.dir = j.place(g.Machine.NativePath(dir))
	}
	j.system.Home, j.system.Temp = j.place(g.Machine.Home()), j.place(g.Machine.Temp())
	return j
}

// place returns a path of this machine in the spelling that the rules compare.
func (j *judge) place(native string) string {
	if native == "" {
		return shell.Unknown
	}
	return j.system.Resolve(config.Bash, shell.Unknown, native)
}

func (j *judge) walk(script shell.Script) (gaps []error) {
	gaps = shell.Walk(j.ctx, j.system, script, j.command)
	j.source = ""
	return gaps
}

func (j *judge) command(c *shell.Command) {
	j.source = c.File
	for _, use := range c.Files {
		if use.Op == shell.Delete && use.Tree {
			j.recursiveDelete(c, use)
		}
		j.protectedPaths(use)
	}
	switch {
	case c.Name == "git":
		j.nativeGit(c, c.Args)
	case strings.HasPrefix(c.Name, "git-credential"), c.Name == "git-lfs":
		j.nativeGit(c, append([]string{strings.TrimPrefix(c.Name, "git-")}, c.Args...))
	case c.Name == "shellgate":
		j.ownCommand(c)
	case c.Name == "setx":
		j.persistentVariable(c.Args)
	default:
		j.printedCredentials(c)
	}
}

// toolFolder returns the hidden folder in the home folder that the present
// script is installed in, as ~/.nvm/nvm.sh is, if it is. Such a script is a
// tool: it may tidy that folder, and read the settings of its kind, such as ~/.npmrc.
func (j *judge) toolFolder() route {
	if j.source == "" {
		return nil
	}
	script, home := j.realRoute(j.source), j.realRoute(j.system.Home)
	if len(script) <= len(home)+1 || !script.below(home) || !strings.HasPrefix(script[len(home)], ".") || script.below(j.workspace()) {
		return nil
	}
	return script[:len(home)+1]
}

func (j *judge) workspace() route { return j.realRoute(j.place(j.Machine.Workspace)) }

// object adds a reason to the decision.
func (j *judge) object(verdict Verdict, rule Rule, format string, args ...any) {
	if len(j.decision.Reasons) == maxReasons && verdict.severity() <= j.decision.Verdict.severity() {
		return
	}
	const maxMessage = 1000
	message := fmt.Sprintf(format, args...)
	if j.source != "" {
		message = "in " + j.source + ": " + message
	}
	message = redact.Printable(shell.Display(redact.Excerpt(message, maxMessage)))
	j.decision.add(Reason{Rule: rule, Message: message, verdict: verdict})
}

// shown shortens a script's own text, so that the advice after it is not cut off.
func shown(text string) string {
	const maxShown = 200
	return redact.Excerpt(text, maxShown)
}
