package launch_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/environ"
	"shellgate/internal/proxyprobe"
	"shellgate/internal/proxyprobe/proxytest"
	"shellgate/internal/testprog"
	"shellgate/launch"
)

// proxyRig is a launcher whose proxy.command is a stand-in that records its starts.
type proxyRig struct {
	*launch.Launcher
	dir string
}

func newProxyRig(t *testing.T, port int, role string) proxyRig {
	t.Helper()
	rig := proxyRigIn(t.TempDir(), port, role)
	t.Cleanup(func() { // Windows cannot delete the folder from under a keeper
		testprog.Eventually(t, "the folder is free", func() bool { return os.RemoveAll(rig.dir) == nil })
	})
	return rig
}

func proxyRigIn(dir string, port int, role string) proxyRig {
	settings := config.Defaults()
	settings.Paths = config.PathsIn(filepath.Join(dir, "state"))
	settings.Proxy = config.Proxy{Port: port, StartTimeout: testprog.Patience}
	if role != "" {
		settings.Proxy.Command = `"` + strings.Join(proxyStandIn(role, dir, port), `" "`) + `"`
	}
	return proxyRig{&launch.Launcher{Settings: settings, Machine: discover.This(environ.New(testprog.Variables(dir)), dir)}, dir}
}

func proxyStandIn(role, dir string, port int) []string {
	self, _ := os.Executable()
	return []string{self, "-test.run=^TestProxyStandIn$", role, dir, strconv.Itoa(port)}
}

// TestProxyStandIn is the main function of the processes that the other tests start.
func TestProxyStandIn(t *testing.T) {
	if flag.NArg() != 3 {
		t.Skip("runs only as a child of the other tests")
	}
	role, dir := flag.Arg(0), flag.Arg(1)
	port, _ := strconv.Atoi(flag.Arg(2))
	switch role {
	case "fail":
		fmt.Println("bad config: https://ann:hunter2@example.com \x1b[2J")
		os.Exit(3)
	case "daemon":
		argv := proxyStandIn("listen", dir, port)
		if err := exec.Command(argv[0], argv[1:]...).Start(); err != nil {
			t.Fatal(err)
		}
		return
	case "user":
		defer proxyRigIn(dir, port, "listen").lease(t).Release()
		fmt.Println("leased")
	default:
		fmt.Println("warming up")
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint("started-", os.Getpid())), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if role == "listen" {
		testprog.Eventually(t, "it may listen", func() bool { _, err := os.Stat(filepath.Join(dir, "wait")); return err != nil })
		listener, err := net.Listen("tcp", proxyprobe.Loopback(port))
		if err != nil {
			t.Fatal(err)
		}
		go proxytest.SOCKS("")(listener)
	}
	time.Sleep(2 * testprog.Patience)
}

