package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"shellgate/internal/charset"
	"shellgate/internal/config"
	"shellgate/launch"
)

// scriptFlags are how a command is given a script. Embed them in its struct.
type scriptFlags struct {
	Shell   config.Dialect `placeholder:"bash|cmd|pwsh" help:"The script's dialect (default: shell.dialect)."`
	Cwd     string         `placeholder:"DIR" help:"The working directory, in any usual spelling."`
	File    string         `placeholder:"FILE" help:"Read the script from a file; - is standard input."`
	Command *string        `arg:"" optional:"" help:"The script, as one argument."`
}

// text returns the script. One that is too long is cut just past the limit, for its user to refuse.
func (f *scriptFlags) text(a *app) (string, error) {
	switch {
	case f.Command != nil && f.File != "":
		return "", errors.New("both a script and --file were given; give only one")
	case f.Command != nil:
		return *f.Command, nil
	case f.File == "":
		return "", errors.New("no script was given; give it as one quoted argument, or with --file")
	}
	file := a.stdin
	if f.File != "-" {
		var err error
		if file, err = os.Open(a.machine().NativePath(f.File)); err != nil {
			return "", fmt.Errorf("read the script: %w; check the path after --file", err)
		}
		defer file.Close()
	}
	const byteOrderMark = 3
	raw, err := io.ReadAll(io.LimitReader(file, launch.MaxScriptBytes+byteOrderMark+1))
	if err == nil && len(raw) <= launch.MaxScriptBytes+byteOrderMark {
		raw, err = charset.DecodeFile(raw)
	}
	if err != nil {
		return "", fmt.Errorf("read the script: %w", err)
	}
	return string(raw), nil
}
