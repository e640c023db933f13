package audit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The functions in this file say which values of a table row are harmless.

func oneOf(value string, choices ...string) bool { return slices.Contains(choices, value) }

func isEmpty(_ *Repository, e Entry) bool    { return e.Value == "" }
func isFalse(_ *Repository, e Entry) bool    { return e.False() }
func isTrue(_ *Repository, e Entry) bool     { return !e.False() }
func isCat(_ *Repository, e Entry) bool      { return oneOf(e.Value, "", "cat") }
func isNoProxy(_ *Repository, e Entry) bool  { return oneOf(e.Value, "", "none") }
func isNoEditor(_ *Repository, e Entry) bool { return oneOf(e.Value, "", ":", "true", "false", "cat") }
func isNotShell(_ *Repository, e Entry) bool { return !strings.HasPrefix(e.Value, "!") }

func isNotRemerge(_ *Repository, e Entry) bool { return !oneOf(e.Value, "r", "remerge") }

func hasNoSlash(_ *Repository, e Entry) bool { return !strings.ContainsAny(e.Value, `/\`) }

func keepsVariables(_ *Repository, e Entry) bool { return oneOf(e.Value, "", perlLib) }

// isOneLineFormat accepts the placeholders that cannot hold a line break. A
// value without any is the name of a format that is defined elsewhere.
func isOneLineFormat(_ *Repository, e Entry) bool {
	pieces := strings.Split(e.Value, "%")
	return e.Value == "" || len(pieces) > 1 && !strings.ContainsAny(e.Value, "\r\n") &&
		!slices.ContainsFunc(pieces[1:], func(placeholder string) bool {
			return !oneOf(placeholder[:min(1, len(placeholder))], "s", "h", "H", "d", "D") &&
				!oneOf(placeholder[:min(2, len(placeholder))], "an", "ae", "al", "ar", "as", "ai", "cn", "ce", "cr", "cs", "ci")
		})
}

func replacesNoHelper(_ *Repository, e Entry) bool {
	name := strings.TrimLeft(strings.TrimPrefix(strings.ToLower(string(e.Key)), "alias"), ".")
	return !strings.HasPrefix(name, "credential-") && !strings.HasPrefix(name, "remote-http")
}

func isNoPager(_ *Repository, e Entry) bool {
	return e.False() || oneOf(e.Value, "cat", "less", "true", "yes", "on", "1")
}

func isNoAutocorrect(_ *Repository, e Entry) bool {
	return e.False() || oneOf(e.Value, "never", "show", "prompt")
}

func isPlainSSH(_ *Repository, e Entry) bool {
	return oneOf(e.Value, "ssh", "ssh -o BatchMode=yes")
}

func isStockHelper(_ *Repository, e Entry) bool {
	return oneOf(e.Value, "", "cache", "store", "manager", "manager-core", "wincred", "osxkeychain", "libsecret")
}

func isStockSigner(_ *Repository, e Entry) bool {
	return oneOf(e.Value, "gpg", "gpg2", "gpgsm", "ssh-keygen")
}

func isStockService(_ *Repository, e Entry) bool {
	return oneOf(e.Value, "git-upload-pack", "git-receive-pack")
}

func isStockFilter(_ *Repository, e Entry) bool {
	return oneOf(e.Value, "", "cat", "git-lfs clean -- %f", "git-lfs smudge -- %f", "git-lfs smudge --skip -- %f",
		"git-lfs filter-process", "git-lfs filter-process --skip")
}

// isOursDriver accepts the idiom from git's own book, which goes with merge=ours.
func isOursDriver(_ *Repository, e Entry) bool {
	return e.Key == "merge.ours.driver" && e.Value == "true"
}

// BuiltinStrategy reports whether git has the merge strategy built in. For any
// other name it runs the program git-merge-NAME.
func BuiltinStrategy(name string) bool {
	return oneOf(name, "ort", "recursive", "resolve", "octopus", "ours", "subtree")
}

func isBuiltinMerge(_ *Repository, e Entry) bool {
	for word := range strings.FieldsSeq(e.Value) {
		plain := strings.HasPrefix(word, "--no-") || oneOf(word, "--ff", "--ff-only", "--squash", "--log", "--commit",
			"--edit", "--stat", "--signoff", "--autostash", "-s", "-n")
		if !plain && !BuiltinStrategy(strings.TrimPrefix(word, "--strategy=")) {
			return false
		}
	}
	return true
}

// isPlainAlias accepts an alias that is a git command and names no program.
// The gate does not rely on it: it expands an alias and judges the result.
func isPlainAlias(_ *Repository, e Entry) bool {
	words := strings.Fields(strings.NewReplacer(`"`, "", "'", "", `\`, "").Replace(e.Value))
	if len(words) == 0 {
		return true
	}
	if strings.ContainsAny(words[0][:1], "!-") {
		return false
	}
	return !slices.ContainsFunc(words[1:], func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return oneOf(name, "--exec", "--upload-pack", "--receive-pack", "--extcmd", "--open-files-in-pager") ||
			oneOf(words[0]+" "+name, "bisect run", "submodule foreach") ||
			oneOf(words[0]+" "+name[:min(2, len(name))], "rebase -x", "difftool -x", "grep -O", "clone -u") ||
			words[0] == "filter-branch" && strings.HasSuffix(name, "-filter")
	})
}

