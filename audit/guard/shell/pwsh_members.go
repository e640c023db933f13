package shell

import (
	"strings"

	"shellgate/internal/config"
)

// psMember returns a property, or follows a method. A file is represented by its path.
func (w *walker) psMember(node *psNode) string {
	owner := &node.parts[0]
	args := splitList(joinList(w.psValues(node.parts[1:])))
	if owner.kind == psType && len(owner.parts) == 0 {
		return w.psStatic("["+owner.text+"]::"+node.text, args)
	}
	value := w.psValue(owner)
	if entry := psEntry(splitList(value), node.text); entry != Unknown {
		return entry
	}
	switch node.text {
	case "count", "length":
	case "directory", "directoryname", "parent", "psparentpath":
		return eachItem(value, parentDir)
	case "name":
		return eachItem(value, baseName)
	case "basename":
		return eachItem(value, stem)
	case "replace":
		if len(args) == 2 {
			return w.replacedAll(value, args[0], args[1])
		}
	case "fullname", "path", "providerpath", "source", "tostring", "trim", "trimend", "getnewclosure":
		return value
	case "invoke", "invokereturnasis":
		return w.collect(func() { w.call(value, args) })
	case "invokescript":
		w.evaluate(config.PowerShell, strings.Join(args, " "))
	case "delete":
		w.psStatic("[io.directory]::delete", append([]string{value}, args...))
	default:
		if w.callBlocks(args, splitList(value)); value == "" && node.kind == psMember {
			return "" // every property of $null is $null
		}
	}
	return Unknown
}

// psStatic follows a static .NET member.
func (w *walker) psStatic(name string, args []string) string {
	first, rest := shiftWord(args)
	switch name {
	case "[io.path]::gettemppath":
		return w.system.Temp + "/"
	case "[io.path]::combine", "[io.path]::join":
		return strings.Join(args, "/")
	case "[io.path]::getfilename":
		return baseName(first)
	case "[io.path]::getfilenamewithoutextension":
		return stem(first)
	case "[io.path]::getdirectoryname":
		return parentDir(first)
	case "[io.path]::getfullpath":
		return w.resolve(first)
	case "[environment]::getfolderpath":
		if strings.EqualFold(first, "UserProfile") {
			return w.system.Home
		}
	case "[environment]::getenvironmentvariable":
		return w.psVariable("env:" + first)
	case "[environment]::setenvironmentvariable":
		w.psSet("env:"+first, strings.Join(rest[:min(1, len(rest))], ""))
		w.run(append([]string{"setx"}, args...))
	case "[scriptblock]::create":
		return w.define(func([]string) { w.evaluate(config.PowerShell, first) })
	case "[diagnostics.process]::start":
		w.run(append([]string{first}, windowsArguments(strings.Join(rest, " "))...))
	default:
		if strings.HasPrefix(name, "[io.") {
			w.capture(func() { w.runNamed(name, append([]string{name}, args...)) })
		}
	}
	return Unknown
}
