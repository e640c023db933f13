package doctor

import (
	"fmt"
	"strings"
	"unicode"

	"shellgate/audit"
	"shellgate/internal/config"
	"shellgate/internal/quote"
)

// quote makes text one word of a command that the user will paste. Windows users
// paste into cmd, PowerShell or bash, and only double quotes suit all three;
// text that one of them would expand there is quoted for PowerShell.
func (d *Doctor) quote(text string) string {
	plain := text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-:", r)
	})
	switch {
	case plain:
		return text
	case !d.machine.Windows():
		return quote.Bash(text)
	case strings.ContainsAny(text, "$`%!\"“”„"):
		return quote.PowerShell(text)
	default:
		return `"` + text + `"`
	}
}

// set returns the commands that give a setting a value.
func (d *Doctor) set(key, value string) string {
	return d.overriding(key) + "shellgate config set " + key + " " + d.quote(value)
}

// unset returns the commands that give a setting its default.
func (d *Doctor) unset(key string) string {
	return d.overriding(key) + "shellgate config unset " + key
}

// overriding returns a line that removes the variable, if any, that outranks a key in the file.
func (d *Doctor) overriding(key string) string {
	variable := config.Variable(key)
	if d.machine.Env.Get(variable) == "" {
		return ""
	}
	return d.unsetVariable(variable) + "\n"
}

// setVariable returns the command for the user's usual shell: PowerShell on Windows.
func (d *Doctor) setVariable(name, value string) string {
	if d.machine.Windows() {
		return "$env:" + name + " = " + quote.PowerShell(value)
	}
	return "export " + name + "=" + d.quote(value)
}

func (d *Doctor) unsetVariable(name string) string {
	if d.machine.Windows() {
		return "Remove-Item Env:" + name
	}
	return "unset " + name
}

// install returns the usual way to get a program.
func (d *Doctor) install(wingetID, packageName string) string {
	switch d.machine.OS {
	case "windows":
		return "winget install --exact --id " + wingetID
	case "darwin":
		return "brew install " + packageName
	default:
		return "# install " + packageName + " with your system's package manager"
	}
}

// again returns the command that runs doctor on the same project.
func (d *Doctor) again(arguments string) string {
	if d.options.Dir != "" {
		arguments = "--dir " + d.quote(d.machine.Dir) + " " + arguments
	}
	return "shellgate doctor " + arguments
}

// retry returns the command that gives a check more time.
func (d *Doctor) retry(id string) string {
	return d.again(fmt.Sprintf("--timeout %s %s", 6*d.options.Timeout, id))
}

// gitConfigCommand returns the start of the command that edits the file which an entry is in.
func (d *Doctor) gitConfigCommand(entry audit.Entry) string {
	return "git config --file " + d.quote(entry.Origin)
}
