//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestALinkToAMissingFileIsFollowed(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink("dotfiles/target", link); err != nil {
		t.Fatal(err)
	}
	if err := Write(link, []byte("new"), 0o600); err != nil {
		t.Fatal(err)
	}
	if data, err := os.ReadFile(filepath.Join(filepath.Dir(link), "dotfiles", "target")); err != nil || string(data) != "new" {
		t.Errorf("the target holds %q, %v", data, err)
	}
}

// A pipe stands for /dev/null, to which people link the files that they do not want.
func TestASpecialFileIsNotReplaced(t *testing.T) {
	pipe, link := filepath.Join(t.TempDir(), "pipe"), filepath.Join(t.TempDir(), "link")
	if syscall.Mkfifo(pipe, 0o600) != nil || os.Symlink(pipe, link) != nil {
		t.Fatal("could not make the pipe")
	}
	err := Write(link, []byte("new"), 0o600)
	if info, statErr := os.Stat(pipe); err == nil || statErr != nil || info.Mode().Type() != fs.ModeNamedPipe {
		t.Errorf("the write returned %v, and left %v, %v", err, info, statErr)
	}
}
