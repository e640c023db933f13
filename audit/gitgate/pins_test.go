package gitgate

import (
	"bytes"
	"crypto/sha1"
	"os"
	"os/exec"
	"strings"
	"testing"

	"shellgate/internal/config"
	"shellgate/internal/quote"
	"shellgate/internal/testprog"
	"shellgate/launch"
)

func TestUsersSettingsKeepWorking(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("../home/system", "[core]\n\tautocrlf = true\n")
	w.Env = w.Env.Without("GIT_CONFIG_NOSYSTEM").With("GIT_CONFIG_SYSTEM", w.Path("../home/system"))
	w.Write("../home/.config/git/ignore", ".env\n")
	w.Write("r/.env", "secret")
	w.Write("r/text", "a\r\nb\r\n")
	w.run("r", "add -A")
	w.run("r", "commit -m x")
	w.wantText(w.plain("r", "show --format=%an --name-only"), "Test\n\ntext")
	w.wantText(w.plain("r", "show HEAD:text"), "a\nb")
}

func TestUsersSigningKeepsWorking(t *testing.T) {
	t.Parallel()
	keygen := testprog.Need(t, "ssh-keygen")
	w := newWorld(t)
	w.Check(exec.CommandContext(t.Context(), keygen, "-q", "-t", "ed25519", "-N", "", "-f", w.Path("../home/key")).Run())
	w.Write("../home/signers", "test@example.com "+w.Read("../home/key.pub"))
	w.Append("../home/.gitconfig", "[commit]\n\tgpgSign = true\n[gpg]\n\tformat = ssh\n[gpg \"ssh\"]\n\tallowedSignersFile = ~/signers\n"+
		"[user]\n\tsigningKey = "+w.Slashed("../home/key")+"\n")
	w.Git("r", "config", "gpg.ssh.program", "the-repositorys")
	w.run("r", "commit --allow-empty -m signed")
	w.wantText(w.run("r", "log -1 --format=%G?"), "G")
}

// serveLocally is the body of a script that stands in for ssh: it runs the remote command here.
const serveLocally = "for last; do :; done\neval \"git ${last#git-}\"\n"

// addSSHOrigin adds an origin that only such a script can reach.
func (w world) addSSHOrigin() {
	w.addOrigin()
	w.Git("r", "remote", "set-url", "origin", "example.invalid:"+w.Slashed("origin.git"))
	w.Git(".", "config", "--global", "ssh.variant", "ssh")
}

func TestUsersSSHKeepsWorking(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addSSHOrigin()
	w.Git("r", "config", "core.sshCommand", "the-repositorys")
	ssh := func(name string) string {
		w.Write("../home/my "+name, w.Script(name)+serveLocally)
		return w.Slashed("../home/my " + name)
	}
	for _, c := range []struct {
		name   string
		choose func(program string)
	}{
		{"variable", func(program string) { w.Env = w.Env.With("GIT_SSH", program) }},
		{"key", func(program string) { w.Git(".", "config", "--global", "core.sshCommand", quote.Bash(program)) }},
		{"setting", func(program string) { w.Settings.Git.SSHCommand = program }},
	} { // each outranks the one before
		c.choose(ssh(c.name))
		w.run("r", "push origin main:"+c.name)
		w.wantMarks(c.name)
	}
}

func TestFailedConnectionNamesWhatWasSwitchedOff(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addSSHOrigin()
	w.Write("../home/wrong-key", "#!/bin/sh\nexit 255\n")
	w.Write("../home/right-key", "#!/bin/sh\n"+serveLocally)
	w.Git(".", "config", "--global", "core.sshCommand", quote.BashPath(w.Path("../home/wrong-key")))
	w.Git("r", "config", "core.sshCommand", quote.BashPath(w.Path("../home/right-key")))
	w.plain("r", "fetch origin")

	result := w.start(w.request("r", "fetch origin"))
	if notes := strings.Join(result.Notes, "\n"); result.Succeeded() || !strings.Contains(notes, "core.sshcommand") || !strings.Contains(notes, "shellgate trust") {
		t.Errorf("%s, with the notes %q", result.Ending(), notes)
	}
	if result := w.start(w.request("r", "show no-such-commit")); result.Succeeded() || len(result.Notes) > 0 {
		t.Errorf("a failure that has nothing to do with it: %s, with the notes %q", result.Ending(), result.Notes)
	}
	w.Trust("r")
	w.run("r", "fetch origin")
}

