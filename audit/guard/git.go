package guard

import (
	"slices"
	"strings"

	"shellgate/audit/gitgate"
	"shellgate/audit/guard/shell"
	"shellgate/internal/config"
)

// nativeGit judges git that a script calls directly, and so without hardening.
func (j *judge) nativeGit(c *shell.Command, args []string) {
	j.gitOperands(c, args)
	call := func() string { return shown(strings.Join(append([]string{"git"}, args...), " ")) }
	const instead = "use shellgate git -- ARGS, or the git tool"
	switch j.Settings.Guard.NativeGit {
	case config.NativeGitAllow:
		return
	case config.NativeGitDeny:
		j.object(Deny, RuleNativeGit, "%s is refused, because guard.native_git is deny; %s", call(), instead)
		return
	case config.NativeGitAsk:
		j.object(Ask, RuleNativeGit, "%s needs approval, because guard.native_git is ask; %s", call(), instead)
	case config.NativeGitInspect:
	}
	dir, rest := gitDirectory(c, args)
	if len(rest) > 0 && !shell.Known(rest[0]) {
		j.object(Ask, RuleDynamic, "the command of %s is known only at run time, so it cannot be checked; write it out", call())
		return
	}
	rest = slices.Concat(j.gitEnvironment(c, dir), rest)
	if strings.HasPrefix(dir, shell.Unknown) {
		if c.File == "" {
			j.object(Ask, RuleNativeGit, "%s runs in a directory that is known only at run time, so its repository cannot be audited; "+
				"write the path out, or %s", call(), instead)
		}
		dir = j.dir
	}
	for _, dir := range j.matchingDirs(dir) {
		j.checkGit(dir, rest)
	}
}

// gitDirectory applies git's leading -C options, whose paths are in the script's spelling.
func gitDirectory(c *shell.Command, args []string) (dir string, rest []string) {
	dir = c.Dir
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		option, value, attached := strings.Cut(args[0], "=")
		size := 1
		if !attached && len(args) > 1 && slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}, option) {
			value, size = args[1], 2
		}
		switch {
		case option == "-C" && size == 2:
			dir = c.Resolve(dir, value)
		case (option == "--git-dir" || option == "--work-tree") && value != "":
			rest = append(rest, option+"="+c.Resolve(dir, value))
		default:
			rest = append(rest, args[:size]...)
		}
		args = args[size:]
	}
	return dir, append(rest, args...)
}

// matchingDirs expands the wildcards in a directory, as in "for d in */; do git -C $d …",
// and its unknown parts likewise. With no match it is the folder above, as for a new one.
func (j *judge) matchingDirs(dir string) []string {
	dir = strings.ReplaceAll(dir, shell.Unknown, "*")
	first := strings.IndexAny(dir, "*?")
	if first < 0 {
		return []string{dir}
	}
	if matches := slices.DeleteFunc(shell.Expand(dir), func(match string) bool { return !j.Machine.IsDir(match) }); len(matches) > 0 {
		return matches
	}
	return []string{dir[:strings.LastIndexByte(dir[:first], '/')+1]}
}

// checkGit puts one call through the gate and the audit.
func (j *judge) checkGit(dir string, args []string) {
	key := dir + "\x00" + strings.Join(args, "\x00")
	if j.checkedGit[key] {
		return
	}
	j.checkedGit[key] = true
	request := gitgate.Request{Dir: j.Machine.Clean(dir), Native: true}
	for _, arg := range args {
		request.Args = append(request.Args, shell.Display(arg))
	}
	if j.system.Windows && strings.HasPrefix(dir, "//") && !j.route(dir).within(j.route(j.dir)) {
		j.object(Ask, RuleNativeGit, "git runs in %s, on another machine, which is not contacted for an audit; use shellgate git -C DIR -- ARGS", shown(dir))
		request.Dir = j.Machine.Clean(j.dir)
	}
	decision := j.Git.Check(j.ctx, request)
	if decision.Permission != config.Allow && !strings.Contains(decision.Reason, "; ") {
		decision.Reason += "; ask the user to confirm it, or to run it"
	}
	switch decision.Permission {
	case config.Allow:
	case config.Deny:
		j.object(Deny, RuleNativeGit, "%s", decision.Reason)
	default:
		j.object(Ask, RuleNativeGit, "%s", decision.Reason)
	}
}

// gitOperands applies the protected paths to git config, which names its file by an option.
func (j *judge) gitOperands(c *shell.Command, args []string) {
	i := slices.Index(args, "config")
	if i < 0 || slices.ContainsFunc(args[:i], func(arg string) bool { return arg == "commit" || arg == "grep" || arg == "log" }) {
		return
	}
	has := func(words ...string) bool {
		return slices.ContainsFunc(args[i+1:], func(arg string) bool { return slices.Contains(words, arg) })
	}
	operands := slices.DeleteFunc(slices.Clone(args[i+1:]), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	use := shell.FileUse{Path: c.Resolve(j.system.Home, ".gitconfig")}
	switch {
	case has("-l", "--list", "list") && !has("--local", "--worktree", "--system", "--name-only", "-f", "--file"):
		use.Op = shell.Read
	case !has("--global") || has("--get", "--get-all", "--get-regexp", "--get-urlmatch", "get"):
		return
	case len(operands) > 1 || has("--unset", "--unset-all", "--remove-section", "-e", "--edit", "edit"):
		use.Op = shell.Write
	default:
		return
	}
	j.protectedPaths(use)
}
