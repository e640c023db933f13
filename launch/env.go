package launch

import (
	"slices"
	"strconv"
	"strings"

	"shellgate/discover"
	"shellgate/internal/environ"
)

// Env returns the machine's environment made sound for a child that nobody
// watches: it writes UTF-8, and no pager, editor or prompt waits for a person.
// Variables listed in run.keep_env stay as they are.
func (l *Launcher) Env() environ.Env {
	env := withWholeGitConfig(l.Machine.Env)
	entries := []string{
		"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "GH_PAGER=cat", "AWS_PAGER=",
		// git keeps the message that it has, but an unedited rebase -i must not pass for an edited one.
		"GIT_EDITOR=:", "GIT_SEQUENCE_EDITOR=false", "EDITOR=false", "VISUAL=false",
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never",
	}
	entries = append(entries, l.utf8Locale()...)
	if l.Settings.Shell.PythonUTF8 {
		entries = append(entries, "PYTHONUTF8=1", "PYTHONIOENCODING=utf-8")
	}
	kept := func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return env.Listed(name, l.Settings.Run.KeepEnv)
	}
	if l.Machine.Windows() {
		entries = append(entries, "WSL_UTF8=1")
		// Set for a whole shell, these break every program that is handed a /c/... path.
		env = env.Without(slices.DeleteFunc([]string{"MSYS_NO_PATHCONV", "MSYS2_ARG_CONV_EXCL"}, kept)...)
	}
	return env.WithEntries(slices.DeleteFunc(entries, kept)...)
}

// utf8Locale corrects the variable that decides the character set, unless it names UTF-8 already.
func (l *Launcher) utf8Locale() []string {
	deciding := "LANG"
	for _, name := range []string{"LC_CTYPE", "LC_ALL"} {
		if l.Machine.Env.Get(name) != "" {
			deciding = name
		}
	}
	if locale := strings.ToLower(l.Machine.Env.Get(deciding)); strings.Contains(locale, "utf-8") || strings.Contains(locale, "utf8") {
		return nil
	}
	if l.Machine.OS == "darwin" { // older releases lack C.UTF-8
		return []string{deciding + "=en_US.UTF-8"}
	}
	return []string{deciding + "=C.UTF-8"}
}

// withWholeGitConfig drops the GIT_CONFIG_KEY_n and VALUE_n pairs that lack a
// half, and renumbers the rest. Hosts that remove variables named *KEY* leave
// such pairs behind, and then git refuses to start.
func withWholeGitConfig(env environ.Env) environ.Env {
	countText, ok := env.Lookup("GIT_CONFIG_COUNT")
	if !ok {
		return env
	}
	count, _ := strconv.Atoi(countText) // a bad count lists no pair
	var pairs []string
	for i := range min(count, len(env.Entries())) {
		key := env.Get("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		if value, ok := env.Lookup("GIT_CONFIG_VALUE_" + strconv.Itoa(i)); ok && key != "" {
			n := strconv.Itoa(len(pairs) / 2)
			pairs = append(pairs, "GIT_CONFIG_KEY_"+n+"="+key, "GIT_CONFIG_VALUE_"+n+"="+value)
		}
	}
	return env.WithEntries(append(pairs, "GIT_CONFIG_COUNT="+strconv.Itoa(len(pairs)/2))...)
}

// withShellPath gives env the shell's PATH, and what Git's own launcher would set beside it.
func (l *Launcher) withShellPath(env environ.Env, shell discover.Shell) environ.Env {
	var entries []string
	if len(shell.PathEntries) > 0 { // an empty PATH would mean the working directory
		entries = append(entries, "PATH="+strings.Join(shell.PathEntries, l.Machine.ListSeparator()))
	}
	if shell.MSYSTEM != "" && env.Get("MSYSTEM") == "" {
		entries = append(entries, "MSYSTEM="+shell.MSYSTEM)
	}
	switch {
	case shell.Root == "":
	case l.Settings.Shell.Login: // keep the profile from leaving the directory or dropping PATH
		entries = append(entries, "CHERE_INVOKING=1", "MSYS2_PATH_TYPE=inherit")
	case env.Get("HOME") == "" && l.Machine.Home() != "":
		entries = append(entries, "HOME="+l.Machine.Home())
	}
	return env.WithEntries(entries...)
}
