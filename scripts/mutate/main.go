// Command mutate removes each of the hardening's pins and overrides in turn,
// and fails unless `shellgate verify` notices. Run it from the top of the
// repository, with git 2.55 and git-lfs on PATH:
//
//	go run ./scripts/mutate [-wine] [REGEXP]
//
// REGEXP picks the pins by name. With -wine it judges, on the rig, the pins that matter on Windows alone.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"

	"shellgate/verify"
)

//nolint:forbidigo // this is a command of its own
func main() {
	wine := flag.Bool("wine", false, "judge the pins that matter on Windows alone, with scripts/winrig")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, flag.Arg(0), *wine, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mutate:", err)
		os.Exit(1)
	}
}

func pinFiles() []string {
	return []string{"audit/gitgate/pins.go", "audit/environment.go", "audit/survey.go", "audit/table.go"}
}

const (
	notAPin     = "run:LC_ALL" // it chooses the language of git's messages
	windowsOnly = "override:core.unsetenvvars"
)

// A redundancy says why no check needs a pin: the check that is aimed at it
// passes without it, because another pin does the same work.
type redundancy struct{ check, understudy string }

func redundancies() map[string]redundancy {
	counted := redundancy{"driver-hardening/environment/GIT_CONFIG_COUNT", "steeringVariables:GIT_CONFIG_COUNT"}
	return map[string]redundancy{
		"steeringVariables:GIT_CONFIG_KEY_":   counted,
		"steeringVariables:GIT_CONFIG_VALUE_": counted,
		"environment:GIT_CONFIG_SYSTEM":       {"nul-device/system-config", "environment:GIT_CONFIG_NOSYSTEM"},
		"environment:GIT_CONFIG_NOSYSTEM":     {"nul-device/system-config", "environment:GIT_CONFIG_SYSTEM"},
	}
}

func run(ctx context.Context, pattern string, wine bool, out io.Writer) error {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "shellgate-mutate-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	p, err := build(ctx, dir, pinFiles(), wine)
	if err != nil {
		return err
	}
	pins := slices.DeleteFunc(slices.Clone(p.pins), func(pin string) bool {
		return !wanted.MatchString(pin) || pin == notAPin || (pin == windowsOnly) != wine
	})
	if len(pins) == 0 {
		return fmt.Errorf("%s matches none of %q", pattern, p.pins)
	}
	checks, err := verify.List([]verify.Selector{"driver-hardening", "nul-device"})
	if err != nil {
		return err
	}
	var unnoticed []string
	for _, pin := range pins {
		evidence, err := p.judge(ctx, pin, checks)
		if errors.Is(err, errUnnoticed) {
			evidence, unnoticed = "UNNOTICED", append(unnoticed, pin)
		} else if err != nil {
			return err
		}
		fmt.Fprintf(out, "%-45s %s\n", pin, evidence)
	}
	if len(unnoticed) > 0 {
		return fmt.Errorf("%w: %s; add an experiment to verify, or list the pin as a redundancy", errUnnoticed, strings.Join(unnoticed, ", "))
	}
	_, err = fmt.Fprintf(out, "%d pins judged, none unnoticed\n", len(pins))
	return err
}

var errUnnoticed = errors.New("no check fails without these")

// judge looks for a check that fails without the pin and passes with it.
func (p *program) judge(ctx context.Context, pin string, all []verify.ID) (evidence string, err error) {
	if r, listed := redundancies()[pin]; listed {
		return p.confirm(ctx, pin, r)
	}
	for _, checks := range likelyFirst(pin, all) {
		red, err := p.verify(ctx, verify.Fail, checks, pin)
		if err == nil {
			red, err = p.verify(ctx, verify.Pass, red)
		}
		if err != nil {
			return "", err
		}
		if len(red) > 0 {
			return "fails " + red[0], nil
		}
	}
	return "", errUnnoticed
}

func (p *program) confirm(ctx context.Context, pin string, r redundancy) (evidence string, err error) {
	withoutBoth, bothErr := p.verify(ctx, verify.Fail, []string{r.check}, pin, r.understudy)
	withoutPin, pinErr := p.verify(ctx, verify.Pass, []string{r.check}, pin)
	if err := errors.Join(bothErr, pinErr); err != nil {
		return "", err
	}
	if len(withoutBoth) == 0 || len(withoutPin) == 0 {
		return "", fmt.Errorf("%s does not show that %s covers for %s; correct the list of redundancies", r.check, r.understudy, pin)
	}
	return fmt.Sprintf("redundant: %s fails once %s goes too", r.check, r.understudy), nil
}

// likelyFirst splits the checks in two, to save time: those whose name holds a word of the pin's, and the others.
func likelyFirst(pin string, checks []verify.ID) [2][]string {
	_, name, _ := strings.Cut(strings.ToLower(pin), ":")
	words := slices.DeleteFunc(regexp.MustCompile(`[a-z]{3,}`).FindAllString(name, -1), func(word string) bool {
		return word == "git" || word == "core"
	})
	var batches [2][]string
	for _, check := range checks {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(check.Name), word) }) {
			batches[0] = append(batches[0], check.String())
		} else {
			batches[1] = append(batches[1], check.String())
		}
	}
	return batches
}
