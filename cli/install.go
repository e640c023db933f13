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
		return err
	case c.Sandbox != "" && !host.HasPlugin():
		return errors.New("--sandbox is for dsh, the one host that hands shellgate its sandbox; leave it out")
	}
	plan, err := host.PlanInstall(setup, c.ReplaceShell && !host.HasPlugin()) // a plugin replaces it anyway
	if err != nil {
		return fmt.Errorf("%w; nothing was changed: mend the file, and install again", err)
	}
	if plan.ReplacesShell {
		fmt.Fprintf(a.stdout, replacementNotice+"\n", host.Title)
	}
	if host.HasPlugin() && launcher.Machine.Windows() {
		if err := c.chooseSandbox(a, launcher.Settings); err != nil {
			return err
		}
	}
	settings, err := c.policySettings(launcher.Settings, plan)
	if err != nil {
		return err
	}
	ctx := a.interruptible()
	if err := c.carryOut(ctx, a, plan, launcher.Settings.Paths, settings); err != nil || c.DryRun {
		return err
	}
	check := doctor.CheckHost(ctx, launcher, host)
	if check.Status != doctor.StatusOK {
		a.warn(check.Message + "\n" + check.Fix)
		if check.Status == doctor.StatusWarn {
			return nil
		}
		return exitFinding
	}
	_, err = fmt.Fprintf(a.stdout, "%s\nnext: %s\n", check.Message, host.Activation)
	return err
}

// chooseSandbox requires a choice, unless the settings already hold one.
func (c *installCmd) chooseSandbox(a *app, settings *config.Settings) error {
	chosen, err := settings.Entry("sandbox.bash_policy")
	if err != nil || c.Sandbox == "" && chosen.Source != "default" {
		return err
	}
	fmt.Fprint(a.stdout, sandboxTrade+"\n")
	if c.Sandbox != "" || c.DryRun {
		return nil
	}
	if isTerminal(a.stdin) {
		fmt.Fprint(a.stdout, "escalate or unconfined? ")
		answer, _ := bufio.NewReader(a.stdin).ReadString('\n') // no line is no choice
		c.Sandbox = strings.ToLower(strings.TrimSpace(answer))
	}
	if policy := config.SandboxPolicy(c.Sandbox); policy != config.Escalate && policy != config.Unconfined {
		return errors.New("no choice was made, and nothing was changed; install again with --sandbox escalate or --sandbox unconfined")
	}
	return nil
}

// policySettings returns the settings that --sandbox stands for, and notes their present values in the plan.
func (c *installCmd) policySettings(present *config.Settings, plan *hosts.Plan) (map[string]string, error) {
	if c.Sandbox == "" {
		return nil, nil
	}
	settings := map[string]string{"sandbox.bash_policy": c.Sandbox, "sandbox.git_policy": c.Sandbox}
	for key := range settings {
		entry, err := present.Entry(key)
		if err != nil {
			return nil, err
		}
		if _, noted := plan.Settings[key]; noted {
			continue
		}
		if plan.Settings[key] = ""; strings.HasPrefix(entry.Source, present.Paths.Settings) {
			plan.Settings[key] = fmt.Sprint(entry.Value)
		}
	}
	return settings, nil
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
	plan, err := host.PlanUninstall(setup)
	if err != nil {
		return fmt.Errorf("%w; nothing was changed: mend the file, and uninstall again", err)
	}
	if err := c.carryOut(a.interruptible(), a, plan, paths, plan.Settings); err != nil || c.DryRun || len(plan.Changes) == 0 {
		return err
	}
	_, err = fmt.Fprintf(a.stdout, "next: restart %s\n", host.Title)
	return err
}

func (f hostFlags) locate(a *app, paths config.Paths) (hosts.Host, hosts.Setup, error) {
	host, unknown := hosts.Named(f.Host)
	setup, err := doctor.HostSetup(a.machine(), paths)
	return host, setup, cmp.Or(unknown, err)
}

// carryOut applies the plan and shellgate's own settings, or with --dry-run shows them. An empty value unsets.
func (f hostFlags) carryOut(ctx context.Context, a *app, plan *hosts.Plan, paths config.Paths, settings map[string]string) error {
	if !f.DryRun {
		if err := plan.Apply(); err != nil {
			return err
		}
	}
	var report strings.Builder
	for _, change := range plan.Changes {
		report.WriteString(f.describe(change))
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		var err error
		switch value := settings[key]; {
		case f.DryRun:
		case value == "":
			err = config.Unset(ctx, paths, key)
		default:
			err = config.Set(ctx, paths, key, value)
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(&report, "%s: %s\n", key, cmp.Or(settings[key], "the default"))
	}
	for line := range strings.Lines(cmp.Or(report.String(), "nothing to change")) {
		line = strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")
		if _, err := fmt.Fprintln(a.stdout, redact.Printable(line)); err != nil {
			return err
		}
	}
	return nil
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
