//go:build unix

package shell

import (
	"context"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"shellgate/internal/config"
	"shellgate/internal/environ"
	"shellgate/internal/quote"
	"shellgate/internal/testprog"
)

func TestDifferentialBash(t *testing.T) {
	differential(t, 400, "bash", `for script; do bash "$script"; done`, dialectSyntax{
		dialect: config.Bash, extension: ".sh", depth: 4,
		quote: func(text string) string { return quote.Bash(text) },
		calls: []string{
			`git ID`, `"git" 'ID a' "b  c"`, `g\it I""D ID`, `$'\147it' ID $'a\x41'`, `{git,ID} a{b,c}`, `git${IFS}ID`,
			"git \\\n ID", `A=1 git ID 2>&1`, `>/dev/null git ID`, `vID=git; $vID ID`, `vID='git ID  x'; $vID`,
			`aID=(git ID 'a b'); "${aID[@]}"`, `vID=x.git; ${vID#*.} ID`, `${none:-git} ID`, `$(echo git) ID`, `"$(command -v git)" ID`,
			`set -- git ID 'a b'; "$@"`, `fID() { git "$@" "$2"; }; fID ID 'a b'`, `for vID in a b; do git ID $vID; done`,
			`env A=1 git ID`, `env -u A -- git ID`, `timeout -k 5 60 git ID`, `nice -n 1 nohup git ID`, `command git ID`, `(exec git ID)`,
			`stdbuf -oL git ID`, `echo ID a | xargs git`, `printf '%s\n' a b | xargs -I% git ID %`, `echo a b | xargs -n 1 git ID`,
			`find . -maxdepth 0 -exec git ID \;`, `env -S 'git ID'`, `sh -c 'git "$0" "$1"' ID 'a b'`, `echo ID | while read -r vID; do git "$vID"; done`,
			`if [ -e none ]; then vID=a; else vID=b; fi; git ID $vID`, `export vID=a; sh -c 'git ID $vID'`, `vID=a; sh -c 'git ID $vID'`,
			`printf -v vID '%s' git; $vID ID`, `vID=git; rID=vID; ${!rID} ID`, `cat <<E | sh` + "\ngit ID \\$none\nE\n:",
		},
		layers: []string{
			`§CMD§; §CMD§`, "§CMD§\n§CMD§", `{ §CMD§; } && { §CMD§; }`, `false || { §CMD§; }`, `{ §CMD§; } | { §CMD§; }`, `( §CMD§ )`,
			`! { §CMD§; }`, `{ §CMD§; } & wait`, `time { §CMD§; }`, `if §CMD§; then §CMD§; else §CMD§; fi`,
			`if false; then :; elif true; then §CMD§; fi`, `while §CMD§; do break; done`, `for ((iID=0; iID<1; iID++)); do §CMD§; done`,
			`case a in b) :;; a|c) §CMD§;; esac`, `fID() { §CMD§; }; fID`, `function fID { §CMD§; }; export -f fID; bash -c fID`,
			`echo "a $( §CMD§ ) b"`, `vID=$( §CMD§ )`, `: ${none:-$( §CMD§ )}`, `: $(( 1 + 0$( §CMD§ ) ))`, `[[ -z $( §CMD§ ) ]]`,
			`cat <( §CMD§ )`, `: > "/dev/null$( §CMD§ )"`, `declare aID=("$( §CMD§ )")`, "cat <<EID\n$( §CMD§ )\nEID\n:",
			`eval §TEXT§`, `bash -c §TEXT§`, `env bash --norc -o pipefail -c §TEXT§`, `bash <<< §TEXT§`, `printf '%s\n' §TEXT§ | bash -s`,
			`vID=§TEXT§; eval "$vID"`, `(trap §TEXT§ EXIT)`, `source <(printf %s §TEXT§)`, "bash <<'EID'\n§CMD§\nEID\n:",
			`printf %s §TEXT§ > wID; bash wID`, `§FILE§`, `bash §FILE§`, `. §FILE§`, `bash < §FILE§`, `cat §FILE§ | bash`,
		},
	})
}

