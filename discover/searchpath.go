package discover

import (
	"slices"
	"strings"

	"shellgate/internal/config"
)

// PathEntries returns the folders of the machine's PATH.
func (m Machine) PathEntries() []string {
	path := m.Env.Get("PATH")
	if path == "" {
		return nil
	}
	entries := strings.Split(path, m.ListSeparator())
	if m.Windows() {
		for i, entry := range entries {
			entries[i] = strings.ReplaceAll(entry, `"`, "")
		}
	}
	return entries
}

// ListSeparator returns what stands between the folders of PATH.
func (m Machine) ListSeparator() string {
	if m.Windows() {
		return ";"
	}
	return ":"
}

// installFolders returns the program folders of an MSYS install, and the name of its toolchain.
func (m Machine) installFolders(root string) (folders []string, msystem string) {
	for _, toolchain := range []string{"ucrt64", "mingw64", "clang64", "clangarm64", "mingw32"} {
		if folder := m.Join(root, toolchain, "bin"); m.IsDir(folder) {
			folders = append(folders, folder)
			if msystem == "" {
				msystem = strings.ToUpper(toolchain)
			}
		}
	}
	for _, name := range []string{`usr\bin`, "bin", `usr\local\bin`} {
		if folder := m.Join(root, name); m.IsDir(folder) {
			folders = append(folders, folder)
		}
	}
	return folders, msystem
}

// composePath puts a shell's own folders first, so that its find and sort beat
// Windows' programs of those names, and keeps the machine's PATH after them.
func (m Machine) composePath(dialect config.Dialect, own []string, settings config.Shell) []string {
	entries := slices.Concat(m.absolute(settings.PrependPath), own, m.absolute(settings.ExtraPath), m.PathEntries())
	if !m.Windows() {
		return entries
	}
	entries = append(entries, m.Join(m.SystemRoot(), "System32"), m.SystemRoot())
	seen := map[string]bool{}
	return slices.DeleteFunc(entries, func(entry string) bool {
		key := m.pathKey(entry)
		repeated := seen[key]
		seen[key] = true
		return entry == "" || repeated || dialect != config.Bash && strings.HasSuffix(key, `\usr\bin`) && m.HoldsMSYS(entry)
	})
}

// absolute keeps the settings' folders that do not move with the working directory.
func (m Machine) absolute(spellings []string) []string {
	m.Dir = ""
	var folders []string
	for _, spelling := range spellings {
		if folder := m.NativePath(spelling); m.IsAbs(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// HoldsMSYS reports whether the programs in a folder run on the MSYS or Cygwin runtime.
func (m Machine) HoldsMSYS(folder string) bool {
	return m.Windows() && (m.IsFile(m.Join(folder, "msys-2.0.dll")) || m.IsFile(m.Join(folder, "cygwin1.dll")))
}
