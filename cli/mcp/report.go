package mcp

import (
	"errors"
	"fmt"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/launch"
)

// Hosts cut a text of more than 50,000 bytes, and under pressure keep little more than its
// last 1,024 characters. So the parts have budgets, and the markers that matter most come last.
const (
	maxOutputBytes = 44000
	maxProseBytes  = 2000 // for the reason, and again for the notes
)

var errCancelled = &refusal{outcome: launch.Killed, reason: "cancelled"}

func answer[Structured any](text string, structured Structured) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, StructuredContent: structured}
}

// failure answers a call that ran nothing.
func failure(err error) *sdk.CallToolResult {
	if q, ok := errors.AsType[*question](err); ok {
		return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{q.id: q.request}}
	}
	if r, ok := errors.AsType[*refusal](err); ok {
		return notRun(launch.NotRun(r.outcome, err.Error()), r.approvalID)
	}
	return notRun(launch.Failure(err), "")
}

func notRun(result launch.Result, approvalID string) *sdk.CallToolResult {
	if result.Outcome == launch.Failed {
		result.Reason = namingParameters(result.Reason)
	}
	text := strings.ReplaceAll(string(result.Outcome), "_", " ") + ": " + abridge(result.Reason, maxOutputBytes)
	failed := answer(text, struct {
		launch.Result
		ApprovalID string `json:"approval_id,omitempty"`
	}{result, approvalID})
	failed.IsError = true
	return failed
}

// namingParameters rewords advice that names a flag of `shellgate run`, which a model cannot give.
func namingParameters(advice string) string {
	return strings.NewReplacer(" --shell ", " the parameter shell=", " --encoding ", " the parameter encoding=", " with --cwd", " with the parameter workdir").Replace(advice)
}

// report answers a call of run or git. A non-zero exit code is a result, not an error.
func (c *call) report(result launch.Result, timeout time.Duration) *sdk.CallToolResult {
	switch result.Outcome {
	case launch.Failed, launch.Refused, launch.NeedsApproval:
		return notRun(result, "")
	default:
		result = c.fit(result)
		return answer(resultText(result, timeout), result)
	}
}

// fit shortens the streams to their budget, and tells of the secrets that a failed command lacked.
func (c *call) fit(result launch.Result) launch.Result {
	var stdoutNotes, stderrNotes []string
	stdoutLimit := max(maxOutputBytes/2, maxOutputBytes-len(result.Stderr.Text))
	result.Stdout, stdoutNotes = c.launcher.Shorten("stdout", result.Stdout, stdoutLimit)
	result.Stderr, stderrNotes = c.launcher.Shorten("stderr", result.Stderr, maxOutputBytes-len(result.Stdout.Text))
	result.Notes = append(append(result.Notes, stdoutNotes...), stderrNotes...)
	for i, note := range result.Notes {
		result.Notes[i] = namingParameters(note)
	}
	if result.Outcome == launch.Exited && !result.Succeeded() && len(c.withheld) > 0 {
		result.Notes = append(result.Notes, withheldNote(c.withheld))
	}
	return result
}

// resultText writes a result in DSH's form, whose interface reads the last line.
func resultText(result launch.Result, timeout time.Duration) string {
	text := outputText(result, "(no output)")
	text.markEnding(result, timeout)
	text.markSpills(result)
	text.markSignal(result.Signal)
	text.markExit(result.ExitCode)
	return text.String()
}

// A modelText is the text of an answer: output, then markers in brackets, a line each.
type modelText struct{ strings.Builder }

func outputText(result launch.Result, ifEmpty string) *modelText {
	text := &modelText{}
	text.WriteString(result.Stdout.Text)
	if result.Stderr.Text != "" {
		text.mark("stderr")
		text.WriteString("\n" + result.Stderr.Text)
	}
	if text.Len() == 0 {
		text.WriteString(ifEmpty)
	}
	for _, note := range result.Notes {
		text.mark("note: %s", abridge(note, maxProseBytes/len(result.Notes)))
	}
	return text
}

func (t *modelText) mark(format string, args ...any) {
	if t.Len() > 0 && !strings.HasSuffix(t.String(), "\n") {
		t.WriteByte('\n')
	}
	fmt.Fprintf(t, "["+format+"]", args...)
}

// markEnding says why a command did not come to its own end.
func (t *modelText) markEnding(result launch.Result, timeout time.Duration) {
	switch {
	case result.Outcome == launch.TimedOut && timeout > 0:
		t.mark("timed out after %dms", timeout.Milliseconds())
	case result.Outcome == launch.SandboxDenied:
		t.mark("sandbox: %s", abridge(result.Reason, maxProseBytes))
	case result.Reason != "" && (result.Signal == nil || !strings.HasSuffix(result.Reason, *result.Signal)):
		t.mark("%s", abridge(result.Reason, maxProseBytes))
	}
}

func (t *modelText) markSpills(result launch.Result) {
	for _, stream := range []struct {
		name string
		launch.Output
	}{{"output", result.Stdout}, {"stderr", result.Stderr}} {
		switch {
		case stream.Truncated && stream.SpillPath != nil:
			t.mark("%s truncated; full output: %s", stream.name, *stream.SpillPath)
		case stream.Truncated:
			t.mark("%s truncated; full output: (unavailable)", stream.name)
		case stream.SpillPath != nil:
			t.mark("raw %s: %s", stream.name, *stream.SpillPath)
		}
	}
}

func (t *modelText) markSignal(name *string) {
	if name != nil {
		t.mark("killed by signal: %s", *name)
	}
}

func (t *modelText) markExit(code *int) {
	if code != nil && *code != 0 {
		t.mark("exit code: %d", *code)
	}
}

// abridge keeps the start and the end of a message, which hold its cause and its next step.
func abridge(message string, limit int) string {
	if len(message) <= limit {
		return message
	}
	return strings.ToValidUTF8(message[:limit/2]+"…"+message[len(message)-limit/2:], "")
}
