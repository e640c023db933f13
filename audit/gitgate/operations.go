package gitgate

import "shellgate/audit"

// Tier is how much an operation can do. Each has a setting of its own.
type Tier string

// The tiers, in rising order.
const (
	Read        Tier = "read"
	Write       Tier = "write"
	Fetch       Tier = "fetch"
	Push        Tier = "push"
	Destructive Tier = "destructive"
)

// operation is what the gate knows of a git command, or of one of its verbs.
// Lists are separated by spaces, and options go by their long names.
type operation struct {
	names    string // alternatives, separated by |
	tier     Tier
	triggers audit.Trigger
	hooks    string // events, besides refHook and indexHook
	syntax   string // the table in options.txt, if it is another operation's

	programs string // options that name or enable a program
	reads    string // options that make it a read
	destroys string // options that make it destructive
	outputs  string // options that name a file or folder to write
	inputs   string // options that name a file to read

	// form looks at what lists cannot express.
	form func(*Call) error
}

const (
	files     = audit.Index | audit.Convert
	checkouts = files | audit.Checkout
	merges    = checkouts | audit.Merge | audit.Commit | audit.Verify
	history   = audit.Diff | audit.Verify

	commitHooks = "pre-commit prepare-commit-msg commit-msg post-commit post-rewrite"
	mergeHooks  = "pre-merge-commit prepare-commit-msg commit-msg post-merge"
	applyHooks  = "applypatch-msg pre-applypatch post-applypatch"
	pickHooks   = "prepare-commit-msg post-commit"
	rebaseHooks = "pre-rebase post-checkout post-rewrite " + pickHooks + " " + applyHooks
	refHook     = "reference-transaction"
	indexHook   = "post-index-change"

	// movesNoRef are the commands that write, but never run refHook.
	movesNoRef = "add stage mv rm restore apply clean config hash-object update-index write-tree checkout-index"

	diffPrograms = "ext-diff textconv"
)

