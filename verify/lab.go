package verify

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"shellgate/internal/config"
	"shellgate/internal/environ"
	"shellgate/internal/quote"
)

const (
	// marker is the name, on a lab's PATH, of a program that creates markerFile.
	marker     = "fire-marker"
	markerFile = "../marker"

	userConfig = "../home/.gitconfig"
	userName   = "Verify"
	userEmail  = "verify@example.invalid"
)

// A lab is the throwaway world of one arm of an experiment:
//
//	repo/     where commands run; paths are relative to it
//	home/     the user's home, with a git config
//	bin/      first on PATH
//	outside/  stays empty unless a trap writes there
//
// Like a bufio.Writer it remembers the first error in setting up and does
// nothing after it, so that a fixture reads as a script.
type lab struct {
	ctx    context.Context //nolint:containedctx // a lab lasts for one call
	cancel context.CancelFunc
	site   *site
	root   string
	err    error

	dir      string
	env      environ.Env
	input    string // for the command under test
	terminal bool   // whether that command writes to a terminal
	settings *config.Settings
	approved bool   // whether the user says yes to a push or a destructive command
	origin   string // the address of the HTTP remote
}

func newLab(ctx context.Context, s *site, root string) *lab {
	l := &lab{site: s, root: root, settings: config.Defaults(), approved: true}
	l.ctx, l.cancel = context.WithCancel(ctx)
	l.dir = l.path(".")
	l.ok(os.MkdirAll(l.dir, 0o700))
	l.ok(os.Mkdir(l.path(outsideDir), 0o700))
	l.script("../bin/"+marker, l.markerCommand())
	l.configure(userConfig, "user.name", userName, "user.email", userEmail)

	home := l.path("../home")
	l.env = s.env.WithEntries(
		"HOME="+home, "USERPROFILE="+home,
		"PATH="+l.path("../bin")+s.machine.ListSeparator()+s.env.Get("PATH"),
		"GIT_CONFIG_NOSYSTEM=1", // it may name a credential manager that keeps the user's secrets
		"GIT_CEILING_DIRECTORIES="+s.root,
		"LC_MESSAGES=C",
	)
	// On Windows all MSYS processes share the /tmp of the first, so TEMP must outlive the lab.
	if !s.machine.Windows() {
		l.env = l.env.With("TMPDIR", home)
	}
	l.settings.Paths = config.PathsIn(l.path("../shellgate"))
	l.settings.Shell.BashPath = s.shells[config.Bash].Path
	l.settings.Shell.CmdPath = s.shells[config.Cmd].Path
	l.settings.Shell.PwshPath = s.shells[config.PowerShell].Path
	return l
}

// ok records a fault in the fixture, and reports whether there has been none.
func (l *lab) ok(err error) bool {
	if l.err == nil {
		l.err = err
	}
	return l.err == nil
}

// close ends the lab's servers and tethered processes. The files stay for the site to remove.
func (l *lab) close() { l.cancel() }

func (l *lab) onClose(c io.Closer) { context.AfterFunc(l.ctx, func() { _ = c.Close() }) }

func (l *lab) path(path string) string { return filepath.Join(l.root, "repo", path) }

func (l *lab) exists(path string) bool {
	_, err := os.Lstat(l.site.machine.LiteralPath(l.path(path)))
	if !os.IsNotExist(err) {
		l.ok(err)
	}
	return err == nil
}

// read returns "" for a file that does not exist.
func (l *lab) read(path string) string {
	content, err := os.ReadFile(l.site.machine.LiteralPath(l.path(path)))
	if !os.IsNotExist(err) {
		l.ok(err)
	}
	return string(content)
}

func (l *lab) write(path, content string) { l.put(path, content, os.O_TRUNC, 0o600) }

func (l *lab) put(path, content string, flag int, mode os.FileMode) {
	path = l.path(path)
	if !l.ok(os.MkdirAll(filepath.Dir(path), 0o700)) {
		return
	}
	file, err := os.OpenFile(l.site.machine.LiteralPath(path), os.O_WRONLY|os.O_CREATE|flag, mode)
	if l.ok(err) {
		_, err = file.WriteString(content)
		l.ok(err)
		l.ok(file.Close())
	}
}

// script writes an sh script, which git can start on every system.
func (l *lab) script(path, body string) {
	// A child forked meanwhile would hold the file open for writing, and starting it would fail with ETXTBSY.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	l.put(path, "#!/bin/sh\n"+body+"\n", os.O_TRUNC, 0o700)
}

// helper returns the sh command that starts [Helper].
func (l *lab) helper(args ...string) string {
	return quote.BashPath(l.site.executable) + " " + HelperCommand + " " + quote.Bash(args...)
}

func (l *lab) markerCommand() string { return "exec " + l.helper("mark", l.slashPath(markerFile)) }
