package doctor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/hosts"
	"shellgate/internal/redact"
	"shellgate/launch"
)

// HostSetup describes this machine and this binary to package hosts.
func HostSetup(machine discover.Machine, paths config.Paths) (hosts.Setup, error) {
	program, err := os.Executable()
	if err != nil {
		return hosts.Setup{}, fmt.Errorf("find shellgate's own path: %w", err)
	}
	if machine.Home() == "" {
		return hosts.Setup{}, errors.New("no home folder is known, and hosts keep their settings there; set HOME, or on Windows USERPROFILE")
	}
	return hosts.Setup{OS: machine.OS, Env: machine.Env, Home: machine.Home(), Paths: paths, Program: program}, nil
}

// checkHosts fires the entry of each host that shellgate is wired into.
func (d *Doctor) checkHosts(ctx context.Context) Result {
	if _, err := HostSetup(d.machine, d.settings.Paths); err != nil {
		return warn("the hosts could not be checked: %v", err)
	}
	all := hosts.All()
	results := make([]Result, len(all))
	var running sync.WaitGroup
	for i, host := range all {
		running.Go(func() { results[i] = CheckHost(ctx, d.launcher, host) })
	}
	running.Wait()

	var working []string
	var problems []Result
	for i, result := range results {
		if result.IsProblem() {
			problems = append(problems, result)
		} else if result.Status == StatusOK {
			working = append(working, all[i].Title)
		}
	}
	if len(working) == 0 {
		return skip("shellgate is wired into no host; `shellgate install HOST` does that").orProblems(problems...)
	}
	return ok("a test call was denied for %s", strings.Join(working, ", ")).orProblems(problems...)
}

// CheckHost starts shellgate's entry in a host's settings, as the host would,
// with a call that it must deny. It skips a host that has no entry.
func CheckHost(ctx context.Context, launcher *launch.Launcher, host hosts.Host) Result {
	setup, err := HostSetup(launcher.Machine, launcher.Settings.Paths)
	var entry *hosts.Entry
	if err == nil {
		entry, err = host.Installed(setup)
	}
	if err != nil {
		return warn("%s could not be checked: %v", host.Title, err).withFix("# mend that, and then:", "shellgate doctor hosts")
	}
	if entry == nil {
		return skip("shellgate is not wired into %s", host.Title)
	}
	reinstall, what := "shellgate install "+host.Name, "hook"
	if host.HasPlugin() {
		what = "plugin's server"
	}
	program, err := launcher.Machine.Program(entry.Program, launcher.Settings.Shell)
	switch {
	case err != nil:
		return fail("%s starts %s, which has been moved or deleted, so its calls are not guarded", host.Title, entry.Program).withFix(reinstall)
	case host.HasPlugin() && !host.PluginIsCurrent(setup):
		return fail("the plugin in %s is missing, or of another version of shellgate", host.Title).withFix(reinstall)
	case entry.Obstacle != "":
		return fail("%s will not start the hook in %s: %s", host.Title, host.SettingsFile(setup), entry.Obstacle).
			withFix("# change that, and then " + host.Activation)
	case !launcher.Settings.Enabled:
		return warn("%s is wired in, but shellgate is paused", host.Title).
			withFix("# unset SHELLGATE_DISABLED, if it is set, and:", "shellgate config set enabled true")
	}
	if err := fire(ctx, launcher, host, *entry, program); err != nil {
		return fail("%s: the %s did not deny a test call: %v", host.Title, what, err).withFix(reinstall)
	}
	if !sameProgram(program, setup.Program) {
		return warn("%s starts another copy of shellgate, %s", host.Title, program).withFix(reinstall)
	}
	return ok("%s: the %s answered, and denied a test call", host.Title, what)
}

func sameProgram(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

func fire(ctx context.Context, launcher *launch.Launcher, host hosts.Host, entry hosts.Entry, program string) error {
	// A host's shell has none of the start-up files that shellgate's is given.
	plain, settings := *launcher, *launcher.Settings
	settings.Shell.Login, settings.Shell.InitScript, settings.Proxy.Port = false, "", 0
	plain.Settings, plain.Journal = &settings, nil

	dir := cmp.Or(launcher.Machine.Dir, launcher.Machine.Home())
	reply := &probeReply{complete: make(chan struct{})}
	defer reply.finish()
	input := io.Reader(bytes.NewReader(host.Probe()))
	if host.HasPlugin() {
		input = io.MultiReader(input, reply)
	}
	options := launch.Options{Dir: dir, Stdin: input, Stdout: reply, Timeout: time.Minute, Sandbox: &launch.Sandbox{}}

	var result launch.Result
	if entry.Line == "" {
		result = plain.Exec(ctx, launch.Program{Path: program, Args: entry.Args, Env: plain.Env()}, options)
	} else {
		if _, err := plain.Machine.Shell(entry.Dialect, settings.Shell); err != nil && plain.Machine.Windows() {
			entry.Dialect = config.Cmd // as Codex falls back
		}
		result = plain.Run(ctx, launch.Script{Dialect: entry.Dialect, Text: entry.Line}, options)
	}
	if result.Succeeded() && host.DeniedProbe(reply.text) {
		return nil
	}
	const mostShown = 400
	said := cmp.Or(result.Reason, strings.TrimSpace(result.Stderr.Text), strings.TrimSpace(string(reply.text)), "it printed nothing")
	return errors.New(redact.Excerpt(said, mostShown))
}

// A probeReply collects what an entry prints. As a reader it is input that ends
// once a server has answered, since a server drops its calls when its input ends.
type probeReply struct {
	text     []byte
	complete chan struct{}
	once     sync.Once
}

func (r *probeReply) Write(data []byte) (int, error) {
	const mostKept = 64 << 10
	r.text = append(r.text, data[:min(len(data), mostKept-len(r.text))]...)
	if bytes.Count(r.text, []byte("\n")) >= hosts.ProbeLines {
		r.finish()
	}
	return len(data), nil
}

func (r *probeReply) Read([]byte) (int, error) {
	<-r.complete
	return 0, io.EOF
}

func (r *probeReply) finish() { r.once.Do(func() { close(r.complete) }) }
