package guard

import (
	"cmp"
	"path"
	"strings"

	"shellgate/internal/config"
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
