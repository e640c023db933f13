package audit

import (
	"slices"
	"strings"

	"shellgate/internal/config"
	"shellgate/internal/environ"
)

// steeringVariables would point git at other files than the audit reads, or
// outrank a pin. A name that ends in _ is a prefix.
var steeringVariables = []string{
	"GIT_CONFIG",
	"GIT_CONFIG_PARAMETERS",
	"GIT_CONFIG_COUNT",
	"GIT_CONFIG_KEY_",
	"GIT_CONFIG_VALUE_",
	"GIT_DIR",
	"GIT_WORK_TREE",
	"GIT_COMMON_DIR",
	"GIT_INDEX_FILE",
	"GIT_OBJECT_DIRECTORY",
	"GIT_REFERENCE_BACKEND",
	"GIT_EXTERNAL_DIFF",
	"GIT_TEST_",
}

// environment returns what both the audit and the hardened call give to git,
// so that they see the same config.
func environment(inherited environ.Env, settings config.Git) environ.Env {
	env := inherited.Filter(func(name, _ string) bool {
		name = strings.ToUpper(name)
		return !slices.ContainsFunc(steeringVariables, func(steering string) bool {
			return name == steering || strings.HasSuffix(steering, "_") && strings.HasPrefix(name, steering)
		})
	})
	if settings.UserConfig == config.UserConfigHide {
		env = env.Without("GIT_ASKPASS", "SSH_ASKPASS").WithEntries(
			"GIT_CONFIG_GLOBAL="+noConfig,
			"GIT_CONFIG_SYSTEM="+noConfig,
			"GIT_CONFIG_NOSYSTEM=1",
		)
	}
	return env
}

// configVariables decide which config git reads, and whether it accepts a repository.
var configVariables = []string{
	"HOME", "XDG_CONFIG_HOME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "PROGRAMDATA", "SUDO_UID",
	"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES",
}