func (r proxyRig) lease(t *testing.T) *launch.ProxyLease {
	t.Helper()
	lease, err := r.Proxy(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(lease.Release)
	return lease
}

// started returns the ids of the proxies that have been started.
func (r proxyRig) started() (pids []int) {
	entries, _ := os.ReadDir(r.dir)
	for _, entry := range entries {
		if pid, err := strconv.Atoi(strings.TrimPrefix(entry.Name(), "started-")); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (r proxyRig) listens() bool {
	return proxyprobe.Listening(context.Background(), proxyprobe.Loopback(r.Settings.Proxy.Port))
}

func (r proxyRig) expectRefusal(t *testing.T, parts ...string) {
	t.Helper()
	lease, err := r.Proxy(t.Context())
	lease.Release()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error = %v, want it to hold %q", err, part)
		}
	}
}

func TestProxyPortZeroLeavesTheEnvironmentAlone(t *testing.T) {
	env := newProxyRig(t, 0, "listen").lease(t).Apply(environ.New([]string{"https_proxy=mine"}))
	if got := strings.Join(env.Entries(), " "); got != "https_proxy=mine" {
		t.Errorf("environment = %s", got)
	}
}

func TestProxyVariables(t *testing.T) {
	port := proxytest.Listen(t, proxytest.HTTP(""))
	lease := newProxyRig(t, port, "").lease(t)
	env := lease.Apply(environ.New([]string{"https_proxy=stale", "NO_PROXY=.corp, localhost"}))
	url, exceptions := "http://"+proxyprobe.Loopback(port), ".corp,localhost,127.0.0.1,::1"
	for name, want := range map[string]string{"http_proxy": url, "https_proxy": url, "all_proxy": url, "no_proxy": exceptions} {
		if lower, upper := env.Get(name), env.Get(strings.ToUpper(name)); lower != want || upper != want {
			t.Errorf("%s = %q and %q, want %q", name, lower, upper, want)
		}
	}
	if got := lease.Apply(environ.New([]string{"no_proxy=*"})).Get("no_proxy"); got != "*" {
		t.Errorf("no_proxy=* became %q", got)
	}
}

func TestProxyThatListensIsNeitherStartedNorStopped(t *testing.T) {
	rig := newProxyRig(t, proxytest.Listen(t, proxytest.HTTP("")), "listen")
	rig.lease(t).Release()
	if len(rig.started()) > 0 || !rig.listens() {
		t.Errorf("started %v, listens: %v", rig.started(), rig.listens())
	}
}

func TestProxyThatListensNeedsNoStateFolder(t *testing.T) {
	rig := newProxyRig(t, proxytest.Listen(t, proxytest.HTTP("")), "listen")
	rig.Settings.Paths = config.Defaults().Paths
	if rig.lease(t).URL() == "" {
		t.Error("the lease has no URL")
	}
}

func TestProxyRefusals(t *testing.T) {
	port := proxytest.FreePort(t)
	newProxyRig(t, port, "").expectRefusal(t, "proxy.command is not set", strconv.Itoa(port))
	newProxyRig(t, port, "fail").expectRefusal(t, "exit code 3", `bad config: https://ann:***@example.com \x1b[2J`)
	missing := newProxyRig(t, port, "")
	missing.Settings.Proxy.Command = "no-such-proxy --run"
	missing.expectRefusal(t, "proxy.command", "no-such-proxy")
}

func TestProxyThatNeverListensIsKilled(t *testing.T) {
	rig := newProxyRig(t, proxytest.FreePort(t), "mute")
	// On a busy machine the stand-in may be killed before it has said anything.
	for timeout := 500 * time.Millisecond; timeout < testprog.Patience; timeout *= 2 {
		rig.Settings.Proxy.StartTimeout = timeout
		_, err := rig.Proxy(t.Context())
		if err == nil || !strings.Contains(err.Error(), "did not listen") {
			t.Fatalf("error = %v", err)
		}
		if len(rig.started()) == 0 {
			continue
		}
		if !strings.Contains(err.Error(), "warming up") {
			t.Errorf("the output is missing from: %v", err)
		}
		testprog.Eventually(t, "the command is gone", func() bool { return !testprog.Alive(rig.started()[0]) })
		return
	}
	t.Fatal("the command never started")
}

func TestProxyStartIsAbandonedWithItsCall(t *testing.T) {
	rig := newProxyRig(t, proxytest.FreePort(t), "mute")
	rig.Settings.Proxy.StartTimeout = time.Hour
	ctx, cancel := context.WithCancel(t.Context())
	var call errgroup.Group
	call.Go(func() error { _, err := rig.Proxy(ctx); return err })
	testprog.Eventually(t, "the command runs", func() bool { return len(rig.started()) > 0 })
	cancel()
	if call.Wait() == nil {
		t.Error("a cancelled call got a lease")
	}
	testprog.Eventually(t, "the command is gone", func() bool { return !testprog.Alive(rig.started()[0]) })
}

func TestProxyIsSharedAndStoppedByTheLastOneOut(t *testing.T) {
	for _, role := range []string{"listen", "daemon"} {
		t.Run(role, func(t *testing.T) {
			rig := newProxyRig(t, proxytest.FreePort(t), role)
			leases := make([]*launch.ProxyLease, 6)
			var calls errgroup.Group
			for i := range leases {
				calls.Go(func() (err error) { leases[i], err = rig.Proxy(t.Context()); return err })
			}
			if err := calls.Wait(); err != nil {
				t.Error(err)
			}
			for _, lease := range leases {
				if !rig.listens() || !strings.HasPrefix(lease.URL(), "socks5h://") {
					t.Errorf("a lease of %q is held, and the port listens: %v", lease.URL(), rig.listens())
				}
				lease.Release()
			}
			if len(rig.started()) != 1 || rig.listens() {
				t.Errorf("started %v, and still listens: %v", rig.started(), rig.listens())
			}
		})
	}
}

func TestProxyOutlivesItsStarterAndNoUser(t *testing.T) {
	rig := newProxyRig(t, proxytest.FreePort(t), "listen")
	startUser := func() (kill func()) {
		argv := proxyStandIn("user", rig.dir, rig.Settings.Proxy.Port)
		user := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		output, err := user.StdoutPipe()
		if err == nil {
			err = user.Start()
		}
		if err == nil {
			_, err = fmt.Fscanf(output, "leased\n")
		}
		if err != nil {
			t.Fatal(err)
		}
		return func() { _, _ = user.Process.Kill(), user.Wait() }
	}
	killStarter, killLast := startUser(), startUser()
	killStarter()
	rig.lease(t).Release()
	if len(rig.started()) != 1 || !rig.listens() {
		t.Errorf("started %v, listens: %v", rig.started(), rig.listens())
	}
	killLast()
	testprog.Eventually(t, "the proxy has stopped", func() bool { return !rig.listens() })
}

func TestProxyThatDiedIsStartedAgain(t *testing.T) {
	rig := newProxyRig(t, proxytest.FreePort(t), "listen")
	rig.lease(t)
	proxy, err := os.FindProcess(rig.started()[0])
	if err == nil {
		err = proxy.Kill()
	}
	if err != nil {
		t.Fatal(err)
	}
	testprog.Eventually(t, "the port is dead", func() bool { return !rig.listens() })
	rig.lease(t)
	if len(rig.started()) != 2 || !rig.listens() {
		t.Errorf("started %v, listens: %v", rig.started(), rig.listens())
	}
}

func TestProxyOutlivesAStarterThatDiesBeforeItListens(t *testing.T) {
	earlier := httptest.NewServer(http.NotFoundHandler())
	rig := newProxyRig(t, earlier.Listener.Addr().(*net.TCPAddr).Port, "listen")
	lease, wait := rig.lease(t), filepath.Join(rig.dir, "wait")
	earlier.Close()
	argv := proxyStandIn("user", rig.dir, rig.Settings.Proxy.Port)
	starter := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	if err := errors.Join(os.WriteFile(wait, nil, 0o600), starter.Start()); err != nil {
		t.Fatal(err)
	}
	testprog.Eventually(t, "the command runs", func() bool { return len(rig.started()) > 0 })
	_, _ = starter.Process.Kill(), starter.Wait()
	if err := os.Remove(wait); err != nil {
		t.Fatal(err)
	}
	testprog.Eventually(t, "the proxy listens", rig.listens)
	if time.Sleep(500 * time.Millisecond); !rig.listens() {
		t.Error("the proxy stopped under a lease")
	}
	lease.Release()
	testprog.Eventually(t, "the proxy has stopped", func() bool { return !rig.listens() })
}