// operations is the closed set of what the gate offers.
var operations = []operation{
	// Reading.
	{names: "status", tier: Read, triggers: files, form: statusForm},
	{names: "diff", tier: Read, triggers: files | audit.Diff, programs: diffPrograms, outputs: "output", form: diffForm},
	{names: "diff-files|diff-index", tier: Read, triggers: files | audit.Diff, syntax: "diff-tree", programs: diffPrograms, outputs: "output"},
	{
		names: "log|show|whatchanged|reflog show|reflog list|stash list|stash show", tier: Read, triggers: history, syntax: "log",
		programs: diffPrograms, outputs: "output", form: historyForm,
	},
	{
		names: "diff-tree|range-diff|rev-list|shortlog|cherry", tier: Read, triggers: history, syntax: "diff-tree",
		programs: diffPrograms, outputs: "output", form: historyForm,
	},
	{
		names: "blame|annotate", tier: Read, triggers: files | audit.Blame, syntax: "blame",
		programs: diffPrograms, outputs: "output", inputs: "contents ignore-revs-file S",
	},
	{names: "grep", tier: Read, triggers: audit.Index, programs: "open-files-in-pager textconv", inputs: "f", form: grepForm},
	{names: "cat-file", tier: Read, programs: "textconv", form: convertsWith("filters")},
	{names: "describe", tier: Read, form: convertsWith("dirty broken")},
	{names: "ls-files", tier: Read, triggers: audit.Index, form: convertsWith("modified deleted")},
	{names: "check-ignore|check-attr|rerere status|rerere remaining|rerere diff|sparse-checkout list|sparse-checkout check-rules", tier: Read, triggers: audit.Index},
	{
		names: "rev-parse|ls-tree|show-ref|show-branch|name-rev|merge-base|count-objects|check-ref-format|check-mailmap|patch-id|stripspace|" +
			"verify-pack|version|var|reflog exists|notes list|notes show|notes get-ref|bisect log|bisect terms|worktree list|" +
			"remote|remote get-url|bundle verify|bundle list-heads",
		tier: Read,
	},
	{names: "for-each-ref|verify-commit|verify-tag", tier: Read, triggers: audit.Verify},
	{names: "fsck", tier: Read, triggers: audit.Index, form: writesWith("lost-found")},
	{names: "help", tier: Read, form: helpForm},
	{names: "hash-object", tier: Read, triggers: audit.Convert, form: hashObjectForm},
	{names: "merge-tree", tier: Read, triggers: audit.Merge | audit.Convert},
	{names: "interpret-trailers", tier: Read, triggers: audit.Trailers, form: trailersForm},
	{names: "fast-export", tier: Read, outputs: "export-marks output"},
	{
		names: "archive", tier: Read, triggers: audit.Convert | audit.Checkout | audit.Archive,
		programs: "exec remote", outputs: "output", inputs: "add-file",
	},
	{
		names: "format-patch", tier: Read, triggers: audit.Diff | audit.Patch, programs: diffPrograms,
		outputs: "output output-directory", inputs: "signature-file description-file", form: formatPatchForm,
	},
	{names: "submodule status|submodule summary", tier: Read, triggers: files},

	// Reading or writing, by the form.
	{names: "branch", tier: Read, triggers: audit.Verify, form: branchForm},
	{names: "tag", tier: Read, triggers: audit.Verify, inputs: "file", form: tagForm},
	{names: "symbolic-ref", tier: Read, form: symbolicRefForm},
	{names: "replace", tier: Read, form: replaceForm},
	{names: "config|config list|config get|config set|config unset|config remove-section", tier: Read, form: configForm},

	// Writing.
	{names: "init", tier: Write, outputs: "separate-git-dir", form: initForm},
	{names: "add|stage", tier: Write, triggers: files, syntax: "add", inputs: "pathspec-from-file"},
	{names: "mv", tier: Write, triggers: files, reads: "dry-run", destroys: "force"},
	{names: "rm", tier: Write, triggers: files, reads: "dry-run", inputs: "pathspec-from-file", form: rmForm},
	{
		names: "commit", tier: Write, triggers: files | audit.Commit | audit.Diff, hooks: commitHooks,
		inputs: "file template pathspec-from-file", form: commitForm,
	},
	{names: "restore", tier: Write, triggers: checkouts, hooks: "post-checkout", inputs: "pathspec-from-file", form: restoreForm},
	{names: "checkout", tier: Write, triggers: checkouts, hooks: "post-checkout", destroys: "force", inputs: "pathspec-from-file", form: checkoutForm},
	{names: "switch", tier: Write, triggers: checkouts, hooks: "post-checkout", destroys: "force discard-changes", form: checkoutForm},
	{names: "reset", tier: Write, triggers: files, destroys: "hard", inputs: "pathspec-from-file", form: resetForm},
	{names: "merge", tier: Write, triggers: merges | audit.Diff, hooks: mergeHooks, inputs: "file", form: mergeForm},
	{names: "rebase", tier: Write, triggers: merges | audit.Resume, hooks: rebaseHooks, programs: "exec", form: mergeForm},
	{names: "cherry-pick|revert", tier: Write, triggers: merges | audit.Resume, hooks: pickHooks, form: mergeForm},
	{names: "am", tier: Write, triggers: merges, hooks: applyHooks + " post-rewrite"},
	{names: "apply", tier: Write, triggers: files, outputs: "build-fake-ancestor", form: applyForm},
	{names: "stash push|stash save", tier: Write, triggers: checkouts, inputs: "pathspec-from-file", form: stashForm},
	{names: "stash create", tier: Write, triggers: files},
	{names: "stash apply|stash pop", tier: Write, triggers: checkouts | audit.Merge},
	{names: "stash branch", tier: Write, triggers: checkouts | audit.Merge, hooks: "post-checkout"},
	{names: "notes merge", tier: Write, triggers: audit.Merge},
	{names: "notes add|notes append|notes edit", tier: Write, inputs: "file"},
	{
		names: "stash store|notes copy|notes remove|notes prune|pack-refs|mktree|mktag|bundle unbundle|" +
			"worktree lock|worktree unlock|worktree prune|remote rename|remote remove|remote rm|remote set-branches|commit-graph write",
		tier: Write,
	},
	{names: "commit-tree", tier: Write, triggers: audit.Commit, inputs: "F"},
	{names: "update-ref", tier: Write, destroys: "d stdin"},
	{names: "write-tree|update-index", tier: Write, triggers: files},
	{names: "rerere|rerere clear|rerere forget|rerere gc", tier: Write, triggers: files | audit.Merge},
	{names: "read-tree", tier: Write, triggers: checkouts | audit.Merge, destroys: "reset", outputs: "index-output"},
	{names: "checkout-index", tier: Write, triggers: checkouts, destroys: "force", outputs: "prefix"},
	{names: "merge-file", tier: Write, reads: "stdout", form: mergeFileForm},
	{names: "bundle create", tier: Write, form: bundleForm},
	{
		names: "bisect start|bisect good|bisect bad|bisect new|bisect old|bisect skip|bisect next|bisect reset|bisect replay",
		tier:  Write, triggers: checkouts | history, hooks: "post-checkout",
	},
	{
		names: "sparse-checkout init|sparse-checkout set|sparse-checkout add|sparse-checkout reapply|sparse-checkout disable",
		tier:  Write, triggers: checkouts,
	},
	{names: "worktree add", tier: Write, triggers: checkouts, hooks: "post-checkout", form: writesOperand(0)},
	{names: "worktree move", tier: Write, triggers: files, form: worktreeForm},
	{names: "worktree remove", tier: Write, triggers: files, destroys: "force", form: worktreeForm},
	{names: "worktree repair", tier: Write, form: worktreeForm},
	{names: "remote add|remote set-url|submodule set-url", tier: Write, form: setURLForm},
	{names: "submodule init|submodule sync|submodule set-branch|submodule absorbgitdirs", tier: Write, triggers: files},
	{names: "submodule deinit", tier: Write, triggers: files, destroys: "force"},
	{names: "gc", tier: Write, triggers: audit.Maintain | audit.Index, outputs: "expire-to", form: gcForm},
	{names: "repack", tier: Write, triggers: audit.Maintain | audit.Index, outputs: "expire-to filter-to", form: gcForm},
	{names: "maintenance run", tier: Write, triggers: audit.Maintain | audit.Index},

	// Destroying.
	{names: "clean", tier: Destructive, triggers: audit.Index, reads: "dry-run"},
	{names: "prune", tier: Destructive, triggers: audit.Maintain | audit.Index, reads: "dry-run"},
	{names: "stash drop|stash clear", tier: Destructive},
	{names: "reflog expire|reflog delete|reflog drop|reflog write", tier: Destructive, syntax: "reflog expire", reads: "dry-run"},
	{
		names: "filter-branch", tier: Destructive, triggers: checkouts | audit.Commit, outputs: "d", form: refuseOutput,
		programs: "setup env-filter tree-filter index-filter parent-filter msg-filter commit-filter tag-name-filter",
	},

	// Remotes.
	{names: "ls-remote", tier: Fetch, programs: "upload-pack exec", reads: "get-url", form: fetchForm},
	{names: "fetch", tier: Fetch, triggers: audit.Index, programs: "upload-pack", form: fetchForm},
	{names: "pull", tier: Fetch, triggers: merges | audit.Diff | audit.Resume, hooks: mergeHooks + " " + rebaseHooks, programs: "upload-pack", form: pullForm},
	{names: "clone", tier: Fetch, programs: "upload-pack", outputs: "separate-git-dir", form: cloneForm},
	{names: "remote show|remote prune|remote update|remote set-head", tier: Fetch, form: remoteForm},
	{names: "submodule add|submodule update", tier: Fetch, triggers: checkouts | audit.Submodule, hooks: "post-checkout", form: submoduleForm},
	{names: "push", tier: Push, triggers: audit.Push, hooks: "pre-push", programs: "receive-pack exec", form: pushForm},

	// Git LFS.
	{names: "lfs version|lfs env|lfs ls-files|lfs status|lfs pointer", tier: Read, triggers: files | audit.LFS},
	{names: "lfs track", tier: Read, triggers: files | audit.LFS, form: lfsTrackForm},
	{names: "lfs install|lfs uninstall|lfs update", tier: Write, triggers: audit.LFS, form: lfsInstallForm},
	{names: "lfs untrack|lfs checkout|lfs fsck", tier: Write, triggers: files | audit.LFS, syntax: "lfs checkout", outputs: "to"},
	{names: "lfs fetch|lfs pull|lfs locks", tier: Fetch, triggers: files | audit.LFS, form: fetchForm},
	{names: "lfs push|lfs lock|lfs unlock", tier: Push, triggers: files | audit.LFS | audit.Push, form: lfsPushForm},
	{names: "lfs prune|lfs migrate", tier: Destructive, triggers: checkouts | audit.LFS, syntax: "lfs migrate", outputs: "object-map", form: lfsMigrateForm},
}

