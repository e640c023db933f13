package gitgate

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shellgate/audit"
	"shellgate/internal/config"
	"shellgate/internal/wordlist"
)

// checkScope applies git.scope to the repository, and to the files that the arguments name.
func (p *plan) checkScope(context.Context) error {
	outputs := p.outputPaths()
	for _, path := range outputs {
		if err := p.checkNotProtected(path); err != nil {
			return err
		}
	}
	inputs, err := p.inputPaths()
	written := slices.Concat(outputs, p.writtenRepositories())
	if err != nil || p.settings.Git.Scope == config.ScopeUnrestricted || len(written)+len(inputs) == 0 && !p.call.userConfig {
		return err
	}
	roots, name := p.scope()
	outside := func(path string) bool {
		return !slices.ContainsFunc(roots, func(root string) bool { return audit.Within(path, root) })
	}
	var excesses []string
	for _, path := range written {
		if outside(path) {
			excesses = append(excesses, "it writes to "+path+", outside "+name)
		}
	}
	if p.call.userConfig {
		excesses = append(excesses, "it writes to the user's git config, outside "+name)
	}
	if len(excesses) > 0 && p.settings.Git.Scope == config.ScopeAllowlist {
		return refusef("%s is refused: %s; ask the user to add the folder to git.scope_paths", CommandLine(p.request.Args), excesses[0])
	}
	for _, path := range inputs {
		if outside(path) {
			excesses = append(excesses, "it reads "+path+", outside "+name)
		}
	}
	p.questions = append(p.questions, slices.Compact(excesses)...)
	return nil
}

// scope returns the folders that git may write in, and what to call them.
func (p *plan) scope() (roots []string, name string) {
	roots, name = slices.Clone(p.settings.Git.ScopePaths), "git.scope_paths"
	if p.settings.Git.Scope == config.ScopeWorkspace {
		roots, name = append(roots, p.machine.Temp()), "the workspace"
		// Agents write /tmp literally, also where TMPDIR is somewhere else.
		if !p.machine.Windows() && !audit.Within(audit.RealPath(p.machine.Home()), audit.RealPath("/tmp")) {
			roots = append(roots, "/tmp")
		}
		if p.machine.Workspace != "" {
			roots = append(roots, p.machine.Workspace)
		}
	}
	for i, root := range roots {
		roots[i] = audit.RealPath(p.machine.NativePath(root))
	}
	return roots, name
}

func (p *plan) writtenRepositories() []string {
	var paths []string
	main := p.survey.Main
	// A workspace may be one folder of a larger repository.
	aroundWorkspace := p.settings.Git.Scope == config.ScopeWorkspace && p.machine.Workspace != "" &&
		audit.Within(audit.RealPath(p.machine.Workspace), main.Root()) && p.call.workTree == ""
	if p.call.triggers&audit.Write != 0 && main.GitDir != "" && !aroundWorkspace && !p.call.userConfig {
		paths = append(paths, main.Root())
		if p.call.gitDir != "" {
			paths = append(paths, main.GitDir)
		}
	}
	for _, c := range p.contacts {
		for _, repo := range c.local {
			if p.call.pushes {
				paths = append(paths, repo.Root())
			}
		}
	}
	return paths
}

func (p *plan) outputPaths() []string {
	var paths []string
	// An export opens its output. Other commands rename a file over it, which as root replaces a device.
	exports := p.call.triggers&audit.Write == 0 && p.call.Operation != "bundle create"
	for _, output := range p.call.outputs {
		if output == "-" || exports && (audit.IsNullDevice(output) || output == "/dev/stdout") {
			continue
		}
		paths = append(paths, audit.Resolve(p.survey.Dir, output))
		// These commands may read a relative path from the top of the work tree.
		if wordlist.Has("checkout-index read-tree fast-export gc repack apply filter-branch", p.call.Operation) && p.survey.Main.GitDir != "" {
			paths = append(paths, audit.Resolve(p.survey.Main.Root(), output))
		}
		// A worktree can be named by the end of its path.
		for _, repo := range p.survey.Related {
			if p.call.words[0] == "worktree" && strings.HasSuffix(repo.WorkTree, string(filepath.Separator)+filepath.Clean(output)) {
				paths = append(paths, repo.WorkTree)
			}
		}
	}
	if p.call.Operation == "init" && p.call.workTree != "" {
		paths = append(paths, audit.Resolve(p.survey.Dir, p.call.workTree))
	}
	return paths
}

// checkNotProtected refuses to write text of the caller's choice where git or shellgate would obey it.
func (p *plan) checkNotProtected(path string) error {
	own := p.settings.Paths
	if slices.ContainsFunc([]string{own.Settings, own.Data, own.Cache}, func(dir string) bool { return audit.Within(path, audit.RealPath(dir)) }) {
		return refusef("%s is among shellgate's own files; write somewhere else", path)
	}
	inGitDir := audit.Within(path, p.survey.Main.CommonDir) || strings.Contains(strings.ToLower(filepath.ToSlash(path))+"/", "/.git/")
	if inGitDir && !p.call.creates && p.call.words[0] != "worktree" && path != p.survey.Dir {
		return refusef("%s is inside a git directory; write somewhere else", path)
	}
	return nil
}

// inputPaths returns the existing files outside the repository that the call would read.
func (p *plan) inputPaths() ([]string, error) {
	var paths []string
	main := p.survey.Main
	for _, input := range p.call.inputs {
		path := audit.Resolve(p.survey.Dir, input)
		if _, err := os.Lstat(path); err != nil || input == "-" || audit.IsNullDevice(input) || input == "/dev/stdin" {
			continue
		}
		wholeFolders := p.call.Operation == "diff" && p.call.has("no-index")
		if slices.ContainsFunc(main.Config, func(e audit.Entry) bool {
			return (e.Origin == path || wholeFolders && audit.Within(e.Origin, path)) && audit.Config{e}.HasSecret()
		}) {
			return nil, refusef("%s holds a credential; `git config --list` shows it without", path)
		}
		// The guard judges the operands of a native call by its own list of paths.
		if !p.request.Native && !audit.Within(path, main.Root()) {
			paths = append(paths, path)
		}
	}
	return paths, nil
}
