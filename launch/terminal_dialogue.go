package launch

import (
	"crypto/rand"
	"strings"

	"shellgate/internal/config"
)

// A dialogue is how a terminal talks with one dialect's shell. The variable named by the
// terminal's mark holds the path of the command file. In the texts here, MARK stands for it.
type dialogue struct {
	suffix  string // of the command file
	opening string // typed first, to end a shell that cannot read that file
	// typed makes the shell run the file, and then puts our prompt back in place of any that
	// the command has set.
	typed     string
	promptGap int // the empty lines that come before a prompt

	// prepare completes the shell's command, and returns the first script that it must run.
	prepare func(*command) (setup string, err error)
	// file returns the command file's content for a script.
	file func(script string) (string, error)
}

// newMark returns a random word that is a valid name in every dialect.
func newMark() string { return "SG" + rand.Text()[:8] }

func (l *Launcher) dialogueFor(dialect config.Dialect, mark string) dialogue {
	marked := strings.NewReplacer("MARK", mark).Replace
	switch dialect {
	case config.Cmd:
		return l.cmdDialogue(marked)
	case config.PowerShell:
		return l.powerShellDialogue(marked)
	default:
		return l.bashDialogue(marked)
	}
}

// bashSetup has the prompt restored in three ways, as an interrupted command never reaches
// the end of the typed line, and may have replaced PS1 or PROMPT_COMMAND's first element.
// Input that no program has read must not be taken for commands. A nested shell that inherits
// PS1 lacks the variable, so it cannot report our command's end.
const bashSetup = `export -n MARK PS1 PROMPT_COMMAND
set +H +o history
unset HISTFILE TMOUT
MARK() {
	local MARK_status=$? MARK_unread
	while read -t 0 && read -r MARK_unread; do echo "shellgate: discarded a line of input that the command did not read"; done
	shopt -s promptvars
	set +o vi +o emacs
	PS0= PS1='\n${MARK:+MARK}:$?:${PWD//[[:cntrl:]]/?}:${MARK:+MARK}\n'
	[ -t 3 ] || PS1="\$(printf %s \"$PS1\" >/dev/tty)"
	PROMPT_COMMAND[0]='` + bashRestore + `' PROMPT_COMMAND[99]='` + bashRestore + `'
	return "$MARK_status"
}
`

// bashRestore calls that function unseen by set -x and ERR traps. Descriptor 3 shows it where
// the prompt would go, since a command may have redirected that for good.
const bashRestore = `{ MARK && :; } 3>&2 2>/dev/null`

func (l *Launcher) bashDialogue(marked func(string) string) dialogue {
	return dialogue{
		suffix:    ".sh",
		opening:   marked(`: <"$MARK" || exit`) + "\r",
		typed:     marked(`. "$MARK"; ` + bashRestore),
		promptGap: 1,
		prepare: func(c *command) (string, error) {
			c.argv = append(c.argv, "--norc", "--noediting", "-i")
			if l.Settings.Shell.Login {
				c.argv = append(c.argv, "-l")
			}
			prologue, err := l.bashPrologue(c, BashCall{}, "")
			return marked(bashSetup) + prologue, err
		},
		file: func(script string) (string, error) {
			if !l.Machine.Windows() {
				return script, nil
			}
			if wrappers := switchWrappers(script); wrappers != "" {
				return wrappers + "\n" + redirectNulToDevice(script), nil
			}
			return redirectNulToDevice(script), nil
		},
	}
}

// cmdHeader makes the command file serve twice, since cmd's prompt cannot show an exit code:
// called with the mark, it writes the code into the prompt, which shows only with echo on.
// If Ctrl-C prevents that call, the code stays 130.
const cmdHeader = `@if "%~1"=="MARK" (prompt $_MARK:%errorlevel%:$P:MARK$_& echo on& exit /b %errorlevel%)` + "\r\n" +
	`@prompt $_MARK:130:$P:MARK$_` + "\r\n" +
	`@set "` + dirVariable + `=."` + "\r\n"

func (l *Launcher) cmdDialogue(marked func(string) string) dialogue {
	return dialogue{
		suffix:    ".cmd",
		typed:     marked(`call "%MARK%" & call "%MARK%" MARK`),
		promptGap: 2,
		prepare: func(c *command) (string, error) {
			c.argv = append(c.argv, "/d", "/e:on", "/v:off", "/k")
			c.env = c.env.With(marked("MARK_START"), c.dir)
			return marked(`pushd "%MARK_START%"`), nil // cmd cannot start on a network share
		},
		file: func(script string) (string, error) {
			batch, err := batchFile(script, "", l.Settings.Shell.CmdCodePage)
			return marked(cmdHeader) + batch, err
		},
	}
}

// powerShellSetup works out an exit code from $? after the command's last statement: a new
// error record means that a cmdlet failed, and otherwise a program did.
const powerShellSetup = `$global:MARK = @{ File = $env:MARK; Succeeded = $null; Returned = $null; Error = $null }
Remove-Item Env:MARK
$global:ProgressPreference = 'SilentlyContinue'
$global:OutputEncoding = [Text.UTF8Encoding]::new($false)
function global:MARK {
	function global:prompt {
		$newest = if ($Error.Count) { $Error[0] }
		$succeeded = if ($null -ne $MARK.Succeeded) { $MARK.Succeeded } else { $MARK.Returned }
		$code = if ($succeeded) { 0 } elseif ($LASTEXITCODE -and [object]::ReferenceEquals($newest, $MARK.Error)) { $LASTEXITCODE } else { 1 }
		$MARK.Succeeded, $MARK.Returned, $MARK.Error = $null, $null, $newest
		"` + "`n" + `MARK:${code}:$((Get-Location -PSProvider FileSystem).ProviderPath):MARK` + "`n" + `"
	}
}
`

func (l *Launcher) powerShellDialogue(marked func(string) string) dialogue {
	return dialogue{
		suffix:    ".ps1",
		typed:     marked(`try { . $MARK.File; $MARK.Returned = $? } finally { MARK }`),
		promptGap: 1,
		prepare: func(c *command) (string, error) {
			c.env = c.env.WithEntries("NO_COLOR=1", "POWERSHELL_UPDATECHECK=Off")
			if !l.Machine.Windows() { // it redraws the line for each key, which on a dumb terminal repeats it
				c.env = c.env.With("TERM", "xterm")
			}
			c.argv = append(c.argv, "-NoLogo", "-NoProfile", "-ExecutionPolicy", "Bypass", "-NoExit", "-Command",
				"Remove-Module PSReadLine -ErrorAction Ignore\n"+marked(powerShellSetup))
			return "", nil
		},
		file: func(script string) (string, error) {
			return "\uFEFF" + script + marked("\n\n$MARK.Succeeded = $?\n"), nil
		},
	}
}