// defaultVerb says whether a command has verbs, and which one it means without any.
func defaultVerb(command string) (verb string, hasVerbs bool) {
	switch command {
	case "stash":
		return "push", true
	case "reflog":
		return "show", true
	case "notes":
		return "list", true
	case "submodule":
		return "status", true
	case "remote", "config", "rerere", "worktree", "bisect", "bundle", "sparse-checkout", "lfs", "maintenance", "commit-graph":
		return "", true
	}
	return "", false
}

// otherCommands are the rest of git's own. No alias can take their names.
const otherCommands = "backfill bugreport checkout--worker column credential-cache--daemon diagnose diff-pairs fast-import fetch-pack " +
	"fmt-merge-msg format-rev fsck-objects fsmonitor--daemon get-tar-commit-id history index-pack init-db last-modified mailinfo " +
	"mailsplit merge-ours merge-recursive merge-recursive-ours merge-recursive-theirs merge-subtree multi-pack-index pack-objects " +
	"pack-redundant pickaxe prune-packed receive-pack refs remote-fd replay repo send-pack show-index submodule--helper unpack-file " +
	"unpack-objects update-server-info upload-archive upload-archive--writer upload-pack url-parse archimport citool cvsexportcommit " +
	"cvsimport cvsserver daemon difftool--helper gui gui--askpass gui--askyesno http-backend http-fetch http-push imap-send " +
	"merge-octopus merge-one-file merge-resolve p4 quiltimport remote-ftp remote-ftps remote-http remote-https request-pull " +
	"send-email sh-i18n--envsubst subtree svn"

// aliasable are the offered commands that an alias replaces in some installations.
const aliasable = "lfs whatchanged submodule bisect filter-branch"

// withheld explains the commands that are left out on purpose.
func withheld(name string) error {
	switch name {
	case "bisect run", "submodule foreach", "for-each-repo", "hook", "merge-index", "difftool", "mergetool", "instaweb", "web--browse",
		"bisect visualize", "bisect view", "remote-ext", "shell":
		return refusef("git %s starts other programs; run the program yourself, as a command of its own", name)
	case "credential", "credential-store", "credential-cache", "credential-manager":
		return refusef("git %s prints or changes stored credentials; fetch and push use them without showing them", name)
	case "config edit", "config rename-section":
		return refusef("git %s can set any key; set keys one at a time with `git config KEY VALUE`", name)
	}
	return nil
}
