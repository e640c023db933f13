package shell

import (
	"strings"

	"shellgate/internal/config"
	"shellgate/internal/wordlist"
)

func (b *batch) simple(text string) {
	w := b.w
	name, rest := cmdName(text)
	switch lower := strings.ToLower(name); lower {
	case "":
	case "echo":
		w.print(rest[min(1, len(rest)):] + "\n")
	case "set":
		b.set(strings.TrimLeft(rest, " \t"))
	case "cd", "chdir", "pushd":
		b.changeDir(lower, strings.TrimSpace(rest))
	case "popd":
		w.popDir()
	case "shift":
		w.shift(1)
	case "exit", "goto":
		b.ended = b.ended || lower == "exit" || wordlist.Has(":eof eof", strings.ToLower(strings.TrimSpace(rest)))
		w.exited = w.exited || lower == "exit"
	case "setlocal":
		b.delayed = b.delayed || strings.Contains(strings.ToLower(rest), "enabledelayedexpansion")
	case "endlocal", "title", "chcp", "cls", "pause", "color":
	case "call":
		w.spend(len(rest) * stepCost / 4) // the rest of the line is expanded and split once more
		w.nested(func() { b.call(strings.TrimLeft(rest, cmdDelimiters)) })
	case "start":
		b.start(rest)
	case "rd", "rmdir", "del", "erase", "copy", "move", "ren", "rename", "type", "md", "mkdir", "mklink", "dir":
		args := cmdWords(rest)
		for i := range args {
			args[i] = unquoted(args[i])
		}
		w.run(append([]string{lower}, args...))
	default:
		if w.programName(name) == "cmd" {
			w.startCmd(rest)
		} else {
			w.run(append([]string{name}, windowsArguments(rest)...))
		}
	}
}

func (b *batch) set(assignment string) {
	computed := len(assignment) > 1 && assignment[0] == '/'
	if computed {
		assignment = strings.TrimLeft(assignment[2:], " \t")
	}
	if quoted, ok := strings.CutPrefix(assignment, `"`); ok {
		assignment = quoted
		if end := strings.LastIndexByte(quoted, '"'); end >= 0 {
			assignment = quoted[:end]
		}
	}
	name, value, ok := strings.Cut(assignment, "=")
	if computed {
		name, value = strings.TrimRight(name, " +-*/"), Unknown
	}
	if ok {
		b.w.export(strings.ToUpper(name), value)
	}
}

func (b *batch) changeDir(command, rest string) {
	if len(rest) >= 2 && strings.EqualFold(rest[:2], "/d") && (len(rest) == 2 || rest[2] == ' ' || rest[2] == '"') {
		rest = strings.TrimSpace(rest[2:])
	}
	switch dir := unquoted(rest); {
	case dir == "":
		b.w.print(b.w.dir() + "\n")
	case command == "pushd":
		b.w.pushDir(dir)
	default:
		b.w.changeDir(dir)
	}
}

// call follows a call of a label, or of a command, which is expanded once more.
func (b *batch) call(text string) {
	w := b.w
	if !strings.HasPrefix(text, ":") {
		b.simple(b.expandPercents(text))
		return
	}
	label, args := shiftWord(cmdWords(text))
	label = strings.ToLower(label)
	start, ok := b.label(label)
	if !ok || w.running[label] >= maxRecursion {
		return
	}
	w.running[label]++
	loops, ended, exited := b.loops, b.ended, w.exited
	b.loops, b.ended = nil, false
	w.preserving([]string{argumentsKey}, func() {
		w.set(argumentsKey, joinList(args))
		for offset := start; offset < len(b.text) && !b.ended && w.halt == nil; {
			offset = b.line(offset)
			b.called[start] = offset
		}
	})
	b.loops, b.ended, w.exited = loops, ended, exited
	w.running[label]--
}

func (b *batch) label(name string) (offset int, ok bool) {
	if b.labels == nil {
		b.labels, b.called = map[string]int{}, map[int]int{}
		for line := range strings.Lines(b.text) {
			if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, ":") {
				b.labels[strings.ToLower(strings.Fields(trimmed)[0])] = offset
			}
			offset += len(line)
		}
	}
	offset, ok = b.labels[name]
	return offset, ok
}

func (b *batch) start(text string) {
	p := cmdParser{line: text, more: func() (string, bool) { return "", false }}
	dir, titled := "", false
	for p.skip(" \t"); strings.HasPrefix(p.line, "/") || strings.HasPrefix(p.line, `"`) && !titled; p.skip(" \t") {
		word := p.word(" \t")
		if titled = titled || word[0] == '"'; strings.EqualFold(word, "/d") {
			dir = unquoted(p.token())
		}
	}
	b.w.inDir(dir, func() { b.w.nested(func() { b.simple(p.line) }) })
}

// startCmd follows cmd.exe, given the rest of its command line.
func (w *walker) startCmd(line string) {
	stripsQuotes := false
	for {
		line = strings.TrimLeft(line, " \t")
		option := strings.TrimLeft(line, "/") // Git Bash needs //c
		if option == line || option == "" {
			w.childShell(func() { w.scriptOnInput(config.Cmd) })
			return
		}
		letter := option[0] | 0x20
		if line = option[1:]; letter == 'c' || letter == 'k' || letter == 'r' {
			break
		}
		stripsQuotes = stripsQuotes || letter == 's'
		line = strings.TrimLeftFunc(line, func(r rune) bool { return r != ' ' && r != '/' })
	}
	line = strings.TrimLeft(line, " \t")
	if quoted, ok := strings.CutPrefix(line, `"`); ok {
		program, _, _ := strings.Cut(quoted, `"`)
		isProgram := Drive(program) != "" && !strings.ContainsAny(program, "&<>()@^|/") && strings.Count(line, `"`) == 2 &&
			wordlist.Has(".exe .cmd .bat .com", strings.ToLower(program[max(0, len(program)-4):]))
		if end := strings.LastIndexByte(quoted, '"'); end >= 0 && (stripsQuotes || !isProgram) {
			line = quoted[:end] + quoted[end+1:]
		}
	}
	w.commandLine = true
	w.runText(config.Cmd, line)
	w.commandLine = false
}
