package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"shellgate/discover"
	"shellgate/discover/fakesystem"
	"shellgate/internal/config"
	"shellgate/internal/proxyprobe"
	"shellgate/internal/proxyprobe/proxytest"
	"shellgate/internal/quote"
	"shellgate/internal/testprog"
	"shellgate/launch"
	"shellgate/launch/launchtest"
)

const onWindows = runtime.GOOS == "windows"

func TestMain(m *testing.M) {
	launchtest.Serve()
	serveImpostor()
	os.Exit(m.Run())
}

// An act is all that an impostor does.
type act struct {
	Stdout, Stderr string
	Code           int
	Hang           bool
	Listen         int // a port on which to be a proxy
}

// serveImpostor makes a copy of the test binary perform the act that lies beside it.
func serveImpostor() {
	self, _ := os.Executable()
	var a act
	if text, err := os.ReadFile(self + ".act"); err != nil || json.Unmarshal(text, &a) != nil {
		return
	}
	fmt.Print(a.Stdout)
	fmt.Fprint(os.Stderr, a.Stderr)
	if a.Listen != 0 {
		if listener, err := net.Listen("tcp", proxyprobe.Loopback(a.Listen)); err == nil {
			proxytest.HTTP("")(listener)
		}
	}
	if a.Hang {
		time.Sleep(testprog.Patience)
	}
	os.Exit(a.Code)
}

// A patient is a machine for a test to break: a home, a project and settings of
// its own, no proxy, and no port to scan.
type patient struct {
	Options
	t           *testing.T
	nullDevice  string
	systemProxy systemProxy
}

func newPatient(t *testing.T) *patient {
	t.Helper()
	env := testprog.Env(t).With("GIT_CONFIG_NOSYSTEM", "1")
	settings, err := config.Load(env)
	if err != nil {
		t.Fatal(err)
	}
	settings.Proxy.ScanPorts, settings.Shell.DiscoverTimeout = nil, testprog.Patience
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	options := Options{Machine: discover.This(env, dir), Settings: settings, Timeout: testprog.Patience}
	return &patient{Options: options, t: t, nullDevice: os.DevNull}
}

const gitRoot = `C:\Program Files\Git`

// newWindowsPatient is a described Windows machine with Git Bash and these files.
func newWindowsPatient(t *testing.T, files ...string) *patient {
	t.Helper()
	p := newPatient(t)
	p.Machine = fakesystem.Files(append(files, `C:\work\app\README`, `C:\Windows\System32\find.exe`, `C:\Windows\System32\sort.exe`,
		gitRoot+`\usr\bin\bash.exe`, gitRoot+`\usr\bin\msys-2.0.dll`, gitRoot+`\usr\bin\find.exe`, gitRoot+`\usr\bin\sort.exe`, gitRoot+`\usr\bin\link.exe`,
	)...).Machine()
	return p
}

func (p *patient) doctor() *Doctor {
	p.t.Helper()
	d, err := New(p.Options)
	if err != nil {
		p.t.Fatal(err)
	}
	d.nullDevice, d.systemProxy = p.nullDevice, func() (systemProxy, error) { return p.systemProxy, nil }
	return d
}

func (p *patient) check(id string) Result {
	p.t.Helper()
	results, err := p.doctor().Run(p.t.Context(), id)
	if err != nil {
		p.t.Fatal(err)
	}
	return results[0]
}

// expect runs a check, and requires a status and each part somewhere in the text.
func (p *patient) expect(id string, status Status, parts ...string) Result {
	p.t.Helper()
	result := p.check(id)
	missing := slices.DeleteFunc(parts, func(part string) bool { return strings.Contains(textOf(result), part) })
	if result.Status != status || len(missing) > 0 || result.IsProblem() == (result.Fix == "") {
		p.t.Fatalf("%s is %s, want %s with %q, and a fix only for a problem:\n%s", id, result.Status, status, missing, textOf(result))
	}
	return result
}

