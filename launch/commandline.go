package launch

import "strings"

// windowsCommandLine joins arguments so that the program gets each back unchanged.
func windowsCommandLine(argv []string, msys bool) string {
	quoted := make([]string, len(argv))
	for i, arg := range argv {
		if msys && i > 0 {
			quoted[i] = quoteForMSYS(arg)
		} else {
			quoted[i] = quoteForWindows(arg)
		}
	}
	return strings.Join(quoted, " ")
}

// quoteForMSYS always quotes, since the runtime expands braces, globs and
// apostrophes in a bare word. It treats a quoted word that starts with a drive
// letter as a path and keeps its backslashes; a leading ” turns that off.
func quoteForMSYS(arg string) string {
	return `''"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(arg) + `"`
}

// quoteForWindows follows the C runtime: backslashes are doubled only before a quote.
func quoteForWindows(arg string) string {
	if arg != "" && !strings.ContainsAny(arg, " \t\n\v\"") {
		return arg
	}
	var quoted strings.Builder
	quoted.WriteByte('"')
	backslashes := 0
	for _, c := range []byte(arg) {
		if c == '"' {
			quoted.WriteString(strings.Repeat(`\`, backslashes+1))
		}
		if backslashes++; c != '\\' {
			backslashes = 0
		}
		quoted.WriteByte(c)
	}
	return quoted.String() + strings.Repeat(`\`, backslashes) + `"`
}
