package shell

import (
	"cmp"
	"slices"
	"strings"

	"shellgate/internal/wordlist"
)

// findFiles follows find, whose results are described by a pattern under each starting point.
func (w *walker) findFiles(args []string) {
	for len(args) > 0 && wordlist.Has("-H -L -P", args[0]) {
		args = args[1:]
	}
	var starts []string
	for ; len(args) > 0 && !isOption(args[0]) && !wordlist.Has("( !", args[0]); args = args[1:] {
		starts = append(starts, args[0])
	}
	if len(starts) == 0 {
		starts = []string{"."}
	}
	pattern, actions := findExpression(args)
	for i := range starts {
		starts[i] += pattern
	}
	w.found(starts, actions)
}

// found runs the actions of a search on its results, or else prints them.
func (w *walker) found(results []string, actions [][]string) {
	for _, action := range actions {
		w.runForEach(action, "{}", results)
	}
	if len(actions) == 0 {
		w.print(strings.Join(results, "\n") + "\n")
	}
}

// findExpression returns the pattern of what an expression selects, and the commands that it runs.
func findExpression(args []string) (pattern string, actions [][]string) {
	var names []string
	narrowed := slices.Contains(args, "-maxdepth") && slices.Contains(args, "f") // only the files at the top
	for len(args) > 0 {
		var arg string
		switch arg, args = shiftWord(args); arg {
		case "-exec", "-execdir", "-ok", "-okdir":
			end := slices.IndexFunc(args, func(arg string) bool { return arg == ";" || arg == "+" })
			if end < 0 {
				end = len(args)
			}
			actions, args = append(actions, args[:end]), args[end:]
		case "-delete":
			actions = append(actions, []string{"rm", "--", "{}"})
		case "-name", "-iname":
			arg, args = shiftWord(args)
			names = append(names, arg)
		case "-type":
			arg, args = shiftWord(args)
			narrowed = narrowed || !wordlist.Has("f d", arg)
		case "-mindepth", "-maxdepth", "-depth", "-xdev", "-print", "-print0":
		default:
			narrowed = narrowed || isOption(arg) || arg == "!"
		}
	}
	switch {
	case narrowed || len(names) > 1:
		return "/**/" + Unknown, actions
	case len(names) == 1:
		return "/**/" + names[0], actions
	}
	return "/**", actions
}

// fd is findFiles for fd, which takes a pattern and then folders.
func (w *walker) fd(args []string) {
	var actions [][]string
	if i := slices.IndexFunc(args, func(arg string) bool { return wordlist.Has("-x -X --exec --exec-batch", arg) }); i >= 0 {
		args, actions = args[:i], [][]string{append(slices.Clip(args[i+1:]), "{}")}
	}
	p := allOptions(args, "t type e extension E exclude d max-depth")
	pattern, starts := shiftWord(p.operands)
	if len(starts) == 0 {
		starts = []string{"."}
	}
	for i := range starts {
		if starts[i] += "/*"; pattern != "" && pattern != "." || p.has("e extension") {
			starts[i] += "*/" + Unknown
		}
	}
	w.found(starts, actions)
}

// forFiles is findFiles for Windows' forfiles.
func (w *walker) forFiles(args []string) {
	value := func(option string) string {
		i := slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(arg, option) })
		if i < 0 || i+1 == len(args) {
			return ""
		}
		return args[i+1]
	}
	name := cmp.Or(value("/m"), "*")
	if value("/d") != "" {
		name = Unknown
	}
	w.inDir(value("/p"), func() {
		w.runForEach(windowsArguments(strings.ReplaceAll(value("/c"), "@file", "@path")), "@path", []string{`.\` + name})
	})
}
