package discover_test

import (
	"testing"

	"shellgate/discover"
	"shellgate/discover/fakesystem"
	"shellgate/internal/environ"
)

func TestNativePathOnWindows(t *testing.T) {
	machine := fakesystem.Files().Machine()
	for want, spellings := range map[string][]string{
		`D:\a b`:                           {`D:\a b`, "D:/a b/", `D:\\a b`, "/d/a b", "/cygdrive/d/a b", "/mnt/d/a b", "/D:/a b", `\\?\D:\a b`, `"D:\a b"`, `'/d/x/../a b'`},
		`D:\`:                              {"/d", "/d/", `D:\..`, "D:"},
		`C:\Users\me\x`:                    {"~/x", `~\x`, "$HOME/x", "${USERPROFILE}/x", `%UserProfile%\x`, `$env:USERPROFILE\x`},
		`C:\Users\me\AppData\Local\Temp\x`: {"/tmp/x", `%TEMP%\x`},
		`\\host\share\x`:                   {`\\host\share\x`, "//host/share/../x", `\\?\UNC\host\share\x`},
		`C:\work\app`:                      {"", ".", "$PWD", `..\app`, `\work\app`},
		`C:\work\app\$UNSET`:               {"$UNSET"},
	} {
		for _, spelling := range spellings {
			if got := machine.NativePath(spelling); got != want {
				t.Errorf("%s became %s, want %s", spelling, got, want)
			}
		}
	}
}

func TestNativePathOnUnix(t *testing.T) {
	machine := discover.Machine{OS: "linux", Dir: "/work", Env: environ.New([]string{"HOME=/home/me"})}
	for spelling, want := range map[string]string{"~": "/home/me", "$HOME/x": "/home/me/x", "/c/x": "/c/x", `a\b`: `/work/a\b`, "../..": "/"} {
		if got := machine.NativePath(spelling); got != want {
			t.Errorf("%s became %s, want %s", spelling, got, want)
		}
	}
}

func TestWithin(t *testing.T) {
	machine := fakesystem.Files().Machine()
	for _, c := range []struct {
		path, dir string
		want      bool
	}{
		{`C:\a\b`, "c:/A/", true}, {`C:\a`, `C:\a`, true}, {`C:\a`, `C:\`, true},
		{`C:\ab`, `C:\a`, false}, {`C:\a\..\b`, `C:\a`, false}, {`D:\a`, `C:\`, false}, {`C:\a`, "", false},
	} {
		if machine.Within(c.path, c.dir) != c.want {
			t.Errorf("Within(%s, %s) is %v", c.path, c.dir, !c.want)
		}
	}
}

func TestWorkspace(t *testing.T) {
	machine := fakesystem.Files(`C:\work\app\.git`, `C:\Users\me\.git\HEAD`).Machine()
	for dir, want := range map[string]string{
		`C:\work\app\src`: `C:\work\app`, `C:\work`: `C:\work`, `C:\Users\me\notes`: `C:\Users\me\notes`,
		`C:\Users\me`: "", `D:\`: "", `\\host\share`: "", "": "",
	} {
		if got := machine.In(dir).Workspace; got != want {
			t.Errorf("from %s: %q, want %q", dir, got, want)
		}
	}
	if machine.WithProjectRoot("/d/project").Workspace != `D:\project` || machine.WithProjectRoot("~").Workspace != `C:\work\app` {
		t.Error("a host's project root wins, unless it is the home folder")
	}
	if got := machine.WithProjectRoot(`C:\Users`).Workspace; got != `C:\work\app` {
		t.Errorf("%s is the workspace, though it holds the home folder and is no repository", got)
	}
}
