package shell

import (
	"path"
	"slices"
	"strings"

	"shellgate/internal/wordlist"
)

func readerUses(name string, args []string) (u uses) {
	switch name {
	case "echo", "printf", "ls", "stat", "test", "[", "du", "df", "tree", "file", "wc", "which", "where", "whereis", "type",
		"dirname", "basename", "realpath", "readlink", "cygpath", "mkdir", "mktemp", "chmod", "chown", "icacls", "attrib",
		"tr", "sleep", "man", "ssh", "autossh", "sftp", "ssh-add", "ssh-copy-id", "ssh-keyscan", "shellgate", "setx",
		"md5sum", "sha1sum", "sha256sum", "shasum", "cksum":
		return nil // these use names, or hand a key to ssh, without showing any content
	case "grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack":
		return searchUses(name, args)
	case "sed", "awk", "gawk", "jq", "yq", "perl":
		return filterUses(name, args)
	case "tar", "zip", "7z", "diff":
		p := allOptions(args, "C directory exclude x")
		dir := p.value("C directory")
		if mode, _ := shiftWord(args); name == "tar" && (p.has("x extract") || strings.HasPrefix(mode, "x")) {
			u = u.with(Write, false, dir)
		}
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

// searched parses the arguments of grep and its like.
func searched(args []string) (p parsed, files []string) {
	p = allOptions(args, "e regexp f file m max-count A B C g glob t type include exclude exclude-dir")
	if files = p.operands; !p.has("e regexp f file files") {
		_, files = shiftWord(files)
	}
	return p, files
}

func searchUses(name string, args []string) (u uses) {
	p, files := searched(args)
	tree := p.has("r R recursive dereference-recursive") || !strings.HasSuffix(name, "grep")
	if len(files) == 0 && (p.has("r R recursive hidden u")) {
		files = []string{"."}
	}
	if p.has("files q quiet c count") {
		return nil // no content is shown
	}
	names := p.values("include g glob")
	for _, kind := range p.values("t type") {
		names = append(names, "*."+kind)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "!") })
	if !tree || len(names) == 0 || len(files)*len(strings.Join(names, " ")) > maxPath {
		u, names = u.with(Read, tree, files...), nil
	}
	for _, name := range names {
		for _, file := range files {
			u = u.with(Read, false, file, file+"/**/"+name)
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
	const notRead = "-m -am -qm --message --body --title --grep -S -G --identity --identity-file --private-key " +
		"--key-file --kubeconfig --netrc-file --userconfig --config-file --ssh-key user.signingkey"
	for len(args) > 0 {
		var arg string
		arg, args = shiftWord(args)
		option, value, attached := strings.Cut(arg, "=")
		switch {
		case len(arg) > 1024 || strings.Contains(arg, "\n"):
		case wordlist.Has(notRead, option):
			if !attached {
				_, args = shiftWord(args)
			}
		case isOption(arg):
			u = u.with(Read, false, value)
		default:
			u = u.with(Read, false, strings.TrimPrefix(arg, "@"))
		}
	}
	return u
}
