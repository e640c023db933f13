package gitgate

import (
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"

	"shellgate/audit/internal/fixture"
	"shellgate/internal/config"
	"shellgate/internal/testprog"
	"shellgate/launch"
)

func TestMain(m *testing.M) { fixture.Main(m) }

// world adds the gate to a fixture. Command lines are written as for a shell, without "git".
type world struct {
	*fixture.World
	t *testing.T
}

// newWorld starts with a clean repository r.
func newWorld(t *testing.T) world {
	t.Helper()
	w := world{fixture.New(t), t}
	w.Repo("r")
	return w
}

func words(t *testing.T, line string) []string {
	t.Helper()
	args, err := shellwords.Parse(line)
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return args
}

func (w world) gate() *Gate {
	gate := New(w.Launcher())
	gate.Auditor.Timeout = testprog.Patience
	return gate
}

func (w world) request(dir, line string) Request {
	return Request{Args: words(w.t, line), Dir: w.Path(dir)}
}

func (w world) start(request Request) launch.Result {
	return w.gate().Run(w.t.Context(), request, launch.Options{Timeout: 2 * testprog.Patience})
}

// run makes an approved call, which must succeed, and returns its trimmed output.
func (w world) run(dir, line string) string {
	w.t.Helper()
	request := w.request(dir, line)
	request.Approved = true
	result := w.start(request)
	if !result.Succeeded() {
		w.t.Fatalf("git %s: %s: %s%s", line, result.Outcome, result.Reason, result.Stderr.Text)
	}
	return strings.TrimSpace(result.Stdout.Text)
}

func (w world) plain(dir, line string) string {
	w.t.Helper()
	return w.Git(dir, words(w.t, line)...)
}

// want checks the decision on an unapproved call in r, and what its reason mentions.
func (w world) want(permission config.Permission, line string, mentions ...string) {
	w.t.Helper()
	w.wantFor(w.request("r", line), permission, mentions...)
}

func (w world) wantFor(request Request, permission config.Permission, mentions ...string) {
	w.t.Helper()
	decision := w.gate().Check(w.t.Context(), request)
	if decision.Permission != permission {
		w.t.Errorf("%s: %s (%s), want %s", CommandLine(request.Args), decision.Permission, decision.Reason, permission)
		return
	}
	for _, text := range mentions {
		if !strings.Contains(decision.Reason, text) {
			w.t.Errorf("%s: the reason does not mention %q: %s", CommandLine(request.Args), text, decision.Reason)
		}
	}
}

func (w world) wantMarks(marks string) {
	w.t.Helper()
	if got := w.Marks(); got != marks {
		w.t.Errorf("what ran: %q, want %q", got, marks)
	}
}

func (w world) wantText(got, want string) {
	w.t.Helper()
	if got != want {
		w.t.Errorf("got %q, want %q", got, want)
	}
}

// addOrigin gives r a bare repository beside it to push to.
func (w world) addOrigin() {
	w.t.Helper()
	w.Git(".", "clone", "-q", "--bare", "--template=", "r", "origin.git")
	w.Git("r", "remote", "add", "origin", w.Slashed("origin.git"))
}
