package verify

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	sabotageVariable = "SABOTAGE"
	realGitVariable  = "SABOTAGE_REAL_GIT"
)

// sabotagedGit is the main function of a git that misbehaves as the environment says.
func sabotagedGit(args []string) (int, error) {
	pinned := os.Getenv("GIT_ALLOW_PROTOCOL")+os.Getenv("GIT_CONFIG_KEY_1") != ""
	audited := slices.Contains(args, "config") || slices.Contains(args, "rev-parse") || slices.Contains(args, "ls-files")
	env := os.Environ()
	switch os.Getenv(sabotageVariable) {
	case "does nothing":
		return 0, nil
	case "always fails":
		return 0, errors.New("fatal: out of order")
	case "does nothing when pinned":
		if pinned && !audited {
			return 0, nil
		}
	case "fails when pinned":
		if pinned && !audited {
			return 0, errors.New("fatal: out of order")
		}
	case "drops the pins":
		env = slices.DeleteFunc(env, func(entry string) bool {
			return strings.HasPrefix(entry, "GIT_") && !strings.HasPrefix(entry, "GIT_CONFIG_NOSYSTEM=")
		})
		args = slices.DeleteFunc(args, func(arg string) bool { return arg == "--no-ext-diff" || arg == "--no-textconv" })
	}
	git := exec.Command(os.Getenv(realGitVariable), args...)
	git.Env, git.Stdin, git.Stdout, git.Stderr = env, os.Stdin, os.Stdout, os.Stderr
	if err := git.Run(); git.ProcessState == nil {
		return 0, err
	}
	return git.ProcessState.ExitCode(), nil
}

// fakeGitFolder returns a folder in which git is this test binary.
func fakeGitFolder(t *testing.T) string {
	t.Helper()
	self, dir := options(t).Executable, t.TempDir()
	name := "git"
	if filepath.Ext(self) == ".exe" {
		name += ".exe"
	}
	image, err := os.ReadFile(self)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name), image, 0o700)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestSabotagedGitNeverPasses(t *testing.T) {
	needGit := []Selector{"config-audit", "driver-hardening", "nul-device/hooks", "guard/bash", "proxy"}
	// These end with git's own output, so they need a git that works when it is hardened.
	finishing := []Selector{"driver-hardening/core.fsmonitor/status", "driver-hardening/diff.external/path", "driver-hardening/core.gitProxy/unaudited"}
	folder := fakeGitFolder(t)
	for _, tt := range []struct {
		sabotage string
		checks   []Selector
		want     Status
		reason   string
	}{
		{"none", finishing, Pass, ""},
		{"does nothing", needGit, Inconclusive, "reports success but makes no repository"},
		{"always fails", needGit, Inconclusive, "out of order"},
		{"does nothing when pinned", finishing, Fail, "want success and the output"},
		{"fails when pinned", finishing, Fail, "out of order"},
		{"drops the pins", finishing, Fail, "runs the marker"},
	} {
		t.Run(tt.sabotage, func(t *testing.T) {
			opts := options(t, tt.checks...)
			realGit, err := opts.Machine.Git(opts.Settings.Shell)
			if err != nil {
				t.Fatal(err)
			}
			opts.Machine.Env = opts.Machine.Env.WithEntries(sabotageVariable+"="+tt.sabotage, realGitVariable+"="+realGit,
				"PATH="+folder+opts.Machine.ListSeparator()+opts.Machine.Env.Get("PATH"))

			report := mustRun(t, opts)
			if got := report.Programs[0].Path; filepath.Dir(got) != folder {
				t.Fatalf("the checks used %s, not the sabotaged git", got)
			}
			if report.Verdict != tt.want {
				t.Errorf("the verdict is %s, want %s", report.Verdict, tt.want)
			}
			for _, check := range report.Checks {
				if check.Status == Skip && strings.HasPrefix(check.Reason, "git ") {
					t.Errorf("%s is skipped on the word of a broken git: %s", check.ID, check.Reason)
				}
				if check.Status != Skip && (check.Status != tt.want || !strings.Contains(check.Reason, tt.reason)) {
					t.Errorf("%s is %s (%s), want %s (%s)", check.ID, check.Status, check.Reason, tt.want, tt.reason)
				}
			}
		})
	}
}

func TestMarkerThatCannotRunIsInconclusive(t *testing.T) {
	opts := options(t, "driver-hardening/core.fsmonitor/status", "config-audit/sees/include.path")
	opts.Executable = filepath.Join(t.TempDir(), "missing")
	report := mustRun(t, opts)
	if Count(report.Checks, Inconclusive) != len(report.Checks) || report.Verdict != Inconclusive {
		t.Errorf("the verdict is %s, from %+v", report.Verdict, report.Checks)
	}
}
