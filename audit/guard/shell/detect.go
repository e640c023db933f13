package shell

import (
	"context"
	"errors"
	"slices"
	"strings"

	"shellgate/internal/config"
	"shellgate/internal/wordlist"
)

// Detect returns the dialects to judge text in, when its host does not say.
//
// That is the system's usual one, PowerShell on Windows and bash elsewhere,
// unless the text does not parse there or its commands belong to the other.
// Only commands count, never quoted text. cmd is added, not substituted,
// wherever another dialect parses: it accepts almost anything, and would read
// "a; b" as one command.
func Detect(ctx context.Context, system *System, text, dir string) []config.Dialect {
	usual, other := config.Bash, config.PowerShell
	if system.Windows {
		usual, other = other, usual
	}
	var foreign, batch bool
	parses := func(dialect config.Dialect, visit func(*Command)) bool {
		gaps := Walk(ctx, system, Script{Dialect: dialect, Text: text, Dir: dir}, visit)
		return !slices.ContainsFunc(gaps, func(gap error) bool { return errors.Is(gap, ErrSyntax) })
	}
	ignore := func(*Command) {}
	parsed := parses(usual, func(c *Command) {
		if c.File == "" && !c.Relayed {
			foreign = foreign || belongsTo(other, c)
			batch = batch || belongsTo(config.Cmd, c)
		}
	})
	dialect := usual
	if (foreign || !parsed) && parses(other, ignore) {
		dialect, parsed = other, true
	}
	first := strings.ToLower(strings.TrimSpace(text[:min(len(text), headSize)]))
	isBatchFile := strings.HasPrefix(first, "@echo off")
	switch {
	case isBatchFile, !parsed && system.Windows && strings.Contains(text, "%") && parses(config.Cmd, ignore):
		return []config.Dialect{config.Cmd}
	case batch:
		return []config.Dialect{dialect, config.Cmd}
	}
	return []config.Dialect{dialect}
}

// belongsTo reports whether a command, as another dialect read it, was written for dialect.
func belongsTo(dialect config.Dialect, c *Command) bool {
	switch dialect {
	case config.PowerShell:
		return isCmdlet(strings.ToLower(c.Name)) && c.Name[0] < 'a' || strings.HasPrefix(c.Name, ":") && strings.Contains(c.Name, "=")
	case config.Cmd:
		return slices.ContainsFunc(c.Args, func(arg string) bool {
			return strings.Count(arg, "%") == 2 && strings.HasPrefix(arg, "%") ||
				wordlist.Has("remove-item rd rmdir del erase", c.Name) && wordlist.Has("/s /q /s/q /q/s", strings.ToLower(arg))
		})
	default:
		return wordlist.Has("export source then fi done", c.Name) || strings.Index(c.Name, "=") > 0 ||
			slices.ContainsFunc(c.Args, func(arg string) bool { return len(arg) > 2 && arg[0] == '/' && arg[2] == '/' && arg != "/s/q" })
	}
}
