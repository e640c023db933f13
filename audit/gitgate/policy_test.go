package gitgate

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"shellgate/audit"
	"shellgate/internal/config"
	"shellgate/internal/proxyprobe/proxytest"
	"shellgate/internal/testprog"
	"shellgate/launch"
)

const allow, ask, deny = config.Allow, config.Ask, config.Deny

func TestAuditPolicies(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("r/file", "two\n")
	w.Git("r", "config", "core.fsmonitor", w.Mark("fsmonitor")+"; false")
	w.Git("r", "config", "filter.x.clean", w.Mark("filter")+"; cat")
	w.Write("r/.git/info/attributes", "* filter=x\n")
	for policy, want := range map[config.AuditPolicy][3]config.Permission{
		config.AuditNeutralize:     {allow, allow, ask},
		config.AuditRefuseAffected: {allow, deny, deny},
		config.AuditRefuseRepo:     {deny, deny, deny},
		config.AuditOff:            {allow, allow, allow},
	} {
		w.Settings.Git.Audit = policy
		for i, line := range []string{"branch", "ls-files", "add file"} { // meet no finding, a pinned one, and both
			w.want(want[i], line)
		}
	}
	w.wantMarks("")
	w.Settings.Git.Audit = config.AuditOff
	w.run("r", "add file")
	w.wantMarks("filter")

	w.Trust("r")
	for _, policy := range []config.AuditPolicy{config.AuditNeutralize, config.AuditRefuseAffected, config.AuditRefuseRepo} {
		w.Settings.Git.Audit = policy
		w.want(allow, "add file")
	}
}

func TestStrictPreset(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Git("r", "config", "tool.unknown", "x")
	w.want(allow, "status")
	w.wantText(w.run("r", "config --default none --get user.name"), "Test")

	w.Settings.UseStrictPreset()
	w.want(deny, "status", "tool.unknown", "shellgate trust")
	w.Trust("r")
	w.wantText(w.run("r", "config --default none --get user.name"), "none")
	w.wantText(w.run("r", "log --format=%s"), "change")
	for line, setting := range map[string]string{"branch x": "git.write", "fetch": "git.fetch", "push": "git.push", "clean -f": "git.destructive"} {
		request := w.request("r", line)
		request.Approved = true
		w.wantFor(request, deny, setting)
	}
}

func TestHiddenUserConfigIsNotWritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.want(ask, "config --global user.name x", "user's git config")
	w.Settings.Git.UserConfig = config.UserConfigHide
	for _, line := range []string{"config --global user.name x", "config --system --unset user.name", "lfs install"} {
		w.want(deny, line, "git.user_config")
	}
}

func TestOperationOverrides(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Settings.Git.Operations = map[string]config.Permission{"push": allow, "stash": ask, "stash list": allow, "stash drop": allow, "gc": deny}
	w.want(allow, "push https://example.com/r main")
	w.want(ask, "push -f https://example.com/r main", "git.destructive")
	w.want(ask, "stash pop", "git.operations.stash")
	w.want(allow, "stash list")
	w.want(allow, "stash drop")
	w.want(deny, "gc", "git.operations.gc")
}

func TestApprovalShowsTheArgumentsAndTheDestination(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Append("../home/.gitconfig", "[url \"https://me:hunter2@real.example/\"]\n\tinsteadOf = short:\n")
	w.plain("r", "remote add origin short:app")
	w.plain("r", "remote add fork https://fork.example/app")
	w.want(ask, "push --force origin 'main:a b'", "git push --force origin 'main:a b'", "overwrite", "real.example/app")
	w.plain("r", "config branch.main.pushRemote fork")
	w.want(ask, "push", "pushes to https://fork.example/app")
	w.Write("r/.lfsconfig", "[lfs]\n\turl = https://files.example/app\n")
	w.want(ask, "push", "https://files.example/app")
	w.Append("r/.lfsconfig", "<<<<<<< a merge conflict\n")
	w.want(allow, "status")

	if result := w.start(w.request("r", "push origin")); result.Outcome != launch.NeedsApproval || strings.Contains(result.Reason, "hunter2") {
		t.Errorf("%s: %s", result.Outcome, result.Reason)
	}
}

func TestApprovalDoesNotStandInForTrust(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addOrigin()
	request := w.request("r", "push origin main")
	w.wantFor(request, ask, "git.push")
	w.Write("r/.git/hooks/pre-push", w.Script("hook")) // while the user thinks it over
	request.Approved = true
	if result := w.start(request); result.Outcome != launch.NeedsApproval || !strings.Contains(result.Reason, "shellgate trust") {
		t.Errorf("%s: %s", result.Outcome, result.Reason)
	}
	w.wantMarks("")
}

