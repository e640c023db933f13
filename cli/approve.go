package cli

import (
	"errors"
	"fmt"
	"strings"

	"shellgate/audit/guard"
	"shellgate/internal/journal"
	"shellgate/internal/redact"
)

type approveCmd struct {
	ID string `arg:"" help:"The id in the refusal."`
}

func (c *approveCmd) Run(a *app) error {
	launcher, err := a.launcher()
	if err != nil {
		return err
	}
	request, err := guard.NewApprovals(launcher.Settings).Approve(c.ID)
	if errors.Is(err, guard.ErrNoRequest) {
		return fmt.Errorf("%w: %q is mistyped, already approved, or more than %.0f minutes old; have the agent repeat the call for a new one",
			err, c.ID, guard.RequestLifetime.Minutes())
	}
	if err != nil {
		return fmt.Errorf("approve %s: %w; have the agent repeat the call for a new id", c.ID, err)
	}
	launcher.Journal.Enter(journal.Guard, request.Input).Exit(journal.Outcome{Status: "approved", Reason: request.Reason})

	a.printf("approved once, for the next %.0f minutes; have the agent repeat the call\n", guard.ApprovalLifetime.Minutes())
	for _, field := range [...][2]string{{"tool", request.Tool}, {"in", request.Dir}, {"call", request.Input}, {"asked", request.Reason}} {
		label := field[0]
		for line := range strings.Lines(field[1]) {
			a.printf("  %-5s  %s\n", label, redact.Printable(strings.TrimRight(line, "\r\n")))
			label = ""
		}
	}
	return nil
}
