package audit

import (
	"cmp"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

func (r *Repository) ownConfigs() []string {
	return []string{filepath.Join(r.CommonDir, "config"), filepath.Join(r.GitDir, "config.worktree")}
}

// isRootConfig reports whether git reads the file without an include.
func (r *Repository) isRootConfig(path string) bool {
	return slices.Contains(r.userConfigs, path) || slices.Contains(r.ownConfigs(), path)
}

// controls reports whether the repository, not the user, wrote an entry.
// That includes a file of the repository that the user's config includes.
func (r *Repository) controls(entry Entry) bool {
	if entry.Scope == ScopeLocal || entry.Scope == ScopeWorktree {
		return true
	}
	return !slices.Contains(r.userConfigs, entry.Origin) && filepath.IsAbs(entry.Origin) && r.holds(entry.Origin)
}

// holds reports whether a file is part of the repository. A home folder that
// is kept in git is still the user's.
func (r *Repository) holds(path string) bool {
	return slices.ContainsFunc([]string{path, RealPath(path)}, func(path string) bool {
		return Within(path, r.CommonDir) || Within(path, r.WorkTree) && !Within(RealPath(r.home), r.WorkTree)
	})
}

// AttributesMayHold reports whether text is in one of the attribute files outside the
// work tree, or one of them cannot be read.
func (s *Survey) AttributesMayHold(repo *Repository, text string) bool {
	users := filepath.Join(cmp.Or(s.Env.Get("XDG_CONFIG_HOME"), filepath.Join(repo.home, ".config")), "git", "attributes")
	for _, path := range []string{filepath.Join(repo.CommonDir, "info", "attributes"), repo.Config.Value(users, "core.attributesfile")} {
		content, err := readFile(repo.path(path), maxStateFileSize)
		if err != nil && !absent(err) || strings.Contains(string(content), text) {
			return true
		}
	}
	return false
}

// path returns the real path of a file that a config value names.
func (r *Repository) path(value string) string { return Resolve(r.Root(), r.expandHome(value)) }

// expandHome expands the start of a path as git does.
func (r *Repository) expandHome(path string) string {
	if rest, found := strings.CutPrefix(path, "%(prefix)/"); found {
		return resolve(r.prefix, rest)
	}
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, rest, _ := strings.Cut(path[1:], "/")
	if name == "" {
		return r.home + "/" + rest
	}
	if account, err := user.Lookup(name); err == nil {
		return account.HomeDir + "/" + rest
	}
	return path // git fails on it
}
