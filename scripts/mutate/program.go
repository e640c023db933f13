package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"shellgate/verify"
)

// A program is a build of shellgate from which any pin can be removed at run time.
type program struct {
	argv []string
	pins []string
}

// build compiles into dir. The switches come from an overlay, so the source tree stays as it is.
func build(ctx context.Context, dir string, files []string, wine bool) (*program, error) {
	binary := filepath.Join(dir, "shellgate.exe")
	p := &program{argv: []string{binary}}
	contents := map[string]string{}
	for _, path := range files {
		s, err := instrument(path)
		if err != nil {
			return nil, err
		}
		p.pins = append(p.pins, s.pins...)
		contents[path] = s.text
		contents[filepath.Join(filepath.Dir(path), "switches.go")] = fmt.Sprintf(switches, s.pkg)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(p.pins)))) < len(p.pins) {
		return nil, fmt.Errorf("two pins share a name among %q", p.pins)
	}
	replace := map[string]string{}
	for path, content := range contents {
		replace[path] = filepath.Join(dir, strconv.Itoa(len(replace))+".go")
		if err := os.WriteFile(replace[path], []byte(content), 0o600); err != nil {
			return nil, err
		}
	}
	overlay := filepath.Join(dir, "overlay.json")
	data, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	if err = errors.Join(err, os.WriteFile(overlay, data, 0o600)); err != nil {
		return nil, err
	}
	compiler := exec.CommandContext(ctx, "go", "build", "-overlay", overlay, "-o", binary, ".")
	if wine {
		compiler.Env, p.argv = append(compiler.Environ(), "GOOS=windows"), []string{"scripts/winrig", "run", binary}
	}
	if output, err := compiler.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("go build: %w\n%s", err, output)
	}
	return p, nil
}

// verify runs the checks without the removed pins, and returns the names of those that have the status.
func (p *program) verify(ctx context.Context, status verify.Status, checks []string, removed ...string) ([]string, error) {
	if len(checks) == 0 {
		return nil, nil
	}
	command := exec.CommandContext(ctx, p.argv[0], slices.Concat(p.argv[1:], []string{"verify", "--json"}, checks)...)
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) } // so that it removes its fixtures
	command.Env = append(command.Environ(), removedVariable+"="+strings.Join(removed, "\n"))
	var stderr strings.Builder
	command.Stderr = &stderr
	output, runErr := command.Output() // it exits 1 when a check fails
	var report verify.Report
	if err := json.Unmarshal(output, &report); err != nil {
		return nil, fmt.Errorf("verify gave no report: %w\n%s", errors.Join(runErr, err), &stderr)
	}
	var names []string
	for _, check := range report.Checks {
		// A name also selects the checks below it.
		if name := check.String(); check.Status == status && slices.Contains(checks, name) {
			names = append(names, name)
		}
	}
	return names, nil
}
