package gitgate

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"shellgate/internal/testprog"
	"shellgate/internal/wordlist"
)

// git rev-parse --parseopt is git's own parser, run on a table of the caller's choice.
func TestParserAgreesWithGit(t *testing.T) {
	t.Parallel()
	git, env, dir := testprog.Need(t, "git"), testprog.Env(t), t.TempDir()
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"fetch", "push", "clone", "switch"} {
		table, spec := syntaxOf(name), "usage\n--\n"
		table.specs = slices.DeleteFunc(table.specs, func(o optionSpec) bool { return strings.HasPrefix(o.long, "no-") })
		for _, o := range table.specs {
			spec += strings.Trim(o.short+","+o.long, ",") + string(o.arity) + " help\n"
		}
		accepted := 0
		for range 40 {
			args := randomArguments(random, table)
			command := exec.CommandContext(t.Context(), git, append([]string{"rev-parse", "--parseopt", "--stuck-long", "--"}, args...)...)
			command.Env, command.Dir, command.Stdin = env.Entries(), dir, strings.NewReader(spec)
			want, err := command.Output()
			if err != nil {
				continue // git would reject the call, whatever the gate makes of it
			}
			accepted++
			parsed, err := table.parse(args, false)
			if got := spelledOut(parsed); err != nil || !slices.Equal(got, words(t, string(want))[2:]) {
				t.Errorf("%s %q: %q (%v), and git says %s", name, args, got, err, want)
			}
		}
		if accepted < 10 {
			t.Errorf("%s: git accepted only %d command lines", name, accepted)
		}
	}
}

func randomArguments(random *rand.Rand, table syntax) []string {
	var args []string
	for range 1 + random.IntN(4) {
		o, other := table.specs[random.IntN(len(table.specs))], table.specs[random.IntN(len(table.specs))]
		choices := []string{"word", "--", "-" + o.short + other.short}
		if o.long != "" {
			prefix := o.long[:len(o.long)-random.IntN(len(o.long)/2+1)]
			choices = append(choices, "--"+prefix, "--no-"+prefix, "--"+o.long)
			if o.arity != noValue {
				choices = append(choices, "--"+prefix+"=value")
			}
		}
		args = append(args, choices[random.IntN(len(choices))])
	}
	return args
}

func spelledOut(parsed arguments) []string {
	var args []string
	for _, o := range parsed.options {
		switch {
		case o.negated:
			args = append(args, "--no-"+o.name)
		case o.value != "":
			args = append(args, spell(o.name)+"="+o.value)
		default:
			args = append(args, spell(o.name))
		}
	}
	return slices.Concat(args, []string{"--"}, parsed.operands)
}

// When this fails on a new git, read the option's manual and add it to options.txt.
func TestTablesHoldEveryOptionThatGitLists(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	checked := 0
	for line := range strings.Lines(optionTables) {
		name, _, _ := strings.Cut(line, ":")
		// The first are scripts, and the last two list only a part.
		if _, offered := findOperation(name); !offered || syntaxOf(name).open || wordlist.Has("submodule filter-branch archive", strings.Fields(name)[0]) {
			continue
		}
		listing, _, _ := w.Try("r", append(strings.Fields(name), "--git-completion-helper-all")...)
		for word := range strings.FieldsSeq(listing) {
			long, isOption := strings.CutPrefix(strings.TrimSuffix(word, "="), "--")
			// Git marks these two for completion's sake, not as it parses them.
			if !isOption || long == "" || slices.Contains([]string{"merge --file", "remote add --mirror="}, name+" "+word) {
				continue
			}
			checked++
			matches := syntaxOf(name).lookUp(long)
			if len(matches) != 1 || !matches[0].exact {
				t.Errorf("git %s has %s, which is not in its table", name, word)
			} else if m := matches[0]; !m.negated && (m.arity == requiredValue) != strings.HasSuffix(word, "=") && m.arity != trailingValue {
				t.Errorf("git %s has %s, and its table has %s%s", name, word, m.long, m.arity)
			}
		}
	}
	if checked < 1000 {
		t.Errorf("git listed only %d options", checked)
	}
}
