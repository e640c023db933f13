package audit

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"shellgate/internal/wordlist"
)

// The findings in this file come from a git directory's working state. That
// changes all day, so no cache file holds any of it.

const maxStateFileSize = 16 << 20

func (s *Survey) stateFindings(repo *Repository) ([]Finding, error) {
	var findings []Finding
	for _, dir := range unique([]string{repo.GitDir, repo.CommonDir}) {
		state, err := s.listState(dir)
		if err != nil {
			return nil, err
		}
		for _, link := range state.links {
			if target := RealPath(link); !Within(target, repo.CommonDir) || filepath.Base(target) == "config" {
				findings = append(findings, repo.stateFinding(RuleSymlink, link, target))
			}
		}
		for _, path := range state.top {
			var found []Finding
			switch name := strings.ToLower(filepath.Base(path)); {
			case oneOf(name, "remotes", "branches"):
				found, err = repo.legacyRemotes(path)
			case oneOf(name, "rebase-merge", "sequencer") && dir == repo.GitDir:
				found, err = repo.pendingPrograms(path)
			}
			if err != nil {
				return nil, err
			}
			findings = append(findings, found...)
		}
	}
	return findings, nil
}

// stateListing is what a git directory holds, besides regular files.
type stateListing struct {
	top   []string // directly in it
	links []string // through which git might write
}

func (s *Survey) listState(gitDir string) (stateListing, error) {
	if state, found := s.auditor.states.recall(gitDir, s.ttl); found {
		return state, nil
	}
	var state stateListing
	started, dirs := time.Now(), []string{gitDir}
	for i := 0; i < len(dirs); i++ {
		entries, err := os.ReadDir(dirs[i])
		if err != nil && (i == 0 || !absent(err)) { // another git may be tidying up
			return stateListing{}, err
		}
		for _, entry := range entries {
			if entry.Type().IsRegular() {
				continue
			}
			path, name := filepath.Join(dirs[i], entry.Name()), strings.ToLower(entry.Name())
			if i == 0 {
				state.top = append(state.top, path)
			}
			switch {
			case i == 0 && name == "hooks": // judged by what is in it
			case entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // a junction is irregular
				state.links = append(state.links, path)
			case entry.IsDir() && !s.request.ReadOnly && (i > 0 || wordlist.Has("logs refs info rebase-merge rebase-apply sequencer", name)):
				dirs = append(dirs, path)
			}
		}
	}
	if s.ttl > 0 && !s.request.ReadOnly {
		s.auditor.states.put(gitDir, state, dirs, started, false)
	}
	return state, nil
}

// legacyRemotes finds remotes that are defined by a file instead of by config.
func (r *Repository) legacyRemotes(dir string) ([]Finding, error) {
	entries, err := readDir(dir)
	if err != nil {
		return nil, err
	}
	var findings []Finding
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		content, err := readFile(path, maxPointerSize)
		if err != nil {
			return nil, err
		}
		findings = append(findings, r.stateFinding(RuleLegacyRemote, path, strings.TrimSpace(string(content))))
	}
	return findings, nil
}

// pendingPrograms finds what an interrupted rebase or cherry-pick would start next.
func (r *Repository) pendingPrograms(dir string) ([]Finding, error) {
	var findings []Finding
	for _, name := range []string{"git-rebase-todo", "strategy", "opts"} {
		path := filepath.Join(dir, name)
		content, err := readFile(path, maxStateFileSize)
		if err != nil && !absent(err) {
			return nil, err
		}
		for line := range strings.Lines(string(content)) {
			if line = strings.TrimSpace(line); startsProgram(name, line) {
				findings = append(findings, r.stateFinding(RuleRebaseTodo, path, line))
			}
		}
	}
	return findings, nil
}

func startsProgram(file, line string) bool {
	switch file {
	case "strategy":
		return line != "" && !BuiltinStrategy(line)
	case "opts":
		key, value, _ := strings.Cut(strings.ToLower(line), "=")
		return strings.HasSuffix(strings.TrimSpace(key), "strategy") && !BuiltinStrategy(strings.TrimSpace(value))
	}
	words := strings.Fields(line)
	return len(words) > 0 && oneOf(words[0], "exec", "x")
}

func (r *Repository) stateFinding(rule, path, value string) Finding {
	name, _ := filepath.Rel(r.CommonDir, path) // empty if the git directory is on another volume
	return r.finding(ruleByID(rule), Entry{Key: Key(filepath.ToSlash(name)), Value: value, Scope: ScopeLocal, Origin: path})
}
