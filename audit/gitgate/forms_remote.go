package gitgate

import (
	"slices"
	"strings"

	"shellgate/audit"
)

// firstOperand returns the remote that a command names, or "" for the default one.
func (c *Call) firstOperand() string {
	if len(c.operands) == 0 {
		return ""
	}
	return c.operands[0]
}

func fetchForm(c *Call) error {
	switch {
	case c.has("all"):
		c.allRemotes = true
	case c.has("multiple"):
		c.remotes = c.operands
	default:
		c.remotes = []string{c.firstOperand()}
	}
	return nil
}

func pullForm(c *Call) error {
	if err := mergeForm(c); err != nil {
		return err
	}
	return fetchForm(c)
}

func cloneForm(c *Call) error {
	c.creates = true
	c.remotes = []string{c.firstOperand()}
	c.outputs = append(c.outputs, ".")
	if len(c.operands) > 1 {
		c.outputs[len(c.outputs)-1] = c.operands[1]
	}
	for _, assignment := range c.values("config") {
		c.sets = append(c.sets, commandLineEntry(assignment))
	}
	return refuseTemplate(c)
}

func remoteForm(c *Call) error {
	switch {
	case c.Operation == "remote update" && len(c.operands) == 0:
		c.allRemotes = true
	case c.Operation == "remote show" && (len(c.operands) == 0 || c.has("n")):
		c.Tier = Read
	case c.Operation != "remote set-head":
		c.remotes = c.operands
	case c.has("auto"):
		c.remotes = []string{c.firstOperand()}
	default:
		c.Tier = Write
	}
	return nil
}

// setURLForm judges a new address as the config that it becomes.
func setURLForm(c *Call) error {
	if len(c.operands) < 2 || c.has("delete") {
		return nil
	}
	key := "remote." + c.operands[0] + ".url"
	if c.Operation == "submodule set-url" {
		key = "submodule." + c.operands[0] + ".url"
	}
	c.sets = []audit.Entry{{Key: audit.Key(key), Value: c.operands[1], Scope: audit.ScopeLocal}}
	if c.has("fetch") {
		c.raise(Fetch)
		c.remotes = c.operands[1:2]
	}
	return nil
}

func submoduleForm(c *Call) error {
	c.recurses = true
	c.triggers |= audit.Transport | audit.Merge | audit.Commit
	c.hooks += " " + mergeHooks + " " + rebaseHooks
	if c.Operation == "submodule add" {
		c.remotes = []string{c.firstOperand()}
	} else if c.has("force") {
		c.raise(Destructive)
	}
	return nil
}

func pushForm(c *Call) error {
	c.pushes = true
	c.skipHooks("pre-push")
	c.remotes = []string{c.firstOperand()}
	if repo, _ := c.last("repo"); len(c.operands) == 0 && !repo.negated {
		c.remotes[0] = repo.value
	}
	forced := c.has("force force-with-lease delete mirror prune") ||
		slices.ContainsFunc(c.operands[min(1, len(c.operands)):], audit.ForcesPush)
	if forced && !c.has("dry-run") {
		c.raise(Destructive)
	}
	return nil
}

func lfsPushForm(c *Call) error {
	c.pushes = true
	c.remotes = []string{""}
	if strings.HasSuffix(c.Operation, "push") {
		c.remotes[0] = c.firstOperand()
	}
	return nil
}
