package launch

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/quote"
)

const (
	maxSpares    = 4
	spareIdle    = 5 * time.Minute
	gateVariable = "__SHELLGATE_GATE"
)

// A spare is a started shell that waits at a gate, in a directory that nobody
// minds it holding. It serves one call. A call that finds none starts one and
// opens the gate at once, so warm and cold calls take the same path.
type spare struct {
	*child
	identity string // everything that its start depended on
	carrier  *scriptFile
	gate     *os.File
	expiry   *time.Timer
}

// mayBeWarm reports whether a call can be served by a shell that started before it.
func (l *Launcher) mayBeWarm(shell discover.Shell, sandbox Sandbox, options Options) bool {
	settings := l.Settings
	return l.Resident != nil && settings.Run.Warm && !sandbox.confines() && options.Stdin == nil && !options.mergesOutput() &&
		(shell.Dialect == config.PowerShell || shell.Dialect == config.Bash && (!settings.Shell.Login || settings.Shell.WarmLogin))
}

// Warm starts a spare for the configured dialect, so that even the first call finds one.
// A failure is left for that call to report.
func (l *Launcher) Warm() {
	c, shell, err := l.shellCommand("", "")
	if err != nil {
		return
	}
	if sandbox, err := l.sandboxFor(nil, l.policyFor(shell.Dialect)); err != nil || !l.mayBeWarm(shell, sandbox, Options{}) {
		return
	}
	if _, err := l.prepareSpare(&c, shell, ""); err == nil {
		l.Resident.replenish(l, c, shell)
	}
}

// prepareSpare turns a call's command into one that waits, and returns what to hand it.
func (l *Launcher) prepareSpare(c *command, shell discover.Shell, text string) (payload string, err error) {
	dir := c.dir
	if c.dir = "/"; l.Machine.Windows() {
		c.dir = l.Machine.SystemRoot()
	} else {
		c.env = c.env.With("PWD", c.dir)
	}
	if shell.Dialect == config.PowerShell {
		preparePowerShell(c)
		return powerShellPayload(text, dir), nil
	}
	oldDir := "unset OLDPWD; export OLDPWD"
	if c.env.Get("OLDPWD") != "" {
		oldDir = "OLDPWD=$__shellgate"
	}
	enter := "__shellgate=${OLDPWD-}; builtin cd -- " + quote.Bash(dir) + " || exit 125; " + oldDir + "; unset __shellgate; SECONDS=0"
	payload, err = l.bashPayload(c, BashCall{Text: text}, enter)
	const awaitGate = `read -r __shellgate || exit 125; exec </dev/null; `
	l.setBashArguments(c, nil, awaitGate+bashStub(l.Machine.Windows()), []string{"bash"})
	return payload, err
}

// start hands a script to a spare, and has the next one started.
func (r *Resident) start(l *Launcher, c command, shell discover.Shell, text string) (*child, error) {
	payload, err := l.prepareSpare(&c, shell, text)
	if err != nil {
		return nil, err
	}
	chosen := r.take(l.spareIdentity(c))
	if chosen != nil && shell.Dialect == config.Bash && !l.Settings.Shell.Login { // nothing has run before the gate
		chosen.wake()
	}
	if chosen != nil && chosen.handOver(payload) != nil {
		_ = chosen.discard() // it died while it waited
		chosen = nil
	}
	if chosen == nil {
		if chosen, err = l.startSpare(c, shell); err != nil {
			return nil, err
		}
		// A shell that dies before the gate has an exit code that says why.
		if err := chosen.handOver(payload); err != nil && !isClosedPipe(err) {
			return nil, errors.Join(err, chosen.discard())
		}
	}
	// Starting the next one now would take the processor from a short command.
	const longCall = 200 * time.Millisecond
	replenish := sync.OnceFunc(func() { r.replenish(l, c, shell) })
	timer := time.AfterFunc(longCall, replenish)
	chosen.cleanups = append(chosen.cleanups, replenish, func() { timer.Stop() })
	return chosen.child, nil
}

func (l *Launcher) startSpare(c command, shell discover.Shell) (*spare, error) {
	s := &spare{identity: l.spareIdentity(c)}
	waitsOn, gate, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("make a pipe: %w", err)
	}
	defer waitsOn.Close()
	options := Options{Stdin: waitsOn}
	if shell.Dialect == config.PowerShell { // which cannot swap its stdin for the null device afterwards
		options.Stdin = nil
		c.env = c.env.With(gateVariable, inheritedNumber(waitsOn, 0))
		c.extra = []*os.File{waitsOn}
	}
	if s.carrier, err = l.attachScriptFile(&c); err == nil {
		s.child, err = startChild(c, options)
	}
	if err != nil {
		s.carrier.discard()
		closeFiles(gate)
		return nil, err
	}
	s.gate = gate
	s.cleanups = append(s.cleanups, s.carrier.discard, func() { closeFiles(gate) })
	return s, nil
}

func (s *spare) handOver(payload string) error {
	if err := s.carrier.fill(payload); err != nil {
		return err
	}
	_, err := s.gate.WriteString("\n")
	return err
}

// spareIdentity changes whenever a shell started now could differ from one started earlier.
func (l *Launcher) spareIdentity(c command) string {
	files := []string{c.path}
	if l.Settings.Shell.Login {
		files = append(files, "/etc/profile", "/etc/profile.d", l.Machine.Join(c.path, "../../../etc/profile"))
		for _, name := range []string{".bash_profile", ".bash_login", ".profile", ".bashrc"} {
			files = append(files, l.Machine.NativePath("$HOME/"+name))
		}
	}
	parts := slices.Concat(c.argv, c.env.Entries())
	for _, file := range files {
		if info, err := l.Machine.System.Stat(file); err == nil {
			parts = append(parts, fmt.Sprint(file, info.Size(), info.ModTime().UnixNano()))
		}
	}
	return strings.Join(parts, "\x00")
}

// take removes a fitting spare from the pool, or returns nil.
func (r *Resident) take(identity string) *spare {
	return r.remove(func(s *spare) bool { return s.identity == identity })
}

func (r *Resident) remove(matches func(*spare) bool) *spare {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	i := slices.IndexFunc(r.spares, matches)
	if i < 0 {
		return nil
	}
	found := r.spares[i]
	r.spares = slices.Delete(r.spares, i, i+1)
	found.expiry.Stop()
	return found
}

// replenish starts a spare in the background. If that fails, the next call starts cold and reports why.
func (r *Resident) replenish(l *Launcher, c command, shell discover.Shell) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.closed || r.starting >= maxSpares {
		return
	}
	r.starting++
	r.work.Go(func() {
		time.Sleep(time.Millisecond) // the finished call's answer goes out first
		started, _ := l.startSpare(c, shell)
		if surplus := r.add(started); surplus != nil {
			_ = surplus.discard()
		}
	})
}

// add pools a spare, which may be nil, and returns the one for which there is no room.
func (r *Resident) add(s *spare) (surplus *spare) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.starting--; s == nil || r.closed {
		return s
	}
	s.expiry = time.AfterFunc(spareIdle, func() {
		if r.remove(func(other *spare) bool { return other == s }) != nil {
			_ = s.discard()
		}
	})
	if r.spares = append(r.spares, s); len(r.spares) > maxSpares {
		surplus, r.spares = r.spares[0], r.spares[1:]
		surplus.expiry.Stop()
	}
	return surplus
}
