package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"shellgate/internal/config"
	"shellgate/launch"
)

func (d *Doctor) checkNullDevice(ctx context.Context) Result {
	if err := tryNullDevice(d.nullDevice); err != nil {
		return d.brokenNullDevice(err)
	}
	git, err := d.machine.Git(d.settings.Shell)
	if err != nil {
		return ok("%s reads as empty and takes writes; there is no git to try it with", d.nullDevice)
	}
	dir, err := os.MkdirTemp(d.machine.Temp(), "shellgate-doctor-")
	if err != nil {
		return warn("%s works, but git could not be tried with it: %v", d.nullDevice, err).withFix("# point TMPDIR, or TEMP on Windows, at a folder that you can write")
	}
	defer os.RemoveAll(dir) // a leftover in the temp folder changes no verdict
	return d.tryGitWithNullDevice(ctx, git, dir)
}

func tryNullDevice(path string) error {
	device, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer device.Close()
	info, err := device.Stat()
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeCharDevice == 0 {
		return errors.New("it is an ordinary file, which keeps what is written to it")
	}
	if _, err := device.Write([]byte{'\n'}); err != nil {
		return err
	}
	if _, err := device.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		return errors.Join(errors.New("it does not read as empty"), err)
	}
	return nil
}

func (d *Doctor) brokenNullDevice(err error) Result {
	result := fail("the null device %s is broken: %v", d.nullDevice, err)
	switch d.machine.OS {
	case "windows":
		return result.withDetails("Windows' Null driver (null.sys) is stopped or missing, so git dies complaining about /dev/null").
			withFix("# as administrator; if null.sys is missing, run sfc /scannow first:", "sc.exe config Null start= system", "sc.exe start Null")
	case "linux":
		return result.withDetails("git and every redirection to it need the device").withFix("sudo rm -f /dev/null && sudo mknod -m 666 /dev/null c 1 3")
	default:
		return result.withFix("# restart the machine, which makes the device anew")
	}
}

// tryGitWithNullDevice shows that the two pins that rely on the device hold. Each
// has a control: a marker that must appear without the pin, and must not with it.
func (d *Doctor) tryGitWithNullDevice(ctx context.Context, git, home string) Result {
	const marker = "shellgate-marker"
	env := d.launcher.Env().
		Filter(func(name, _ string) bool { return !strings.HasPrefix(strings.ToUpper(name), "GIT_") }).
		WithEntries("HOME="+home, "XDG_CONFIG_HOME="+home, "GIT_CONFIG_NOSYSTEM=1")
	if bash, err := d.machine.Shell(config.Bash, d.settings.Shell); err == nil { // the hook needs its sh
		env = env.With("PATH", strings.Join(bash.PathEntries, d.machine.ListSeparator()))
	}
	run := func(entries []string, args ...string) launch.Result {
		return d.launcher.Exec(ctx, launch.Program{Path: git, Args: args, Env: env.WithEntries(entries...), Policy: d.settings.Sandbox.GitPolicy}, launch.Options{Dir: home})
	}
	if err := writeMarkedRepository(home, marker); err != nil {
		return warn("%s works, but git could not be tried with it: %v", d.nullDevice, err).withFix(d.retry("null-device"))
	}
	commit := []string{"commit", "--quiet", "--allow-empty", "--message=probe"}
	for _, trial := range []struct {
		role          string
		args          []string
		pinEnv, flags []string
	}{
		{role: "empty config", args: []string{"config", "--list"}, pinEnv: []string{"GIT_CONFIG_GLOBAL=" + d.nullDevice}},
		{role: "no hooks", args: commit, flags: []string{"-c", "core.hooksPath=" + d.nullDevice}},
	} {
		marked := func(call launch.Result) bool { return strings.Contains(call.Stdout.Text+call.Stderr.Text, marker) }
		if control := run(nil, trial.args...); !marked(control) {
			return warn("could not check that git takes %s for %s: the control shows nothing", d.nullDevice, trial.role).
				withDetails(evidence(control)...).withFix(d.again("git bash"))
		}
		if pinned := run(trial.pinEnv, append(trial.flags, trial.args...)...); marked(pinned) || !pinned.Succeeded() {
			return fail("%s does not take %s for %s, which hardened calls rely on", git, d.nullDevice, trial.role).
				withDetails(evidence(pinned)...).withFix(d.install("Git.Git", "git"))
		}
	}
	return ok("%s works, and git takes it for empty config and for no hooks", d.nullDevice).
		withDetails("controls: without it, git read the user's config and ran the hook")
}

// writeMarkedRepository makes home a repository whose hook, and whose user's config, show a marker.
func writeMarkedRepository(home, marker string) error {
	for name, content := range map[string]string{
		".gitconfig":            fmt.Sprintf("[user]\nname = %s\nemail = doctor@localhost\n[maintenance]\nauto = false\n", marker),
		".git/HEAD":             "ref: refs/heads/main\n",
		".git/objects/info/.in": "",
		".git/refs/heads/.in":   "",
		".git/hooks/pre-commit": fmt.Sprintf("#!/bin/sh\necho %s\nexit 1\n", marker),
	} {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil { //nolint:gosec // the hook must be executable
			return err
		}
	}
	return nil
}
