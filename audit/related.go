package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Relation says how git gets from the main repository to another. As a set it
// says how far a survey reaches.
type Relation uint8

// The relations. The main repository has none.
const (
	Gitlink  Relation = 1 << iota // a submodule that is checked out, whether .gitmodules names it or not
	Module                        // a submodule that is kept in the git directory, but not checked out
	Worktree                      // another worktree of the same repository
	Embedded                      // a bare repository among the tracked files
	Remote                        // a remote on this machine
	Stray                         // a repository in the work tree that the index does not name, though another commit may

	// Everything is what an audit covers. A stray repository has an audit of its own.
	Everything = Gitlink | Module | Worktree | Embedded | Remote
)

const maxRelated = 2000

// Extend adds the repositories that stand in one of the given relations.
func (s *Survey) Extend(ctx context.Context, reach Relation) error {
	if s.Main.GitDir == "" {
		return nil
	}
	if reach&Worktree != 0 {
		if err := s.addWorktrees(ctx); err != nil {
			return err
		}
	}
	// Gitlinks go first, so that a module which is checked out is seen with its work tree.
	if err := s.descend(ctx, reach&(Gitlink|Embedded), s.addNested); err != nil {
		return err
	}
	if err := s.descend(ctx, reach&Module, s.addModules); err != nil {
		return err
	}
	if reach&Stray != 0 && s.Main.WorkTree != "" {
		if err := s.addStrays(ctx); err != nil {
			return err
		}
	}
	if reach&Remote == 0 {
		return nil
	}
	remotes := s.Main.Config.Matching("remote.*.* url.*.*")
	for _, remote := range remotes.Remotes() {
		for _, address := range remotes.RemoteURLs(remote, true) {
			if _, err := s.AddRemote(ctx, s.Main, address); err != nil {
				return err
			}
		}
	}
	return nil
}

// descend calls add for each repository, those that add itself brings in too.
func (s *Survey) descend(ctx context.Context, reach Relation, add func(context.Context, *Repository, Relation) error) error {
	for i := -1; reach != 0 && i < len(s.Related); i++ {
		repo := s.Main
		if i >= 0 {
			repo = s.Related[i]
		}
		if repo.Relation&(Remote|Embedded) != 0 {
			continue
		}
		if err := add(ctx, repo, reach); err != nil {
			return err
		}
	}
	return nil
}

func (s *Survey) addNested(ctx context.Context, repo *Repository, reach Relation) error {
	if repo.WorkTree == "" {
		return nil
	}
	list, err := s.nestedIn(ctx, repo)
	if err != nil {
		return err
	}
	if list.Escape != "" {
		return fmt.Errorf("the index of %s names %q, which is outside the work tree; delete the index, and rebuild it with `git reset`", repo.WorkTree, list.Escape)
	}
	if reach&Gitlink != 0 {
		if err := s.addFolders(ctx, repo.WorkTree, list.Gitlinks, Gitlink); err != nil {
			return err
		}
	}
	if reach&Embedded != 0 {
		return s.addFolders(ctx, repo.WorkTree, list.Bare, Embedded)
	}
	return nil
}

func (s *Survey) addStrays(ctx context.Context) error {
	var folders []string
	// What cannot be opened here, git cannot enter either.
	findRepositories(ctx, s.Main.WorkTree, func(dir string, err error) {
		if err == nil {
			folders = append(folders, dir)
		}
	})
	if err := s.addFolders(ctx, s.Main.WorkTree, folders, Stray); err != nil {
		return err
	}
	return ctx.Err()
}

// addFolders adds those of the folders that are repositories.
func (s *Survey) addFolders(ctx context.Context, base string, folders []string, relation Relation) error {
	for _, folder := range folders {
		layout, found, err := layoutAt(Resolve(base, folder))
		if found && err == nil {
			_, err = s.add(ctx, layout, relation)
		}
		if err != nil && !errors.Is(err, errNotRepository) {
			return err
		}
	}
	return nil
}