func textOf(r Result) string {
	return strings.Join(slices.Concat([]string{r.Message}, r.Details, []string{r.Fix}), "\n")
}

// mend carries out a result's fix, which must consist of commands that it knows.
func (p *patient) mend(result Result) {
	p.t.Helper()
	for line := range strings.Lines(result.Fix) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		line = strings.NewReplacer("Remove-Item Env:", "unset ", "$env:", "export ", " = ", "=").Replace(line)
		words, err := config.SplitCommand(line)
		if err != nil {
			p.t.Fatal(err)
		}
		switch {
		case words[0] == "git":
			p.git(words[1:]...)
		case words[0] == "unset":
			p.Machine.Env = p.Machine.Env.Without(words[1])
		case words[0] == "export":
			p.setenv(words[1])
		case strings.HasPrefix(line, "shellgate config set "):
			p.set(words[3], words[4])
		case strings.HasPrefix(line, "shellgate config unset "):
			p.reload(config.Unset(p.t.Context(), p.Settings.Paths, words[3]))
		default:
			p.t.Fatalf("cannot carry out %q", line)
		}
	}
}

func (p *patient) setenv(entries ...string) { p.Machine.Env = p.Machine.Env.WithEntries(entries...) }

// set stores a setting as the user would.
func (p *patient) set(key, value string) {
	p.t.Helper()
	p.reload(config.Set(p.t.Context(), p.Settings.Paths, key, value))
}

func (p *patient) reload(editErr error) {
	p.t.Helper()
	settings, err := config.Load(p.Machine.Env.With("SHELLGATE_HOME", p.Settings.Paths.Data))
	if editErr != nil || err != nil {
		p.t.Fatal(editErr, err)
	}
	settings.Proxy.ScanPorts, settings.Shell.DiscoverTimeout = p.Settings.Proxy.ScanPorts, testprog.Patience
	p.Settings = settings
}

func (p *patient) git(args ...string) {
	p.t.Helper()
	if result := p.tryGit(args...); !result.Succeeded() {
		p.t.Fatalf("git %v: %+v", args, result)
	}
}

func (p *patient) tryGit(args ...string) launch.Result {
	git := launch.Program{Path: testprog.Need(p.t, "git"), Args: args, Env: p.Machine.Env}
	return p.doctor().launcher.Exec(p.t.Context(), git, launch.Options{Timeout: testprog.Patience})
}

// write makes a file, even one that is named like a device.
func (p *patient) write(path, content string) {
	p.t.Helper()
	if !filepath.IsAbs(path) {
		path = p.Machine.Dir + separator + filepath.FromSlash(path)
	}
	path = discover.Machine{OS: runtime.GOOS}.LiteralPath(path)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		p.t.Fatal(err)
	}
}

// impostor returns a program of that name, in a folder of its own, that performs an act.
func (p *patient) impostor(name string, a act) string {
	p.t.Helper()
	if onWindows {
		name += ".exe"
	}
	path := filepath.Join(p.t.TempDir(), name)
	image, err := os.ReadFile(testprog.Argv(p.t)[0])
	if err != nil {
		p.t.Fatal(err)
	}
	p.write(path, string(image))
	script, _ := json.Marshal(a)
	p.write(path+".act", string(script))
	return path
}

func TestRunKeepsTheOrderAndRefusesUnknownChecks(t *testing.T) {
	d := newPatient(t).doctor()
	results, err := d.Run(t.Context(), "log", "config", "log")
	if err != nil || len(results) != 2 || results[0].ID != "config" || results[1].ID != "log" {
		t.Errorf("results = %+v, %v", results, err)
	}
	if _, err := d.Run(t.Context(), "proxy-prot"); err == nil || !strings.Contains(err.Error(), "did you mean proxy-port") {
		t.Errorf("error = %v", err)
	}
}

