package discover

import (
	"strings"
)

// NativePath turns any usual spelling of a path into the machine's own,
// resolved against its working directory. It understands surrounding quotes,
// ~, a leading $NAME, ${NAME}, $env:NAME or %NAME%, and on Windows forward
// slashes, /c/..., /cygdrive/c/..., /mnt/c/..., /tmp and the \\?\ prefix.
func (m Machine) NativePath(spelling string) string {
	p := m.expandStart(unquote(spelling))
	if m.Windows() {
		p = m.fromPOSIX(strings.ReplaceAll(p, `\`, "/"))
	}
	if m.IsAbs(p) {
		return m.Clean(p)
	}
	if strings.HasPrefix(p, "/") { // on Windows: from the top of the current drive
		return m.Clean(windowsVolume(strings.ReplaceAll(m.Dir, `\`, "/")) + p)
	}
	if m.Windows() && windowsVolume(p) != "" {
		return m.Clean(p)
	}
	return m.Join(m.Dir, p)
}

// LiteralPath spells a clean, absolute path so that Windows reads no device into its names.
func (m Machine) LiteralPath(p string) string {
	const literal = `\\?\`
	if !m.Windows() || strings.HasPrefix(p, literal) {
		return p
	}
	if share, isShare := strings.CutPrefix(p, `\\`); isShare {
		return literal + `UNC\` + share
	}
	return literal + p
}

func unquote(p string) string {
	if last := len(p) - 1; last > 0 && p[0] == p[last] && (p[0] == '"' || p[0] == '\'') {
		return p[1:last]
	}
	return p
}

// expandStart replaces a first element that stands for a folder.
func (m Machine) expandStart(p string) string {
	end := strings.IndexAny(p, "/"+m.separator())
	if end < 0 {
		end = len(p)
	}
	var folder string
	switch first := p[:end]; {
	case first == "~":
		folder = m.Home()
	case len(first) > 2 && first[0] == '%' && first[end-1] == '%':
		folder = m.folderVariable(first[1 : end-1])
	case strings.HasPrefix(strings.ToLower(first), "$env:"):
		folder = m.folderVariable(first[len("$env:"):])
	case strings.HasPrefix(first, "$"):
		folder = m.folderVariable(strings.Trim(first[1:], "{}"))
	}
	if folder == "" {
		return p
	}
	return folder + p[end:]
}

func (m Machine) folderVariable(name string) string {
	value := m.Env.Get(name)
	switch {
	case name == "PWD":
		return m.Dir
	case value == "" && name == "HOME":
		return m.Home()
	}
	return value
}

// fromPOSIX undoes the mounts of MSYS, Cygwin and WSL in a slashed path.
func (m Machine) fromPOSIX(p string) string {
	if rest, ok := strings.CutPrefix(p, "//?/"); ok {
		if len(rest) > 4 && strings.EqualFold(rest[:4], "UNC/") {
			return "//" + rest[4:]
		}
		return rest
	}
	if p == "/tmp" || strings.HasPrefix(p, "/tmp/") {
		return m.Temp() + p[len("/tmp"):]
	}
	for _, mount := range []string{"/cygdrive/", "/mnt/", "/"} {
		rest, ok := strings.CutPrefix(p, mount)
		drive, below, _ := strings.Cut(rest, "/")
		if drive = strings.TrimSuffix(drive, ":"); ok && len(drive) == 1 && isLetter(drive[0]) {
			return strings.ToUpper(drive) + ":/" + below
		}
	}
	return p
}
