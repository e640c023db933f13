package verify

import (
	"fmt"
	"slices"

	"shellgate/internal/config"
)

// A need names what the machine lacks for an experiment, or returns "".
type need func(*site) (lacking string)

// gitLacks believes only a git that works. A broken one makes checks inconclusive, not skipped.
func gitLacks(what string, has func(installedGit) bool) need {
	return func(s *site) string {
		if s.sample.err != nil || has(s.git) {
			return ""
		}
		return fmt.Sprintf("git %s has no %s", s.git.Version, what)
	}
}

// gitKnows takes a key as `git help --config` spells it.
func gitKnows(key string) need {
	return gitLacks(key, func(g installedGit) bool { return slices.Contains(g.keys, key) })
}

func gitCommand(name string) need {
	return gitLacks("git-"+name, func(g installedGit) bool { return slices.Contains(g.commands, name) })
}

// gitSince is for a feature that git has no way of listing, and that came with 2.minor.
func gitSince(minor int, feature string) need {
	return gitLacks(feature, func(g installedGit) bool {
		version := make([]int, 2)
		_, err := fmt.Sscanf(g.Version, "%d.%d", &version[0], &version[1])
		return err != nil || slices.Compare(version, []int{2, minor}) >= 0
	})
}

func unix(feature string) need {
	return func(s *site) string {
		if s.machine.Windows() {
			return "Windows has no " + feature
		}
		return ""
	}
}

func terminals() need { return unix("Unix pseudo-terminals") }

func windows(feature string) need {
	return func(s *site) string {
		if !s.machine.Windows() {
			return "only Windows has " + feature
		}
		return ""
	}
}

func notWine(feature string) need {
	return func(*site) string {
		if underWine() {
			return "Wine has no " + feature
		}
		return ""
	}
}

func shell(dialect config.Dialect) need {
	return func(s *site) string {
		if _, ok := s.shells[dialect]; !ok {
			return fmt.Sprintf("this machine has no usable %s", dialect)
		}
		return ""
	}
}

func program(name string) need {
	return func(s *site) string {
		if _, err := s.machine.Program(name, config.Defaults().Shell); err != nil {
			return "this machine has no " + name
		}
		return ""
	}
}
