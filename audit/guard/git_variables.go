package guard

import (
	"regexp"
	"slices"
	"strings"

	"shellgate/audit/guard/shell"
)

// gitEnvironment judges the variables that the script set for git. Those that
// equal an option are returned as that option, for the gate to judge.
func (j *judge) gitEnvironment(c *shell.Command, dir string) (options []string) {
	exports := c.Exports()
	for _, v := range exports {
		number, isConfigKey := strings.CutPrefix(v.Name, "GIT_CONFIG_KEY_")
		switch {
		case v.Value == "" || v.Value == j.Machine.Env.Get(v.Name):
		case v.Name == "GIT_DIR":
			options = append(options, "--git-dir="+c.Resolve(dir, v.Value))
		case v.Name == "GIT_WORK_TREE":
			options = append(options, "--work-tree="+c.Resolve(dir, v.Value))
		case isConfigKey:
			value := shell.Unknown
			if i, found := slices.BinarySearchFunc(exports, "GIT_CONFIG_VALUE_"+number, func(v shell.Variable, name string) int {
				return strings.Compare(v.Name, name)
			}); found {
				value = exports[i].Value
			}
			options = append(options, "-c", v.Value+"="+value)
		case namesProgram(v):
			j.object(Deny, RuleNativeGit, "%s=%s makes git run a program; leave it out "+
				"(GIT_PAGER=cat and GIT_EDITOR=true are fine), or run that program yourself", v.Name, shown(v.Value))
		case suppliesConfig(c, v):
			j.object(Ask, RuleNativeGit, "%s gives git settings that the audit does not see; pass them with git -c instead", v.Name)
		}
	}
	return options
}

func namesProgram(v shell.Variable) bool {
	switch v.Name {
	case "GIT_PAGER", "PAGER":
		return !isIdiom(`((/usr)?/bin/)?(cat|more|less( -[FRSXr]+)*)`, v.Value)
	case "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "EDITOR", "VISUAL", "GIT_ASKPASS", "SSH_ASKPASS":
		const substitution = `sed( -[iEe]| -i\.bak| ''| ['"]?[\d,$]*s/[\w ^]*/[\w ]*/g?['"]?)+` // how agents edit a rebase's list
		return !isIdiom(`((/usr)?/bin/)?(true|false|cat|echo)|:|`+substitution, v.Value)
	case "GIT_SSH_COMMAND", "GIT_SSH":
		return !isPlainSSH(v.Value)
	case "GIT_ALLOW_PROTOCOL":
		return slices.Contains(strings.Split(v.Value, ":"), "ext")
	case "GIT_EXTERNAL_DIFF", "GIT_PROXY_COMMAND", "GIT_EXEC_PATH", "GIT_TEMPLATE_DIR", "GIT_MAN_VIEWER", "GIT_DIFFTOOL_EXTCMD", "GIT_TEST_FSMONITOR":
		return true
	}
	return false
}

func isIdiom(pattern, command string) bool {
	return regexp.MustCompile(`^(` + pattern + `)$`).MatchString(command)
}

// isPlainSSH reports whether a command is ssh with a key, a port or options that start nothing.
func isPlainSSH(command string) bool {
	words := strings.Fields(command)
	if len(words) == 0 || words[0] != "ssh" || strings.ContainsAny(command, ";&|`$()<>\n") || !shell.Known(command) {
		return false
	}
	harmless := []string{"batchmode", "identitiesonly", "identityfile", "connecttimeout", "stricthostkeychecking", "userknownhostsfile", "loglevel"}
	for i := 1; i < len(words); i++ {
		flag, value := words[i][:min(2, len(words[i]))], words[i][min(2, len(words[i])):]
		if value == "" && i+1 < len(words) && slices.Contains([]string{"-i", "-p", "-l", "-o"}, flag) {
			i++
			value = words[i]
		}
		option, _, _ := strings.Cut(strings.ToLower(value), "=")
		isSwitch := strings.HasPrefix(flag, "-") && strings.Trim(flag+value, "-vq46T") == ""
		if !isSwitch && flag != "-i" && flag != "-p" && flag != "-l" && (flag != "-o" || !slices.Contains(harmless, option)) {
			return false
		}
	}
	return true
}

func suppliesConfig(c *shell.Command, v shell.Variable) bool {
	switch v.Name {
	case "GIT_CONFIG", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM":
		return v.Value != "/dev/null" && !strings.EqualFold(v.Value, "nul")
	case "GIT_CONFIG_PARAMETERS", "GIT_COMMON_DIR":
		return true
	case "HOME":
		return shell.Exists(c.Resolve(c.Dir, v.Value+"/.gitconfig"))
	case "XDG_CONFIG_HOME":
		return shell.Exists(c.Resolve(c.Dir, v.Value+"/git/config"))
	}
	return false
}
