package cli

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"

	"shellgate/verify"
)

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

type junitTotals struct {
	Name     string  `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Seconds  float64 `xml:"time,attr"`
}

type junitSuite struct {
	junitTotals
	Skipped    int             `xml:"skipped,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Seconds float64       `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"` // an inconclusive check
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
}

func writeJUnit(path string, report *verify.Report) error {
	document := junitReport{junitTotals: junitCount("shellgate verify", report.Checks, report.DurationMS)}
	for checks := range byGroup(report.Checks) {
		document.Suites = append(document.Suites, junitGroup(report, checks))
	}
	data, err := xml.MarshalIndent(document, "", "  ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err == nil {
		err = os.WriteFile(path, []byte(xml.Header+string(data)+"\n"), 0o666)
	}
	if err != nil {
		return fmt.Errorf("write the JUnit report: %w; give --junit a file that you can write", err)
	}
	return nil
}

func junitCount(name string, checks []verify.Check, ms int64) junitTotals {
	return junitTotals{name, len(checks), verify.Count(checks, verify.Fail), verify.Count(checks, verify.Inconclusive), seconds(ms)}
}

func junitGroup(report *verify.Report, checks []verify.Check) junitSuite {
	suite := junitSuite{Skipped: verify.Count(checks, verify.Skip), Properties: []junitProperty{{"platform", report.Platform}}}
	for _, program := range report.Programs {
		suite.Properties = append(suite.Properties, junitProperty{program.Name, program.Version})
	}
	for _, weakening := range report.SwitchedOff {
		suite.Properties = append(suite.Properties, junitProperty{"switched off", weakening.Setting})
	}
	var ms int64
	for _, check := range checks {
		suite.Cases = append(suite.Cases, junitCheck(check))
		ms += check.DurationMS
	}
	suite.junitTotals = junitCount(checks[0].Group, checks, ms)
	return suite
}

func junitCheck(check verify.Check) junitCase {
	result := junitCase{Name: check.Name, Class: check.Group, Seconds: seconds(check.DurationMS)}
	if check.Control != "" {
		result.Output = "control: " + check.Control + "\ntreatment: " + check.Treatment
	}
	switch message := (&junitMessage{check.Reason}); check.Status {
	case verify.Fail:
		result.Failure = message
	case verify.Inconclusive:
		result.Error = message
	case verify.Skip:
		result.Skipped = message
	case verify.Pass:
	}
	return result
}
