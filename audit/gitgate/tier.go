package gitgate

import (
	"context"
	"slices"
	"strings"

	"shellgate/audit"
	"shellgate/internal/config"
)

// checkTier applies the settings for the operation's name, or else for each of its tiers.
func (p *plan) checkTier(context.Context) error {
	call, git := p.call, p.settings.Git
	tiers := []Tier{call.Tier}
	if call.Tier == Destructive && call.pushes {
		tiers = append(tiers, Push)
	}
	if call.Tier == Fetch && (call.creates || call.triggers&audit.Checkout != 0) {
		tiers = append(tiers, Write)
	}
	permissions := map[Tier]config.Permission{Read: git.Read, Write: git.Write, Fetch: git.Fetch, Push: git.Push, Destructive: git.Destructive}
	type ruling struct {
		setting    string
		permission config.Permission
	}
	var rulings []ruling
	for _, name := range []string{call.Operation, call.words[0]} {
		if permission, set := git.Operations[name]; set && rulings == nil {
			rulings = []ruling{{"git.operations." + name, permission}}
			// Allowing push does not allow push --force.
			op, _ := findOperation(call.Operation)
			tiers = slices.DeleteFunc(tiers, func(t Tier) bool { return t != Destructive || op.tier == Destructive && name == call.Operation })
		}
	}
	for _, tier := range tiers {
		rulings = append(rulings, ruling{"git." + string(tier), permissions[tier]})
	}
	var asking []string
	for _, r := range rulings {
		switch r.permission {
		case config.Allow:
		case config.Deny:
			return refusef("%s is refused because %s is deny; ask the user to run it, or to change that setting", CommandLine(p.request.Args), r.setting)
		case config.Ask:
			asking = append(asking, r.setting)
		}
	}
	if len(asking) > 0 {
		p.askf("it %s (%s is ask)", p.consequence(), asking[0])
	}
	return nil
}

func (p *plan) consequence() string {
	var addresses []string
	for _, c := range p.contacts {
		if len(c.local) > 0 {
			c.address = c.local[0].Root()
		}
		addresses = append(addresses, c.address)
	}
	for _, f := range p.survey.Main.Findings {
		if f.Rule == audit.RuleLFSURL && len(addresses) > 0 {
			addresses = append(addresses, f.Value+" (LFS files)")
		}
	}
	where := strings.Join(addresses, " and ")
	switch {
	case p.call.pushes && p.call.Tier == Destructive:
		return "can overwrite or delete history at " + where
	case p.call.pushes:
		return "pushes to " + where
	case p.call.Tier == Destructive:
		return "can discard work for good"
	case where != "":
		return "contacts " + where
	case p.call.Tier == Read:
		return "reads the repository"
	}
	return "changes the repository"
}
