package doctor

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"shellgate/discover"
	"shellgate/discover/fakesystem"
	"shellgate/internal/testprog"
	"shellgate/launch"
)

func TestNullDevice(t *testing.T) {
	p := newPatient(t)
	testprog.Need(t, "git")
	p.nullDevice = filepath.Join(t.TempDir(), "null")
	p.expect("null-device", StatusFail, "is broken")
	p.write(p.nullDevice, "")
	p.expect("null-device", StatusFail, "ordinary file")
	p.nullDevice = os.DevNull
	p.expect("null-device", StatusOK, "empty config and for no hooks")
}

func TestMissingNullDriverIsNamed(t *testing.T) {
	p := newPatient(t)
	p.Machine, p.nullDevice = fakesystem.Files(`C:\work\app\README`).Machine(), filepath.Join(t.TempDir(), "null")
	p.expect("null-device", StatusFail, "Null driver", "sc.exe start Null")
}

func TestGitThatIgnoresTheNullDevice(t *testing.T) {
	p := newPatient(t)
	p.setenv("PATH=" + filepath.Dir(p.impostor("git", act{Stdout: "shellgate-marker"})))
	p.expect("null-device", StatusFail, "does not take", "empty config")
	p.setenv("PATH=" + filepath.Dir(p.impostor("git", act{})))
	p.expect("null-device", StatusWarn, "could not check", "the control shows nothing")
}

func TestDeviceNames(t *testing.T) {
	for name, want := range map[string]string{
		"nul": "nul", "NUL.tar.gz": "nul", "Con .txt": "con", "aux.": "aux", "COM1": "com1", "lpt²": "lpt²", "CONOUT$": "conout$",
		"null": "", ".nul": "", "com": "", "com10": "", "com0": "", "console": "", "nul-renamed-1": "",
	} {
		if got := deviceOf(name); got != want {
			t.Errorf("deviceOf(%q) = %q, want %q", name, got, want)
		}
	}
}

// contents returns every file under dir, by its slashed path.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files, root := map[string]string{}, discover.Machine{OS: runtime.GOOS}.LiteralPath(dir)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		files[filepath.ToSlash(path[len(root)+1:])] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestNulFilesAreFixedWithoutLoss(t *testing.T) {
	p := newPatient(t)
	t.Cleanup(func() { _ = os.RemoveAll(p.Machine.LiteralPath(p.Machine.Dir)) })
	before := map[string]string{
		"a/nul": "", "b/c/NUL": "", "d/nul": "output", "d/nul-renamed-1": "earlier", "con.log": "x", "null": "",
		".git/refs/heads/aux": "branch", "bare/HEAD": "", "bare/objects/x": "", "bare/refs/con": "branch",
	}
	for path, content := range before {
		p.write(path, content)
	}
	p.expect("nul-files", StatusFail, "4 stray files", filepath.FromSlash("d/nul (6 bytes)"), filepath.FromSlash("b/c/NUL (0 bytes)"), "--fix")
	if diff := cmp.Diff(before, contents(t, p.Machine.Dir)); diff != "" {
		t.Errorf("files changed without --fix:\n%s", diff)
	}

	p.Fix = true
	p.expect("nul-files", StatusOK, "removed 2 empty files and renamed 2")
	after := map[string]string{
		"d/nul-renamed-2": "output", "d/nul-renamed-1": "earlier", "con-renamed-1.log": "x", "null": "",
		".git/refs/heads/aux": "branch", "bare/HEAD": "", "bare/objects/x": "", "bare/refs/con": "branch",
	}
	if diff := cmp.Diff(after, contents(t, p.Machine.Dir)); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
	p.Fix = false
	p.expect("nul-files", StatusOK, "no file")
}

func TestSourceFilesAreReportedAndKept(t *testing.T) {
	p := newPatient(t)
	t.Cleanup(func() { _ = os.RemoveAll(p.Machine.LiteralPath(p.Machine.Dir)) })
	p.write("src/aux.c", "")
	p.Fix = true
	p.expect("nul-files", StatusWarn, "aux.c", "git mv")
	if _, kept := contents(t, p.Machine.Dir)["src/aux.c"]; !kept {
		t.Error("a source file was removed")
	}
}

func TestNulFileFromBashBreaksGitUntilFixed(t *testing.T) {
	if !onWindows {
		t.Skip("only on Windows does git fail on such a file")
	}
	p := newPatient(t)
	p.git("init")
	// In a variable, the name escapes the launcher's own protection.
	p.doctor().launcher.Run(t.Context(), launch.Script{Text: "name=nul; echo x >$name"}, launch.Options{Timeout: testprog.Patience})
	if p.tryGit("add", "-A").Succeeded() {
		t.Fatal("git added the file")
	}
	p.expect("nul-files", StatusFail, "nul (2 bytes)")
	p.Fix = true
	p.expect("nul-files", StatusOK, "renamed nul to nul-renamed-1")
	p.git("add", "-A")
}

func TestNulFilesFollowsNoLink(t *testing.T) {
	p, outside := newPatient(t), t.TempDir()
	link := filepath.Join(p.Machine.Dir, "link")
	if _ = os.Symlink(outside, link); !p.Machine.IsDir(link) {
		t.Skip("symbolic links cannot be made here")
	}
	p.write(outside+separator+"nul", "")
	p.Fix = true
	p.expect("nul-files", StatusOK, "no file")
	p.Dir = link // the folder that is asked for may itself be a link
	p.expect("nul-files", StatusOK, "removed 1 empty file")
}

func TestUnfinishedSearchIsNotClean(t *testing.T) {
	p := newPatient(t)
	p.Timeout = -time.Nanosecond
	p.expect("nul-files", StatusWarn, "did not finish")
	gone := findDeviceNames(t.Context(), filepath.Join(p.Machine.Dir, "gone"))
	if len(gone.unread) != 1 || !strings.Contains(gone.unread[0], "gone") {
		t.Errorf("unread = %q", gone.unread)
	}
}

func TestHomeIsSearchedOnlyOnRequest(t *testing.T) {
	p := newPatient(t)
	p.Machine = p.Machine.In(p.Machine.Home())
	p.expect("nul-files", StatusSkip, "--dir")
	p.Dir = "."
	p.expect("nul-files", StatusOK)
}
