package doctor

import (
	"fmt"
	"slices"
	"strings"

	"shellgate/internal/redact"
	"shellgate/launch"
)

// Status is the verdict of a check.
type Status string

// The statuses.
const (
	StatusOK   Status = "ok"
	StatusWarn Status = "warn" // calls work, but something may surprise
	StatusFail Status = "fail" // calls fail or give wrong results
	StatusSkip Status = "skip" // the check does not apply
)

// Result is what a check found. Its text holds no secret and no terminal escape.
type Result struct {
	ID         string   `json:"id"`
	Status     Status   `json:"status"`
	Message    string   `json:"message"`
	Details    []string `json:"details"` // the evidence, and the cause of a problem
	Fix        string   `json:"fix"`     // commands, one a line; a line that starts with # is advice
	DurationMS int64    `json:"duration_ms"`
}

// IsProblem reports whether the check failed or warned.
func (r Result) IsProblem() bool { return r.Status == StatusFail || r.Status == StatusWarn }

func ok(format string, args ...any) Result   { return newResult(StatusOK, format, args...) }
func warn(format string, args ...any) Result { return newResult(StatusWarn, format, args...) }
func fail(format string, args ...any) Result { return newResult(StatusFail, format, args...) }
func skip(format string, args ...any) Result { return newResult(StatusSkip, format, args...) }

// newResult keeps the message to one line: further lines of an error become details.
func newResult(status Status, format string, args ...any) Result {
	message, rest, _ := strings.Cut(fmt.Sprintf(format, args...), "\n")
	return Result{Status: status, Message: message}.withDetails(firstLines(rest)...)
}

func (r Result) withDetails(lines ...string) Result {
	r.Details = slices.Concat(r.Details, lines)
	return r
}

func (r Result) withFix(lines ...string) Result {
	r.Fix = strings.TrimSpace(r.Fix + "\n" + strings.Join(lines, "\n"))
	return r
}

// orProblems returns r if there are no problems, and else all of them as one result.
func (r Result) orProblems(problems ...Result) Result {
	if len(problems) == 0 {
		return r
	}
	all := problems[0]
	for _, problem := range problems[1:] {
		if problem.Status == StatusFail {
			all.Status = StatusFail
		}
		all.Message += "; " + problem.Message
		all = all.withDetails(problem.Details...).withFix(problem.Fix)
	}
	return all.withDetails(r.Details...)
}

func (r Result) redacted() Result {
	safe := func(lines ...string) []string {
		safe := make([]string, len(lines))
		for i, line := range lines {
			safe[i] = redact.Printable(redact.Secrets(line))
		}
		return safe
	}
	r.Message, r.Details = safe(r.Message)[0], safe(r.Details...)
	r.Fix = strings.Join(safe(strings.Split(r.Fix, "\n")...), "\n")
	return r
}

// firstLines returns as much of a program's output as a report has room for.
func firstLines(text string) []string {
	const mostLines, longestLine = 12, 300
	var lines []string
	for line := range strings.Lines(redact.Secrets(text)) {
		if line = strings.TrimSpace(line); line != "" && len(lines) < mostLines {
			lines = append(lines, redact.Excerpt(line, longestLine))
		}
	}
	return lines
}

// evidence describes a call that did not go as it should.
func evidence(call launch.Result) []string {
	return append([]string{call.Ending()}, firstLines(call.Stderr.Text)...)
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
