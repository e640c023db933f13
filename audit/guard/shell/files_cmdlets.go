package shell

import (
	"cmp"
	"slices"
	"strings"

	"shellgate/internal/config"
	"shellgate/internal/wordlist"
)

// windowsUses handles cmd's own commands and the tools that come with Windows.
func windowsUses(dialect config.Dialect, name string, args []string) (u uses, ok bool) {
	if dialect != config.Cmd && !wordlist.Has("xcopy robocopy findstr", name) {
		return nil, false
	}
	p := slashOptions(args)
	first, rest := shiftWord(p.operands)
	second, _ := shiftWord(rest)
	switch name {
	case "rd", "rmdir":
		return u.with(Delete, p.has("s"), p.operands...), true
	case "del", "erase":
		tree := p.has("s")
		for _, file := range p.operands {
			if cut := strings.LastIndexAny(file, `\/`) + 1; tree && strings.ContainsAny(file[cut:], "*?") {
				file = file[:cut] + "**/" + file[cut:]
			}
			u = u.with(Delete, tree, file)
		}
		return u, true
	case "copy", "xcopy", "move", "ren", "rename":
		moves := !strings.HasSuffix(name, "copy")
		return u.transfer(strings.Split(first, "+"), second, moves || p.has("s e"), moves), true
	case "robocopy":
		if p.has("mir purge") && !p.has("l") {
			u = u.with(Delete, true, contents(second, !p.has("xd")))
		}
		return u.with(Read, true, first).with(Write, false, second), true
	case "mklink":
		return u.with(Write, false, first).with(Read, false, second), true
	case "type", "more":
		return u.with(Read, false, p.operands...), true
	case "findstr":
		if p.has("c") {
			rest = p.operands
		}
		return u.with(Read, p.has("s"), rest...), true
	case "dir", "md", "title":
		return nil, true
	}
	return nil, false
}

// cmdletUses handles PowerShell's cmdlets and .NET's file methods.
func cmdletUses(name string, args []string, piped func() string) (u uses, ok bool) {
	if strings.HasPrefix(name, "[") {
		return methodUses(name, args), true
	}
	const pathNames = "path literalpath lp pspath filepath"
	p := cmdletOptions(args, "destination destinationpath value pattern newname name itemtype target filepath outfile infile totalcount tail",
		"recurse rf force fr whatif")
	paths := func() []string {
		if value := p.bind(pathNames); value != "" {
			return splitList(value)
		}
		return splitLines(piped())
	}
	switch name {
	case "remove-item":
		if p.has("whatif") {
			return nil, true
		}
		named := p.has(pathNames) || len(p.operands) > 0
		files, tree, filtered := paths(), p.has("recurse rf fr"), p.has("filter include")
		for _, file := range slices.Concat(files, p.operands) {
			if filtered {
				file += "/**/" + Unknown
			} else if named && tree && p.has("force") && !p.has("exclude") && baseName(file) == "*" {
				file += "*" // -Force makes the wildcard match hidden names too
			}
			u = u.with(Delete, tree, file)
		}
		return u, true
	case "get-content", "import-csv", "import-clixml", "format-hex":
		return u.with(Read, false, paths()...), true
	case "select-string":
		p.bind("pattern")
		return u.with(Read, false, paths()...), true
	case "set-content", "add-content", "clear-content", "out-file", "tee-object", "export-csv", "export-clixml":
		return u.with(Write, false, splitList(p.bind(pathNames))...), true
	case "new-item":
		file := p.bind(pathNames)
		if p.has("name") {
			file = cmp.Or(file, ".") + "/" + p.value("name")
		}
		return u.with(Write, false, file).with(Read, false, p.value("target")), true
	case "copy-item", "move-item", "rename-item", "compress-archive":
		if len(p.operands) == 1 && !p.has(pathNames+" destination destinationpath newname") && piped() != "" {
			p.options = append(p.options, option{"destination", p.bind("")})
		}
		sources := paths()
		moves := name == "move-item" || name == "rename-item"
		return u.transfer(sources, p.bind("destination destinationpath newname"), name != "copy-item" || p.has("recurse"), moves), true
	case "invoke-webrequest", "invoke-restmethod":
		return u.with(Write, false, p.value("outfile")).with(Read, false, p.value("infile")), true
	}
	verb, _, isCmdlet := strings.Cut(name, "-")
	return nil, isCmdlet && wordlist.Has("get write test resolve join split set out select where foreach format measure sort new", verb)
}

func methodUses(name string, args []string) (u uses) {
	class, method, _ := strings.Cut(name, "::")
	first, rest := shiftWord(args)
	second, _ := shiftWord(rest)
	switch {
	case class != "[io.file]" && class != "[io.directory]":
		return nil
	case method == "delete":
		return u.with(Delete, second != "" && second != psFalse, first)
	case method == "copy" || method == "move":
		return u.transfer([]string{first}, second, true, method == "move")
	case strings.HasPrefix(method, "read") || wordlist.Has("open openread opentext", method):
		return u.with(Read, false, first)
	case strings.HasPrefix(method, "write") || strings.HasPrefix(method, "append") || wordlist.Has("create createtext openwrite", method):
		return u.with(Write, false, first)
	}
	return nil
}
