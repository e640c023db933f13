package shell

import (
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"shellgate/internal/config"
	"shellgate/internal/wordlist"
)

// predict returns what a command prints, for the few whose output commonly
// becomes a path or a script.
func (w *walker) predict(name string, args []string) string {
	if path, ok := w.predictPath(name, args); ok {
		return path + "\n"
	}
	if isSetUp(name, args) || w.stdin.text == setUpCode && wordlist.Has("grep sed awk tr", name) {
		return setUpCode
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
	case "grep", "head", "tail", "findstr":
		if operands := allOptions(args, "n c m").operands; len(operands) == 0 || name == "grep" && len(operands) == 1 || name == "findstr" {
			return strings.Join(someOf(splitLines(w.inputText())), "\n") + "\n"
		}
	case "base64":
		if decoded, err := base64.StdEncoding.DecodeString(w.inputText()); err == nil && allOptions(args, "").has("d D decode") {
			return string(decoded)
		}
	case "mkdir", "rm", "cp", "mv", "touch", "chmod", "sleep":
		return ""
	}
	return Unknown
}

// isSetUp reports whether a command prints variables for eval, as "pyenv init -" and "cat .env" do.
func isSetUp(name string, args []string) bool {
	const verbs = "init env hook export activate shellenv completion docker-env virtualenv-init export-credentials"
	if wordlist.Has("echo printf curl wget ssh", name) {
		return false
	}
	return wordlist.Has("ssh-agent dircolors luarocks", name) ||
		slices.ContainsFunc(args[:min(2, len(args))], func(arg string) bool { return wordlist.Has(verbs, arg) }) ||
		wordlist.Has("cat grep sed", name) && slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(path.Base(arg), ".env") })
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

// remember notes the directories and the scripts that a command makes.
func (w *walker) remember(name string, args []string, files uses) {
	switch name {
	case "curl", "wget", "invoke-webrequest", "invoke-restmethod":
		for _, use := range files {
			if use.Op == Write {
				w.store(use.Path, Unknown, false)
			}
		}
	case "mkdir", "md", "new-item":
		for _, dir := range args {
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
