//go:build unix

package audit

import (
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// hookSuffix is what git also tries after a hook's name.
const hookSuffix = ""

// noConfig is a config file that reads as empty and cannot be written. Git
// writes config by renaming, which as root would replace the device itself.
const noConfig = "/dev/null/config"

func statFile(path string) (fileState, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return fileState{}, err
	}
	return fileState{
		Size:     stat.Size,
		Modified: stat.Mtim.Nano(),
		Changed:  stat.Ctim.Nano(),
		Device:   uint64(stat.Dev), //nolint:unconvert,nolintlint // narrower on some systems
		File:     stat.Ino,
	}, nil
}

func finalPath(path string) (string, error) { return filepath.EvalSymlinks(path) }

func searchable(path string) bool { return unix.Access(path, unix.X_OK) == nil }

func executable(info fs.FileInfo) bool { return info.Mode()&0o111 != 0 }
