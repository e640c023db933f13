package verify

import (
	"cmp"
	"io"
	"strings"

	"shellgate/audit"
	"shellgate/audit/gitgate"
	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/launch"
)

// This file starts programs as shellgate's commands do, on the lab's own settings.

func (l *lab) launcher() *launch.Launcher {
	return &launch.Launcher{Settings: l.settings, Machine: discover.This(l.env, l.dir)}
}

// gatedGit is `shellgate git`.
func (l *lab) gatedGit(args ...string) result {
	return l.withOutput(func(stdout io.Writer) result {
		options := launch.Options{Stdout: stdout}
		if l.input != "" {
			options.Stdin = strings.NewReader(l.input)
		}
		request := gitgate.Request{Args: args, Dir: l.dir, Approved: l.approved}
		return resultOf(gitgate.New(l.launcher()).Run(l.ctx, request, options))
	})
}

// audit is `shellgate audit`. Each call starts with an empty memory, as a new process does.
func (l *lab) audit() *audit.Report {
	return audit.New(l.launcher()).Audit(l.ctx, audit.Request{Dir: l.dir})
}

// run is `shellgate run`.
func (l *lab) run(dialect config.Dialect, script string, options launch.Options) result {
	return resultOf(l.launcher().Run(l.ctx, launch.Script{Dialect: dialect, Text: script}, options))
}

func resultOf(r launch.Result) result {
	converted := result{stdout: r.Stdout.Text, stderr: r.Stderr.Text, reason: cmp.Or(r.Reason, string(r.Outcome))}
	switch {
	case r.Outcome == launch.Exited && r.ExitCode != nil:
		converted.ending, converted.code = exited, *r.ExitCode
	case r.Outcome == launch.Refused, r.Outcome == launch.NeedsApproval:
		converted.ending = declined
	}
	return converted
}
