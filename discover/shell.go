package discover

import (
	"fmt"
	"slices"
	"strings"

	"shellgate/internal/config"
)

// Shell is an interpreter that is ready to be started.
type Shell struct {
	Dialect     config.Dialect `json:"dialect"`
	Path        string         `json:"path"`
	Source      Source         `json:"source"`
	PathEntries []string       `json:"path_entries"` // the PATH that it gets

	Root    string `json:"-"` // for bash on Windows, the folder that it calls /
	MSYSTEM string `json:"-"` // and its toolchain, such as MINGW64
}

// WindowsPowerShell reports whether the shell is version 5.1, not pwsh 7.
func (s Shell) WindowsPowerShell() bool {
	return strings.HasSuffix(strings.ToLower(s.Path), `\powershell.exe`)
}

// Shell finds the interpreter for a dialect. A configured path is the only
// candidate: no other shell silently takes its place. If nothing is found the
// error is a *NotFoundError.
func (m Machine) Shell(dialect config.Dialect, settings config.Shell) (Shell, error) {
	found, err := m.first(string(dialect), m.shellSearch(dialect, settings), settings.DiscoverTimeout, m.advice(dialect, settings))
	if err != nil {
		return Shell{}, err
	}
	shell := Shell{Dialect: dialect, Path: found.Path, Source: found.Source}
	var own []string
	if dialect == config.Bash && m.Windows() {
		shell.Root = m.installRoot(shell.Path)
		own, shell.MSYSTEM = m.installFolders(shell.Root)
	}
	shell.PathEntries = m.composePath(dialect, own, settings)
	return shell, nil
}

// Candidates lists every place where a dialect's shell may be, in order, each
// with the reason why it lost. Only the winner has none.
func (m Machine) Candidates(dialect config.Dialect, settings config.Shell) ([]Candidate, error) {
	everywhere := inOrder(m.shellSearch(dialect, settings), m.shellSearch(dialect, settings.WithoutPaths()))
	tried, err := m.collect(everywhere, settings.DiscoverTimeout, true)
	if err != nil {
		return nil, fmt.Errorf("find %s: %w", dialect, err)
	}
	key, configured := ConfiguredPath(dialect, settings)
	winner := slices.IndexFunc(tried, func(c Candidate) bool { return c.Reason == "" })
	for i := range tried {
		switch {
		case tried[i].Reason != "":
		case configured != "" && tried[i].Source != SourceSetting:
			tried[i].Reason = "usable, but " + key + " names another"
		case i != winner:
			tried[i].Reason = "usable, but " + tried[winner].Path + " comes first"
		}
	}
	return tried, nil
}

// ConfiguredPath returns the name and value of the setting that pins a dialect's shell.
func ConfiguredPath(dialect config.Dialect, settings config.Shell) (key, path string) {
	switch dialect {
	case config.Cmd:
		return "shell.cmd_path", settings.CmdPath
	case config.PowerShell:
		return "shell.pwsh_path", settings.PwshPath
	default:
		return "shell.bash_path", settings.BashPath
	}
}

func (m Machine) shellSearch(dialect config.Dialect, settings config.Shell) search {
	switch dialect {
	case config.Cmd:
		return m.cmdSearch(settings)
	case config.PowerShell:
		return m.powerShellSearch(settings)
	default:
		return m.bashSearch(settings)
	}
}

// configured resolves a path from the settings, which must not depend on the working directory.
func (m Machine) configured(spelling string, source Source, find func(path string) search) search {
	m.Dir = ""
	if path := m.NativePath(spelling); m.IsAbs(path) {
		return find(path)
	}
	return rejected(spelling, source, "is not an absolute path")
}

func rejected(path string, source Source, reason string) search {
	return func(yield func(Candidate) bool) { yield(Candidate{path, source, reason}) }
}

func (m Machine) cmdSearch(settings config.Shell) search {
	if !m.Windows() {
		return rejected("cmd.exe", SourceStandard, "exists only on Windows")
	}
	onlyCmd := func(spelling string, source Source) search {
		return m.configured(spelling, source, func(path string) search {
			if !strings.EqualFold(m.Base(path), "cmd.exe") {
				return rejected(path, source, "is not cmd.exe")
			}
			return m.places(source, path)
		})
	}
	if settings.CmdPath != "" {
		return onlyCmd(settings.CmdPath, SourceSetting)
	}
	return inOrder(
		onlyCmd(m.Env.Get("ComSpec"), SourceComSpec),
		m.places(SourceWindowsRoot, m.Join(m.SystemRoot(), `System32\cmd.exe`)),
	)
}

func (m Machine) powerShellSearch(settings config.Shell) search {
	switch {
	case settings.PwshPath != "":
		return m.configured(settings.PwshPath, SourceSetting, func(path string) search {
			return m.places(SourceSetting, path)
		})
	case m.Windows():
		return inOrder(
			m.places(SourceStandard, m.below("ProgramFiles", `PowerShell\7\pwsh.exe`)),
			m.pathSearch("pwsh.exe"),
			m.places(SourceWindowsRoot, m.Join(m.SystemRoot(), `System32\WindowsPowerShell\v1.0\powershell.exe`)),
		)
	default:
		return inOrder(m.pathSearch("pwsh"), m.places(SourceStandard, "/usr/bin/pwsh", "/usr/local/bin/pwsh"))
	}
}

// below returns a path under the folder that a variable names, or "" if it is unset.
func (m Machine) below(variable, path string) string {
	if dir := m.Env.Get(variable); dir != "" {
		return m.Join(dir, path)
	}
	return ""
}

func (m Machine) advice(dialect config.Dialect, settings config.Shell) string {
	key, configured := ConfiguredPath(dialect, settings)
	switch {
	case dialect == config.Cmd && !m.Windows():
		return "use --shell bash or --shell pwsh"
	case configured != "":
		return "correct " + key + ", or remove it with `shellgate config unset " + key + "`"
	case dialect == config.Bash && !settings.AutoDiscover:
		return "set shell.bash_path, or turn shell.auto_discover on"
	case dialect == config.Bash && m.Windows():
		return "install Git for Windows, set shell.bash_path, or use --shell cmd"
	default:
		return "install it, or set " + key
	}
}
