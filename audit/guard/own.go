package guard

import (
	"slices"
	"strings"

	"shellgate/audit/guard/shell"
)

const settingPrefix = "SHELLGATE_"

func (j *judge) ownSettings(action string) {
	j.object(Ask, RuleOwnSettings, "%s alters shellgate's own settings, trust or wiring, which is the user's decision; "+
		"ask the user to do it in their own terminal", action)
}

// ownCommand asks before an agent uses shellgate to loosen shellgate.
func (j *judge) ownCommand(c *shell.Command) {
	flags := c.Args
	if end := slices.Index(flags, "--"); end >= 0 {
		flags = flags[:end]
	}
	words := slices.DeleteFunc(slices.Clone(flags), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	words = append(words, "", "")
	has := func(flag string) bool {
		return slices.ContainsFunc(flags, func(arg string) bool { return arg == flag || strings.HasPrefix(arg, flag+"=") })
	}
	var changes bool
	switch words[0] {
	case "approve":
		changes = true
	case "trust":
		changes = !slices.Contains(flags, "--list")
	case "install", "uninstall":
		changes = !slices.Contains(flags, "--dry-run")
	case "config":
		changes = words[1] == "set" || words[1] == "unset" || !shell.Known(words[1])
	case "doctor":
		changes = has("--fix")
	case "git":
		changes = has("--approved")
		j.overriddenSettings(c)
		j.gitOperands(c, c.Args[len(flags):])
	default:
		changes = !shell.Known(words[0]) && !slices.Contains(flags, "-c")
	}
	if changes && !slices.Contains(flags, "--help") && !slices.Contains(flags, "-h") {
		j.ownSettings(shown("shellgate " + strings.Join(c.Args, " ")))
	}
}

func (j *judge) overriddenSettings(c *shell.Command) {
	for _, variable := range c.Exports() {
		if strings.HasPrefix(variable.Name, settingPrefix) {
			j.ownSettings("setting " + shown(variable.Name))
		}
	}
}

// persistentVariable judges setx, which changes the environment of later sessions.
func (j *judge) persistentVariable(args []string) {
	for _, arg := range args {
		if strings.HasPrefix(strings.ToUpper(arg), settingPrefix) {
			j.ownSettings("setting " + shown(arg))
		}
	}
}
