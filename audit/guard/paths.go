package guard

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"shellgate/audit/guard/shell"
	"shellgate/internal/config"
)

// A route is a resolved path split into its elements, in lower case where case
// does not matter. The first is the drive, or empty.
type route []string

func (j *judge) route(resolved string) route {
	if j.system.FoldsCase {
		resolved = strings.ToLower(resolved)
	}
	return strings.Split(strings.TrimSuffix(resolved, "/"), "/")
}

// realRoute is the route of a path with its symbolic links followed.
func (j *judge) realRoute(resolved string) route { return j.route(j.follow(resolved)) }

// within reports whether r certainly is dir or lies below it.
func (r route) within(dir route) bool {
	if len(dir) == 0 || len(r) < len(dir) || !shell.Known(dir[0]) {
		return false
	}
	for i, element := range dir {
		if r[i] != element {
			return false
		}
	}
	return true
}

// below reports whether r certainly lies below dir.
func (r route) below(dir route) bool { return len(r) > len(dir) && r.within(dir) }

// overlaps reports whether, through wildcards, one route can lead to the other or past it.
func (r route) overlaps(other route) bool {
	for i := range min(len(r), len(other)) {
		if !mayName(r[i], other[i]) && !mayName(other[i], r[i]) {
			return false
		}
	}
	return true
}

// mayName reports whether an element with wildcards can stand for name. As in
// a shell, a wildcard does not stand for a leading dot.
func mayName(pattern, name string) bool {
	if pattern == name {
		return true
	}
	if !hasWildcard(pattern) || name == "" || name[0] == '.' && pattern[0] != '.' {
		return false
	}
	matched, err := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return matched && err == nil
}

func hasWildcard(text string) bool { return strings.ContainsAny(text, "*?[") }

func (r route) last() string { return r[len(r)-1] }

// links remembers where each path that was looked up really leads.
type links map[string]string

// follow resolves the symbolic links and junctions in a path, as far as it exists.
func (j *judge) follow(resolved string) string {
	const maxLinks = 32
	return j.followAtMost(resolved, maxLinks)
}

func (j *judge) followAtMost(resolved string, hops int) string {
	const maxPath, maxRemembered = 4096, 1 << 16
	cut := strings.LastIndexByte(resolved, '/')
	if cut < 0 || cut == len(resolved)-1 || hops == 0 || len(resolved) > maxPath || strings.HasPrefix(resolved, "//") {
		return resolved
	}
	if target, ok := j.links[resolved]; ok {
		return target
	}
	parent := strings.TrimSuffix(j.followAtMost(resolved[:cut], hops), "/")
	target := parent + resolved[cut:]
	if shell.Local(target) {
		if link, err := os.Readlink(target); err == nil {
			target = j.followAtMost(j.system.Resolve(config.Bash, parent+"/", link), hops-1)
		} else if j.system.Windows && strings.Contains(resolved[cut:], "~") { // a short name, such as PROGRA~1
			if long, err := filepath.EvalSymlinks(target); err == nil {
				target = j.place(long)
			}
		}
	}
	if len(j.links) < maxRemembered {
		j.links[resolved] = target
	}
	return target
}

// followParent is follow for an operation on a link itself.
func (j *judge) followParent(resolved string) string {
	cut := strings.LastIndexByte(resolved, '/')
	if cut <= 0 || j.system.Windows && strings.Contains(resolved[cut:], "~") {
		return j.follow(resolved)
	}
	return strings.TrimSuffix(j.follow(resolved[:cut]), "/") + resolved[cut:]
}

// target returns the path that a use really affects.
func (j *judge) target(use shell.FileUse) string {
	if use.Op == shell.Delete && !use.Through {
		return j.followParent(use.Path)
	}
	return j.follow(use.Path)
}
