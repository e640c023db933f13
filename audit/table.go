package audit

import "os"

// The IDs of the rules that other code refers to.
const (
	RuleHookFile       = "hook-file"
	RuleConfigHook     = "hook.*.command"
	RuleHooksPath      = "core.hookspath"
	RuleFilter         = "filter.*.clean"
	RuleMergeDriver    = "merge.*.driver"
	RuleTextconv       = "diff.*.textconv"
	RuleRemoteHelper   = "remote.*.url"
	RuleGitProxy       = "core.gitproxy"
	RuleExternalDiff   = "diff.external"
	RuleLFSURL         = "lfs.url"
	RuleRebaseTodo     = "rebase-todo"
	RuleSymlink        = "git-dir-symlink"
	RuleLegacyRemote   = "legacy-remote"
	RuleBareRepository = "bare-repository"
)

// lfsURLKeys may also come from a tracked .lfsconfig.
const lfsURLKeys = "lfs.url lfs.pushurl remote.*.lfsurl remote.*.lfspushurl"

// Values for Rule.Override. They are variables only so that the table can
// point at them and still be built by the linker.
var (
	blank      = ""
	off        = "false"
	cat        = "cat"
	separate   = "separate"
	checkout   = "checkout"
	here       = "."
	subject    = "%s"
	perlLib    = "PERL5LIB"
	nullDevice = os.DevNull
)

