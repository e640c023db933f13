package discover

// WithProjectRoot returns the machine with the host's project root as its
// workspace, unless that root is too wide to be one.
func (m Machine) WithProjectRoot(root string) Machine {
	if root == "" {
		return m
	}
	if root = m.NativePath(root); m.workspaceOf(root) != "" {
		m.Workspace = root
	}
	return m
}

// workspaceOf returns the repository around dir, else dir itself, else "".
func (m Machine) workspaceOf(dir string) string {
	for folder := dir; m.canBeWorkspace(folder); folder = m.Parent(folder) {
		if _, err := m.System.Stat(m.Join(folder, ".git")); err == nil {
			return m.Clean(folder)
		}
	}
	if m.canBeWorkspace(dir) && !m.Within(m.Home(), dir) { // C:\Users is no project
		return m.Clean(dir)
	}
	return ""
}

// canBeWorkspace rules out a drive's root and the home folder.
func (m Machine) canBeWorkspace(dir string) bool {
	return m.IsAbs(dir) && !m.IsRoot(dir) && !m.SamePath(dir, m.Home())
}
