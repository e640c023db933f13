package audit

import (
	"net/url"
	"path/filepath"
	"strings"
)

// URL is a remote's address, as git classifies it.
type URL struct {
	Protocol string // https, ssh, file, ..., or the name of a remote helper
	Helper   bool   // git would start git-remote-PROTOCOL, which is not part of git
	Host     string
	HostEnds bool   // a separator follows the host, so appended text cannot extend it
	Path     string // of a local repository
}

// ParseURL classifies an address. Anything that is no URL is a local path.
func ParseURL(address string) URL {
	scheme := address[:len(address)-len(strings.TrimLeft(address, schemeCharacters))]
	rest := address[len(scheme):]
	switch {
	case strings.HasPrefix(rest, "::"):
		return URL{Protocol: scheme, Helper: true}
	case strings.HasPrefix(rest, "://") && scheme != "":
		return parseSchemeURL(scheme, rest[len("://"):])
	}
	host, _, colon := strings.Cut(address, ":")
	if !colon || strings.Contains(host, "/") || filepath.VolumeName(address) != "" {
		return URL{Protocol: "file", Path: address}
	}
	return URL{Protocol: "ssh", Host: withoutUser(host), HostEnds: true}
}

const schemeCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-."

func parseSchemeURL(scheme, rest string) URL {
	authority, path, ends := strings.Cut(rest, "/")
	switch scheme {
	case "file":
		if filepath.VolumeName(rest) != "" {
			path = rest
		} else if filepath.VolumeName(path) == "" {
			path = "/" + path
		}
		if decoded, err := url.PathUnescape(path); err == nil {
			path = decoded
		}
		return URL{Protocol: scheme, Path: path}
	case "git+ssh", "ssh+git":
		scheme = "ssh"
	case "https", "http", "ssh", "git":
	default:
		return URL{Protocol: scheme, Helper: true}
	}
	if end := strings.IndexAny(authority, `?#\`); end >= 0 {
		authority = authority[:end]
	}
	return URL{Protocol: scheme, Host: withoutUser(authority), HostEnds: ends}
}

func withoutUser(authority string) string {
	return strings.ToLower(authority[strings.LastIndexByte(authority, '@')+1:])
}

// RemoteURLs returns the addresses that git would contact for a remote's name
// or a URL, after the insteadOf rules.
func (c Config) RemoteURLs(remote string, push bool) []string {
	urls, rules := c.urlList(remote, "url"), []string{"url.*.insteadof"}
	if len(urls) == 0 {
		urls = []string{remote}
	}
	if push {
		if explicit := c.urlList(remote, "pushurl"); len(explicit) > 0 {
			urls = explicit
		} else {
			rules = []string{"url.*.pushinsteadof", "url.*.insteadof"}
		}
	}
	for i, address := range urls {
		urls[i] = c.rewrite(address, rules)
	}
	return urls
}

// urlList keeps the values before an empty one. A recent git drops them and
// an older one does not, so all of them may be contacted.
func (c Config) urlList(remote, name string) []string {
	var urls []string
	for _, entry := range c.All(Key("remote." + remote + "." + name)) {
		if entry.Value != "" {
			urls = append(urls, entry.Value)
		}
	}
	return urls
}

// rewrite applies the longest match of the first kind of rule that has one.
func (c Config) rewrite(address string, rules []string) string {
	for _, pattern := range rules {
		var best *Entry
		for _, entry := range c.Matching(pattern) {
			if strings.HasPrefix(address, entry.Value) && (best == nil || len(entry.Value) > len(best.Value)) {
				best = &entry
			}
		}
		if best != nil {
			return best.Key.Subsection() + address[len(best.Value):]
		}
	}
	return address
}
