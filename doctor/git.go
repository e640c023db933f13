package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"shellgate/audit"
	"shellgate/internal/config"
	"shellgate/launch"
)

func (d *Doctor) checkGit(ctx context.Context) Result {
	git, err := d.machine.Git(d.settings.Shell)
	if err != nil {
		return fail("%v", err).withFix(d.install("Git.Git", "git"))
	}
	call := d.launcher.Exec(ctx, launch.Program{Path: git, Args: []string{"version"}, Env: d.launcher.Env(), Policy: d.settings.Sandbox.GitPolicy}, launch.Options{})
	version, _ := labelled(call.Stdout.Text, "git version ")
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil {
		return fail("%s does not start", git).withDetails(evidence(call)...).withFix(d.again("null-device"), d.install("Git.Git", "git"))
	}
	if slices.Compare([]int{major, minor}, []int{2, 32}) < 0 {
		return fail("git %s is too old: hardened calls need 2.32, which can pin and hide config", version).withFix(d.install("Git.Git", "git"))
	}
	gitConfig, err := d.readGitConfig(ctx)
	if err != nil {
		return fail("git %s cannot read its config", version).withDetails(firstLines(err.Error())...).withFix("git config --global --edit")
	}
	return ok("%s at %s", version, git).orProblems(slices.Concat(d.identity(gitConfig), d.longPaths(gitConfig))...)
}

// readGitConfig returns the config that a hardened call would obey. What an
// untrusted repository adds is left out, so it cannot steer a check either.
func (d *Doctor) readGitConfig(ctx context.Context) (audit.Config, error) {
	d.gitConfigOnce.Do(func() {
		auditor := audit.New(d.launcher)
		auditor.Timeout = d.options.Timeout
		survey, err := auditor.Survey(ctx, audit.Request{NoCache: true})
		if err != nil { // the repository check says why
			survey, err = auditor.SurveyUser(ctx, audit.Request{NoCache: true})
		}
		if d.gitConfigErr = err; err == nil {
			d.gitConfig = survey.Main.Approved()
		}
	})
	return d.gitConfig, d.gitConfigErr
}

// identity never shows the name or the address, so that a report can be shared.
func (d *Doctor) identity(gitConfig audit.Config) []Result {
	if d.settings.Git.Write == config.Deny {
		return nil
	}
	var missing, mend []string
	for _, part := range []struct{ name, example string }{{"name", "Your Name"}, {"email", "you@example.com"}} {
		isSet := func(role string) bool {
			return d.machine.Env.Get(strings.ToUpper("GIT_"+role+"_"+part.name)) != "" ||
				gitConfig.Value("", audit.Key(role+"."+part.name), audit.Key("user."+part.name)) != "" ||
				part.name == "email" && d.machine.Env.Get("EMAIL") != ""
		}
		if !isSet("author") || !isSet("committer") {
			scope := "--global"
			if d.settings.Git.UserConfig == config.UserConfigHide {
				scope = "--local"
			}
			missing = append(missing, "user."+part.name)
			mend = append(mend, fmt.Sprintf("git config %s user.%s %q", scope, part.name, part.example))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return []Result{warn("git has no %s, so commits fail or get a guessed identity", strings.Join(missing, " or ")).withFix(mend...)}
}

func (d *Doctor) longPaths(gitConfig audit.Config) []Result {
	if !d.machine.Windows() || gitConfig.True("core.longpaths") || d.settings.Git.UserConfig == config.UserConfigHide {
		return nil
	}
	return []Result{warn("core.longpaths is off, so paths over 260 characters fail").withFix("git config --global core.longpaths true")}
}
