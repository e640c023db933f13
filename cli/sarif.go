package cli

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"shellgate/audit"
)

// The part of SARIF 2.1.0 that an audit needs.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
	}
	sarifInvocation struct {
		ExecutionSuccessful bool                `json:"executionSuccessful"`
		Notifications       []sarifNotification `json:"toolExecutionNotifications,omitzero"`
	}
	sarifNotification struct {
		Level   string    `json:"level"`
		Message sarifText `json:"message"`
	}
	sarifResult struct {
		RuleID              string             `json:"ruleId"`
		Level               string             `json:"level"`
		Message             sarifText          `json:"message"`
		Locations           []sarifLocation    `json:"locations"`
		PartialFingerprints map[string]string  `json:"partialFingerprints"`
		Suppressions        []sarifSuppression `json:"suppressions,omitzero"`
	}
	sarifLocation struct {
		PhysicalLocation struct {
			ArtifactLocation struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifSuppression struct {
		Kind string `json:"kind"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

const sarifFingerprint = "shellgate/v1"

// newSARIF names files relative to base.
func newSARIF(reports []*audit.Report, base string) sarifLog {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "shellgate", Version: Version(), Rules: []sarifRule{}}
	invocation := sarifInvocation{ExecutionSuccessful: true}
	seen := map[string]bool{} // a submodule is also in its superproject's report
	for _, report := range reports {
		if report.Status == audit.StatusFailed {
			invocation.ExecutionSuccessful = false
			invocation.Notifications = append(invocation.Notifications,
				sarifNotification{"error", sarifMessage(sarifURI(base, report.Path) + ": " + report.Reason)})
		}
		for _, finding := range slices.Concat(report.Findings, report.Notes) {
			result := newSARIFResult(finding, base)
			if fingerprint := result.PartialFingerprints[sarifFingerprint]; !seen[fingerprint] {
				seen[fingerprint] = true
				run.add(result, finding.Effect)
			}
		}
	}
	run.Invocations = []sarifInvocation{invocation}
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}

func (r *sarifRun) add(result sarifResult, effect audit.Effect) {
	r.Results = append(r.Results, result)
	rule := sarifRule{result.RuleID, sarifText{result.RuleID + " " + string(effect)}}
	if effect == audit.Unknown {
		rule.ShortDescription.Text = "a config key that shellgate does not know"
	}
	if !slices.Contains(r.Tool.Driver.Rules, rule) {
		r.Tool.Driver.Rules = append(r.Tool.Driver.Rules, rule)
	}
}

func newSARIFResult(finding audit.Finding, base string) sarifResult {
	var location sarifLocation
	uri := sarifURI(base, finding.Origin)
	location.PhysicalLocation.ArtifactLocation.URI = uri
	location.PhysicalLocation.Region.StartLine = 1 // git does not say which; code scanning wants one
	sum := sha256.Sum256([]byte(strings.Join([]string{uri, finding.Key, finding.Value}, "\x00")))
	result := sarifResult{
		RuleID:              cmp.Or(finding.Rule, "unknown-key"),
		Message:             sarifMessage(fmt.Sprintf("%s = %s: %s (%s)", finding.Key, finding.Value, finding.Effect, finding.Handling)),
		Locations:           []sarifLocation{location},
		PartialFingerprints: map[string]string{sarifFingerprint: fmt.Sprintf("%x", sum[:16])},
	}
	switch finding.Effect {
	case audit.StartsProgram:
		result.Level = "error"
	case audit.Unknown:
		result.Level = "note"
	default:
		result.Level = "warning"
	}
	if finding.Trusted {
		result.Suppressions = []sarifSuppression{{"external"}}
	}
	return result
}

// sarifMessage escapes what a viewer would take for a link or a placeholder.
func sarifMessage(text string) sarifText {
	return sarifText{strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(audit.Printable(text))}
}

func sarifURI(base, path string) string {
	if relative, err := filepath.Rel(base, path); err == nil {
		return (&url.URL{Path: filepath.ToSlash(relative)}).String()
	}
	return (&url.URL{Scheme: "file", Path: "/" + filepath.ToSlash(path)}).String() // on another drive
}
