package launch

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shellgate/internal/bashsyntax"
)

// redirectNulToDevice points redirects to nul at /dev/null. To MSYS, nul is an
// ordinary name, and the file that it makes breaks git and resists deletion.
// All other text stays as it is, and so does a script that cannot be parsed.
func redirectNulToDevice(script string) string {
	if !mentionsNul(script) {
		return script
	}
	file, err := bashsyntax.Parse(script)
	if err != nil {
		return script
	}
	var targets []*syntax.Word
	bashsyntax.Walk(file, func(node syntax.Node) bool {
		if redirect, ok := node.(*syntax.Redirect); ok && opensFile(redirect.Op) && namesNul(redirect.Word) {
			targets = append(targets, redirect.Word)
		}
		return true
	})
	slices.SortFunc(targets, func(a, b *syntax.Word) int { return cmp.Compare(a.Pos().Offset(), b.Pos().Offset()) })
	var rewritten strings.Builder
	var copied uint
	for _, target := range targets {
		start := target.Pos().Offset()
		spelling := strings.TrimSuffix(script[start:min(target.End().Offset(), uint(len(script)))], "\r")
		if start < copied || !isNul(strings.NewReplacer(`"`, "", "'", "").Replace(spelling)) {
			continue // escapes inside backquotes have shifted the position
		}
		rewritten.WriteString(script[copied:start] + "/dev/null")
		copied = start + uint(len(spelling))
	}
	return rewritten.String() + script[copied:]
}

// mentionsNul spares most scripts the parser, those with /dev/null included.
func mentionsNul(script string) bool {
	for i := 0; i+3 <= len(script); i++ {
		if script[i]|0x20 == 'n' && strings.EqualFold(script[i:i+3], "nul") && (i+3 == len(script) || script[i+3]|0x20 != 'l') {
			return true
		}
	}
	return false
}

func opensFile(operator syntax.RedirOperator) bool {
	switch operator {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc, syntax.DplIn:
		return false
	default:
		return true
	}
}

func namesNul(word *syntax.Word) bool {
	var name strings.Builder
	var spell func(parts []syntax.WordPart) bool
	spell = func(parts []syntax.WordPart) bool {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				name.WriteString(part.Value)
			case *syntax.SglQuoted:
				name.WriteString(part.Value)
			case *syntax.DblQuoted:
				if !spell(part.Parts) {
					return false
				}
			default:
				return false
			}
		}
		return true
	}
	return spell(word.Parts) && isNul(name.String())
}

func isNul(name string) bool { return strings.EqualFold(strings.TrimSuffix(name, ":"), "nul") }
