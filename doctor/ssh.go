package doctor

import (
	"context"
	"strings"

	"shellgate/audit"
	"shellgate/internal/config"
	"shellgate/internal/quote"
	"shellgate/launch"
)

// checkSSH asks ssh for its version, and connects to nothing.
func (d *Doctor) checkSSH(ctx context.Context) Result {
	gitConfig, _ := d.readGitConfig(ctx) // the git check reports a failure
	path, notFound := d.machine.SSH(d.settings.Shell)
	source, command, forget := d.chosenSSH(gitConfig)
	var call launch.Result
	switch {
	case command != "":
		// git gives the command to a shell, which eats the backslashes of an unquoted path.
		call = d.launcher.Run(ctx, launch.Script{Dialect: config.Bash, Text: command + " -V"}, launch.Options{})
		if !call.Succeeded() {
			return d.brokenSSHCommand(source, call).withFix(forget)
		}
		path = "the command in " + source
	case notFound == nil:
		call = d.launcher.Exec(ctx, launch.Program{Path: path, Args: []string{"-V"}, Env: d.launcher.Env()}, launch.Options{})
		if !call.Succeeded() {
			broken := warn("%s does not start; no remote here needs it", path)
			if usesSSH(gitConfig) {
				broken = fail("%s does not start", path)
			}
			return broken.withDetails(evidence(call)...).withFix(d.install("Git.Git", "openssh"))
		}
		if !d.gitFinds(path) {
			return warn("git will not find %s, which is not on PATH as ssh", path).withFix(d.set("git.ssh_command", path))
		}
	case usesSSH(gitConfig):
		return fail("a remote of this repository needs ssh, and none was found").
			withDetails(firstLines(notFound.Error())[1:]...).withFix(d.install("Git.Git", "openssh"))
	default:
		return skip("not installed, and no remote here needs it")
	}
	version, _, _ := strings.Cut(append(firstLines(call.Stderr.Text+call.Stdout.Text), "no version")[0], ",")
	return ok("%s from %s", version, path)
}

// gitFinds reports whether a bare ssh leads git to path. Git for Windows adds its own folders to PATH.
func (d *Doctor) gitFinds(path string) bool {
	m, name := d.machine, "ssh"
	if m.Windows() {
		name = "ssh.exe"
	}
	return m.HoldsMSYS(m.Parent(path)) || d.lookUp(name, m.PathEntries()) != ""
}

// chosenSSH returns the user's own command, where it is set, and how to unset it.
func (d *Doctor) chosenSSH(gitConfig audit.Config) (source, command, forget string) {
	if command := d.settings.Git.SSHCommand; command != "" {
		if d.machine.IsFile(command) { // a git call takes a bare path as it is
			command = quote.BashPath(command)
		}
		return "git.ssh_command", command, d.unset("git.ssh_command")
	}
	if command := d.machine.Env.Get("GIT_SSH_COMMAND"); command != "" {
		return "GIT_SSH_COMMAND", command, d.unsetVariable("GIT_SSH_COMMAND")
	}
	if entry, set := gitConfig.Last("core.sshcommand"); set && entry.Value != "" {
		return "core.sshCommand", entry.Value, d.gitConfigCommand(entry) + " --unset-all core.sshCommand"
	}
	if program := d.machine.Env.Get("GIT_SSH"); program != "" {
		return "GIT_SSH", quote.BashPath(program), d.unsetVariable("GIT_SSH")
	}
	return "", "", ""
}

func (d *Doctor) brokenSSHCommand(source string, call launch.Result) Result {
	const cannotExecute, notFound = 126, 127
	if call.ExitCode == nil || *call.ExitCode != cannotExecute && *call.ExitCode != notFound {
		return warn("could not check the command in %s: it does not answer -V", source).withDetails(evidence(call)...)
	}
	result := fail("the command in %s does not start", source).withDetails(evidence(call)...)
	if d.machine.Windows() {
		result = result.withFix("# write its path in quotes and with forward slashes, or use the ssh that comes with Git:")
	}
	return result
}

func usesSSH(gitConfig audit.Config) bool {
	for _, entry := range gitConfig.Matching("remote.*.url remote.*.pushurl") {
		if audit.ParseURL(entry.Value).Protocol == "ssh" {
			return true
		}
	}
	return false
}
