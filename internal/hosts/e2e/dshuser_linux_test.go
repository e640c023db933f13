package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

// windowsRows give DSH the shell tool that it has on Windows, and no bash.
const windowsRows = `
- {id: tool-bash, disabled: true}
- {id: bash-sandbox, disabled: true}
- {id: pwsh-sandbox, disabled: false}
- {id: tool-pwsh, disabled: false}
`

const journal = "~/.local/state/shellgate/shellgate.log"

func newDSHUser(t *testing.T) *user {
	t.Helper()
	u := newUser(t)
	u.match(u.shellgate("install", "dsh"), "plugin's server answered")
	return u
}

func (u *user) pluginRow(name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", name+".mjs"))
	u.check(err)
	return fmt.Sprintf("- insert: [{id: %s, name: %q}]\n", name, path)
}

// dsh starts DSH in a permission mode, with further patch rows.
func (u *user) dsh(mode, rows string, args ...string) *model {
	m := u.newModel(chatAPI())
	u.write("~/patch.yml", "- {id: session-title-llm, disabled: true}\n"+u.pluginRow("answerer")+rows)
	u.env = append(u.env, "DSH_PERMISSION_MODE="+mode, "DSH_TELEMETRY_DISABLED=1", "DEEPSEEK_API_KEY=scripted",
		"DEEPSEEK_BASE_URL="+m.url, "DEEPSEEK_SEARCH_BASE_URL="+m.url, "DSH_TELEMETRY_OTLP_URL="+m.url)
	return u.converse(m, u.native(".bin/dsh"), append([]string{"--patch", u.path("~/patch.yml")}, args...)...)
}

func (u *user) headless(mode, rows string) *model {
	return u.dsh(mode, rows, "--profile", "headless", "work")
}

// bash calls the shell tool. More arguments come as names and values in turn.
func (m *model) bash(command string, more ...any) string {
	m.host.Helper()
	args := object{"command": command, "description": "a test"}
	for i := 0; i < len(more); i += 2 {
		args[fmt.Sprint(more[i])] = more[i+1]
	}
	return m.call("bash", args)
}

// ancestry is a command that prints the command line of each ancestor of its shell.
const ancestry = `p=$$; while [ "$p" -gt 1 ]; do echo "$p $(tr '\0' ' ' </proc/$p/cmdline)"; p=$(awk '/^PPid/ {print $2}' /proc/$p/status); done`

// serverID finds the plugin's server in the output of ancestry.
const serverID = `(?m)^(\d+) .*shellgate serve --plugin`

// questions returns what the user has been asked since the last call.
func (u *user) questions() []string {
	text := u.read("~/questions")
	u.write("~/questions", "")
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func (u *user) wantOneQuestion(pattern string) {
	u.Helper()
	asked := u.questions()
	if len(asked) != 1 {
		u.Fatalf("the user was asked %q, want one question", asked)
	}
	u.match(asked[0], pattern)
}

// A webApp is DSH's web profile, driven through the API that its page uses.
type webApp struct {
	*model
	address string
}

func (u *user) web() webApp {
	m := u.dsh("workspace-write", "", "--profile", "web", "--no-open", "--host", "127.0.0.1", "--port", "0")
	return webApp{m, u.await(m.host.log, `http://127\.0\.0\.1:\d+`)}
}

// request returns the session's id, if the answer has one.
func (w webApp) request(method string, payload object) string {
	u := w.host
	u.Helper()
	body := toJSON(object{"type": "client-request", "rpcId": fmt.Sprint(method, payload), "method": method, "payload": payload})
	request, err := http.NewRequestWithContext(u.Context(), http.MethodPost, w.address+"/api/"+method, bytes.NewBufferString(body))
	u.check(err)
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: patience}).Do(request)
	u.check(err)
	defer func() { u.check(response.Body.Close()) }()
	var answer struct {
		Result struct {
			OK    bool
			Value struct{ SessionID string }
			Error any
		}
	}
	u.check(json.NewDecoder(response.Body).Decode(&answer))
	if !answer.Result.OK {
		u.Fatalf("%s: %v", method, answer.Result.Error)
	}
	return answer.Result.Value.SessionID
}

func (w webApp) create(preset string) string {
	w.host.Helper()
	return w.request("session.create", object{"cwd": w.host.project, "agentPreset": preset})
}

func (w webApp) prompt(session string) {
	w.host.Helper()
	w.request("session.prompt", object{"sessionId": session, "mode": "queue", "content": []object{{"type": "text", "text": "work"}}})
}

// preset defines a preset with a persona and the named tool packages.
func (u *user) preset(name string, tools ...string) {
	rows := []byte("- {id: persona, name: '@deepseek-ai/dsh-persona', config: {text: A test.}}\n")
	for _, tool := range tools {
		rows = fmt.Appendf(rows, "- {id: %s, name: '@deepseek-ai/dsh-%[1]s'}\n", tool)
	}
	u.write("~/.dsh/.agent-presets/"+name+"/agent.cordis.yml", string(rows))
}
