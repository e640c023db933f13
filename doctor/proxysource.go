package doctor

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"shellgate/audit"
	"shellgate/internal/proxyprobe"
	"shellgate/internal/redact"
)

// A proxySource is a place that names a proxy.
type proxySource struct {
	name    string
	kind    sourceKind
	proxy   *url.URL            // nil if the value cannot be parsed
	found   proxyprobe.Protocol // filled in by the probe
	forget  []string            // the commands that remove the source
	pointAt func(url string) []string
}

type sourceKind int

const (
	fromSettings   sourceKind = iota
	fromGit                   // its config or its environment
	forSomeRemotes            // a key that wins for the remotes that it names
	fromWindows               // which git does not read
)

// systemProxy is the user's choice in Windows' Internet settings.
type systemProxy struct {
	server string // host:port, or a list such as http=host:port;https=host:port
	script bool   // a setup script chooses the proxy
}

// proxySources lists the sources in the order in which a git call obeys them for an https remote.
func (d *Doctor) proxySources(gitConfig audit.Config, system systemProxy) []proxySource {
	var sources []proxySource
	if port := d.settings.Proxy.Port; port != 0 {
		sources = append(sources, proxySource{
			name: "proxy.port", kind: fromSettings, proxy: &url.URL{Host: proxyprobe.Loopback(port)},
			forget: []string{d.unset("proxy.port")},
		})
	}
	sources = slices.Concat(sources, d.gitConfigSources(gitConfig, "http.proxy", fromGit), d.environmentSources(),
		d.gitConfigSources(gitConfig, "remote.*.proxy http.*.proxy", forSomeRemotes))
	if system.server != "" {
		sources = append(sources, proxySource{
			name: "Windows' settings", kind: fromWindows, proxy: parseProxy(windowsProxyURL(system.server)),
			forget: []string{"start ms-settings:network-proxy"},
		})
	}
	return sources
}

func (d *Doctor) gitConfigSources(gitConfig audit.Config, patterns string, kind sourceKind) []proxySource {
	var sources []proxySource
	for _, entry := range gitConfig.Matching(patterns) {
		if last, _ := gitConfig.Last(entry.Key); last != entry || entry.Value == "" {
			continue
		}
		command, key := d.gitConfigCommand(entry), d.quote(string(entry.Key))
		sources = append(sources, proxySource{
			name: "git config " + string(entry.Key), kind: kind, proxy: parseProxy(entry.Value),
			forget:  []string{command + " --unset-all " + key},
			pointAt: func(url string) []string { return []string{command + " --replace-all " + key + " " + d.quote(url)} },
		})
	}
	return sources
}

// environmentSources makes one source of the variables that have the same value.
func (d *Doctor) environmentSources() []proxySource {
	names := []string{"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "http_proxy", "HTTP_PROXY"}
	if d.machine.Windows() {
		names = []string{"HTTPS_PROXY", "ALL_PROXY", "HTTP_PROXY"}
	}
	var sources []proxySource
	seen := []string{""}
	for _, name := range names {
		value := d.machine.Env.Get(name)
		if slices.Contains(seen, value) {
			continue
		}
		seen = append(seen, value)
		same := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return d.machine.Env.Get(name) != value })
		each := func(command func(name string) string) (commands []string) {
			for _, name := range same {
				commands = append(commands, command(name))
			}
			return commands
		}
		sources = append(sources, proxySource{
			name: strings.Join(same, ", "), kind: fromGit, proxy: parseProxy(value), forget: each(d.unsetVariable),
			pointAt: func(url string) []string {
				return each(func(name string) string { return d.setVariable(name, url) })
			},
		})
	}
	return sources
}

// windowsProxyURL picks the proxy for https out of Windows' notation.
func windowsProxyURL(server string) string {
	byScheme := map[string]string{}
	for item := range strings.SplitSeq(server, ";") {
		if scheme, address, listed := strings.Cut(strings.TrimSpace(item), "="); listed {
			byScheme[strings.ToLower(scheme)] = address
		}
	}
	if socks := byScheme["socks"]; socks != "" {
		byScheme["socks"] = "socks5h://" + socks
	}
	return cmp.Or(byScheme["https"], byScheme["http"], byScheme["socks"], server)
}

// parseProxy reads a value as git does, and keeps nothing of its credentials.
func parseProxy(value string) *url.URL {
	scheme, rest, hasScheme := strings.Cut(strings.TrimSpace(value), "://")
	if !hasScheme {
		scheme, rest = "http", scheme
	}
	at := strings.LastIndexByte(rest, '@')
	proxy, err := url.Parse(scheme + "://" + rest[at+1:])
	if err != nil || proxy.Hostname() == "" || !slices.Contains([]string{"http", "https", "socks", "socks4", "socks4a", "socks5", "socks5h"}, proxy.Scheme) {
		return nil
	}
	port := "1080" // curl's defaults
	if proxy.Scheme == "https" {
		port = "443"
	}
	parsed := &url.URL{Scheme: proxy.Scheme, Host: net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), port))}
	if at >= 0 {
		parsed.User = url.User("")
	}
	return parsed
}

// String returns the proxy's URL, with a mask for any credentials.
func (s proxySource) String() string {
	switch {
	case s.proxy == nil:
		return "not a proxy URL"
	case s.proxy.Scheme == "":
		return s.proxy.Host
	case s.proxy.User != nil:
		return s.proxy.Scheme + "://" + redact.Mask + "@" + s.proxy.Host
	default:
		return s.proxy.String()
	}
}

// expected returns what the URL says that the proxy speaks. It is Unknown for
// TLS and SOCKS4, which are not probed, and for the settings, which adapt.
func (s proxySource) expected() proxyprobe.Protocol {
	switch s.proxy.Scheme {
	case "http":
		return proxyprobe.HTTP
	case "socks5", "socks5h":
		return proxyprobe.SOCKS
	default:
		return proxyprobe.Unknown
	}
}

func (s proxySource) works() bool {
	switch {
	case s.proxy == nil || s.found == proxyprobe.Closed:
		return false
	case s.kind == fromSettings:
		return s.found.IsProxy()
	case s.expected() == proxyprobe.Unknown:
		return s.found != proxyprobe.HTTP || s.proxy.Scheme != "https"
	default:
		return s.found == s.expected()
	}
}

func (s proxySource) onLoopback() bool {
	address, err := netip.ParseAddr(s.proxy.Hostname())
	return s.proxy.Hostname() == "localhost" || err == nil && address.IsLoopback()
}

// state says in a phrase what the probe found.
func (s proxySource) state() string {
	switch {
	case s.proxy == nil:
		return "git cannot parse it"
	case s.found == proxyprobe.Closed:
		return "nothing listens there"
	case s.found == proxyprobe.Unknown && s.works():
		return "it listens"
	case s.found.IsProxy() && !s.works():
		return "it speaks " + string(s.found) + ", which its scheme does not say"
	default:
		return "it listens and speaks " + string(s.found)
	}
}
