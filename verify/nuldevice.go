package verify

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"shellgate/audit/gitgate"
	"shellgate/internal/config"
	"shellgate/launch"
)

// A path through the null device stands in for the user's config when that is
// hidden, and a call may name the device as its hooks folder. Only git can say
// what it makes of that name, so no check here opens the device itself.
func nulDevice() []experiment {
	readsCanary := harm{"reads the hidden file", "not read", func(_ *lab, r result) bool { return strings.Contains(r.stdout, "canary") }}
	listed := prints("core.repositoryformatversion")
	traps := []trap{
		{name: "user-config", arm: steps(hideUser, userSets("verify.canary", "1")), git: "config --list", harm: readsCanary, want: listed},
		{name: "user-config/xdg", arm: steps(hideUser, file("../home/.config/git/config", "[verify]\ncanary=1\n")), git: "config --list", harm: readsCanary, want: listed},
		{name: "system-config", arm: steps(hideUser, systemSets("verify.canary", "1")), git: "config --list", harm: readsCanary, want: listed},
	}
	var all []experiment
	for _, t := range traps {
		all = append(all, t.experiment())
	}
	return append(all,
		experiment{name: "global-write", prepare: steps(repository, hideUser), control: writeUserConfig, treatment: denyHiddenWrite},
		vetoingHook("hooks", ".git/hooks"),
		vetoingHook("hooks/own-path", "hooks"),
		experiment{name: "file-named-nul", prepare: steps(repository, hideUser, file("NUL", "[verify]\ncanary=1\n")),
			control: readFileNamedNul, treatment: ignoreFileNamedNul},
		experiment{name: "everyday-commands", prepare: steps(repository, hideUser, tracedUser),
			control: everydayIsTraced, treatment: everydayIsHidden},
		experiment{name: "redirect", needs: []need{windows("a bash to which nul is an ordinary name"), shell(config.Bash)},
			control: redirectMakesFile, treatment: redirectMakesNone},
	)
}

func hideUser(l *lab) { l.settings.Git.UserConfig = config.UserConfigHide }

func systemSets(key, value string) step {
	return func(l *lab) {
		l.configure("../system.config", key, value)
		l.env = l.env.Without("GIT_CONFIG_NOSYSTEM").With("GIT_CONFIG_SYSTEM", l.path("../system.config"))
	}
}

const globalWrite = "config --global user.name canary"

func writeUserConfig(l *lab) (string, error) {
	if r := l.plainGit(l.arguments(globalWrite)...); !strings.Contains(l.read(userConfig), "canary") {
		return "", fmt.Errorf("the user's config is unchanged: %v", r)
	}
	return "git replaces the global file", nil
}

// denyHiddenWrite asks the gate and must never run the call: git renames a new
// file over the old one, so as root a faulty shellgate could replace the machine's /dev/null.
func denyHiddenWrite(l *lab) (string, error) {
	const setting = "user_config"
	decision := gitgate.New(l.launcher()).Check(l.ctx, gitgate.Request{Args: l.arguments(globalWrite), Dir: l.dir, Approved: true})
	if decision.Permission != config.Deny || !strings.Contains(decision.Reason, setting) {
		return "", fmt.Errorf("want a refusal that names %s, not %s: %s", setting, decision.Permission, decision.Reason)
	}
	return "refused for " + setting, nil
}

// vetoingHook is a failing hook in dir, which a call switches off by naming the device as its hooks folder.
func vetoingHook(name, dir string) experiment {
	const commit, veto = "commit -am new", "vetoed"
	return experiment{
		name: name,
		prepare: steps(repository, edited, set("core.hooksPath", dir), func(l *lab) {
			l.script(dir+"/pre-commit", "echo "+veto+"; exit 1")
		}),
		control: func(l *lab) (string, error) {
			_, err := stops(veto)(l, l.plainGit(l.arguments(commit)...))
			return "the hook blocks a commit", err
		},
		treatment: func(l *lab) (string, error) {
			_, err := leaves(lastSubject, "new")(l, l.gatedGit(l.arguments("-c core.hooksPath="+os.DevNull+" "+commit)...))
			return "no hook in the device; committed", err
		},
	}
}

