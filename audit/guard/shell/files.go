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
		if name := path.Base(strings.ReplaceAll(source, `\`, "/")); target != "" && name != "." {
			u = u.with(Write, tree, target+"/"+name)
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
		return u.with(Delete, false, allOptions(args, "n s").operands...), true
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
		u = u.with(Delete, true, target+"/*")
	}
	return u.transfer(sources, target, name == "mv" || name == "ln" || p.has("r R a recursive archive"), name == "mv")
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

func readerUses(name string, args []string) (u uses) {
	switch name {
	case "echo", "printf", "ls", "stat", "test", "[", "du", "df", "tree", "file", "wc", "which", "where", "whereis", "type",
		"dirname", "basename", "realpath", "readlink", "cygpath", "mkdir", "mktemp", "chmod", "chown", "icacls", "attrib",
		"tr", "sleep", "man", "ssh", "sftp", "ssh-add", "ssh-keygen", "ssh-copy-id", "ssh-keyscan", "shellgate", "setx":
		return nil // these use names, or hand a key to ssh, without showing any content
	case "grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack":
		return searchUses(name, args)
	case "sed", "awk", "gawk", "jq", "yq", "perl":
		return filterUses(name, args)
	case "tar", "zip", "7z", "diff":
		p := allOptions(args, "C directory exclude x")
		dir := p.value("C directory")
		for _, operand := range p.operands {
			if dir != "" && len(dir) < maxPath && !path.IsAbs(operand) {
				operand = dir + "/" + operand
			}
			u = u.with(Read, true, operand)
		}
		return u
	}
	return operandUses(args)
}

func searchUses(name string, args []string) (u uses) {
	p := allOptions(args, "e regexp f file m max-count A B C g glob t type include exclude exclude-dir")
	files := p.operands
	if !p.has("e regexp f file") {
		_, files = shiftWord(files)
	}
	tree := p.has("r R recursive dereference-recursive") || !strings.HasSuffix(name, "grep")
	if len(files) == 0 && (p.has("r R recursive hidden u")) {
		files = []string{"."}
	}
	if p.has("files") {
		return nil
	}
	includes := p.values("include")
	for _, file := range files {
		if !tree || len(includes) != 1 || len(includes[0]) > maxPath {
			u = u.with(Read, tree, file)
		} else {
			u = u.with(Read, false, file+"/**/"+includes[0])
		}
	}
	return u.with(Read, false, p.values("f file")...)
}

// filterUses handles the programs whose first operand is a program of their own.
func filterUses(name string, args []string) (u uses) {
	program := "e expression f file"
	switch name {
	case "perl":
		program = "e E"
	case "jq", "yq":
		program = "f from-file"
	}
	p := allOptions(args, program+" v F")
	files := p.operands
	if !p.has(program) {
		_, files = shiftWord(files)
	}
	if p.has("i in-place inplace") {
		u = u.with(Write, false, files...)
	}
	return u.with(Read, false, files...)
}

// operandUses takes each argument for a file that is read, unless the option
// before it says that it is text, or a credential that the program only uses.
func operandUses(args []string) (u uses) {
	const notRead = "-m --message --body --title --grep -S -G --identity --identity-file --private-key " +
		"--key-file --kubeconfig --netrc-file --userconfig --ssh-key"
	for len(args) > 0 {
		var arg string
		arg, args = shiftWord(args)
		option, value, attached := strings.Cut(arg, "=")
		switch {
		case len(arg) > 1024 || strings.Contains(arg, "\n"):
		case !isOption(arg):
			u = u.with(Read, false, strings.TrimPrefix(arg, "@"))
		case !inList(notRead, option) && !inList("-am -qm", option):
			u = u.with(Read, false, value)
		case !attached:
			_, args = shiftWord(args)
		}
	}
	return u
}
