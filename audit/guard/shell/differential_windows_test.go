package shell

import (
	"context"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"shellgate/internal/config"
	"shellgate/internal/testprog"
)

func TestMain(m *testing.M) {
	if self, err := os.Executable(); err == nil {
		os.Args[0] = self // cmd passes a name as it was typed, and Serve goes by the folder
	}
	testprog.Serve()
	m.Run()
}

// TestDifferentialCmd runs generated batch files in cmd, where git is a
// stand-in that prints its one argument, and checks that Walk found every call.
func TestDifferentialCmd(t *testing.T) {
	const scripts = 60
	g := &generator{t: t, random: rand.New(rand.NewPCG(3, 4)), dir: t.TempDir(), syntax: dialectSyntax{
		dialect: config.Cmd, extension: ".cmd", depth: 3,
		calls: []string{
			`git ID`, `@GIT.EXE "ID"`, `g^it ID`, `"git" ID`, `2>nul git ID`, `call git ID`, `cmd /d /c "git ID"`, `git ID%none%`,
			`for %%v in (IDa,IDb) do git %%v`, `for %%v in (d\ID.txt) do git %%~nv`, `%TOOL% ID`, `%TOOL:~0,2%t ID`, `%TOOL:x=y% ID`,
			`git "ID&a"`, `git ID^&a`,
		},
		layers: []string{
			`(§CMD§) & §CMD§`, `(§CMD§) && §CMD§`, `(§CMD§)`, "(\n§CMD§\n§CMD§\n)", `if not a==b §CMD§`, `if /i not "a"=="A" (echo.) else (§CMD§)`,
			`if not exist none (§CMD§)`, `if not defined absent §CMD§`, `if 1 lss 2 §CMD§`, `for %%i in (1) do §CMD§`, `call §FILE§`, `cmd /d /c §FILE§`,
		},
	}}
	system, dir := thisSystem(g.dir)
	system.Env = testprog.Env(t).With("TOOL", "git").With("PATH", testprog.ArgvPrinters(t, "git.exe")+";"+os.Getenv("SystemRoot")+`\System32`)
	driver := []string{"@echo off"}
	for range scripts {
		driver = append(driver, "call "+g.save("@echo off\n"+g.script(g.syntax.depth)))
	}
	name := g.save(strings.Join(driver, "\n"))
	found, gaps := callsOf(t.Context(), system, "git", Script{Dialect: config.Cmd, Text: name, Dir: dir})

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "cmd", "/d", "/q", "/c", name)
	command.Dir, command.Env = g.dir, system.Env.Entries()
	output, err := command.Output()
	calls := slices.DeleteFunc(splitLines(string(output)), func(line string) bool { return !strings.HasPrefix(line, "n") })
	if len(calls) < scripts || len(gaps) > 0 {
		t.Fatalf("cmd made %d calls for %d scripts (%v); gaps %v:\n%s", len(calls), scripts, err, gaps, output)
	}
	for _, call := range calls {
		if !slices.Contains(found, call) {
			t.Errorf("cmd ran git %s, which was not found in\n%s", call, g.source(call))
		}
	}
	t.Logf("%d scripts made %d calls", scripts, len(calls))
}