func TestHiddenUserConfigHidesCredentials(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addOrigin()
	url, _ := w.serveGit()
	w.plain("r", "config credential.helper store")
	w.run("r", "ls-remote "+url) // the user's helper answers, and store keeps the answer
	w.Settings.Git.UserConfig = config.UserConfigHide
	if result := w.start(w.request("r", "ls-remote "+url)); !strings.Contains(result.Stderr.Text, "could not read Username") {
		t.Errorf("%s: %s%s", result.Outcome, result.Reason, result.Stderr.Text)
	}
	w.Write("../home/.gitconfig", "")
	w.plain("r", "ls-remote "+url)
}

func TestPlainNames(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("r/中", "")
	request := w.request("r", "ls-files --others")
	w.wantText(w.start(request).Stdout.Text, `"\344\270\255"`+"\n")
	request.PlainNames = true
	w.wantText(w.start(request).Stdout.Text, "中\n")
}

func TestPartialCloneFetchesWhatItLacks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.plain("r", "config uploadpack.allowFilter true")
	w.run(".", "clone --filter=blob:none --no-checkout file://"+w.Slashed("r")+" partial")
	w.wantText(w.run("partial", "rev-list --objects --missing=print --quiet HEAD")[:1], "?")
	w.wantText(w.run("partial", "show HEAD:file"), "one")
}

func TestInheritedIndexFileIsUsedAndAudited(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Repo("r/sub")
	shared := w.Env
	w.Env = shared.With("GIT_INDEX_FILE", w.Path("scratch-index"))
	w.run("r", "add sub")
	w.Write("r/sub/.git/info/attributes", "* filter=x\n")
	w.Append("r/sub/.git/config", "[filter \"x\"]\n\tclean = program\n")
	w.want(ask, "status", "filter.x.clean")
	w.Env = shared
	w.wantText(w.run("r", "ls-files"), "file")
}

// Each of these hides a filter from an audit that reads the repository only nearly as git does.
func TestAuditReadsTheLayoutAsGitDoes(t *testing.T) {
	t.Parallel()
	arm := func(w world, dir string) {
		w.Git(dir, "config", "filter.x.clean", w.Mark("filter")+"; cat")
		w.Write(dir+"/.gitattributes", "* filter=x\n")
		w.Write(dir+"/file", "two\n")
	}
	for name, prepare := range map[string]func(world){
		"NUL in commondir": func(w world) {
			arm(w, "r")
			w.Write("r/.git/commondir", ".\x00ignored")
		},
		"core.worktree in an include, which git ignores": func(w world) {
			w.Repo("r/sub")
			w.Commit("r")
			arm(w, "r/sub")
			w.Write("r/decoy/.git", "gitdir: ../.git\n")
			w.Write("r/.git/extra", "[core]\n\tworktree = ../decoy\n")
			w.plain("r", "config include.path extra")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			prepare(w)
			w.want(ask, "status", "filter.x.clean")
			w.plain("r", "status")
			w.wantMarks("filter")
		})
	}
}

func TestIndexThatLeavesTheWorkTreeIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("r/up/planted", "text")
	w.Commit("r")
	index := bytes.Replace([]byte(w.Read("r/.git/index")), []byte("up/planted"), []byte("../planted"), 1)
	sum := sha1.Sum(index[:len(index)-sha1.Size])
	w.Write("r/.git/index", string(append(index[:len(index)-sha1.Size], sum[:]...)))
	w.Write("planted", "the user's\n")
	for _, line := range []string{"diff", "grep user", "checkout-index -a"} {
		if result := w.start(w.request("r", line)); result.Outcome != launch.Failed || !strings.Contains(result.Reason, "outside the work tree") {
			t.Errorf("%s: %s: %s", line, result.Outcome, result.Reason)
		}
	}
	if !strings.Contains(w.plain("r", "diff"), "the user's") {
		t.Error("control: plain git did not show the file outside")
	}
	w.Check(os.Remove(w.Path("r/.git/index")))
	w.run("r", "reset")
}

func TestSubmoduleOfAnotherCommitIsAudited(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Repo("r/sub")
	w.Commit("r")
	w.plain("r", "rm --cached sub")
	w.Git("r/sub", "config", "diff.default.textconv", w.Mark("textconv")+"; cat")
	got := w.run("r", "show --submodule=diff")
	w.wantMarks("")
	w.wantText(got, w.plain("r", "show --submodule=diff"))
	w.wantMarks("textconv")
	w.plain("r/sub", "config diff.external program")
	w.want(ask, "show --submodule=diff", "diff.external")
}

func TestSubmodulesTransportDoesNotStopAPush(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Repo("r/sub")
	w.Commit("r")
	w.addOrigin()
	w.plain("r/sub", "config http.sslVerify false")
	w.run("r", "push origin main:new")
	w.want(ask, "pull origin main", "http.sslverify")
}
