package verify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/testprog"
	"shellgate/launch"
)

// TestMain lets the test binary serve as the marker program, as launch's helper, and as a sabotaged git.
func TestMain(m *testing.M) {
	exit := func(code int, err error) {
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 2
		}
		os.Exit(code)
	}
	switch args := os.Args[1:]; {
	case strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == "git":
		exit(sabotagedGit(args))
	case launch.IsHelper(args):
		exit(launch.RunHelper(args, os.Stdin))
	case len(args) > 0 && args[0] == HelperCommand:
		exit(Helper(context.Background(), args[1:], os.Stdout))
	}
	m.Run()
}

// options describe a user with an empty home and temp folder.
func options(t *testing.T, selectors ...Selector) Options {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	env := testprog.Env(t).With("TMPDIR", t.TempDir())
	return Options{Machine: discover.This(env, t.TempDir()), Settings: config.Defaults(), Executable: self, Select: selectors}
}

func bounded(t *testing.T) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func mustRun(t *testing.T, opts Options) *Report {
	t.Helper()
	report, err := Run(bounded(t), opts)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func mustOpenSite(t *testing.T) *site {
	t.Helper()
	s, err := openSite(bounded(t), options(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.remove(); err != nil {
			t.Error(err)
		}
	})
	return s
}
