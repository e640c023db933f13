package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"shellgate/internal/environ"
	"shellgate/launch"
)

// Survey is an audit in progress: a repository, and as many of those around
// it as the caller has asked for. It serves one call, on one goroutine.
type Survey struct {
	Git string      // the program that was asked
	Env environ.Env // and its environment
	Dir string      // the real path of the folder that was asked about
	// IndexFile is the inherited GIT_INDEX_FILE. Env lacks it, as it holds for Main alone.
	IndexFile string
	// Main is the repository at Dir. Outside a repository it has a zero
	// Layout, and the user's config.
	Main    *Repository
	Related []*Repository

	auditor *Auditor
	request Request
	ttl     time.Duration
	cached  bool
	trust   []Trust
}

// Survey audits the repository at request.Dir alone. See [Survey.Extend].
func (a *Auditor) Survey(ctx context.Context, request Request) (*Survey, error) {
	s, err := a.newSurvey(request)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(s.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s: %w", s.Dir, ErrNoFolder)
	}
	if s.Main, err = s.locate(ctx); err != nil {
		return nil, err
	}
	return s, s.judge(ctx, s.Main)
}

// ErrNoFolder is the error for a request whose Dir is not a folder.
var ErrNoFolder = errors.New("no such folder")

// SurveyUser reads the user's config only, for a command that opens no repository.
func (a *Auditor) SurveyUser(ctx context.Context, request Request) (*Survey, error) {
	s, err := a.newSurvey(request)
	if err != nil {
		return nil, err
	}
	s.Main, err = s.load(ctx, Layout{}, false)
	return s, err
}

func (a *Auditor) newSurvey(request Request) (*Survey, error) {
	machine, settings := a.launcher.Machine, a.launcher.Settings
	dir, err := a.folder(request.Dir)
	if err != nil {
		return nil, err
	}
	git, err := machine.Git(settings.Shell)
	if err != nil {
		return nil, err
	}
	s := &Survey{
		Git: git, Env: environment(machine.Env, settings.Git), Dir: dir,
		IndexFile: machine.Env.Get("GIT_INDEX_FILE"),
		auditor:   a, request: request, ttl: settings.Git.AuditTTL, cached: true,
	}
	if request.NoCache {
		s.ttl = 0
	}
	return s, nil
}

// folder returns the real path of a folder that a request names.
func (a *Auditor) folder(dir string) (string, error) {
	if a.launcher.Machine.Dir == "" && !filepath.IsAbs(dir) {
		return dir, errors.New("the current directory no longer exists; change to one that does, or name one by its full path")
	}
	return Resolve(a.launcher.Machine.Dir, dir), nil
}

// locate finds the repository as git does, from the inside out.
func (s *Survey) locate(ctx context.Context) (*Repository, error) {
	if s.request.GitDir != "" {
		return s.loadNamed(ctx)
	}
	for dir := s.Dir; ; {
		layout, err := nearestLayout(dir)
		if err != nil {
			return nil, err
		}
		dir = filepath.Dir(layout.Root())
		atTop := dir == layout.Root()
		repo, err := s.load(ctx, layout, false)
		if err == nil && layout.GitDir != "" && s.request.WorkTree != "" {
			layout.WorkTree = Resolve(s.Dir, s.request.WorkTree)
			return s.load(ctx, layout, true)
		}
		if !errors.Is(err, errNotRepository) || atTop {
			return repo, err
		}
	}
}

func nearestLayout(dir string) (Layout, error) {
	for {
		layout, found, err := layoutAt(dir)
		if found || err != nil {
			return layout, err
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return Layout{}, nil
		}
		dir = parent
	}
}

func (s *Survey) loadNamed(ctx context.Context) (*Repository, error) {
	path := Resolve(s.Dir, s.request.GitDir)
	layout, found, err := layoutOfGitDir(path)
	if info, statErr := os.Stat(path); statErr == nil && !info.IsDir() {
		layout, err = layoutOfGitFile(path)
		found = true
	}
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, fmt.Errorf("%s is not a git directory", path)
	}
	layout.WorkTree = Resolve(s.Dir, s.request.WorkTree)
	return s.load(ctx, layout, true)
}

