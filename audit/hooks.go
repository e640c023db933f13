package audit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shellgate/internal/wordlist"
)

// hookEvents are the hooks that git runs, as in githooks(5).
const hookEvents = "applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg" +
	" post-commit pre-rebase post-checkout post-merge pre-push pre-receive update proc-receive post-receive post-update" +
	" reference-transaction push-to-checkout pre-auto-gc post-rewrite sendemail-validate post-index-change" +
	" p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit"

// receiveEvents are the hooks that run in the destination of a push.
const receiveEvents = "pre-receive update proc-receive post-receive post-update reference-transaction push-to-checkout" +
	" pre-auto-gc post-index-change"

const maxHookSize = 64 << 20

// Hook is a file that git runs on an event.
type Hook struct {
	Event string
	Path  string
	// Files are the hook and the scripts beside it that it may call.
	Files []string
	// Digest covers the names and contents of Files, but not where they are.
	Digest string
	// Stock marks a hook exactly as git-lfs installs it.
	Stock bool
}

func (h *Hook) code(c *codec) {
	c.text(&h.Event)
	c.text(&h.Path)
	c.texts(&h.Files)
	c.text(&h.Digest)
	c.flag(&h.Stock)
}

// hookDirs returns the folders that git takes hooks from: the one in force,
// then those that a dormant include would bring in.
func (r *Repository) hookDirs() []string {
	dirs := []string{filepath.Join(r.CommonDir, "hooks")}
	for _, entry := range r.Config {
		switch {
		case entry.Key != "core.hookspath":
		case entry.Dormant:
			dirs = append(dirs, r.hooksPath(entry.Value))
		default:
			dirs[0] = r.hooksPath(entry.Value)
		}
	}
	// A value inside a conditional include stops hiding the others on a branch switch.
	if len(r.Config.Matching("includeif.*.path")) > 0 {
		for _, entry := range r.Config.All("core.hookspath") {
			dirs = append(dirs, r.hooksPath(entry.Value))
		}
		if last, _ := r.Config.Last("core.hookspath"); !r.isRootConfig(last.Origin) {
			dirs = append(dirs, filepath.Join(r.CommonDir, "hooks"))
		}
	}
	// While it receives a push, git resolves a relative path from the git directory.
	if last, set := r.Config.Last("core.hookspath"); set && !IsNullDevice(last.Value) {
		dirs = append(dirs, resolve(r.GitDir, r.expandHome(last.Value)))
	}
	return unique(dirs)
}

func (r *Repository) hooksPath(value string) string {
	if IsNullDevice(value) || value == "" {
		return ""
	}
	return resolve(r.Root(), r.expandHome(value))
}

// HooksDir returns the folder that git takes hooks from, or "" if there is none.
func (r *Repository) HooksDir() string { return r.hookDirs()[0] }

// CheckoutCanChangeHooks reports whether a commit can bring other hooks with it.
func (r *Repository) CheckoutCanChangeHooks() bool {
	if entry, set := r.Config.Last("core.hookspath"); set && r.hooksPath(entry.Value) != "" && !filepath.IsAbs(r.expandHome(entry.Value)) {
		return true // in this work tree, or in one that is yet to be made
	}
	return r.inWorkTree(r.HooksDir()) || r.inWorkTree(RealPath(r.HooksDir())) ||
		slices.ContainsFunc(r.Hooks, func(hook Hook) bool { return r.inWorkTree(RealPath(hook.Path)) })
}

// readHooks returns the hooks in dir, and the paths that the answer depends on.
func readHooks(dir string) (hooks []Hook, inputs []string, err error) {
	if dir == "" {
		return nil, nil, nil
	}
	files, err := scriptsIn(dir)
	if err != nil {
		return nil, nil, err
	}
	inputs = append([]string{dir}, files...)
	var helpers []string
	for _, path := range files {
		event := HookEvent(path)
		if event == "" {
			helpers = append(helpers, path)
		} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && executable(info) {
			hooks = append(hooks, Hook{Event: event, Path: path})
		}
	}
	// Husky's hooks, in .husky/_, hand over to the scripts in .husky.
	if len(hooks) > 0 && filepath.Base(dir) == "_" {
		scripts, err := scriptsIn(filepath.Dir(dir))
		if err != nil {
			return nil, nil, err
		}
		helpers = append(helpers, scripts...)
		inputs = append(append(inputs, filepath.Dir(dir)), scripts...)
	}
	return hooks, inputs, digestHooks(hooks, dir, helpers)
}

// HookEvent returns the event that a file is named after, or "".
func HookEvent(path string) string {
	// The file system may ignore letter case.
	if event := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), hookSuffix); wordlist.Has(hookEvents, event) {
		return event
	}
	return ""
}

func scriptsIn(dir string) ([]string, error) {
	entries, err := readDir(dir)
	var paths []string
	for _, entry := range entries {
		if !entry.IsDir() && !strings.HasSuffix(entry.Name(), ".sample") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, err
}

func digestHooks(hooks []Hook, dir string, candidates []string) error {
	if len(hooks) == 0 {
		return nil
	}
	var helpers, sums []string
	for _, path := range candidates {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue // a dangling link, or a link to a folder
		}
		content, err := readFile(path, maxHookSize)
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(dir, path) // both are absolute, on one volume
		helpers, sums = append(helpers, path), append(sums, digest(filepath.ToSlash(name), string(content)))
	}
	for i := range hooks {
		hook := &hooks[i]
		content, err := readFile(hook.Path, maxHookSize)
		if err != nil {
			return err
		}
		hook.Files = append([]string{hook.Path}, helpers...)
		hook.Digest = digest(digest(sums...), string(content))
		hook.Stock = isStockLFSHook(hook.Event, string(content))
	}
	return nil
}

// isStockLFSHook recognises the hooks of git-lfs 2 and 3. Versions differ only
// in a message, which must be one that the shell cannot take for code.
func isStockLFSHook(event, content string) bool {
	message, isLFS := strings.CutPrefix(content, "#!/bin/sh\ncommand -v git-lfs >/dev/null 2>&1 || { ")
	message, ends := strings.CutSuffix(strings.TrimRight(message, "\n"), "\"; exit 2; }\ngit lfs "+event+` "$@"`)
	for _, opening := range []string{`echo >&2 "`, `printf >&2 "\n%s\n\n" "`} {
		if text, opens := strings.CutPrefix(message, opening); opens && isLFS && ends {
			return !strings.ContainsAny(strings.ReplaceAll(text, `\n`, ""), "\"`$\\\n")
		}
	}
	return false
}

// unique drops repeated elements, and keeps the order.
func unique[T comparable](list []T) []T {
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(element T) bool {
		repeated := seen[element]
		seen[element] = true
		return repeated
	})
}
