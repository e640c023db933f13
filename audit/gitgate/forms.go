package gitgate

import (
	"os"
	"slices"
	"strings"

	"shellgate/audit"
	"shellgate/internal/wordlist"
)

// The functions in this file and in forms_remote.go finish a Call from its arguments.

func convertsWith(options string) func(*Call) error {
	return func(c *Call) error {
		if c.has(options) {
			c.triggers |= files
		}
		return nil
	}
}

func writesWith(options string) func(*Call) error {
	return func(c *Call) error {
		if c.has(options) {
			c.raise(Write)
		}
		return nil
	}
}

func writesOperand(index int) func(*Call) error {
	return func(c *Call) error {
		if index < len(c.operands) && c.operands[index] != "-" {
			c.outputs = append(c.outputs, c.operands[index])
		}
		return nil
	}
}

func statusForm(c *Call) error {
	if c.has("verbose") {
		c.triggers |= audit.Diff
	}
	return nil
}

func diffForm(c *Call) error {
	// Git compares plain files without being told to, if one is outside the repository.
	c.inputs = append(c.inputs, c.operands...)
	return historyForm(c)
}

func historyForm(c *Call) error {
	if c.has("remerge-diff") || slices.ContainsFunc(c.values("diff-merges"), func(v string) bool { return wordlist.Has("r remerge", v) }) {
		c.triggers |= audit.Merge
	}
	return nil
}

func grepForm(c *Call) error {
	if c.has("no-index") {
		c.inputs = append(c.inputs, c.operands...)
	}
	return nil
}

func helpForm(c *Call) error {
	if len(c.operands) > 0 {
		c.triggers |= audit.Help
	}
	return nil
}

func hashObjectForm(c *Call) error {
	c.inputs = append(c.inputs, c.operands...)
	if c.has("w") {
		c.raise(Write)
	}
	return nil
}

func trailersForm(c *Call) error {
	if c.inputs = append(c.inputs, c.operands...); c.has("in-place") {
		c.outputs = append(c.outputs, c.operands...)
	}
	return nil
}

