package verify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/environ"
)

// A site is what the labs of one run share. It does not change once it is open.
type site struct {
	root       string
	executable string
	machine    discover.Machine
	env        environ.Env // the user's, less all that points at their own files
	shells     map[config.Dialect]discover.Shell
	git        installedGit
	sample     sample
}

type installedGit struct {
	Program
	commands, keys []string // what it says that it has
}

func openSite(ctx context.Context, opts Options) (*site, error) {
	temp := opts.Machine.Temp()
	if separator := opts.Machine.ListSeparator(); strings.Contains(temp, separator) {
		return nil, fmt.Errorf("the temp folder %s cannot be on PATH, as it holds a %q; set TMPDIR (on Windows, TMP) to another", temp, separator)
	}
	root, err := os.MkdirTemp(temp, "shellgate-verify-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for the fixtures: %w; set TMPDIR (on Windows, TMP) to a writable folder", err)
	}
	s := &site{root: root, executable: opts.Executable, machine: opts.Machine, shells: map[config.Dialect]discover.Shell{}}
	// git reports resolved paths: no links, and no short names on Windows.
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		s.root = resolved
	}
	for _, dialect := range config.Dialects() {
		shell, err := opts.Machine.Shell(dialect, opts.Settings.Shell)
		// Wine's powershell.exe is a placeholder that runs nothing.
		if err == nil && (!underWine() || !shell.WindowsPowerShell()) {
			s.shells[dialect] = shell
		}
	}
	s.git.Name = "git"
	s.git.Path, s.sample.err = opts.Machine.Git(opts.Settings.Shell)
	s.env = opts.Machine.Env.Filter(impersonal).With("PATH", s.searchPath())
	if s.sample.err == nil {
		s.examineGit(ctx)
	}
	return s, nil
}

// impersonal rejects variables through which an experiment could reach the
// user's repositories, settings, agents or proxies, or be steered by them.
func impersonal(name, _ string) bool {
	name = strings.ToUpper(name)
	switch name {
	case "GIT_EXEC_PATH":
		return true
	case "EDITOR", "VISUAL", "PAGER", "BASH_ENV", "ENV", "CDPATH", "GNUPGHOME", "NETRC", "HOMEDRIVE", "HOMEPATH", "LANGUAGE":
		return false
	}
	return !strings.HasSuffix(name, "_PROXY") && !slices.ContainsFunc(
		[]string{"GIT_", "SHELLGATE_", "XDG_", "SSH_", "LC_", "MSYS_", "MSYS2_"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// searchPath is the user's PATH, completed so that a lab finds git, and git finds sh and its own programs.
func (s *site) searchPath() string {
	folders := s.machine.PathEntries()
	if s.git.Path != "" {
		folders = append(folders, filepath.Dir(s.git.Path))
	}
	for _, folder := range s.shells[config.Bash].PathEntries {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return strings.Join(folders, s.machine.ListSeparator())
}

func (s *site) examineGit(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, armTimeout)
	defer cancel()
	l := newLab(ctx, s, filepath.Join(s.root, "sample"))
	defer l.close()
	s.git.Version = strings.TrimSpace(strings.TrimPrefix(l.mustGit("version"), "git version "))
	s.git.commands = strings.Fields(l.mustGit("--list-cmds=main,others"))
	s.git.keys = strings.Fields(l.mustGit("help", "--config"))
	s.sample = buildSample(l)
}

// programs names git and each shell with its version.
func (s *site) programs(ctx context.Context) []Program {
	ctx, cancel := context.WithTimeout(ctx, armTimeout)
	defer cancel()
	l := newLab(ctx, s, filepath.Join(s.root, "versions"))
	defer l.close()
	programs := []Program{s.git.Program}
	for _, d := range dialects() {
		if shell, ok := s.shells[d.name]; ok {
			program := Program{Name: string(d.name), Path: shell.Path}
			if r := l.plainShell(d, d.version); r.succeeded() {
				program.Version = strings.TrimSpace(r.stdout)
			}
			programs = append(programs, program)
		}
	}
	return programs
}

// remove retries, because a child that is on its way out may still hold or create a file.
func (s *site) remove() error {
	deadline := time.Now().Add(patience)
	for {
		err := os.RemoveAll(s.machine.LiteralPath(s.root))
		if err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}
