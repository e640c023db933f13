package gitgate

import (
	"context"
	"slices"
	"strings"

	"shellgate/audit"
)

// driverUse finds out whether a call needs an untrusted filter or merge
// driver. One that no attribute selects can be switched off with no change to
// the result. When in doubt, it is needed.
type driverUse struct {
	*plan
	selected map[*audit.Repository]map[string]bool // such as filter=crypt
}

func (d *driverUse) needs(ctx context.Context, f audit.Finding) bool {
	if f.Rule != audit.RuleFilter && f.Rule != audit.RuleMergeDriver {
		return true
	}
	if d.approved.Value("", f.Entry.Key) != "" {
		return false // the user's own definition takes its place
	}
	name, attribute := f.Entry.Key.Subsection(), "filter"
	if f.Rule == audit.RuleMergeDriver {
		attribute = "merge"
		byConfig := slices.ContainsFunc(slices.Concat(f.Repository.Config, d.call.config), func(e audit.Entry) bool {
			return e.Value == name && e.Key.Matches("merge.default merge.*.recursive")
		})
		if byConfig {
			return true
		}
	}
	// What a fetch will bring cannot be known beforehand.
	incoming := d.call.triggers&(audit.Checkout|audit.Transport) == audit.Checkout|audit.Transport
	return incoming || f.Repository.WorkTree == "" ||
		d.selectedNow(ctx, f.Repository, attribute+"="+name) ||
		d.call.triggers&(audit.Checkout|audit.Merge) != 0 && d.selectedEver(ctx, f.Repository, attribute+"="+name)
}

func (d *driverUse) selectedNow(ctx context.Context, repo *audit.Repository, selection string) bool {
	if selected, asked := d.selected[repo]; asked {
		return selected[selection]
	}
	paths, err := d.survey.Query(ctx, repo, nil, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return true
	}
	attributes, err := d.survey.Query(ctx, repo, strings.NewReader(paths), "check-attr", "-z", "--stdin", "filter", "merge")
	if err != nil {
		return true
	}
	selected := map[string]bool{}
	for record := range slices.Chunk(strings.Split(attributes, "\x00"), 3) {
		if len(record) == 3 {
			selected[record[1]+"="+record[2]] = true
		}
	}
	if d.selected == nil {
		d.selected = map[*audit.Repository]map[string]bool{}
	}
	d.selected[repo] = selected
	return selected[selection]
}

// selectedEver looks through history, since another commit brings its own attributes.
func (d *driverUse) selectedEver(ctx context.Context, repo *audit.Repository, selection string) bool {
	commit, err := d.survey.Query(ctx, repo, nil, "log", "--all", "--reflog", "--full-history", "--max-count=1", "--format=%H",
		"--no-patch", "--no-follow", "--no-textconv", "--no-ext-diff", "-S"+selection, "--", ":(top,glob)**/.gitattributes")
	return err != nil || commit != ""
}
