package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const maxIncludes = 100

const includeKeys = "include.path includeif.*.path"

// readDormantIncludes adds the files that git skipped because their condition
// is false: one command can make it true, by switching branch.
func (s *Survey) readDormantIncludes(ctx context.Context, repo *Repository) error {
	seen := map[string]bool{}
	for _, entry := range repo.Config {
		seen[entry.Origin] = true
	}
	for i, read := 0, 0; i < len(repo.Config); i++ {
		entry := repo.Config[i]
		if !entry.Key.Matches(includeKeys) {
			continue
		}
		target := repo.includeTarget(entry)
		if seen[target] || !repo.controls(entry) && !repo.controls(Entry{Origin: target}) {
			continue
		}
		seen[target] = true
		if read++; read > maxIncludes {
			return fmt.Errorf("%s has more than %d includes, too many to audit", repo.Root(), maxIncludes)
		}
		included, err := s.listFile(ctx, target)
		if err != nil {
			return fmt.Errorf("reading the include in %s: %w", entry.Origin, err)
		}
		for _, dormant := range included {
			dormant.Scope, dormant.Dormant = entry.Scope, true
			repo.Config = append(repo.Config, dormant)
		}
	}
	return nil
}

func (s *Survey) listFile(ctx context.Context, path string) (Config, error) {
	info, err := os.Stat(path)
	switch {
	case absent(err) || IsNullDevice(path):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file; remove it, or the include that names it", path)
	}
	dir := filepath.Dir(s.Git)
	listing, err := s.run(ctx, dir, s.Env, nil,
		[]string{"--git-dir=" + os.DevNull, "config", "--file", path, "--no-includes", "--list", "--show-scope", "--show-origin", "-z"})
	if err != nil {
		return nil, err
	}
	return parseListing(listing, dir)
}

func (r *Repository) includeTarget(include Entry) string {
	return resolve(filepath.Dir(include.Origin), r.expandHome(include.Value))
}

// readLFSConfig adds the addresses that git-lfs takes from a tracked file.
func (s *Survey) readLFSConfig(ctx context.Context, repo *Repository, path string) error {
	entries, err := s.listFile(ctx, path)
	if _, malformed := errors.AsType[*ExitError](err); malformed {
		return nil // git-lfs rejects it too, and a merge conflict in it must not stop git
	}
	for _, entry := range entries.Matching(lfsURLKeys) {
		entry.Scope = ScopeLocal
		repo.Config = append(repo.Config, entry)
	}
	return err
}
