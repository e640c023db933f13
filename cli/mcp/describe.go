package mcp

import (
	"fmt"
	"strings"

	"shellgate/discover"
	"shellgate/internal/config"
)

// descriptions are those of the tools that depend on the settings. A model reads them on
// every turn, so they hold only what it would otherwise get wrong.
type descriptions struct{ run, git, terminal string }

func describe(machine discover.Machine, settings *config.Settings, dialect config.Dialect) descriptions {
	return descriptions{
		run: describeShell(machine, dialect) + fmt.Sprintf(
			" Each call is a new shell with empty input: use workdir, as cd and variables do not last."+
				" It times out after %s (at most %s); run servers and long work in the background, up to %d jobs."+
				" Long output is cut in the middle and saved whole to a file.",
			settings.Run.Timeout, settings.Run.MaxTimeout, maxRunningJobs) + describeNativeGit(settings),
		git: describeGit(settings.Git),
		terminal: fmt.Sprintf("Opens a persistent %s on a terminal, for a REPL, a program that asks questions, or when the directory "+
			"and variables must last. Up to %d can be open. Full-screen programs do not work.", shellName(machine, dialect), maxTerminals),
	}
}

func shellName(machine discover.Machine, dialect config.Dialect) string {
	switch {
	case dialect == config.Cmd:
		return "cmd.exe"
	case dialect == config.PowerShell:
		return "PowerShell"
	case machine.Windows():
		return "Git Bash"
	default:
		return "bash"
	}
}

func describeShell(machine discover.Machine, dialect config.Dialect) string {
	opening := "Runs a " + shellName(machine, dialect) + " script"
	switch {
	case dialect == config.Cmd:
		return opening + " as a batch file: write %%i in for loops and %% for a percent sign; a variable set on a line is not visible" +
			" on that line; %0, %1 and %~dp0 are not yours, so use %CD%; commands are not echoed; pause and set /p get no input;" +
			" the exit code is the last command's."
	case dialect == config.PowerShell && machine.Windows():
		return opening + ", without a profile. Write $env:NAME, and & before a quoted path. Windows PowerShell 5.1 has no && or ||."
	case dialect == config.PowerShell:
		return opening + ", without a profile. Write $env:NAME, and & before a quoted path."
	case machine.Windows():
		return opening + ` on Windows. Write bash, not PowerShell or cmd; write paths as C:/dir or /c/dir, and quote any with backslashes.`
	default:
		return opening + "."
	}
}

func describeNativeGit(settings *config.Settings) string {
	if settings.Enabled && (settings.Guard.NativeGit == config.NativeGitDeny || settings.Guard.NativeGit == config.NativeGitAsk) {
		return " For git, use the git tool."
	}
	return ""
}

func describeGit(git config.Git) string {
	sentences := []string{"Runs git with no shell, and without the programs that a repository's config names. No editor or prompt opens, so commit with -m."}
	for _, limit := range []struct {
		permission config.Permission
		label      string
	}{{config.Ask, "Needs the user's approval"}, {config.Deny, "Refused"}} {
		var kinds []string
		for _, tier := range []struct {
			name       string
			permission config.Permission
		}{{"reading", git.Read}, {"writing", git.Write}, {"fetch", git.Fetch}, {"push", git.Push}, {"discarding work", git.Destructive}} {
			if tier.permission == limit.permission {
				kinds = append(kinds, tier.name)
			}
		}
		if len(kinds) > 0 {
			sentences = append(sentences, limit.label+": "+strings.Join(kinds, ", ")+".")
		}
	}
	return strings.Join(sentences, " ")
}
