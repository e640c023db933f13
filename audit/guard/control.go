package guard

import (
	"slices"

	"shellgate/audit/guard/shell"
)

// controlFiles judges writes to the files that, in any project, make git run
// programs or wire a host to shellgate.
func (j *judge) controlFiles(use shell.FileUse, routes []route) {
	for _, r := range routes {
		for i, element := range r {
			switch rest := r[i+1:]; {
			case element == ".git" && isGitControl(rest, use):
				j.object(Ask, RuleGitControl, "changing %s can make git run programs; "+
					"use git config for an ordinary setting, or ask the user to confirm it", shown(use.Path))
			case len(rest) == 1 && slices.ContainsFunc(wiring(element), func(file string) bool { return mayName(rest[0], file) }),
				len(rest) == 0 && use.Tree && slices.ContainsFunc(wiring(element), func(file string) bool { return shell.Exists(use.Path + "/" + file) }):
				j.ownSettings("changing " + shown(use.Path))
			}
		}
	}
}

// isGitControl reports whether a route inside a .git folder leads to config or hooks.
func isGitControl(r route, use shell.FileUse) bool {
	if len(r) == 0 || use.Op == shell.Delete && selectsAll(r[0]) {
		return false
	}
	if r[0] == "modules" || r[0] == "worktrees" {
		return slices.Contains(r, "hooks") || slices.Contains([]string{"config", "config.worktree", "commondir"}, r.last())
	}
	return slices.ContainsFunc([]string{"config", "config.worktree", "commondir", "hooks"}, func(name string) bool { return mayName(r[0], name) })
}

// wiring returns the files in a host's folder that can wire it to shellgate.
func wiring(folder string) []string {
	switch folder {
	case ".claude":
		return []string{"settings.json", "settings.local.json"}
	case ".codex":
		return []string{"hooks.json", "config.toml"}
	case ".gemini":
		return []string{"settings.json"}
	}
	return nil
}
