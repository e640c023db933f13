package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shellgate/internal/testprog"
)

// Targets: at most 0.1x cc-safety-net, 0.25x with no cached audit, and 50 ms for the heredoc.
func BenchmarkHook(b *testing.B) {
	home, repository := b.TempDir(), b.TempDir()
	env := testprog.Env(b).Without("NODE_EXTRA_CA_CERTS").With("SHELLGATE_HOME", home)
	process(b, "init", env, repository, "", testprog.Need(b, "git"), "init", "--quiet").run()
	forget := func() {
		if err := os.RemoveAll(filepath.Join(home, "cache")); err != nil {
			b.Fatal(err)
		}
	}
	for _, c := range []struct {
		name, command string
		before        func()
	}{
		{"plain", "ls -la | wc -l", nil},
		{"git-cached", "git status", nil},
		{"git-uncached", "git status", forget},
		{"heredoc", "cat >data.txt <<'END'\n" + strings.Repeat("a harmless line of text, one of many\n", 28340) + "END", nil},
	} {
		b.Run(c.name, func(b *testing.B) {
			payload, err := json.Marshal(map[string]any{
				"session_id": "bench", "hook_event_name": "PreToolUse", "cwd": repository,
				"tool_name": "Bash", "tool_input": map[string]string{"command": c.command},
			})
			if err != nil {
				b.Fatal(err)
			}
			hook := exec.CommandContext(b.Context(), built(b, "shellgate"), "hook", "claude")
			hook.Env, hook.Dir, hook.Stdin = env.Entries(), repository, strings.NewReader(string(payload))
			if answer, err := hook.CombinedOutput(); err != nil || len(answer) > 0 {
				b.Fatalf("the call is not allowed: %v %s", err, answer)
			}
			ours := process(b, "shellgate", env, repository, string(payload), hook.Args...)
			ours.before = c.before
			if testprog.UnderWine() { // which has no Node, so the floor is a start that does nothing
				compare(b, 15, ours, process(b, "start", env, repository, "", built(b, "shellgate"), "--version"))
				return
			}
			peer := filepath.Join(testprog.NodeModules(b), "cc-safety-net", "dist", "bin", "cc-safety-net.js")
			compare(b, 50, ours, process(b, "cc-safety-net", env, repository, string(payload), testprog.Need(b, "node"), peer, "hook", "--coding-cli"))
		})
	}
}

// A tool call from DSH's registry to its result, with the plugin and without.
// Only the plugin's calls are guarded and logged.
func BenchmarkDSHPlugin(b *testing.B) {
	unixOnly(b)
	bash := func(command string) string {
		return fmt.Sprintf(`{"name":"bash","arguments":{"command":%q,"description":"time it"}}`, command)
	}
	for _, mode := range []string{"danger-full-access", "workspace-write"} {
		b.Run(mode, func(b *testing.B) {
			plugin, own := startDSH(b, mode, true), startDSH(b, mode, false)
			for _, c := range []struct{ name, call, want string }{
				{"echo", bash("echo $((6 * 7))"), "42"},
				{"git", bash("git status"), "No commits yet"},
				{"flood", bash("seq 1000000"), "1000000"},
				{"glob", `{"name":"glob","arguments":{"pattern":"*.txt"}}`, "notes.txt"},
				{"step", "{}", "bash"},
			} {
				b.Run(c.name, func(b *testing.B) {
					contend := func(name string, ask func(string) string) contender {
						return contender{name: name, before: func() { time.Sleep(20 * time.Millisecond) }, run: func() {
							if text := ask(c.call); !strings.Contains(text, c.want) {
								b.Fatalf("%s: got %.500s, want %s", name, text, c.want)
							}
						}}
					}
					compare(b, 50, contend("plugin", plugin), contend("dsh", own))
				})
			}
		})
	}
}

// startDSH returns the function that gives testdata/driver.mjs a line, and returns its answer.
func startDSH(b *testing.B, mode string, withPlugin bool) (ask func(string) string) {
	b.Helper()
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	dsh := filepath.Join(testprog.NodeModules(b), ".bin", "dsh")
	model := httptest.NewServer(http.NotFoundHandler()) // the driver never lets it come to a request
	b.Cleanup(model.Close)
	project, env := b.TempDir(), testprog.Env(b).WithEntries("DSH_PERMISSION_MODE="+mode, "DSH_TELEMETRY_DISABLED=1", "DEEPSEEK_API_KEY=none",
		"DEEPSEEK_BASE_URL="+model.URL, "DEEPSEEK_SEARCH_BASE_URL="+model.URL, "DSH_TELEMETRY_OTLP_URL="+model.URL)
	process(b, "init", env, project, "", testprog.Need(b, "git"), "init", "--quiet").run()
	if withPlugin {
		process(b, "install", env, project, "", built(b, "shellgate"), "install", "dsh").run()
	}
	driver, err := filepath.Abs("testdata/driver.mjs")
	check(err)
	patch := filepath.Join(b.TempDir(), "patch.yml")
	check(os.WriteFile(patch, fmt.Appendf(nil, "- {id: session-title-llm, disabled: true}\n- insert: [{id: driver, name: %q}]\n", driver), 0o600))
	check(os.WriteFile(filepath.Join(project, "notes.txt"), nil, 0o600))

	host := exec.CommandContext(b.Context(), dsh, "--patch", patch, "--profile", "headless", "work")
	host.Env, host.Dir, host.Stderr, host.WaitDelay = env.Entries(), project, os.Stderr, testprog.Patience
	input, err := host.StdinPipe()
	check(err)
	output, err := host.StdoutPipe()
	check(err)
	host.Cancel = input.Close
	check(host.Start())
	b.Cleanup(func() { _ = host.Wait() }) // which reports the cancellation
	answers := bufio.NewReader(output)
	ask = func(line string) string {
		_, err := fmt.Fprintln(input, line)
		if err == nil {
			line, err = answers.ReadString('\n')
		}
		if err != nil {
			return err.Error()
		}
		return line
	}
	if tools := ask("{}"); strings.Contains(tools, `"git"`) != withPlugin {
		b.Fatalf("DSH has the tools %s", tools)
	}
	return ask
}
