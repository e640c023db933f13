// Package hostcall puts a host's tool call before the guard, for the hook and
// the plugin alike.
package hostcall

import (
	"context"
	"fmt"

	"shellgate/audit/guard"
	"shellgate/internal/hosts"
)

// A Ruling is the verdict on a call, with what identifies the call to an approval.
type Ruling struct {
	Verdict guard.Verdict `json:"verdict"`
	Reason  string        `json:"reason"`

	subject guard.Call
}

// NewRuling ties a decision to its call.
func NewRuling(decision guard.Decision, subject guard.Call) Ruling {
	return Ruling{Verdict: decision.Verdict, Reason: decision.Message(), subject: subject}
}

// Judge returns the strictest verdict on all that the call would do.
func Judge(ctx context.Context, g *guard.Guard, call hosts.Call) Ruling {
	decision := guard.Allowed()
	if call.Script != nil {
		decision = g.Script(ctx, guard.Script{Dialect: call.Script.Dialect, Text: call.Script.Text, Dir: call.Dir})
	}
	for _, file := range call.Files {
		access := guard.FileAccess{Path: file.Path, Dir: call.Dir, Op: guard.Op(file.Operation), Content: file.Content}
		for _, edit := range file.Edits {
			access.Edits = append(access.Edits, guard.Edit(edit))
		}
		decision = decision.Join(g.File(ctx, access))
	}
	subject := guard.Call{Tool: call.Tool, Dir: call.Dir}
	if call.Script != nil { // known by its text alone: a model words its description anew when it retries
		subject.Input = call.Script.Text
	} else if decision.Verdict == guard.Ask {
		subject.Input = call.InputJSON()
	}
	return NewRuling(decision, subject)
}

// Settle resolves a question as far as that can be done without the user. One
// that the user has approved is allowed, once. One that the host cannot show
// becomes a denial that says how to approve it.
func (r Ruling) Settle(approvals guard.Approvals, canAsk bool) Ruling {
	if r.Verdict != guard.Ask {
		return r
	}
	approved, err := approvals.Consume(r.subject)
	switch {
	case approved:
		return Ruling{Verdict: guard.Allow}
	case canAsk && err == nil:
		return r
	}
	var id string
	if err == nil {
		id, err = approvals.Request(r.subject, r.Reason)
	}
	wayOut := fmt.Sprintf("ask them to run `shellgate approve %s` in their own terminal, then repeat this exact call", id)
	if err != nil {
		wayOut = fmt.Sprintf("shellgate could not %v, so ask them to do it themselves", err)
	}
	return Ruling{Verdict: guard.Deny, Reason: r.Reason + "\nthis needs the user's approval, and the host cannot show the question; " + wayOut}
}
