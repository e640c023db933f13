package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Repository is what was read from one repository, and what was found in it.
type Repository struct {
	Layout
	Relation Relation
	Config   Config // every scope
	Hooks    []Hook
	Findings []Finding // trusted or not, and unknown keys too

	named       bool   // by --git-dir, not found from a folder
	home        string // what ~ stands for
	prefix      string // what %(prefix) stands for
	userConfigs []string
}

// snapshot is the part of a Repository that is cached.
type snapshot struct {
	Config Config
	Hooks  []Hook
}

func (s *snapshot) code(c *codec) {
	codeList(c, (*[]Entry)(&s.Config), (*Entry).code)
	codeList(c, &s.Hooks, (*Hook).code)
}

const (
	maxEntries = 100_000
	// maxLinkedEntries bounds the entries that are judged by looking others up.
	maxLinkedEntries = 2000
)

var errNotRepository = errors.New("git does not take it for a repository")

// load reads a repository, or for a zero layout the user's config alone.
func (s *Survey) load(ctx context.Context, layout Layout, named bool) (*Repository, error) {
	repo := &Repository{Layout: layout, named: named, prefix: filepath.Dir(filepath.Dir(s.Git))}
	if repo.home = s.Env.Get("HOME"); repo.home == "" {
		repo.home = s.auditor.launcher.Machine.Home()
	}
	repo.userConfigs = s.userConfigs(repo)

	file := s.cacheFile("config", layout.GitDir, layout.CommonDir, layout.WorkTree, fmt.Sprint(named, s.request.WorkTree != ""))
	if cached, found := s.auditor.configs.get(file, s.ttl); found {
		repo.Config, repo.Hooks = cached.Config, cached.Hooks
		s.settleWorkTree(repo)
		return repo, nil
	}
	s.cached = false
	started := time.Now()
	inputs, err := s.read(ctx, repo)
	if err != nil {
		return nil, err
	}
	if s.ttl > 0 {
		// A token stays where the user put it: it is never copied to another file.
		onDisk := !s.request.memoryOnly && !repo.Config.HasSecret()
		s.auditor.configs.put(file, snapshot{repo.Config, repo.Hooks}, inputs, started, onDisk)
	}
	return repo, nil
}

func (s *Survey) cacheFile(subject ...string) string {
	subject = append(subject, s.Git)
	for _, name := range configVariables {
		value, set := s.Env.Lookup(name)
		if set {
			subject = append(subject, name, value)
		}
	}
	return filepath.Join(s.auditor.launcher.Settings.Paths.Cache, "audit", digest(subject...)[:32]+".cache")
}

// userConfigs returns the files that git may read the user's and the system's config from.
func (s *Survey) userConfigs(repo *Repository) []string {
	paths := []string{
		s.Env.Get("GIT_CONFIG_GLOBAL"),
		s.Env.Get("GIT_CONFIG_SYSTEM"),
		filepath.Join(repo.home, ".gitconfig"),
		filepath.Join(repo.home, ".config", "git", "config"),
		filepath.Join(s.Env.Get("XDG_CONFIG_HOME"), "git", "config"),
		filepath.Join(repo.prefix, "etc", "gitconfig"),
		filepath.Join(filepath.Dir(repo.prefix), "etc", "gitconfig"),
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) || IsNullDevice(path) })
	for i, path := range paths {
		paths[i] = filepath.Clean(path)
	}
	return paths
}

