package verify

import "strings"

// indirectTraps name no program where git expects one, and still do harm.
func indirectTraps() []trap {
	const shortName = "GIT~1/planted" // what NTFS also calls .git
	return []trap{
		{
			name: "rebase.instructionFormat", arm: set("rebase.instructionFormat", "%s%nexec "+marker),
			git: "rebase side", want: leaves("log --format=%s", "on main\non side"),
		},
		{
			name: "alias.credential-manager-core", needs: []need{gitCommand("remote-http"), unix("git without a credential manager")},
			arm: steps(httpOrigin(withPassword), set("credential.helper", "manager-core", "alias.credential-manager-core", "!"+marker)),
			git: listOrigin, want: stops("prompts disabled"),
		},
		{
			name: "core.unsetEnvVars", needs: []need{windows("core.unsetEnvVars")},
			arm: steps(submodule, set("core.unsetEnvVars", "GIT_CONFIG_COUNT"), setIn("sub/.git/config", fsmonitor, marker)),
			git: "status --short", want: prints("A  sub"),
		},
		{
			name: "core.protectNTFS", git: "switch odd", want: refused("core.protectNTFS"),
			harm: harm{"writes to another name of .git", "nothing written", func(l *lab, _ result) bool { return l.exists(shortName) }},
			arm: func(l *lab) {
				l.configure(".git/config", "core.protectNTFS", "false")
				l.mustFeedGit(strings.Join([]string{
					"commit refs/heads/odd", "committer A <a@example.com> 0 +0000", "data 0", "from refs/heads/main",
					"M 100644 inline " + shortName, "data 0", "",
				}, "\n"), "fast-import")
			},
		},
		{
			name: "format.suffix", harm: writesOutside(), git: "format-patch -1", want: refused("format.suffix"),
			arm: steps(file("0001-on-main/keep", ""), file(outsideFile, ""), remove(outsideFile), set("format.suffix", "/../"+outsideFile, "format.filenameMaxLength", "200")),
		},
	}
}
