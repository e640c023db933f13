package cli_test

import (
	"flag"
	"fmt"
	"net"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"shellgate/internal/proxyprobe"
	"shellgate/internal/proxyprobe/proxytest"
	"shellgate/internal/testprog"
)

// originURL has a name that only the tests' proxies can reach.
const originURL = "http://origin.test/.git"

// serveOrigin serves a repository with git's own HTTP back end, and returns its address.
func serveOrigin(t *testing.T) string {
	t.Helper()
	if testprog.UnderWine() {
		t.Skip("the rig's git has no HTTP transport")
	}
	git, dir := testprog.Need(t, "git"), t.TempDir()
	for _, args := range []string{"init --initial-branch=served", "-c user.name=A -c user.email=a@example.com commit --allow-empty -m first"} {
		command := exec.CommandContext(t.Context(), git, strings.Fields(args)...)
		command.Dir, command.Env = dir, testprog.Env(t).Entries()
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}}
	origin := httptest.NewServer(backend)
	t.Cleanup(origin.Close)
	return origin.Listener.Addr().String()
}

// deskWithStaleProxy has variables and git config that name a listener which is no proxy.
func deskWithStaleProxy(t *testing.T) desk {
	t.Helper()
	stale := "http://" + proxyprobe.Loopback(proxytest.Listen(t, proxytest.Other()))
	d := newDesk(t, "http_proxy="+stale, "ALL_PROXY="+stale)
	d.start("run", "git config --global http.proxy "+stale).expectExit(0)
	return d
}

func (d desk) withProxyPort(port int) desk {
	d.env = d.env.With("SHELLGATE_PROXY_PORT", strconv.Itoa(port))
	return d
}

func (d desk) lsRemote() *background { return d.start("git", "--", "ls-remote", originURL) }

func (b *background) expectRefs() {
	b.t.Helper()
	b.expectExit(0)
	b.await("refs/heads/served", 1)
}

func TestGitGoesThroughTheProxy(t *testing.T) {
	t.Parallel()
	origin, d := serveOrigin(t), deskWithStaleProxy(t)
	d.lsRemote().expectExit(128)
	for name, proxy := range map[string]proxytest.Server{"http": proxytest.HTTP(origin), "socks": proxytest.SOCKS(origin)} {
		proxied := d.withProxyPort(proxytest.Listen(t, proxy))
		proxied.lsRemote().expectRefs()
		proxied.start("git", "--", "clone", originURL, name).expectExit(0)
		proxied.start("git", "-C", name, "--", "fetch").expectExit(0)
	}
}

// TestProxyCommand is the main function of a proxy.command.
func TestProxyCommand(t *testing.T) {
	if flag.NArg() != 2 {
		t.Skip("runs only as a child of the other tests")
	}
	listener, err := net.Listen("tcp", flag.Arg(0))
	if err != nil {
		t.Fatal(err)
	}
	proxytest.HTTP(flag.Arg(1))(listener)
}

func TestConcurrentGitCallsStartAndStopTheProxy(t *testing.T) {
	t.Parallel()
	origin, port := serveOrigin(t), proxytest.FreePort(t)
	d, address := deskWithStaleProxy(t).withProxyPort(port), proxyprobe.Loopback(port)
	d.env = d.env.WithEntries("SHELLGATE_PROXY_START_TIMEOUT=1m",
		fmt.Sprintf(`SHELLGATE_PROXY_COMMAND="%s" -test.run=^TestProxyCommand$ -test.timeout=2m %s %s`, testprog.Argv(t)[0], address, origin))
	var calls []*background
	for range 8 {
		calls = append(calls, d.lsRemote())
	}
	for _, call := range calls {
		call.expectRefs()
	}
	testprog.Eventually(t, "the proxy has stopped", func() bool { return !proxyprobe.Listening(t.Context(), address) })
}

func TestDeadProxyStopsOnlyTheCallsThatNeedIt(t *testing.T) {
	t.Parallel()
	d := deskWithStaleProxy(t).withProxyPort(proxytest.FreePort(t))
	refused := d.lsRemote()
	refused.expectExit(126)
	refused.await("proxy.command is not set", 1)
	d.start("git", "--", "init", "local").expectExit(0)
	d.start("git", "--", "ls-remote", "./local").expectExit(0)
	d.start("run", "true").expectExit(0)
}

func TestProxyCoversShellsOnRequest(t *testing.T) {
	t.Parallel()
	port := proxytest.Listen(t, proxytest.SOCKS(""))
	d := newDesk(t, "NO_PROXY=.corp").withProxyPort(port)
	for apply, want := range map[string]string{
		"git": "|.corp\n",
		"all": "socks5h://" + proxyprobe.Loopback(port) + "|.corp,localhost,127.0.0.1,::1\n",
	} {
		d.env = d.env.With("SHELLGATE_PROXY_APPLY", apply)
		call := d.start("run", `echo "$HTTPS_PROXY|$NO_PROXY"`)
		if call.expectExit(0); call.output() != want {
			t.Errorf("with %s, want %q", apply, want)
		}
	}
}
