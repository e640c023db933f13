package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fatih/color"

	"shellgate/audit"
	"shellgate/internal/redact"
)

type auditCmd struct {
	Recursive bool     `short:"r" help:"Audit every repository under each folder."`
	NoCache   bool     `help:"Ask git again, whatever is cached."`
	Allow     []string `sep:"none" placeholder:"KEY[=VALUE]" help:"Accept this finding; may be repeated."`
	JSON      bool     `xor:"format" help:"Print JSON."`
	SARIF     bool     `xor:"format" name:"sarif" help:"Print SARIF 2.1.0, for code scanning."`
	Dirs      []string `arg:"" optional:"" sep:"none" name:"dir" help:"Folders to audit (default: this one)."`
}

type auditResult struct {
	Repositories []*audit.Report `json:"repositories"`
}

// Run exits with 1 for an untrusted finding, and with 2 if a folder could not be audited.
func (c *auditCmd) Run(a *app) error {
	launcher, err := a.launcher()
	if err != nil {
		return err
	}
	ctx, auditor := a.interruptible(), audit.New(launcher)
	if len(c.Dirs) == 0 {
		c.Dirs = []string{"."}
	}
	var reports []*audit.Report
	for _, dir := range c.Dirs {
		reports = append(reports, c.audit(ctx, a, auditor, launcher.Machine.NativePath(dir))...)
	}
	switch {
	case c.JSON:
		err = printJSON(a, auditResult{reports})
	case c.SARIF:
		err = printJSON(a, newSARIF(reports, audit.RealPath(launcher.Machine.Dir)))
	default:
		c.print(a, reports)
	}
	if err != nil {
		return err
	}
	switch count := countStatuses(reports); {
	case count[audit.StatusFailed] > 0:
		return exitNoVerdict
	case count[audit.StatusFindings] > 0:
		return exitFinding
	}
	return nil
}

func (c *auditCmd) audit(ctx context.Context, a *app, auditor *audit.Auditor, dir string) []*audit.Report {
	request := audit.Request{Dir: dir, NoCache: c.NoCache}
	for _, allowance := range c.Allow {
		request.Allow = append(request.Allow, audit.Allowance(allowance))
	}
	if !c.Recursive {
		return []*audit.Report{auditor.Audit(ctx, request)}
	}
	if !isTerminal(a.stderr) {
		return auditor.Scan(ctx, request, nil)
	}
	const width = 60
	defer fmt.Fprintf(a.stderr, "\r%*s\r", width, "")
	return auditor.Scan(ctx, request, func(done int, report *audit.Report) {
		fmt.Fprintf(a.stderr, "\r%-*.*s", width, width, fmt.Sprintf("audited %d: %s", done, redact.Printable(filepath.Base(report.Path))))
	})
}

func countStatuses(reports []*audit.Report) map[audit.Status]int {
	count := map[audit.Status]int{}
	for _, report := range reports {
		count[report.Status]++
	}
	return count
}

func (c *auditCmd) print(a *app, reports []*audit.Report) {
	for _, report := range reports {
		if c.Recursive && len(reports) > 1 && report.Status == audit.StatusClean {
			continue
		}
		a.printf("%s: %s\n", a.paint(redact.Printable(report.Path), color.Bold), describeStatus(a, report))
		for _, finding := range report.Findings {
			printFinding(a, report.Path, finding)
		}
		for _, note := range report.Notes {
			a.printf("  note: %s is a key that shellgate does not know (%s)\n",
				redact.Printable(note.Key), shortPath(report.Path, note.Origin))
		}
	}
	count := countStatuses(reports)
	if len(reports) > 1 {
		a.printf("\n%d audited: %d clean, %d with findings, %d failed\n", len(reports)-count[audit.StatusNotRepository],
			count[audit.StatusClean], count[audit.StatusFindings], count[audit.StatusFailed])
	}
	if count[audit.StatusFindings] > 0 {
		a.printf("\n`shellgate git` keeps these from taking effect. Remove them, or approve them with `shellgate trust`.\n")
	}
}

func describeStatus(a *app, report *audit.Report) string {
	switch report.Status {
	case audit.StatusFailed:
		return a.paint("failed", color.FgRed) + ": " + report.Reason
	case audit.StatusNotRepository:
		return "not a repository"
	case audit.StatusFindings:
		return a.paint(countFindings(len(report.Untrusted())), color.FgYellow)
	default:
		return a.paint("clean", color.FgGreen)
	}
}

func countFindings(n int) string {
	if n == 1 {
		return "1 finding"
	}
	return fmt.Sprintf("%d findings", n)
}

func printFinding(a *app, root string, finding audit.Finding) {
	title, state := finding.Key+" = "+finding.Value, string(finding.Handling)
	if finding.Rule == audit.RuleHookFile {
		title = finding.Key
	}
	if finding.Trusted {
		state = a.paint("trusted", color.FgGreen)
	}
	where := shortPath(root, finding.Origin)
	if finding.Dormant {
		where += ", an include that is not in force now"
	}
	a.printf("  %s\n      %s; %s; in %s\n", a.paint(redact.Printable(title), color.FgCyan), finding.Effect, state, where)
}

// shortPath names a file from the repository's top, if it is inside.
func shortPath(root, path string) string {
	return redact.Printable(strings.TrimPrefix(path, root+string(filepath.Separator)))
}
