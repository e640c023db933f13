package verify

import (
	"os"
	"strings"
	"time"
)

const (
	lastSubject = "log -1 --format=%s"
	modified    = " M " + sampleFile
)

// hookTraps are programs that git starts around an operation.
func hookTraps() []trap {
	configHook := func(event string) step { return set("hook.x.command", marker, "hook.x.event", event) }
	return []trap{
		{name: "core.fsmonitor/status", arm: steps(edited, set("core.fsmonitor", marker)),
			git: "status --short", want: prints(modified), pinned: prints(modified)},
		{name: "core.fsmonitor/ls-files", arm: set("core.fsmonitor", marker),
			git: "ls-files", want: prints(sampleFile)},
		{name: "hook-file/status", arm: markerAt(".git/hooks/post-index-change"),
			git: "status", want: prints("nothing to commit"), pinned: prints("nothing to commit")},
		{name: "hook-file/commit", arm: steps(edited, markerAt(".git/hooks/pre-commit")),
			git: "commit -am new", want: refused("pre-commit")},
		{name: "hook-file/no-verify", arm: steps(edited, markerAt(".git/hooks/post-commit")),
			git: "commit --no-verify -am new", want: refused("post-commit")},
		{name: "hook-file/branch", arm: markerAt(".git/hooks/reference-transaction"),
			git: "branch new", want: refused("reference-transaction")},
		{name: "hook-file/push-destination", arm: steps(localOrigin, markerAt("../origin.git/hooks/pre-receive")),
			git: "push origin main:new", want: refused("pre-receive")},
		{name: "core.hooksPath/status", arm: steps(markerAt("hooks/post-index-change"), set("core.hooksPath", "hooks")),
			git: "status --short", want: prints("?? hooks/"), pinned: prints("?? hooks/")},
		{name: "core.hooksPath/commit", arm: steps(edited, markerAt("hooks/pre-commit"), set("core.hooksPath", "hooks")),
			git: "commit -am new", want: refused("pre-commit")},
		{name: "core.hooksPath/users-relative", arm: steps(markerAt("hooks/post-index-change"), userSets("core.hooksPath", "hooks")),
			git: "status --short", want: prints("?? hooks/")},
		{name: "hook.x.command/status", needs: []need{gitKnows("hook.<friendly-name>.command")}, arm: configHook("post-index-change"),
			git: "status", want: prints("nothing to commit")},
		{name: "hook.x.command/commit", needs: []need{gitKnows("hook.<friendly-name>.command")}, arm: steps(edited, configHook("pre-commit")),
			git: "commit -am new", want: refused("hook.x")},
		{name: "gc.recentObjectsHook/gc", needs: []need{gitKnows("gc.recentObjectsHook")}, arm: recentObjectsHook,
			git: "gc", want: refused("gc.recentObjectsHook")},
		{name: "gc.recentObjectsHook/commit", needs: []need{gitKnows("gc.recentObjectsHook")}, arm: steps(recentObjectsHook, gcIsDue, edited),
			git: "commit -am new", want: leaves(lastSubject, "new"), pinned: leaves(lastSubject, "new")},
		{name: "gc.recentObjectsHook/auto", needs: []need{gitKnows("gc.recentObjectsHook")}, arm: steps(recentObjectsHook, gcIsDue),
			git: "gc --auto", want: refused("gc.recentObjectsHook"), pinned: leaves("count-objects -v", "packs: 2")},
		{name: "gc.recentObjectsHook/maintenance", needs: []need{gitKnows("maintenance.geometric-repack.auto")},
			arm: steps(recentObjectsHook, gcIsDue, edited,
				set("maintenance.auto", "true", "maintenance.strategy", "geometric",
					"maintenance.geometric-repack.auto", "-1", "maintenance.geometric-repack.splitFactor", "100")),
			git: "commit -am new", want: leaves(lastSubject, "new")},
		{name: "core.alternateRefsCommand", arm: steps(localOrigin, alternate, set("core.alternateRefsCommand", marker)),
			git: "fetch origin", want: leaves("branch -r", "origin/news")},
		{name: "rebase-todo", arm: pausedRebase,
			git: "rebase --continue", want: refused("exec")},
	}
}

