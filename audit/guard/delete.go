package guard

import (
	"slices"
	"strings"

	"shellgate/audit/guard/shell"
)

// recursiveDelete denies the removal of a drive or the home folder, and asks
// about any other outside the workspace and the temp folder.
func (j *judge) recursiveDelete(c *shell.Command, use shell.FileUse) {
	path := j.target(use)
	target := j.route(path)
	emptied := target // the folder that is left with nothing
	for len(emptied) > 1 && selectsAll(emptied.last()) {
		emptied = emptied[:len(emptied)-1]
	}
	home, workspace := j.realRoute(j.system.Home), j.workspace()
	switch {
	case !shell.Known(target[0]):
		if c.File == "" {
			j.object(Ask, RuleRecursiveDelete, "%s deletes a tree whose place is known only at run time; "+
				"look the path up first, then write it out", c.Name)
		}
	case isRoot(emptied):
		j.object(Deny, RuleRecursiveDelete, "%s would delete %s, a whole drive; %s", c.Name, shown(path), deleteAdvice(c))
	case len(emptied) <= len(home) && emptied.overlaps(home):
		j.object(Deny, RuleRecursiveDelete, "%s would delete %s, and with it the home folder; %s", c.Name, shown(path), deleteAdvice(c))
	case target.below(workspace):
		if j.reachesHistory(target[len(workspace):]) {
			j.object(Ask, RuleRecursiveDelete, "%s deletes %s, and with it the workspace's history; "+
				"leave .git out, or ask the user to confirm it", c.Name, shown(path))
		}
	case workspace.within(emptied):
		j.object(Ask, RuleRecursiveDelete, "%s deletes %s, and with it the whole workspace; name the folders inside it instead", c.Name, shown(path))
	case !j.isScratch(target, home) && !target.below(j.toolFolder()):
		j.object(Ask, RuleRecursiveDelete, "%s deletes %s, which is outside the workspace and the temp folder; "+
			"ask the user to confirm it, or delete only inside those", c.Name, shown(path))
	}
}

// reachesHistory reports whether a route inside the workspace takes in its commits.
func (j *judge) reachesHistory(r route) bool {
	for len(r) > 1 && selectsAll(r.last()) {
		r = r[:len(r)-1]
	}
	reaches := len(r) == 1 && r[0] == "**" || len(r) <= 2 && (r.overlaps(route{".git", "objects"}) || r.overlaps(route{".git", "refs"}))
	return reaches && (r[0] == ".git" || shell.Exists(j.place(j.Machine.Workspace)+"/.git"))
}

// selectsAll reports whether a path element is a wildcard for all that a folder holds.
func selectsAll(element string) bool {
	return strings.Contains(element, "*") && strings.Trim(element, "*?.[!^]") == ""
}

func isRoot(r route) bool {
	isDriveLetter := func(element string) bool { return shell.Drive(element+":") != "" && len(element) == 1 }
	switch {
	case len(r) == 1:
		return true
	case r[0] == "" && r[1] == "": // a share: //server/name
		return len(r) <= 4
	case r[0] == "" && slices.Contains([]string{"mnt", "cygdrive"}, r[1]):
		return len(r) == 3 && isDriveLetter(r[2])
	}
	return r[0] == "" && len(r) == 2 && isDriveLetter(r[1])
}

// isScratch reports whether target is in a temp folder. A home folder that
// lies in one is still not scratch, and /tmp then is only if it is the user's.
func (j *judge) isScratch(target, home route) bool {
	if temp := j.realRoute(j.system.Temp); target.below(temp) && !isRoot(temp) {
		return !home.within(temp) || !target.within(home)
	}
	shared := j.realRoute("/tmp")
	return !j.system.Windows && target.below(shared) && !home.within(shared)
}

// deleteAdvice names the likely mistake behind a catastrophic delete.
func deleteAdvice(c *shell.Command) string {
	switch {
	case len(c.Empty) > 0:
		return strings.Join(c.Empty, " and ") + " can be empty here: set it in this same command " +
			"(in bash, ${NAME:?} stops if it is empty), or write the folder's path out"
	case c.Relayed:
		return "quotes do not survive from one shell to another, so delete in one shell: " +
			"Remove-Item -Recurse -LiteralPath 'PATH' in PowerShell, rm -rf 'PATH' in bash"
	case c.Name == "remove-item":
		return "name the one folder to delete with -LiteralPath ($HOME is reserved, and keeps its value when assigned)"
	}
	return "name the one folder to delete"
}
