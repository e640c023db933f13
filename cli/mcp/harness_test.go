package mcp_test

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/cli"
	"shellgate/internal/testprog"
	"shellgate/launch"
)

// TestMain makes the test binary shellgate itself when it is started with a command.
func TestMain(m *testing.M) {
	testprog.Serve()
	if len(os.Args) == 4 && os.Args[1] == proxyStandIn {
		os.Exit(serveAsProxy(os.Args[2], os.Args[3]))
	}
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-test.") {
		if file := os.Getenv(censusVariable); file != "" && os.Args[1] == "serve" {
			go answerCensus(file)
		}
		os.Exit(cli.Main(os.Args[1:], os.Environ(), cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
	}
	os.Exit(m.Run())
}

// The protocol has two eras: in the older a server calls its client, in the newer it may not.
const (
	olderProtocol = "2025-11-25"
	newerProtocol = "2026-07-28"
)

func inBothProtocols(t *testing.T, test func(t *testing.T, protocol string)) {
	t.Helper()
	for _, protocol := range []string{olderProtocol, newerProtocol} {
		t.Run(protocol, func(t *testing.T) { test(t, protocol) })
	}
}

// setup is how a test's server and client differ from the usual.
type setup struct {
	args     []string
	env      []string
	settings string
	protocol string
	client   sdk.ClientOptions
	roots    []string
}

// A user has a home folder, and a project in which the server starts.
type user struct {
	t         *testing.T
	home, dir string
	env       []string
}

func newUser(t *testing.T, s setup) *user {
	t.Helper()
	u := &user{t: t, home: realTempDir(t), dir: realTempDir(t)}
	u.env = slices.Concat(testprog.Variables(u.home), s.env)
	u.configure(s.settings)
	return u
}

func realTempDir(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	return dir
}

func (u *user) configure(settings string) {
	u.t.Helper()
	writeFile(u.t, filepath.Join(u.home, ".shellgate", "config.toml"), settings)
}

func (u *user) path(name string) string { return filepath.Join(u.dir, name) }

func (u *user) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 5*testprog.Patience)
	u.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env, command.WaitDelay = u.dir, u.env, time.Second
	return command
}

func (u *user) shellgate(args ...string) *exec.Cmd { return u.command(testprog.Argv(u.t)[0], args...) }

func (u *user) git(args ...string) string {
	u.t.Helper()
	output, err := u.command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput()
	if err != nil {
		u.t.Fatalf("git %q: %v\n%s", args, err, output)
	}
	return string(output)
}

// A process is a running `shellgate serve`.
type process struct {
	*exec.Cmd
	in  io.WriteCloser
	out io.ReadCloser
}

func (u *user) startServer(args ...string) *process {
	u.t.Helper()
	p := &process{Cmd: u.shellgate(append([]string{"serve"}, args...)...)}
	var err error
	p.in, err = p.StdinPipe()
	check(u.t, err)
	p.out, err = p.StdoutPipe()
	check(u.t, err)
	p.Stderr = u.t.Output()
	check(u.t, p.Start())
	u.t.Cleanup(func() {
		if p.ProcessState == nil {
			p.hangUp(u.t)
		}
	})
	return p
}

// hangUp closes the server's input, and expects it to exit cleanly.
func (p *process) hangUp(t *testing.T) {
	t.Helper()
	_ = p.in.Close() // the client may have done so
	if err := p.Wait(); err != nil {
		t.Errorf("the server ended with: %v", err)
	}
}

// A session is the official client, connected to a server process.
type session struct {
	*user
	server *process
	client *sdk.Client
	mcp    *sdk.ClientSession
	meta   sdk.Meta
}

func connect(t *testing.T, s setup) *session {
	t.Helper()
	return newUser(t, s).connect(s)
}

func (u *user) connect(s setup) *session {
	u.t.Helper()
	c := &session{user: u, server: u.startServer(s.args...), client: sdk.NewClient(&sdk.Implementation{Name: "test"}, &s.client)}
	for _, root := range s.roots {
		c.client.AddRoots(rootAt(root)) //nolint:staticcheck // hosts still use roots
	}
	var err error
	c.mcp, err = c.client.Connect(u.t.Context(), &sdk.IOTransport{Reader: c.server.out, Writer: c.server.in}, &sdk.ClientSessionOptions{ProtocolVersion: s.protocol})
	check(u.t, err)
	return c
}

func rootAt(dir string) *sdk.Root { //nolint:staticcheck // hosts still use roots
	return &sdk.Root{URI: "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/")} //nolint:staticcheck // as above
}

// args are a tool's arguments.
type args map[string]any

// A reply is any tool's answer.
type reply struct {
	launch.Result
	ApprovalID string `json:"approval_id"`
	JobID      string `json:"job_id"`
	TerminalID string `json:"terminal_id"`
	Status     string `json:"status"`
	Output     string `json:"output"`
	Workdir    string `json:"workdir"`
	SpillPath  string `json:"spill_path"`

	text    string
	isError bool
}

func (s *session) try(ctx context.Context, tool string, arguments args) (r reply, _ error) {
	ctx, cancel := context.WithTimeout(ctx, 2*testprog.Patience)
	defer cancel()
	params := &sdk.CallToolParams{Name: tool, Arguments: arguments, Meta: sdk.Meta{}}
	maps.Copy(params.Meta, s.meta)
	result, err := s.mcp.CallTool(ctx, params)
	if err != nil {
		return r, err
	}
	if text, ok := result.Content[0].(*sdk.TextContent); ok {
		r.text, r.isError = text.Text, result.IsError
	}
	structured, err := json.Marshal(result.StructuredContent)
	if err != nil {
		return r, err
	}
	return r, json.Unmarshal(structured, &r)
}

func (s *session) call(tool string, arguments args) reply {
	s.t.Helper()
	r, err := s.try(s.t.Context(), tool, arguments)
	check(s.t, err)
	return r
}

// must calls a tool that is to work.
func (s *session) must(tool string, arguments args) reply {
	s.t.Helper()
	r := s.call(tool, arguments)
	if r.isError {
		s.t.Fatalf("%s %v: %s", tool, arguments, r.text)
	}
	return r
}

func (s *session) run(command string) reply {
	s.t.Helper()
	return s.call("run", args{"command": command})
}

// sleeper returns a bash command that lasts, and a function that waits for its process id.
func (u *user) sleeper(name string) (command string, pid func() int) {
	file := filepath.Join(u.home, name+".pid")
	return testprog.Bash(u.t, "sleep", filepath.ToSlash(file)), func() int { return testprog.Pid(u.t, file) }
}

// awaitFile is bash that waits until a file exists in its directory.
func awaitFile(name string) string {
	if runtime.GOOS == "windows" { // which may have no sleep
		return "until [ -e " + name + " ]; do gawk 'BEGIN {}'; done"
	}
	return "until [ -e " + name + " ]; do sleep 0.02; done"
}

func awaitEnd(t *testing.T, what string, pid int) {
	t.Helper()
	testprog.Eventually(t, what+" has ended", func() bool { return !testprog.Alive(pid) })
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %#v, want %#v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.3000q", part, text)
		}
	}
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o600))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// removed reports whether a file was there to be removed.
func removed(path string) bool { return os.Remove(path) == nil }
