package discover

import "shellgate/internal/config"

// SSH finds the ssh that git should use, outside the workspace. On Windows the
// one that comes with Git is first, as it is for git itself.
func (m Machine) SSH(settings config.Shell) (string, error) {
	candidates := inOrder(
		m.pathSearch("ssh"),
		m.places(SourceStandard, "/usr/bin/ssh", "/bin/ssh", "/usr/local/bin/ssh", "/opt/homebrew/bin/ssh"),
		m.pathSearch("ssh.exe"), // Windows' own, from inside WSL
	)
	if m.Windows() {
		candidates = inOrder(
			m.sshBesideBash(settings),
			m.pathSearch("ssh.exe"),
			m.places(SourceWindowsRoot, m.Join(m.SystemRoot(), `System32\OpenSSH\ssh.exe`)),
			m.places(SourceStandard, m.below("ProgramFiles", `OpenSSH\ssh.exe`), m.below("ProgramFiles(x86)", `OpenSSH\ssh.exe`)),
		)
	}
	found, err := m.first("ssh", candidates, settings.DiscoverTimeout, "install OpenSSH, or set git.ssh_command")
	return found.Path, err
}

func (m Machine) sshBesideBash(settings config.Shell) search {
	return func(yield func(Candidate) bool) {
		for bash := range m.bashSearch(settings) {
			if bash.Reason == "" {
				yield(m.judge(m.Join(m.Parent(bash.Path), "ssh.exe"), bash.Source))
				return
			}
		}
	}
}
