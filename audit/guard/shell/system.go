package shell

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"shellgate/internal/config"
	"shellgate/internal/environ"
)

// A System describes the machine that a script would run on.
type System struct {
	Windows   bool
	FoldsCase bool // file names that differ in case are the same
	Env       environ.Env
	// Home and Temp are the user's folders, spelled as Resolve does.
	Home, Temp string
}

// Resolve returns the absolute path that name means to a script in dir. On
// every system it has forward slashes, and a drive letter in upper case. A
// path whose start is not known starts with [Unknown].
func (s *System) Resolve(dialect config.Dialect, dir, name string) string {
	if s.Windows || dialect != config.Bash || Drive(name) != "" && strings.HasPrefix(name[2:], `\`) {
		name = strings.ReplaceAll(name, `\`, "/")
		name = strings.TrimPrefix(strings.TrimPrefix(name, "//?/"), "//./")
	}
	if dialect == config.PowerShell && (name == "~" || strings.HasPrefix(name, "~/")) {
		name = s.Home + name[1:]
	}
	if s.Windows && dialect == config.Bash {
		name = s.fromMSYS(name)
	}
	drive := Drive(name)
	switch {
	case strings.HasPrefix(name, Unknown):
		return name
	case drive != "" && (len(name) == 2 || name[2] == '/' || drive != Drive(dir)):
		return s.clean(drive, name[2:])
	case drive != "": // C:name is relative to the directory on that drive
		name = name[2:]
	case s.Windows && strings.HasPrefix(name, "//") && strings.Trim(name, "/*.") != "":
		return s.clean("/", name)
	case strings.HasPrefix(name, "/") && dialect != config.Bash:
		return s.clean(Drive(dir), name)
	case strings.HasPrefix(name, "/"):
		return s.clean("", name)
	}
	if strings.HasPrefix(dir, Unknown) {
		return Unknown + "/" + name
	}
	volume := Drive(dir)
	if strings.HasPrefix(dir, "//") {
		volume = "/"
	}
	return s.clean(volume, dir[len(volume):]+"/"+name)
}

// Drive returns the drive that a path starts with, such as "C:".
func Drive(name string) string {
	if len(name) >= 2 && name[1] == ':' && isLetter(name[0]) {
		return strings.ToUpper(name[:2])
	}
	return ""
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// fromMSYS translates the mounts of Git Bash, Cygwin and WSL.
func (s *System) fromMSYS(name string) string {
	if rest, ok := strings.CutPrefix(name, "/tmp"); ok && (rest == "" || rest[0] == '/') {
		return s.Temp + rest
	}
	for _, mount := range [...]string{"/", "/cygdrive/", "/mnt/"} {
		if rest, ok := strings.CutPrefix(name, mount); ok && rest != "" && isLetter(rest[0]) && (len(rest) == 1 || rest[1] == '/') {
			return rest[:1] + ":/" + rest[1:]
		}
	}
	return name
}

func (s *System) clean(volume, name string) string {
	name = path.Clean("/" + name)
	if !s.Windows {
		return volume + name
	}
	// Windows ignores a name's trailing dots and spaces, and its data stream.
	elements := strings.Split(name, "/")
	for i, element := range elements {
		element, _, _ = strings.Cut(element, ":")
		elements[i] = strings.TrimRight(element, ". ")
	}
	return volume + path.Clean(strings.Join(elements, "/"))
}

const maxPath = 4096

// Local reports whether a resolved path can be looked up on this machine's own
// disks. A network path is not: looking would contact the host that it names.
func Local(name string) bool {
	return len(name) < maxPath && filepath.IsAbs(name) && !strings.HasPrefix(name, "//") &&
		Known(name) && !strings.Contains(name, "\x00")
}

// Expand returns the local files that a resolved path with wildcards matches.
func Expand(pattern string) []string {
	if !Local(pattern) {
		return nil
	}
	files, _ := filepath.Glob(pattern) // a malformed pattern matches nothing, as in a shell
	for i, file := range files {
		files[i] = filepath.ToSlash(file)
	}
	return files
}

func isDir(name string) bool {
	if !Local(name) {
		return false
	}
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// Exists reports whether a resolved path is known to name something.
func Exists(name string) bool {
	if !Local(name) {
		return false
	}
	_, err := os.Lstat(name)
	return err == nil
}
