package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"shellgate/internal/testprog"
)

func TestLogFollowsAStuckCallToItsDeath(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "SHELLGATE_LOG_HEARTBEAT=true")
	follow := d.start("log", "--follow")
	follow.await("nothing has been logged", 1)

	stuck := d.start("run", "testprog sleep pid")
	sleeper := testprog.Pid(t, filepath.Join(d.dir, "pid"))
	follow.await("in flight for", 1)
	if err := stuck.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	testprog.Eventually(t, "the call has ended", func() bool { return !testprog.Alive(sleeper) })
	d.start("run", "exit 4").expectExit(4)
	follow.await("exit 4  [exited 4", 1)

	list := d.start("log", "--unfinished")
	if list.expectExit(0); strings.Count(list.output(), "\n") != 1 || !strings.Contains(list.output(), "testprog sleep pid") {
		t.Error("want the killed call alone")
	}
}
