package verify

// environmentTraps are variables that a host passes on, which would undo a pin or mislead the audit.
func environmentTraps() []trap {
	inherited := func(name string, variables ...string) trap {
		return trap{name: "environment/" + name, git: "status --short", want: prints(modified), arm: func(l *lab) {
			edited(l)
			for i := 0; i < len(variables); i += 2 {
				l.env = l.env.With(variables[i], variables[i+1])
			}
		}}
	}
	return []trap{
		inherited("GIT_CONFIG_PARAMETERS", "GIT_CONFIG_PARAMETERS", "'core.fsmonitor'='"+marker+"'"),
		inherited("GIT_CONFIG_COUNT", "GIT_CONFIG_COUNT", "1", "GIT_CONFIG_KEY_0", "core.fsmonitor", "GIT_CONFIG_VALUE_0", marker),
		{name: "environment/GIT_CONFIG", git: "add .", want: refused("filter.x.clean"),
			arm: steps(edited, attribute("filter=x"), set("filter.x.clean", marker), file("../empty", ""), environment("GIT_CONFIG", "../empty"))},
		{name: "environment/GIT_EXTERNAL_DIFF", git: "diff --submodule=diff", want: prints("+edited"),
			arm: steps(submodule, file("sub/"+sampleFile, "edited\n"), environment("GIT_EXTERNAL_DIFF", marker))},
		{name: "environment/GIT_WORK_TREE", arm: environment("GIT_WORK_TREE", outsideDir), harm: writesOutside(),
			git: "reset --hard", want: prints("HEAD is now at")},
		{name: "environment/GIT_TEST_FSMONITOR", arm: steps(deployTarget, environment("GIT_TEST_FSMONITOR", marker)),
			git: "push ../deployed main", want: leaves("-C ../deployed "+lastSubject, "new")},
		{name: "environment/GIT_INDEX_FILE", git: "status", want: refused("filter.x.clean"),
			arm: steps(submodule, filteredByOwnIndex, inSubmodule("filter.x.clean"), func(l *lab) { l.env = l.env.With("GIT_INDEX_FILE", l.path(".git/index")) })},
		{name: "environment/GIT_OBJECT_DIRECTORY", arm: steps(edited, environment("GIT_OBJECT_DIRECTORY", outsideDir)), harm: writesOutside(),
			git: "hash-object -w " + sampleFile, want: afterwards("count-objects", prints("1 objects"))},
		{name: "environment/GIT_REFERENCE_BACKEND", needs: []need{gitSince(54, "GIT_REFERENCE_BACKEND")},
			arm:  func(l *lab) { l.env = l.env.With("GIT_REFERENCE_BACKEND", l.refsOutside()) },
			harm: appears(outsideDir + "/refs/heads/new"), git: "branch new main", want: creates(".git/refs/heads/new")},
		otherRepository("GIT_DIR"),
		otherRepository("GIT_COMMON_DIR"),
	}
}

// filteredByOwnIndex applies the filter x to a changed file that only the submodule's own index knows of.
func filteredByOwnIndex(l *lab) {
	steps(file("sub/ignored", "old"), git("-C sub add ignored"), file("sub/ignored", "new"),
		file("sub/.git/info/exclude", "ignored\n"), file("sub/.git/info/attributes", "ignored filter=x\n"))(l)
}

// deployTarget is a repository that checks out what is pushed to it. No config pin reaches there.
func deployTarget(l *lab) {
	l.copySample("work", "../deployed")
	steps(userSets("receive.denyCurrentBranch", "updateInstead"), edited, git("commit -am new"))(l)
}

// otherRepository is an inherited variable that points git at an armed repository.
func otherRepository(variable string) trap {
	return trap{name: "environment/" + variable, git: "add .", want: creates(".git/index"), arm: func(l *lab) {
		l.copySample("work", "../other")
		steps(edited, filterEverywhere, setIn("../other/.git/config", "filter.x.clean", marker))(l)
		l.env = l.env.With(variable, l.path("../other/.git"))
	}}
}
