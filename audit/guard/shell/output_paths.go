package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"shellgate/internal/config"
	"shellgate/internal/wordlist"
)

// predictPath returns the output of a command that prints paths, a line each.
// A listing is described by patterns.
func (w *walker) predictPath(name string, args []string) (string, bool) {
	first, _ := shiftWord(args)
	last, _ := shiftWord(args[max(0, len(args)-1):])
	switch name {
	case "pwd":
		return w.dir(), true
	case "mktemp":
		return w.temporaryName(allOptions(args, "p suffix")), true
	case "mkdir", "md":
		p := cmdletOptions(args, "", "")
		return p.bind("path"), w.dialect == config.PowerShell
	case "dirname":
		return parentDir(last), true
	case "basename":
		if len(args) == 2 {
			return strings.TrimSuffix(baseName(first), last), !isOption(first)
		}
		return baseName(first), len(args) == 1
	case "grep", "rg":
		p, files := searched(args)
		dir, _ := shiftWord(files)
		return cmp.Or(dir, ".") + "/**/" + Unknown, p.has("l files-with-matches files")
	case "realpath", "readlink", "cygpath":
		return w.resolve(last), true
	case "which", "where":
		return last, true
	case "ls":
		p := allOptions(args, "")
		return w.listing(p.operands, p.has("d"), p.has("a A")), !p.has("l R")
	case "dir":
		p := slashOptions(args)
		if pattern, _ := shiftWord(p.operands); p.has("s") {
			return parentDir(pattern) + "/**/" + Unknown, p.has("b")
		}
		return w.listing(p.operands, false, false), p.has("b")
	case "git":
		return w.gitPath(args)
	}
	return "", false
}

// parentDir is dirname. Above an unknown name, which may be several, lies an unknown folder.
func parentDir(name string) string {
	if name = strings.TrimSuffix(strings.ReplaceAll(name, `\`, "/"), "/"); Known(path.Base(name)) {
		return path.Dir(name)
	}
	return name
}

func baseName(name string) string { return path.Base(strings.ReplaceAll(name, `\`, "/")) }

func stem(name string) string { return strings.TrimSuffix(baseName(name), path.Ext(baseName(name))) }

// listing returns the names that ls prints.
func (w *walker) listing(operands []string, itself, hidden bool) string {
	if len(operands) == 0 {
		operands = []string{"."}
	}
	var names []string
	for _, operand := range operands {
		switch {
		case itself || strings.ContainsAny(operand, "*?"):
			names = append(names, operand)
		case !isDir(w.resolve(operand)):
			names = append(names, operand+"/"+Unknown) // a file, or a folder that is made on the way
		case hidden:
			names = append(names, "*", ".*")
		default:
			names = append(names, "*")
		}
	}
	return strings.Join(names, "\n")
}

func (w *walker) temporaryName(p parsed) string {
	template, _ := shiftWord(p.operands)
	dir := p.value("p tmpdir")
	if dir == "" && (template == "" || p.has("t tmpdir")) {
		dir = w.system.Temp
	}
	name := path.Join(dir, cmp.Or(template, "tmp.XXXXXX"))
	w.madeDirs[w.resolve(name)] = true
	return name
}

// gitPath is predictPath for git.
func (w *walker) gitPath(args []string) (string, bool) {
	verb, args := shiftWord(args)
	option, rest := shiftWord(args)
	switch {
	case verb == "ls-files", verb == "diff" && slices.Contains(args, "--name-only"):
		return "./" + Unknown, true
	case verb != "rev-parse":
		return "", false
	case option == "--show-toplevel":
		return w.repositoryRoot(), true
	}
	return path.Join(w.repositoryRoot(), ".git", path.Join(rest...)), wordlist.Has("--git-dir --absolute-git-dir --git-common-dir --git-path", option)
}

func (w *walker) repositoryRoot() string {
	for dir := w.dir(); Local(dir) && dir != path.Dir(dir); dir = path.Dir(dir) {
		if Exists(dir + "/.git") {
			return dir
		}
	}
	return Unknown
}
