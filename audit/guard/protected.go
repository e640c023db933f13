package guard

import (
	"cmp"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"shellgate/audit/guard/shell"
	"shellgate/internal/config"
	"shellgate/internal/redact"
)

// A row protects a file, or a folder with all that is in it.
type row struct {
	path   string
	routes []route // as it is spelled, and where its links lead
	kind   rowKind
	user   config.ProtectedPath
}

type rowKind int

const (
	credentialStore rowKind = iota
	sshFolder
	gitConfig  // global: writing asks, and reading if it holds a secret
	toolConfig // asks only if it holds a secret
	ownFile    // shellgate's own, or a host's wiring to it: only writing asks
	userRow
)

func (j *judge) protectedRows() []row {
	if j.rows != nil {
		return j.rows
	}
	add := func(kind rowKind, dir, names string) {
		for name := range strings.FieldsSeq(names) {
			j.rows = append(j.rows, j.newRow(kind, path.Join(dir, name)))
		}
	}
	home := j.system.Home
	folder := func(variable, otherwise string) string {
		if dir := j.Machine.Env.Get(variable); dir != "" {
			return j.place(j.Machine.NativePath(dir))
		}
		return home + otherwise
	}
	configHome := folder("XDG_CONFIG_HOME", "/.config")
	add(credentialStore, home, ".git-credentials .netrc _netrc .authinfo .authinfo.gpg .aws/credentials .pypirc .pgpass "+
		".cargo/credentials.toml .gnupg/private-keys-v1.d .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json")
	add(credentialStore, configHome, "git/credentials gh/hosts.yml")
	if j.system.Windows {
		j.rows = append(j.rows, j.newRow(credentialStore, folder("APPDATA", "/AppData/Roaming")+"/GitHub CLI/hosts.yml"))
	}
	add(sshFolder, home, ".ssh")
	add(gitConfig, folder("GIT_CONFIG_GLOBAL", "/.gitconfig"), ".")
	add(gitConfig, configHome, "git/config")
	add(toolConfig, home, ".npmrc .docker/config.json .kube/config")
	add(ownFile, folder("CLAUDE_CONFIG_DIR", "/.claude"), "settings.json .claude.json")
	add(ownFile, home, ".claude.json")
	add(ownFile, folder("CODEX_HOME", "/.codex"), "hooks.json config.toml")
	add(ownFile, folder("GEMINI_CLI_HOME", ""), ".gemini/settings.json")
	add(ownFile, folder("DSH_HOME", "/.dsh"), "cordis.patch.yml shellgate.mjs profiles/*/cordis.patch.yml")
	for _, own := range [...]string{j.Settings.Paths.Settings, j.Settings.Paths.Data, j.Settings.Paths.Cache} {
		add(ownFile, j.place(own), ".")
	}
	project := j.Machine
	project.Dir = cmp.Or(project.Workspace, project.Dir)
	for _, user := range j.Settings.Guard.ProtectedPaths {
		r := j.newRow(userRow, j.place(project.NativePath(user.Path)))
		r.user = user
		j.rows = append(j.rows, r)
	}
	return j.rows
}

func (j *judge) newRow(kind rowKind, path string) row {
	return row{path: path, kind: kind, routes: j.routes(path, j.follow(path))}
}

func (j *judge) routes(spelled, target string) []route {
	if target == spelled {
		return []route{j.route(spelled)}
	}
	return []route{j.route(spelled), j.route(target)}
}

// A hit is a row that a use of a file reaches.
type hit struct {
	*row
	named bool // the use names the row or a file in it, not a folder above it
}

// protectedPaths judges one use of a file.
func (j *judge) protectedPaths(use shell.FileUse) {
	if strings.HasPrefix(use.Path, "/dev/") || !shell.Known(use.Path[:min(len(use.Path), len(shell.Unknown))]) {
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
		// The user's own row for a place replaces wider and built-in ones.
		if h.kind == ownFile || !slices.ContainsFunc(hits, func(other hit) bool {
			return other.row != h.row && other.kind == userRow && other.named && other.routes[0].within(h.routes[0]) &&
				(h.kind != userRow || other.routes[0].below(h.routes[0]))
		}) {
			j.protect(h, use)
		}
	}
}

func reach(r *row, routes []route, tree bool) (hit, bool) {
	for _, used := range routes {
		for _, protected := range r.routes {
			if depth := slices.Index(used, "**"); depth >= 0 && depth < len(protected) {
				if used[:depth].overlaps(protected) && r.answersTo(used.last()) && r.exists() {
					return hit{row: r}, true
				}
			} else if !used.overlaps(protected) {
				continue
			} else if len(used) < len(protected) {
				if tree && r.exists() {
					return hit{row: r}, true
				}
			} else if r.kind != sshFolder || len(used) == len(protected) && tree || len(used) > len(protected) && mayBePrivateKey(used.last()) {
				return hit{row: r, named: true}, !hasWildcard(strings.Join(used[:len(protected)], "/")) || r.exists()
			}
		}
	}
	return hit{}, false
}

func (r *row) exists() bool { return shell.Exists(r.path) || len(expand(r.path)) > 0 }

// answersTo reports whether a search for names that match pattern finds the row.
func (r *row) answersTo(pattern string) bool {
	if r.kind == sshFolder && (strings.HasPrefix(pattern, "id_") && mayBePrivateKey(pattern)) {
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
		if reads && holdsSecret(h.path) {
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

// controlFiles judges writes to the files that, in any project, make git run
// programs or wire a host to shellgate.
func (j *judge) controlFiles(use shell.FileUse, routes []route) {
	for _, r := range routes {
		for i, element := range r {
			switch rest := r[i+1:]; {
			case element == ".git" && isGitControl(rest, use):
				j.object(Ask, RuleGitControl, "changing %s can make git run programs; "+
					"use git config for an ordinary setting, or ask the user to confirm it", shown(use.Path))
			case len(rest) == 1 && isWiring(element, rest[0]):
				j.ownSettings("changing " + shown(use.Path))
			}
		}
	}
}

// isGitControl reports whether a route inside a .git folder leads to config or hooks.
func isGitControl(r route, use shell.FileUse) bool {
	if len(r) == 0 || use.Op == shell.Delete && selectsAll(r[0]) {
		return false
	}
	if r[0] == "modules" || r[0] == "worktrees" {
		return slices.Contains(r, "hooks") || slices.Contains([]string{"config", "config.worktree", "commondir"}, r.last())
	}
	return slices.ContainsFunc([]string{"config", "config.worktree", "commondir", "hooks"}, func(name string) bool { return mayName(r[0], name) })
}

func isWiring(folder, file string) bool {
	switch folder {
	case ".claude":
		return mayName(file, "settings.json") || mayName(file, "settings.local.json")
	case ".codex":
		return mayName(file, "hooks.json") || mayName(file, "config.toml")
	case ".gemini":
		return mayName(file, "settings.json")
	}
	return false
}
