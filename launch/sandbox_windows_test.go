package launch

import (
	"testing"

	"golang.org/x/sys/windows"

	"shellgate/internal/testprog"
)

func TestAConfinedChildGetsNoNewConsole(t *testing.T) {
	c := command{path: "cmd.exe", argv: []string{"cmd.exe"}, ownConsole: true}
	if flags := consoleFlags(c); flags != windows.CREATE_NO_WINDOW {
		t.Fatalf("unconfined, the flags are %#x; want CREATE_NO_WINDOW", flags)
	}
	err := newTestLauncher(t).confine(&c, Sandbox{Mode: "read-only", Runner: testprog.Argv(t, "exec")})
	if flags := consoleFlags(c); err != nil || flags != 0 {
		t.Errorf("confined, the flags are %#x, %v; want none", flags, err)
	}
}
