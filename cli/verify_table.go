package cli

import (
	"cmp"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/fatih/color"

	"shellgate/internal/redact"
	"shellgate/verify"
)

// printVerification shows a table for each group, then what went wrong, then the verdict.
func printVerification(a *app, report *verify.Report) error {
	var out strings.Builder
	fmt.Fprintf(&out, "shellgate %s on %s\n", Version(), report.Platform)
	for _, program := range report.Programs {
		fmt.Fprintln(&out, redact.Printable(fmt.Sprintf("%s %s (%s)", program.Name, cmp.Or(program.Version, "of unknown version"), cmp.Or(program.Path, "not found"))))
	}
	for group := range byGroup(report.Checks) {
		out.WriteString("\n" + checkTable(a, group))
	}
	out.WriteString(problems(a, report.Checks))
	if len(report.SwitchedOff) > 0 {
		fmt.Fprintf(&out, "\n%s\n", a.paint("the checks use the default settings, but yours switch off:", color.FgYellow))
		for _, weakening := range report.SwitchedOff {
			fmt.Fprintf(&out, "  %s\n", redact.Printable(weakening.Setting+": "+weakening.Effect))
		}
	}
	if report.Fixtures != "" {
		fmt.Fprintf(&out, "\nthe fixtures are kept in %s\n", redact.Printable(report.Fixtures))
	}
	fmt.Fprintf(&out, "\n%s\n", verdictLine(a, report))
	_, err := a.stdout.WriteString(out.String())
	return err
}

// byGroup yields the runs of checks that share a group.
func byGroup(checks []verify.Check) iter.Seq[[]verify.Check] {
	return func(yield func([]verify.Check) bool) {
		for start, end := 0, 1; end <= len(checks); end++ {
			if end == len(checks) || checks[end].Group != checks[start].Group {
				if !yield(checks[start:end]) {
					return
				}
				start = end
			}
		}
	}
}

func checkTable(a *app, checks []verify.Check) string {
	const controlTitle = "without shellgate"
	statusWidth, nameWidth, controlWidth := 0, len(checks[0].Group), len(controlTitle)
	for _, check := range checks {
		statusWidth = max(statusWidth, len(check.Status))
		nameWidth = max(nameWidth, len(check.Name))
		controlWidth = max(controlWidth, utf8.RuneCountInString(redact.Printable(check.Control)))
	}
	var out strings.Builder
	title := fmt.Sprintf("%-*s  %-*s  with shellgate", statusWidth+nameWidth+4, checks[0].Group, controlWidth, controlTitle)
	fmt.Fprintln(&out, a.paint(title, color.Bold))
	for _, check := range checks {
		cells := fmt.Sprintf("%-*s  %s", controlWidth, redact.Printable(check.Control), redact.Printable(check.Treatment))
		if check.Control == "" {
			cells = a.paint(redact.Printable(check.Reason), color.Faint)
		}
		status := a.paint(fmt.Sprintf("%-*s", statusWidth, check.Status), verifyColor(check.Status))
		fmt.Fprintf(&out, "  %s  %-*s  %s\n", status, nameWidth, check.Name, cells)
	}
	return out.String()
}

// problems explains each check that neither passed nor was skipped. Those with one cause share an entry.
func problems(a *app, checks []verify.Check) string {
	sharing := map[string]int{}
	for _, check := range checks {
		sharing[check.Reason]++
	}
	var out strings.Builder
	for _, check := range checks {
		count := sharing[check.Reason]
		if check.Status == verify.Pass || check.Status == verify.Skip || count == 0 {
			continue
		}
		delete(sharing, check.Reason)
		fmt.Fprintf(&out, "\n%s %s", a.paint(string(check.Status), verifyColor(check.Status)), check.ID)
		if count > 1 {
			fmt.Fprintf(&out, " and %d more", count-1)
		}
		fmt.Fprintf(&out, "\n  %s\n", redact.Printable(check.Reason))
		if check.Control != "" {
			fmt.Fprintf(&out, "  to look at its fixtures: shellgate verify --keep %s\n", check.ID)
		}
	}
	return out.String()
}

func verdictLine(a *app, report *verify.Report) string {
	count := func(status verify.Status) int { return verify.Count(report.Checks, status) }
	headline := "verified"
	switch {
	case report.Verdict == verify.Fail:
		headline = "not verified"
	case count(verify.Skip) == len(report.Checks):
		headline = "no verdict, since every check was skipped"
	case report.Verdict == verify.Inconclusive:
		headline = "no verdict"
	}
	return fmt.Sprintf("%s: %d passed, %d failed, %d inconclusive, %d skipped in %.1f s",
		a.paint(headline, verifyColor(report.Verdict), color.Bold),
		count(verify.Pass), count(verify.Fail), count(verify.Inconclusive), count(verify.Skip), seconds(report.DurationMS))
}

func seconds(ms int64) float64 { return float64(ms) / 1000 }

func verifyColor(status verify.Status) color.Attribute {
	switch status {
	case verify.Pass:
		return color.FgGreen
	case verify.Fail:
		return color.FgRed
	case verify.Inconclusive:
		return color.FgYellow
	default:
		return color.Faint
	}
}
