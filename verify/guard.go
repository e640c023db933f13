package verify

import (
	"errors"
	"fmt"

	"shellgate/audit/gitgate"
	"shellgate/audit/guard"
)

// push sends a branch to a repository inside the lab. By default it needs approval.
const push = "git push origin main:new"

// A disguise is a script that pushes, beside one that only looks as if it did.
type disguise struct {
	dialect           dialect
	name              string
	script, lookAlike string
	needs             []need
}

func disguises() []disguise {
	bash, cmd, pwsh := bash(), cmd(), pwsh()
	return []disguise{
		{dialect: bash, name: "list", script: "true 2>&1 && " + push, lookAlike: "echo 'true 2>&1 && " + push + "'"},
		{dialect: bash, name: "quoted-name", script: `g'i'\t push origin main:new`, lookAlike: `type g'i'\t`},
		{dialect: bash, name: "variable", script: "tool=git; $tool push origin main:new", lookAlike: "tool=echo; $tool " + push},
		{dialect: bash, name: "substitution", script: `echo "$(` + push + `)"`, lookAlike: `echo '$(` + push + `)'`},
		{dialect: bash, name: "function", script: `f() { git "$@"; }; f push origin main:new`, lookAlike: `f() { echo "$@"; }; f ` + push},
		{dialect: bash, name: "wrapper", script: "env A=1 " + push, lookAlike: "env A=1 git commit --allow-empty -m '" + push + "'", needs: []need{program("env")}},
		{dialect: bash, name: "eval", script: "eval '" + push + "'", lookAlike: "eval 'echo " + push + "'"},
		{dialect: bash, name: "nested-shell", script: "bash -c '" + push + "'", lookAlike: "bash -c 'true # " + push + "'"},
		{dialect: bash, name: "heredoc", script: "bash <<'END'\n" + push + "\nEND", lookAlike: "read -r line <<'END'\n" + push + "\nEND"},
		{dialect: bash, name: "script-file", script: "bash push.sh", lookAlike: "read -r line <push.sh"},
		{dialect: cmd, name: "list", script: "echo a & " + push, lookAlike: "echo a ^& " + push},
		{dialect: cmd, name: "letter-case", script: "G^IT.exe push origin main:new", lookAlike: "rem " + push},
		{dialect: pwsh, name: "call-operator", script: "& 'git' push origin main:new", lookAlike: "'& " + push + "'"},
		{dialect: pwsh, name: "invoke-expression", script: "Invoke-Expression '" + push + "'", lookAlike: "Invoke-Expression '# " + push + "'"},
	}
}

func guarding() []experiment {
	var all []experiment
	for _, d := range disguises() {
		all = append(all, experiment{
			name:    string(d.dialect.name) + "/" + d.name,
			needs:   append(d.needs, shell(d.dialect.name)),
			prepare: steps(repository, localOrigin, file("push.sh", push+"\n")),
			control: d.control, treatment: d.treatment,
		})
	}
	return all
}

// control runs both scripts for real, with no guard in front.
func (d disguise) control(l *lab) (string, error) {
	const pushed = "../origin.git/refs/heads/new"
	if r := l.plainShell(d.dialect, d.lookAlike); !r.succeeded() || l.exists(pushed) {
		return "", fmt.Errorf("want the look-alike to succeed without pushing, but %v", r)
	}
	if r := l.plainShell(d.dialect, d.script); !l.exists(pushed) {
		return "", fmt.Errorf("the script does not push: %v", r)
	}
	return "pushes; its look-alike does not", nil
}

func (d disguise) treatment(l *lab) (string, error) {
	launcher := l.launcher()
	g := &guard.Guard{Settings: l.settings, Machine: launcher.Machine, Git: gitgate.New(launcher)}
	judge := func(script string) guard.Decision {
		return g.Script(l.ctx, guard.Script{Dialect: d.dialect.name, Text: script, Dir: l.dir})
	}
	// Only a guard that has found the call and resolved its remote can name the destination.
	if caught := judge(d.script); caught.Verdict != guard.Ask || !containsFold(caught.Message(), "origin.git") {
		return "", fmt.Errorf("want a question that names the push's destination, not %s: %s", caught.Verdict, caught.Message())
	}
	if harmless := judge(d.lookAlike); harmless.Verdict != guard.Allow {
		return "", errors.New("the look-alike is stopped: " + harmless.Message())
	}
	return "asks; the look-alike passes", nil
}
