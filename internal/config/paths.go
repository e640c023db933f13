package config

import (
	"fmt"
	"os/user"
	"path/filepath"
	"runtime"

	"shellgate/internal/environ"
)

// Paths are where shellgate keeps the user's files. They are never empty, and
// never depend on the working directory.
type Paths struct {
	Settings string // the config.toml file
	Data     string // the folder of trust and approvals
	Cache    string // the folder of what can be rebuilt
	State    string // the folder of the log and of locks
}

// nowhere stands in for the home of an account that has none: no folder can be made below it.
const nowhere = "/dev/null/no:home"

// PathsIn keeps everything in one folder, as SHELLGATE_HOME does.
func PathsIn(dir string) Paths {
	return Paths{Settings: filepath.Join(dir, "config.toml"), Data: dir, Cache: filepath.Join(dir, "cache"), State: dir}
}

// FindPaths returns the user's folders by the platform's convention.
func FindPaths(env environ.Env) (Paths, error) {
	if dir := env.Get("SHELLGATE_HOME"); dir != "" {
		if !filepath.IsAbs(dir) {
			return Paths{}, fmt.Errorf("SHELLGATE_HOME is %q, which would move with the working directory; make it an absolute path", dir)
		}
		return PathsIn(dir), nil
	}
	folder := func(variable, belowHome string) string {
		base := env.Get(variable)
		if !filepath.IsAbs(base) {
			base = filepath.Join(home(env), belowHome)
		}
		return filepath.Join(base, "shellgate")
	}
	var paths Paths
	switch runtime.GOOS {
	case "windows":
		paths = PathsIn(folder("APPDATA", "AppData/Roaming"))
		paths.State = folder("LOCALAPPDATA", "AppData/Local")
		paths.Cache = filepath.Join(paths.State, "cache")
	case "darwin":
		paths = PathsIn(folder("XDG_CONFIG_HOME", "Library/Application Support"))
		paths.State = folder("XDG_STATE_HOME", "Library/Logs")
		paths.Cache = folder("XDG_CACHE_HOME", "Library/Caches")
	default:
		paths = PathsIn(folder("XDG_CONFIG_HOME", ".config"))
		paths.State = folder("XDG_STATE_HOME", ".local/state")
		paths.Cache = folder("XDG_CACHE_HOME", ".cache")
	}
	return paths, nil
}

// LogFile returns the journal's path.
func (s *Settings) LogFile() string {
	if s.Log.Path != "" {
		return s.Log.Path
	}
	return filepath.Join(s.Paths.State, "shellgate.log")
}

func home(env environ.Env) string {
	variable := "HOME"
	if runtime.GOOS == "windows" {
		variable = "USERPROFILE"
	}
	if dir := env.Get(variable); filepath.IsAbs(dir) {
		return dir
	}
	if account, err := user.Current(); err == nil && filepath.IsAbs(account.HomeDir) {
		return account.HomeDir
	}
	return nowhere
}
