// Package audit reports what a repository's own state would make git do.
//
// Git itself reads the config; this package judges the keys and values by one
// table (see [Rules]), caches what was read, and remembers what the user has
// trusted. An audit that could not finish is never clean.
package audit

import (
	"context"
	"slices"
	"time"

	"shellgate/launch"
)

// DefaultTimeout bounds each git process that an audit starts.
const DefaultTimeout = 10 * time.Second

// Auditor audits repositories. It is safe for concurrent use.
type Auditor struct {
	Timeout time.Duration

	launcher *launch.Launcher
	configs  cache[snapshot]
	indexes  cache[nested]
	states   cache[stateListing]
}

// New returns an auditor that starts git through launcher.
func New(launcher *launch.Launcher) *Auditor {
	return &Auditor{
		Timeout: DefaultTimeout, launcher: launcher,
		configs: newCache((*snapshot).code), indexes: newCache((*nested).code), states: newCache[stateListing](nil),
	}
}

// Using returns an auditor for another launcher that shares this one's cache.
func (a *Auditor) Using(launcher *launch.Launcher) *Auditor {
	other := *a
	other.launcher = launcher
	return &other
}

// Request says what to audit.
type Request struct {
	Dir      string // any folder of the repository; empty for the working directory
	GitDir   string // as git's --git-dir
	WorkTree string // as git's --work-tree
	NoCache  bool
	ReadOnly bool // git will write nothing, so links among its refs and logs are not looked for
	Allow    []Allowance
	Sandbox  *launch.Sandbox // as in launch.Options

	memoryOnly bool
}

// Status is the outcome of an audit.
type Status string

// The statuses.
const (
	StatusClean         Status = "clean" // any findings are trusted or allowed
	StatusFindings      Status = "findings"
	StatusNotRepository Status = "not_a_repository"
	StatusFailed        Status = "failed"
)

// Report is the audit of one repository and of those that git reaches from it.
type Report struct {
	Path     string    `json:"path"`
	Status   Status    `json:"status"`
	Cached   bool      `json:"cached"`
	Reason   string    `json:"reason,omitzero"` // why the audit failed
	Findings []Finding `json:"findings"`
	Notes    []Finding `json:"notes"` // unknown keys; under the strict preset they are findings
}

func failedReport(path string, err error) *Report {
	return &Report{Path: path, Status: StatusFailed, Reason: Printable(err.Error()), Findings: []Finding{}, Notes: []Finding{}}
}

// Untrusted returns the findings that are neither trusted nor allowed.
func (r *Report) Untrusted() []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Trusted })
}

// Audit covers all that git would load from the repository at request.Dir.
func (a *Auditor) Audit(ctx context.Context, request Request) *Report {
	survey, err := a.Survey(ctx, request)
	if err == nil {
		err = survey.Extend(ctx, Everything)
	}
	if err != nil {
		dir, _ := a.folder(request.Dir) // Survey has had the same error
		return failedReport(dir, err)
	}
	report := &Report{Path: survey.Dir, Cached: survey.cached, Findings: []Finding{}, Notes: []Finding{}}
	if survey.Main.GitDir == "" {
		report.Status = StatusNotRepository
		return report
	}
	report.Path, report.Status = survey.Main.Root(), StatusClean
	for _, finding := range survey.Findings() {
		if finding.Effect == Unknown && !a.launcher.Settings.Strict() {
			report.Notes = append(report.Notes, finding)
		} else {
			report.Findings = append(report.Findings, finding)
		}
	}
	if len(report.Untrusted()) > 0 {
		report.Status = StatusFindings
	}
	return report
}
