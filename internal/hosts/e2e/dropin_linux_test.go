package e2e

import (
	"fmt"
	"os"
	"testing"
)

// newDropInUser has an init script, by which a test tells shellgate's bash from any other.
func newDropInUser(t *testing.T) *user {
	t.Helper()
	u := newUser(t)
	u.write("~/init.sh", "through=shellgate\n")
	u.shellgate("config", "set", "shell.init_script", u.path("~/init.sh"))
	return u
}

func (u *user) wantFailure(pattern, program string, args ...string) {
	u.Helper()
	output, err := u.command(program, args...).CombinedOutput()
	u.match(fmt.Sprintln(string(output), err), pattern)
}

func TestNpmScriptShell(t *testing.T) {
	u := newDropInUser(t)
	u.env = append(u.env, "npm_config_update_notifier=false", "npm_config_offline=true", "NPM_TOKEN=kept")
	scripts := object{"show": `printf '[%s]' "$through" {a,b} "$NPM_TOKEN"`, "fail": "exit 7"}
	u.write("package.json", toJSON(object{"scripts": scripts}))
	u.match(u.run("npm", "run", "--silent", "show"), `^\[\]`)

	u.run("npm", "config", "set", "script-shell", u.program)
	u.match(u.run("npm", "run", "--silent", "show", "--", `it's \\ $x`), `^\[shellgate\]\[a\]\[b\]\[kept\]\[it's \\\\ \$x\]$`)
	u.wantFailure("exit status 7", "npm", "run", "--silent", "fail")
}

func TestMakeShell(t *testing.T) {
	u := newDropInUser(t)
	u.write("Makefile", "show:\n\t@echo \"[$$through]\" {a,b} $(shell echo $$through)\n\t@$(MAKE) -s inner\ninner:\n\t@echo inner\nfail:\n\t@exit 7\n")
	u.match(u.run("make", "show"), `^\[\]`)

	shell := u.path("shellgate") // make splits SHELL at spaces
	u.check(os.Symlink(u.program, shell))
	u.match(u.run("make", "-j2", "--no-print-directory", "SHELL="+shell, "show"), `^\[shellgate\] a b shellgate\ninner\n$`)
	u.wantFailure("Error 7", "make", "SHELL="+shell, "fail")
}