func formatPatchForm(c *Call) error {
	if slices.ContainsFunc(c.values("suffix"), func(suffix string) bool { return strings.ContainsAny(suffix, `/\`) }) {
		return refusef("a --suffix with a slash in it names another folder; use --output-directory")
	}
	if !c.has("stdout") && len(c.outputs) == 0 {
		c.outputs = []string{"."}
	}
	return historyForm(c)
}

const listingOptions = "list contains no-contains with without merged no-merged points-at"

func branchForm(c *Call) error {
	switch {
	case c.has("D"), c.has("delete") && c.has("force"):
		c.raise(Destructive)
	case c.has("delete move M copy C set-upstream-to set-upstream unset-upstream edit-description"),
		len(c.operands) > 0 && !c.lists():
		c.raise(Write)
	}
	return nil
}

// lists reports whether the operands of branch or tag are patterns.
func (c *Call) lists() bool {
	return c.has(listingOptions) || slices.ContainsFunc(c.options, func(o option) bool {
		return o.negated && wordlist.Has("contains merged", o.name)
	})
}

func tagForm(c *Call) error {
	if c.has("delete") || len(c.operands) > 0 && !c.lists() && !c.has("n verify") {
		c.raise(Write)
		c.triggers |= audit.Commit
	}
	return nil
}

func symbolicRefForm(c *Call) error {
	if c.has("delete") || len(c.operands) > 1 {
		c.raise(Write)
	}
	return nil
}

func replaceForm(c *Call) error {
	if c.has("convert-graft-file") || len(c.operands) > 0 && !c.has("list") {
		c.raise(Write)
	}
	return nil
}

// configForm sorts the many forms of git config into reads and writes. The
// gate judges the keys that are written, by the audit's table.
func configForm(c *Call) error {
	switch {
	case c.has("file blob"):
		return refusef("git config --file reads or writes any file, credentials too; open the file itself instead")
	case c.has("edit"):
		return withheld("config edit")
	case c.has("rename-section"):
		return withheld("config rename-section")
	}
	verb := strings.TrimPrefix(c.Operation, "config ")
	switch {
	case verb == "config" && wordlist.Has("set unset edit rename-section remove-section", c.firstOperand()):
		return unknownf("put the verb directly after git config")
	case wordlist.Has("unset remove-section", verb), c.has("unset unset-all remove-section"):
	case wordlist.Has("list get", verb), c.has("list get get-all get-regexp get-urlmatch get-color get-colorbool"), len(c.operands) < 2:
		return nil
	default:
		c.sets = []audit.Entry{{Key: audit.ParseKey(c.operands[0]), Value: c.operands[1], Scope: audit.ScopeLocal}}
	}
	c.raise(Write)
	c.userConfig = c.has("global system")
	return nil
}

func initForm(c *Call) error {
	c.creates = true
	if len(c.operands) == 0 {
		c.outputs = append(c.outputs, ".")
	}
	c.outputs = append(c.outputs, c.operands...)
	if c.gitDir != "" {
		return unknownf("name the new repository's folder as an operand of git init, or use --separate-git-dir")
	}
	return refuseTemplate(c)
}

func refuseTemplate(c *Call) error {
	if slices.ContainsFunc(c.values("template"), func(dir string) bool { return dir != "" && dir != os.DevNull }) {
		return refusef("--template copies hooks and config into the new repository; leave it out")
	}
	return nil
}

func rmForm(c *Call) error {
	if c.has("force") && !c.has("cached") {
		c.raise(Destructive)
	}
	return nil
}

func commitForm(c *Call) error {
	c.skipHooks("pre-commit commit-msg")
	if !c.has("amend") {
		c.dropHooks("post-rewrite")
	}
	if c.has("dry-run") {
		c.Tier = Read
	}
	return nil
}

// skipHooks drops the events that --no-verify turns off, if that was given.
func (c *Call) skipHooks(events string) {
	if verify, _ := c.last("verify"); verify.negated {
		c.dropHooks(events)
	}
}

func (c *Call) dropHooks(events string) {
	c.hooks = strings.Join(slices.DeleteFunc(strings.Fields(c.hooks), func(event string) bool { return wordlist.Has(events, event) }), " ")
}

func restoreForm(c *Call) error {
	switch {
	case c.has("merge conflict"):
		c.triggers |= audit.Merge
		c.raise(Destructive)
	case c.has("staged") && !c.has("worktree"):
		c.triggers &^= audit.Checkout
	case !c.has("ours theirs"): // picking a side is how a conflict is resolved
		c.raise(Destructive)
	}
	return nil
}

func checkoutForm(c *Call) error {
	if c.has("merge conflict") {
		c.triggers |= audit.Merge
	}
	branching := c.has("b B orphan create force-create detach track")
	if branching && len(c.operands) == 0 && !c.has("force discard-changes") {
		c.triggers &^= audit.Checkout
	}
	switch {
	case c.Operation == "switch", c.has("ours theirs"):
	case c.dashes >= 0 && c.dashes < len(c.operands), len(c.operands) > 1, c.has("pathspec-from-file patch"):
		c.raise(Destructive)
	case len(c.operands) == 1 && c.dashes < 0 && !branching:
		c.ambiguous = c.operands[0]
	}
	return nil
}

func stashForm(c *Call) error {
	if c.has("keep-index") {
		c.hooks = "post-checkout"
	}
	return nil
}

func resetForm(c *Call) error {
	if c.has("hard merge keep") {
		c.triggers |= audit.Checkout
	}
	return nil
}

func mergeForm(c *Call) error {
	c.skipHooks("pre-merge-commit commit-msg pre-rebase")
	switch {
	case c.has("abort quit"):
		c.triggers &^= audit.Resume | audit.Merge | audit.Commit
		c.hooks = ""
	case c.has("continue skip edit"):
		c.hooks += " " + commitHooks
	}
	for _, strategy := range c.values("strategy") {
		if !audit.BuiltinStrategy(strategy) {
			return refusef("--strategy=%s makes git start the program git-merge-%[1]s; use one that is built in, such as ort", strategy)
		}
	}
	return nil
}

func applyForm(c *Call) error {
	if c.has("unsafe-paths") {
		return refusef("--unsafe-paths lets a patch write anywhere; leave it out")
	}
	if c.has("3way") {
		c.triggers |= audit.Merge
	}
	if c.has("check stat numstat summary") && !c.has("apply") {
		c.Tier = Read
	}
	return nil
}

func mergeFileForm(c *Call) error {
	if c.inputs = append(c.inputs, c.operands...); c.has("stdout") {
		return nil
	}
	return writesOperand(0)(c)
}

func worktreeForm(c *Call) error {
	c.outputs = append(c.outputs, c.operands...)
	return nil
}

func gcForm(c *Call) error {
	immediate := slices.ContainsFunc(c.values("prune cruft-expiration unpack-unreachable"), func(date string) bool {
		return date != "" && date != "never"
	})
	if immediate || c.has("a") && c.has("d") && !c.has("keep-unreachable cruft") {
		c.raise(Destructive)
	}
	return nil
}

func bundleForm(c *Call) error {
	if err := refuseOutput(c); err != nil {
		return err
	}
	return writesOperand(0)(c)
}

// refuseOutput covers what follows the options, which goes to rev-list.
func refuseOutput(c *Call) error {
	if slices.ContainsFunc(c.operands, func(word string) bool { return strings.HasPrefix(word, "--output") }) {
		return refusef("--output makes git %s write to another file; leave it out", c.Operation)
	}
	return nil
}

func lfsTrackForm(c *Call) error {
	if len(c.operands) > 0 {
		c.raise(Write)
	}
	return nil
}

func lfsInstallForm(c *Call) error {
	if c.has("file") {
		return refusef("--file writes config to any file; use --local")
	}
	c.userConfig = c.Operation != "lfs update" && !c.has("local worktree")
	return nil
}

func lfsMigrateForm(c *Call) error {
	if c.has("dry-run") || len(c.operands) > 0 && c.operands[0] == "info" {
		c.Tier = Read
	}
	return nil
}
