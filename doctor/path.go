package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"shellgate/discover"
	"shellgate/internal/config"
)

func (d *Doctor) checkPath(context.Context) Result {
	entries := d.machine.PathEntries()
	if len(entries) == 0 {
		return warn("PATH is empty, so commands find few programs").withFix("# have the host pass PATH on to shellgate")
	}
	healthy := ok("%s, none dead", count(len(entries), "entry", "entries"))
	var problems []Result
	if bash, err := d.machine.Shell(config.Bash, d.settings.Shell); err == nil && d.machine.Windows() { // the bash check reports a failure
		healthy.Message += "; nothing of Windows' shadows bash's tools"
		problems = slices.Concat(d.shadowedTools(bash), d.linkClash(bash))
	}
	return healthy.orProblems(append(problems, d.deadEntries(entries)...)...)
}

// shadowedTools finds Windows' programs that bash would run in place of the Unix ones of the same name.
func (d *Doctor) shadowedTools(bash discover.Shell) []Result {
	m := d.machine
	var names, details []string
	var misordered bool
	for _, name := range []string{"find", "sort", "timeout"} {
		if reached := d.lookUp(name+".exe", bash.PathEntries); m.Within(reached, m.SystemRoot()) {
			names, details = append(names, name), append(details, "in bash, "+name+" is "+reached)
			misordered = misordered || m.IsFile(m.Join(m.Parent(bash.Path), name+".exe"))
		}
	}
	if len(names) == 0 {
		return nil
	}
	result := warn("in bash, Windows' own programs answer for %s", strings.Join(names, ", ")).withDetails(details...)
	if !misordered {
		return []Result{result.withDetails("this bash came without them").withFix(d.install("Git.Git", "git"))}
	}
	result.Status = StatusFail
	kept := slices.DeleteFunc(slices.Clone(d.settings.Shell.PrependPath), func(folder string) bool {
		return m.Within(m.NativePath(folder), m.SystemRoot())
	})
	return []Result{result.withDetails("shell.prepend_path puts Windows' folder before bash's own").withFix(d.setPrependPath(kept))}
}

// linkClash finds GNU's link, which makes a hard link, in front of Microsoft's linker.
func (d *Doctor) linkClash(bash discover.Shell) []Result {
	m := d.machine
	reached := d.lookUp("link.exe", bash.PathEntries)
	linker := d.lookUp("link.exe", slices.DeleteFunc(slices.Clone(bash.PathEntries), m.HoldsMSYS))
	if linker == "" || reached == linker {
		return nil
	}
	return []Result{warn("in bash, GNU's link hides Microsoft's linker, so MSVC and Rust builds fail").
		withDetails("link is "+reached, "the linker is "+linker).
		withFix(d.setPrependPath(append(slices.Clone(d.settings.Shell.PrependPath), m.Parent(linker))))}
}

func (d *Doctor) setPrependPath(folders []string) string {
	if len(folders) == 0 {
		return d.unset("shell.prepend_path")
	}
	return d.set("shell.prepend_path", strings.Join(folders, ","))
}

func (d *Doctor) deadEntries(entries []string) []Result {
	var alive, dead []string
	for _, entry := range entries {
		if reason := d.whyDead(entry); reason == "" {
			alive = append(alive, entry)
		} else {
			dead = append(dead, reason)
		}
	}
	if len(dead) == 0 {
		return nil
	}
	result := warn("PATH has %s", count(len(dead), "dead entry", "dead entries")).withDetails(dead...)
	if d.machine.Windows() {
		return []Result{result.withFix("# remove them from Path in the dialog that this opens:", "rundll32 sysdm.cpl,EditEnvironmentVariables")}
	}
	return []Result{result.withFix("# remove them where your profile sets PATH; for this session:", d.setVariable("PATH", strings.Join(alive, ":")))}
}

func (d *Doctor) whyDead(entry string) string {
	m := d.machine
	switch {
	case entry == "" && m.Windows(): // the usual trailing semicolon
		return ""
	case entry == "":
		return "an empty entry lets the working directory supply programs"
	case strings.HasPrefix(entry, "~"), m.Windows() && strings.Count(entry, "%") >= 2:
		return entry + " was never expanded"
	case !m.IsAbs(entry):
		return entry + " is relative, so the working directory supplies programs"
	}
	switch info, err := m.System.Stat(entry); {
	case errors.Is(err, fs.ErrNotExist):
		return entry + " does not exist"
	case err != nil:
		return fmt.Sprintf("%s cannot be reached: %v", entry, err)
	case !info.IsDir():
		return entry + " is a file, not a folder"
	}
	return ""
}
