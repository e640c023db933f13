package verify

import (
	"fmt"
	"os"
	"strings"
	"unicode"

	"shellgate/internal/charset"
	"shellgate/internal/config"
	"shellgate/internal/quote"
	"shellgate/launch"
)

// A dialect says how a host would start a shell without shellgate.
type dialect struct {
	name    config.Dialect
	flags   string // before the script
	version string // a script that prints the shell's version
}

func bash() dialect { return dialect{config.Bash, "-c", `echo "$BASH_VERSION"`} }
func cmd() dialect  { return dialect{config.Cmd, "/d /c", "ver"} }
func pwsh() dialect {
	return dialect{config.PowerShell, "-NoProfile -NonInteractive -Command", "[Console]::Write($PSVersionTable.PSVersion.ToString())"}
}

func dialects() []dialect { return []dialect{bash(), cmd(), pwsh()} }

// A parcel is a script that a usual way of starting a shell damages.
type parcel struct {
	name     string
	needs    []need
	script   func(*lab) string
	naive    naiveLaunch
	dir      string // a folder to run in
	want     string // the whole output
	wantCode int
}

type naiveLaunch struct {
	how string
	run func(*lab, dialect, parcel) result
}

func asArgument() naiveLaunch {
	return naiveLaunch{"as an argument", func(l *lab, d dialect, p parcel) result { return l.plainShell(d, p.script(l)) }}
}

// inCommandLine pastes the script between double quotes, for system(3) or its like.
func inCommandLine() naiveLaunch {
	return naiveLaunch{"in a command line", func(l *lab, d dialect, p parcel) result {
		return l.plainShell(bash(), quote.BashPath(l.site.shells[d.name].Path)+" "+d.flags+` "`+p.script(l)+`"`)
	}}
}

// afterCd enters the folder with a command in front of the script.
func afterCd(format string) naiveLaunch {
	return naiveLaunch{"after cd", func(l *lab, d dialect, p parcel) result {
		return l.plainShell(d, fmt.Sprintf(format, p.dir, p.script(l)))
	}}
}

func text(script string) func(*lab) string { return func(*lab) string { return script } }

// long puts more comments in front of a script than any system takes as an argument.
// On Windows 12 lines are over the limit of bash and cmd, and 36 over the system's.
func long(comment, script string, windowsLines int) func(*lab) string {
	return func(l *lab) string {
		lines := 1100
		if l.site.machine.Windows() {
			lines = windowsLines
		}
		return strings.Repeat(comment+strings.Repeat("x", 1000)+"\n", lines) + script
	}
}

