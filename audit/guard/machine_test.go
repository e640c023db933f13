package guard_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"shellgate/audit/gitgate"
	"shellgate/audit/guard"
	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/environ"
	"shellgate/internal/testprog"
	"shellgate/launch"
	"shellgate/launch/launchtest"
)

func TestMain(m *testing.M) {
	launchtest.Serve()
	m.Run()
}

// A machine is a guard over the files of testdata/machine.txtar, in its workspace.
type machine struct {
	*guard.Guard
	root string
}

func newMachine(t testing.TB) machine {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	archive, err := txtar.ParseFile("testdata/machine.txtar")
	must(t, err)
	must(t, txtar.Write(archive, root))
	temp := filepath.Join(root, "temp")
	must(t, os.Mkdir(temp, 0o700))
	env := environ.New(testprog.Variables(filepath.Join(root, "home"))).
		WithEntries("TMPDIR="+temp, "TEMP="+temp, "TMP="+temp).Without("GIT_CONFIG_GLOBAL", "XDG_CONFIG_HOME")
	settings, err := config.Load(env)
	must(t, err)
	launcher := &launch.Launcher{Settings: settings, Machine: discover.This(env, filepath.Join(root, "workspace"))}
	return machine{&guard.Guard{Settings: settings, Machine: launcher.Machine, Git: gitgate.New(launcher)}, root}
}

// withRepositories makes the workspace a clean repository, and "hostile" one that names a program.
func (m machine) withRepositories(t testing.TB) machine {
	ctx, cancel := context.WithTimeout(t.Context(), testprog.Patience)
	defer cancel()
	for _, args := range [][]string{
		{"init", "-q", "workspace"},
		{"-C", "workspace", "remote", "add", "origin", "https://example.com/app.git"},
		{"init", "-q", "hostile"},
		{"-C", "hostile", "config", "core.fsmonitor", "./no-such-monitor"},
	} {
		git := exec.CommandContext(ctx, testprog.Need(t, "git"), args...)
		git.Dir, git.Env = m.root, m.Machine.Env.Entries()
		if output, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, output)
		}
	}
	return m
}

func (m machine) path(name string) string { return filepath.Join(m.root, name) }

func (m machine) bash(t *testing.T, text string) guard.Decision {
	return m.Script(t.Context(), guard.Script{Dialect: config.Bash, Text: text})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// outcome is a decision as the tables write it: the verdict, and the rule of its first reason.
func outcome(decision guard.Decision) string {
	if len(decision.Reasons) == 0 {
		return string(decision.Verdict)
	}
	return string(decision.Verdict) + ":" + string(decision.Reasons[0].Rule)
}

func expect(t *testing.T, what string, decision guard.Decision, want string) {
	t.Helper()
	if got := outcome(decision); got != want {
		t.Errorf("%s\ngot %s, want %s\n%s", what, got, want, decision.Message())
	}
}
