package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shellgate/audit"
	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/environ"
	"shellgate/internal/testprog"
	"shellgate/launch"
)

// cloneOf returns a fresh clone of a repository with that many files, and the environment to use it in.
func cloneOf(b *testing.B, files int) (env environ.Env, dir string) {
	b.Helper()
	env, root := testprog.Env(b), b.TempDir()
	var history strings.Builder
	history.WriteString("blob\nmark :1\ndata 2\nx\n\ncommit refs/heads/main\ncommitter A <a@example.com> 0 +0000\ndata 0\n")
	for i := range files {
		fmt.Fprintf(&history, "M 100644 :1 src/package%03d/file%03d.go\n", i/200, i%200)
	}
	git := func(stdin string, args ...string) {
		process(b, "git", env, root, stdin, append([]string{testprog.Need(b, "git")}, args...)...).run()
	}
	git("", "config", "--global", "user.name", "A")
	git("", "config", "--global", "user.email", "a@example.com")
	git("", "init", "--bare", "--initial-branch=main", "origin")
	git(history.String(), "-C", "origin", "fast-import")
	// Under Wine, plain git finds no sh to reach a local remote with.
	process(b, "clone", env, root, "", built(b, "shellgate"), "git", "--", "clone", "origin", "clone").run()
	git("", "-C", "clone", "remote", "set-url", "origin", "https://example.com/app")
	time.Sleep(1100 * time.Millisecond) // until git trusts the files' times
	git("", "-C", "clone", "status")
	return env, filepath.Join(root, "clone")
}

// Target: under 0.3 ms, from memory and from the cache's file.
func BenchmarkAuditCached(b *testing.B) {
	env, dir := cloneOf(b, 100)
	settings, err := config.Load(env)
	if err != nil {
		b.Fatal(err)
	}
	launcher := &launch.Launcher{Settings: settings, Machine: discover.This(env, dir)}
	resident := audit.New(launcher)
	testprog.Eventually(b, "a cached audit", func() bool { return resident.Audit(b.Context(), audit.Request{}).Cached })
	cached := func(name string, auditor func() *audit.Auditor) contender {
		return contender{name: name, run: func() {
			if report := auditor().Audit(b.Context(), audit.Request{}); !report.Cached || report.Status != audit.StatusClean {
				b.Fatalf("%+v", report)
			}
		}}
	}
	compare(b, 200, // few enough to end within the cache's lifetime under Wine
		cached("memory", func() *audit.Auditor { return resident }),
		cached("file", func() *audit.Auditor { return audit.New(launcher) }))
}

// Target: x:allowance is at most 1. The allowance is bare git plus twice timeout-bash.
func BenchmarkGitStatus(b *testing.B) {
	for files, rounds := range map[int]int{100: 300, 100_000: 41} {
		b.Run(fmt.Sprintf("%dfiles", files), func(b *testing.B) {
			if files > 100 {
				unixOnly(b)
			}
			env, dir := cloneOf(b, files)
			contenders := []contender{
				process(b, "shellgate", env, dir, "", built(b, "shellgate"), "git", "--", "status"),
				process(b, "git", env, dir, "", testprog.Need(b, "git"), "status"),
			}
			if testprog.UnderWine() {
				compare(b, rounds/10, contenders...)
				return
			}
			unixOnly(b)
			medians := compare(b, rounds, append(contenders, timeoutBash(b, env, dir))...)
			b.ReportMetric(float64(medians[0])/float64(medians[1]+2*medians[2]), "x:allowance")
		})
	}
}

// Each step of the cycle changes the index, which the audit then reads again.
func BenchmarkGitCycle(b *testing.B) {
	unixOnly(b)
	for files, rounds := range map[int]int{100: 60, 100_000: 9} {
		b.Run(fmt.Sprintf("%dfiles", files), func(b *testing.B) {
			env, dir := cloneOf(b, files)
			edits := 0
			cycle := func(name string, git ...string) contender {
				return contender{name: name, run: func() {
					edits++
					if err := os.WriteFile(filepath.Join(dir, "edited"), fmt.Appendln(nil, edits), 0o600); err != nil {
						b.Fatal(err)
					}
					for _, command := range []string{"add edited", "commit -m edit", "status"} {
						process(b, name, env, dir, "", append(git[:len(git):len(git)], strings.Fields(command)...)...).run()
					}
				}}
			}
			compare(b, rounds, cycle("shellgate", built(b, "shellgate"), "git", "--"), cycle("git", testprog.Need(b, "git")))
		})
	}
}

// Target: at most 2x the loop.
func BenchmarkAuditThousandRepositories(b *testing.B) {
	unixOnly(b)
	env, clone := cloneOf(b, 3)
	dir := b.TempDir()
	for i := range 1000 {
		if err := os.CopyFS(filepath.Join(dir, fmt.Sprint(i)), os.DirFS(clone)); err != nil {
			b.Fatal(err)
		}
	}
	compare(b, 3,
		process(b, "shellgate", env, dir, "", built(b, "shellgate"), "audit", "--recursive", "--no-cache"),
		process(b, "loop", env, dir, "", "bash", "-c", `for r in */; do git -C "$r" config --list; done`))
}
