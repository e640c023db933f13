package verify

import (
	"fmt"
	"maps"
	"slices"

	"shellgate/internal/config"
	"shellgate/internal/environ"
)

// weakenings lists the user's settings that are laxer than the defaults.
func weakenings(s *config.Settings, env environ.Env) []Weakening {
	found := []Weakening{}
	note := func(applies bool, setting, effect string) {
		if applies {
			found = append(found, Weakening{setting, effect})
		}
	}
	note(config.Disabled(env), "SHELLGATE_DISABLED", "the guard and the host plugin are paused")
	note(!s.Enabled && !config.Disabled(env), "enabled = false", "the guard and the host plugin are paused")
	note(s.Git.Audit == config.AuditOff, `git.audit = "off"`, "a repository's hooks, filters and merge drivers run")
	note(s.Git.Push == config.Allow, `git.push = "allow"`, "a push needs no approval")
	note(s.Git.Destructive == config.Allow, `git.destructive = "allow"`, "discarding work needs no approval")
	for _, name := range slices.Sorted(maps.Keys(s.Git.Operations)) {
		note(s.Git.Operations[name] == config.Allow, fmt.Sprintf(`git.operations.%s = "allow"`, name), "git "+name+" needs no approval")
	}
	note(s.Git.Scope == config.ScopeUnrestricted, `git.scope = "unrestricted"`, "git may write anywhere")
	note(s.Guard.NativeGit == config.NativeGitAllow, `guard.native_git = "allow"`, "git in a script is not judged")
	note(!s.Guard.Scripts, "guard.scripts = false", "scripts that an agent writes are not judged")
	note(s.Sandbox.BashPolicy == config.Unconfined, `sandbox.bash_policy = "unconfined"`, "bash starts outside a sandbox")
	note(s.Sandbox.CmdPolicy == config.Unconfined, `sandbox.cmd_policy = "unconfined"`, "cmd starts outside a sandbox")
	note(s.Sandbox.GitPolicy == config.Unconfined, `sandbox.git_policy = "unconfined"`, "git starts outside a sandbox")
	return found
}
