package audit

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"shellgate/internal/redact"
	"shellgate/internal/wordlist"
)

// Finding is a piece of a repository's state that would steer git.
// Key and Value have their secrets masked.
type Finding struct {
	Rule     string   `json:"rule,omitzero"` // the ID of the table's row; empty for an unknown key
	Key      string   `json:"key"`
	Value    string   `json:"value"`
	Origin   string   `json:"origin"`
	Scope    Scope    `json:"scope"`
	Effect   Effect   `json:"effect"`
	Handling Handling `json:"handling"`
	Trusted  bool     `json:"trusted"`          // by the user, or by an Allowance
	Dormant  bool     `json:"dormant,omitzero"` // in an include whose condition is false at present
	Events   []string `json:"events,omitzero"`  // on which a hook runs
	Files    []string `json:"files,omitzero"`   // whose contents a hook's value stands for

	Entry      Entry       `json:"-"` // as it was read, not masked
	Triggers   Trigger     `json:"-"`
	Override   *string     `json:"-"`
	Repository *Repository `json:"-"`
}

// String describes the finding on one line that is safe to print.
func (f Finding) String() string {
	const longest = 120
	if f.Rule == RuleHookFile {
		return Printable(fmt.Sprintf("the %s hook %s", f.Events[0], f.Origin))
	}
	return Printable(fmt.Sprintf("%s = %s (%s)", f.Key, redact.Excerpt(f.Value, longest), f.Origin))
}

// Printable makes text from a repository safe to show: no secret, no terminal escape.
func Printable(text string) string { return redact.Printable(redact.Secrets(text)) }

func (f Finding) approval() Approval {
	return Approval{Key: f.Key, Digest: digest(string(f.Entry.Key), f.Entry.Value, strings.Join(f.Events, " "))}
}

// Allowance accepts a finding for one audit. It is written KEY or KEY=VALUE,
// and a * in the key stands for any subsection or name.
type Allowance string

func (a Allowance) covers(entry Entry) bool {
	// A subsection may hold an equals sign, so every split is tried.
	text := string(a)
	for end := range len(text) + 1 {
		if end < len(text) && (text[end] != '=' || text[end+1:] != entry.Value) {
			continue
		}
		if key := ParseKey(text[:end]); key == entry.Key || strings.Contains(string(key), "*") && entry.Key.Matches(string(key)) {
			return true
		}
	}
	return false
}

func (r *Repository) finding(rule *Rule, entry Entry) Finding {
	key, value := entry.Masked()
	return Finding{
		Rule: rule.ID, Key: key, Value: value, Origin: entry.Origin, Scope: entry.Scope, Dormant: entry.Dormant,
		Effect: rule.Effect, Handling: rule.Handling, Entry: entry, Triggers: rule.Triggers, Override: rule.Override, Repository: r,
	}
}

// judge fills in a repository's findings.
func (s *Survey) judge(ctx context.Context, repo *Repository) error {
	if repo.GitDir == "" {
		return nil
	}
	state, err := s.stateFindings(repo)
	if err != nil {
		return err
	}
	repo.Findings = slices.Concat(repo.configFindings(), repo.hookFindings(), state)
	if repo == s.Main {
		tracked, err := s.isTrackedBare(ctx, repo)
		if err != nil {
			return err
		}
		if tracked {
			repo.Findings = append(repo.Findings, repo.finding(ruleByID(RuleBareRepository),
				Entry{Key: RuleBareRepository, Value: "tracked by the repository around it", Scope: ScopeLocal, Origin: repo.GitDir}))
		}
	}
	if repo.Relation == Remote {
		repo.Findings = slices.DeleteFunc(repo.Findings, func(f Finding) bool { return !f.AffectsPushTo() })
	}
	return s.applyTrust(repo)
}

// AffectsPushTo reports whether the finding takes effect when its repository receives a push.
func (f Finding) AffectsPushTo() bool {
	return f.Triggers&Receive != 0 || slices.ContainsFunc(f.Events, func(event string) bool { return wordlist.Has(receiveEvents, event) })
}

