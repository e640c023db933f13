package shell

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"shellgate/internal/config"
	"shellgate/internal/wordlist"
)

// run follows a command that no dialect handles by itself.
func (w *walker) run(argv []string) {
	if len(argv) > 0 && w.spend(len(argv)) {
		w.runNamed(w.programName(argv[0]), argv)
	}
}

// runInner follows the command that a wrapper runs.
func (w *walker) runInner(argv []string) {
	w.spend(len(argv) * stepCost)
	w.nested(func() { w.run(argv) })
}

func (w *walker) runNamed(name string, argv []string) {
	args := argv[1:]
	if !Known(name) && mayBeAnything(argv) {
		w.dynamic("a command to run")
		w.print(Unknown)
		return
	}
	if w.runShell(name, args) || w.unwrap(name, args) {
		return
	}
	files := fileUses(w.dialect, name, args, w.inputText)
	w.reportProgram(name, args, files)
	isScript := false
	for _, program := range w.matching(argv[0]) {
		isScript = w.runIfScript(program, args) || isScript
	}
	if !isScript {
		w.remember(name, args, files)
		if w.capturing {
			w.print(w.predict(name, args))
		}
	}
}

// mayBeAnything reports whether a command with an unknown name is more than an
// opaque program, such as $PYTHON -V: it may be a whole script, git or a delete.
func mayBeAnything(argv []string) bool {
	if len(argv) == 1 {
		return strings.HasPrefix(argv[0], Unknown)
	}
	return argv[1] == Unknown || argv[1] == "-r" ||
		slices.ContainsFunc(argv, func(arg string) bool {
			return wordlist.Has("push --hard -fd -fdx -rf -fr -recurse /s", strings.ToLower(arg))
		})
}

// reportProgram resolves the paths in uses, in place, and reports the command.
func (w *walker) reportProgram(name string, args []string, uses uses) {
	for i := range uses {
		if uses[i].Path = w.resolve(uses[i].Path); w.halt != nil {
			return
		}
		if uses[i].Tree && strings.HasSuffix(uses[i].Path, "/*") && w.state(dotGlobKey) != "" {
			uses[i].Path += "*"
		}
	}
	w.report(&Command{Name: name, Args: args, Files: w.namedCopies(uses)})
}

func shellDialect(name string) (config.Dialect, bool) {
	switch name {
	case "bash", "sh", "dash", "zsh", "ksh", "mksh", "ash", "rbash", "git-bash":
		return config.Bash, true
	case "cmd":
		return config.Cmd, true
	case "pwsh", "powershell", "pwsh-preview":
		return config.PowerShell, true
	}
	return "", false
}

// runShell follows a program if it is a shell.
func (w *walker) runShell(name string, args []string) bool {
	dialect, ok := shellDialect(name)
	switch dialect {
	case config.Bash:
		w.startBash(args)
	case config.Cmd:
		w.startCmd(windowsLine(args, w.dialect == config.Bash))
	case config.PowerShell:
		w.startPowerShell(name, args)
	}
	return ok
}

// runText follows script text in a shell of its own.
func (w *walker) runText(dialect config.Dialect, text string) {
	w.childShell(func() { w.evaluate(dialect, text) })
}

func (w *walker) startBash(args []string) {
	// +e and +o NAME switch options off; they are parsed as -e and -o NAME are.
	args = slices.Clone(args)
	for i := 0; i < len(args) && len(args[i]) > 1 && isAny(args[i][0], "+-"); i++ {
		if args[i][0] == '+' {
			args[i] = "-" + strings.ReplaceAll(args[i][1:], "n", "e")
		}
		if strings.HasSuffix(strings.ToLower(args[i]), "o") {
			i++
		}
	}
	p := leadingOptions(args, "o O rcfile init-file")
	first, rest := shiftWord(p.operands)
	w.childShell(func() {
		if p.has("u") {
			w.set(noUnsetKey, "on")
		}
		switch {
		case p.has("n version help"):
		case p.has("c"):
			name, rest := shiftWord(rest)
			w.setArguments(name, rest)
			w.evaluate(config.Bash, first)
		case p.has("s") || len(p.operands) == 0:
			w.setArguments("", p.operands)
			w.scriptOnInput(config.Bash)
		default:
			for _, file := range w.matching(first) {
				w.setArguments(file, rest)
				w.scriptFile(config.Bash, file)
			}
		}
	})
}

func (w *walker) startPowerShell(name string, args []string) {
	const valued = "executionpolicy ep workingdirectory wd windowstyle inputformat if outputformat of " +
		"configurationname configurationfile settingsfile custompipename psconsolefile"
	dir := ""
	for len(args) > 0 && (isOption(args[0]) || strings.HasPrefix(args[0], "/") && !strings.ContainsAny(args[0][1:], "/.")) {
		given := strings.ToLower(strings.TrimLeft(args[0], "-/"))
		parameter := completed(given, "command commandwithargs cwa file encodedcommand ec "+valued)
		if args = args[1:]; wordlist.Has(valued, parameter) {
			var value string
			if value, args = shiftWord(args); wordlist.Has("workingdirectory wd", parameter) && given != "w" {
				dir = value
			}
		} else if parameter != "" {
			w.inDir(dir, func() { w.powerShellSource(parameter, args) })
			return
		}
	}
	parameter := "file"
	if name == "powershell" {
		parameter = "command"
	}
	w.inDir(dir, func() { w.powerShellSource(parameter, args) })
}

// powerShellSource follows what PowerShell is told to run by the given parameter.
func (w *walker) powerShellSource(parameter string, args []string) {
	first, rest := shiftWord(args)
	switch {
	case first == "" || first == "-":
		w.childShell(func() { w.scriptOnInput(config.PowerShell) })
	case w.call(first, rest):
	case parameter == "file":
		w.runScript(config.PowerShell, first, rest)
	case parameter == "command":
		w.runText(config.PowerShell, strings.Join(args, " "))
	case wordlist.Has("commandwithargs cwa", parameter):
		w.childShell(func() {
			w.setArguments("", rest)
			w.evaluate(config.PowerShell, first)
		})
	case !Known(first):
		w.dynamic("the text of -EncodedCommand")
	default:
		text, err := decodeCommand(first)
		if err != nil {
			w.gap(fmt.Errorf("the text of -EncodedCommand %w: %w", ErrSyntax, err))
		}
		w.runText(config.PowerShell, text)
	}
}

func decodeCommand(encoded string) (string, error) {
	raw, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return "", err
	}
	return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().String(string(raw))
}
