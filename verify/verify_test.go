package verify

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"shellgate/audit"
	"shellgate/internal/config"
	"shellgate/internal/environ"
	"shellgate/internal/testprog"
)

// TestProtections runs every experiment. It is also the test of each row of the key table.
func TestProtections(t *testing.T) {
	opts := options(t)
	home := opts.Machine.Home()
	// Were any of these to reach a lab, git would fail there or write to the user's home.
	opts.Machine.Env = opts.Machine.Env.WithEntries("GIT_DIR="+filepath.Join(home, "repo"), "GIT_TRACE="+filepath.Join(home, "trace"),
		"GIT_CONFIG_GLOBAL="+filepath.Join(home, "config"), "XDG_CACHE_HOME="+home)
	opts.Settings.Paths = config.PathsIn(home)
	opts.Settings.Git.Audit = config.AuditOff

	report := mustRun(t, opts)
	for _, check := range report.Checks {
		t.Run(check.String(), func(t *testing.T) {
			if check.Status == Skip {
				if strings.HasSuffix(check.Reason, "git-lfs") || strings.HasSuffix(check.Reason, "pwsh") {
					testprog.Missing(t, check.Reason)
				}
				t.Skip(check.Reason)
			}
			if check.Status != Pass || check.Control == "" || check.Treatment == "" {
				t.Errorf("%s: %s", check.Status, check.Reason)
			}
		})
	}
	for _, program := range report.Programs {
		if !strings.Contains(program.Version, ".") {
			t.Errorf("the version of %s is %q", program.Name, program.Version)
		}
	}
	wantEmpty(t, home)
	wantEmpty(t, opts.Machine.Dir)
	wantEmpty(t, opts.Machine.Env.Get("TMPDIR"))
}

func wantEmpty(t *testing.T, dir string) {
	t.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("%s holds %v (%v), want nothing", dir, entries, err)
	}
}

// A row counts as covered if an experiment is named after it and the audit reports that row in the armed repository.
func TestEveryTableRowHasAnExperiment(t *testing.T) {
	s := mustOpenSite(t)
	for _, rule := range audit.Rules() {
		if rule.ID == "fsmonitor.socketdir" {
			continue // git's daemon reads it only for a repository on a network drive
		}
		t.Run(rule.ID, func(t *testing.T) {
			var lacking string
			for _, e := range experiments() {
				if subject, _, _ := strings.Cut(e.name, "/"); subject != rule.ID && !audit.ParseKey(subject).Matches(rule.Keys) {
					continue
				}
				if reason := e.lacking(s); reason != "" {
					lacking = reason
				} else if reports(t, s, e, rule) {
					return
				}
			}
			if lacking != "" {
				t.Skip(lacking)
			}
			t.Error("no trap sets this row off: add one to driver-hardening")
		})
	}
}

func reports(t *testing.T, s *site, e experiment, rule audit.Rule) bool {
	t.Helper()
	l := newLab(bounded(t), s, filepath.Join(s.root, rand.Text()))
	defer l.close()
	if e.prepare(l); l.err != nil {
		t.Fatal(l.err)
	}
	return slices.ContainsFunc(l.audit().Findings, func(f audit.Finding) bool { return f.Rule == rule.ID })
}

func TestNamesAreUniqueAndSafeInAShell(t *testing.T) {
	seen := map[string]bool{}
	for _, e := range experiments() {
		folder := strings.ToLower(e.folder())
		if seen[folder] || strings.ContainsAny(e.name, " *?<>|:\\\"'$&") {
			t.Errorf("the name %s is taken, or needs quoting", e.id())
		}
		seen[folder] = true
	}
}

