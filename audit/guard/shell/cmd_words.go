package shell

import (
	"path"
	"slices"
	"strings"

	"shellgate/internal/wordlist"
)

func unquoted(word string) string { return strings.ReplaceAll(word, `"`, "") }

// cmdWords splits text as cmd's own commands do. Quotes stay, and a backslash escapes nothing.
func cmdWords(text string) []string {
	quoted := false
	return strings.FieldsFunc(text, func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && strings.ContainsRune(cmdDelimiters, r)
	})
}

// cmdName splits off a command's name. That of a built-in command also ends at
// punctuation, as in "rd/s", "cd.." and "echo.".
func cmdName(text string) (name, rest string) {
	if end := strings.IndexAny(text, `/\.:(`); end > 0 && end <= len("rmdir") &&
		wordlist.Has("echo cd chdir rd rmdir del erase set call cmd", strings.ToLower(text[:end])) &&
		(text[end] == '/' || wordlist.Has("echo cd call", strings.ToLower(text[:end]))) {
		return text[:end], text[end:]
	}
	end, quoted := 0, false
	for ; end < len(text) && (quoted || !isAny(text[end], cmdDelimiters)); end++ {
		quoted = quoted != (text[end] == '"')
	}
	return unquoted(text[:end]), text[end:]
}

// expandPercents replaces the %variables% and the arguments in a line.
func (b *batch) expandPercents(line string) string {
	var out strings.Builder
	typedLoop := b.w.file == "" && hasTypedLoop(line)
	for b.w.halt == nil {
		before, after, found := strings.Cut(line, "%")
		if !found {
			break
		}
		value, size := "%", 0
		if !typedLoop || !isLoopReference(after) {
			value, size = b.percent(after)
		}
		b.w.spend(len(value))
		out.WriteString(before)
		out.WriteString(value)
		line = after[size:]
	}
	if out.Len() == 0 {
		return line
	}
	return out.String() + line
}

// hasTypedLoop reports whether a line has a for as it is typed at a prompt,
// with one % where a batch file needs two. A host may run it either way.
func hasTypedLoop(line string) bool {
	before, _, found := strings.Cut(strings.ToLower(line), " in (")
	return found && len(before) > len("for %") && before[len(before)-3:len(before)-1] == " %"
}

// isLoopReference reports whether the text after a % is a lone letter, as in %f and %~nf.
func isLoopReference(after string) bool {
	_, _, size := cmdReference(after, isLetter)
	return size > 0 && (size == len(after) || !isLetter(after[size]) && !isAny(after[size], "_%"))
}

// percent returns what a % stands for, and how much of the text after it belongs to it.
func (b *batch) percent(after string) (value string, size int) {
	w := b.w
	if b.inFile {
		modifiers, digit, size := cmdReference(after, func(c byte) bool { return '0' <= c && c <= '9' })
		switch {
		case strings.HasPrefix(after, "%"):
			return "%", 1
		case strings.HasPrefix(after, "*"):
			return flatten(w.state(argumentsKey)), 1
		case digit == '0' && w.state(fileKey) != "":
			return b.modified(w.state(fileKey), modifiers), size
		case digit == '0':
			return Unknown, size
		case size > 0:
			if value = w.argument(int(digit - '0')); value == "" {
				w.expandVariable(" none", "%"+string(digit))
			}
			return b.modified(value, modifiers), size
		}
	}
	reference, _, closed := strings.Cut(after, "%")
	name, _, _ := strings.Cut(reference, ":")
	if !b.inFile && (!closed || name == "" || w.find(strings.ToUpper(name)).unset && !isDynamicCmdVariable(name)) {
		return "%", 0 // a command line keeps what is not a variable
	}
	if !closed {
		return "", 0
	}
	return b.variable(reference), len(reference) + 1
}

func isDynamicCmdVariable(name string) bool {
	return wordlist.Has("CD ERRORLEVEL RANDOM DATE TIME", strings.ToUpper(name))
}