func TestConfigWrites(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for permission, lines := range map[config.Permission]string{
		allow: `config user.name x | config core.autocrlf input | config core.fsmonitor false | config alias.co checkout | config --unset core.pager |
			config tool.unknown x | -c core.pager=cat log | -c color.ui=never -c core.quotepath=off status | -c core.hooksPath=/dev/null commit -m x`,
		ask: `-c http.proxy=http://example.com fetch https://example.com/r | -c http.sslVerify=false ls-remote https://example.com/r`,
		deny: `config core.fsmonitor x | config CORE.FSMonitor x | config --add core.sshCommand x | config set filter.a.clean x | config -- core.pager x |
			config alias.x '!x' | config include.path x | config core.hooksPath x | config --global safe.directory '*' | config protocol.ext.allow always |
			config url.https://a.example/.insteadOf https://b.example/ | -c core.pager=x log | -c core.fsmonitor status | -c hook.x.event=pre-commit status |
			clone -qccore.fsmonitor=x a b | clone --conf=core.hooksPath=x a b | remote add x ext::x | remote set-url origin x::y | fetch ext::x`,
	} {
		for line := range strings.SplitSeq(lines, "|") {
			w.want(permission, line)
		}
	}
}

func TestAliasesAreJudgedAsWhatTheyStandFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Append("../home/.gitconfig", `[alias]
	subject = log -1 '--format=%s, %an'
	last = subject
	wipe = reset --hard
	shell-out = !echo
	sneaky = -c core.pager=x log
	round = about
	about = round
	status = !echo
`)
	w.wantText(w.run("r", "LAST"), w.plain("r", "last"))
	w.wantText(w.run("r", "status --short"), "")
	w.want(ask, "wipe", "discard")
	w.want(deny, "shell-out", "shell command")
	w.want(deny, "sneaky", "core.pager")
	w.want(deny, "round", "circle")
}

func TestCheckoutOfAPathAsks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("r/docs/page", "")
	w.plain("r", "branch docs")
	for line, permission := range map[string]config.Permission{"docs": allow, "main": allow, "-": allow, "file": ask, ".": ask, "'*.go'": ask} {
		w.want(permission, "checkout "+line)
	}
}

func TestFailedAuditRunsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Append("r/.git/config", "[includeIf \"onbranch:other\"]\n\tpath = extra\n")
	w.Write("r/.git/extra", "[broken\n")
	result := w.start(w.request("r", "branch new"))
	if result.Outcome != launch.Failed || !strings.Contains(result.Reason, "could not be audited") || w.plain("r", "branch --list new") != "" {
		t.Errorf("%s: %s", result.Outcome, result.Reason)
	}
	w.want(ask, "config --global --add safe.directory /srv/app", "another user")
	w.plain("r", "branch new")
	w.Check(os.Remove(w.Path("r/.git/extra")))
	w.run("r", "branch -d new")
}

func TestDeletedWorkingDirectoryIsNotTheRoot(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	launcher := w.Launcher()
	launcher.Machine.Dir = ""
	gate := New(launcher)
	for _, line := range []string{"status", "init", "-C tmp clone x"} {
		if decision := gate.Check(t.Context(), Request{Args: words(t, line)}); !decision.Unchecked || !strings.Contains(decision.Reason, "no longer exists") {
			t.Errorf("%s: %+v", line, decision)
		}
	}
	if decision := gate.Check(t.Context(), w.request("r", "status")); decision.Permission != allow {
		t.Errorf("by its full path: %+v", decision)
	}
	reports := gate.Auditor.Scan(t.Context(), audit.Request{}, nil)
	if _, err := gate.Auditor.Revoke(t.Context(), "."); err == nil || reports[0].Status != audit.StatusFailed {
		t.Errorf("revoking: %v; scanning: %s", err, reports[0].Status)
	}
}

func TestFloodOfDriversIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Append("r/.git/config", strings.Repeat("[filter \"x\"]\n\tclean = program\n", 5000))
	w.want(ask, "switch -c new HEAD", "4997 more")
}

func TestNetworkTimeout(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	w.Check(err)
	defer silent.Close()
	w.Settings.Git.NetworkTimeout = 200 * time.Millisecond
	ctx, cancel := context.WithTimeout(t.Context(), testprog.Patience)
	defer cancel()
	if result := w.gate().Run(ctx, w.request("r", "ls-remote git://"+silent.Addr().String()+"/r"), launch.Options{}); result.Outcome != launch.TimedOut {
		t.Errorf("%s: %s%s", result.Outcome, result.Reason, result.Stderr.Text)
	}
}

func TestLocalRemoteNeedsNoProxy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	closed := proxytest.FreePort(t)
	w.Settings.Proxy.Port, w.Settings.Proxy.ScanPorts = closed, nil
	w.run(".", "clone r copy")
	if result := w.start(w.request("r", fmt.Sprintf("ls-remote git://127.0.0.1:%d/r", closed))); result.Outcome != launch.Refused {
		t.Errorf("control: %s: %s%s", result.Outcome, result.Reason, result.Stderr.Text)
	}
}

func TestNativeCallIsJudgedWithoutThePins(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	native := func(permission config.Permission, line string, mentions ...string) {
		t.Helper()
		request := w.request("r", line)
		request.Native = true
		w.wantFor(request, permission, mentions...)
	}
	native(allow, "status")
	native(allow, "-C made-by-the-script status")
	native(ask, "svn fetch")
	native(deny, "rebase -x x")
	native(deny, "-c alias.x='!sh' x")
	native(ask, "-c safe.directory=/srv/app status", "config --global --add")
	w.plain("r", "config core.fsmonitor x")
	native(ask, "status", "core.fsmonitor", "shellgate git")
	native(allow, "log")
	w.plain("r", "config filter.x.smudge x")
	w.plain("r", "config diff.default.textconv cat")
	native(ask, "log -p", "filter.x.smudge")
}