func TestStatusOfAnExperiment(t *testing.T) {
	holds := func(*lab) (string, error) { return "seen", nil }
	breaks := func(*lab) (string, error) { return "", errors.New("cause") }
	badFixture := func(l *lab) (string, error) {
		l.ok(errors.New("cause"))
		return "seen", nil
	}
	s := mustOpenSite(t)
	for _, tt := range []struct {
		experiment
		want Status
	}{
		{experiment{name: "both hold", control: holds, treatment: holds}, Pass},
		{experiment{name: "no harm in the control", control: breaks, treatment: holds}, Inconclusive},
		{experiment{name: "harm in the treatment", control: holds, treatment: breaks}, Fail},
		{experiment{name: "bad fixture in the control", control: badFixture, treatment: holds}, Inconclusive},
		{experiment{name: "bad fixture in the treatment", control: holds, treatment: badFixture}, Inconclusive},
		{experiment{name: "lacking", needs: []need{func(*site) string { return "cause" }}, control: holds, treatment: holds}, Skip},
	} {
		check := tt.perform(bounded(t), s)
		if check.Status != tt.want || strings.Contains(check.Reason, "cause") == (tt.want == Pass) {
			t.Errorf("%s: got %s (%s), want %s", tt.name, check.Status, check.Reason, tt.want)
		}
	}
}

func TestVerdict(t *testing.T) {
	for _, tt := range []struct {
		statuses []Status
		want     Status
	}{
		{[]Status{Pass, Skip}, Pass},
		{[]Status{Pass, Inconclusive}, Inconclusive},
		{[]Status{Pass, Inconclusive, Fail}, Fail},
		{[]Status{Skip, Skip}, Inconclusive},
		{nil, Inconclusive},
	} {
		var checks []Check
		for _, status := range tt.statuses {
			checks = append(checks, Check{Status: status})
		}
		if got := verdict(checks); got != tt.want {
			t.Errorf("the verdict on %v is %s, want %s", tt.statuses, got, tt.want)
		}
	}
}

func TestInterruptedRunLeavesNothing(t *testing.T) {
	opts := options(t, "driver-hardening", "process-tree")
	fixtures := filepath.Join(opts.Machine.Temp(), "shellgate-verify-*")
	others, _ := filepath.Glob(fixtures) // the pattern is valid
	var during []string
	ctx, interrupt := context.WithCancel(bounded(t))
	opts.Progress = func(done, _ int, _ Check) {
		if done == 3 {
			during, _ = filepath.Glob(fixtures)
			interrupt()
		}
	}
	if report, err := Run(ctx, opts); !errors.Is(err, context.Canceled) || report != nil {
		t.Fatalf("got %v and the error %v, want no report", report, err)
	}
	// On Windows the temp folder is shared, so only a folder that came and went is known to be this run's.
	if !slices.ContainsFunc(during, func(dir string) bool {
		_, err := os.Stat(dir)
		return !slices.Contains(others, dir) && os.IsNotExist(err)
	}) {
		t.Errorf("the fixtures in %v are still there", during)
	}
}

func TestWeakenings(t *testing.T) {
	home := "SHELLGATE_HOME=" + t.TempDir()
	for entry, want := range map[string]string{
		"SHELLGATE_PRESET=strict":                 "",
		"SHELLGATE_GIT_AUDIT=refuse-repo":         "",
		"SHELLGATE_DISABLED=1":                    "SHELLGATE_DISABLED",
		"SHELLGATE_ENABLED=false":                 "enabled = false",
		"SHELLGATE_GIT_AUDIT=off":                 `git.audit = "off"`,
		"SHELLGATE_GIT_PUSH=allow":                `git.push = "allow"`,
		"SHELLGATE_GIT_DESTRUCTIVE=allow":         `git.destructive = "allow"`,
		"SHELLGATE_GIT_SCOPE=unrestricted":        `git.scope = "unrestricted"`,
		"SHELLGATE_GUARD_NATIVE_GIT=allow":        `guard.native_git = "allow"`,
		"SHELLGATE_SANDBOX_GIT_POLICY=unconfined": `sandbox.git_policy = "unconfined"`,
		"SHELLGATE_GUARD_SCRIPTS=false":           "guard.scripts = false",
	} {
		env := environ.New([]string{home, entry})
		settings, err := config.Load(env)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, weakening := range weakenings(settings, env) {
			got = append(got, weakening.Setting)
		}
		if strings.Join(got, ",") != want {
			t.Errorf("with %s: got %q, want %q", entry, got, want)
		}
	}
}
