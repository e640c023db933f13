package shell

import (
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"shellgate/internal/config"
)

// predict returns what a command prints, for the few whose output commonly
// becomes a path or a script.
func (w *walker) predict(name string, args []string) string {
	first, _ := shiftWord(args)
	last := ""
	if len(args) > 0 {
		last = args[len(args)-1]
	}
	switch name {
	case "echo":
		return echoed(args)
	case "printf":
		return formatted(args)
	case "cat", "type":
		return w.concatenated(allOptions(args, "").operands)
	case "tee", "sort", "uniq":
		return w.inputText()
	case "grep", "head", "tail":
		if operands := allOptions(args, "n c m").operands; len(operands) == 0 || name == "grep" && len(operands) == 1 {
			return strings.Join(someOf(splitLines(w.inputText())), "\n") + "\n"
		}
	case "ls":
		if p := allOptions(args, ""); p.has("d") {
			return strings.Join(p.operands, "\n") + "\n"
		} else if len(p.operands) == 0 {
			return "./" + Unknown + "\n"
		}
	case "base64":
		if decoded, err := base64.StdEncoding.DecodeString(w.inputText()); err == nil && allOptions(args, "").has("d D decode") {
			return string(decoded)
		}
	case "pwd":
		return w.dir() + "\n"
	case "mktemp":
		return w.temporaryName(allOptions(args, "p suffix")) + "\n"
	case "dirname":
		if Known(path.Base(last)) {
			return path.Dir(strings.TrimSuffix(last, "/")) + "\n"
		}
	case "basename":
		if len(args) == 1 {
			return path.Base(first) + "\n"
		}
	case "realpath", "readlink", "cygpath":
		return w.resolve(last) + "\n"
	case "which", "where":
		return last + "\n"
	case "git":
		if slices.Equal(args, []string{"rev-parse", "--show-toplevel"}) {
			return w.repositoryRoot() + "\n"
		}
	case "mkdir", "rm", "cp", "mv", "touch", "chmod", "sleep":
		return ""
	case "ssh-agent", "pyenv", "rbenv", "nodenv", "goenv", "jenv", "direnv", "fnm", "mise", "opam", "brew",
		"conda", "mamba", "micromamba", "dircolors", "luarocks", "minikube", "docker-machine":
		if name == "ssh-agent" || name == "dircolors" || slices.ContainsFunc(args, isSetUpVerb) {
			return "" // variables for eval, which starts nothing of interest
		}
	}
	return Unknown
}

// someOf describes what a filter keeps of items: a wildcard no longer stands for all that it matches.
func someOf(items []string) []string {
	for i, item := range items {
		switch item = strings.TrimSuffix(item, "/"); {
		case strings.HasSuffix(item, "**"):
			items[i] = item + "/" + Unknown
		case strings.HasSuffix(item, "*"):
			items[i] = item + Unknown
		}
	}
	return items
}

func isSetUpVerb(arg string) bool {
	return inList("init env hook export activate shellenv path docker-env virtualenv-init", arg)
}

func echoed(args []string) string {
	flags := ""
	for len(args) > 0 && isOption(args[0]) && strings.Trim(args[0][1:], "neE") == "" {
		flags, args = flags+args[0], args[1:]
	}
	text := strings.Join(args, " ")
	if strings.Contains(flags, "e") {
		text = decodeEscapes(text)
	}
	if strings.Contains(flags, "n") {
		return text
	}
	return text + "\n"
}

// formatted returns the output of printf.
func formatted(args []string) string {
	const maxFormatted = 1 << 20
	format, args := shiftWord(args)
	format = decodeEscapes(format)
	var b strings.Builder
	for b.Len() < maxFormatted {
		unused := len(args)
		for rest := format; rest != ""; {
			before, after, found := strings.Cut(rest, "%")
			b.WriteString(before)
			if rest = after[min(1, len(after)):]; strings.HasPrefix(after, "%") {
				b.WriteByte('%')
			} else if found {
				var arg string
				if arg, args = shiftWord(args); after == "" || !isAny(after[0], "sbd") {
					arg = Unknown
				}
				b.WriteString(arg)
			}
		}
		if len(args) == 0 || len(args) == unused {
			return b.String()
		}
	}
	return Unknown
}

// concatenated returns the output of cat. Only what may be a script is read from disk.
func (w *walker) concatenated(files []string) string {
	if len(files) == 0 {
		return w.inputText()
	}
	var b strings.Builder
	for _, name := range files {
		file := w.resolve(name)
		_, own := w.written[file]
		text := Unknown
		if _, isScript := FileDialect(file, ""); own || isScript {
			text = w.content(file)
		} else if name == "-" {
			text = w.inputText()
		}
		if w.spend(len(text)) {
			b.WriteString(text)
		}
	}
	return b.String()
}

func (w *walker) temporaryName(p parsed) string {
	template, _ := shiftWord(p.operands)
	dir := p.value("p tmpdir")
	if dir == "" && (template == "" || p.has("t tmpdir")) {
		dir = w.system.Temp
	}
	name := path.Join(dir, template+"tmp.XXXXXX")
	w.madeDirs[w.resolve(name)] = true
	return name
}

func (w *walker) repositoryRoot() string {
	for dir := w.dir(); Local(dir) && dir != path.Dir(dir); dir = path.Dir(dir) {
		if Exists(dir + "/.git") {
			return dir
		}
	}
	return Unknown
}

// remember notes the directories and the scripts that a command makes.
func (w *walker) remember(name string, args []string, files uses) {
	switch name {
	case "curl", "wget", "invoke-webrequest", "invoke-restmethod":
		for _, use := range files {
			if use.Op == Write {
				w.store(use.Path, Unknown, false)
			}
		}
	case "mkdir", "md":
		for _, dir := range allOptions(args, "m mode").operands {
			w.madeDirs[w.resolve(dir)] = true
		}
	case "tee":
		p := allOptions(args, "")
		appends := p.has("a append")
		for _, file := range p.operands {
			w.store(w.resolve(file), w.inputText(), appends)
		}
	case "cp", "mv":
		if files := allOptions(args, "").operands; len(files) == 2 {
			if _, isScript := FileDialect(files[0], ""); isScript {
				w.store(w.resolve(files[1]), w.content(w.resolve(files[0])), false)
			}
		}
	case "set-content", "add-content", "out-file":
		p := cmdletOptions(args, "value filepath inputobject", "append")
		file, text := p.bind("path literalpath filepath"), p.bind("value inputobject")
		if text == "" {
			text = w.inputText()
		}
		text = strings.ReplaceAll(text, listSeparator, "\n") + "\n"
		w.store(w.system.Resolve(config.PowerShell, w.dir(), file), text, name == "add-content" || p.has("append"))
	}
}
