package launch

import "testing"

func TestWindowsCommandLine(t *testing.T) {
	argv := []string{`C:\Program Files\x.exe`, "k{9}", "", `C:\a b\`, `say \"hi"`}
	for msys, want := range map[bool]string{
		false: `"C:\Program Files\x.exe" k{9} "" "C:\a b\\" "say \\\"hi\""`,
		true:  `"C:\Program Files\x.exe" ''"k{9}" ''"" ''"C:\\a b\\" ''"say \\\"hi\""`,
	} {
		if got := windowsCommandLine(argv, msys); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestWindowsExitStatus(t *testing.T) {
	for _, c := range []struct {
		code         uint32
		msys, forced bool
		want         string // a signal, or empty for the code itself
	}{
		{code: 7, msys: true},
		{code: 15 << 8},
		{code: 15 << 8, msys: true, want: "SIGTERM"},
		{code: 11<<8 | 0x80, msys: true, want: "SIGSEGV"},
		{code: 0xC0000142, msys: true},
		{code: forcedExitCode},
		{code: forcedExitCode, forced: true, want: "SIGKILL"},
	} {
		got := windowsExitStatus(c.code, c.msys, c.forced)
		if c.want == "" && (got.signal != 0 || got.code != int(c.code)) || c.want != "" && msysSignalName(got.signal) != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
