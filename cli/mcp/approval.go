package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/audit/guard"
	"shellgate/internal/redact"
	"shellgate/launch"
)

// approvalForm needs a tick, because some hosts accept an empty form without showing it.
const approvalForm = `{"type":"object","properties":{"approve":{"type":"boolean","title":"Run it once"}},"required":["approve"]}`

// A ruling is the verdict on a call, with what identifies that call to an approval.
type ruling struct {
	decision guard.Decision
	subject  guard.Call
}

// A refusal ends a call that may not run, or not yet.
type refusal struct {
	outcome    launch.Outcome
	reason     string
	approvalID string
}

func (r *refusal) Error() string { return r.reason }

// authorize returns nil if the call may run. Only the user can turn ask into a yes: through the
// plugin's host, `shellgate approve`, or the client's form. No argument of a tool has a say.
func (c *call) authorize(ctx context.Context, r ruling) error {
	reason := r.decision.Message()
	switch {
	case ctx.Err() != nil:
		return &refusal{outcome: launch.Killed, reason: "cancelled before it started"}
	case r.decision.Verdict == guard.Allow, r.decision.Verdict == guard.Ask && c.host.Approved:
		return nil
	case r.decision.Verdict != guard.Ask:
		return &refusal{outcome: launch.Refused, reason: reason}
	}
	approvals := guard.NewApprovals(c.settings)
	if approved, err := approvals.Consume(r.subject); approved || err != nil {
		return err
	}
	if settled, err := c.elicit(ctx, r); settled {
		return err
	}
	id, err := approvals.Request(r.subject, reason)
	if err != nil {
		return fmt.Errorf("%s\nthat needs the user's approval, but shellgate could not %w", reason, err)
	}
	if !c.server.Plugin { // which shows the reason to the user in its host's own prompt
		reason += "\nask the user to run `shellgate approve " + id + "` in their own terminal, then repeat this exact call"
	}
	return &refusal{outcome: launch.NeedsApproval, reason: reason, approvalID: id}
}

// elicit asks the user through the client. The matter is not settled if the client cannot show
// the form, or if it was dismissed, as clients without a user do.
func (c *call) elicit(ctx context.Context, r ruling) (settled bool, _ error) {
	abilities := c.request.ClientCapabilities()
	if abilities == nil || abilities.Elicitation == nil || abilities.Elicitation.Form == nil && abilities.Elicitation.URL != nil {
		return false, nil
	}
	form := &sdk.ElicitParams{Mode: "form", Message: approvalMessage(r), RequestedSchema: json.RawMessage(approvalForm)}
	id := fmt.Sprintf("approval-%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", r.subject, r.decision.Message())))
	reply, err := ask(ctx, c, id, form, func(ctx context.Context) (*sdk.ElicitResult, error) {
		return c.request.Session.Elicit(ctx, form)
	})
	switch _, pending := errors.AsType[*question](err); {
	case pending, ctx.Err() != nil:
		return true, errors.Join(err, ctx.Err())
	case err != nil:
		c.server.warn(fmt.Errorf("the client did not show the question: %w", err))
		return false, nil
	case reply.Action == "cancel":
		return false, nil
	case reply.Action == "accept" && reply.Content["approve"] == true:
		return true, nil
	}
	return true, &refusal{outcome: launch.Refused, reason: r.decision.Message() + "\nthe user declined; do not try another way, but ask what they want"}
}

// approvalMessage puts the reasons first and indents the command, so that it cannot pose as them.
func approvalMessage(r ruling) string {
	const mostShown = 2000
	var message strings.Builder
	fmt.Fprintf(&message, "%s\n\n%s in %s:\n", r.decision.Message(), r.subject.Tool, redact.Printable(r.subject.Dir))
	for line := range strings.Lines(redact.Excerpt(r.subject.Input, mostShown)) {
		fmt.Fprintf(&message, "    %s\n", redact.Printable(strings.TrimRight(line, "\r\n")))
	}
	return message.String()
}

// Preview returns the verdict that a call of a tool would get, and the call whose approval
// would let it through. It runs nothing, and needs no session.
func (s *Server) Preview(ctx context.Context, tool string, arguments json.RawMessage) (guard.Decision, guard.Call, error) {
	c, err := s.beginCall(nil)
	if err != nil {
		return guard.Decision{}, guard.Call{}, err
	}
	r, err := c.preview(ctx, tool, arguments)
	return r.decision, r.subject, err
}

func (c *call) preview(ctx context.Context, tool string, arguments json.RawMessage) (ruling, error) {
	switch tool {
	case runTool:
		return previewWith(ctx, c, arguments, (*call).judgeRun)
	case gitTool:
		return previewWith(ctx, c, arguments, (*call).judgeGit)
	case terminalSendTool:
		return previewWith(ctx, c, arguments, (*call).judgeSharedTerminal)
	}
	return noObjection(), nil
}

func noObjection() ruling { return ruling{decision: guard.Allowed()} }

func previewWith[Arguments any](ctx context.Context, c *call, raw json.RawMessage, judge func(*call, context.Context, Arguments) (ruling, error)) (ruling, error) {
	arguments, err := decodeArguments[Arguments](raw)
	if err != nil {
		return ruling{}, err
	}
	return judge(c, ctx, arguments)
}
