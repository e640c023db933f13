package audit

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The findings in this file come from a git directory's working state. They
// are read on every call, never cached, since that state changes all day.

const maxStateFileSize = 16 << 20

func (r *Repository) stateFindings() ([]Finding, error) {
	var findings []Finding
	for _, dir := range unique([]string{r.GitDir, r.CommonDir}) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			found, err := r.inspectState(dir, entry)
			if err != nil {
				return nil, err
			}
			findings = append(findings, found...)
		}
	}
	return findings, nil
}

func (r *Repository) inspectState(dir string, entry fs.DirEntry) ([]Finding, error) {
	var findings []Finding
	var err error
	path, name := filepath.Join(dir, entry.Name()), strings.ToLower(entry.Name())
	switch name {
	case "hooks": // judged by what is in it
		return nil, nil
	case "remotes", "branches":
		return r.legacyRemotes(path)
	case "rebase-merge", "sequencer":
		if dir == r.GitDir {
			findings, err = r.pendingPrograms(path)
		}
	}
	if err != nil {
		return nil, err
	}
	links, err := r.outwardLinks(path, entry, oneOf(name, "logs", "refs", "info", "rebase-merge", "rebase-apply", "sequencer"))
	return append(findings, links...), err
}

// outwardLinks finds the links through which git would write to a file elsewhere.
func (r *Repository) outwardLinks(path string, entry fs.DirEntry, descend bool) ([]Finding, error) {
	if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // a junction is irregular
		if target := RealPath(path); !Within(target, r.CommonDir) || filepath.Base(target) == "config" {
			return []Finding{r.stateFinding(RuleSymlink, path, target)}, nil
		}
		return nil, nil
	}
	if !descend || !entry.IsDir() {
		return nil, nil
	}
	children, err := os.ReadDir(path)
	if err != nil && !absent(err) { // another git may be tidying up
		return nil, err
	}
	var findings []Finding
	for _, child := range children {
		if child.Type().IsRegular() {
			continue
		}
		found, err := r.outwardLinks(filepath.Join(path, child.Name()), child, true)
		if err != nil {
			return nil, err
		}
		findings = append(findings, found...)
	}
	return findings, nil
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
