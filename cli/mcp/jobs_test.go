package mcp_test

import (
	"fmt"
	"strings"
	"testing"

	"shellgate/internal/testprog"
	"shellgate/launch"
)

func (s *session) startJob(command string) (id string) {
	s.t.Helper()
	r := s.must("run", args{"command": command, "background": true})
	equal(s.t, "the text", r.text, "started background job "+r.JobID)
	return r.JobID
}

func (s *session) awaitJob(id, until string) reply {
	s.t.Helper()
	return s.must("job_output", args{"job_id": id, "until": until, "timeout_ms": testprog.Patience.Milliseconds()})
}

func TestJobOutputComesInPieces(t *testing.T) {
	s := connect(t, setup{settings: "[run]\ntimeout = '1ms'"})
	equal(t, "the list", s.must("job_list", nil).text, "(no jobs)")
	id := s.startJob(`printf 'one\n\xe4'; ` + awaitFile("go") + `; printf '\xb8\xad\n'; echo err >&2; exit 4`)

	equal(t, "the first piece", s.awaitJob(id, "output").text, "one\n[status: running]")
	equal(t, "a look", s.must("job_output", args{"job_id": id}).text, "(no new output)\n[status: running]")
	equal(t, "a short wait", s.must("job_output", args{"job_id": id, "wait": true, "timeout_ms": 20}).Status, "running")
	contains(t, s.must("job_list", nil).text, id+" [running] printf")

	writeFile(t, s.path("go"), "")
	last := s.awaitJob(id, "end")
	equal(t, "the rest", last.text, "中\n[stderr]\nerr\n[status: completed, exit code: 4]")
	equal(t, "the exit code", *last.ExitCode, 4)
	equal(t, "a look after the end", s.awaitJob(id, "output").text, "(no new output)\n[status: completed, exit code: 4]")
	equal(t, "a kill after the end", s.must("job_kill", args{"job_id": id}).Status, "completed")
}

func TestJobOutputIsDecodedAndBounded(t *testing.T) {
	s := connect(t, setup{})
	id := s.must("run", args{"command": testprog.Bash(t, "hex", "d6d0cec4"), "encoding": "gbk", "background": true}).JobID
	equal(t, "gbk", s.awaitJob(id, "end").Stdout.Text, "中文")

	r := s.awaitJob(s.startJob(testprog.Bash(t, "flood", "3000000")), "end")
	equal(t, "whether the text fits", len(r.text) < 50000, true)
	equal(t, "the spill file's size", len(readFile(t, *r.Stdout.SpillPath)), 3000000)
}

func TestJobEndsByKillOrTimeout(t *testing.T) {
	s := connect(t, setup{settings: "[run]\ngrace = '100ms'"})
	sleeper, awaitPid := s.sleeper("job")
	id := s.startJob("echo last words; " + sleeper + " & wait")
	pid := awaitPid()
	killed := s.must("job_kill", args{"job_id": id})
	contains(t, killed.text, "last words\n", "[status: killed]")
	awaitEnd(t, "the job's child", pid)

	id = s.must("run", args{"command": sleeper, "background": true, "timeout_ms": 50}).JobID
	timedOut := s.awaitJob(id, "end")
	equal(t, "the outcome", timedOut.Outcome, launch.TimedOut)
	contains(t, timedOut.text, "[timed out after 50ms]", "[status: killed]")
	equal(t, "a job that a signal ends", s.awaitJob(s.startJob("kill -KILL $$"), "end").text, "(no new output)\n[killed by signal: SIGKILL]\n[status: killed]")
}

func TestJobsHaveALimit(t *testing.T) {
	const limit = 16
	s := connect(t, setup{settings: "[run]\ngrace = '100ms'"})
	contains(t, s.description("run"), fmt.Sprintf("up to %d jobs", limit))
	sleeper, _ := s.sleeper("any")
	var id string
	for range limit {
		id = s.startJob(sleeper)
	}
	refused := s.call("run", args{"command": sleeper, "background": true})
	equal(t, "isError", refused.isError, true)
	contains(t, refused.text, "limit", "job_kill", id)
	equal(t, "a foreground call", s.run("echo ok").text, "ok\n")

	s.must("job_kill", args{"job_id": id})
	s.startJob(sleeper)
	equal(t, "the running jobs", strings.Count(s.must("job_list", nil).text, "[running]"), limit)
}
