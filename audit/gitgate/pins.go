package gitgate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"shellgate/audit"
	"shellgate/internal/config"
	"shellgate/internal/environ"
	"shellgate/internal/quote"
	"shellgate/internal/wordlist"
)

// A pin holds whatever the repository says, so it also holds against an edit
// made after the audit. Where the user has a value of their own, or has
// trusted the repository's, the pin is that value.
//
// Each pin is a line of its own, so that a mutation run can remove it alone.

// setting is a config entry that git gets through its environment.
type setting struct {
	key   audit.Key
	value string
}

// own pins a key to the approved value, or else to fallback.
func (p *plan) own(key audit.Key, fallback string) setting {
	return setting{key, p.approved.Value(fallback, key)}
}

func (p *plan) pinnedVariables() []string {
	return []string{
		"GIT_PAGER=cat",
		"GIT_EDITOR=:",
		"GIT_SEQUENCE_EDITOR=:",
		"GIT_TERMINAL_PROMPT=0",
	}
}

func (p *plan) transportVariables() []string {
	return []string{
		"GIT_SSH_COMMAND=" + p.sshCommand(),
		"GIT_ASKPASS=" + p.askPass(),
	}
}

func (p *plan) proxyVariables() []string {
	return []string{
		"GIT_PROXY_COMMAND=" + p.survey.Env.Get("GIT_PROXY_COMMAND"),
	}
}

func protocolVariables(protocols []string) []string {
	return []string{
		"GIT_ALLOW_PROTOCOL=" + strings.Join(protocols, ":"),
	}
}

func (p *plan) pinnedConfig() []setting {
	return []setting{
		p.own("core.fsmonitor", "false"),
		p.own("core.alternaterefscommand", ""),
		p.own("log.showsignature", "false"),
		{"diff.submodule", p.submoduleFormat()},
		{"safe.barerepository", p.barePolicy()},
		{"help.autocorrect", "0"},
		{"gc.auto", "0"},
		{"maintenance.auto", "false"},
		{"gpg.program", p.approved.Value("gpg", "gpg.program", "gpg.openpgp.program")},
		p.own("gpg.ssh.program", "ssh-keygen"),
		p.own("gpg.x509.program", "gpgsm"),
		{"credential.helper", ""},
	}
}

func hooksConfig(dir string) []setting {
	return []setting{
		{"core.hookspath", dir},
	}
}

// pinnedFlags go directly after the operation's name, before any -- can end the options.
func (p *plan) pinnedFlags() []string {
	const diffs = "diff log show whatchanged reflog"
	var flags []string
	for _, pin := range []struct {
		flag, commands string
		wanted         bool
	}{
		{"--no-ext-diff", diffs, true},
		{"--no-textconv", diffs + " blame annotate", !p.approves("diff.*.textconv") || p.distrusts(audit.RuleFilter)},
		{"--no-recurse-submodules", "fetch", !p.call.recurses},
		{"--upload-pack=git-upload-pack", "fetch pull ls-remote", !p.approves("remote.*.uploadpack") && !p.contactsBundle()},
		{"--receive-pack=git-receive-pack", "push", !p.approves("remote.*.receivepack")},
	} {
		if pin.wanted && wordlist.Has(pin.commands, strings.TrimSuffix(p.call.Operation, " show")) {
			flags = append(flags, pin.flag)
		}
	}
	return flags
}

// overrides replace the untrusted findings by their exact names.
func (p *plan) overrides() []setting {
	var settings []setting
	for _, f := range p.untrusted() {
		name := f.Entry.Key.Subsection()
		if f.Override != nil {
			settings = append(settings, p.own(f.Entry.Key, *f.Override))
		}
		switch {
		case f.Rule == audit.RuleFilter && p.approved.Value("", f.Entry.Key) == "":
			settings = append(settings, []setting{
				{audit.Key("filter." + name + ".required"), "true"}, // if it turns out to apply, git fails instead of storing the file as it is
			}...)
		case f.Rule == audit.RuleConfigHook:
			settings = append(settings, []setting{
				{audit.Key("hook." + name + ".event"), ""},
			}...)
		}
	}
	return settings
}

func (p *plan) argv() []string {
	call := p.call
	argv := slices.Clone(call.flags)
	if call.gitDir != "" {
		argv = append(argv, "--git-dir="+call.gitDir)
	}
	if call.workTree != "" {
		argv = append(argv, "--work-tree="+call.workTree)
	}
	if call.has("usage h") && len(call.words) == 2 {
		return append(argv, call.words...) // git prints its usage only for a lone -h
	}
	return slices.Concat(argv, call.words[:call.nameLength], p.pinnedFlags(), call.words[call.nameLength:])
}

