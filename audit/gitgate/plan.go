package gitgate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shellgate/audit"
	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/wordlist"
)

// plan is what the gate has learnt about one call.
type plan struct {
	auditor  *audit.Auditor
	settings *config.Settings
	machine  discover.Machine
	request  Request

	call   *Call
	survey *audit.Survey
	// config is all that git will read, and approved is the part of it that
	// may take effect. Both end with the call's own -c entries.
	config, approved audit.Config
	contacts         []contact
	questions        []string // what the user would have to agree to
}

func (g *Gate) decide(ctx context.Context, request Request) (*plan, Decision) {
	p := &plan{auditor: g.Auditor, settings: g.launcher.Settings, machine: g.launcher.Machine, request: request, call: &Call{}}
	untrusted, err := p.examine(ctx)
	decision := Decision{Permission: config.Allow, Operation: p.call.Operation, Tier: p.call.Tier}
	refusal, refused := errors.AsType[*Refusal](err)
	switch {
	case refused && (!refusal.Unknown || !request.Native):
		decision.Permission, decision.Reason = config.Deny, err.Error()
	case refused:
		decision.Permission, decision.Reason = config.Ask, err.Error()
	case err != nil:
		decision.Permission, decision.Unchecked = config.Deny, true
		decision.Reason = "the repository could not be audited: " + err.Error()
		if request.Native {
			decision.Permission = config.Ask
		}
	case len(untrusted) > 0:
		decision.Untrusted = untrusted
		decision.Permission, decision.Reason = p.explain(untrusted)
	case len(p.questions) > 0 && !request.Approved:
		decision.Permission, decision.Reason = config.Ask, p.question()
	}
	decision.Reason = audit.Printable(decision.Reason)
	return p, decision
}

func (p *plan) question() string {
	return fmt.Sprintf("%s needs approval: %s", CommandLine(p.request.Args), strings.Join(p.questions, ", and "))
}

func (p *plan) askf(format string, args ...any) {
	p.questions = append(p.questions, fmt.Sprintf(format, args...))
}

// examine returns the findings that stop the call. An error that is no
// *Refusal means that the audit failed.
func (p *plan) examine(ctx context.Context) ([]audit.Finding, error) {
	for _, step := range []func(context.Context) error{
		p.understand, p.checkConfig, p.surveyRelated, p.resolveRemotes, p.settleCheckout, p.checkTier, p.checkScope,
	} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return p.blockers(ctx), nil
}

// understand parses the call, expanding aliases, and audits its repository.
func (p *plan) understand(ctx context.Context) error {
	const maxAliasDepth = 10
	args := p.request.Args
	for range maxAliasDepth {
		p.call = &Call{globals: p.call.globals}
		words, err := p.call.parseGlobals(args)
		if err != nil {
			return err
		}
		parseErr := p.call.parseCommand(words)
		mayBeAlias := parseErr != nil && p.isFreeName(words[0])
		if parseErr != nil && !mayBeAlias {
			return parseErr
		}
		if err := p.surveyMain(ctx); err != nil {
			return err
		}
		alias, defined := p.config.Last(audit.ParseKey("alias."+words[0]), audit.Key("alias."+words[0]+".command"),
			audit.Key("alias.."+strings.ToLower(words[0])))
		switch {
		case defined && wordlist.Has(aliasable, words[0]):
			return refusef("%s in %s can replace git %s; remove it with `git config --unset %[1]s`", alias.Key, alias.Origin, words[0])
		case !defined || !mayBeAlias:
			return parseErr
		}
		if args, err = expandAlias(alias); err != nil {
			return err
		}
		args = append(args, words[1:]...)
	}
	return unknownf("the aliases of %s lead round in a circle; run the command that they stand for", CommandLine(p.request.Args))
}

func (p *plan) surveyMain(ctx context.Context) (err error) {
	request := audit.Request{
		Dir:    joinPath(p.machine.NativePath(cmp.Or(p.request.Dir, ".")), cmp.Or(p.call.dir, ".")),
		GitDir: p.call.gitDir, WorkTree: p.call.workTree, Sandbox: p.request.Sandbox,
		ReadOnly: p.call.Tier == Read && p.settings.Git.Audit != config.AuditRefuseRepo,
	}
	// Setting safe.directory must work where the audit fails for the lack of it.
	opensNone := p.call.creates || p.call.Operation == "version" || p.call.userConfig && p.call.words[0] == "config"
	if !opensNone {
		p.survey, err = p.auditor.Survey(ctx, request)
	}
	// A script may make the folder before it calls git there.
	if opensNone || errors.Is(err, audit.ErrNoFolder) && p.request.Native || err != nil && p.unaudited() {
		p.survey, err = p.auditor.SurveyUser(ctx, request)
	}
	if err != nil {
		return err
	}
	p.config = slices.Concat(p.survey.Main.Config, p.call.config)
	p.approved = append(p.survey.Main.Approved(), p.call.config...)
	return nil
}