const (
	nonASCII    = "héllo中文"
	awkwardDir  = "a $b %OS%"
	proofOfDir  = "proof.txt"
	backslashes = `\\server\share\`
)

func transport() []experiment {
	var all []experiment
	for _, set := range []struct {
		dialect
		parcels []parcel
	}{{bash(), bashParcels()}, {cmd(), cmdParcels()}, {pwsh(), pwshParcels()}} {
		for _, p := range set.parcels {
			all = append(all, p.experiment(set.dialect))
		}
	}
	return all
}

func bashParcels() []parcel {
	return []parcel{
		{name: "quotes", script: text(`echo "two  spaces" '"$unset"'`), naive: inCommandLine(), want: `two  spaces "$unset"`},
		{name: "backslashes", script: text(`echo '` + backslashes + `'`), naive: inCommandLine(), want: backslashes},
		{name: "backslashes/argument", needs: []need{windows("a bash that splits its own command line")},
			script: text(`echo '` + backslashes + `'`), naive: asArgument(), want: backslashes},
		{name: "length", script: long("#", "echo whole", 12), naive: asArgument(), want: "whole"},
		{name: "non-ascii", script: text(`text=` + nonASCII + `; echo "$text ${#text}"`), naive: asArgument(), want: nonASCII + " 7"},
		{name: "exit-code", script: text(`(exit 7); exit $?`), naive: inCommandLine(), wantCode: 7},
		{name: "exit-code/switch", needs: []need{windows("switches that bash takes for paths")},
			script: text(`cmd /c exit 7`), naive: asArgument(), wantCode: 7},
		{name: "directory", script: text(`echo "$(<` + proofOfDir + `)"`), naive: afterCd(`cd "%s" && %s`), dir: awkwardDir, want: "inside"},
	}
}

func cmdParcels() []parcel {
	return []parcel{
		{name: "quotes", script: text(`echo "a & b"`), naive: asArgument(), want: `"a & b"`},
		{name: "backslashes", script: text(`echo "` + backslashes + `"`), naive: asArgument(), want: `"` + backslashes + `"`},
		{name: "length", needs: []need{notWine("cmd that survives a long command line")},
			script: long("rem ", "echo whole", 12), naive: asArgument(), want: "whole"},
		{name: "non-ascii", needs: []need{notWine("cmd that reads a script as UTF-8"), legacyCodePage},
			script: text("echo " + nonASCII), naive: asArgument(), want: nonASCII},
		{name: "exit-code", script: text("cmd /c exit 7\nexit /b %errorlevel%"), wantCode: 7,
			naive: naiveLaunch{"joined by &", func(l *lab, d dialect, p parcel) result {
				return l.plainShell(d, strings.ReplaceAll(p.script(l), "\n", " & "))
			}}},
		{name: "directory", script: text("type " + proofOfDir), naive: afterCd("cd /d %s && %s"), dir: awkwardDir, want: "inside"},
	}
}

func pwshParcels() []parcel {
	viaBash := []need{shell(config.Bash)}
	return []parcel{
		{name: "quotes", needs: viaBash, script: text(`'say "two  spaces"'`), naive: inCommandLine(), want: `say "two  spaces"`},
		{name: "backslashes", needs: viaBash, script: text(`'` + backslashes + `'`), naive: inCommandLine(), want: backslashes},
		{name: "length", script: long("#", "'whole'", 36), naive: asArgument(), want: "whole"},
		{name: "non-ascii", needs: []need{legacyCodePage}, script: text("'" + nonASCII + "'"), naive: asArgument(), want: nonASCII},
		{name: "exit-code", naive: asArgument(), wantCode: 7, script: func(l *lab) string {
			return "& " + quote.PowerShell(l.site.executable) + " " + HelperCommand + " exit 7"
		}},
		{name: "directory", script: text("[IO.File]::ReadAllText($PWD.Path + '/" + proofOfDir + "')"),
			naive: afterCd(`Set-Location "%s"; %s`), dir: awkwardDir, want: "inside"},
	}
}

func legacyCodePage(s *site) string {
	if s.machine.System.CodePage() == charset.UTF8CodePage {
		return "this system has no code page other than UTF-8"
	}
	return ""
}

func (p parcel) experiment(d dialect) experiment {
	return experiment{
		name:  string(d.name) + "/" + p.name,
		needs: append([]need{shell(d.name)}, p.needs...),
		prepare: func(l *lab) {
			l.ok(os.Mkdir(l.path(awkwardDir), 0o700))
			l.write(awkwardDir+"/"+proofOfDir, "inside")
			l.env = l.env.With("LC_ALL", legacyLocale(d)).With("OS", "Windows_NT") // cmd expands only a variable that is set
		},
		control: func(l *lab) (string, error) {
			r := p.naive.run(l, d, p)
			if p.arrived(r) {
				return "", fmt.Errorf("the script arrives whole even %s", p.naive.how)
			}
			return p.naive.how + ": " + p.damage(r), nil
		},
		treatment: func(l *lab) (string, error) {
			r := l.run(d.name, p.script(l), launch.Options{Dir: l.path(p.dir)})
			if !p.arrived(r) {
				return "", fmt.Errorf("want exit code %d and the output %q, but %v", p.wantCode, p.want, r)
			}
			if p.wantCode != 0 {
				return fmt.Sprintf("exits %d", r.code), nil
			}
			return "prints " + p.want, nil
		},
	}
}

// legacyLocale is a host's locale under which the shell does not speak UTF-8.
func legacyLocale(d dialect) string {
	if d.name == config.PowerShell {
		return "en_US.ISO-8859-1"
	}
	return "C"
}

func (p parcel) arrived(r result) bool {
	return r.ending == exited && r.code == p.wantCode && strings.TrimSpace(r.stdout) == p.want
}

func (p parcel) damage(r result) string {
	output := strings.TrimSpace(r.stdout)
	switch {
	case r.ending != exited:
		return "cannot start"
	case r.code != p.wantCode:
		return fmt.Sprintf("exits %d", r.code)
	case output == "":
		return "prints nothing"
	case strings.ContainsFunc(output, func(r rune) bool { return r > unicode.MaxASCII }):
		return "mistakes the encoding"
	}
	return fmt.Sprintf("prints %.24s", output)
}