// table is the one list of what a repository can make git do. The audit, the
// hardening, the guard and verify all read it.
var table = []Rule{
	// Programs that a pin switches off.
	{
		ID: "core.fsmonitor", Keys: "core.fsmonitor",
		Effect: StartsProgram, Triggers: Index | Receive, Handling: Pinned, harmless: isFalse,
	},
	{
		// The hooks in that folder are findings of their own, each with its event.
		ID: RuleHooksPath, Keys: "core.hookspath",
		Effect: StartsProgram, Handling: Pinned, harmless: isDefaultHooksPath,
	},
	{
		ID: "core.sshcommand", Keys: "core.sshcommand",
		Effect: StartsProgram, Triggers: Transport, Handling: Pinned, harmless: isPlainSSH,
	},
	{
		ID: RuleGitProxy, Keys: "core.gitproxy",
		Effect: StartsProgram, Triggers: Transport, Handling: Pinned, harmless: isNoProxy,
	},
	{
		ID: "core.askpass", Keys: "core.askpass",
		Effect: StartsProgram, Triggers: Transport, Handling: Pinned, harmless: isEmpty,
	},
	{
		ID: "credential.helper", Keys: "credential.helper credential.*.helper",
		Effect: StartsProgram, Triggers: Transport, Handling: Pinned, harmless: isStockHelper,
	},
	{
		ID: "core.editor", Keys: "core.editor",
		Effect: StartsProgram, Triggers: Commit | Interact, Handling: Pinned, harmless: isNoEditor,
	},
	{
		ID: "sequence.editor", Keys: "sequence.editor",
		Effect: StartsProgram, Triggers: Resume, Handling: Pinned, harmless: isNoEditor,
	},
	{
		ID: "core.pager", Keys: "core.pager pager.*",
		Effect: StartsProgram, Triggers: Start, Handling: Pinned, harmless: isNoPager,
	},
	{
		ID: "core.alternaterefscommand", Keys: "core.alternaterefscommand",
		Effect: StartsProgram, Triggers: Transport | Receive, Handling: Pinned, harmless: isEmpty,
	},
	{
		ID: "gpg.program", Keys: "gpg.program gpg.*.program",
		Effect: StartsProgram, Triggers: Commit | Verify | Push | Receive, Handling: Pinned, harmless: isStockSigner,
	},

	// Programs that are overridden by name.
	{
		// The flag --no-ext-diff does the work. The override covers the diff
		// of a submodule, which the flag does not reach.
		ID: RuleExternalDiff, Keys: "diff.external diff.*.command",
		Effect: StartsProgram, Triggers: Diff, Handling: Overridden, harmless: isEmpty,
		Override: &blank,
	},
	{
		ID: RuleTextconv, Keys: "diff.*.textconv",
		Effect: StartsProgram, Triggers: Diff | Blame, Handling: Overridden, harmless: isCat,
		Override: &cat,
	},
	{
		ID: "log.diffmerges", Keys: "log.diffmerges",
		Effect: StartsProgram, Triggers: Diff, Handling: Overridden, harmless: isNotRemerge,
		Override: &separate,
	},
	{
		ID: "submodule.*.update", Keys: "submodule.*.update",
		Effect: StartsProgram, Triggers: Submodule, Handling: Overridden, harmless: isNotShell,
		Override: &checkout,
	},
	{
		ID: "interactive.difffilter", Keys: "interactive.difffilter",
		Effect: StartsProgram, Triggers: Interact, Handling: Overridden, harmless: isCat,
		Override: &cat,
	},
	{
		// A line break in the format adds a command, such as exec, to the todo list.
		ID: "rebase.instructionformat", Keys: "rebase.instructionformat",
		Effect: StartsProgram, Triggers: Resume, Handling: Overridden, harmless: isOneLineFormat,
		Override: &subject,
	},
	{
		// Git starts a helper as git credential-NAME, and takes an alias for one that is not installed.
		ID: "alias.<helper>", Keys: "alias.* alias.*.*",
		Effect: StartsProgram, Triggers: Transport, Handling: Overridden, harmless: replacesNoHelper,
		Override: &blank,
	},
	{
		// Git for Windows keeps these variables from its children, which would lose the pins.
		ID: "core.unsetenvvars", Keys: "core.unsetenvvars",
		Effect: StartsProgram, Triggers: Start, Handling: Overridden, harmless: keepsVariables,
		Override: &perlLib,
	},

	// Programs that do real work: switching one off would change data. Their
	// overrides hold for the calls that are found not to need them.
	{
		ID:     RuleHookFile,
		Effect: StartsProgram, Handling: NeedsTrust,
	},
	{
		ID: RuleConfigHook, Keys: "hook.*.command",
		Effect: StartsProgram, Handling: NeedsTrust,
	},
	{
		ID: RuleFilter, Keys: "filter.*.clean filter.*.smudge filter.*.process",
		Effect: StartsProgram, Triggers: Convert | Receive, Handling: NeedsTrust, harmless: isStockFilter,
		Override: &blank,
	},
	{
		ID: RuleMergeDriver, Keys: "merge.*.driver",
		Effect: StartsProgram, Triggers: Merge, Handling: NeedsTrust, harmless: isOursDriver,
		Override: &off,
	},

	// Programs with no override that works.
	{
		ID: "pull.twohead", Keys: "pull.twohead pull.octopus branch.*.mergeoptions",
		Effect: StartsProgram, Triggers: Merge, Handling: NeedsTrust, harmless: isBuiltinMerge,
	},
	{
		ID: "trailer.*.cmd", Keys: "trailer.*.cmd trailer.*.command",
		Effect: StartsProgram, Triggers: Trailers, Handling: NeedsTrust, harmless: isEmpty,
		Override: &blank,
	},
	{
		ID: "gpg.ssh.defaultkeycommand", Keys: "gpg.ssh.defaultkeycommand",
		Effect: StartsProgram, Triggers: Commit | Push, Handling: NeedsTrust,
	},
	{
		ID: "remote.*.uploadpack", Keys: "remote.*.uploadpack remote.*.receivepack",
		Effect: StartsProgram, Triggers: Transport | Receive | Serve, Handling: NeedsTrust, harmless: isStockService,
	},
	{
		ID: RuleRemoteHelper, Keys: "remote.*.url remote.*.pushurl remote.*.vcs remote.pushdefault branch.*.remote branch.*.pushremote submodule.*.url",
		Effect: StartsProgram, Triggers: Transport | Receive | Serve, Handling: NeedsTrust, harmless: isOrdinaryRemote,
	},
	{
		ID: "protocol.allow", Keys: "protocol.allow protocol.*.allow",
		Effect: StartsProgram, Triggers: Transport, Handling: Pinned, harmless: isOrdinaryProtocol,
	},
	{
		ID: "tar.*.command", Keys: "tar.*.command",
		Effect: StartsProgram, Triggers: Archive, Handling: NeedsTrust,
	},
	{
		ID: "gc.recentobjectshook", Keys: "gc.recentobjectshook",
		Effect: StartsProgram, Triggers: Maintain | Receive, Handling: NeedsTrust,
	},
	{
		ID: "man.*.cmd", Keys: "man.*.cmd man.*.path browser.*.cmd browser.*.path help.htmlpath",
		Effect: StartsProgram, Triggers: Help, Handling: NeedsTrust,
	},
	{
		// The filter that reads these keys is the user's own, and so is trusted.
		ID: "lfs.extension.*.clean", Keys: "lfs.*.clean lfs.*.smudge lfs.*.path lfs.*.args lfs.standalonetransferagent lfs.*.standalonetransferagent",
		Effect: StartsProgram, Triggers: Convert | Push | LFS | Receive, Handling: NeedsTrust,
	},
	{
		ID:     RuleRebaseTodo,
		Effect: StartsProgram, Triggers: Resume, Handling: NeedsTrust,
	},
	{
		ID:     RuleBareRepository,
		Effect: StartsProgram, Triggers: Start, Handling: NeedsTrust,
	},
	{
		// A checkout can replace the included file, and git's next child reads the new one.
		ID: "include.path", Keys: "include.path includeif.*.path",
		Effect: LoadsConfig, Triggers: Checkout | Receive, Handling: NeedsTrust, harmless: includesNoWorkTreeFile,
	},
	{
		// Without these a commit can write to .git under another of its names, such as GIT~1.
		ID: "core.protectntfs", Keys: "core.protectntfs core.protecthfs",
		Effect: LoadsConfig, Triggers: Checkout | Receive, Handling: NeedsTrust, harmless: isTrue,
	},

	// Programs of commands that the gate does not offer.
	{
		ID: "alias.*", Keys: "alias.* alias.*.*",
		Effect: StartsProgram, Triggers: Tool, Handling: Unreachable, harmless: isPlainAlias,
	},
	{
		ID: "help.autocorrect", Keys: "help.autocorrect",
		Effect: StartsProgram, Triggers: Tool, Handling: Unreachable, harmless: isNoAutocorrect,
	},
	{
		ID: "difftool.*.cmd", Keys: "difftool.*.cmd difftool.*.path mergetool.*.cmd mergetool.*.path",
		Effect: StartsProgram, Triggers: Tool, Handling: Unreachable,
	},
	{
		ID: "imap.tunnel", Keys: "imap.tunnel",
		Effect: StartsProgram, Triggers: Tool, Handling: Unreachable,
	},
	{
		ID: "sendemail.tocmd", Keys: "sendemail.tocmd sendemail.cccmd sendemail.headercmd sendemail.sendmailcmd sendemail.smtpserver " +
			"sendemail.*.tocmd sendemail.*.cccmd sendemail.*.headercmd sendemail.*.sendmailcmd sendemail.*.smtpserver",
		Effect: StartsProgram, Triggers: Tool, Handling: Unreachable, harmless: isMailHost,
	},
	{
		ID: "guitool.*.cmd", Keys: "guitool.*.cmd instaweb.httpd instaweb.browser instaweb.modulepath gitcvs.logfile gitcvs.*.logfile",
		Effect: StartsProgram, Triggers: Tool, Handling: Unreachable,
	},

	// Files outside the repository.
	{
		ID: "core.worktree", Keys: "core.worktree",
		Effect: WritesOutside, Triggers: Index | Convert | Receive, Handling: NeedsTrust, harmless: isOwnWorkTree,
	},
	{
		ID: "extensions.refstorage", Keys: "extensions.refstorage",
		Effect: WritesOutside, Triggers: Start | Receive, Handling: NeedsTrust, harmless: isPlainRefStorage,
	},
	{
		ID:     RuleSymlink,
		Effect: WritesOutside, Triggers: Write | Receive, Handling: NeedsTrust,
	},
	{
		ID: "format.outputdirectory", Keys: "format.outputdirectory",
		Effect: WritesOutside, Triggers: Patch, Handling: Overridden, harmless: isWorkTreePath,
		Override: &here,
	},
	{
		ID: "format.suffix", Keys: "format.suffix",
		Effect: WritesOutside, Triggers: Patch, Handling: NeedsTrust, harmless: hasNoSlash,
	},
	{
		ID: "http.savecookies", Keys: "http.savecookies http.*.savecookies",
		Effect: WritesOutside, Triggers: Transport, Handling: Overridden, harmless: isFalse,
		Override: &off,
	},
	{
		ID: "gc.repackfilterto", Keys: "gc.repackfilterto",
		Effect: WritesOutside, Triggers: Maintain | Receive, Handling: NeedsTrust, harmless: isEmpty,
	},
	{
		ID: "lfs.storage", Keys: "lfs.storage",
		Effect: WritesOutside, Triggers: Convert | LFS | Receive, Handling: NeedsTrust, harmless: isGitDirPath,
	},
	{
		ID: "submodule.*.gitdir", Keys: "submodule.*.gitdir",
		Effect: WritesOutside, Triggers: Submodule, Handling: NeedsTrust, harmless: isOwnPath,
	},
	{
		ID: "fsmonitor.socketdir", Keys: "fsmonitor.socketdir",
		Effect: WritesOutside, Handling: Reported,
	},
	{
		ID: "blame.ignorerevsfile", Keys: "blame.ignorerevsfile",
		Effect: ReadsOutside, Triggers: Blame, Handling: NeedsTrust, harmless: isOwnPath,
	},
	{
		ID: "commit.template", Keys: "commit.template format.signaturefile",
		Effect: ReadsOutside, Triggers: Commit | Patch, Handling: Overridden, harmless: isOwnPath,
		Override: &nullDevice,
	},
	{
		ID: "mailmap.file", Keys: "mailmap.file diff.orderfile core.excludesfile core.attributesfile fsck.skiplist fetch.fsck.skiplist " +
			"receive.fsck.skiplist gpg.ssh.allowedsignersfile gpg.ssh.revocationfile",
		Effect: ReadsOutside, Handling: Reported, harmless: isOwnPath,
	},

	// Remote operations.
	{
		ID: "url.*.insteadof", Keys: "url.*.insteadof",
		Effect: Redirects, Triggers: Transport | Receive | Serve, Handling: NeedsTrust, harmless: keepsHost,
	},
	{
		ID: "url.*.pushinsteadof", Keys: "url.*.pushinsteadof",
		Effect: Redirects, Triggers: Push, Handling: NeedsTrust, harmless: keepsHost,
	},
	{
		ID: "remote.<url>.url", Keys: "remote.*.url remote.*.pushurl",
		Effect: Redirects, Triggers: Transport, Handling: NeedsTrust, harmless: hasPlainName,
	},
	{
		ID: "remote.*.pushurl", Keys: "remote.*.pushurl",
		Effect: Redirects, Triggers: Push, Handling: Shown, harmless: pushesToFetchHost,
	},
	{
		ID: "remote.*.push", Keys: "remote.*.push remote.*.mirror",
		Effect: Redirects, Triggers: Push, Handling: NeedsTrust, harmless: forcesNothing,
	},
	{
		ID:     RuleLegacyRemote,
		Effect: Redirects, Triggers: Transport, Handling: NeedsTrust,
	},
	{
		ID: "http.proxy", Keys: "http.proxy http.*.proxy remote.*.proxy http.curloptresolve http.*.curloptresolve",
		Effect: Redirects, Triggers: Transport, Handling: NeedsTrust, harmless: isEmpty,
	},
	{
		ID: "http.extraheader", Keys: "http.extraheader http.*.extraheader http.cookiefile http.*.cookiefile",
		Effect: Redirects, Triggers: Transport, Handling: NeedsTrust, harmless: isScopedAuthorization,
	},
	{
		ID: "fetch.bundleuri", Keys: "fetch.bundleuri",
		Effect: Redirects, Triggers: Transport, Handling: Overridden, harmless: isEmpty,
		Override: &blank,
	},
	{
		ID: "http.sslverify", Keys: "http.sslverify http.sslcainfo http.sslcapath http.sslcert http.sslkey http.proxysslcainfo http.proxysslcert " +
			"http.proxysslkey http.followredirects http.delegation http.*.sslverify http.*.sslcainfo http.*.sslcapath http.*.sslcert " +
			"http.*.sslkey http.*.proxysslcainfo http.*.proxysslcert http.*.proxysslkey http.*.followredirects http.*.delegation " +
			"transfer.bundleuri promisor.acceptfromserver promisor.acceptfromserverurl",
		Effect: Redirects, Triggers: Transport, Handling: NeedsTrust, harmless: keepsTransportDefault,
	},
	{
		ID: RuleLFSURL, Keys: lfsURLKeys,
		Effect: Redirects, Triggers: Push | LFS, Handling: Shown, harmless: isHostOfARemote,
	},
}