func TestProjectMustBeAFolder(t *testing.T) {
	p := newPatient(t)
	p.Dir = "gone"
	if _, err := New(p.Options); err == nil || !strings.Contains(err.Error(), "gone is not a folder") {
		t.Errorf("error = %v", err)
	}
	p.Dir, p.Machine.Dir = "", ""
	if _, err := New(p.Options); err == nil || !strings.Contains(err.Error(), "has been deleted") {
		t.Errorf("error = %v", err)
	}
}

// deadDrive is a system on which one folder does not answer.
type deadDrive struct {
	discover.System
	revived <-chan struct{}
}

func (s deadDrive) Stat(path string) (fs.FileInfo, error) {
	if strings.HasPrefix(path, `N:\`) {
		<-s.revived
	}
	return s.System.Stat(path)
}

func TestStuckChecksTimeOutSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, revive := context.WithCancel(t.Context())
		defer revive()
		p := newWindowsPatient(t)
		p.Machine.System, p.Timeout = deadDrive{p.Machine.System, ctx.Done()}, 10*time.Second
		p.setenv(`PATH=N:\tools`)
		began := time.Now()
		results, err := p.doctor().Run(t.Context(), "config", "wsl-bash", "path")
		if elapsed := time.Since(began); err != nil || elapsed >= 2*p.Timeout {
			t.Fatalf("took %s: %v", elapsed, err)
		}
		for i, want := range []string{"every setting", "could not check within 10s", "could not check within 10s"} {
			if !strings.HasPrefix(results[i].Message, want) {
				t.Errorf("result = %+v, want %q", results[i], want)
			}
		}
	})
}

func TestQuotedWordsSurviveTheUsersShell(t *testing.T) {
	const word = `a b'c"$(d)%e%’ \f`
	p := newPatient(t)
	for dialect, script := range map[config.Dialect]string{
		config.Bash:       "printf %s " + quote.Bash(word),
		config.PowerShell: "[Console]::Write(" + newWindowsPatient(t).doctor().quote(word) + ")",
	} {
		t.Run(string(dialect), func(t *testing.T) {
			if dialect == config.PowerShell {
				testprog.Need(t, "pwsh")
			}
			result := p.doctor().launcher.Run(t.Context(), launch.Script{Dialect: dialect, Text: script}, launch.Options{Timeout: testprog.Patience})
			if result.Stdout.Text != word {
				t.Errorf("%s gave %+v", script, result)
			}
		})
	}
}

func TestConfig(t *testing.T) {
	p := newPatient(t)
	p.set("enabled", "false")
	p.mend(p.expect("config", StatusWarn, "paused"))
	p.expect("config", StatusOK, "default")

	p.setenv("SHELLGATE_DISABLED=1", "SHELLGATE_PROXY_COMMAND=proxy hunter2")
	p.reload(nil)
	p.mend(p.expect("config", StatusWarn, "SHELLGATE_DISABLED"))
	p.reload(nil)
	if text := textOf(p.expect("config", StatusOK, "proxy.command")); strings.Contains(text, "hunter2") {
		t.Errorf("a value is shown: %s", text)
	}
}

func TestLog(t *testing.T) {
	p := newPatient(t)
	p.set("log.path", t.TempDir())
	p.mend(p.expect("log", StatusFail, "cannot be written"))
	p.expect("log", StatusOK, "shellgate.log")

	p.write(p.Settings.LogFile(), strings.Repeat("\n", 5<<20))
	p.write(filepath.Join(p.Settings.LogFile()+".1", "obstacle"), "")
	homeless := *p
	homeless.Machine.Env = p.Machine.Env.Without("HOME").Without("USERPROFILE")
	homeless.expect("log", StatusFail, "set SHELLGATE_HOME")
	p.mend(p.expect("log", StatusFail, "rotate"))
	p.expect("log", StatusOK)

	p.set("log.enabled", "false")
	p.expect("log", StatusSkip, "log.enabled")
}
