package doctor

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"shellgate/discover"
	"shellgate/internal/charset"
	"shellgate/internal/config"
	"shellgate/internal/quote"
	"shellgate/launch"
)

// A probe prints the shell's version and the sample, each after a label, and exits with probeCode.
const (
	sample    = "é你好"
	probeCode = 42
)

func (d *Doctor) checkBash(ctx context.Context) Result {
	// The substitution forks, which fails under mandatory ASLR where a plain start does not.
	const probe = `echo "version=${BASH_VERSION%%%%[(-]*}"; forked=$(echo "%s"); echo "sample=$forked"; exit %d`
	script := launch.Script{Dialect: config.Bash, Text: fmt.Sprintf(probe, sample, probeCode)}
	startup, mend := d.bashStartup()
	if len(startup) == 0 {
		return d.checkShell(ctx, d.launcher, script, sample)
	}
	// Trying the shell alone first tells its own faults from those of what it reads.
	bare, settings := *d.launcher, *d.launcher.Settings
	settings.Shell.Login, settings.Shell.InitScript = false, ""
	bare.Settings, bare.Machine.Env = &settings, bare.Machine.Env.Without("BASH_ENV")
	began := time.Now()
	if result := d.checkShell(ctx, &bare, script, sample); result.Status != StatusOK {
		return result
	}
	bareTime := time.Since(began)
	result := d.checkShell(ctx, d.launcher, script, sample)
	const noticeable = 500 * time.Millisecond
	switch added := time.Since(began) - 2*bareTime; {
	case result.Status != StatusOK:
		return fail("bash works alone, but not after %s", strings.Join(startup, " and ")).
			withDetails(result.Message).withDetails(result.Details...).withFix(mend...)
	case added > noticeable:
		return warn("%s is slow: it adds %s to every call", strings.Join(startup, " with "), added.Round(10*time.Millisecond)).withFix(mend...)
	}
	return result
}

// bashStartup names what bash runs before each script, and the commands that stop it.
func (d *Doctor) bashStartup() (names, mend []string) {
	if d.settings.Shell.Login {
		names, mend = append(names, "the login profile"), append(mend, d.unset("shell.login"))
	}
	if d.settings.Shell.InitScript != "" {
		names, mend = append(names, "shell.init_script"), append(mend, d.unset("shell.init_script"))
	}
	if d.machine.Env.Get("BASH_ENV") != "" {
		names, mend = append(names, "BASH_ENV"), append(mend, d.unsetVariable("BASH_ENV"))
	}
	return names, mend
}

func (d *Doctor) checkCmd(ctx context.Context) Result {
	if !d.machine.Windows() && d.settings.Shell.Dialect != config.Cmd {
		return skip("only Windows has cmd")
	}
	text := sample
	if d.settings.Shell.CmdCodePage != charset.UTF8CodePage {
		text = "ascii" // the user chose a code page, which need not hold the sample
	}
	const probe = "echo sample=%s\nexit /b %d"
	return d.checkShell(ctx, d.launcher, launch.Script{Dialect: config.Cmd, Text: fmt.Sprintf(probe, text, probeCode)}, text)
}

func (d *Doctor) checkPowerShell(ctx context.Context) Result {
	const probe = `"version=$($PSVersionTable.PSVersion)"; 'sample=%s'; exit %d`
	return d.checkShell(ctx, d.launcher, launch.Script{Dialect: config.PowerShell, Text: fmt.Sprintf(probe, sample, probeCode)}, sample)
}

func (d *Doctor) checkShell(ctx context.Context, launcher *launch.Launcher, probe launch.Script, text string) Result {
	shell, err := d.machine.Shell(probe.Dialect, d.settings.Shell)
	if err != nil {
		return d.missingShell(probe.Dialect, err)
	}
	result := d.judgeProbe(ctx, shell, launcher.Run(ctx, probe, launch.Options{}), text)
	if result.Status == StatusFail && !d.wanted(shell.Dialect) {
		result.Status = StatusWarn
	}
	return result
}

// wanted reports whether the settings ask for a dialect. No other can fail the machine.
func (d *Doctor) wanted(dialect config.Dialect) bool {
	_, configured := discover.ConfiguredPath(dialect, d.settings.Shell)
	return configured != "" || dialect == d.settings.Shell.Dialect
}

