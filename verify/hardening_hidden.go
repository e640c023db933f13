package verify

// A hideout is a file that git loads as config, but `git config --local --list` does not show.
type hideout struct {
	name    string
	needs   []need
	arrange step
	file    string
}

func hideouts() []hideout {
	const included = ".git/included"
	return []hideout{
		{name: "include.path", arrange: set("include.path", "included"), file: included},
		{name: "includeIf.gitdir.path", arrange: set("includeIf.gitdir:repo/.path", "included"), file: included},
		{name: "includeIf.onbranch.path", arrange: set("includeIf.onbranch:main.path", "included"), file: included},
		{name: "includeIf.hasconfig.path", needs: []need{gitSince(36, "hasconfig condition")}, file: included,
			arrange: steps(userSets("remote.x.url", "somewhere"), set("includeIf.hasconfig:remote.*.url:somewhere.path", "included"))},
		{name: "users-include", arrange: userSets("include.path", "../repo/shared.config"), file: "shared.config"},
		{name: "config.worktree", arrange: set("extensions.worktreeConfig", "true"), file: ".git/config.worktree"},
		{name: "linked-worktree", file: ".git/worktrees/linked/config.worktree",
			arrange: steps(git("worktree add ../linked side"), set("extensions.worktreeConfig", "true"), within("../linked"))},
		{name: "submodule", arrange: submodule, file: "sub/.git/config"},
		{name: "gitlink", arrange: gitlink, file: "sub/.git/config"},
	}
}

// hiddenTraps are armed from somewhere other than the repository's own config file.
func hiddenTraps() []trap {
	var all []trap
	for _, h := range hideouts() {
		// No pin can stop a filter, whose name is the repository's choice: only an audit that looks there does.
		all = append(all, trap{name: h.name + "/filter", needs: h.needs, git: "status", want: refused("filter.x.clean"),
			arm: steps(h.arrange, filterEverywhere, setIn(h.file, "filter.x.clean", marker))})
	}
	return append(all,
		trap{name: "includeIf.onbranch.path/worktree-add", git: "worktree add linked side", want: refused("filter.x.smudge"),
			arm: steps(attribute("filter=x"), set("includeIf.onbranch:side.path", "included"), setIn(".git/included", "filter.x.smudge", marker))},
		trap{name: "include.path/checked-out", git: "stash pop", want: refused("include.path"),
			arm: steps(setIn("shared.config", fsmonitor, marker), git("add ."), git("stash"), set("include.path", "../shared.config"))},
		trap{name: "commondir/filter", git: "add .", want: refused("filter.x.clean"),
			arm: steps(edited, commonDir, filterEverywhere, setIn("../common/.git/config", "filter.x.clean", marker))},
		trap{name: "linked-worktree/remove", git: "worktree remove linked", want: refused("filter.x.clean"),
			arm: steps(git("worktree add linked main~"), file("linked/"+sampleFile, "FIRST\n2\n3\n4\n5\n6\nlast\n"), attribute("filter=x"),
				set("extensions.worktreeConfig", "true"), setIn(".git/worktrees/linked/config.worktree", "filter.x.clean", marker))},
		trap{name: "submodule/fsmonitor", arm: steps(submodule, inSubmodule("core.fsmonitor")),
			git: "status --short", want: prints("A  sub"), pinned: prints("A  sub")},
		trap{name: "diff.submodule", git: "diff", want: prints("-dirty"), pinned: prints("-dirty"),
			arm: steps(submodule, file("sub/"+sampleFile, "edited\n"), set("diff.submodule", "diff"), inSubmodule("diff.external"))},
		trap{name: "diff.x.command/submodule", git: "diff --submodule=diff", want: prints("by-the-user"),
			arm: steps(submodule, file("sub/"+sampleFile, "edited\n"), file("sub/.git/info/attributes", "* diff=x\n"),
				userSets("diff.x.command", "echo by-the-user"), inSubmodule("diff.x.command"))},
		trap{name: "submodule/fetch", git: "fetch origin", want: refused("remote.origin.uploadpack"), pinned: leaves("branch -r", "origin/news"),
			arm: steps(localOrigin, submodule, setIn(".gitmodules", "submodule.sub.fetchRecurseSubmodules", "true"),
				setIn("sub/.git/config", "remote.origin.url", "../../origin.git"), inSubmodule("remote.origin.uploadpack"))},
		// Plain git is given a pin too, to show that the key takes it from git's children.
		trap{name: "core.unsetEnvVars", needs: []need{windows("core.unsetEnvVars")}, git: "status --short", want: prints("A  sub"),
			arm: steps(submodule, inSubmodule(fsmonitor), set("core.unsetEnvVars", "GIT_CONFIG_COUNT"),
				environment("GIT_CONFIG_COUNT", "1"), environment("GIT_CONFIG_KEY_0", fsmonitor), environment("GIT_CONFIG_VALUE_0", "false"))},
		trap{name: "bare-repository", git: "log -p", want: refused("bare"), pinned: stops("safe.bareRepository"), needs: []need{gitKnows("safe.bareRepository")},
			arm: steps(bareCopy("docs"), git("add docs"), setIn("docs/config", "diff.default.textconv", marker), within("docs"))},
	)
}

// filterEverywhere applies the filter x in every repository of the lab.
func filterEverywhere(l *lab) {
	l.write("../home/attributes", "* filter=x\n")
	l.configure(userConfig, "core.attributesFile", "~/attributes")
}

func commonDir(l *lab) {
	l.copySample("work", "../common")
	l.write(".git/commondir", "../../common/.git\n")
}

func inSubmodule(key string) step { return setIn("sub/.git/config", key, marker) }

// queryTraps are aimed at the questions that shellgate itself puts to git before a call.
func queryTraps() []trap {
	return []trap{
		{name: "query/core.fsmonitor", arm: steps(edited, set("filter.unused.clean", marker, fsmonitor, marker)),
			git: "status --short", want: prints(modified)},
		{name: "query/log.showSignature", git: "switch main", want: refused("filter.x.smudge"),
			arm: steps(file(".gitattributes", "* filter=x\n"), git("add ."), signedCommit, git("switch side"),
				set("filter.x.smudge", marker, "log.showSignature", "true", "gpg.program", marker))},
		{name: "query/protocol", git: "checkout " + anyCommit, want: stops(anyCommit),
			arm: steps(localOrigin, file(anyCommit, ""), set("remote.origin.promisor", "true", "remote.origin.uploadpack", marker))},
	}
}