func TestDifferentialPowerShell(t *testing.T) {
	differential(t, 200, "pwsh", `foreach ($script in $args) { & $script }`, dialectSyntax{
		dialect: config.PowerShell, extension: ".ps1", depth: 4,
		quote: quote.PowerShell,
		calls: []string{
			`git ID`, `& 'git' 'ID a' "b  c"`, `. git ID`, "g`it ID a`'b", `g''it ID a"b c"d`, `git ID "a"b`, `git ID "a\" b`, "git `\n ID", `git ID 2>&1`,
			`git ID <# x #> a # b` + "\n$null", `git ID a,b`, `git ID a#b`, `git ID “a b”`, `$vID = 'git'; & $vID ID`, `& ('g' + "it") ID`,
			`& "$('git')" ID`, `& ('{0}it' -f 'g') ID`, `& (Get-Command git) ID`, `$aID = 'ID', 'a b'; git $aID`, `$aID = @('ID', 'a'); git @aID`,
			`$vID = 'a'; git ID "${vID}b" $vID/c x$vID`, `$env:vID = 'a'; git ID $env:vID`, `function fID($a, $b) { git $a $b }; fID -b x ID`,
			`function fID { git @args }; fID ID a`, `& { param($a) git $a } ID`, `foreach ($vID in 'a', 'b') { git ID $vID }`,
			`'a', 'b' | % { git ID $_ }`, `Set-Alias aID git; aID ID`, `Start-Process git -ArgumentList 'ID', 'a' -Wait`,
			`sh -c 'git ID'`, `env A=1 git ID`, `if ($false) { $vID = 'a' } else { $vID = 'b' }; git ID $vID`,
		},
		layers: []string{
			`§CMD§; §CMD§`, "§CMD§\n§CMD§", `& { §CMD§ }`, `. { §CMD§ }`, `$( §CMD§ )`, `@( §CMD§ ) | Out-Null`, `[void]$( §CMD§ )`,
			`git ID && $( §CMD§ )`, `"a $( §FILE§ ) b"`, "@\"\n$( §FILE§ )\n\"@", `$vID = $( §CMD§ )`, `@{ a = 1; b = $( §CMD§ ) }`,
			`Write-Output -InputObject @( §CMD§ )`, `if (-not $( §CMD§ )) { §CMD§ } else { §CMD§ }`, "if ($false) { }\nelseif (1 -eq 1) { §CMD§ }",
			`do { §CMD§ } while ($false)`, `for ($iID = 0; $iID -lt 1; $iID++) { §CMD§ }`, `switch -Regex ('a') { 'b' { } default { §CMD§ } }`,
			`try { throw 'x' } catch { §CMD§ } finally { §CMD§ }`, `function fID { [CmdletBinding()] param() process { §CMD§ } }; fID`,
			`1 | Where-Object { §CMD§ }`, `(1).ForEach({ §CMD§ })`, `$bID = { §CMD§ }; $bID.Invoke()`, `Invoke-Command { §CMD§ }`,
			`Measure-Command -Expression { §CMD§ }`, `Invoke-Expression §TEXT§`, `§TEXT§ | iex`, `& ([scriptblock]::Create(§TEXT§))`,
			`Set-Content wID.ps1 §TEXT§; ./wID.ps1`, `§FILE§`, `. §FILE§`, `Get-Content §FILE§ -Raw | iex`,
		},
	})
}

// TestDifferentialNestedPowerShell has few scripts, since each starts PowerShell anew.
func TestDifferentialNestedPowerShell(t *testing.T) {
	testprog.Need(t, "pwsh")
	differential(t, 8, "bash", `for script; do bash "$script"; done`, dialectSyntax{
		dialect: config.Bash, extension: ".ps1", depth: 1,
		quote: func(text string) string { return quote.Bash(text) },
		calls: []string{`git ID 'a b'`},
		layers: []string{
			`pwsh -NoProfile -Command §TEXT§`, `pwsh -nop -e §ENCODED§`, `pwsh -NoProfile -File §FILE§`, `echo §TEXT§ | pwsh -nop -c -`,
		},
	})
}

// differential runs generated scripts in a real shell, where git is a stand-in
// that records its arguments, and checks that Walk found every recorded call.
func differential(t *testing.T, scripts int, shell, driver string, syntax dialectSyntax) {
	t.Parallel()
	argv := []string{testprog.Need(t, shell)}
	g := &generator{t: t, random: rand.New(rand.NewPCG(3, 4)), dir: t.TempDir(), syntax: syntax}
	bin, record := t.TempDir(), filepath.Join(g.dir, "record")
	writeProgram(t, filepath.Join(bin, "git"), "#!/bin/sh\nIFS='|'\nprintf '%s\\n' \"$*\" >>'"+record+"'\n")
	env := environ.New([]string{
		"PATH=" + bin + ":" + os.Getenv("PATH"), "HOME=" + bin, "DOTNET_ROOT=" + os.Getenv("DOTNET_ROOT"),
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off",
	})

	argv = append(argv, "./"+g.save(driver))
	found := map[string]bool{}
	for range scripts {
		text := g.script(syntax.depth)
		calls, gaps := callsOf(t.Context(), &System{Env: env, Home: bin, Temp: bin}, "git", Script{Dialect: syntax.dialect, Text: text, Dir: g.dir})
		if len(gaps) > 0 {
			t.Errorf("gaps %v in\n%s", gaps, text)
		}
		for _, call := range calls {
			found[call] = true
		}
		argv = append(argv, "./"+g.save(text))
	}

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Dir, command.Env = g.dir, env.Entries()
	output, err := command.CombinedOutput()
	recorded, readErr := os.ReadFile(record)
	calls := splitLines(string(recorded))
	if readErr != nil || len(calls) < scripts {
		t.Fatalf("%s made only %d calls for %d scripts (%v, %v):\n%s", shell, len(calls), scripts, err, readErr, output)
	}
	slices.Sort(calls)
	for _, call := range slices.Compact(calls) {
		if !found[call] {
			t.Errorf("%s ran git %s, which was not found in\n%s", shell, call, g.source(call))
		}
	}
	t.Logf("%d scripts made %d calls", scripts, len(calls))
}
