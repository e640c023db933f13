package shell

import (
	"slices"
	"strings"
)

func (w *walker) dir() string { return w.state(dirKey) }

func (w *walker) resolve(name string) string {
	resolved := w.system.Resolve(w.dialect, w.dir(), name)
	w.spend(len(resolved) / 4)
	return resolved
}

// matching returns the files that a name with wildcards stands for, or else the name.
func (w *walker) matching(name string) []string {
	if !strings.ContainsAny(name, "*?") {
		return []string{name}
	}
	pattern := w.resolve(name)
	files, seen := w.expanded[pattern]
	if !seen && w.spend(lookupCost) {
		files = Expand(pattern)
		w.expanded[pattern] = files
	}
	if !w.spend(stepCost*len(files)) || len(files) == 0 {
		return []string{name}
	}
	return files
}

// changeDir follows cd. It is taken to succeed unless the directory is
// missing; the script may have made it, so both outcomes are then kept.
func (w *walker) changeDir(name string) {
	from, to := w.dir(), w.resolve(name)
	if len(to) > maxPath {
		to = Unknown
	}
	w.setState(previousDirKey, from)
	dirs := []string{to}
	if !w.checked && to != from && Known(to) && !w.madeDirs[to] && !isDir(to) {
		dirs = append(dirs, from)
	}
	w.put(dirKey, variable{values: dirs, exported: true})
}

// checking calls run for a command whose failure the script handles, as in "cd x && y".
func (w *walker) checking(run func()) {
	outer := w.checked
	w.checked = true
	run()
	w.checked = outer
}

func (w *walker) pushDir(name string) {
	stack := splitList(w.state(dirStackKey))
	if len(stack) < MaxDepth {
		w.set(dirStackKey, joinList(append(slices.Clip(stack), w.dir())))
	}
	w.changeDir(name)
}

func (w *walker) popDir() {
	if stack := splitList(w.state(dirStackKey)); len(stack) > 0 {
		w.setState(dirKey, stack[len(stack)-1])
		w.set(dirStackKey, joinList(stack[:len(stack)-1]))
	}
}

func (w *walker) previousDir() string {
	if dir := w.state(previousDirKey); dir != "" {
		return dir
	}
	return Unknown
}

// inDir calls run in a child process that starts in the named directory, if one is named.
func (w *walker) inDir(name string, run func()) {
	w.subshell(func() {
		if name != "" {
			w.setState(dirKey, w.resolve(name))
		}
		run()
	})
}
