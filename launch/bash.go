package launch

import (
	"fmt"
	"strings"

	"shellgate/internal/bashsyntax"
	"shellgate/internal/quote"
)

// BashCall is the command line of `bash [OPTION...] -c TEXT [NAME [ARG...]]`.
type BashCall struct {
	Options []string
	Text    string
	Args    []string // NAME first
}

// bashStub reads two parts from the script file and evaluates them: our prologue,
// then the script. Unlike running a file, this keeps $0, line numbers and
// BASH_SOURCE as -c has them. It is one line for the same reason.
func bashStub(windows bool) string {
	const run = `eval "$__shellgate"; eval -- "$BASH_EXECUTION_STRING"`
	if windows {
		return `{ IFS=' ' read -r __shellgate BASH_EXECUTION_STRING && LC_ALL=C read -rN "$__shellgate" __shellgate && ` +
			`LC_ALL=C read -rN "$BASH_EXECUTION_STRING" BASH_EXECUTION_STRING; } <"$` + scriptVariable + `" || exit 125; ` + run
	}
	return `{ IFS= LC_ALL=C read -rd '' __shellgate && IFS= LC_ALL=C read -rd '' BASH_EXECUTION_STRING; } ` +
		`<&"$` + scriptVariable + `" || exit 125; eval "exec $` + scriptVariable + `<&-"; ` + run
}

// frameForStub marks where the two parts end. MSYS's bash looks for a delimiter
// with a system call for each byte, and macOS's is too old to read by length.
func frameForStub(windows bool, prologue, script string) string {
	if windows {
		return fmt.Sprintf("%d %d\n", len(prologue), len(script)) + prologue + script
	}
	return prologue + "\x00" + script + "\x00"
}

// prepareBash completes a bash command. It returns a nil file if none is needed.
func (l *Launcher) prepareBash(c *command, call BashCall) (*scriptFile, error) {
	const longestArgument = 100 << 10 // Linux allows 128 KiB
	if !l.Machine.Windows() && len(call.Text) <= longestArgument && l.Settings.Shell.InitScript == "" {
		l.setBashArguments(c, call.Options, call.Text, call.Args)
		return nil, nil
	}
	payload, err := l.bashPayload(c, call, "")
	if err != nil {
		return nil, err
	}
	l.setBashArguments(c, call.Options, bashStub(l.Machine.Windows()), []string{"bash"})
	return l.carry(c, payload)
}

func (l *Launcher) setBashArguments(c *command, options []string, text string, args []string) {
	if l.Settings.Shell.Login {
		c.argv = append(c.argv, "-l")
	}
	c.argv = append(append(append(c.argv, options...), "-c", "--", text), args...)
}

// bashPayload returns the script file's content.
func (l *Launcher) bashPayload(c *command, call BashCall, enter string) (string, error) {
	prologue, err := l.bashPrologue(c, call, enter)
	if err != nil {
		return "", err
	}
	text := call.Text
	if l.Machine.Windows() {
		text = redirectNulToDevice(text)
	}
	return frameForStub(l.Machine.Windows(), prologue, withFinalExit(text)), nil
}

// bashPrologue returns what runs before a script. It takes BASH_ENV out of the
// command's environment, to run after enter, which moves a waiting shell to the
// call's directory.
func (l *Launcher) bashPrologue(c *command, call BashCall, enter string) (string, error) {
	prologue := []string{"unset __shellgate " + scriptVariable, enter}
	if len(call.Args) > 0 {
		prologue = append(prologue, "BASH_ARGV0="+quote.Bash(call.Args[0]), "set -- "+quote.Bash(call.Args[1:]...))
	}
	if startup := c.env.Get("BASH_ENV"); startup != "" {
		c.env = c.env.Without("BASH_ENV")
		expanded := `"` + strings.ReplaceAll(startup, `"`, `\"`) + `"` // as bash expands it
		prologue = append(prologue, "export BASH_ENV="+quote.Bash(startup), fmt.Sprintf("if [[ -e %s ]]; then . %[1]s; fi", expanded))
	}
	if spelling := l.Settings.Shell.InitScript; spelling != "" {
		nowhere := l.Machine
		nowhere.Dir = ""
		path := nowhere.NativePath(spelling)
		if !nowhere.IsAbs(path) || !nowhere.IsFile(path) {
			return "", fmt.Errorf("shell.init_script is %s, which is not the absolute path of a file; correct or unset it", spelling)
		}
		prologue = append(prologue, ". "+quote.Bash(path))
	}
	if l.Machine.Windows() {
		prologue = append(prologue, switchWrappers(call.Text))
	}
	return strings.Join(append(prologue, ":"), "\n"), nil
}

// withFinalExit keeps a script's ERR trap from firing a second time, for the
// eval that ran it. The exit is added only where it is sure to be a command of its own.
func withFinalExit(text string) string {
	if !strings.Contains(text, "trap") || !strings.Contains(text, "ERR") {
		return text
	}
	extended := text + "\nexit"
	var lastStart uint
	for statement, err := range bashsyntax.Statements(extended) {
		if err != nil {
			return text
		}
		lastStart = statement.Pos().Offset()
	}
	if lastStart <= uint(len(text)) {
		return text
	}
	return extended
}