// read fills in the config and the hooks, and returns every path that they depend on.
func (s *Survey) read(ctx context.Context, repo *Repository) (inputs []string, err error) {
	if repo.Config, err = s.listConfig(ctx, repo); err != nil {
		return nil, err
	}
	inputs = append([]string{s.Git}, repo.userConfigs...)
	if repo.GitDir != "" {
		s.settleWorkTree(repo)
		if err := s.readDormantIncludes(ctx, repo); err != nil {
			return nil, err
		}
		lfsConfig := filepath.Join(repo.Root(), ".lfsconfig")
		if err := s.readLFSConfig(ctx, repo, lfsConfig); err != nil {
			return nil, err
		}
		if repo.Config.count("remote.*.* url.*.* hook.*.* lfs.* includeif.*.path core.hookspath") > maxLinkedEntries {
			return nil, fmt.Errorf("the config of %s has more than %d entries for remotes, hooks and includes, too many to audit", repo.Root(), maxLinkedEntries)
		}
		for _, dir := range repo.hookDirs() {
			hooks, paths, err := readHooks(dir)
			if err != nil {
				return nil, err
			}
			repo.Hooks, inputs = append(repo.Hooks, hooks...), append(inputs, paths...)
		}
		inputs = append(append(inputs, lfsConfig), repo.ownConfigs()...)
		inputs = append(inputs, filepath.Join(repo.GitDir, "HEAD"))
	}
	for _, entry := range repo.Config {
		inputs = append(inputs, entry.Origin)
		if entry.Key.Matches(includeKeys) {
			inputs = append(inputs, repo.includeTarget(entry))
		}
		if strings.HasPrefix(string(entry.Key), "includeif.onbranch:") && repo.GitDir != "" {
			inputs = append(inputs, filepath.Join(repo.GitDir, "reftable", "tables.list")) // holds HEAD in that format
		}
	}
	return slices.DeleteFunc(inputs, func(path string) bool { return path == "" }), nil
}

// listConfig asks git. It fences git in, so that git either opens the
// repository that was found here or none, and checks which of the two it did:
// git leaves out the config of a repository that it distrusts, and says nothing.
func (s *Survey) listConfig(ctx context.Context, repo *Repository) (Config, error) {
	dir, flags := repo.Root(), []string(nil)
	switch {
	case repo.GitDir == "":
		dir, flags = filepath.Dir(s.Git), []string{"--git-dir=" + os.DevNull}
	case repo.named:
		flags = repo.explicitFlags()
	}
	env := s.Env.With("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	listing, err := s.run(ctx, dir, env, nil, append(flags, "config", "--list", "--show-scope", "--show-origin", "-z"))
	if err != nil {
		return nil, err
	}
	config, err := parseListing(listing, dir)
	if err != nil || repo.GitDir == "" {
		return config, err
	}
	fenced := !strings.ContainsRune(dir, os.PathListSeparator)
	if own := slices.IndexFunc(config, func(e Entry) bool { return e.Scope == ScopeLocal }); fenced && own >= 0 &&
		config[own].Origin == filepath.Join(repo.CommonDir, "config") {
		return config, nil
	}
	opened, err := s.run(ctx, dir, env, nil, append(flags, "rev-parse", "--absolute-git-dir"))
	if exit, ok := errors.AsType[*ExitError](err); ok && strings.Contains(exit.Stderr, "not a git repository") {
		return nil, fmt.Errorf("%s: %w", dir, errNotRepository)
	} else if err != nil {
		return nil, err
	}
	if opened = strings.TrimSuffix(opened, "\n"); opened == "" || Resolve(dir, opened) != repo.GitDir {
		return nil, fmt.Errorf("git opens %q and not %s; mend or remove the latter", opened, repo.GitDir)
	}
	return config, nil
}

// settleWorkTree applies the two keys that move the work tree.
func (s *Survey) settleWorkTree(repo *Repository) {
	format := repo.format()
	if s.request.WorkTree != "" || repo.GitDir != repo.CommonDir && !format.True("extensions.worktreeconfig") {
		return
	}
	if entry, set := format.Last("core.worktree"); set {
		tree := Resolve(repo.GitDir, entry.Value)
		if owner, found, _ := layoutAt(tree); found && owner.CommonDir == repo.CommonDir { // otherwise it is a finding
			repo.WorkTree = tree
		}
	} else if repo.named && format.True("core.bare") {
		repo.WorkTree = ""
	}
}

// format returns the entries that git lays a repository out by. It follows no include for them.
func (r *Repository) format() Config {
	own := r.ownConfigs()
	return r.Config.where(func(e Entry) bool {
		return e.Scope == ScopeLocal && e.Origin == own[0] || e.Scope == ScopeWorktree && e.Origin == own[1]
	})
}