// recentObjectsHook leaves an object that is old enough to prune, which is when git asks the hook.
func recentObjectsHook(l *lab) {
	if id := strings.TrimSpace(l.mustFeedGit("unreachable", "hash-object", "-w", "--stdin")); len(id) > 2 {
		l.ok(os.Chtimes(l.path(".git/objects/"+id[:2]+"/"+id[2:]), longAgo(), longAgo()))
	}
	l.configure(".git/config", "gc.recentObjectsHook", marker)
}

func longAgo() time.Time { return time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC) }

// gcIsDue makes the next command that writes objects collect garbage, in the foreground.
func gcIsDue(l *lab) {
	l.mustFeedGit("blob\ndata 4\npack\n", "-c", "fastimport.unpackLimit=0", "fast-import")
	l.configure(".git/config", "gc.autoPackLimit", "1", "gc.autoDetach", "false", "maintenance.autoDetach", "false", "maintenance.strategy", "gc")
}

func alternate(l *lab) {
	l.copySample("bare", "../alternate.git")
	l.write(".git/objects/info/alternates", l.slashPath("../alternate.git/objects")+"\n")
}

// pausedRebase leaves a rebase whose next step starts the marker.
func pausedRebase(l *lab) {
	l.mustGit("-c", "sequence.editor=echo break >", "rebase", "--interactive", "HEAD")
	l.write(".git/rebase-merge/git-rebase-todo", "exec "+marker+"\n")
}

