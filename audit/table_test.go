package audit_test

import (
	"slices"
	"strings"
	"testing"

	"shellgate/audit"
	"shellgate/audit/internal/fixture"
)

func TestValuesAreJudged(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	w.Git("r", "remote", "add", "origin", "https://example.com/r")
	survey, err := w.Auditor().Survey(t.Context(), audit.Request{Dir: "r"})
	w.Check(err)

	covered := map[string]bool{}
	for _, c := range []struct{ rule, key, harmful, harmless string }{
		{"core.fsmonitor", "core.fsmonitor", "true", "False"},
		{"core.hookspath", "core.hooksPath", ".githooks", ".git/hooks"},
		{"core.sshcommand", "core.sshCommand", "ssh -oProxyCommand=x", "ssh"},
		{"core.gitproxy", "core.gitProxy", "x for example.com", "none"},
		{"core.askpass", "core.askPass", "x", ""},
		{"credential.helper", "credential.https://example.com.helper", "store --file=../x", "manager"},
		{"core.editor", "core.editor", "true; x", "true"},
		{"sequence.editor", "sequence.editor", "x", ":"},
		{"core.pager", "pager.log", "x", "false"},
		{"core.alternaterefscommand", "core.alternateRefsCommand", "x", ""},
		{"gpg.program", "gpg.ssh.program", "./ssh-keygen", "ssh-keygen"},
		{"diff.external", "diff.x.command", "x", ""},
		{"diff.*.textconv", "diff..textconv", "x", "cat"},
		{"log.diffmerges", "log.diffMerges", "remerge", "first-parent"},
		{"submodule.*.update", "submodule.a.b.update", "!x", "rebase"},
		{"interactive.difffilter", "interactive.diffFilter", "x", "cat"},
		{"rebase.instructionformat", "rebase.instructionFormat", "%s%nexec x", "(%an <%ae>) %s"},
		{"rebase.instructionformat", "rebase.instructionFormat", "named-format", ""},
		{"alias.<helper>", "alias.credential-manager", "log", "-"},
		{"core.unsetenvvars", "core.unsetEnvVars", "GIT_CONFIG_COUNT", "PERL5LIB"},
		{"core.protectntfs", "core.protectNTFS", "false", "true"},
		{"format.suffix", "format.suffix", "/../../x", ".txt"},
		{"hook.*.command", "hook.x.command", "x", "-"},
		{"filter.*.clean", "filter.lfs.clean", "git-lfs clean -- %f; x", "git-lfs clean -- %f"},
		{"merge.*.driver", "merge.ours.driver", "x", "true"},
		{"merge.*.driver", "merge.text.driver", "true", "-"},
		{"pull.twohead", "branch.main.mergeOptions", "--no-ff -sx", "--no-ff -s ort"},
		{"trailer.*.cmd", "trailer.x.command", "x", ""},
		{"gpg.ssh.defaultkeycommand", "gpg.ssh.defaultKeyCommand", "x", "-"},
		{"remote.*.uploadpack", "remote.origin.uploadpack", "x", "git-upload-pack"},
		{"remote.*.url", "remote.origin.url", "ext::x", "git@example.com:r.git"},
		{"remote.*.url", "branch.main.remote", "x://y", "https://example.com/fork"},
		{"protocol.allow", "protocol.ext.allow", "always", "never"},
		{"tar.*.command", "tar.tgz.command", "x", "-"},
		{"gc.recentobjectshook", "gc.recentObjectsHook", "x", "-"},
		{"man.*.cmd", "browser.x.cmd", "x", "-"},
		{"lfs.extension.*.clean", "lfs.customtransfer.x.path", "x", "-"},
		{"include.path", "include.path", "../tracked", "inside-the-git-directory"},
		{"alias.*", "alias.x", "!x", "log --oneline -n 5"},
		{"alias.*", "alias.x", "-c core.pager=x log", "cherry-pick -x"},
		{"alias.*", "alias.x.command", "rebase '-xprogram'", "rebase -i"},
		{"help.autocorrect", "help.autoCorrect", "immediate", "0"},
		{"difftool.*.cmd", "mergetool.x.cmd", "x", "-"},
		{"imap.tunnel", "imap.tunnel", "x", "-"},
		{"sendemail.tocmd", "sendemail.work.smtpServer", "/bin/x", "smtp.example.com"},
		{"guitool.*.cmd", "instaweb.httpd", "x", "-"},
		{"core.worktree", "core.worktree", "../..", ".."},
		{"extensions.refstorage", "extensions.refStorage", "files://x", "reftable"},
		{"format.outputdirectory", "format.outputDirectory", ".git/hooks", "patches"},
		{"http.savecookies", "http.https://example.com/.saveCookies", "true", "false"},
		{"gc.repackfilterto", "gc.repackFilterTo", "../x", ""},
		{"lfs.storage", "lfs.storage", "../../x", "lfs"},
		{"submodule.*.gitdir", "submodule.x.gitdir", "../x", ".git/modules/x"},
		{"fsmonitor.socketdir", "fsmonitor.socketDir", "x", "-"},
		{"blame.ignorerevsfile", "blame.ignoreRevsFile", "~/.netrc", ".git-blame-ignore-revs"},
		{"commit.template", "commit.template", ".git/config", ".gitmessage"},
		{"mailmap.file", "core.excludesFile", "../x", ".ignore"},
		{"url.*.insteadof", "url.ssh://git@example.com/.insteadOf", "https://example.org/", "https://example.com/"},
		{"url.*.insteadof", "url.https://example.com.insteadOf", "git@example.com:", "git://example.com"},
		{"url.*.pushinsteadof", "url.git@example.com:.pushInsteadOf", "https://", "https://example.com/"},
		{"remote.<url>.url", "remote.https://example.com/r.url", "https://example.org/r", "-"},
		{"remote.*.pushurl", "remote.origin.pushurl", "https://example.com@example.org/r", "git@example.com:fork"},
		{"remote.*.push", "remote.origin.push", "+refs/heads/*:refs/heads/*", "HEAD:refs/for/main"},
		{"remote.*.push", "remote.origin.mirror", "true", "false"},
		{"http.proxy", "http.https://example.com/.proxy", "x", ""},
		{"http.extraheader", "http.https://example.com/.extraHeader", "Host: x", "Authorization: basic x"},
		{"fetch.bundleuri", "fetch.bundleURI", "http://example.org/", ""},
		{"http.sslverify", "http.sslVerify", "false", "true"},
		{"lfs.url", "lfs.url", "https://example.org/", "https://example.com/lfs"},
	} {
		covered[c.rule] = true
		entry := audit.Entry{Key: audit.ParseKey(c.key), Value: c.harmful, Scope: audit.ScopeLocal, Origin: w.Path("r/.git/config")}
		if rule, _ := survey.Main.Judge(entry); rule == nil || rule.ID != c.rule {
			t.Errorf("%s = %q: rule %+v, want %s", c.key, c.harmful, rule, c.rule)
		}
		entry.Value = c.harmless
		if rule, known := survey.Main.Judge(entry); c.harmless != "-" && (rule != nil || !known) { // - stands for no harmless value
			t.Errorf("%s = %q: rule %+v, known %v", c.key, c.harmless, rule, known)
		}
	}
	var ids []string
	for _, rule := range audit.Rules() {
		if rule.Keys != "" && !covered[rule.ID] || slices.Contains(ids, rule.ID) {
			t.Errorf("the rule %s has no case, or its ID is taken", rule.ID)
		}
		ids = append(ids, rule.ID)
	}
}

