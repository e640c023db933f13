package discover

import (
	"path"
	"strings"
)

// These follow path/filepath, but by the described machine's rules.

// Clean returns the shortest native spelling of p.
func (m Machine) Clean(p string) string {
	if !m.Windows() {
		return path.Clean(p)
	}
	p = strings.ReplaceAll(p, `\`, "/")
	volume := windowsVolume(p)
	rest := p[len(volume):]
	if volume != "" {
		rest = "/" + rest
	}
	return strings.ReplaceAll(volume+path.Clean(rest), "/", `\`)
}

// windowsVolume returns the "C:" or "//server/share" that a slashed path starts with.
func windowsVolume(p string) string {
	if len(p) >= 2 && p[1] == ':' && isLetter(p[0]) {
		return p[:2]
	}
	if rest, ok := strings.CutPrefix(p, "//"); ok {
		if parts := strings.SplitN(rest, "/", 3); len(parts) >= 2 && parts[0] != "" {
			return "//" + parts[0] + "/" + parts[1]
		}
	}
	return ""
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// Join joins path elements and cleans the result.
func (m Machine) Join(base string, elements ...string) string {
	if base == "" || len(elements) == 0 {
		return m.Clean(base + strings.Join(elements, "/"))
	}
	return m.Clean(strings.TrimSuffix(base, m.separator()) + "/" + strings.Join(elements, "/"))
}

// Parent returns the folder that holds p. A root is its own parent.
func (m Machine) Parent(p string) string { return m.Join(m.Clean(p), "..") }

// Base returns the last element of p.
func (m Machine) Base(p string) string {
	p = m.Clean(p)
	return p[strings.LastIndex(p, m.separator())+1:]
}

// IsAbs reports whether p means the same from every directory and drive.
func (m Machine) IsAbs(p string) bool {
	if !m.Windows() {
		return strings.HasPrefix(p, "/")
	}
	p = strings.ReplaceAll(p, `\`, "/")
	volume := windowsVolume(p)
	return len(volume) > 2 || volume != "" && strings.HasPrefix(p[2:], "/")
}

// IsRoot reports whether p is the top of a file system, drive or share.
func (m Machine) IsRoot(p string) bool { return m.IsAbs(p) && m.Parent(p) == m.Clean(p) }

// SamePath compares two paths by their text, ignoring what the system ignores.
func (m Machine) SamePath(a, b string) bool { return m.pathKey(a) == m.pathKey(b) }

// Within reports whether p is dir or lies below it, by their text.
func (m Machine) Within(p, dir string) bool {
	if dir == "" {
		return false
	}
	separator := m.separator()
	return strings.HasPrefix(m.pathKey(p)+separator, strings.TrimSuffix(m.pathKey(dir), separator)+separator)
}

func (m Machine) pathKey(p string) string {
	if m.Windows() {
		return strings.ToLower(m.Clean(p))
	}
	return m.Clean(p)
}

func (m Machine) separator() string {
	if m.Windows() {
		return `\`
	}
	return "/"
}