// Findings returns those of every repository surveyed so far. What worktrees
// share is listed once.
func (s *Survey) Findings() []Finding {
	if len(s.Related) == 0 {
		return slices.Clone(s.Main.Findings)
	}
	type identity struct {
		entry Entry
		rule  string
	}
	var all []Finding
	seen := map[identity]bool{}
	for _, repo := range s.Repositories() {
		for _, finding := range repo.Findings {
			if id := (identity{finding.Entry, finding.Rule}); !seen[id] {
				all, seen[id] = append(all, finding), true
			}
		}
	}
	return all
}

// Repositories returns Main, then Related.
func (s *Survey) Repositories() []*Repository {
	return append([]*Repository{s.Main}, s.Related...)
}

// Query runs a git command that only reads, in a surveyed repository, and
// returns its output. The command must not be one that converts files, shows
// differences or writes the index, since only reading it is made safe here.
func (s *Survey) Query(ctx context.Context, repo *Repository, stdin io.Reader, args ...string) (string, error) {
	var safe []string
	for _, pin := range []string{
		"core.fsmonitor=false",
		"log.showSignature=false",
	} {
		safe = append(safe, "-c", pin)
	}
	env := s.Env
	if repo == s.Main && s.IndexFile != "" {
		env = env.With("GIT_INDEX_FILE", s.IndexFile)
	}
	return s.run(ctx, repo.Root(), env, stdin, slices.Concat(safe, repo.explicitFlags(), args))
}

func (l Layout) explicitFlags() []string {
	return []string{"--git-dir=" + l.GitDir, "--work-tree=" + l.Root()}
}

// ExitError is a git process that exited with a failure.
type ExitError struct {
	Code   int
	Stderr string
}

func (e *ExitError) Error() string {
	return fmt.Sprintf("git exited with status %d: %s", e.Code, strings.Join(strings.Fields(e.Stderr), " "))
}

func (s *Survey) run(ctx context.Context, dir string, env environ.Env, stdin io.Reader, args []string) (string, error) {
	const maxStdout, maxStderr = 256 << 20, 4 << 10
	stdout, stderr := &boundedBuffer{limit: maxStdout}, &boundedBuffer{limit: maxStderr}
	env = env.WithEntries(
		"LC_ALL=C",
		"GIT_ALLOW_PROTOCOL=",
	)
	launcher := s.auditor.launcher
	result := launcher.Exec(ctx, launch.Program{Path: s.Git, Args: args, Env: env, Policy: launcher.Settings.Sandbox.GitPolicy},
		launch.Options{Dir: dir, Stdin: stdin, Stdout: stdout, Stderr: stderr, Timeout: s.auditor.Timeout, Sandbox: s.request.Sandbox})
	switch {
	case result.Outcome == launch.TimedOut:
		return "", fmt.Errorf("git did not answer within %s in %s; look for an include of a pipe, a device or a network path in its config",
			s.auditor.Timeout, dir)
	case result.Outcome != launch.Exited:
		return "", fmt.Errorf("running git in %s: %s: %s", dir, result.Outcome, result.Reason)
	case *result.ExitCode != 0:
		return "", &ExitError{*result.ExitCode, stderr.kept.String()}
	case stdout.overflowed:
		return "", fmt.Errorf("git printed more than %d MiB in %s, too much to audit", maxStdout>>20, dir)
	}
	return stdout.kept.String(), nil
}

// boundedBuffer keeps the start of what is written to it.
type boundedBuffer struct {
	kept       bytes.Buffer
	limit      int
	overflowed bool
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	room := b.limit - b.kept.Len()
	b.overflowed = b.overflowed || len(data) > room
	b.kept.Write(data[:min(len(data), room)])
	return len(data), nil
}
