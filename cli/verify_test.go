//go:build unix

package cli_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"shellgate/internal/testprog"
)

func TestCtrlCDuringVerifyLeavesNothing(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 3*testprog.Patience)
	defer cancel()
	temp := t.TempDir()
	command := exec.CommandContext(ctx, "shellgate", "verify")
	var stdout, stderr strings.Builder
	command.Env, command.Stdout, command.Stderr = testprog.Env(t).With("TMPDIR", temp).Entries(), &stdout, &stderr
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	testprog.Eventually(t, "a control has fired", func() bool {
		markers, err := filepath.Glob(filepath.Join(temp, "*", "*", "*", "control", "marker"))
		return err == nil && len(markers) > 0
	})
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != 2 || stdout.Len() > 0 || !strings.Contains(stderr.String(), "stopped before a verdict") {
		t.Errorf("%v, with the output %q and the message %q; want no verdict", err, &stdout, &stderr)
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("the temp folder holds %v (%v)", left, err)
	}
}
