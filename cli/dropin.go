package cli

import (
	"errors"
	"os"
	"strings"

	"shellgate/launch"
)

// dropInCall is a command line in bash's own form.
type dropInCall struct {
	options  []string // without -c
	operands []string // the script, its name and its arguments
}

// parseDropIn recognises -c among bash's options, as in `-ec` or `-o pipefail -c`.
func parseDropIn(args []string) (call dropInCall, ok bool) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		option := args[0]
		args = args[1:]
		if option == "--" {
			break
		}
		if option[1] != '-' && strings.Contains(option, "c") {
			ok, option = true, strings.ReplaceAll(option, "c", "")
		}
		if option != "-" {
			call.options = append(call.options, option)
		}
		if takesName := option != "-" && option[1] != '-' && strings.ContainsAny(option, "oO"); takesName && len(args) > 0 {
			call.options, args = append(call.options, args[0]), args[1:]
		}
	}
	call.operands = args
	return call, ok
}

func (a *app) dropIn(call dropInCall) error {
	if len(call.operands) == 0 {
		return errors.New("-c needs a script, as in: shellgate -c 'echo hello'")
	}
	launcher, err := a.launcher()
	if err != nil {
		return err
	}
	code, err := launcher.Become(
		launch.BashCall{Options: call.options, Text: call.operands[0], Args: call.operands[1:]},
		[3]*os.File{a.stdin, a.stdout, a.stderr})
	if err != nil {
		return err
	}
	return exitCode(code)
}