func (p *plan) environment(hooks hookSetup, proxy string) environ.Env {
	variables := p.pinnedVariables()
	if folders := p.machine.GitFolders(p.survey.Git); len(folders) > 0 {
		variables = append(variables, "PATH="+strings.Join(slices.Concat(p.machine.PathEntries(), folders), p.machine.ListSeparator()))
	}
	var settings []setting
	if p.request.PlainNames && !p.printsConfig() {
		settings = append(settings, setting{"core.quotepath", "false"})
	}
	if proxy != "" {
		settings = append(settings, setting{"http.proxy", proxy}) // the key outranks the variables
	}
	for _, entry := range p.call.config {
		settings = append(settings, setting{entry.Key, entry.Value})
	}
	if p.survey.IndexFile != "" {
		variables = append(variables, "GIT_INDEX_FILE="+p.survey.IndexFile)
	}
	// rev-parse runs no hook, and --git-path hooks would print the pin.
	if hooks.dir != "" && !p.printsConfig() && p.call.Operation != "rev-parse" {
		settings = append(settings, hooksConfig(hooks.dir)...)
	}
	// A new repository has no config to distrust, and the user's conditional
	// includes may give it another ssh key or helper than the pins would.
	if !p.call.creates && !p.printsConfig() {
		settings = slices.Concat(settings, p.pinnedConfig(), p.credentialHelpers())
		if !p.unaudited() {
			settings = append(settings, p.overrides()...)
		}
	}
	if !p.call.creates || p.settings.Git.SSHCommand != "" {
		variables = append(variables, p.transportVariables()...)
	}
	// The first core.gitProxy wins, so only the variable can outrank it.
	if !p.approves("core.gitproxy") || p.distrusts(audit.RuleGitProxy) {
		variables = append(variables, p.proxyVariables()...)
	}
	switch {
	case p.call.creates && p.call.recurses: // git's own policy tells a local source from a local submodule
	case p.mayConnect(hooks):
		variables = append(variables, protocolVariables(p.protocols())...)
	default:
		variables = append(variables, protocolVariables(nil)...)
	}
	for i, s := range settings {
		variables = append(variables, "GIT_CONFIG_KEY_"+strconv.Itoa(i)+"="+string(s.key), "GIT_CONFIG_VALUE_"+strconv.Itoa(i)+"="+s.value)
	}
	return p.survey.Env.WithEntries(append(variables, "GIT_CONFIG_COUNT="+strconv.Itoa(len(settings)))...)
}

// printsConfig reports whether the pins would show in the output. These operations start nothing.
func (p *plan) printsConfig() bool { return wordlist.Has("config var", p.call.words[0]) }

// mayConnect also lets a partial clone fetch what it lacks, and a trusted hook
// do its work, unless a finding would steer that connection.
func (p *plan) mayConnect(hooks hookSetup) bool {
	if p.call.triggers&audit.Transport != 0 {
		return true
	}
	steered := slices.ContainsFunc(p.untrusted(), func(f audit.Finding) bool {
		return f.Triggers&audit.Transport != 0 && f.Handling == audit.NeedsTrust
	})
	return (len(p.contacts) > 0 || hooks.running) && !steered && p.settings.Git.Fetch == config.Allow
}

func (p *plan) approves(pattern string) bool { return len(p.approved.Matching(pattern)) > 0 }

// credentialHelpers follow the pin that empties the list, in their order and under their own keys.
func (p *plan) credentialHelpers() []setting {
	if p.settings.Git.UserConfig == config.UserConfigHide {
		return nil // a repository could name the stock helper that holds the user's credentials
	}
	var helpers []setting
	for _, entry := range p.approved.Matching("credential.helper credential.*.helper") {
		helpers = append(helpers, setting{entry.Key, entry.Value})
	}
	return helpers
}

// sshCommand follows git's own order, after the setting.
func (p *plan) sshCommand() string {
	env, command := p.survey.Env, p.settings.Git.SSHCommand
	if p.machine.IsFile(command) {
		command = quote.BashPath(command)
	}
	program := "ssh"
	if path := env.Get("GIT_SSH"); path != "" {
		program = quote.BashPath(path)
	}
	return cmp.Or(command, env.Get("GIT_SSH_COMMAND"), p.approved.Value("", "core.sshcommand"), program)
}

func (p *plan) askPass() string {
	if program, set := p.survey.Env.Lookup("GIT_ASKPASS"); set {
		return program
	}
	return p.approved.Value(p.survey.Env.Get("SSH_ASKPASS"), "core.askpass")
}

// submoduleFormat is never "diff", which runs a git diff that the flags do not reach.
func (p *plan) submoduleFormat() string {
	if p.approved.Value("", "diff.submodule") == "log" {
		return "log"
	}
	return "short"
}

// barePolicy lets git find a bare repository only where the audit has just seen one.
func (p *plan) barePolicy() string {
	if audit.Within(p.survey.Dir, p.survey.Main.GitDir) && !p.distrusts(audit.RuleBareRepository) {
		return "all"
	}
	return "explicit"
}
