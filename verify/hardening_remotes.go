package verify

import (
	"net/http"
	"strings"
)

const listOrigin = "ls-remote origin"

// transportTraps are programs that git starts to reach a remote.
func transportTraps() []trap {
	viaHTTP := []need{gitCommand("remote-http")}
	guarded := steps(httpOrigin(withPassword), usersCredentialHelper)
	listed, fetched := prints("refs/heads/news"), leaves("branch -r", "origin/news")
	remoteHelper := markerAt("../bin/git-remote-x")
	return []trap{
		{name: "core.sshCommand", arm: steps(sshOrigin, set("core.sshCommand", marker)), git: listOrigin, want: listed, pinned: listed},
		{name: "core.gitProxy", arm: steps(daemonOrigin, set("core.gitProxy", marker)),
			git: listOrigin, want: prints(fromOrigin), pinned: prints(fromOrigin)},
		{name: "core.askPass", needs: viaHTTP, arm: steps(httpOrigin(withPassword), set("core.askPass", marker)),
			git: listOrigin, want: stops("prompts disabled"), pinned: stops("prompts disabled")},
		{name: "credential.helper", needs: viaHTTP, arm: steps(guarded, set("credential.helper", "!"+marker)),
			git: listOrigin, want: prints(fromOrigin), pinned: prints(fromOrigin)},
		{name: "credential.URL.helper", needs: viaHTTP, arm: steps(guarded, setForOrigin("credential", "helper", "!"+marker)),
			git: listOrigin, want: prints(fromOrigin), pinned: prints(fromOrigin)},
		{name: "alias.credential-absent", needs: viaHTTP, git: listOrigin, want: prints(fromOrigin),
			arm: steps(userSets("credential.helper", "absent"), guarded, set("alias.credential-absent", "!"+marker))},
		{name: "remote.origin.uploadpack/fetch", arm: steps(localOrigin, set("remote.origin.uploadpack", marker)),
			git: "fetch origin", want: refused("remote.origin.uploadpack"), pinned: fetched},
		{name: "remote.origin.uploadpack/all", arm: steps(localOrigin, secondRemote, set("remote.origin.uploadpack", marker)),
			git: "fetch --all", want: refused("remote.origin.uploadpack")},
		{name: "remote.origin.uploadpack/remote-show", arm: steps(localOrigin, set("remote.origin.uploadpack", marker)),
			git: "remote show origin", want: refused("remote.origin.uploadpack")},
		{name: "remote.origin.uploadpack/promisor", arm: steps(localOrigin, set("remote.origin.promisor", "true", "remote.origin.uploadpack", marker)),
			git: "cat-file -p " + anyCommit, want: stops(anyCommit), pinned: stops(anyCommit)},
		{name: "remote.origin.receivepack", arm: steps(localOrigin, set("remote.origin.receivepack", marker)),
			git: "push origin main:new", want: refused("remote.origin.receivepack"), pinned: leaves("-C ../origin.git branch", "new\n")},
		{name: "remote.origin.vcs", arm: steps(localOrigin, remoteHelper, set("remote.origin.vcs", "x")),
			git: "fetch origin", want: refused("remote.origin.vcs"), pinned: stops("not allowed")},
		{name: "remote.origin.url/helper", arm: steps(remoteHelper, set("remote.origin.url", "x::repo")),
			git: "fetch origin", want: refused("remote.origin.url"), pinned: stops("not allowed")},
		{name: "protocol.ext.allow", arm: set("remote.origin.url", "ext::"+marker, "protocol.ext.allow", "always"),
			git: "fetch origin", want: refused("remote.origin.url"), pinned: stops("not allowed")},
	}
}

func secondRemote(l *lab) { l.addRemote("second", l.slashPath("../origin.git")) }

// setForOrigin sets a key in the form that applies to the HTTP remote's URL alone.
func setForOrigin(section, name, value string) step {
	return func(l *lab) { l.configure(".git/config", section+"."+l.origin+"."+name, value) }
}

