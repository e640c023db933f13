package gitgate

import (
	"context"
	"errors"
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
	return d.selects(ctx, f.Repository, attribute+"="+name)
}

// steersDownloads reports whether the finding would redirect git-lfs, which
// connects by itself in the middle of a checkout.
func (d *driverUse) steersDownloads(ctx context.Context, f audit.Finding) bool {
	return f.Effect == audit.Redirects && f.Handling == audit.NeedsTrust && f.Triggers&audit.Transport != 0 &&
		d.call.triggers&audit.Checkout != 0 && d.approves("filter.lfs.*") && (f.Repository == d.survey.Main || d.call.recurses) &&
		d.selects(ctx, f.Repository, "filter=lfs")
}

// selects reports whether an attribute may choose the driver during the call.
func (d *driverUse) selects(ctx context.Context, repo *audit.Repository, selection string) bool {
	// What a fetch will bring cannot be known beforehand.
	incoming := d.call.triggers&(audit.Checkout|audit.Transport) == audit.Checkout|audit.Transport
	return incoming || repo.WorkTree == "" || d.selectedNow(ctx, repo, selection) ||
		d.call.triggers&(audit.Checkout|audit.Merge) != 0 && (d.selectedEver(ctx, repo, selection) || d.selectedUncommitted(ctx, repo, selection))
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
		"--no-patch", "--no-follow", "--no-textconv", "--no-ext-diff", "-S"+selection, "--ignore-missing", "FETCH_HEAD", "--", attributeFiles)
	return err != nil || commit != ""
}

const attributeFiles = ":(top,glob)**/.gitattributes"

// selectedUncommitted looks at the attributes that are in no commit. They may
// be for a path that only another commit has.
func (d *driverUse) selectedUncommitted(ctx context.Context, repo *audit.Repository, selection string) bool {
	_, err := d.survey.Query(ctx, repo, nil, "grep", "--quiet", "--untracked", "--no-recurse-submodules", "--fixed-strings", "-e", selection, "--", attributeFiles)
	if exit, failed := errors.AsType[*audit.ExitError](err); !failed || exit.Code != 1 {
		return true
	}
	return d.survey.AttributesMayHold(repo, selection)
}
