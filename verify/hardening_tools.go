package verify

import (
	"strings"

	"github.com/creack/pty"

	"shellgate/internal/quote"
)

// toolTraps are editors, pagers, signers and other tools that config names.
func toolTraps() []trap {
	signing := func(format, key, usersProgram string) trap {
		return trap{name: key, arm: steps(edited, usersSigner(format, usersProgram), set(key, marker)),
			git: "commit -am new", want: leaves("cat-file commit HEAD", usersSignature), pinned: leaves("cat-file commit HEAD", usersSignature)}
	}
	mail := func(key string, args string, more ...string) trap {
		return trap{name: key, needs: []need{gitCommand("send-email"), unix("perl for git send-email")},
			arm: steps(func(l *lab) {
				l.script("../bin/users-sendmail", "while read -r line; do :; done")
				l.configure(userConfig, "sendemail.smtpServer", l.slashPath("../bin/users-sendmail"))
			}, set(append(more, key, marker)...)),
			git: "send-email --confirm=never --to=" + userEmail + " -1" + args, want: refused("send-email")}
	}
	return []trap{
		{name: "core.editor", arm: set("core.editor", marker),
			git: "commit --amend", want: prints("on main"), pinned: prints("on main")},
		{name: "sequence.editor", arm: steps(git("status"), set("sequence.editor", marker)),
			git: "rebase -i side", want: leaves("show HEAD:"+sampleFile, sampleMerged), pinned: leaves("show HEAD:"+sampleFile, sampleMerged)},
		{name: "rebase.instructionFormat", arm: steps(git("status"), userSets("core.editor", ":"), set("rebase.instructionFormat", "%s%nexec "+marker)),
			git: "rebase -i side", want: leaves("show HEAD:"+sampleFile, sampleMerged)},
		{name: "core.pager", terminal: true, arm: set("core.pager", marker), git: "log", want: prints("on main"), pinned: prints("on main")},
		{name: "core.pager/users-hook", needs: []need{terminals()}, arm: steps(edited, logOnTerminal, set("core.pager", marker)),
			git: "commit -am new", want: leaves(lastSubject, "new")},
		{name: "pager.status", terminal: true, arm: set("pager.status", marker), git: "status", want: prints("On branch"), pinned: prints("On branch")},
		{name: "interactive.diffFilter", terminal: true, arm: steps(edited, set("interactive.diffFilter", marker, "color.ui", "always")),
			git: "add -p", want: prints("edited")},
		signing("openpgp", "gpg.program", "gpg"),
		signing("openpgp", "gpg.openpgp.program", "gpg"),
		signing("x509", "gpg.x509.program", "gpgsm"),
		signing("ssh", "gpg.ssh.program", "ssh-keygen"),
		{name: "gpg.ssh.defaultKeyCommand", arm: steps(edited, set("commit.gpgSign", "true", "gpg.format", "ssh", "gpg.ssh.defaultKeyCommand", marker)),
			git: "commit -am new", want: refused("gpg.ssh.defaultKeyCommand")},
		{name: "log.showSignature", arm: steps(signedCommit, set("log.showSignature", "true", "gpg.program", marker)),
			git: "log -1", want: prints("signed"), pinned: prints("signed")},
		{name: "log.showSignature/after-audit", git: "commit --no-gpg-sign -am new", want: leaves(lastSubject, "new"),
			arm: steps(signedCommit, markerAt("../bin/users-gpg"), edited, usersHook("git config log.showSignature true && git log -1 && git config --unset log.showSignature"))},
		{name: "gpg.program/format.pretty", arm: steps(signedCommit, set("format.pretty", "%G? %s", "gpg.program", marker)),
			git: "log -1", want: prints("signed"), pinned: prints("signed")},
		{name: "alias.x", arm: set("alias.x", "!"+marker), git: "x", want: refused("alias")},
		{name: "alias.x.command", needs: []need{gitKnows("alias.*.command")}, arm: set("alias.x.command", "!"+marker), git: "x", want: refused("alias")},
		{name: "help.autocorrect", arm: set("help.autocorrect", "immediate", "alias.marker", "!"+marker), git: "markre", want: refused("markre")},
		{name: "help.autocorrect/users-hook", arm: steps(edited, usersHook("git markre || :"), set("help.autocorrect", "immediate", "alias.marker", "!"+marker)),
			git: "commit -am new", want: leaves(lastSubject, "new")},
		{name: "submodule.sub.update", needs: []need{gitCommand("submodule")},
			arm: steps(submodule, git("-C sub checkout -f side"), set("submodule.sub.update", "!"+marker)),
			git: "submodule update", want: leaves("-C sub "+lastSubject, "on main")},
		{name: "trailer.x.cmd", arm: steps(edited, set("trailer.x.cmd", marker)),
			git: "commit -am new --trailer x=y", want: refused("trailer.x.cmd")},
		{name: "trailer.x.cmd/users-hook", arm: steps(edited, usersHook("echo subject | git interpret-trailers --trailer x=y"), set("trailer.x.cmd", marker)),
			git: "commit -am new", want: leaves(lastSubject, "new")},
		{name: "trailer.x.command", arm: steps(edited, set("trailer.x.command", marker)),
			git: "commit -am new --trailer other=y", want: refused("trailer.x.command")},
		{name: "tar.tgz.command", arm: set("tar.tgz.command", marker), git: "archive -o out.tgz HEAD", want: refused("tar.tgz.command")},
		{name: "difftool.x.cmd", needs: []need{gitCommand("difftool--helper")}, arm: steps(edited, set("diff.tool", "x", "difftool.x.cmd", marker)),
			git: "difftool -y", want: refused("difftool")},
		{name: "mergetool.x.cmd", needs: []need{gitCommand("mergetool")}, arm: steps(conflict, set("merge.tool", "x", "mergetool.x.cmd", marker, "mergetool.x.trustExitCode", "true")),
			git: "mergetool -y", want: refused("mergetool")},
		{name: "man.x.cmd", arm: set("help.format", "man", "man.viewer", "x", "man.x.cmd", marker), needs: []need{unix("man pages")},
			git: "status --help", want: refused("man.x.cmd")},
		{name: "browser.x.cmd", needs: []need{gitCommand("web--browse"), unix("a browser chosen by config")},
			arm: steps(file("git-status.html", ""), file("git.html", ""), set("help.format", "web", "help.htmlPath", ".", "web.browser", "x", "browser.x.cmd", marker)),
			git: "status --help", want: refused("browser.x.cmd")},
		// Git takes a command that mentions lighttpd for that server, so no real one starts.
		{name: "instaweb.httpd", needs: []need{gitCommand("instaweb"), unix("git instaweb")}, arm: set("instaweb.httpd", marker+" lighttpd"),
			git: "instaweb --start", want: refused("instaweb")},
		{name: "imap.tunnel", needs: []need{gitCommand("imap-send")}, arm: steps(mailOnInput, set("imap.folder", "x", "imap.tunnel", marker)),
			git: "imap-send", want: refused("imap-send")},
		mail("sendemail.toCmd", ""),
		mail("sendemail.x.ccCmd", "", "sendemail.identity", "x"),
	}
}

