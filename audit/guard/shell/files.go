package shell

import (
	"path"
	"slices"
	"strings"

	"shellgate/internal/config"
)

// uses collects what a command does to files, by their names as written.
type uses []FileUse

func (u uses) with(op Op, tree bool, names ...string) uses {
	for _, name := range names {
		if name != "" && name != "-" {
			deep := op == Delete && strings.Contains(name, "**")
			u = append(u, FileUse{Path: name, Op: op, Tree: tree || deep, Through: strings.HasSuffix(name, "/")})
		}
	}
	return u
}

// transfer adds a copy or a move. The target may be a folder, so both readings are kept.
func (u uses) transfer(sources []string, target string, tree, moves bool) uses {
	u = u.with(Read, tree, sources...).with(Write, false, target)
	if moves {
		u = u.with(Write, true, sources...)
	}
	if len(target) > maxPath {
		return u
	}
	for _, source := range sources {
		if name := baseName(source); target != "" && name != "." {
			u = append(u, FileUse{Path: target + "/" + name, Op: Write, Tree: tree, copyOf: source})
		}
	}
	return u
}

// namedCopies replaces a wildcard in the name of a copy with the names that it
// matches at the source: "cp build/* ~" does not write all that is in ~.
func (w *walker) namedCopies(u uses) uses {
	for i, use := range u {
		if !strings.ContainsAny(use.copyOf, "*?") {
			continue
		}
		dir := path.Dir(use.Path)
		u[i].Path = path.Join(dir, Unknown)
		for _, source := range w.matching(use.copyOf) {
			if source != use.copyOf {
				u = append(u, FileUse{Path: path.Join(dir, path.Base(source)), Op: Write, Tree: use.Tree})
			}
		}
	}
	return u
}

// fileUses returns what a command does to the files in its arguments. A
// program that is not known here is taken to read them.
func fileUses(dialect config.Dialect, name string, args []string, piped func() string) uses {
	if dialect == config.PowerShell {
		if u, ok := cmdletUses(name, args, piped); ok {
			return u
		}
	}
	if u, ok := windowsUses(dialect, name, args); ok {
		return u
	}
	if u, ok := writerUses(name, args); ok {
		return u
	}
	return readerUses(name, args)
}

func writerUses(name string, args []string) (u uses, ok bool) {
	switch name {
	case "rm":
		p := allOptions(args, "")
		return u.with(Delete, p.has("r R recursive recursiv recursi recurs recur recu rec re"), p.operands...), true
	case "rimraf", "del-cli", "trash":
		return u.with(Delete, true, allOptions(args, "").operands...), true
	case "rmdir", "unlink", "shred":
		for _, file := range allOptions(args, "n s").operands {
			u = append(u, FileUse{Path: file, Op: Delete, Tree: name != "rmdir" && strings.Contains(file, "**")})
		}
		return u, true
	case "ssh-keygen":
		if p := allOptions(args, "f t b C N P F R m"); p.has("t b N p") {
			u = u.with(Write, false, p.value("f"))
		}
		return u, true
	case "tee", "touch", "truncate", "sponge", "patch", "dos2unix", "unix2dos":
		return u.with(Write, false, allOptions(args, "s size r reference d date t").operands...), true
	case "vi", "vim", "nvim", "nano", "emacs", "ed", "ex", "notepad":
		files := allOptions(args, "c").operands
		return u.with(Read, false, files...).with(Write, false, files...), true
	case "cp", "mv", "ln", "install", "scp", "rsync":
		return copyUses(name, args), true
	case "dd":
		for _, arg := range args {
			if key, file, _ := strings.Cut(arg, "="); key == "if" {
				u = u.with(Read, false, file)
			} else if key == "of" {
				u = u.with(Write, false, file)
			}
		}
		return u, true
	case "curl", "wget":
		return downloadUses(name, args), true
	case "unzip":
		return u.with(Write, false, allOptions(args, "d").value("d")), true
	}
	return nil, false
}

func copyUses(name string, args []string) (u uses) {
	valued := "t target-directory S suffix m mode o owner g group"
	switch name {
	case "scp":
		valued = "i F o P J c l S"
	case "rsync":
		valued = "e rsh exclude include filter f"
	}
	p := allOptions(args, valued)
	sources, target := p.operands, p.value("t target-directory")
	if target == "" && len(sources) > 0 {
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	if name == "rsync" && p.has("delete del delete-before delete-during delete-after") && !p.has("n dry-run") &&
		slices.ContainsFunc(sources, func(source string) bool { return strings.HasSuffix(source, "/") }) &&
		(!strings.Contains(target, ":") || Drive(target) != "") {
		u = u.with(Delete, true, contents(target, !p.has("exclude filter f")))
	}
	return u.transfer(sources, target, name == "mv" || p.has("r R a recursive archive"), name == "mv")
}

// contents returns the pattern for what a folder holds, with or without hidden names.
func contents(dir string, hidden bool) string {
	if hidden {
		return dir + "/**"
	}
	return dir + "/*"
}

func downloadUses(name string, args []string) (u uses) {
	output := "o output"
	if name == "wget" {
		output = "O output-document"
	}
	const sent = "d data data-binary data-urlencode json F form H header"
	const uploaded = "T upload-file post-file body-file"
	p := allOptions(args, output+" "+sent+" "+uploaded)
	for _, value := range p.values(sent) {
		if i := strings.IndexAny(value, "@<"); i == 0 || i > 0 && value[i-1] == '=' {
			u = u.with(Read, false, value[i+1:])
		}
	}
	for _, url := range p.operands {
		if file, ok := strings.CutPrefix(url, "file://"); ok {
			u = u.with(Read, false, file)
		}
	}
	return u.with(Read, false, p.values(uploaded)...).with(Write, false, p.values(output)...)
}
