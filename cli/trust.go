package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"shellgate/audit"
	"shellgate/internal/redact"
)

type trustCmd struct {
	List   bool   `xor:"action" help:"List the repositories in which something is trusted."`
	Revoke bool   `xor:"action" help:"Withdraw all that is trusted in the repository."`
	Yes    bool   `short:"y" help:"Approve without asking."`
	Dir    string `arg:"" optional:"" default:"." help:"A folder of the repository (default: this one)."`
}

func (c *trustCmd) Run(a *app) error {
	launcher, err := a.launcher()
	if err != nil {
		return err
	}
	// Ctrl-C is left to end the process, also while it waits for an answer.
	ctx, auditor, dir := context.Background(), audit.New(launcher), launcher.Machine.NativePath(c.Dir)
	switch {
	case c.List:
		return listTrust(a, auditor)
	case c.Revoke:
		return revokeTrust(ctx, a, auditor, dir)
	}
	report := auditor.Audit(ctx, audit.Request{Dir: dir, NoCache: true})
	switch report.Status {
	case audit.StatusFailed:
		return fmt.Errorf("%s could not be audited, so nothing was trusted: %s", report.Path, report.Reason)
	case audit.StatusNotRepository:
		return fmt.Errorf("%s is not in a repository; name a folder that is", report.Path)
	case audit.StatusClean:
		a.printf("%s has nothing that needs trust\n", redact.Printable(report.Path))
		return nil
	default:
		return c.approve(ctx, a, auditor, report)
	}
}

func (c *trustCmd) approve(ctx context.Context, a *app, auditor *audit.Auditor, report *audit.Report) error {
	if err := showUntrusted(a, report); err != nil {
		return err
	}
	if err := c.confirm(a); err != nil {
		return err
	}
	if err := auditor.Trust(ctx, report); err != nil {
		return err
	}
	a.printf("trusted %s; a change to any of them withdraws that\n", countFindings(len(report.Untrusted())))
	return nil
}

func (c *trustCmd) confirm(a *app) error {
	if c.Yes {
		return nil
	}
	if !isTerminal(a.stdin) {
		return errors.New("nothing was trusted, because there is no terminal to ask on; read the above, then repeat with --yes")
	}
	fmt.Fprint(a.stderr, "Let git use all of these, with your rights? [y/N] ")
	answer, _ := bufio.NewReader(a.stdin).ReadString('\n') // no answer is no
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		a.warn("nothing was trusted")
		return exitFinding
	}
	return nil
}

func showUntrusted(a *app, report *audit.Report) error {
	a.printf("%s: %s\n", redact.Printable(report.Path), describeStatus(a, report))
	var files []string
	for _, finding := range report.Untrusted() {
		printFinding(a, report.Path, finding)
		files = append(files, finding.Files...)
	}
	slices.Sort(files)
	firstWith := map[string]string{}
	for _, path := range slices.Compact(files) {
		content, err := scriptForReview(path)
		if err != nil {
			return err
		}
		name := shortPath(report.Path, path)
		if first, repeated := firstWith[content]; repeated {
			a.printf("%s: the same as %s\n", name, first)
			continue
		}
		firstWith[content] = name
		a.printf("\n%s:\n%s", name, content)
	}
	a.printf("\n")
	return a.printErr // what was not shown must not be trusted
}

// scriptForReview returns a file's lines in a form that cannot hide any of them.
func scriptForReview(path string) (string, error) {
	const longest = 64 << 10
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, longest+1))
	if err != nil {
		return "", err
	}
	if len(content) > longest {
		return fmt.Sprintf("  (%s is longer than %d KiB; read it yourself)\n", redact.Printable(path), longest>>10), nil
	}
	var text strings.Builder
	for line := range strings.Lines(string(content)) {
		// Not masked: a mask could hide code.
		line = strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), "\t", "    ")
		text.WriteString("  | " + redact.Printable(line) + "\n")
	}
	return text.String(), nil
}

func listTrust(a *app, auditor *audit.Auditor) error {
	all, err := auditor.Trusted()
	for _, trust := range all {
		var keys []string
		for _, approval := range trust.Approvals {
			keys = append(keys, approval.Key)
		}
		slices.Sort(keys)
		a.printf("%s (%s)\n  %s\n", redact.Printable(trust.GitDir), trust.Approved.Format(time.DateOnly),
			redact.Printable(strings.Join(slices.Compact(keys), ", ")))
	}
	if err == nil && len(all) == 0 {
		a.warn("nothing is trusted")
	}
	return err
}

func revokeTrust(ctx context.Context, a *app, auditor *audit.Auditor, dir string) error {
	revoked, err := auditor.Revoke(ctx, dir)
	if err != nil {
		return err
	}
	for _, trust := range revoked {
		a.printf("revoked %s\n", redact.Printable(trust.GitDir))
	}
	if len(revoked) == 0 {
		a.warn("nothing was trusted in " + dir)
	}
	return nil
}