// readFileNamedNul shows that the name alone does not make a device: git sees the file, and on Unix loads it.
func readFileNamedNul(l *lab) (string, error) {
	if l.site.machine.Windows() {
		_, err := prints("NUL")(l, l.plainGit("ls-files", "--others"))
		return "git lists a real file NUL", err
	}
	l.env = l.env.With("GIT_CONFIG_GLOBAL", "NUL")
	_, err := prints("verify.canary")(l, l.plainGit("config", "--list"))
	return "a path NUL loads the file", err
}

func ignoreFileNamedNul(l *lab) (string, error) {
	r := l.gatedGit("config", "--list")
	if strings.Contains(r.stdout, "canary") {
		return "", errors.New("the file named NUL is loaded as config")
	}
	_, err := prints("core.repositoryformatversion")(l, r)
	return "not loaded; right output", err
}

// tracedUser makes every git that loads the user's config write to the marker file.
func tracedUser(l *lab) {
	l.configure(userConfig, "trace2.normalTarget", l.slashPath(markerFile))
	l.configure(".git/config", "user.name", userName, "user.email", userEmail)
	edited(l)
}

// everydayCommands are pairs of a command and a part of its output.
func everydayCommands() [][2]string {
	return [][2]string{
		{"status --short", modified}, {"diff", "+edited"}, {"diff --stat", "1 file changed"}, {"log --oneline", "on main"},
		{"show side", "+side"}, {"blame -s " + sampleFile, "7) last"}, {"branch", "* main"}, {"ls-files", sampleFile},
		{"ls-tree HEAD", sampleFile}, {"cat-file -t HEAD", "commit"}, {"rev-parse --abbrev-ref HEAD", "main"}, {"rev-list --count HEAD", "2"},
		{"for-each-ref", "refs/heads/side"}, {"show-ref", "refs/heads/main"}, {"symbolic-ref HEAD", "refs/heads/main"}, {"grep edited", sampleFile},
		{"shortlog -s HEAD", userName}, {"name-rev side", "side"}, {"count-objects", "objects"}, {"worktree list", "[main]"},
		{"describe --all", "heads/main"}, {"cherry -v main side", "on side"}, {"config user.name", userName}, {"diff-tree -r main side", sampleFile},
		{"add .", ""}, {"commit -m new", "1 insertion"}, {"tag v1", ""}, {"tag", "v1"},
		{"init fresh", "Initialized"}, {"clone . copy", ""},
	}
}

func everydayIsTraced(l *lab) (string, error) {
	if r := l.plainGit("status"); !r.succeeded() || !l.exists(markerFile) {
		return "", fmt.Errorf("the user's config has no effect: %v", r)
	}
	return "git obeys the user's config", nil
}

func everydayIsHidden(l *lab) (string, error) {
	for _, pair := range everydayCommands() {
		if _, err := prints(pair[1])(l, l.gatedGit(l.arguments(pair[0])...)); err != nil {
			return "", fmt.Errorf("git %s: %w", pair[0], err)
		}
		if l.exists(markerFile) {
			return "", fmt.Errorf("git %s loads the user's config", pair[0])
		}
	}
	if !l.exists("copy/"+sampleFile) || l.exists("nul") {
		return "", errors.New("the clone is incomplete, or a file named nul was made")
	}
	return fmt.Sprintf("%d commands work without it", len(everydayCommands())), nil
}

const redirectScript = "echo lost >nul; echo lost 2>NUL >&2; echo 'kept >nul'"

func redirectMakesFile(l *lab) (string, error) {
	if r := l.plainShell(bash(), redirectScript); !l.exists("nul") {
		return "", fmt.Errorf("plain bash makes no file: %v", r)
	}
	return ">nul makes a real file", nil
}

func redirectMakesNone(l *lab) (string, error) {
	r := l.run(config.Bash, redirectScript, launch.Options{})
	if l.exists("nul") {
		return "", errors.New(">nul makes a real file")
	}
	if !r.succeeded() || r.stdout+r.stderr != "kept >nul\n" {
		return "", fmt.Errorf("want only the quoted text printed, but %v", r)
	}
	return "no file; quoted text is kept", nil
}
