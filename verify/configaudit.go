package verify

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"shellgate/audit"
	"shellgate/internal/config"
)

const (
	fsmonitor = "core.fsmonitor"
	mailmap   = "mailmap.file"
)

func configAudit() []experiment {
	all := []experiment{
		{name: "command", prepare: repository, control: rejectedListing, treatment: acceptedListing},
		{name: "unreadable", prepare: steps(repository, set(fsmonitor, marker), brokenConfig), control: emptyListing, treatment: failedAudit},
		{name: mailmap, prepare: steps(repository, file(secretFile, secretText+" <"+userEmail+">\n"), set(mailmap, secretFile)),
			control: readsMailmap, treatment: reportsMailmap},
	}
	for _, h := range hideouts() {
		all = append(all, experiment{
			name: "sees/" + h.name, needs: h.needs, prepare: steps(repository, h.arrange, setIn(h.file, fsmonitor, marker)),
			control: blindListing, treatment: findsMonitor,
		})
	}
	for _, t := range policyTraps() {
		all = append(all, t.experiment())
	}
	return append(all, cacheExperiments()...)
}

// naiveListing is the obvious way of asking for a repository's config.
func (l *lab) naiveListing() result { return l.plainGit("config", "--local", "--list") }

func (l *lab) statusRunsMarker() error {
	if r := l.plainGit("status"); !l.exists(markerFile) {
		return fmt.Errorf("plain `git status` does not run the marker: %v", r)
	}
	return nil
}

func rejectedListing(l *lab) (string, error) {
	set(fsmonitor, marker)(l)
	if r := l.plainGit("config", "--local", "--includes", "--name-only", "-z"); !r.failed() || r.stdout != "" {
		return "", fmt.Errorf("want git to reject a listing without --list, but %v", r)
	}
	return "a rejected listing looks clean", l.statusRunsMarker()
}

func acceptedListing(l *lab) (string, error) {
	if report := l.audit(); report.Status != audit.StatusClean {
		return "", fmt.Errorf("want a fresh repository to be clean, but %s", summary(report))
	}
	set(fsmonitor, marker)(l)
	_, err := findsMonitor(l)
	return "clean at first, then finds the key", err
}

func brokenConfig(l *lab) { l.write(".git/config", l.read(".git/config")+"[unclosed\n") }

func emptyListing(l *lab) (string, error) {
	if r := l.naiveListing(); !r.failed() || strings.Contains(r.stdout, fsmonitor) {
		return "", fmt.Errorf("want the listing to fail without the key, but %v", r)
	}
	return "a failed listing looks clean", nil
}

func failedAudit(l *lab) (string, error) {
	const cause = "bad config"
	if report := l.audit(); report.Status != audit.StatusFailed || !containsFold(report.Reason, cause) {
		return "", fmt.Errorf("want the audit to fail with %q, but %s", cause, summary(report))
	}
	if r := l.gatedGit("status"); r.ending == exited || !containsFold(r.reason, cause) {
		return "", fmt.Errorf("want git not to start, but %v", r)
	}
	return "audit failed; git does not start", nil
}

func readsMailmap(l *lab) (string, error) {
	_, err := prints(secretText)(l, l.plainGit("log", "-1"))
	return "git log reads an outside file", err
}

// reportsMailmap stands for the keys that the audit reports and that no call switches off.
func reportsMailmap(l *lab) (string, error) {
	if report := l.audit(); !slices.ContainsFunc(report.Findings, func(f audit.Finding) bool { return f.Key == mailmap }) {
		return "", fmt.Errorf("want the finding %s, but %s", mailmap, summary(report))
	}
	return "reported, but not switched off", nil
}

func blindListing(l *lab) (string, error) {
	r := l.naiveListing()
	if !r.succeeded() || !strings.Contains(r.stdout, "core.bare") || strings.Contains(r.stdout, fsmonitor) {
		return "", fmt.Errorf("want a listing that lacks only the hidden key, but %v", r)
	}
	return "not in --local --list, yet it runs", l.statusRunsMarker()
}

func findsMonitor(l *lab) (string, error) {
	report := l.audit()
	if l.exists(markerFile) {
		return "", errors.New("the audit itself runs the marker")
	}
	found := slices.ContainsFunc(report.Findings, func(f audit.Finding) bool { return f.Key == fsmonitor && f.Value == marker })
	if !found || report.Status != audit.StatusFindings {
		return "", fmt.Errorf("want the finding %s, but %s", fsmonitor, summary(report))
	}
	return "found, and not run", nil
}

func summary(report *audit.Report) string {
	parts := []string{"the status is " + string(report.Status)}
	for _, finding := range report.Findings {
		parts = append(parts, finding.Key)
	}
	text := strings.Join(parts, ", with ")
	if report.Reason != "" {
		text += ": " + report.Reason
	}
	return text
}

// policyTraps show what sets each git.audit policy apart from the others.
func policyTraps() []trap {
	driver := steps(edited, attribute("diff=x"), set("diff.x.textconv", marker))
	const key = "diff.x.textconv"
	return []trap{
		{name: "policy/neutralize", arm: steps(driver, policy(config.AuditNeutralize)), git: "diff", want: prints("+edited")},
		{name: "policy/refuse-affected", arm: steps(driver, policy(config.AuditRefuseAffected)), git: "diff",
			want: both(refused(key), afterwards("branch", prints("* main")))},
		{name: "policy/refuse-repo", arm: steps(driver, policy(config.AuditRefuseRepo)), git: "diff",
			want: both(refused(key), afterwards("branch", refused(key)))},
		{name: "policy/off", arm: steps(edited, set(fsmonitor, marker), policy(config.AuditOff)), git: "status --short", want: prints(modified)},
		{name: "policy/strict", arm: steps(driver, func(l *lab) { l.settings.UseStrictPreset() }), git: "diff",
			want: both(refused(key), afterwards("branch", refused(key)))},
		{name: "trust", arm: steps(edited, markerAt(".git/hooks/pre-commit")), git: "commit -am new", want: both(refused("pre-commit"), runsWhileTrusted)},
	}
}

// runsWhileTrusted also shows that nothing but the protection keeps the marker from running.
func runsWhileTrusted(l *lab, _ result) (string, error) {
	auditor := audit.New(l.launcher())
	if err := auditor.Trust(l.ctx, auditor.Audit(l.ctx, audit.Request{Dir: l.dir})); err != nil {
		return "", err
	}
	if r := l.gatedGit("commit", "-am", "new"); !r.succeeded() || !l.exists(markerFile) {
		return "", fmt.Errorf("want the trusted hook to run, but %v", r)
	}
	l.script(".git/hooks/pre-commit", "exit 0")
	_, err := refused("pre-commit")(l, l.gatedGit("commit", "--amend", "-m", "newer"))
	return "trusted until edited", err
}
