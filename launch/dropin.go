package launch

import (
	"os"

	"shellgate/internal/config"
)

// Become does what `bash -c` would: bash gets the caller's own streams and
// environment, with no time limit and no capture. It returns bash's exit code;
// on Unix bash takes over the process, so it returns only an error.
func (l *Launcher) Become(call BashCall, stdio [3]*os.File) (int, error) {
	if err := checkScript(call.Text); err != nil {
		return 0, err
	}
	c, shell, err := l.shellCommand(config.Bash, "")
	if err != nil {
		return 0, err
	}
	c.env, c.stdio = l.withShellPath(l.Machine.Env, shell), stdio
	sandbox, err := l.sandboxFor(nil, l.policyFor(config.Bash))
	if err != nil {
		return 0, err
	}
	carrier, err := l.prepareBash(&c, call)
	defer carrier.discard()
	if err != nil {
		return 0, err
	}
	if err := l.confine(&c, sandbox); err != nil {
		return 0, err
	}
	return become(c)
}
