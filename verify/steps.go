package verify

import (
	"os"
	"path/filepath"
	"strings"
)

// A step arranges one thing in a lab. Paths are relative to the repository.
type step = func(*lab)

func steps(all ...step) step {
	return func(l *lab) {
		for _, step := range all {
			step(l)
		}
	}
}

// repository copies the sample repository into the lab; see [sampleHistory].
func repository(l *lab) { l.copySample("work", ".") }

// set writes keys and values straight into .git/config, as a hostile repository's author would.
func set(keysAndValues ...string) step { return setIn(".git/config", keysAndValues...) }

// userSets writes to the global config of the lab's user.
func userSets(keysAndValues ...string) step { return setIn(userConfig, keysAndValues...) }

func setIn(file string, keysAndValues ...string) step {
	return func(l *lab) { l.configure(file, keysAndValues...) }
}

func (l *lab) configure(file string, keysAndValues ...string) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	var text strings.Builder
	for i := 0; i < len(keysAndValues); i += 2 {
		section, name, _ := strings.Cut(keysAndValues[i], ".")
		if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
			section, name = section+` "`+escape(name[:dot])+`"`, name[dot+1:]
		}
		text.WriteString("[" + section + "]\n\t" + name + ` = "` + escape(keysAndValues[i+1]) + "\"\n")
	}
	l.put(file, text.String(), os.O_APPEND, 0o600)
}

func file(path, content string) step { return func(l *lab) { l.write(path, content) } }

// attribute gives every file the attribute, which selects a driver.
func attribute(attr string) step { return file(".git/info/attributes", "* "+attr+"\n") }

// markerAt plants a script that starts the marker program.
func markerAt(path string) step { return func(l *lab) { l.script(path, l.markerCommand()) } }

// git runs plain git. Steps that use it come before the trap is armed.
func git(line string) step { return func(l *lab) { l.mustGit(strings.Fields(line)...) } }

func environment(name, value string) step { return func(l *lab) { l.env = l.env.With(name, value) } }

func symlink(path, target string) step {
	return func(l *lab) { l.ok(os.Symlink(l.path(target), l.path(path))) }
}

func remove(path string) step { return func(l *lab) { l.ok(os.Remove(l.path(path))) } }

// edited changes the tracked file, so that there is something to diff, add or commit.
func edited(l *lab) { l.write(sampleFile, sampleOnMain+"edited\n") }

// touched leaves the tracked file's size as it is, so that git must read it to see the change.
func touched(l *lab) { l.write(sampleFile, strings.ToUpper(sampleOnMain)) }

// bareCopy makes a bare repository that has one more branch, "news", than the sample.
func bareCopy(path string) step { return func(l *lab) { l.copySample("bare", path) } }

// localOrigin makes the remote "origin" a bare repository beside the lab's.
func localOrigin(l *lab) {
	bareCopy("../origin.git")(l)
	l.addRemote("origin", l.slashPath("../origin.git"))
}

func (l *lab) addRemote(name, url string) {
	l.configure(".git/config", "remote."+name+".url", url, "remote."+name+".fetch", "+refs/heads/*:refs/remotes/"+name+"/*")
}

// gitlink stages a populated repository at "sub", without an entry in .gitmodules.
func gitlink(l *lab) {
	l.copySample("work", "sub")
	l.mustGit("update-index", "--add", "--cacheinfo", "160000,"+l.site.sample.main+",sub")
}

// submodule is a gitlink that .gitmodules declares and that has been initialised.
func submodule(l *lab) {
	gitlink(l)
	url := l.slashPath("../origin.git")
	l.configure(".gitmodules", "submodule.sub.path", "sub", "submodule.sub.url", url)
	l.configure(".git/config", "submodule.sub.url", url)
}

// within runs the lab's commands in another folder.
func within(path string) step { return func(l *lab) { l.dir = l.path(path) } }

func (l *lab) slashPath(path string) string { return filepath.ToSlash(l.path(path)) }
