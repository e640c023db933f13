package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/environ"
)

// command is everything that the system needs to start a process.
type command struct {
	path  string
	argv  []string
	env   environ.Env
	dir   string
	stdio [3]*os.File
	extra []*os.File // inherited too: see inheritedNumber

	// terminal attaches the process to one. On Windows it is the pseudoconsole's
	// handle; on Unix any other value than 0 makes stdio[0] its controlling terminal.
	terminal uintptr

	// These matter on Windows only.
	msys        bool   // the program splits its command line by the MSYS runtime's rules
	msysKill    string // the kill.exe that can signal the tree politely
	ownConsole  bool   // it changes its console's code page, so it must not share the user's
	keepConsole bool   // a process under a restricted token dies if it gets a new console
}

// shellCommand finds a dialect's shell and prepares its start in dir, short of its arguments.
func (l *Launcher) shellCommand(dialect config.Dialect, dir string) (command, discover.Shell, error) {
	machine := l.Machine
	shell, err := machine.Shell(cmp.Or(dialect, l.Settings.Shell.Dialect), l.Settings.Shell)
	if err != nil {
		return command{}, shell, err
	}
	if dir, err = l.workingDir(dir, shell.Root); err != nil {
		return command{}, shell, err
	}
	c := command{path: shell.Path, argv: []string{shell.Path}, dir: dir, env: l.withShellPath(l.Env(), shell)}
	switch {
	case !machine.Windows():
		c.argv[0] = string(shell.Dialect) // as in a shell's own diagnostics
		c.env = c.env.With("PWD", dir)
	case shell.Dialect == config.Bash:
		c.msys, c.msysKill = true, machine.Join(machine.Parent(shell.Path), "kill.exe")
	default:
		c.ownConsole = true
	}
	return c, shell, nil
}

// workingDir resolves a directory in any usual spelling. msysRoot, if known, is what bash calls /.
func (l *Launcher) workingDir(spelling, msysRoot string) (string, error) {
	machine := l.Machine
	dir := machine.NativePath(spelling)
	if !machine.IsAbs(dir) {
		return "", errors.New("the current directory no longer exists; change to one that does, or name one with --cwd")
	}
	info, err := machine.System.Stat(dir)
	if err != nil && msysRoot != "" && strings.HasPrefix(spelling, "/") && machine.IsDir(machine.Join(msysRoot, spelling)) {
		return machine.Join(msysRoot, spelling), nil
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the working directory %s does not exist; create it, or name another", dir)
	case err != nil:
		return "", fmt.Errorf("the working directory cannot be used: %w; name another", err)
	case !info.IsDir():
		return "", fmt.Errorf("the working directory %s is a file; name a folder", dir)
	}
	return dir, nil
}
