package gitgate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"shellgate/audit"
	"shellgate/internal/config"
	"shellgate/internal/wordlist"
)

// untrusted returns the findings of the repositories that the call works in.
func (p *plan) untrusted() []audit.Finding {
	return slices.DeleteFunc(p.survey.Findings(), func(f audit.Finding) bool {
		return f.Trusted || f.Effect == audit.Unknown || f.Repository.Relation&(audit.Remote|audit.Embedded) != 0
	})
}

// distrusts reports whether any untrusted finding is under one of the rules.
func (p *plan) distrusts(rules ...string) bool {
	return slices.ContainsFunc(p.untrusted(), func(f audit.Finding) bool { return slices.Contains(rules, f.Rule) })
}

// blockers returns the findings that stop the call, by the git.audit policy.
func (p *plan) blockers(ctx context.Context) []audit.Finding {
	switch p.settings.Git.Audit {
	case config.AuditOff:
		return nil
	case config.AuditRefuseRepo:
		return slices.DeleteFunc(p.survey.Findings(), func(f audit.Finding) bool {
			return f.Trusted || f.Effect == audit.Unknown && !p.settings.Strict()
		})
	default:
		return append(p.affecting(ctx), p.remoteBlockers()...)
	}
}

// affecting returns the findings that would take effect, less those that the policy lets the call switch off.
func (p *plan) affecting(ctx context.Context) []audit.Finding {
	// Each override takes room in git's environment, and a driver's takes a process or two.
	const mostOverridden = 200
	untrusted := p.untrusted()
	if overridden := slices.DeleteFunc(slices.Clone(untrusted), func(f audit.Finding) bool {
		return f.Override == nil && f.Rule != audit.RuleConfigHook
	}); len(overridden) > mostOverridden {
		return overridden
	}
	neutralizing := p.settings.Git.Audit == config.AuditNeutralize && !p.request.Native
	drivers := driverUse{plan: p}
	var blockers []audit.Finding
	for _, f := range untrusted {
		switch {
		case drivers.steersDownloads(ctx, f):
			blockers = append(blockers, f)
		case !p.affects(f), f.Handling == audit.Shown && p.settings.Git.Audit == config.AuditNeutralize:
		case !neutralizing, p.overrideFails(f), f.Handling == audit.NeedsTrust && drivers.needs(ctx, f):
			blockers = append(blockers, f)
		}
	}
	return blockers
}

// overrideFails reports whether the blank that replaces an external diff would
// be run, by a diff that --no-ext-diff does not reach.
func (p *plan) overrideFails(f audit.Finding) bool {
	return f.Rule == audit.RuleExternalDiff && p.call.diffsSubmodules() && p.approved.Value("", f.Entry.Key) == ""
}

// affects reports whether the finding would take effect if git ran as it is.
func (p *plan) affects(f audit.Finding) bool {
	triggers := p.call.triggers
	if f.Repository != p.survey.Main && !p.call.recurses {
		// Git goes into other repositories only to look for changes, or to fetch.
		triggers &= audit.Start | audit.Index | audit.Convert | audit.Diff
		if p.call.fetches() {
			triggers |= audit.Transport
		}
	}
	// A textconv program gets its input through the smudge filter.
	if p.request.Native && triggers&audit.Diff != 0 && len(f.Repository.Config.Matching("diff.*.textconv")) > 0 {
		triggers |= audit.Convert
	}
	if p.request.Native && len(promisorsOf(f.Repository.Config)) > 0 {
		triggers |= audit.Transport
	}
	if f.Rule == audit.RuleHookFile && p.hookFilesOff() {
		return false
	}
	return f.Triggers&triggers != 0 ||
		slices.ContainsFunc(f.Events, func(event string) bool { return wordlist.Has(p.events(f.Repository), event) })
}

// events returns the hooks that the call may run in a repository.
func (p *plan) events(repo *audit.Repository) string {
	refreshes := p.call.triggers&audit.Convert != 0
	switch {
	case p.call.hooks == "" && p.request.Native && refreshes:
		return indexHook // a hardened read runs no hook
	case p.call.hooks == "", repo == p.survey.Main, p.call.recurses:
		return p.call.hooks
	case p.call.fetches():
		return refHook + " " + indexHook
	case refreshes:
		return indexHook
	}
	return ""
}

// remoteBlockers returns what a local remote would do. No pin reaches it,
// because git clears them before it enters.
func (p *plan) remoteBlockers() []audit.Finding {
	var blockers []audit.Finding
	for _, c := range p.contacts {
		for _, repo := range c.local {
			fetchesLazily := len(promisorsOf(repo.Config)) > 0
			for _, f := range repo.Findings {
				if !f.Trusted && (p.call.pushes && f.AffectsPushTo() || fetchesLazily && f.Triggers&audit.Serve != 0) {
					blockers = append(blockers, f)
				}
			}
		}
	}
	return blockers
}

// describe names the findings, and the command that trusts them.
func (p *plan) describe(untrusted []audit.Finding) (list, advice string) {
	const mostNamed = 3
	var names []string
	for _, f := range untrusted[:min(len(untrusted), mostNamed)] {
		names = append(names, f.String())
	}
	list = strings.Join(names, "; ")
	if more := len(untrusted) - mostNamed; more > 0 {
		list += fmt.Sprintf("; and %d more", more)
	}
	root := untrusted[0].Repository.Root()
	if relation := untrusted[0].Repository.Relation; relation&(audit.Remote|audit.Stray) == 0 {
		root = p.survey.Main.Root()
	}
	return list, fmt.Sprintf("ask the user to review it with `shellgate trust %s`", asTyped(root))
}

// switchedOffNotes explains a failed connection that the repository's own ssh command or credential helper might have made.
func (p *plan) switchedOffNotes() []string {
	off := slices.DeleteFunc(p.untrusted(), func(f audit.Finding) bool {
		return f.Handling != audit.Pinned || f.Triggers&audit.Transport == 0 || f.Dormant || !p.affects(f)
	})
	if len(off) == 0 {
		return nil
	}
	list, advice := p.describe(off)
	return []string{fmt.Sprintf("git ran without what is not trusted: %s; if it is needed to connect, %s", list, audit.Printable(advice))}
}

// explain says why the findings stop the call, and the way forward.
func (p *plan) explain(untrusted []audit.Finding) (config.Permission, string) {
	list, advice := p.describe(untrusted)
	if policy := p.settings.Git.Audit; policy != config.AuditNeutralize {
		return config.Deny, fmt.Sprintf("git %s is refused because git.audit is %s and this is not trusted: %s; %s", p.call.Operation, policy, list, advice)
	}
	if p.request.Native {
		advice = "run it as `shellgate git -- …`, which switches off what it can, or " + advice
	}
	reason := fmt.Sprintf("git %s would use what is not trusted: %s; %s", p.call.Operation, list, advice)
	if len(p.questions) > 0 && !p.request.Approved {
		reason += "; besides, " + p.question()
	}
	return config.Ask, reason
}
