package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"shellgate/cli"
	"shellgate/internal/testprog"
)

// TestMain puts this binary on PATH twice: as shellgate, and as the stand-in child testprog.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"shellgate": func() {
			os.Exit(cli.Main(os.Args[1:], os.Environ(), cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
		},
		"testprog": func() { os.Exit(testprog.Run(os.Args[1:])) },
	})
}

// TestScripts runs testdata/script. Each script has a home and settings of its
// own, and these additions to testscript:
//
//	exits CODE PROGRAM ARG...   like exec, but requires that exit code
//	need PROGRAM                skips the script if an optional program is missing
//	[wine]                      true under Wine
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Deadline:            time.Now().Add(15 * time.Minute),
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			for _, entry := range testprog.Variables(home) {
				name, value, _ := strings.Cut(entry, "=")
				env.Setenv(name, value)
			}
			env.Values[testKey{}] = env.T()
			return os.MkdirAll(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "need": need},
		Condition: func(name string) (bool, error) {
			if name != "wine" {
				return false, errors.New("unknown condition " + name)
			}
			return testprog.UnderWine(), nil
		},
	})
}

type testKey struct{}

func need(ts *testscript.TestScript, _ bool, args []string) {
	testprog.Need(ts.Value(testKey{}).(testing.TB), args[0])
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}