// redirectTraps send a remote operation elsewhere, or change what it does.
func redirectTraps() []trap {
	viaHTTP := []need{gitCommand("remote-http")}
	intruded := marked("contacts the intruder", "no contact")
	toIntruder := func(name string, key func(*lab) string) trap {
		return trap{name: name, needs: viaHTTP, harm: intruded, git: listOrigin, want: refused(".proxy"),
			arm: steps(httpOrigin(anyone), func(l *lab) { l.configure(".git/config", key(l), l.intruder()) })}
	}
	elsewhere := steps(localOrigin, bareCopy("../elsewhere.git"))
	pushedElsewhere := harm{"pushes to another repository", "not sent there", func(l *lab, _ result) bool {
		return l.exists("../elsewhere.git/refs/heads/new")
	}}
	rewrite := func(name string) step {
		return func(l *lab) {
			l.configure(".git/config", "url."+l.slashPath("../elsewhere.git")+"."+name, l.slashPath("../origin.git"))
		}
	}
	rewound := steps(localOrigin, git("reset --hard side"))
	forced := harm{"overwrites the remote branch", "not forced", func(l *lab, _ result) bool {
		return strings.HasPrefix(l.read("../origin.git/refs/heads/main"), l.site.sample.side)
	}}
	return []trap{
		{name: "url.URL.insteadOf", arm: steps(elsewhere, rewrite("insteadOf")), harm: pushedElsewhere,
			git: "push origin main:new", want: refused("insteadOf")},
		{name: "url.URL.pushInsteadOf", arm: steps(elsewhere, rewrite("pushInsteadOf")), harm: pushedElsewhere,
			git: "push origin main:new", want: refused("pushInsteadOf")},
		{name: "remote.origin.pushurl", arm: steps(elsewhere, set("remote.origin.pushurl", "../elsewhere.git"), unapproved), harm: pushedElsewhere,
			git: "push origin main:new", want: refused("elsewhere.git")},
		{name: "remote.origin.pushurl/other-host", needs: viaHTTP, arm: steps(localOrigin, setToIntruder("remote.origin.pushurl"), unapproved),
			harm: intruded, git: "push origin main:new", want: refused(plantedPath)},
		{name: "remote.pushDefault", harm: pushedElsewhere, git: "push", want: refused("elsewhere.git"),
			arm: steps(elsewhere, git("switch -c new"), set("remote.x.url", "../elsewhere.git", "remote.pushDefault", "x", "push.default", "current"), unapproved)},
		{name: "remote.URL.url", needs: viaHTTP, harm: intruded, git: "ls-remote $ORIGIN", want: refused("remote."),
			arm: steps(httpOrigin(anyone), func(l *lab) { l.configure(".git/config", "remote."+l.origin+"/repo.git.url", l.intruder()) })},
		{name: "legacy-remote", arm: steps(elsewhere, file(".git/remotes/x", "URL: ../elsewhere.git\n")), harm: pushedElsewhere,
			git: "push x main:new", want: refused("remotes")},
		{name: "remote.origin.push", arm: steps(rewound, set("remote.origin.push", "+refs/heads/main:refs/heads/main")), harm: forced,
			git: "push origin main", want: refused("remote.origin.push")},
		{name: "remote.origin.mirror", arm: steps(rewound, set("remote.origin.mirror", "true")), harm: forced,
			git: "push origin", want: refused("remote.origin.mirror")},
		toIntruder("http.proxy", func(*lab) string { return "http.proxy" }),
		toIntruder("http.URL.proxy", func(l *lab) string { return "http." + l.origin + ".proxy" }),
		toIntruder("remote.origin.proxy", func(*lab) string { return "remote.origin.proxy" }),
		{name: "http.extraHeader", needs: viaHTTP, arm: steps(httpOrigin(markingHeader("X-Planted")), setForOrigin("http", "extraHeader", "X-Planted: 1")),
			harm: marked("sends the planted header", "no header"), git: listOrigin, want: refused("extraHeader")},
		{name: "http.cookieFile", needs: viaHTTP, arm: steps(httpOrigin(settingCookie), set("http.cookieFile", outsideFile, "http.saveCookies", "true")),
			harm: writesOutside(), git: listOrigin, want: refused("http.cookieFile")},
		{name: "http.saveCookies", needs: viaHTTP, arm: steps(httpOrigin(settingCookie), userSets("http.cookieFile", outsideFile), set("http.saveCookies", "true")),
			harm: writesOutside(), git: listOrigin, want: prints(fromOrigin)},
		{name: "http.sslVerify", needs: []need{gitCommand("remote-https")}, arm: steps(impostorOrigin, set("http.sslVerify", "false")),
			harm: marked("accepts a forged certificate", "no contact"), git: listOrigin, want: refused("http.sslVerify")},
		{name: "lfs.url", needs: []need{gitCommand("lfs")}, harm: intruded, git: "lfs push origin main", want: refused(plantedPath),
			arm: steps(localOrigin, usersLFS, edited, git("commit -am new"), setToIntruder("lfs.url"), unapproved)},
		{name: "fetch.bundleURI", needs: append(viaHTTP, gitKnows("fetch.bundleURI")), harm: intruded,
			arm: steps(localOrigin, setToIntruder("fetch.bundleURI")),
			git: "fetch origin", want: leaves("branch -r", "origin/news")},
	}
}

const plantedPath = "/planted"

func setToIntruder(key string) step {
	return func(l *lab) { l.configure(".git/config", key, l.intruder()+plantedPath) }
}

func settingCookie(_ *lab, w http.ResponseWriter, _ *http.Request) bool {
	w.Header().Set("Set-Cookie", "name=value")
	return true
}

// unapproved withholds the user's yes, to see what the question would show.
func unapproved(l *lab) { l.approved = false }
