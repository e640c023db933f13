package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shellgate/internal/config"
	"shellgate/internal/testprog"
)

func TestBatchFile(t *testing.T) {
	batch, err := batchFile("echo 你好\nexit /b 3\r\nrem", `C:\work`, 936)
	if err != nil || !strings.HasSuffix(batch, "\r\necho \xc4\xe3\xba\xc3\r\nexit /b 3\r\nrem\r\n") || !strings.Contains(batch, `chcp.com" 936 `) {
		t.Errorf("got %q, %v; want CRLF lines in code page 936", batch, err)
	}
	if batch, _ := batchFile("cd", `\\host\share`, 65001); !strings.Contains(batch, "\r\npushd ") || !strings.Contains(batch, "\r\npopd ") {
		t.Errorf("got %q; want pushd and popd for a share", batch)
	}
	if _, err := batchFile("echo 你好", `C:\`, 1252); err == nil || !strings.Contains(err.Error(), "shell.cmd_code_page") {
		t.Errorf("got %v; want a refusal of text that the code page lacks", err)
	}
	if _, err := batchFile("rem\necho "+strings.Repeat("x", 9000), `C:\`, 65001); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v; want a refusal of a line that cmd would cut", err)
	}
}

func TestCmdScriptsRunAsTyped(t *testing.T) {
	needWindows(t)
	l := newTestLauncher(t, "SHELLGATE_HOME="+filepath.Join(t.TempDir(), "a&b (c) ^,;%PATH%!"))
	cases := []transportCase{
		{"quotes", `if exist "C:\Program Files" echo "a&b"`, 0, "\"a&b\"\n"},
		{"goto with LF", "goto two\n:one\necho one\nexit /b 4\n:two\necho two\ngoto one", 4, "two\none\n"},
		{"variables", "set x=1\nfor %%i in (a b) do echo %%i%x%", 0, "a1\nb1\n"},
		{"nested exit code", "cmd /c exit 3", 3, ""},
		{"nothing of ours is left", "if not defined " + dirVariable + " echo clean", 0, "clean\n"},
		{"long", strings.Repeat("rem "+strings.Repeat("x", 1000)+"\n", 100) + "echo END", 0, "END\n"},
	}
	if !testprog.UnderWine() { // its cmd reads no UTF-8, and keeps a failure's code past &
		cases = append(cases,
			transportCase{"non-ASCII", "set x=世界\necho %x:~0,1%", 0, "世\n"},
			transportCase{"last command decides", "dir /nonexistent 2>nul >nul & echo ok", 0, "ok\n"})
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { wantExit(t, runIn(t, l, config.Cmd, c.script), c.code, c.stdout) })
	}
}

func TestCmdRunsInTheDirectory(t *testing.T) {
	needWindows(t)
	l := newTestLauncher(t)
	dir := filepath.Join(l.Machine.Dir, "a&b %PATH% (世界)!")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	script := Script{Dialect: config.Cmd, Text: `"` + strings.Join(testprog.Argv(t, "pwd"), `" "`) + `"`}
	for _, spelling := range []string{dir, `\\?\` + dir} {
		wantExit(t, l.Run(testContext(t), script, Options{Dir: spelling}), 0, dir+"\n")
	}
}

func TestCmdStopsIfItCannotEnterTheDirectory(t *testing.T) {
	needWindows(t)
	l := newTestLauncher(t)
	c, shell, err := l.shellCommand(config.Cmd, "")
	if err != nil {
		t.Fatal(err)
	}
	c.dir += `\removed meanwhile`
	started, err := l.startShell(c, shell, "exit /b 0", Sandbox{}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	status, err := started.wait()
	if err := started.discard(); err != nil {
		t.Error(err)
	}
	if err != nil || status.code != 125 {
		t.Errorf("status %+v, %v; want exit code 125", status, err)
	}
}