func (p *plan) unaudited() bool { return p.settings.Git.Audit == config.AuditOff }

// checkConfig judges the keys that the call sets, by the audit's table.
func (p *plan) checkConfig(context.Context) error {
	if p.call.userConfig && p.settings.Git.UserConfig == config.UserConfigHide {
		return refusef("the user's git config cannot be written while git.user_config is hide; set the key in the repository, or ask the user to set it")
	}
	for _, entry := range slices.Concat(p.call.config, p.call.sets) {
		rule, _ := p.survey.Main.Judge(entry)
		key, value := entry.Masked()
		forOneCall := entry.Scope == audit.ScopeCommand && !slices.Contains(p.call.sets, entry)
		switch {
		case entry.Key == "safe.directory" && forOneCall:
			return unknownf("the audit does not see -c safe.directory; use `git config --global --add safe.directory DIR`, which asks the user")
		case entry.Key == "safe.directory" && !strings.HasSuffix(value, "*"):
			p.askf("it lets git use %s, which belongs to another user", value)
		case entry.Key.Privileged(), entry.Key == "core.hookspath" && !audit.IsNullDevice(entry.Value):
			return refusef("setting %s can make git start a program; ask the user to set it", key)
		case rule == nil, rule.Handling == audit.Reported, rule.Handling == audit.Shown:
		case forOneCall && rule.Effect != audit.StartsProgram:
			p.askf("%s = %s %s", key, value, rule.Effect)
		default:
			return refusef("%s = %s %s; ask the user to set it", key, value, rule.Effect)
		}
	}
	return nil
}

func (p *plan) surveyRelated(ctx context.Context) error {
	call := p.call
	const followsRecurse = "checkout switch restore reset read-tree pull fetch push grep branch"
	if refused, _ := call.last("recurse-submodules"); wordlist.Has(followsRecurse, call.Operation) && !refused.negated {
		pushing := p.config.Value("no", "push.recursesubmodules")
		call.recurses = call.recurses || p.config.True("submodule.recurse") || call.pushes && wordlist.Has("on-demand only", pushing) ||
			call.Operation == "fetch" && p.config.True("fetch.recursesubmodules")
	}
	call.recurses = call.recurses || call.words[0] == "submodule" && call.Tier != Read
	var reach audit.Relation
	if call.triggers&(audit.Index|audit.Convert|audit.Diff) != 0 || call.recurses || call.fetches() {
		reach |= audit.Gitlink
	}
	if call.recurses || call.fetches() {
		reach |= audit.Module
	}
	// These enter the submodules of other commits, which the index knows nothing of.
	if call.diffsSubmodules() || call.recurses && call.Operation == "pull" {
		reach |= audit.Gitlink | audit.Module | audit.Stray
	}
	if call.words[0] == "worktree" && wordlist.Has("move remove", call.words[call.nameLength-1]) {
		reach |= audit.Worktree
	}
	if p.unaudited() {
		return nil
	}
	if p.settings.Git.Audit == config.AuditRefuseRepo {
		reach |= audit.Everything
	}
	return p.survey.Extend(ctx, reach)
}

// settleCheckout decides whether git checkout X switches branch or discards changes.
func (p *plan) settleCheckout(ctx context.Context) error {
	operand := p.call.ambiguous
	if operand == "" || p.survey.Main.GitDir == "" {
		return nil
	}
	_, err := os.Lstat(audit.Resolve(p.survey.Dir, operand))
	if pattern := strings.ContainsAny(operand, "*?[") || operand[0] == ':'; err != nil && !pattern {
		return nil
	}
	if filepath.Clean(operand) != "." {
		if _, err := p.survey.Query(ctx, p.survey.Main, nil, "rev-parse", "--quiet", "--verify", "--end-of-options", operand+"^{commit}"); err == nil {
			return nil
		}
	}
	p.call.raise(Destructive)
	return nil
}
