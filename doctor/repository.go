package doctor

import (
	"context"

	"shellgate/audit"
)

func (d *Doctor) checkRepository(ctx context.Context) Result {
	if _, err := d.machine.Git(d.settings.Shell); err != nil {
		return skip("there is no git to audit it with")
	}
	auditor := audit.New(d.launcher)
	auditor.Timeout = d.options.Timeout
	report := auditor.Audit(ctx, audit.Request{NoCache: true})
	path := d.quote(report.Path)
	switch report.Status {
	case audit.StatusNotRepository:
		return skip("%s is not in a git repository", d.machine.Dir)
	case audit.StatusClean:
		if trusted := len(report.Findings); trusted > 0 {
			return ok("%s has %s, which you trust", report.Path, count(trusted, "finding", "findings"))
		}
		return ok("nothing in %s makes git run a program", report.Path)
	case audit.StatusFindings:
		untrusted := report.Untrusted()
		result := warn("%s has %s that would steer plain git", report.Path, count(len(untrusted), "finding", "findings"))
		for _, finding := range untrusted {
			result = result.withDetails(finding.String())
		}
		return result.withFix("# see what each does, and remove it or, if it is yours, trust it:", "shellgate audit "+path, "shellgate trust "+path)
	default:
		return fail("could not audit %s, so git calls there are refused", report.Path).
			withDetails(report.Reason).withFix("# mend that, and then:", "shellgate audit "+path)
	}
}
