package doctor

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"shellgate/internal/proxyprobe"
)

// checkProxy connects only to proxies that the user has configured, and to
// proxy.scan_ports on loopback when one of those is dead.
func (d *Doctor) checkProxy(ctx context.Context) Result {
	gitConfig, _ := d.readGitConfig(ctx) // the git check reports a failure
	var problems []Result
	system, err := d.systemProxy()
	if err != nil {
		problems = append(problems, warn("could not read Windows' proxy settings: %v", err).withFix("start ms-settings:network-proxy"))
	}
	sources := d.proxySources(gitConfig, system)
	if len(sources) == 0 && system.script {
		return warn("Windows picks its proxy with a setup script, which git ignores").withFix("# if git cannot connect, name the proxy:", "git config --global http.proxy http://HOST:PORT")
	} else if len(sources) == 0 {
		return skip("no proxy is configured, so nothing was probed").orProblems(problems...)
	}

	inParallel(sources, func(s *proxySource) {
		if s.proxy != nil {
			s.found = proxyprobe.Probe(ctx, s.proxy.Host, s.expected())
		}
	})
	startErr := d.tryProxyCommand(ctx, &sources[0])
	winner := sources[0]
	healthy := ok("git uses %s from %s: %s", winner, winner.name, winner.state())
	if winner.kind == fromWindows && winner.works() {
		problems = append(problems, warn("Windows has the proxy %s, but git ignores that setting and connects directly", winner).withFix(d.useProxy(winner)))
	}
	var answering []proxySource
	if slices.ContainsFunc(sources, func(s proxySource) bool { return s.proxy != nil && !s.works() && !s.found.IsProxy() }) {
		answering = d.scanPorts(ctx, sources)
	}
	for i, source := range sources {
		role, wins := "loses", false
		switch {
		case source.kind == forSomeRemotes:
			role, wins = "wins for its remotes", true
		case source.kind == fromWindows:
			role = "(not read by git)"
		case i == 0:
			role, wins = "wins", true
		}
		healthy = healthy.withDetails(fmt.Sprintf("%s %s: %s; %s", source.name, role, source, source.state()))
		if !source.works() {
			problems = append(problems, d.brokenProxy(source, wins, answering))
		}
	}
	if startErr != nil {
		healthy = healthy.withDetails(firstLines(startErr.Error())...)
	}
	return healthy.orProblems(problems...)
}

// tryProxyCommand starts and stops the proxy of the settings, as a git call would.
func (d *Doctor) tryProxyCommand(ctx context.Context, source *proxySource) error {
	if source.kind != fromSettings || source.found != proxyprobe.Closed || d.settings.Proxy.Command == "" {
		return nil
	}
	launcher := *d.launcher
	launcher.Settings = d.settings // the proxy keeps its grace
	lease, err := launcher.Proxy(ctx)
	if err != nil {
		return err
	}
	defer lease.Release()
	source.name, source.found = "proxy.port, started by proxy.command", proxyprobe.Probe(ctx, source.proxy.Host, proxyprobe.HTTP)
	return nil
}

// scanPorts returns the proxies among proxy.scan_ports, other than the broken ones already known.
func (d *Doctor) scanPorts(ctx context.Context, known []proxySource) []proxySource {
	var ports []proxySource
	for _, port := range d.settings.Proxy.ScanPorts {
		address := proxyprobe.Loopback(port)
		if !slices.ContainsFunc(known, func(s proxySource) bool { return s.proxy != nil && s.proxy.Host == address && !s.found.IsProxy() }) {
			ports = append(ports, proxySource{proxy: &url.URL{Host: address}})
		}
	}
	inParallel(ports, func(s *proxySource) { s.found = proxyprobe.Probe(ctx, s.proxy.Host, proxyprobe.HTTP) })
	return slices.DeleteFunc(ports, func(s proxySource) bool { return !s.works() })
}

// brokenProxy fails for the source that git obeys. The others matter to other programs.
func (d *Doctor) brokenProxy(source proxySource, wins bool, answering []proxySource) Result {
	result := warn("%s is %s, but %s", source.name, source, source.state())
	if wins {
		result.Status = StatusFail
	}
	var better *proxySource
	switch {
	case source.found.IsProxy():
		better = &source
	case len(answering) > 0 && source.proxy != nil:
		better = &answering[0]
		var ports []string
		for _, s := range answering {
			ports = append(ports, fmt.Sprintf("%s (%s)", s.proxy.Port(), s.found))
		}
		result.Message += "; a proxy answers on port " + strings.Join(ports, ", ")
	}
	switch {
	case better != nil && source.kind == fromSettings:
		return result.withFix(d.useProxy(*better))
	case better != nil && source.pointAt != nil:
		if source.proxy.User != nil {
			result = result.withFix("# add your user name and password to:")
		}
		return result.withFix(source.pointAt(better.found.URL(better.proxy.Host))...)
	case source.kind == fromSettings:
		return result.withFix("# start your proxy, or set proxy.command to a command that does, or go without:").withFix(source.forget...)
	default:
		return result.withFix("# start that proxy or correct its address, or go without:").withFix(source.forget...)
	}
}

// useProxy returns the command that sends git through a proxy that works.
func (d *Doctor) useProxy(source proxySource) string {
	if source.onLoopback() {
		return d.set("proxy.port", source.proxy.Port())
	}
	return "git config --global http.proxy " + d.quote(source.found.URL(source.proxy.Host))
}

func inParallel(sources []proxySource, probe func(*proxySource)) {
	var probes sync.WaitGroup
	for i := range sources {
		probes.Go(func() { probe(&sources[i]) })
	}
	probes.Wait()
}