func (s *Survey) addModules(ctx context.Context, repo *Repository, _ Relation) error {
	// A submodule's name may have slashes in it.
	for pending := []string{filepath.Join(repo.GitDir, "modules")}; len(pending) > 0; pending = pending[1:] {
		layout, found, err := layoutOfGitDir(RealPath(pending[0]))
		if found && err == nil {
			_, err = s.add(ctx, layout, Module)
		}
		if err != nil && !errors.Is(err, errNotRepository) {
			return err
		}
		if found {
			continue
		}
		entries, err := readDir(pending[0])
		if err != nil {
			return err
		}
		for _, entry := range entries {
			pending = append(pending, filepath.Join(pending[0], entry.Name()))
		}
		if len(pending) > maxRelated {
			return s.tooManyRelated()
		}
	}
	return nil
}

func (s *Survey) addWorktrees(ctx context.Context) error {
	common := s.Main.CommonDir
	var trees []string
	if s.Main.GitDir != common {
		trees = append(trees, strings.TrimSuffix(common, string(filepath.Separator)+".git"))
	}
	entries, err := readDir(filepath.Join(common, "worktrees"))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		gitDir := filepath.Join(common, "worktrees", entry.Name())
		pointer, err := readPointer(filepath.Join(gitDir, "gitdir"))
		if absent(err) {
			continue
		} else if err != nil {
			return err
		}
		// Git does not enter a worktree that has been moved, and no longer points back.
		tree := filepath.Dir(resolve(gitDir, pointer))
		if _, found, err := layoutAt(tree); found && err == nil {
			trees = append(trees, tree)
		}
	}
	return s.addFolders(ctx, common, trees, Worktree)
}

// AddRemote audits the repositories that an address of from may mean, if it is
// a local one. Git tries several suffixes.
func (s *Survey) AddRemote(ctx context.Context, from *Repository, address string) ([]*Repository, error) {
	var added []*Repository
	for _, path := range s.LocalPaths(from, address) {
		layout, found, err := layoutAt(path)
		if info, statErr := os.Stat(path); statErr == nil && info.Mode().IsRegular() {
			layout, err = layoutOfGitFile(path)
			found, err = err == nil, nil // otherwise a bundle, which has no config
		}
		if err != nil {
			return nil, err
		}
		if found {
			repo, err := s.add(ctx, layout, Remote)
			if err != nil {
				return nil, err
			}
			added = append(added, repo)
		}
	}
	return added, nil
}

// LocalPaths returns the paths that git tries for an address, or nil if it is not local.
func (s *Survey) LocalPaths(from *Repository, address string) []string {
	url := ParseURL(address)
	if url.Protocol != "file" || url.Helper {
		return nil
	}
	base := from.WorkTree
	if base == "" || from == s.Main && !Within(s.Dir, base) {
		base = s.Dir
	}
	path := strings.TrimRight(from.expandHome(url.Path), "/")
	return unique([]string{Resolve(base, path), Resolve(base, path+".git")})
}

func (s *Survey) add(ctx context.Context, layout Layout, relation Relation) (*Repository, error) {
	all := s.Repositories()
	if at := slices.IndexFunc(all, func(r *Repository) bool {
		return r.GitDir == layout.GitDir && (relation != Gitlink || r.WorkTree == layout.WorkTree) && (relation == Remote || r.Relation != Remote)
	}); at >= 0 {
		return all[at], nil
	}
	if len(s.Related) >= maxRelated {
		return nil, s.tooManyRelated()
	}
	// Git enters a submodule by naming its git directory, and so checks less than it would on finding it.
	repo, err := s.load(ctx, layout, relation == Module || relation&(Gitlink|Stray) != 0 && layout.WorkTree != "")
	if err != nil {
		return nil, err
	}
	repo.Relation = relation
	s.Related = append(s.Related, repo)
	return repo, s.judge(ctx, repo)
}

func (s *Survey) tooManyRelated() error {
	return fmt.Errorf("%s leads to more than %d other repositories, too many to audit", s.Main.Root(), maxRelated)
}

// Remotes returns the names of the configured remotes.
func (c Config) Remotes() []string {
	var names []string
	for _, entry := range c.Matching("remote.*.url remote.*.pushurl") {
		names = append(names, entry.Key.Subsection())
	}
	return unique(names)
}
