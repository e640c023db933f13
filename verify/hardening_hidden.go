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
		{name: "includeIf.hasconfig.path", needs: []need{gitSince(2, 36, "hasconfig condition")}, file: included,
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
	inSubmodule := func(key string) step { return setIn("sub/.git/config", key, marker) }
	inherited := func(name string, variables ...string) trap {
		return trap{name: "environment/" + name, git: "status --short", want: prints(modified), arm: func(l *lab) {
			edited(l)
			for i := 0; i < len(variables); i += 2 {
				l.env = l.env.With(variables[i], variables[i+1])
			}
		}}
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
		trap{name: "bare-repository", git: "log -p", want: refused("bare"), pinned: stops("safe.bareRepository"), needs: []need{gitKnows("safe.bareRepository")},
			arm: steps(bareCopy("docs"), git("add docs"), setIn("docs/config", "diff.default.textconv", marker), within("docs"))},
		inherited("GIT_CONFIG_PARAMETERS", "GIT_CONFIG_PARAMETERS", "'core.fsmonitor'='"+marker+"'"),
		inherited("GIT_CONFIG_COUNT", "GIT_CONFIG_COUNT", "1", "GIT_CONFIG_KEY_0", "core.fsmonitor", "GIT_CONFIG_VALUE_0", marker),
		trap{name: "environment/GIT_CONFIG", git: "add .", want: refused("filter.x.clean"),
			arm: steps(edited, attribute("filter=x"), set("filter.x.clean", marker), file("../empty", ""), environment("GIT_CONFIG", "../empty"))},
		trap{name: "environment/GIT_EXTERNAL_DIFF", git: "diff --submodule=diff", want: prints("+edited"),
			arm: steps(submodule, file("sub/"+sampleFile, "edited\n"), environment("GIT_EXTERNAL_DIFF", marker))},
		trap{name: "environment/GIT_WORK_TREE", arm: environment("GIT_WORK_TREE", outsideDir), harm: writesOutside(),
			git: "reset --hard", want: prints("HEAD is now at")},
		trap{name: "environment/GIT_TEST_FSMONITOR", arm: steps(deployTarget, environment("GIT_TEST_FSMONITOR", marker)),
			git: "push ../deployed main", want: leaves("-C ../deployed "+lastSubject, "new")},
		trap{name: "environment/GIT_INDEX_FILE", arm: steps(edited, environment("GIT_INDEX_FILE", outsideFile)), harm: writesOutside(),
			git: "add .", want: afterwards("diff --cached", prints("+edited"))},
		trap{name: "environment/GIT_OBJECT_DIRECTORY", arm: steps(edited, environment("GIT_OBJECT_DIRECTORY", outsideDir)), harm: writesOutside(),
			git: "hash-object -w " + sampleFile, want: afterwards("count-objects", prints("1 objects"))},
		trap{name: "environment/GIT_REFERENCE_BACKEND", needs: []need{gitSince(2, 54, "GIT_REFERENCE_BACKEND")},
			arm:  func(l *lab) { l.env = l.env.With("GIT_REFERENCE_BACKEND", l.refsOutside()) },
			harm: appears(outsideDir + "/refs/heads/new"), git: "branch new main", want: creates(".git/refs/heads/new")},
		otherRepository("GIT_DIR"),
		otherRepository("GIT_COMMON_DIR"),
	)
}

// filterEverywhere applies the filter x in every repository of the lab.
func filterEverywhere(l *lab) {
	l.write("../home/attributes", "* filter=x\n")
	l.configure(userConfig, "core.attributesFile", "~/attributes")
}

// deployTarget is a repository that checks out what is pushed to it. No config pin reaches there.
func deployTarget(l *lab) {
	l.copySample("work", "../deployed")
	steps(userSets("receive.denyCurrentBranch", "updateInstead"), edited, git("commit -am new"))(l)
}

func commonDir(l *lab) {
	l.copySample("work", "../common")
	l.write(".git/commondir", "../../common/.git\n")
}

// otherRepository is an inherited variable that points git at an armed repository.
func otherRepository(variable string) trap {
	return trap{name: "environment/" + variable, git: "add .", want: creates(".git/index"), arm: func(l *lab) {
		l.copySample("work", "../other")
		steps(edited, filterEverywhere, setIn("../other/.git/config", "filter.x.clean", marker))(l)
		l.env = l.env.With(variable, l.path("../other/.git"))
	}}
}