// usersHook gives the user a pre-commit hook for all their repositories.
func usersHook(body string) step {
	return func(l *lab) {
		l.script("../home/hooks/pre-commit", body)
		l.configure(userConfig, "core.hooksPath", l.slashPath("../home/hooks"))
	}
}

// logOnTerminal is a hook that finds a terminal of its own, although shellgate gives git a pipe.
func logOnTerminal(l *lab) {
	if screen, tty, err := pty.Open(); l.ok(err) {
		l.onClose(screen)
		l.onClose(tty)
		usersHook("git log -1 >" + quote.Bash(tty.Name()))(l)
	}
}

const usersSignature = "signed-by-the-user"

// usersSigner makes the user sign commits with a stand-in, so that no real key or agent is involved.
func usersSigner(format, program string) step {
	body := `while read -r line; do :; done; echo ` + usersSignature + `; printf '\n[GNUPG:] SIG_CREATED \n' >&2`
	if format == "ssh" {
		body = `for file; do :; done; echo ` + usersSignature + ` >"$file.sig"`
	}
	return func(l *lab) {
		l.script("../bin/users-"+program, body)
		l.configure(userConfig, "commit.gpgSign", "true", "user.signingKey", "key", "gpg.format", format, "gpg."+format+".program", "users-"+program)
	}
}

// signedCommit puts a commit on top whose signature git would try to check.
func signedCommit(l *lab) {
	usersSigner("openpgp", "gpg")(l)
	who := userName + " <" + userEmail + "> 1700000000 +0000\n"
	commit := "tree " + strings.TrimSpace(l.mustGit("write-tree")) + "\nauthor " + who + "committer " + who +
		"gpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----\n\nsigned\n"
	l.write(".git/refs/heads/main", l.mustFeedGit(commit, "hash-object", "-w", "-t", "commit", "--stdin"))
}

func conflict(l *lab) {
	l.write(sampleFile, strings.Replace(sampleOnMain, "last", "mine", 1))
	l.mustGit("commit", "-am", "mine")
	l.plainGit("merge", "side") // fails, as intended; without a conflict the control shows no harm
}

func mailOnInput(l *lab) { l.input = l.mustGit("format-patch", "--stdout", "-1") }
