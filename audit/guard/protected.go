package guard

import (
	"errors"
	"os"
	"slices"
	"strings"

	"shellgate/audit/guard/shell"
	"shellgate/internal/redact"
)

// A hit is a row that a use of a file reaches.
type hit struct {
	*row
	named bool // the use names the row or a file in it, not a folder above it
}

// protectedPaths judges one use of a file.
func (j *judge) protectedPaths(use shell.FileUse) {
	if strings.HasPrefix(use.Path, "/dev/") || use.Path == shell.Unknown {
		return
	}
	routes := j.routes(use.Path, j.target(use))
	if use.Op != shell.Read {
		j.controlFiles(use, routes)
	}
	var hits []hit
	rows := j.protectedRows()
	for i := range rows {
		if h, ok := reach(&rows[i], routes, use.Tree); ok {
			hits = append(hits, h)
		}
	}
	for _, h := range hits {
		if use.Op == shell.Delete && !h.named && h.kind != userRow && j.decision.Verdict != Allow {
			continue // the delete of the folder above it is the objection
		}
		if !slices.ContainsFunc(hits, func(other hit) bool { return other.replaces(h) }) {
			j.protect(h, use)
		}
	}
}

// replaces reports whether h is the user's own row for a place, which decides
// instead of a wider row or a built-in one.
func (h hit) replaces(other hit) bool {
	if h.kind != userRow || !h.named || other.kind == ownFile {
		return false
	}
	if other.kind == userRow {
		return h.routes[0].below(other.routes[0])
	}
	return h.routes[0].within(other.routes[0])
}

func reach(r *row, routes []route, tree bool) (hit, bool) {
	for _, used := range routes {
		for _, protected := range r.routes {
			if named, ok := r.reachedBy(used, protected, tree); ok {
				return hit{r, named}, true
			}
		}
	}
	return hit{}, false
}

// reachedBy reports whether a use reaches the row. A wildcard, or a folder
// above the row, reaches it only if it exists.
func (r *row) reachedBy(used, protected route, tree bool) (named, ok bool) {
	switch depth := slices.Index(used, "**"); {
	case depth >= 0 && depth < len(protected):
		return false, used[:depth].overlaps(protected) && r.answersTo(used.last()) && r.exists()
	case !used.overlaps(protected):
		return false, false
	case len(used) < len(protected):
		return false, tree && r.exists()
	case r.kind == sshFolder && len(used) == len(protected) && !tree:
		return false, false
	case r.kind == sshFolder && !mayBePrivateKey(used.last()):
		return false, false
	}
	return true, !slices.ContainsFunc(used[:len(protected)], hasWildcard) || r.exists()
}

func (r *row) exists() bool { return shell.Exists(r.path) || len(shell.Expand(r.path)) > 0 }

// answersTo reports whether a search for names that match pattern finds the row.
func (r *row) answersTo(pattern string) bool {
	if r.kind == sshFolder && strings.HasPrefix(pattern, "id_") && mayBePrivateKey(pattern) {
		return true
	}
	return selectsAll(pattern) || mayName(pattern, r.routes[0].last())
}

func mayBePrivateKey(name string) bool {
	return !strings.HasSuffix(name, ".pub") && name != "config" &&
		!strings.HasPrefix(name, "known_hosts") && !strings.HasPrefix(name, "authorized_keys") && name != "allowed_signers"
}

func (j *judge) protect(h hit, use shell.FileUse) {
	reads := use.Op == shell.Read
	access := "changing " + shown(use.Path)
	if reads {
		access = "reading " + shown(use.Path)
	}
	if !h.named {
		access += " reaches " + h.path + ", and so"
	}
	switch {
	case h.kind == userRow:
		const advice = "leave it alone, or ask the user to change that row"
		if h.user.Ask {
			j.object(Ask, RuleProtectedPath, "%s needs approval under the row %s of guard.protected_paths; %s", access, h.user.Path, advice)
		} else if reads && !h.user.Read || !reads && !h.user.Write {
			j.object(Deny, RuleProtectedPath, "%s is forbidden by the row %s of guard.protected_paths; %s", access, h.user.Path, advice)
		}
	case h.kind == ownFile:
		if !reads {
			j.ownSettings(access)
		}
	case h.kind == gitConfig && !reads:
		j.object(Ask, RuleProtectedPath, "%s alters git for every repository; set it for this one with git config, or for one call with git -c", access)
	case h.kind == gitConfig || h.kind == toolConfig:
		if reads && (h.kind == gitConfig || j.toolFolder() == nil) && holdsSecret(h.path) {
			j.object(Ask, RuleProtectedPath, "%s would show a secret that it holds; ask its program for the one setting that you need", access)
		}
	case !reads:
		j.object(Ask, RuleProtectedPath, "%s alters the user's credentials; ask the user to do it", access)
	case h.kind == sshFolder:
		j.object(Ask, RuleProtectedPath, "%s may show an SSH private key; hand the key to ssh with -i, or read its .pub file", access)
	default:
		j.object(Ask, RuleProtectedPath, "%s shows stored credentials; let the program that needs them read them itself", access)
	}
}

// holdsSecret reports whether a configuration file does, or cannot be shown not to.
func holdsSecret(file string) bool {
	const maxConfig = 1 << 20
	text, err := shell.ReadText(file, maxConfig)
	if err != nil {
		return !errors.Is(err, os.ErrNotExist)
	}
	return len(text) == maxConfig || redact.Secrets(text) != text ||
		strings.Contains(text, `"auth":`) || strings.Contains(text, "_auth") || strings.Contains(text, "client-key-data:")
}
