package launch

import (
	"fmt"

	"shellgate/internal/config"
	"shellgate/internal/journal"
)

// Outcome is how a call ended.
type Outcome string

// The outcomes.
const (
	Exited        Outcome = "exited"
	TimedOut      Outcome = "timed_out"
	Killed        Outcome = "killed" // by a signal, or by the caller
	Refused       Outcome = "refused"
	NeedsApproval Outcome = "needs_approval"
	SandboxDenied Outcome = "sandbox_denied"
	Failed        Outcome = "failed" // it could not be started
)

// Result is what became of a call.
type Result struct {
	Outcome    Outcome     `json:"outcome"`
	ExitCode   *int        `json:"exit_code"`
	Signal     *string     `json:"signal"` // such as SIGTERM
	DurationMS int64       `json:"duration_ms"`
	Stdout     Output      `json:"stdout"`
	Stderr     Output      `json:"stderr"`
	Shell      ShellUsed   `json:"shell"`
	Sandbox    SandboxUsed `json:"sandbox"`
	Reason     string      `json:"reason"` // for any outcome but exited: the cause and the next step
	Notes      []string    `json:"notes"`

	SignalNumber int `json:"-"` // of Signal, or 0
}

// Output is what a child wrote to one stream. A streamed one has only Bytes.
type Output struct {
	Text      string  `json:"text"`
	Bytes     int64   `json:"bytes"` // as written, before decoding and cutting
	Truncated bool    `json:"truncated"`
	SpillPath *string `json:"spill_path"` // the raw bytes, where Text does not hold them all

	Lost bool `json:"-"` // the writer failed, as on a full disk; a reader that merely left loses nothing
}

// ShellUsed names the interpreter that ran a script.
type ShellUsed struct {
	Dialect config.Dialect `json:"dialect"`
	Path    string         `json:"path"`
}

// SandboxUsed is the boundary that a call really ran within.
type SandboxUsed struct {
	Mode SandboxMode `json:"mode"`
}

// NotRun is the result of a call that started nothing.
func NotRun(outcome Outcome, reason string) Result {
	return Result{Outcome: outcome, Reason: reason, Sandbox: SandboxUsed{FullAccess}, Notes: []string{}}
}

// Failure is the result of a call that could not be started.
func Failure(err error) Result { return NotRun(Failed, err.Error()) }

// Succeeded reports whether the child exited with code 0.
func (r Result) Succeeded() bool {
	return r.Outcome == Exited && r.ExitCode != nil && *r.ExitCode == 0
}

// Ending says in a phrase how a call ended.
func (r Result) Ending() string {
	if r.Outcome == Exited && r.ExitCode != nil {
		return fmt.Sprintf("exit code %d", *r.ExitCode)
	}
	return r.Reason
}

// Logged returns what the journal keeps of the result.
func (r Result) Logged() journal.Outcome {
	return journal.Outcome{Status: string(r.Outcome), ExitCode: r.ExitCode, Reason: r.Reason}
}
