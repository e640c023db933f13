package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"shellgate/internal/environ"
	"shellgate/internal/proxyprobe"
)

// proxyPoll is the pause between two looks at a port or a lock.
const proxyPoll = 10 * time.Millisecond

// A ProxyLease is one call's use of the proxy in the settings. A nil lease
// stands for no proxy.
type ProxyLease struct {
	url   string
	locks proxyLocks
	use   *flock.Flock // nil if shellgate cannot have started the proxy
	grace time.Duration
}

// Proxy makes sure that the proxy in the settings listens, and returns nil if
// there is none. A port that listens is used as it is. Otherwise proxy.command
// is started, and runs until the last lease of any shellgate process is released.
func (l *Launcher) Proxy(ctx context.Context) (*ProxyLease, error) {
	settings := l.Settings.Proxy
	if settings.Port == 0 {
		return nil, nil //nolint:nilnil // a nil lease is usable
	}
	address := proxyprobe.Loopback(settings.Port)
	if settings.Command == "" {
		protocol := proxyprobe.Probe(ctx, address, proxyprobe.HTTP)
		if protocol == proxyprobe.Closed {
			return nil, fmt.Errorf("nothing listens on proxy.port %d and proxy.command is not set; "+
				"start your proxy, set proxy.command, or run `shellgate doctor proxy-port` to find the right port", settings.Port)
		}
		return &ProxyLease{url: protocol.URL(address)}, nil
	}

	lease := &ProxyLease{locks: proxyLocksIn(l.Settings.Paths.State, settings.Port), grace: l.Settings.Run.Grace}
	protocol, err := l.shareProxy(ctx, lease, address)
	if err != nil {
		lease.leave()
		return nil, err
	}
	lease.url = protocol.URL(address)
	return lease, nil
}

// shareProxy counts the lease among the proxy's users, and starts the proxy if need be.
func (l *Launcher) shareProxy(ctx context.Context, lease *ProxyLease, address string) (proxyprobe.Protocol, error) {
	turn := lease.locks.turn()
	defer turn.Close()
	err := os.MkdirAll(l.Settings.Paths.State, 0o700)
	if err == nil {
		_, err = turn.TryLockContext(ctx, proxyPoll)
	}
	if err == nil {
		lease.use = lease.locks.users()
		_, err = lease.use.TryRLockContext(ctx, proxyPoll)
	}
	// A port that listens is of use even where the locks cannot be written, as in a sandbox.
	if protocol := proxyprobe.Probe(ctx, address, proxyprobe.HTTP); protocol != proxyprobe.Closed {
		return protocol, nil
	}
	if err != nil {
		return "", fmt.Errorf("proxy.command was not started: %w; start your proxy yourself", err)
	}
	if err := l.startProxy(ctx, lease.locks, address); err != nil {
		return "", err
	}
	return proxyprobe.Probe(ctx, address, proxyprobe.HTTP), nil
}

// URL returns the proxy's address with the scheme that it speaks, or "".
func (p *ProxyLease) URL() string {
	if p == nil {
		return ""
	}
	return p.url
}

// Held reports whether the proxy may stop once the lease is released.
func (p *ProxyLease) Held() bool { return p != nil && p.use != nil }

// Apply points env at the proxy. Programs disagree on which letter case they
// read and which wins, so both are set. Loopback is added to the user's exceptions.
func (p *ProxyLease) Apply(env environ.Env) environ.Env {
	if p == nil {
		return env
	}
	exceptions := noProxy(env)
	for _, letterCase := range []func(string) string{strings.ToLower, strings.ToUpper} {
		for _, name := range []string{"http_proxy", "https_proxy", "all_proxy"} {
			env = env.With(letterCase(name), p.url)
		}
		env = env.With(letterCase("no_proxy"), exceptions)
	}
	return env
}

func noProxy(env environ.Env) string {
	listed := env.Get("no_proxy") + "," + env.Get("NO_PROXY") + ",localhost,127.0.0.1,::1"
	var hosts []string
	for host := range strings.FieldsFuncSeq(listed, func(r rune) bool { return r == ',' || r == ' ' }) {
		if host == "*" { // curl honours it only on its own
			return host
		}
		if !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return strings.Join(hosts, ",")
}

// Release ends the call's use of the proxy. If that was the last use of one
// that shellgate started, it returns once the proxy has stopped.
func (p *ProxyLease) Release() {
	if !p.Held() {
		return
	}
	p.leave()
	const patience = 5 * time.Second
	for deadline := time.Now().Add(p.grace + patience); p.locks.stopping() && time.Now().Before(deadline); {
		time.Sleep(proxyPoll)
	}
}

func (p *ProxyLease) leave() {
	if p.use != nil {
		_ = p.use.Close() // at worst the lock goes with the process
		p.use = nil
	}
}

// proxyLocks is the common prefix of the lock files of one port. The system
// drops a dead process's locks, so a crash leaves no count to repair.
type proxyLocks string

func proxyLocksIn(dir string, port int) proxyLocks {
	return proxyLocks(filepath.Join(dir, "proxy-"+strconv.Itoa(port)))
}

// turn is held by the one call that may start the proxy.
func (p proxyLocks) turn() *flock.Flock { return flock.New(string(p) + ".turn.lock") }

// users is shared by the leases. The keeper waits to have it alone, and keeps
// it while it stops the proxy, so no call joins a proxy that is on its way out.
func (p proxyLocks) users() *flock.Flock { return flock.New(string(p) + ".users.lock") }

// keeper is shared by keepers for as long as they live.
func (p proxyLocks) keeper() *flock.Flock { return flock.New(string(p) + ".keeper.lock") }

// stopping reports whether a keeper lives though no lease is left.
func (p proxyLocks) stopping() bool {
	keeper, users := p.keeper(), p.users()
	if !isTaken(keeper, keeper.TryLock) {
		return false
	}
	return !isTaken(users, users.TryLock) || isTaken(users, users.TryRLock)
}

func isTaken(lock *flock.Flock, try func() (bool, error)) bool {
	locked, err := try()
	return errors.Join(err, lock.Close()) == nil && !locked
}
