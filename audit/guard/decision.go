package guard

import (
	"slices"
	"strings"
)

// A Verdict says whether a call may run.
type Verdict string

// The verdicts, from the mildest to the strictest.
const (
	Allow Verdict = "allow"
	Ask   Verdict = "ask"
	Deny  Verdict = "deny"
)

func (v Verdict) severity() int { return slices.Index([]Verdict{Ask, Deny}, v) }

// A Rule names the ground for a verdict.
type Rule string

// The rules. The last four mean that the call could not be checked in full.
const (
	RuleNativeGit       Rule = "native-git"
	RuleProtectedPath   Rule = "protected-path"
	RuleGitControl      Rule = "git-control"
	RuleOwnSettings     Rule = "own-settings"
	RuleRecursiveDelete Rule = "recursive-delete"
	RuleUnparsable      Rule = "unparsable"
	RuleDynamic         Rule = "dynamic-command"
	RuleLimit           Rule = "limit"
	RuleUnchecked       Rule = "unchecked"
)

// A Reason is one objection to a call. Its message gives the cause and what to
// do instead, on one line, with secrets masked.
type Reason struct {
	Rule    Rule   `json:"rule"`
	Message string `json:"message"`

	verdict Verdict
}

// maxReasons bounds a decision, which a model has to read.
const maxReasons = 8

// A Decision is the guard's answer. The reasons for a denial come first.
type Decision struct {
	Verdict Verdict  `json:"verdict"`
	Reasons []Reason `json:"reasons"`
}

// Allowed returns a decision without objections. Its reasons encode as an empty list.
func Allowed() Decision { return Decision{Verdict: Allow, Reasons: []Reason{}} }

// Join returns the stricter of two decisions, with the reasons of both.
func (d Decision) Join(other Decision) Decision {
	joined := Allowed()
	for _, part := range [...]Decision{d, other} {
		if part.Verdict.severity() > joined.Verdict.severity() {
			joined.Verdict = part.Verdict
		}
		for _, reason := range part.Reasons {
			joined.add(reason)
		}
	}
	return joined
}

func (d *Decision) add(reason Reason) {
	if reason.verdict.severity() > d.Verdict.severity() {
		d.Verdict = reason.verdict
	}
	if slices.Contains(d.Reasons, reason) {
		return
	}
	d.Reasons = append(d.Reasons, reason)
	slices.SortStableFunc(d.Reasons, func(a, b Reason) int { return b.verdict.severity() - a.verdict.severity() })
	d.Reasons = d.Reasons[:min(len(d.Reasons), maxReasons)]
}

// Message returns the reasons as text, a line each.
func (d Decision) Message() string {
	lines := make([]string, len(d.Reasons))
	for i, reason := range d.Reasons {
		lines[i] = reason.Message
	}
	return strings.Join(lines, "\n")
}
