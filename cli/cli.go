// Package cli is shellgate's command line: the grammar, all rendering, and the
// exit codes. No other package prints or exits.
//
// Results go to standard output. Messages go to standard error, start with
// "shellgate:", are in lower case without a full stop, and give a cause and
// then the next step.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"shellgate/internal/environ"
	"shellgate/launch"
)

// Streams are the process's standard streams.
type Streams struct{ In, Out, Err *os.File }

// exitCode, as an error, ends a command that has said all it has to say.
type exitCode int

// The exit codes that shellgate gives on its own account.
const (
	exitFinding   exitCode = 1   // a finding, a failed check, or a verdict of ask or deny
	exitNoVerdict exitCode = 2   // could not check, or bad usage
	exitTimedOut  exitCode = 124 // run and git only, like the next two
	exitNotRun    exitCode = 125 // shellgate could not start the command
	exitRefused   exitCode = 126 // refused, or needs approval
	exitSignalled exitCode = 128 // plus the signal's number
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// Main runs the command that args name, and returns the process's exit code.
func Main(args, env []string, streams Streams) int {
	a := &app{env: environ.New(env), stdin: streams.In, stdout: streams.Out, stderr: streams.Err}
	defer a.close()
	onFailure, err := a.dispatch(args)
	err = cmp.Or(a.printErr, err)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	a.warn(err.Error())
	return int(onFailure)
}

// dispatch also returns the exit code that an error from this command stands for.
func (a *app) dispatch(args []string) (onFailure exitCode, err error) {
	if launch.IsHelper(args) {
		code, err := launch.RunHelper(args, a.stdin)
		return exitNotRun, cmp.Or[error](err, exitCode(code))
	}
	if call, ok := parseDropIn(args); ok {
		return exitNotRun, a.dropIn(call)
	}
	if len(args) == 0 {
		fmt.Fprint(a.stderr, overview())
		return exitNoVerdict, exitNoVerdict
	}
	switch args[0] {
	case "--version", "version":
		a.printf("shellgate %s\n", Version())
		return exitNoVerdict, nil
	case completeCommand:
		a.complete(args[1:])
		return exitNoVerdict, nil
	case "-h", "--help", "help":
		if len(args) > 1 {
			return a.dispatch(append(args[1:], "--help"))
		}
		a.printf("%s", overview())
		return exitNoVerdict, nil
	}
	entry, err := findCommand(args[0])
	if err != nil {
		return exitNoVerdict, err
	}
	return entry.onFailure, a.runCommand(entry, args[1:])
}
