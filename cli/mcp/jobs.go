package mcp

import (
	"context"
	"fmt"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/internal/redact"
	"shellgate/launch"
)

const (
	jobKind = "job"

	// These count for each agent. Beyond the second, the oldest ended job is forgotten.
	maxRunningJobs = 16
	maxEndedJobs   = 32
)

type job struct {
	*launch.Job
	command string // its start, for lists
	timeout time.Duration
}

// jobStatus is a job's state, in DSH's words.
type jobStatus string

const (
	jobRunning   jobStatus = "running"
	jobCompleted jobStatus = "completed"
	jobKilled    jobStatus = "killed"
	jobFailed    jobStatus = "failed"
)

func statusOf(result launch.Result) jobStatus {
	switch result.Outcome {
	case launch.Running:
		return jobRunning
	case launch.Exited:
		return jobCompleted
	case launch.Killed, launch.TimedOut:
		return jobKilled
	default:
		return jobFailed
	}
}

// describeJob returns a job's status, with its exit code if it has one.
func describeJob(result launch.Result) string {
	if result.Outcome == launch.Exited && result.ExitCode != nil {
		return fmt.Sprintf("%s, exit code: %d", jobCompleted, *result.ExitCode)
	}
	return string(statusOf(result))
}

func (c *call) startJob(script launch.Script, options launch.Options) (*sdk.CallToolResult, error) {
	jobs := &c.server.jobs
	jobs.opening.Lock()
	defer jobs.opening.Unlock()
	var running, ended []entry[*job]
	for _, e := range jobs.of(c.host.Agent) {
		if e.item.Status().Outcome == launch.Running {
			running = append(running, e)
		} else {
			ended = append(ended, e)
		}
	}
	if len(running) >= maxRunningJobs {
		return nil, fmt.Errorf("%d jobs are running, which is the limit; wait for one, or end one with job_kill: %s", len(running), idsOf(running))
	}
	for _, old := range ended[:max(len(ended)-maxEndedJobs, 0)] {
		if err := jobs.closeOne(old.id); err != nil {
			return nil, err
		}
	}
	started, err := c.launcher.StartJob(c.server.lifetime, script, options)
	if err != nil {
		return nil, err
	}
	const mostShown = 100
	id := jobs.newID(jobKind)
	jobs.add(id, c.host.Agent, &job{started, redact.Printable(redact.Excerpt(script.Text, mostShown)), options.Timeout})
	return answer("started background job "+id, jobReport{JobID: id, Status: jobRunning, Result: started.Status()}), nil
}

// jobReport is a job's result so far. Its streams hold only what is new.
type jobReport struct {
	JobID  string    `json:"job_id"`
	Status jobStatus `json:"status"`
	launch.Result
}

type jobOutputArguments struct {
	JobID     string       `json:"job_id"`
	Wait      bool         `json:"wait,omitempty"`
	Until     waitGoal     `json:"until,omitempty" jsonschema:"what to wait for; default: end"`
	TimeoutMS milliseconds `json:"timeout_ms,omitempty" jsonschema:"how long to wait; the job goes on afterwards"`
}

func (c *call) jobOutput(ctx context.Context, arguments jobOutputArguments) (*sdk.CallToolResult, error) {
	found, err := c.server.jobs.find(jobKind, c.host.Agent, arguments.JobID)
	if err != nil {
		return nil, err
	}
	timeout, err := c.timeout(arguments.TimeoutMS, usualWait)
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	switch {
	case arguments.Until == untilOutput:
		found.AwaitOutput(waiting)
	case arguments.Wait, arguments.Until == untilEnd:
		found.AwaitEnd(waiting)
	}
	if ctx.Err() != nil { // the client will not read the answer, so the output stays for its next call
		return nil, errCancelled
	}
	return c.reportJob(arguments.JobID, found), nil
}

type jobKillArguments struct {
	JobID string `json:"job_id"`
}

func (c *call) jobKill(_ context.Context, arguments jobKillArguments) (*sdk.CallToolResult, error) {
	found, err := c.server.jobs.find(jobKind, c.host.Agent, arguments.JobID)
	if err != nil {
		return nil, err
	}
	found.Stop()
	return c.reportJob(arguments.JobID, found), nil
}

func (c *call) reportJob(id string, j *job) *sdk.CallToolResult {
	result := c.fit(j.Take())
	text := outputText(result, "(no new output)")
	text.markEnding(result, j.timeout)
	text.markSpills(result)
	text.markSignal(result.Signal)
	text.mark("status: %s", describeJob(result))
	return answer(text.String(), jobReport{JobID: id, Status: statusOf(result), Result: result})
}

type jobSummary struct {
	JobID    string    `json:"job_id"`
	Status   jobStatus `json:"status"`
	ExitCode *int      `json:"exit_code"`
	Command  string    `json:"command"`
}

func (c *call) jobList(context.Context, struct{}) (*sdk.CallToolResult, error) {
	list := struct {
		Jobs []jobSummary `json:"jobs"`
	}{[]jobSummary{}}
	var lines []string
	for _, e := range c.server.jobs.of(c.host.Agent) {
		result := e.item.Status()
		list.Jobs = append(list.Jobs, jobSummary{e.id, statusOf(result), result.ExitCode, e.item.command})
		lines = append(lines, fmt.Sprintf("%s [%s] %s", e.id, describeJob(result), e.item.command))
	}
	if len(lines) == 0 {
		return answer("(no jobs)", list), nil
	}
	return answer(strings.Join(lines, "\n"), list), nil
}
