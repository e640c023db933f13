package cli_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"shellgate/internal/environ"
	"shellgate/internal/testprog"
)

// A background is a shellgate process whose output a test reads while it runs.
type background struct {
	*exec.Cmd
	t          *testing.T
	outputFile string
}

// A desk is a directory and a home that a test's shellgate processes share.
type desk struct {
	t   *testing.T
	dir string
	env environ.Env
}

// newDesk has no port to scan, no system git config, and these NAME=VALUE entries.
func newDesk(t *testing.T, entries ...string) desk {
	t.Helper()
	d := desk{t, t.TempDir(), testprog.Env(t).With("GIT_CONFIG_NOSYSTEM", "1").WithEntries(entries...)}
	d.start("config", "set", "proxy.scan_ports", "").expectExit(0)
	return d
}

func (d desk) start(args ...string) *background {
	t := d.t
	t.Helper()
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 2*testprog.Patience)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, "shellgate", args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = d.dir, d.env.Entries(), output, output
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	b := &background{command, t, output.Name()}
	t.Cleanup(func() {
		if _, _ = b.Process.Kill(), b.Wait(); t.Failed() {
			t.Logf("shellgate %q wrote:\n%s", args, b.output())
		}
	})
	return b
}

func (b *background) output() string {
	b.t.Helper()
	text, err := os.ReadFile(b.outputFile)
	if err != nil {
		b.t.Fatal(err)
	}
	return string(text)
}

func (b *background) await(text string, times int) {
	b.t.Helper()
	testprog.Eventually(b.t, "the output holds "+text, func() bool { return strings.Count(b.output(), text) >= times })
}

func (b *background) expectExit(code int) {
	b.t.Helper()
	if err := b.Wait(); b.ProcessState.ExitCode() != code {
		b.t.Fatalf("%v; want exit code %d", err, code)
	}
}

// touch makes an empty file in the process's directory.
func (b *background) touch(name string) {
	b.t.Helper()
	if err := os.WriteFile(filepath.Join(b.Dir, name), nil, 0o600); err != nil {
		b.t.Fatal(err)
	}
}
