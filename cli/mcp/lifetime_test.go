package mcp_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"shellgate/internal/testprog"
	"shellgate/launch"
)

func TestEverythingEndsWithTheServer(t *testing.T) {
	for name, end := range map[string]func(*testing.T, *process){
		"closed input": func(t *testing.T, p *process) { p.hangUp(t) },
		"signal": func(t *testing.T, p *process) {
			if runtime.GOOS == "windows" {
				t.Skip("Windows has no signal for one process")
			}
			check(t, p.Process.Signal(syscall.SIGTERM))
			check(t, p.Wait())
		},
		"kill": func(t *testing.T, p *process) {
			if runtime.GOOS != "windows" {
				t.Skip("only a job object holds from a process's first instruction on")
			}
			check(t, p.Process.Kill())
			equal(t, "whether it was killed", p.Wait() != nil, true)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := connect(t, setup{settings: "[run]\ngrace = '100ms'"})
			pids := map[string]int{}
			start := func(what string, how func(command string)) {
				command, pid := s.sleeper(what)
				how(command)
				pids[what] = pid()
			}
			start("job", func(command string) { s.startJob(command) })
			start("survivor", func(command string) { s.run(command + " &") })
			start("terminal", func(command string) { s.openTerminal("bash").send(command + " &") })
			start("call", func(command string) { go s.try(t.Context(), "run", args{"command": command}) }) //nolint:errcheck // it gets no answer
			for _, pid := range childrenOf(t, s.server.Process.Pid) {
				pids[fmt.Sprint("child ", pid)] = pid
			}
			for _, what := range []string{"job", "survivor", "terminal", "call"} {
				equal(t, "whether the "+what+" lives before", testprog.Alive(pids[what]), true)
			}

			end(t, s.server)
			for what, pid := range pids {
				awaitEnd(t, "the "+what, pid)
			}
			if name != "kill" {
				equal(t, "the scripts left", fmt.Sprint(s.scratchFiles("scripts")), "[]")
			}
		})
	}
}

func (u *user) scratchFiles(folder string) []string {
	files, err := filepath.Glob(filepath.Join(u.home, ".shellgate", "cache", folder, "*"))
	check(u.t, err)
	return files
}

// A wire is a client that writes its own lines.
type wire struct {
	t      *testing.T
	server *process
	lines  *bufio.Reader
}

type message struct {
	ID    json.RawMessage
	Error struct {
		Code    int
		Message string
	}
	Result struct{ StructuredContent launch.Result }
}

func (u *user) connectWire() wire {
	server := u.startServer()
	w := wire{u.t, server, bufio.NewReader(server.out)}
	w.write("\uFEFF" + `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"wire"}}}` + "\r\n")
	equal(u.t, "the error of an initialize with a BOM and CRLF", w.read().Error.Message, "")
	w.write(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return w
}

func (w wire) write(line string) {
	w.t.Helper()
	_, err := io.WriteString(w.server.in, line+"\n")
	check(w.t, err)
}

func (w wire) read() (m message) {
	w.t.Helper()
	line, err := w.lines.ReadBytes('\n')
	check(w.t, err)
	check(w.t, json.Unmarshal(line, &m))
	return m
}

func runRequest(id int, command string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"run","arguments":{"command":%q}}}`, id, command)
}

func TestBadMessagesGetErrors(t *testing.T) {
	w := newUser(t, setup{}).connectWire()
	for _, tt := range []struct {
		line, id string
		code     int
	}{
		{"not json", "null", -32700},
		{`{"jsonrpc":"2.0","id":"cut","method":"tools/ca`, `"cut"`, -32700},
		{`{"id":1,"method":"ping"}`, "1", -32600},
		{`[{"jsonrpc":"2.0","id":2,"method":"ping"}]`, "null", -32600},
		{`{"jsonrpc":"2.0","id":{},"method":"ping"}`, "null", -32600},
		{strings.Repeat("[", 100000), "null", -32700},
		{`{"jsonrpc":"2.0","id":3,"method":"no/such"}`, "3", -32601},
		{`{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"no_such"}}`, "4", -32602},
		{runRequest(5, strings.Repeat("x", 33<<20)), "5", -32600},
		{`{"params":"` + strings.Repeat("x", 33<<20) + `","jsonrpc":"2.0","id":6}`, "6", -32600},
	} {
		w.write(tt.line)
		if m := w.read(); string(m.ID) != tt.id || m.Error.Code != tt.code || m.Error.Message == "" {
			t.Errorf("%.60s: got id %s and %+v, want id %s and code %d", tt.line, m.ID, m.Error, tt.id, tt.code)
		}
	}
	w.write(runRequest(7, "echo alive"))
	equal(t, "a call afterwards", w.read().Result.StructuredContent.Stdout.Text, "alive\n")
}

func TestCancelledCallReturnsItsOutput(t *testing.T) {
	u := newUser(t, setup{settings: "[run]\ngrace = '100ms'"})
	w := u.connectWire()
	sleeper, pid := u.sleeper("cancelled")
	w.write(runRequest(1, "echo so far; "+sleeper))
	pid()
	w.write(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	result := w.read().Result.StructuredContent
	equal(t, "the outcome", result.Outcome, launch.Killed)
	equal(t, "the output", result.Stdout.Text, "so far\n")
}

func TestAClientThatDoesNotReadCannotKeepTheServer(t *testing.T) {
	for name, neglect := range map[string]func(w wire){
		"closed output": func(w wire) {
			check(w.t, w.server.out.Close())
			w.write(runRequest(2, ":"))
		},
		"full output": func(w wire) {
			w.write(runRequest(2, "printf '%40000s' x")) // its answer holds this twice, which no pipe takes
			_, err := w.lines.Peek(1)
			check(w.t, err)
			check(w.t, w.server.in.Close())
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, setup{})
			w := u.connectWire()
			sleeper, awaitPid := u.sleeper("survivor")
			w.write(runRequest(1, sleeper+" &"))
			w.read()
			pid := awaitPid()
			neglect(w)
			awaitEnd(t, "the survivor", pid)
			equal(t, "whether the server reports a failure", w.server.Wait() != nil, true)
		})
	}
}

func TestTypeScriptClient(t *testing.T) {
	modules := testprog.NodeModules(t)
	script, err := filepath.Abs("testdata/client.cjs")
	check(t, err)
	u := newUser(t, setup{env: []string{"NODE_PATH=" + modules}}).guarded()
	client := u.command("node", script, testprog.Argv(t)[0], u.dir)
	client.Dir, client.Stderr = u.home, os.Stderr
	output, err := client.Output()
	check(t, err)
	equal(t, "what the client printed", string(output), "ok\n")
	equal(t, "what the approved command wrote in the client's root", readFile(t, u.path("asks")), "ran\n")
}
