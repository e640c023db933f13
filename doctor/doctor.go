// Package doctor checks a machine for what breaks an agent's commands, and says
// how to mend it. A check tries the behaviour in question, through the code that
// real calls use, and changes nothing unless it is asked to.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"shellgate/audit"
	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/launch"
)

// Options say what to examine.
type Options struct {
	Machine       discover.Machine
	Settings      *config.Settings
	SettingsError error         // why Settings are not the user's own, if they are not
	Dir           string        // the project, in any usual spelling; empty: the working directory
	Fix           bool          // remove or rename stray files
	Timeout       time.Duration // of each check
}

// A Doctor examines a machine once.
type Doctor struct {
	options  Options
	machine  discover.Machine // as seen from the project
	settings *config.Settings
	launcher *launch.Launcher

	nullDevice  string
	systemProxy func() (systemProxy, error)

	gitConfigOnce sync.Once
	gitConfig     audit.Config
	gitConfigErr  error
}

// New returns a doctor, or an error if the project is not a folder.
func New(options Options) (*Doctor, error) {
	machine := options.Machine.In(options.Machine.NativePath(options.Dir))
	if !machine.IsAbs(machine.Dir) {
		return nil, errors.New("the working directory has been deleted; name the project with --dir and its full path")
	}
	if !machine.IsDir(machine.Dir) {
		return nil, fmt.Errorf("%s is not a folder; name the project with --dir", machine.Dir)
	}
	// A probe that hangs gets no grace, and a dead proxy is the concern of one check only.
	probing := *options.Settings
	probing.Run.Grace, probing.Proxy.Apply = 0, config.ProxyGit
	return &Doctor{
		options: options, machine: machine, settings: options.Settings,
		launcher:   &launch.Launcher{Settings: &probing, Machine: machine},
		nullDevice: os.DevNull, systemProxy: readSystemProxy,
	}, nil
}

type check struct {
	id  string
	run func(*Doctor, context.Context) Result
}

func checks() []check {
	return []check{
		{"config", (*Doctor).checkConfig},
		{"bash", (*Doctor).checkBash},
		{"cmd", (*Doctor).checkCmd},
		{"pwsh", (*Doctor).checkPowerShell},
		{"wsl-bash", (*Doctor).checkWSLBash},
		{"path", (*Doctor).checkPath},
		{"null-device", (*Doctor).checkNullDevice},
		{"nul-files", (*Doctor).checkNulFiles},
		{"git", (*Doctor).checkGit},
		{"ssh", (*Doctor).checkSSH},
		{"repository", (*Doctor).checkRepository},
		{"proxy-port", (*Doctor).checkProxy},
		{"hosts", (*Doctor).checkHosts},
		{"log", (*Doctor).checkLog},
	}
}

// IDs lists the checks, in the order of their results.
func IDs() []string {
	var ids []string
	for _, c := range checks() {
		ids = append(ids, c.id)
	}
	return ids
}

// Run runs the named checks, or all if none is named, side by side.
func (d *Doctor) Run(ctx context.Context, ids ...string) ([]Result, error) {
	known := IDs()
	for _, id := range ids {
		if !slices.Contains(known, id) {
			return nil, fmt.Errorf("unknown check %q; did you mean %s? the checks are %s", id, config.Nearest(id, known), strings.Join(known, ", "))
		}
	}
	chosen := slices.DeleteFunc(checks(), func(c check) bool { return len(ids) > 0 && !slices.Contains(ids, c.id) })
	results := make([]Result, len(chosen))
	var running sync.WaitGroup
	for i, c := range chosen {
		running.Go(func() { results[i] = d.runCheck(ctx, c) })
	}
	running.Wait()
	return results, nil
}

// runCheck gives a check that is out of time a moment to say how far it came.
// One that is stuck in a system call, as on a dead network drive, is left behind.
func (d *Doctor) runCheck(ctx context.Context, c check) Result {
	const lastWords = 2 * time.Second
	began, timeout := time.Now(), d.options.Timeout
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	done := make(chan Result, 1)
	go func() { done <- c.run(d, ctx) }()
	var result Result
	select {
	case result = <-done:
	case <-time.After(timeout + lastWords):
		result = fail("could not check within %s", timeout).withFix(d.retry(c.id))
	}
	result.ID, result.DurationMS = c.id, time.Since(began).Milliseconds()
	return result.redacted()
}
