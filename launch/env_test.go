package launch

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shellgate/discover"
	"shellgate/discover/fakesystem"
	"shellgate/internal/config"
	"shellgate/internal/testprog"
)

func TestEnvIsSound(t *testing.T) {
	for _, c := range []struct{ given, keep, want []string }{
		{want: []string{"LANG=C.UTF-8", "PYTHONUTF8=1", "WSL_UTF8=1", "GIT_TERMINAL_PROMPT=0"}},
		{given: []string{"LANG=zh_CN.UTF-8", "pager=less"}, want: []string{"LANG=zh_CN.UTF-8", "PAGER=cat"}},
		{given: []string{"LANG=en_US.utf8", "LC_ALL=zh_CN.GBK"}, want: []string{"LC_ALL=C.UTF-8"}},
		{given: []string{"MSYS_NO_PATHCONV=1", "MSYS2_ARG_CONV_EXCL=*"}, want: []string{"MSYS_NO_PATHCONV=", "MSYS2_ARG_CONV_EXCL="}},
		{given: []string{"GIT_ASKPASS=mine", "MSYS_NO_PATHCONV=1"}, keep: []string{"git_askpass", "MSYS_NO_PATHCONV"}, want: []string{"GIT_ASKPASS=mine", "MSYS_NO_PATHCONV=1"}},
		{
			given: []string{"GIT_CONFIG_COUNT=2", "GIT_CONFIG_VALUE_0=a", "GIT_CONFIG_KEY_1=x.y", "GIT_CONFIG_VALUE_1=b"},
			want:  []string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=x.y", "GIT_CONFIG_VALUE_0=b"},
		},
	} {
		l := &Launcher{Settings: config.Defaults(), Machine: fakesystem.Files().Machine(c.given...)}
		l.Settings.Run.KeepEnv = c.keep
		for _, entry := range c.want {
			if name, value, _ := strings.Cut(entry, "="); l.Env().Get(name) != value {
				t.Errorf("given %q: %s=%s, want %s", c.given, name, l.Env().Get(name), entry)
			}
		}
	}
}

func TestADamagedWindowsEnvironmentIsRestored(t *testing.T) {
	needWindows(t)
	l := newTestLauncher(t)
	damaged := l.Machine.Env.Without("ComSpec", "SystemRoot", "windir", "PATH", "TEMP").WithEntries("PATHEXT=.CPL", `Path=C:\nowhere`)
	l.Machine = discover.This(damaged, l.Machine.Dir)
	result := runIn(t, l, config.Cmd, `"`+strings.Join(testprog.Argv(t, "env", "PATH", "PATHEXT", "ComSpec", "SystemRoot", "TEMP"), `" "`)+`"`)
	if lines := strings.Fields(strings.ReplaceAll(result.Stdout.Text, " ", "")); len(lines) != 5 || !strings.Contains(lines[1], ".EXE") {
		t.Errorf("got %+v; want each essential once", result)
	}
	wantExit(t, runBash(t, l, "cmd /c exit 7"), 7, "")
}

func TestGitWaitsForNoEditor(t *testing.T) {
	t.Parallel()
	marker := filepath.ToSlash(filepath.Join(t.TempDir(), "editor-ran"))
	l := newTestLauncher(t, "EDITOR=echo >'"+marker+"'")
	const history = "git init -q . && git config user.name a && git config user.email a@example.com && " +
		"git commit -q --allow-empty -m one && git commit -q --allow-empty -m two && "
	wantExit(t, runBash(t, l, history+"git commit -q --amend --allow-empty && ! git rebase -i HEAD~1 && git log -1 --format=%s"), 0, "two\n")
	if l.Machine.IsFile(marker) {
		t.Fatal("the editor ran")
	}
	l.Settings.Run.KeepEnv = []string{"EDITOR", "VISUAL", "GIT_EDITOR"}
	if runBash(t, l, "git commit -q --amend --allow-empty"); !l.Machine.IsFile(marker) {
		t.Error("the editor did not run when it was kept, so this proves nothing")
	}
}

func TestGitAsksForNoCredentials(t *testing.T) {
	if testprog.UnderWine() {
		t.Skip("the rig's git has no HTTP")
	}
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "stored" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	dir := t.TempDir()
	l := newTestLauncher(t, "GIT_CONFIG_NOSYSTEM=1", "GIT_ASKPASS="+writeTestFile(t, filepath.Join(dir, "ask"), "#!/bin/sh\n: >\"$0.ran\"\n"))
	if result := runBash(t, l, "git ls-remote "+server.URL); result.Succeeded() || l.Machine.IsFile(filepath.Join(dir, "ask.ran")) {
		t.Errorf("got %+v; want a quick failure, with no prompt", result)
	}
	wantExit(t, runBash(t, l, `git -c 'credential.helper=!printf "username=a\npassword=stored\n" #' ls-remote `+server.URL), 0, "")
	l.Settings.Run.KeepEnv = []string{"GIT_ASKPASS"}
	if runBash(t, l, "git ls-remote "+server.URL); !l.Machine.IsFile(filepath.Join(dir, "ask.ran")) {
		t.Error("the prompt did not run when it was kept, so this proves nothing")
	}
}

func TestWorkingDirectory(t *testing.T) {
	t.Parallel()
	l := newTestLauncher(t)
	dir := filepath.Join(l.Machine.Dir, "a b&%世界")
	file := writeTestFile(t, filepath.Join(dir, "file"), "")
	spellings := []string{dir, "a b&%世界/", `"` + dir + `"`}
	if onWindows {
		spellings = append(spellings, "/"+strings.ToLower(dir[:1])+filepath.ToSlash(dir[2:]))
	}
	for _, spelling := range spellings {
		wantExit(t, l.Run(testContext(t), Script{Text: "echo *"}, Options{Dir: spelling}), 0, "file\n")
	}
	wantExit(t, l.Run(testContext(t), Script{Text: "pwd"}, Options{Dir: "/usr/bin"}), 0, "/usr/bin\n")
	wantFailure(t, l.Run(testContext(t), Script{}, Options{Dir: "absent"}), "absent does not exist")
	wantFailure(t, l.Run(testContext(t), Script{}, Options{Dir: file}), "is a file")
	l.Machine.Dir = ""
	wantFailure(t, runBash(t, l, "true"), "no longer exists", "--cwd")
}

func TestStdinIsPassedOnWhenGiven(t *testing.T) {
	t.Parallel()
	file, err := os.Open(writeTestFile(t, filepath.Join(t.TempDir(), "input"), "from a file"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	l, script := withResident(t, newTestLauncher(t)), Script{Text: testprog.Bash(t, "cat")}
	wantExit(t, l.Run(testContext(t), script, Options{Stdin: file}), 0, "from a file")
	wantExit(t, l.Run(testContext(t), script, Options{Stdin: strings.NewReader("from a reader")}), 0, "from a reader")
}

func TestShellsGetTheProxyOnlyOnRequest(t *testing.T) {
	t.Parallel()
	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	l := newTestLauncher(t, "SHELLGATE_PROXY_PORT="+proxy.URL[strings.LastIndexByte(proxy.URL, ':')+1:])
	const script = `echo "${https_proxy-$HTTPS_PROXY}"`
	wantExit(t, runBash(t, l, script), 0, "\n")
	l.Settings.Proxy.Apply = config.ProxyAll
	wantExit(t, runBash(t, l, script), 0, proxy.URL+"\n")
}
