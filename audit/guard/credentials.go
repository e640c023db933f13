package guard

import (
	"slices"
	"strings"

	"shellgate/audit/guard/shell"
)

// printedCredentials judges a program that is told to print the login that it keeps.
// Where that is a protected file it counts as reading it, so the user's rows apply.
func (j *judge) printedCredentials(c *shell.Command) {
	store, prints := printedStore(c)
	if !prints || slices.Contains(c.Args, "--help") {
		return
	}
	if store == keychain {
		j.object(Ask, RuleProtectedPath, "%s shows a password from the system's keychain; let the program that needs it read it itself", c.Name)
		return
	}
	for _, r := range slices.Backward(j.protectedRows()) {
		if r.kind != userRow && strings.HasSuffix(r.path, "/"+store) {
			j.protectedPaths(shell.FileUse{Path: r.path, Op: shell.Read})
			return
		}
	}
}

// keychain is the store that is no file.
const keychain = ""

// printedStore returns the end of the path of the store that a command prints from, if it does.
func printedStore(c *shell.Command) (store string, prints bool) {
	program, args := c.Name, c.Args
	has := func(arg string) bool { return slices.Contains(args, arg) }
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(arg, prefix) })
		})
	}
	switch program {
	case "gh":
		return "hosts.yml", len(args) > 1 && args[0] == "auth" &&
			(args[1] == "token" || args[1] == "git-credential" || args[1] == "status" && starts("-t", "--show-token"))
	case "aws": // export-credentials is made for eval
		return ".aws/credentials", has("configure") && (has("export-credentials") && !c.Captured || has("get") && starts("aws_secret_", "aws_session_"))
	case "gpg", "gpg2":
		return ".gnupg/private-keys-v1.d", starts("--export-secret-")
	case "kubectl":
		return ".kube/config", has("config") && has("view") && starts("--raw", "--flatten")
	case "security":
		return keychain, starts("find-generic-password", "find-internet-password") && starts("-w", "-g")
	case "secret-tool":
		return keychain, has("lookup") || has("search")
	}
	return keychain, strings.HasPrefix(program, "docker-credential-") && has("get")
}