func (r *Repository) configFindings() []Finding {
	var findings []Finding
	controlled := map[[2]string]bool{}
	for _, entry := range r.Config {
		source := [2]string{string(entry.Scope), entry.Origin}
		if _, seen := controlled[source]; !seen {
			controlled[source] = r.controls(entry)
		}
		if !controlled[source] {
			continue
		}
		rule, known := r.Judge(entry)
		if !known {
			rule = &Rule{Effect: Unknown, Handling: Reported}
		}
		if rule == nil {
			continue
		}
		finding := r.finding(rule, entry)
		if rule.ID == RuleConfigHook {
			finding.Events = r.ConfigHookEvents(entry.Key.Subsection())
		}
		findings = append(findings, finding)
	}
	return findings
}

// ConfigHookEvents returns every event that the config gives to a named hook.
func (r *Repository) ConfigHookEvents(name string) []string {
	var events []string
	key := Key("hook." + name + ".event")
	for _, entry := range r.Config {
		if entry.Key == key && entry.Value != "" {
			events = append(events, entry.Value)
		}
	}
	return events
}

func (r *Repository) hookFindings() []Finding {
	var findings []Finding
	for _, hook := range r.Hooks {
		if hook.Stock || r.isUsersHook(hook) {
			continue
		}
		finding := r.finding(ruleByID(RuleHookFile),
			Entry{Key: Key("hooks/" + hook.Event), Value: "sha256:" + hook.Digest, Scope: ScopeLocal, Origin: hook.Path})
		finding.Events, finding.Files = []string{hook.Event}, hook.Files
		findings = append(findings, finding)
	}
	return findings
}

// isUsersHook reports whether the hook is in a folder outside the repository
// that the user's own config names by its absolute path.
func (r *Repository) isUsersHook(hook Hook) bool {
	return slices.ContainsFunc(r.Config.All("core.hookspath"), func(e Entry) bool {
		return !r.controls(e) && filepath.IsAbs(r.expandHome(e.Value)) &&
			r.hooksPath(e.Value) == filepath.Dir(hook.Path) && !r.holds(hook.Path)
	})
}

// isTrackedBare reports whether a bare repository came with a checkout of
// another one. Its config and hooks are then as foreign as any other file.
func (s *Survey) isTrackedBare(ctx context.Context, repo *Repository) (bool, error) {
	if repo.named || filepath.Base(repo.GitDir) == ".git" || repo.WorkTree != "" && repo.WorkTree != repo.GitDir {
		return false, nil
	}
	layout, err := nearestLayout(filepath.Dir(repo.GitDir))
	if err != nil || !layout.inWorkTree(repo.GitDir) {
		return false, err
	}
	outer, err := s.load(ctx, layout, false)
	if err != nil {
		return false, err
	}
	list, err := s.nestedIn(ctx, outer)
	return slices.ContainsFunc(list.Bare, func(path string) bool { return Resolve(outer.WorkTree, path) == repo.GitDir }), err
}

func (s *Survey) applyTrust(repo *Repository) (err error) {
	if len(repo.Findings) == 0 {
		return nil
	}
	if s.trust == nil {
		if s.trust, err = s.auditor.Trusted(); err != nil {
			return err
		}
	}
	var approvals []Approval
	if at := slices.IndexFunc(s.trust, func(t Trust) bool { return t.GitDir == repo.CommonDir }); at >= 0 {
		approvals = s.trust[at].Approvals
	}
	for i, finding := range repo.Findings {
		repo.Findings[i].Trusted = len(approvals) > 0 && slices.Contains(approvals, finding.approval()) ||
			slices.ContainsFunc(s.request.Allow, func(a Allowance) bool { return a.covers(finding.Entry) })
	}
	return nil
}

// Approved returns the config without the entries that are untrusted findings.
func (r *Repository) Approved() Config {
	untrusted := map[Entry]bool{}
	for _, finding := range r.Findings {
		untrusted[finding.Entry] = !finding.Trusted && finding.Effect != Unknown
	}
	return r.Config.where(func(e Entry) bool { return !untrusted[e] })
}
