package atomicfile

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"shellgate/internal/testprog"
)

const versionSize = 1 << 20

// TestMain lets the test binary be a process that rewrites one file until it is killed.
func TestMain(m *testing.M) {
	if path := os.Getenv("REWRITE"); path != "" {
		for version := byte(0); Write(path, bytes.Repeat([]byte{version}, versionSize), 0o600) == nil; {
			version++
		}
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func TestAKilledWriterLeavesAWholeFile(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	for round := range 10 {
		path := filepath.Join(t.TempDir(), "new folder", "file")
		writer := exec.CommandContext(ctx, testprog.Argv(t)[0])
		writer.Env = append(os.Environ(), "REWRITE="+path)
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		testprog.Eventually(t, "the file exists", func() bool {
			_, err := os.Stat(path)
			return err == nil
		})
		time.Sleep(time.Duration(round) * time.Millisecond)
		if writer.Process.Kill() != nil || writer.Wait() == nil {
			t.Fatal("the writer was not killed")
		}
		if data, err := os.ReadFile(path); err != nil || len(data) != versionSize || bytes.Count(data, data[:1]) != versionSize {
			t.Fatalf("%d bytes, %v; want one whole version", len(data), err)
		}
	}
}

func TestTheDraftOfAKilledWriterIsRemoved(t *testing.T) {
	dir, yesterday := t.TempDir(), time.Now().Add(-24*time.Hour)
	stays := map[string]bool{".file.1.tmp": false, ".file.2.tmp": true, ".file.mine.tmp": true, ".other.3.tmp": true}
	for name := range stays {
		path := filepath.Join(dir, name)
		if os.WriteFile(path, nil, 0o600) != nil || name != ".file.2.tmp" && os.Chtimes(path, yesterday, yesterday) != nil {
			t.Fatal("could not write", name)
		}
	}
	if err := Write(filepath.Join(dir, "file"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for name, want := range stays {
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != want {
			t.Errorf("%s: %v; should it stay? %t", name, err, want)
		}
	}
}

func TestLinksAndPermissionsAreKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits, and links need a privilege")
	}
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	if Write(target, []byte("old"), 0o640) != nil || os.Symlink(target, link) != nil || Write(link, []byte("new"), 0o600) != nil {
		t.Fatal("could not write")
	}
	data, _ := os.ReadFile(target)
	if info, err := os.Stat(target); err != nil || string(data) != "new" || info.Mode().Perm() != 0o640 {
		t.Errorf("got %q, %v, %v", data, info, err)
	}
}
