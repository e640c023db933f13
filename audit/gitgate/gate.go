// Package gitgate runs git so that a repository cannot start programs.
//
// A call passes three stages. Its arguments are parsed as git parses them, and
// give an operation and a tier. The repository is audited, and a finding that
// cannot be switched off without changing the result stops the call. Then git
// runs, by argv, with everything else pinned or overridden.
package gitgate

import (
	"context"
	"strings"

	"shellgate/audit"
	"shellgate/internal/config"
	"shellgate/internal/journal"
	"shellgate/internal/quote"
	"shellgate/launch"
)

// NoTimeout is the Options.Timeout that lifts the default limit of Run.
const NoTimeout = -1

// Gate judges and runs git calls. It is safe for concurrent use.
type Gate struct {
	Auditor *audit.Auditor

	launcher *launch.Launcher
}

// New returns a gate with the launcher's settings, machine and journal.
func New(launcher *launch.Launcher) *Gate {
	return &Gate{Auditor: audit.New(launcher), launcher: launcher}
}

// Using returns a gate for another launcher that shares this one's cache.
func (g *Gate) Using(launcher *launch.Launcher) *Gate {
	return &Gate{Auditor: g.Auditor.Using(launcher), launcher: launcher}
}

// Request is one git call.
type Request struct {
	Args []string // all that follows "git"
	Dir  string   // empty: the machine's
	// Approved says that the user has agreed to this call. It answers questions
	// about the tier and the scope. Only trust lets a finding take effect.
	Approved bool
	// Native says that git will run as it is, not through Run, so that no
	// finding is switched off.
	Native bool
	// PlainNames has git print a name such as 中 as it is, not as \344\270\255.
	PlainNames bool
	Sandbox    *launch.Sandbox // as in launch.Options
}

// Decision is the gate's answer.
type Decision struct {
	Permission config.Permission
	Reason     string // the cause and the next step; safe to print
	Operation  string // empty if the arguments were not understood
	Tier       Tier
	// Untrusted are the findings that stop the call.
	Untrusted []audit.Finding
	// Unchecked says that the audit failed.
	Unchecked bool
}

// Check decides on a call. It starts nothing but the audit's own queries.
func (g *Gate) Check(ctx context.Context, request Request) Decision {
	_, decision := g.decide(ctx, request)
	return decision
}

// Run checks a call, then runs it hardened. Options.Dir is not used. With no
// Options.Timeout a network operation gets git.network_timeout, and another
// call gets run.timeout if it is captured.
func (g *Gate) Run(ctx context.Context, request Request, options launch.Options) launch.Result {
	entry := g.launcher.Journal.Enter(journal.Git, CommandLine(request.Args))
	result := g.run(ctx, request, options)
	entry.Exit(result.Logged())
	return result
}

func (g *Gate) run(ctx context.Context, request Request, options launch.Options) launch.Result {
	request.Native = false
	if options.Sandbox != nil {
		request.Sandbox = options.Sandbox
	}
	p, decision := g.decide(ctx, request)
	switch {
	case decision.Unchecked:
		return launch.NotRun(launch.Failed, decision.Reason)
	case decision.Permission == config.Deny:
		return launch.NotRun(launch.Refused, decision.Reason)
	case decision.Permission == config.Ask && len(decision.Untrusted) > 0:
		return launch.NotRun(launch.NeedsApproval, decision.Reason)
	case decision.Permission == config.Ask:
		return launch.NotRun(launch.NeedsApproval, decision.Reason+"; once the user agrees, repeat the call with --approved")
	}

	hooks, err := p.arrangeHooks(ctx)
	if err != nil {
		return launch.Failure(err)
	}
	defer hooks.remove()
	var proxy *launch.ProxyLease
	network := p.call.triggers&audit.Transport != 0
	if network && !p.staysLocal() {
		if proxy, err = g.launcher.Proxy(ctx); err != nil {
			return launch.NotRun(launch.Refused, err.Error())
		}
		defer proxy.Release()
	}
	env := proxy.Apply(p.environment(hooks, proxy.URL()))
	program := launch.Program{Path: p.survey.Git, Args: p.argv(), Env: env, Policy: p.settings.Sandbox.GitPolicy}

	options.Dir, options.Sandbox, options.Filter = p.survey.Dir, request.Sandbox, p.masking()
	switch {
	case options.Timeout != 0:
		options.Timeout = max(options.Timeout, 0)
	case network:
		options.Timeout = p.settings.Git.NetworkTimeout
	case options.Stdout == nil:
		options.Timeout = p.settings.Run.Timeout
	}
	result := g.launcher.Exec(ctx, program, options)
	if network && result.Outcome == launch.Exited && !result.Succeeded() {
		result.Notes = append(result.Notes, p.switchedOffNotes()...)
	}
	return result
}

// CommandLine writes a call as it would be typed into bash.
func CommandLine(args []string) string {
	words := []string{"git"}
	for _, arg := range args {
		words = append(words, asTyped(arg))
	}
	return strings.Join(words, " ")
}

// asTyped quotes a word only where a person would have to.
func asTyped(word string) string {
	if word == "" || strings.ContainsAny(word, " \t\n\"'\\$`&|;<>()*?[]{}#!") {
		return quote.Bash(word)
	}
	return word
}
