package cli_test

import (
	"context"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"shellgate/internal/testprog"
)

// sarifRun is what the SARIF 2.1.0 schema and code scanning require of a run.
type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string
			Rules []struct{ ID string }
		}
	}
	Invocations []struct{ ExecutionSuccessful *bool }
	Results     []struct {
		RuleID, Level       string
		Message             struct{ Text string }
		PartialFingerprints map[string]string
		Suppressions        []struct{ Kind string }
		Locations           []struct {
			PhysicalLocation struct {
				ArtifactLocation struct{ URI string }
				Region           struct{ StartLine int }
			}
		}
	}
}

// auditAsSARIF audits a new folder with one repository for each config.
func auditAsSARIF(t *testing.T, configs map[string]string) sarifRun {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testprog.Patience)
	defer cancel()
	root, env := t.TempDir(), testprog.Env(t).Entries()
	run := func(program string, args ...string) ([]byte, error) {
		command := exec.CommandContext(ctx, program, args...)
		command.Dir, command.Env = root, env
		return command.Output()
	}
	for name, config := range configs {
		if _, err := run("git", "init", name); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, name, ".git", "config"), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	output, _ := run("shellgate", "audit", "--recursive", "--sarif", "--allow", "core.editor") // the status is that of the findings
	var log struct {
		Version string
		Runs    []sarifRun
	}
	if err := json.Unmarshal(output, &log); err != nil || log.Version != "2.1.0" || len(log.Runs) != 1 {
		t.Fatalf("%v: %s", err, output)
	}
	return log.Runs[0]
}

func TestSARIF(t *testing.T) {
	t.Parallel()
	configs := map[string]string{
		"a b#%中": "[core]\nfsmonitor = \"\\\"\x1b\xff\\n\"\neditor = x\n[tool]\nkey = x\n",
		"b":      "[core]\nfsmonitor = x\n",
	}
	run, elsewhere := auditAsSARIF(t, configs), auditAsSARIF(t, configs)
	if run.Tool.Driver.Name != "shellgate" || len(run.Results) != 4 || len(run.Tool.Driver.Rules) != 3 || !*run.Invocations[0].ExecutionSuccessful {
		t.Fatalf("%+v", run)
	}
	var fingerprints []string
	for i, result := range run.Results {
		location := result.Locations[0].PhysicalLocation
		uri, err := url.Parse(location.ArtifactLocation.URI)
		if err != nil || uri.Path != []string{"a b#%中", "b"}[i/3]+"/.git/config" || location.Region.StartLine < 1 {
			t.Errorf("location %+v: %v", location, err)
		}
		if !slices.Contains(run.Tool.Driver.Rules, struct{ ID string }{result.RuleID}) || result.Message.Text == "" ||
			(result.Level == "note") != (result.RuleID == "unknown-key") || (len(result.Suppressions) > 0) != (result.RuleID == "core.editor") {
			t.Errorf("%+v", result)
		}
		fingerprint := result.PartialFingerprints["shellgate/v1"]
		if slices.Contains(fingerprints, fingerprint) || fingerprint != elsewhere.Results[i].PartialFingerprints["shellgate/v1"] {
			t.Errorf("the fingerprint of %s is taken, or depends on the folder", result.RuleID)
		}
		fingerprints = append(fingerprints, fingerprint)
	}

	if failed := auditAsSARIF(t, map[string]string{"broken": "[broken"}); *failed.Invocations[0].ExecutionSuccessful || failed.Results == nil {
		t.Errorf("a failed audit: %+v", failed)
	}
}