// variable expands NAME, NAME:old=new or NAME:~start,length.
func (b *batch) variable(reference string) string {
	name, edit, edited := strings.Cut(reference, ":")
	var value string
	switch {
	case strings.EqualFold(name, "cd"):
		value = strings.ReplaceAll(b.w.dir(), "/", `\`)
	case isDynamicCmdVariable(name):
		value = Unknown
	case isName(name):
		value = b.w.expandVariable(strings.ToUpper(name), "%"+name+"%")
	}
	if !edited || value == "" {
		return value
	}
	bounds, isSlice := strings.CutPrefix(edit, "~")
	if !isSlice {
		old, with, _ := strings.Cut(edit, "=")
		return b.w.replaced(value, old, with, true)
	}
	runes := []rune(value)
	from, count, counted := strings.Cut(bounds, ",")
	start, _ := integer(from)
	length, _ := integer(count)
	if start < 0 {
		start = max(0, len(runes)+start)
	}
	if !counted || length < 0 {
		length = max(0, len(runes)-start+length)
	}
	if !Known(value) {
		return Unknown
	}
	return string(window(runes, start, length))
}

// cmdReference parses what follows the % of an argument or a loop variable, such as "~dp0".
func cmdReference(text string, isName func(byte) bool) (modifiers string, name byte, size int) {
	end := 0
	if strings.HasPrefix(text, "~") {
		const letters = "fdpnxsatzFDPNXSATZ"
		head := text[1:min(len(text), len(letters))]
		end = 1 + len(head) - len(strings.TrimLeft(head, letters))
	}
	for ; end >= 0; end-- {
		if end < len(text) && isName(text[end]) {
			return strings.ToLower(text[:end]), text[end], end + 1
		}
	}
	return "", 0, 0
}

// modified applies modifiers such as ~dp to a path.
func (b *batch) modified(value, modifiers string) string {
	if modifiers != "" {
		value = unquoted(value)
	}
	if len(modifiers) <= 1 || value == "" {
		return value
	}
	full := b.w.resolve(value)
	dir, name := path.Split(full)
	parts := [...]string{Drive(dir), dir[len(Drive(dir)):], stem(name), path.Ext(name)}
	if strings.ContainsAny(modifiers, "dpnx") {
		full = ""
		for i, part := range parts {
			if strings.Contains(modifiers, "dpnx"[i:i+1]) {
				full += part
			}
		}
	}
	return strings.ReplaceAll(full, "/", `\`)
}

// expandLate replaces what cmd expands only as it runs a command: loop
// variables, and !variables!. Those are taken for delayed expansion if they
// are set, whether or not it was seen to be switched on.
func (b *batch) expandLate(text string) string {
	if !strings.ContainsAny(text, "%!") {
		return text
	}
	var out strings.Builder
	for b.w.halt == nil {
		i := strings.IndexAny(text, "%!")
		if i < 0 {
			break
		}
		value, size := b.late(text[i], text[i+1:])
		b.w.spend(len(value) + len(b.loops))
		out.WriteString(text[:i])
		out.WriteString(value)
		text = text[i+1+size:]
	}
	return out.String() + text
}

func (b *batch) late(mark byte, after string) (value string, size int) {
	if mark == '!' {
		reference, _, closed := strings.Cut(after, "!")
		name, _, _ := strings.Cut(reference, ":")
		if closed && name != "" && (b.delayed || !b.w.find(strings.ToUpper(name)).unset) {
			return b.variable(reference), len(reference) + 1
		}
		return "!", 0
	}
	modifiers, _, size := cmdReference(after, func(letter byte) bool {
		for _, loop := range slices.Backward(b.loops) {
			if value = loop.value; loop.letter == letter {
				return true
			}
		}
		return false
	})
	if size == 0 {
		return "%", 0
	}
	return b.modified(value, modifiers), size
}
