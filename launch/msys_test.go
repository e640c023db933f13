package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shellgate/internal/config"
	"shellgate/internal/testprog"
)

func TestOnlyRedirectTargetsNamedNulAreRewritten(t *testing.T) {
	for script, want := range map[string]string{
		`ls absent 2>nul; echo x >NUL; echo y &>"nul"`: `ls absent 2>/dev/null; echo x >/dev/null; echo y &>/dev/null`,
		"a >> Nul 2>&1 <'nul'\r\nb >nul:\r\n":          "a >> /dev/null 2>&1 </dev/null\r\nb >/dev/null\r\n",
		"x=$(a 2>nul) y=`b >nul`; f() { c; } >nul":     "x=$(a 2>/dev/null) y=`b >/dev/null`; f() { c; } >/dev/null",
		"cat <<E >nul\n>nul $(a >nul)\nE\n世 >nul":      "cat <<E >/dev/null\n>nul $(a >/dev/null)\nE\n世 >/dev/null",
		`echo ">nul" '2>nul' \>nul # >nul`:             "",
		"cat <<nul\n>nul\nnul\ncat <<<nul":             "",
		"a >null >nul.txt >./nul >$nul >nul$x":         "",
		"[[ a > nul ]]; (( a > nul ))":                 "",
		"echo >nul; if":                                "",
		strings.Repeat("$(", 100_000) + "a >nul":       "",
	} {
		if want == "" {
			want = script
		}
		if got := redirectNulToDevice(script); got != want {
			t.Errorf("%.80q became %.80q, want %.80q", script, got, want)
		}
	}
}

func TestRedirectToNulMakesNoFile(t *testing.T) {
	needWindows(t)
	l := newTestLauncher(t)
	wantExit(t, runBash(t, l, `absent 2>nul; echo x >NUL; echo y &>"nul"; echo ">nul"`), 0, ">nul\n")
	if files, err := os.ReadDir(l.Machine.Dir); err != nil || len(files) > 0 {
		t.Fatalf("files %v, %v; want none", files, err)
	}
	naiveBash(t, l, "-c", "echo x >nul")
	if err := os.Remove(`\\?\` + filepath.Join(l.Machine.Dir, "nul")); err != nil {
		t.Errorf("plain bash made no file, so this proves nothing: %v", err)
	}
}

func TestWindowsProgramsGetTheirSwitches(t *testing.T) {
	needWindows(t)
	l := newTestLauncher(t, "MSYS_NO_PATHCONV=1")
	if _, code := naiveBash(t, l, "-c", "cmd /c exit 7"); code == 7 {
		t.Error("plain bash passed the switch on, so this proves nothing")
	}
	for _, script := range []string{
		"cmd /c exit 7", "cmd //c exit 7", "CMD.EXE /D /C exit 7", `shell=cmd; $shell /c exit 7`, "eval 'cmd /c exit 7'",
		"/c/Windows/System32/cmd.exe /c exit 7", "set -eu; cmd /c exit 7", "MSYS_NO_PATHCONV=1 cmd /c exit 7",
		`x=$(cmd /c exit 7)`, `"$COMSPEC" //c exit 7`,
	} {
		t.Run(script, func(t *testing.T) { wantExit(t, runBash(t, l, script), 7, "") })
	}
	result := runBash(t, l, `reg query 'HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion' /v CurrentBuild`)
	if !result.Succeeded() || !strings.Contains(result.Stdout.Text, "REG_SZ") {
		t.Errorf("reg query: %+v", result)
	}
}

func TestArgumentsAreConvertedPerProgram(t *testing.T) {
	needWindows(t)
	l := newTestLauncher(t)
	l.Settings.Shell.PrependPath = []string{testprog.ArgvPrinters(t, "taskkill.exe", "docker.exe", "other.exe")}
	if got, _ := naiveBash(t, l, "-c", "docker run -w /work img"); strings.Contains(got, "\n/work\n") {
		t.Error("plain bash kept the container's path, so this proves nothing")
	}
	for script, want := range map[string]string{
		"taskkill /F //T /PID 1 /c/Users/x /out:a.txt /p:A=B":                       "/F /T /PID 1 C:/Users/x /out:a.txt /p:A=B",
		"taskkill /c /c/Users; other /c/Users":                                      "/c C:/Users C:/Users",
		"taskkill() { echo mine; }; taskkill /F":                                    "mine",
		`cd /c/Windows; docker run -v "$PWD:/w" -w /w img ls /app`:                  "run -v C:/Windows:/w -w /w img ls /app",
		"docker run --volume=/c/a:/b:ro --workdir=/c/x -e P=/bin:/sbin i //bin/sh":  "run --volume=C:/a:/b:ro --workdir=/c/x -e P=/bin:/sbin i /bin/sh",
		"docker run --mount type=bind,src=/c/a,dst=/b -v /var/run/docker.sock:/s i": "run --mount type=bind,src=C:/a,dst=/b -v /var/run/docker.sock:/s i",
		"docker build -f /c/a/Dockerfile /c/a":                                      "build -f C:/a/Dockerfile C:/a",
		"command -v podman || echo absent":                                          "absent",
		`docker ps; other "${MSYS2_ARG_CONV_EXCL-unset}${MSYS_NO_PATHCONV-}"`:       "ps unset",
	} {
		t.Run(script, func(t *testing.T) {
			wantExit(t, runBash(t, l, script), 0, strings.ReplaceAll(want, " ", "\n")+"\n")
		})
	}
}

func TestMSYSProgramsGetTheirArgumentsUnchanged(t *testing.T) {
	needWindows(t)
	l := newTestLauncher(t)
	bash, _, err := l.shellCommand(config.Bash, "")
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"k{9}", "o'k", `a\\b`, `C:\dir\`, `\\host\share`, `say "hi"`, "", "*", "@file", "世 界", "~"}
	program := Program{Path: bash.path, Args: append([]string{"-c", `printf '%s\n' "$@"`, "bash"}, args...), Env: bash.env}
	wantExit(t, l.Exec(testContext(t), program, Options{}), 0, strings.Join(args, "\n")+"\n")
}

func TestProgramsGetTheirArgumentsUnchanged(t *testing.T) {
	l := newTestLauncher(t)
	args := []string{"plain", "", "two words", `back\slash\`, `end with\`, `"`, `a\"b`, `\\"`, "tab\t", "%PATH%", "世界"}
	argv := testprog.Argv(t, append([]string{"argv"}, args...)...)
	wantExit(t, l.Exec(testContext(t), Program{Path: argv[0], Args: argv[1:], Env: l.Env()}, Options{}), 0, strings.Join(args, "\n")+"\n")
}

func TestGitBashFindsItsOwnToolsFirst(t *testing.T) {
	needWindows(t)
	l := newTestLauncher(t, `PATH=C:\Windows\System32`)
	wantExit(t, runBash(t, l, `[[ $(type -p cygpath) == /usr/bin/* && $(type -p git) == /*64/bin/git && $MSYSTEM == *64 ]] && git -C "$PWD" --version >/dev/null`), 0, "")
}
