package hosts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"shellgate/internal/atomicfile"
)

const recordVersion = 1

// A record says what install added to one host that cannot be told from the
// user's own work: an empty list, a rule such as "Bash", the file itself.
type record struct {
	Version       int                  `json:"version"`
	ReplacesShell bool                 `json:"replaces_shell"`
	Files         map[string]additions `json:"files"`
	Settings      map[string]string    `json:"settings,omitempty"` // their earlier values; "" if unset

	path string
}

// additions maps the name of each thing added to the text that it replaced, if any.
type additions map[string]string

// The states that a file can be in before anything is added to it.
const (
	missingFile = "missing file"
	emptyFile   = "empty file"
)

func (a additions) has(name string) bool {
	_, ok := a[name]
	return ok
}

// recordPath differs for each folder in which the host keeps settings.
func (h Host) recordPath(s Setup) string {
	return filepath.Join(s.Paths.Data, "hosts", h.Name+"-"+digest([]byte(h.SettingsFile(s)))+".json")
}

// Lock keeps other installations and removals for this host waiting. Hold it from making a plan to applying it.
func (h Host) Lock(ctx context.Context, s Setup) (io.Closer, error) {
	return atomicfile.Lock(ctx, h.recordPath(s))
}

func readRecord(path string) (*record, error) {
	r := &record{Version: recordVersion, Settings: map[string]string{}, path: path}
	content, err := readFile(path)
	if content != nil {
		err = json.Unmarshal(content, r)
	}
	if err != nil {
		return nil, fmt.Errorf("%s, the record of an earlier install, is unreadable (%w): delete it", path, err)
	}
	if r.Version != recordVersion {
		return nil, fmt.Errorf("%s was written by another version of shellgate: uninstall with that one, or delete the file", path)
	}
	return r, nil
}

func (r *record) of(file string) additions {
	if r.Files == nil {
		r.Files = map[string]additions{}
	}
	if r.Files[file] == nil {
		r.Files[file] = additions{}
	}
	return r.Files[file]
}

func (r *record) write() error {
	return atomicfile.Write(r.path, []byte(encode(r, "  ")+"\n"), 0o600)
}

func (r *record) discard() error {
	if err := os.Remove(r.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
