package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"shellgate/doctor"
	"shellgate/internal/config"
	"shellgate/internal/hosts"
	"shellgate/internal/redact"
)

type hostFlags struct {
	Host   string `arg:"" enum:"claude,codex,gemini,dsh" help:"The host: ${enum}."`
	DryRun bool   `help:"Show the change, and make none."`
}

type installCmd struct {
	hostFlags
	ReplaceShell bool   `help:"Also add the MCP server, and switch off the host's own shell tool."`
	Sandbox      string `enum:",escalate,unconfined" default:"" placeholder:"escalate|unconfined" help:"For DSH: whether bash and git start inside its sandbox. Required on Windows."`
}

type uninstallCmd struct{ hostFlags }

const replacementNotice = `%[1]s will run commands through shellgate's MCP server, and its own shell tool will be off.
MCP runs outside %[1]s's sandbox, and its allow and deny rules for shell commands do not apply.
shellgate's guard does, and %[1]s still asks before an MCP tool as you have set it to.
`

const sandboxTrade = `Git Bash cannot start inside DSH's sandbox on Windows. There are two ways to go on:
  escalate    bash and git start inside the sandbox. Each bash call, and each git call that needs a
              hook or LFS, fails there, and DSH then asks you whether to run it outside.
  unconfined  bash and git start outside the sandbox, without asking. The guard still applies, but
              they can write anywhere that you can, even in a read-only session.
`

func (c *installCmd) Run(a *app) error {
	launcher, err := a.launcher()
	if err != nil {
		return err
	}
	host, setup, err := c.locate(a, launcher.Settings.Paths)
	switch {
	case err != nil:
	case c.Sandbox != "" && !host.HasPlugin():
		err = errors.New("--sandbox is for dsh, the one host that hands shellgate its sandbox; leave it out")
	case host.HasPlugin() && launcher.Machine.Windows():
		err = c.chooseSandbox(a, launcher.Settings)
	}
	if err != nil {
		return err
	}
	ctx := a.interruptible()
	_, err = c.carryOut(ctx, a, host, setup, func() (*hosts.Plan, error) { return c.plan(a, host, setup, launcher.Settings) })
	if err != nil || c.DryRun {
		return err
	}
	check := doctor.CheckHost(ctx, launcher, host)
	if check.Status == doctor.StatusOK {
		a.printf("%s\nnext: %s\n", check.Message, host.Activation)
		return nil
	}
	a.warn(check.Message + "\n" + check.Fix)
	if check.Status == doctor.StatusWarn {
		return nil
	}
	return exitFinding
}

func (c *installCmd) plan(a *app, host hosts.Host, setup hosts.Setup, present *config.Settings) (*hosts.Plan, error) {
	plan, err := host.PlanInstall(setup, c.ReplaceShell && !host.HasPlugin()) // a plugin replaces it anyway
	switch {
	case err != nil:
	case plan.ReplacesShell:
		_, err = fmt.Fprintf(a.stdout, replacementNotice+"\n", host.Title)
	case c.Sandbox != "":
		err = errors.Join(plan.Set(present, "sandbox.bash_policy", c.Sandbox), plan.Set(present, "sandbox.git_policy", c.Sandbox))
	}
	return plan, err
}

// chooseSandbox requires a choice, unless the settings already hold one.
func (c *installCmd) chooseSandbox(a *app, settings *config.Settings) error {
	chosen, err := settings.Entry("sandbox.bash_policy")
	if err != nil || c.Sandbox == "" && chosen.Source != "default" {
		return err
	}
	a.printf("%s\n", sandboxTrade)
	if c.Sandbox != "" || c.DryRun {
		return nil
	}
	if isTerminal(a.stdin) {
		a.printf("escalate or unconfined? ")
		answer, _ := bufio.NewReader(a.stdin).ReadString('\n') // no line is no choice
		c.Sandbox = strings.ToLower(strings.TrimSpace(answer))
	}
	if policy := config.SandboxPolicy(c.Sandbox); policy != config.Escalate && policy != config.Unconfined {
		return errors.New("no choice was made, and nothing was changed; install again with --sandbox escalate or --sandbox unconfined")
	}
	return nil
}

// Run needs no settings but their folder, so that broken ones cannot keep shellgate wired in.
func (c *uninstallCmd) Run(a *app) error {
	paths, err := config.FindPaths(a.env)
	if err != nil {
		return err
	}
	host, setup, err := c.locate(a, paths)
	if err != nil {
		return err
	}
	changed, err := c.carryOut(a.interruptible(), a, host, setup, func() (*hosts.Plan, error) { return host.PlanUninstall(setup) })
	if err != nil || !changed {
		return err
	}
	a.printf("next: restart %s\n", host.Title)
	return nil
}

func (f hostFlags) locate(a *app, paths config.Paths) (hosts.Host, hosts.Setup, error) {
	host, unknown := hosts.Named(f.Host)
	setup, err := doctor.HostSetup(a.machine(), paths)
	return host, setup, cmp.Or(unknown, err)
}

// carryOut makes a plan and applies it, or with --dry-run only shows it.
func (f hostFlags) carryOut(ctx context.Context, a *app, host hosts.Host, setup hosts.Setup, makePlan func() (*hosts.Plan, error)) (changed bool, _ error) {
	if !f.DryRun {
		lock, err := host.Lock(ctx, setup)
		if err != nil {
			return false, err
		}
		defer lock.Close()
	}
	plan, err := makePlan()
	if err != nil {
		return false, fmt.Errorf("%w; nothing was changed: mend that, and try again", err)
	}
	if !f.DryRun {
		if err := plan.Apply(ctx); err != nil {
			return false, err
		}
	}
	return !f.DryRun && len(plan.Changes) > 0, f.report(a, plan)
}

func (f hostFlags) report(a *app, plan *hosts.Plan) error {
	var report strings.Builder
	for _, change := range plan.Changes {
		report.WriteString(f.describe(change))
	}
	for _, key := range slices.Sorted(maps.Keys(plan.Settings)) {
		fmt.Fprintf(&report, "%s: %s\n", key, cmp.Or(plan.Settings[key], "the default"))
	}
	for line := range strings.Lines(cmp.Or(report.String(), "nothing to change")) {
		line = strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")
		a.printf("%s\n", redact.Printable(line))
	}
	return a.printErr
}

func (f hostFlags) describe(change hosts.Change) string {
	switch {
	case f.DryRun && strings.HasSuffix(change.Path, ".mjs"):
		return "the plugin, as a whole: " + change.Path + "\n"
	case f.DryRun: // the lines around a change may hold another server's token
		return redact.Secrets(string(diff.Diff(change.Path, change.Before, change.Path, change.After)))
	case change.Before == nil:
		return "created " + change.Path + "\n"
	case change.After == nil:
		return fmt.Sprintf("removed %s (backup: %s)\n", change.Path, change.Backup)
	}
	return fmt.Sprintf("changed %s (backup: %s)\n", change.Path, change.Backup)
}
