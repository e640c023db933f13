package gitgate

import (
	"context"
	"os"
	"slices"
	"strings"

	"shellgate/audit"
)

// contact is an address that the call may connect to.
type contact struct {
	address string
	url     audit.URL
	// vouched says that approved config, not just an argument, leads here.
	vouched bool
	local   []*audit.Repository
}

// resolveRemotes works out where the call connects, and audits what is local.
func (p *plan) resolveRemotes(ctx context.Context) error {
	main := p.survey.Main
	names := p.remoteNames(ctx)
	if err := p.addContacts(ctx, main, p.config, p.approved, names); err != nil {
		return err
	}
	if p.call.pushes && !p.call.has("dry-run") && slices.ContainsFunc(names, p.configForces) {
		p.call.raise(Destructive)
	}
	// A pull fetches submodules as it needs them.
	if len(names) == 0 || !p.call.recurses && p.call.Operation != "pull" {
		return nil
	}
	for _, repo := range p.survey.Related {
		if repo.Relation&(audit.Gitlink|audit.Module) != 0 {
			if err := p.addContacts(ctx, repo, repo.Config, repo.Approved(), repo.Config.Remotes()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *plan) addContacts(ctx context.Context, from *audit.Repository, all, approved audit.Config, names []string) error {
	for _, name := range names {
		for _, address := range all.RemoteURLs(name, p.call.pushes) {
			c := contact{address: address, url: audit.ParseURL(address)}
			c.vouched = address != name && slices.Contains(approved.RemoteURLs(name, p.call.pushes), address)
			if helper, set := approved.Last(audit.Key("remote." + name + ".vcs")); set {
				c.url, c.vouched = audit.URL{Protocol: helper.Value, Helper: true}, true
			}
			if c.url.Helper && address == name && p.protocolPolicy(c.url.Protocol) != "always" && p.isOperand(name) {
				return refusef("the address %s makes git start the program git-remote-%s; use an https or ssh address", address, c.url.Protocol)
			}
			var err error
			if c.local, err = p.survey.AddRemote(ctx, from, address); err != nil && !p.unaudited() {
				return err
			}
			p.contacts = append(p.contacts, c)
		}
	}
	return nil
}

func (p *plan) isOperand(name string) bool { return slices.Contains(p.call.remotes, name) }

func (p *plan) remoteNames(ctx context.Context) []string {
	if p.call.triggers&audit.Transport == 0 {
		return p.promisors()
	}
	fetchesAll := p.call.Operation == "fetch" && len(p.call.operands) == 0 && p.config.True("fetch.all")
	if p.call.allRemotes || fetchesAll {
		return p.config.Remotes()
	}
	var names []string
	for _, name := range p.call.remotes {
		group := p.config.All(audit.ParseKey("remotes." + name))
		for _, members := range group {
			names = append(names, strings.Fields(members.Value)...)
		}
		if name == "" {
			name = p.defaultRemote(ctx)
		}
		if len(group) == 0 || p.call.pushes {
			names = append(names, name)
		}
	}
	return names
}

// promisors returns the remotes from which a partial clone fetches what it lacks.
func (p *plan) promisors() []string { return promisorsOf(p.config) }

func promisorsOf(config audit.Config) []string {
	var names []string
	for _, entry := range config.Matching("remote.*.promisor remote.*.partialclonefilter extensions.partialclone") {
		if entry.Key == "extensions.partialclone" {
			names = append(names, entry.Value)
		} else if !entry.False() {
			names = append(names, entry.Key.Subsection())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (p *plan) defaultRemote(ctx context.Context) string {
	branch := "branch." + p.currentBranch(ctx)
	keys := []string{branch + ".remote"}
	if p.call.pushes {
		keys = []string{branch + ".pushremote", "remote.pushdefault", branch + ".remote"}
	}
	for _, key := range keys {
		if entry, set := p.config.Last(audit.Key(key)); set {
			return entry.Value
		}
	}
	if remotes := p.config.Remotes(); len(remotes) == 1 {
		return remotes[0]
	}
	return "origin"
}

// currentBranch returns "" if HEAD is on none.
func (p *plan) currentBranch(ctx context.Context) string {
	if p.survey.Main.GitDir == "" {
		return ""
	}
	ref, _ := p.survey.Query(ctx, p.survey.Main, nil, "symbolic-ref", "--quiet", "HEAD") // fails when detached
	return strings.TrimPrefix(strings.TrimSuffix(ref, "\n"), "refs/heads/")
}

// configForces reports whether a remote's config turns a plain push into a forced one.
func (p *plan) configForces(remote string) bool {
	return p.config.True(audit.Key("remote."+remote+".mirror")) ||
		slices.ContainsFunc(p.config.All(audit.Key("remote."+remote+".push")), func(e audit.Entry) bool { return audit.ForcesPush(e.Value) })
}

// protocolPolicy returns what the user, not the repository, has said about a protocol.
func (p *plan) protocolPolicy(protocol string) string {
	users := slices.DeleteFunc(slices.Clone(p.approved), func(e audit.Entry) bool {
		return (e.Scope == audit.ScopeLocal || e.Scope == audit.ScopeWorktree) && protocol == "file"
	})
	return users.Value(users.Value("", "protocol.allow"), audit.Key("protocol."+protocol+".allow"))
}

// protocols returns the transports that a call which may connect is given.
func (p *plan) protocols() []string {
	allowed := []string{"https", "http", "ssh", "git"}
	for _, c := range p.contacts {
		// Listing file would let a submodule be cloned from a local path, which git refuses by default.
		local := c.url.Protocol == "file" && p.call.triggers&audit.Submodule == 0
		if local || c.url.Helper && c.vouched && c.url.Protocol != "ext" {
			allowed = append(allowed, c.url.Protocol)
		}
	}
	for _, entry := range p.approved.Matching("protocol.*.allow") {
		if protocol := entry.Key.Subsection(); p.protocolPolicy(protocol) == "always" {
			allowed = append(allowed, protocol)
		}
	}
	allowed = slices.DeleteFunc(allowed, func(protocol string) bool {
		return p.protocolPolicy(protocol) == "never" || strings.Contains(protocol, ":")
	})
	if inherited, set := p.survey.Env.Lookup("GIT_ALLOW_PROTOCOL"); set {
		allowed = slices.DeleteFunc(allowed, func(protocol string) bool { return !slices.Contains(strings.Split(inherited, ":"), protocol) })
	}
	return allowed
}

// staysLocal reports whether all that the call can contact is on this machine.
func (p *plan) staysLocal() bool {
	return len(p.contacts) > 0 && !p.call.recurses && p.call.triggers&audit.LFS == 0 &&
		!slices.ContainsFunc(p.contacts, func(c contact) bool { return c.url.Protocol != "file" })
}

// contactsBundle reports whether a remote is a file, which has no service to name.
func (p *plan) contactsBundle() bool {
	return slices.ContainsFunc(p.contacts, func(c contact) bool {
		paths := p.survey.LocalPaths(p.survey.Main, c.address)
		if len(paths) == 0 || len(c.local) > 0 {
			return false
		}
		info, err := os.Stat(paths[0])
		return err == nil && !info.IsDir()
	})
}