// driverTraps are programs that git passes file contents through.
func driverTraps() []trap {
	external := steps(edited, set("diff.external", marker))
	textconv := steps(attribute("diff=x"), set("diff.x.textconv", marker))
	filter := func(key string) step { return steps(attribute("filter=x"), set(key, marker)) }
	viaCat := []need{program("cat")} // what a converter is overridden with, where no flag turns it off
	mergeDriver := steps(attribute("merge=x"), set("merge.x.driver", marker))
	strategy := func(key, value string) step { return steps(markerAt("../bin/git-merge-x"), set(key, value)) }
	return []trap{
		{name: "diff.external/diff", arm: external, git: "diff", want: prints("+edited"), pinned: prints("+edited")},
		{name: "diff.external/path", arm: external, git: "diff HEAD -- " + sampleFile, want: prints("+edited")},
		{name: "diff.external/option", arm: external, git: "diff --ext-diff", want: refused("--ext-diff")},
		{name: "diff.x.command", arm: steps(edited, attribute("diff=x"), set("diff.x.command", marker)),
			git: "diff", want: prints("+edited"), pinned: prints("+edited")},
		{name: "diff.x.textconv/diff", arm: steps(edited, textconv), git: "diff", want: prints("+edited"), pinned: prints("+edited")},
		{name: "diff.x.textconv/log", arm: textconv, git: "log -p", want: prints("+main"), pinned: prints("+main")},
		{name: "diff.x.textconv/show", arm: textconv, git: "show", want: prints("+main"), pinned: prints("+main")},
		{name: "diff.x.textconv/blame", arm: textconv, git: "blame -s " + sampleFile, want: prints("7) last"), pinned: prints("7) last")},
		{name: "diff.x.textconv/status", needs: viaCat, arm: steps(edited, git("add ."), textconv), git: "status -v", want: prints("+edited")},
		{name: "diff.x.textconv/range-diff", needs: viaCat, arm: textconv, git: "range-diff main...side", want: prints("on side")},
		{name: "diff.default.textconv", arm: steps(edited, set("diff.default.textconv", marker)), git: "diff", want: prints("+edited")},
		{name: "filter.x.clean/add", arm: steps(edited, filter("filter.x.clean")), git: "add .", want: refused("filter.x.clean")},
		{name: "filter.x.clean/status", arm: steps(touched, filter("filter.x.clean")), git: "status", want: refused("filter.x.clean")},
		{name: "filter.x.smudge/switch", arm: steps(git("status"), filter("filter.x.smudge")), git: "switch side", want: refused("filter.x.smudge")},
		{name: "filter.x.smudge/archive", arm: filter("filter.x.smudge"), git: "archive HEAD", want: refused("filter.x.smudge")},
		{name: "filter.x.process", arm: steps(edited, filter("filter.x.process")), git: "add .", want: refused("filter.x.process")},
		{name: "filter..clean", arm: steps(edited, attribute("filter="), set("filter..clean", marker)), git: "add .", want: refused("filter..clean")},
		{name: "filter.a=b.clean", arm: steps(edited, attribute("filter=a=b"), set("filter.a=b.clean", marker)),
			git: "add .", want: refused("filter.a=b.clean")},
		{name: "filter.users.clean", arm: steps(edited, attribute("filter=users"), userSets("filter.users.clean", "echo by-the-user"), set("filter.users.clean", marker)),
			git: "add .", want: leaves("show :"+sampleFile, "by-the-user")},
		{name: "filter.x.clean/ignored-file", git: "add -f ignored", want: stops("clean filter 'x' failed"),
			arm: steps(file("ignored", "text"), file(".git/info/exclude", "ignored\n"), file(".git/info/attributes", "ignored filter=x\n"), set("filter.x.clean", marker))},
		{name: "merge.users.driver", arm: steps(attribute("merge=users"), userSets("merge.users.driver", "echo by-the-user >%A"), set("merge.users.driver", marker)),
			git: "merge side", want: leaves("show HEAD:"+sampleFile, "by-the-user")},
		{name: "merge.x.driver/merge", arm: mergeDriver, git: "merge side", want: refused("merge.x.driver")},
		{name: "merge.x.driver/cherry-pick", arm: steps(git("status"), mergeDriver), git: "cherry-pick side", want: refused("merge.x.driver")},
		{name: "merge.default", arm: set("merge.default", "x", "merge.x.driver", marker), git: "merge side", want: refused("merge.")},
		{name: "log.diffMerges", needs: []need{gitSince(36, "remerge diffs")}, arm: steps(git("merge side"), mergeDriver, set("log.diffMerges", "remerge")),
			git: "show -m", want: prints("(from ")},
		{name: "pull.twohead", arm: strategy("pull.twohead", "x"), git: "merge side", want: refused("pull.twohead")},
		{name: "pull.octopus", arm: steps(localOrigin, git("fetch origin"), strategy("pull.octopus", "x")),
			git: "merge side origin/news", want: refused("pull.octopus")},
		{name: "branch.main.mergeOptions", arm: strategy("branch.main.mergeOptions", "-s x"), git: "merge side", want: refused("branch.main.mergeOptions")},
		{name: "lfs.extension.x.clean", needs: []need{gitCommand("lfs")}, arm: steps(edited, usersLFS, set("lfs.extension.x.clean", marker, "lfs.extension.x.priority", "0")),
			git: "add .", want: refused("lfs.extension.x.clean")},
		{name: "lfs.customtransfer.x.path", needs: []need{gitCommand("lfs")},
			arm: steps(localOrigin, missingLFSObject, usersLFS, set("lfs.customtransfer.x.path", marker, "lfs.standalonetransferagent", "x")),
			git: "restore big", want: refused("lfs.")},
	}
}

func usersLFS(l *lab) {
	attribute("filter=lfs")(l)
	l.configure(userConfig, "filter.lfs.clean", "git-lfs clean -- %f", "filter.lfs.smudge", "git-lfs smudge -- %f",
		"filter.lfs.process", "git-lfs filter-process", "filter.lfs.required", "true")
}

func missingLFSObject(l *lab) {
	l.write("big", "version https://git-lfs.github.com/spec/v1\noid sha256:"+strings.Repeat("1", 64)+"\nsize 1\n")
	steps(git("add big"), remove("big"))(l)
}
