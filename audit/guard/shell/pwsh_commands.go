package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"shellgate/internal/config"
	"shellgate/internal/wordlist"
)

// cmdletNamed returns the cmdlet that one of PowerShell's own aliases stands for.
func cmdletNamed(name string) string {
	const aliases = "remove-item: rm ri del erase rd rmdir ;get-content: cat gc type ;set-content: sc ;add-content: ac " +
		";clear-content: clc ;copy-item: cp copy cpi ;move-item: mv move mi ;rename-item: ren rni ;new-item: ni " +
		";get-childitem: ls dir gci ;get-item: gi ;set-item: si ;set-location: cd chdir sl ;push-location: pushd " +
		";pop-location: popd ;get-location: pwd gl ;write-output: echo write ;invoke-expression: iex ;invoke-command: icm " +
		";start-process: start saps ;foreach-object: % foreach ;where-object: ? where ;select-string: sls " +
		";select-object: select ;sort-object: sort ;tee-object: tee ;resolve-path: rvpa ;get-command: gcm " +
		";set-alias: sal nal new-alias ;set-variable: sv set nv new-variable ;invoke-webrequest: iwr ;invoke-restmethod: irm "
	before, _, isAlias := strings.Cut(aliases, " "+name+" ")
	if !isAlias || strings.Contains(name, " ") {
		return name
	}
	return before[strings.LastIndexByte(before, ';')+1 : strings.LastIndexByte(before, ':')]
}

func (w *walker) psCommand(node *psNode) {
	argv, native := w.psArguments(node.parts)
	if len(native) == 0 || argv[0] == "" || w.call(argv[0], argv[1:]) {
		return
	}
	given := strings.ToLower(argv[0])
	if alias := w.state(aliasPrefix + given); alias != "" {
		argv[0], native[0], given = alias, alias, strings.ToLower(alias)
	}
	if w.call(w.state(functionPrefix+given), argv[1:]) {
		return
	}
	name := cmdletNamed(strings.TrimPrefix(strings.TrimPrefix(given, `microsoft.powershell.management\`), `microsoft.powershell.utility\`))
	switch {
	case node.text == "." && strings.HasSuffix(given, ".ps1"):
		w.preserving([]string{argumentsKey}, func() {
			w.set(argumentsKey, joinList(argv[1:]))
			w.scriptFile(config.PowerShell, argv[0])
		})
	case w.flowCmdlet(name, argv[1:]):
	case isCmdlet(name):
		w.otherCmdlet(name, argv[1:])
	default:
		w.run(native)
	}
}

func isCmdlet(name string) bool {
	verb, _, ok := strings.Cut(name, "-")
	return ok && !strings.ContainsAny(name, `./\`) && wordlist.Has("add clear compress convert convertfrom convertto copy expand export "+
		"foreach format get group import invoke join measure move new out register remove rename resolve select set sort split "+
		"start tee test where write", verb)
}

// psArguments returns a command's words as a cmdlet gets them, and as a
// program does: with arrays spread, and without empty values.
func (w *walker) psArguments(parts []psNode) (argv, native []string) {
	for i := range parts {
		part := &parts[i]
		if part.kind == psRedirect {
			continue
		}
		value := w.psValue(part)
		if part.kind == psSplat {
			argv = append(argv, splitList(value)...)
		} else {
			argv = append(argv, value)
		}
		if part.kind == psList {
			value = strings.ReplaceAll(value, listSeparator, part.text)
		}
		native = append(native, splitList(value)...)
	}
	return argv, native
}

// flowCmdlet follows the cmdlets that run code or change the shell's state.
func (w *walker) flowCmdlet(name string, args []string) bool {
	const location = "path literalpath"
	switch name {
	case "set-location", "cd..", `cd\`:
		p := cmdletOptions(args, "", "")
		if dir := cmp.Or(p.bind(location), strings.TrimPrefix(strings.TrimPrefix(name, "set-location"), "cd"), "~"); dir == "-" {
			w.changeDir(w.previousDir())
		} else {
			w.changeDir(dir)
		}
	case "push-location":
		p := cmdletOptions(args, "stackname", "")
		w.pushDir(p.bind(location))
	case "import-module":
		p := cmdletOptions(args, "name", "")
		if module := p.bind("name"); wordlist.Has(".ps1 .psm1", strings.ToLower(path.Ext(module))) {
			w.scriptFile(config.PowerShell, module)
		}
	case "pop-location":
		w.popDir()
	case "invoke-expression":
		p := cmdletOptions(args, "command", "")
		text := cmp.Or(p.bind("command"), w.inputText())
		w.withInput(input{}, func() { w.evaluate(config.PowerShell, strings.ReplaceAll(text, listSeparator, "\n")) })
	case "start-process":
		p := cmdletOptions(args, "filepath argumentlist args workingdirectory verb windowstyle "+
			"redirectstandardoutput redirectstandarderror redirectstandardinput", "wait")
		program, line := p.bind("filepath path"), flatten(p.bind("argumentlist args"))
		w.inDir(p.value("workingdirectory"), func() {
			if w.programName(program) == "cmd" {
				w.startCmd(line)
			} else {
				w.run(append([]string{program}, windowsArguments(line)...))
			}
		})
	case "set-alias", "set-variable":
		p := cmdletOptions(args, "name value scope option", "")
		if key, value := p.bind("name"), p.bind("value"); name == "set-alias" {
			w.set(aliasPrefix+strings.ToLower(key), value)
		} else {
			w.psSet(key, value)
		}
	case "break", "continue", "using":
	default:
		return false
	}
	return true
}

func (w *walker) otherCmdlet(name string, args []string) {
	if name == "set-item" || name == "new-item" {
		p := cmdletOptions(args, "value", "")
		if item := p.bind("path"); strings.HasPrefix(strings.ToLower(item), "env:") {
			w.psSet(strings.ReplaceAll(item, `\`, ""), p.bind("value"))
			return
		}
	}
	uses := fileUses(config.PowerShell, name, args, w.inputText)
	// A variable, a registry key or an alias is an item too, but not a file.
	uses = slices.DeleteFunc(uses, func(use FileUse) bool {
		drive, _, ok := strings.Cut(use.Path, ":")
		return ok && wordlist.Has("env variable alias function hkcu hklm cert", strings.ToLower(drive))
	})
	w.reportProgram(name, args, uses)
	w.remember(name, args, uses)
	output := w.capture(func() { w.callBlocks(args, splitList(objects(w.inputText()))) })
	if name == "foreach-object" && output != "" || name == "invoke-command" {
		w.print(output)
	} else if w.capturing {
		w.emit(w.cmdletOutput(name, args))
	}
}
