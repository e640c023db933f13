package gitgate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shellgate/audit"
	"shellgate/internal/quote"
	"shellgate/internal/wordlist"
)

// hookSetup is where a call takes its hook files from.
type hookSetup struct {
	dir       string // what core.hooksPath is pinned to; empty if it is left alone
	temporary bool
	running   bool // an approved hook may run
}

func (h hookSetup) remove() {
	if h.temporary {
		_ = os.RemoveAll(h.dir) // git ignores a folder that stays behind
	}
}

// hookFilesOff reports whether the call itself says -c core.hooksPath=/dev/null.
func (p *plan) hookFilesOff() bool {
	_, set := p.call.config.Last("core.hookspath")
	return set
}

// approvedHook is a hook that is stock, trusted or the user's own.
type approvedHook struct {
	audit.Hook
	repo *audit.Repository
}

// arrangeHooks picks the narrowest of three setups: no hooks; the repository's
// own folder, if all in it is approved and stays so; or a folder of stubs that
// pass on to the approved hooks only.
func (p *plan) arrangeHooks(ctx context.Context) (hookSetup, error) {
	none := hookSetup{dir: p.nowhere()}
	switch {
	case p.call.hooks == "" || p.hookFilesOff():
		return none, nil
	case p.unaudited(), p.call.triggers&(audit.LFS|audit.Index) == audit.LFS: // git lfs install writes hooks, and runs none
		return hookSetup{running: true}, nil
	}
	hooks := p.approvedHooks()
	// git-lfs installs its hooks when it first runs, and without them a push uploads nothing.
	installs := p.call.creates || p.approves("filter.lfs.*")
	switch exposed := p.hooksExposed(); {
	case p.lacksLFSHook():
	case !exposed && (len(hooks) > 0 || installs):
		return hookSetup{running: len(hooks) > 0}, nil
	case len(hooks) == 0:
		return none, nil
	}
	dir, err := os.MkdirTemp(p.survey.Main.GitDir, "shellgate-hooks-")
	if err != nil {
		return hookSetup{}, fmt.Errorf("prepare the trusted hooks: %w", err)
	}
	setup := hookSetup{dir: dir, temporary: true, running: true}
	if err := p.writeStubs(ctx, dir, hooks); err != nil {
		setup.remove()
		return hookSetup{}, fmt.Errorf("prepare the trusted hooks: %w", err)
	}
	return setup, nil
}

// nowhere returns a path under which no hook can be. On Windows that is not
// NUL, which is a relative path there, and can be the name of a folder.
func (p *plan) nowhere() string {
	if p.machine.Windows() {
		return p.survey.Git
	}
	return os.DevNull
}

// lacksLFSHook reports whether a push would leave LFS files behind, because
// git-lfs has stored some while a pin kept it from installing its hooks.
func (p *plan) lacksLFSHook() bool {
	main := p.survey.Main
	return wordlist.Has(p.call.hooks, "pre-push") && p.approves("filter.lfs.*") && main.GitDir != "" && main.HooksDir() != "" &&
		!slices.ContainsFunc(main.Hooks, func(hook audit.Hook) bool { return hook.Event == "pre-push" }) &&
		p.machine.IsDir(filepath.Join(main.CommonDir, "lfs", "objects"))
}

func (p *plan) workingRepositories() []*audit.Repository {
	return slices.DeleteFunc(p.survey.Repositories(), func(r *audit.Repository) bool { return r.Relation&(audit.Remote|audit.Embedded) != 0 })
}

func (p *plan) approvedHooks() []approvedHook {
	var hooks []approvedHook
	for _, repo := range p.workingRepositories() {
		for _, hook := range repo.Hooks {
			untrusted := slices.ContainsFunc(repo.Findings, func(f audit.Finding) bool { return f.Origin == hook.Path && !f.Trusted })
			if !untrusted && wordlist.Has(p.events(repo), hook.Event) && filepath.Dir(hook.Path) == repo.HooksDir() {
				hooks = append(hooks, approvedHook{hook, repo})
			}
		}
	}
	return hooks
}

// hooksExposed reports whether git, left alone, could come upon a hook that is not approved.
func (p *plan) hooksExposed() bool {
	return p.distrusts(audit.RuleHookFile, audit.RuleHooksPath) || slices.ContainsFunc(p.workingRepositories(), func(repo *audit.Repository) bool {
		return repo.HooksDir() == "" || p.mayReplaceHooks(repo) // see nowhere
	})
}

func (p *plan) mayReplaceHooks(repo *audit.Repository) bool {
	return (p.call.triggers&audit.Checkout != 0 || repo.WorkTree == "") && repo.CheckoutCanChangeHooks()
}

func (p *plan) writeStubs(ctx context.Context, dir string, hooks []approvedHook) error {
	scripts := map[string]string{}
	for _, hook := range hooks {
		body := "exec " + quote.BashPath(hook.Path) + ` "$@"`
		if p.mayReplaceHooks(hook.repo) {
			check, err := p.unchangedCheck(ctx, hook)
			if err != nil {
				return err
			}
			body = check + body
		}
		// The pin reaches submodules too. Git runs a hook at the top of its work tree, except in a clone.
		if p.call.Operation != "worktree add" && hook.repo.WorkTree != "" {
			body = fmt.Sprintf("if [ . -ef %s ] && { [ -z \"$GIT_DIR\" ] || [ \"$GIT_DIR\" -ef %s ]; }; then\n%s\nfi",
				quote.BashPath(hook.repo.WorkTree), quote.BashPath(hook.repo.GitDir), body)
		}
		scripts[hook.Event] += body + "\n"
	}
	if p.lacksLFSHook() {
		scripts["pre-push"] += `exec git-lfs pre-push "$@"` + "\n"
	}
	for event, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, event), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			return err
		}
	}
	return nil
}

// unchangedCheck returns shell text that exits unless the hook is still what
// was approved: the checkout that runs it may just have replaced it.
func (p *plan) unchangedCheck(ctx context.Context, hook approvedHook) (string, error) {
	command := []string{"hash-object", "--no-filters", "--"}
	for _, file := range hook.Files {
		if event := audit.HookEvent(file); event == "" || event == hook.Event {
			command = append(command, filepath.ToSlash(file))
		}
	}
	hashes, err := p.survey.Query(ctx, hook.repo, nil, command...)
	if err != nil {
		return "", err
	}
	changed := `[ "$(git ` + quote.Bash(command...) + ` 2>/dev/null)" != ` + quote.Bash(strings.TrimSpace(hashes)) + " ]"
	if husky := filepath.Join(filepath.Dir(filepath.Dir(hook.Path)), hook.Event); !slices.Contains(hook.Files, husky) {
		changed += " || [ -e " + quote.BashPath(husky) + " ]"
	}
	// A hook that comes after the fact has nothing left to veto.
	status := 1
	if strings.HasPrefix(hook.Event, "post-") {
		status = 0
	}
	message := "shellgate: this command changed the " + hook.Event + " hook, so it did not run; ask the user to review it with `shellgate trust`"
	return fmt.Sprintf("[ -e %s ] || exit 0\nif %s; then echo %s >&2; exit %d; fi\n", quote.BashPath(hook.Path), changed, quote.Bash(message), status), nil
}