// isMailHost accepts a host name. send-email runs an absolute path instead.
func isMailHost(r *Repository, e Entry) bool {
	return e.Key.parts().name == "smtpserver" && hasNoSlash(r, e)
}

func isPlainRefStorage(_ *Repository, e Entry) bool { return oneOf(e.Value, "files", "reftable") }

func isDefaultHooksPath(r *Repository, e Entry) bool {
	return IsNullDevice(e.Value) || r.path(e.Value) == filepath.Join(r.CommonDir, "hooks")
}

// IsNullDevice reports whether git takes path for the null device.
func IsNullDevice(path string) bool {
	return path == "/dev/null" || path == os.DevNull
}

// isOwnWorkTree accepts what a submodule has: a work tree that points back here.
func isOwnWorkTree(r *Repository, e Entry) bool {
	tree := RealPath(resolve(r.CommonDir, e.Value))
	if r.GitDir != r.CommonDir && e.Scope == ScopeWorktree {
		tree = RealPath(resolve(r.GitDir, e.Value))
	}
	owner, found, err := layoutAt(tree)
	if err == nil && found {
		return owner.CommonDir == r.CommonDir && owner.WorkTree != ""
	}
	// A submodule that is not checked out still names its place in the superproject.
	super, _, nested := strings.Cut(filepath.ToSlash(r.GitDir), "/.git/modules/")
	return nested && r.WorkTree == "" && Within(tree, filepath.FromSlash(super))
}

func isWorkTreePath(r *Repository, e Entry) bool {
	return filepath.IsLocal(e.Value) && r.inWorkTree(r.path(e.Value))
}

func isGitDirPath(r *Repository, e Entry) bool {
	return e.Value == "" || !strings.HasPrefix(e.Value, "~") && Within(RealPath(resolve(r.CommonDir, e.Value)), r.CommonDir)
}

// isOwnPath accepts a file of the repository, but for its config, which may hold a token.
func isOwnPath(r *Repository, e Entry) bool {
	if e.Value == "" || IsNullDevice(e.Value) {
		return true
	}
	path := r.path(strings.TrimPrefix(e.Value, ":(optional)"))
	return r.inWorkTree(path) || Within(path, r.CommonDir) && !strings.HasPrefix(filepath.Base(path), "config")
}

func includesNoWorkTreeFile(r *Repository, e Entry) bool {
	target := r.includeTarget(e)
	return !r.inWorkTree(target) && !r.inWorkTree(RealPath(target))
}

func isOrdinaryRemote(_ *Repository, e Entry) bool {
	return e.Key.parts().name != "vcs" && !ParseURL(e.Value).Helper
}

func isOrdinaryProtocol(_ *Repository, e Entry) bool {
	return e.Value == "never" || oneOf(e.Key.Subsection(), "https", "http", "ssh", "git", "file")
}

// keepsHost accepts a rewrite that only picks a secure way to reach the same host.
func keepsHost(_ *Repository, e Entry) bool {
	from, to := ParseURL(e.Value), ParseURL(e.Key.Subsection())
	return from.Host != "" && from.Host == to.Host && oneOf(to.Protocol, "https", "ssh") && to.HostEnds == from.HostEnds
}

// hasPlainName rejects a remote that is named like a URL or a path, and so captures it.
func hasPlainName(_ *Repository, e Entry) bool {
	name := e.Key.Subsection()
	return !strings.ContainsAny(name, `:\`) && !strings.HasPrefix(name, "/") && !strings.HasPrefix(name, ".")
}

func pushesToFetchHost(r *Repository, e Entry) bool {
	host := ParseURL(e.Value).Host
	fetch, _ := r.Config.Last(Key("remote." + e.Key.Subsection() + ".url"))
	return host == "" || host == ParseURL(fetch.Value).Host
}

func isHostOfARemote(r *Repository, e Entry) bool {
	host := ParseURL(e.Value).Host
	return host != "" && slices.ContainsFunc(r.Config.Matching("remote.*.url"), func(remote Entry) bool { return ParseURL(remote.Value).Host == host })
}

func forcesNothing(r *Repository, e Entry) bool {
	if e.Key.parts().name == "mirror" {
		return e.False() || r.WorkTree == "" // what clone --mirror makes
	}
	return !ForcesPush(e.Value)
}

// ForcesPush reports whether a refspec overwrites or deletes a remote ref.
func ForcesPush(refspec string) bool {
	return strings.HasPrefix(refspec, "+") || strings.HasPrefix(refspec, ":") && refspec != ":"
}

// isScopedAuthorization accepts how CI systems pass a token to one server.
func isScopedAuthorization(_ *Repository, e Entry) bool {
	return e.Value == "" ||
		e.Key.Matches("http.*.extraheader") && strings.HasPrefix(strings.ToLower(e.Value), "authorization:")
}

func keepsTransportDefault(_ *Repository, e Entry) bool {
	switch e.Key.parts().name {
	case "sslverify":
		return !e.False()
	case "followredirects", "delegation", "bundleuri", "acceptfromserver":
		return e.False() || oneOf(strings.ToLower(e.Value), "initial", "none")
	}
	return e.Value == ""
}
