package launch

import (
	"fmt"
	"slices"
	"strings"

	"shellgate/internal/config"
)

// SandboxMode names what a sandbox enforces, in the host's words.
type SandboxMode string

// FullAccess is the mode of a call that shellgate did not confine.
const FullAccess SandboxMode = "danger-full-access"

// Sandbox is a host's confinement. The zero value confines nothing.
type Sandbox struct {
	Mode   SandboxMode
	Runner []string // the confining command; the child's argv is appended to it
}

func (s Sandbox) confines() bool { return len(s.Runner) > 0 }

func (l *Launcher) policyFor(dialect config.Dialect) config.SandboxPolicy {
	switch dialect {
	case config.Bash:
		return l.Settings.Sandbox.BashPolicy
	case config.Cmd:
		return l.Settings.Sandbox.CmdPolicy
	default:
		return config.Escalate
	}
}

// sandboxFor returns the sandbox that a call really gets.
func (l *Launcher) sandboxFor(given *Sandbox, policy config.SandboxPolicy) (Sandbox, error) {
	sandbox := Sandbox{Mode: SandboxMode(l.Settings.Sandbox.Mode)}
	if given != nil {
		sandbox = *given
	} else if runner := l.Settings.Sandbox.Runner; runner != "" {
		var err error
		if sandbox.Runner, err = config.SplitCommand(runner); err != nil {
			return sandbox, fmt.Errorf("sandbox.runner: %w", err)
		}
	}
	switch {
	case policy == config.Unconfined:
		return Sandbox{Mode: FullAccess}, nil
	case sandbox.confines():
		return sandbox, nil
	case given != nil && given.Mode != "" && given.Mode != FullAccess:
		return sandbox, fmt.Errorf("the host asks for the sandbox mode %s but names no runner, so nothing was started; mend the host's sandbox", given.Mode)
	}
	return Sandbox{Mode: FullAccess}, nil
}

// confine puts the sandbox's runner in front of a command.
func (l *Launcher) confine(c *command, sandbox Sandbox) error {
	if !sandbox.confines() {
		return nil
	}
	runner, err := l.Machine.Program(sandbox.Runner[0], l.Settings.Shell)
	if err != nil {
		return fmt.Errorf("the sandbox runner cannot start, and nothing runs outside it: %w", err)
	}
	c.argv = slices.Concat([]string{runner}, sandbox.Runner[1:], []string{c.path}, c.argv[1:])
	c.path, c.msys, c.keepConsole = runner, false, true
	return nil
}

const deniedReason = "Git Bash cannot start under a Windows restricted token, so the command did not run; " +
	"ask the host for wider access (in DSH, retry with sandbox_permissions set to danger-full-access and a justification), " +
	"or use the cmd dialect, which runs inside the sandbox"

// diedInSandbox recognises an MSYS runtime that could not set itself up. bash
// itself exits with 0 to 255, so no script's output can imitate it.
func diedInSandbox(exitCode int, stderr string) bool {
	const accessDenied, dllInitFailed = 0xC0000022, 0xC0000142
	switch code := uint32(exitCode); code {
	case accessDenied, dllInitFailed:
		return true
	default:
		return code > 255 && strings.Contains(stderr, "fatal error") &&
			(strings.Contains(stderr, "Win32 error 5") || strings.Contains(stderr, "0xC0000022"))
	}
}
