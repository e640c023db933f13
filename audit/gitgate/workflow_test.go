package gitgate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"shellgate/audit/internal/fixture"
	"shellgate/internal/testprog"
	"shellgate/launch"
)

// With hooks, each one is trusted, under a relative core.hooksPath. The gate then
// passes on only the events that it expects, so one that it overlooks shows.
func TestEverydayWorkGoesAsWithPlainGit(t *testing.T) {
	t.Parallel()
	script, err := os.ReadFile("testdata/workflow.txt")
	if err != nil {
		t.Fatal(err)
	}
	for name, hooked := range map[string]bool{"no hooks": false, "trusted hooks": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plain, gated := world{fixture.New(t), t}, world{fixture.New(t), t}
			plain.Env = plain.Env.With("GIT_EDITOR", ":")
			dir, commands := ".", 0
			for line := range strings.Lines(string(script)) {
				switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
				case "", "#":
				case "cd":
					dir = rest
				case "hooks":
					if hooked {
						plain.installEveryHook(dir)
						gated.installEveryHook(dir)
						gated.Trust(dir)
					}
				case ">":
					plain.addLine(dir, words(t, rest))
					gated.addLine(dir, words(t, rest))
				default:
					if strings.Contains(rest, "submodule add") && testprog.UnderWine() {
						return // git submodule is a script that needs sed, which the rig lacks
					}
					compareWithPlainGit(plain, gated, dir, verb, strings.TrimPrefix(rest, "git "))
					commands++
				}
			}
			if commands < 100 {
				t.Errorf("only %d commands ran", commands)
			}
		})
	}
}

func compareWithPlainGit(plain, gated world, dir, mark, line string) {
	t, request := gated.t, gated.request(dir, line)
	stdout, stderr, code := plain.Try(dir, request.Args...)
	if (code != 0) != (mark == "!") {
		t.Fatalf("control: git %s exited with %d: %s", line, code, stderr)
	}
	result := gated.start(request)
	if request.Approved = mark == "?"; request.Approved {
		if result.Outcome != launch.NeedsApproval {
			t.Fatalf("git %s did not ask: %s %s", line, result.Outcome, result.Reason)
		}
		result = gated.start(request)
	}
	if result.Outcome != launch.Exited || *result.ExitCode != code {
		t.Fatalf("git %s: %s: %s%s", line, result.Outcome, result.Reason, result.Stderr.Text)
	}
	if got, want := gated.anonymous(result.Stdout.Text+result.Stderr.Text), plain.anonymous(stdout+stderr); got != want {
		t.Errorf("git %s printed:\n%s\nand plain git:\n%s", line, got, want)
	}
	got, want := gated.Marks(), plain.Marks()
	if gated.gate().Check(t.Context(), request).Tier == Read {
		want = "" // a read runs no hook
	}
	if !slices.Equal(events(got), events(want)) {
		t.Errorf("git %s ran the hooks %q, and plain git %q", line, got, want)
	}
}

// events leaves out the hook that depends on how fresh the index happens to be.
func events(marks string) []string {
	return slices.Compact(slices.DeleteFunc(strings.Fields(marks), func(event string) bool { return event == indexHook }))
}

func (w world) anonymous(text string) string {
	return strings.NewReplacer(w.Workspace, "$WORK", w.Slashed("."), "$WORK").Replace(text)
}

func (w world) addLine(dir string, fileAndText []string) {
	name := dir + "/" + fileAndText[0]
	content, _ := os.ReadFile(w.Path(name)) // a new file is empty
	w.Check(os.MkdirAll(filepath.Dir(w.Path(name)), 0o700))
	w.Check(os.WriteFile(w.Path(name), append(content, strings.Join(fileAndText[1:], " ")+"\n"...), 0o600))
}

func (w world) installEveryHook(dir string) {
	all := commitHooks + " " + mergeHooks + " " + rebaseHooks + " pre-push"
	if !testprog.UnderWine() { // where so many more shells take minutes
		all += " " + refHook + " " + indexHook
	}
	for event := range strings.FieldsSeq(all) {
		w.Write("hooks/"+event, w.Script(event))
	}
	w.Git(dir, "config", "core.hooksPath", "../hooks")
}
