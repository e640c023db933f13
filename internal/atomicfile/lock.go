package atomicfile

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Lock waits for its turn to edit the file at path. Held from reading the file
// to writing it, it makes the edits of concurrent processes all last.
func Lock(ctx context.Context, path string) (io.Closer, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	lock := flock.New(path + ".lock")
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 5*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w; point SHELLGATE_HOME at a folder that you can write", path, err)
	}
	return lock, nil
}
