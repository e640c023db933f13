package launch

import (
	"errors"
	"fmt"
	"os"

	"shellgate/discover"
	"shellgate/internal/config"
)

// scriptVariable tells a shell's fixed stub where its script is. No command
// line can carry one: on Windows it is cut at 8 KB, and its backslashes are halved.
const scriptVariable = "__SHELLGATE_SCRIPT"

// startShell gets a script into its shell, by the way that suits the dialect.
func (l *Launcher) startShell(c command, shell discover.Shell, text string, sandbox Sandbox, options Options) (*child, error) {
	if l.mayBeWarm(shell, sandbox, options) {
		return l.Resident.start(l, c, shell, text)
	}
	var carrier *scriptFile
	var err error
	switch shell.Dialect {
	case config.Cmd:
		carrier, err = l.prepareCmd(&c, text)
	case config.PowerShell:
		preparePowerShell(&c)
		carrier, err = l.carry(&c, powerShellPayload(text, ""))
	default:
		carrier, err = l.prepareBash(&c, BashCall{Text: text})
	}
	if err == nil {
		err = l.confine(&c, sandbox)
	}
	var started *child
	if err == nil {
		started, err = startChild(c, options)
	}
	if err != nil {
		carrier.discard()
		return nil, err
	}
	started.cleanups = append(started.cleanups, carrier.discard)
	return started, nil
}

// A scriptFile carries a script. On Unix it has no name, and is inherited.
type scriptFile struct {
	file *os.File
	path string // if it has one
}

// carry gives a command a script file that holds payload.
func (l *Launcher) carry(c *command, payload string) (*scriptFile, error) {
	carrier, err := l.attachScriptFile(c)
	if err != nil {
		return nil, err
	}
	return carrier, carrier.fill(payload)
}

// attachScriptFile gives a command an empty script file.
func (l *Launcher) attachScriptFile(c *command) (*scriptFile, error) {
	if l.Machine.Windows() {
		carrier, err := l.namedScriptFile(".txt")
		if err == nil {
			c.env = c.env.With(scriptVariable, carrier.path)
		}
		return carrier, err
	}
	file, err := l.anonymousFile()
	if err != nil {
		return nil, fmt.Errorf("store the script: %w", err)
	}
	c.env = c.env.With(scriptVariable, inheritedNumber(file, len(c.extra)))
	c.extra = append(c.extra, file)
	return &scriptFile{file: file}, nil
}

func (l *Launcher) namedScriptFile(suffix string) (*scriptFile, error) {
	file, err := l.createScratch(scriptFolder, suffix)
	if err != nil {
		return nil, fmt.Errorf("store the script: %w", err)
	}
	return &scriptFile{file: file, path: file.Name()}, nil
}

// fill writes the file once, leaving its offset at the start.
func (s *scriptFile) fill(payload string) error {
	_, err := s.file.WriteAt([]byte(payload), 0)
	if s.path != "" { // Windows programs cannot open it while we can write it
		err = errors.Join(err, s.file.Close())
	}
	if err != nil {
		return fmt.Errorf("store the script: %w; free some space", err)
	}
	return nil
}

// discard does nothing for a nil file.
func (s *scriptFile) discard() {
	if s != nil {
		closeFiles(s.file)
		removeScratch(s.path)
	}
}
