package discover

import (
	"strings"

	"shellgate/internal/config"
)

// Git finds git: on PATH but outside the workspace, else in the usual places.
func (m Machine) Git(settings config.Shell) (string, error) {
	candidates := inOrder(m.pathSearch("git"), m.places(SourceStandard, "/usr/bin/git", "/usr/local/bin/git"))
	if m.Windows() {
		candidates = inOrder(m.pathSearch("git.exe"), m.gitBesideBash(settings))
	}
	found, err := m.first("git", candidates, settings.DiscoverTimeout, "install git, and put it on PATH")
	return found.Path, err
}

// GitFolders returns where Git for Windows keeps the sh and the other programs
// that git starts. Its launchers put them on PATH; a bare git.exe need not.
func (m Machine) GitFolders(git string) []string {
	if !m.Windows() {
		return nil
	}
	bash, found := m.bashBeside(git)
	if !found {
		return nil
	}
	folders, _ := m.installFolders(m.installRoot(bash))
	return folders
}

func (m Machine) gitBesideBash(settings config.Shell) search {
	return func(yield func(Candidate) bool) {
		for bash := range m.bashSearch(settings) {
			if bash.Reason == "" && !yield(m.judge(m.Join(m.installRoot(bash.Path), `cmd\git.exe`), bash.Source)) {
				return
			}
		}
	}
}

// Program finds a program that the user named. A path is taken at its word; a
// bare name is looked for on PATH, outside the workspace.
func (m Machine) Program(name string, settings config.Shell) (string, error) {
	names := []string{name}
	if m.Windows() && !strings.Contains(m.Base(name), ".") {
		names = []string{name + ".exe", name + ".com", name + ".cmd", name + ".bat"}
	}
	var searches []search
	for _, name := range names {
		if strings.ContainsAny(name, "/"+m.separator()) {
			m.Workspace = ""
			searches = append(searches, m.places(SourceSetting, m.NativePath(name)))
		} else {
			searches = append(searches, m.pathSearch(name))
		}
	}
	found, err := m.first(name, inOrder(searches...), settings.DiscoverTimeout, "install it, or give its full path")
	return found.Path, err
}