func (d *Doctor) judgeProbe(ctx context.Context, shell discover.Shell, call launch.Result, text string) Result {
	if result, known := d.knownFailure(shell, call); known {
		return result
	}
	version, started := labelled(call.Stdout.Text, "version=")
	echoed, answered := labelled(call.Stdout.Text, "sample=")
	switch {
	case ctx.Err() != nil && call.Outcome != launch.Exited:
		return fail("%s did not finish within %s", shell.Path, d.options.Timeout).
			withDetails(firstLines(call.Stderr.Text)...).withFix(d.retry(string(shell.Dialect)))
	case shell.Dialect == config.Bash && started && echoed == "":
		return fail("%s starts but cannot fork, so no pipeline or program runs", shell.Path).withDetails(evidence(call)...).
			withFix("# look for a limit on processes, or security software that hooks them; else:", d.replaceShell(shell.Dialect))
	case !answered:
		return fail("%s does not run scripts", shell.Path).withDetails("the probe's text did not come back").withDetails(evidence(call)...).withFix(d.replaceShell(shell.Dialect))
	case call.ExitCode == nil || *call.ExitCode != probeCode:
		return fail("%s loses exit codes: %d came back as %s", shell.Path, probeCode, call.Ending()).withFix(d.replaceShell(shell.Dialect))
	case echoed != text:
		return d.garbled(shell, echoed)
	}
	name := shell.Path
	if started {
		name = version + " at " + name
	}
	if shell.WindowsPowerShell() && d.settings.Shell.Dialect == config.PowerShell {
		return warn("%s is Windows PowerShell, which has no && or ||, though agents write them", name).
			withFix(d.install("Microsoft.PowerShell", "powershell"))
	}
	return ok("%s", name).withDetails(fmt.Sprintf("it echoed %q and exit code %d in %d ms", text, probeCode, call.DurationMS))
}

// labelled returns the rest of the last line that has a label, whatever a profile printed before it.
func labelled(output, label string) (string, bool) {
	at := strings.LastIndex(output, label)
	if at < 0 {
		return "", false
	}
	value, _, _ := strings.Cut(output[at+len(label):], "\n")
	return strings.TrimSpace(value), true
}

// knownFailure recognises the two ways in which Windows stops the MSYS runtime.
func (d *Doctor) knownFailure(shell discover.Shell, call launch.Result) (Result, bool) {
	stderr := call.Stderr.Text
	says := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(stderr) }
	switch {
	case shell.Dialect != config.Bash:
	case says(`cygheap base mismatch|child_info_fork::abort|dofork: child|forked process \d+ died unexpectedly|cygheap read copy failed`):
		programs := quote.PowerShell(d.machine.Join(d.machine.Parent(shell.Path), "*.exe"))
		return fail("bash starts but cannot fork, which is the mark of mandatory ASLR").
			withDetails("Windows' exploit protection moves the MSYS runtime, which must load at one address in parent and child").
			withDetails(firstLines(stderr)...).
			withFix("# in PowerShell, as administrator:",
				"Get-Item "+programs+" | ForEach-Object { Set-ProcessMitigation -Name $_.FullName -Disable ForceRelocateImages }"), true
	case call.Outcome == launch.SandboxDenied, says(`fatal error.*(Win32 error 5\b|0xC0000022)`):
		return fail("bash cannot start under a restricted token, which a host's sandbox uses").
			withDetails("the MSYS runtime is denied the pipe and the shared memory that it needs").
			withDetails(firstLines(stderr)...).
			withFix("# let the host run bash outside its sandbox, or use cmd, which runs inside it:", d.set("shell.dialect", "cmd")), true
	}
	return Result{}, false
}

func (d *Doctor) garbled(shell discover.Shell, echoed string) Result {
	result := fail("%s garbles text: %q came back as %q", shell.Path, sample, echoed)
	switch encoding := d.settings.Run.Encoding; {
	case encoding != config.Defaults().Run.Encoding:
		return result.withDetails("shells are told to write UTF-8, but run.encoding decodes their output as " + encoding).withFix(d.unset("run.encoding"))
	case shell.Dialect == config.Cmd:
		return result.withDetails("this cmd does not read a script as UTF-8 after chcp 65001").
			withFix("# use bash or pwsh for scripts that hold text other than ASCII")
	default:
		return result.withFix(d.replaceShell(shell.Dialect))
	}
}

func (d *Doctor) missingShell(dialect config.Dialect, err error) Result {
	notFound, searched := errors.AsType[*discover.NotFoundError](err)
	switch {
	case !searched:
		return fail("%v", err).withFix(d.set("shell.discover_timeout", "10s"))
	case !d.wanted(dialect):
		return skip("not installed, and needed only for --shell %s", dialect)
	}
	result := fail("no usable %s was found", dialect).withFix(d.replaceShell(dialect))
	for _, tried := range notFound.Tried {
		result = result.withDetails(tried.Path + ": " + tried.Reason)
	}
	return result
}

func (d *Doctor) replaceShell(dialect config.Dialect) string {
	switch key, configured := discover.ConfiguredPath(dialect, d.settings.Shell); {
	case configured != "":
		return d.unset(key)
	case dialect == config.Bash && !d.settings.Shell.AutoDiscover:
		return d.unset("shell.auto_discover")
	case dialect == config.Bash:
		return d.install("Git.Git", "bash")
	case dialect == config.PowerShell:
		return d.install("Microsoft.PowerShell", "powershell")
	case d.machine.Windows():
		return "# as administrator:\nsfc /scannow"
	default:
		return d.unset("shell.dialect")
	}
}