// When this fails on a new git, read the key's manual and add it to the table or to the harmless keys.
func TestEveryKeyThatGitDocumentsIsKnown(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	var repo audit.Repository
	checked := 0
	for key := range strings.Lines(w.Git(".", "help", "-c")) {
		// A key that ends in * stands for others, and the last line is advice.
		if key = strings.TrimSpace(key); key == "" || strings.ContainsAny(key, "* ") {
			continue
		}
		checked++
		if _, known := repo.Judge(audit.Entry{Key: audit.ParseKey(key), Value: "x"}); !known {
			t.Errorf("%s is neither in the table nor known to be harmless", key)
		}
	}
	if checked < 500 {
		t.Errorf("git help -c listed only %d keys", checked)
	}
}

func TestRemoteURLsAgreeWithGit(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Repo("r")
	w.Append("r/.git/config", `[remote "plain"]
	url = https://example.com/team/r
[remote "two"]
	url = short:a
	url = short:b
[remote "explicit"]
	url = https://example.com/r
	pushurl = short:c
[url "https://mirror.example/"]
	insteadOf = https://example.com/
	insteadOf = short:
[url "https://team.example/"]
	insteadOf = https://example.com/team/
[url "ssh://push.example/"]
	pushInsteadOf = https://example.com/
`)
	survey, err := w.Auditor().Survey(t.Context(), audit.Request{Dir: "r"})
	w.Check(err)
	for _, remote := range survey.Main.Config.Remotes() {
		for flag, push := range map[string]bool{"--no-push": false, "--push": true} {
			want := strings.Fields(w.Git("r", "remote", "get-url", "--all", flag, remote))
			if got := survey.Main.Config.RemoteURLs(remote, push); !slices.Equal(got, want) {
				t.Errorf("%s %s: %q, and git says %q", remote, flag, got, want)
			}
		}
	}
}
