package hosts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"shellgate/internal/config"
	"shellgate/internal/quote"
)

// Time limits that are written into hosts' settings. A hook that runs out of
// time lets the call through, so its limit is generous; the server's lies above
// the default of run.max_timeout.
const (
	// JudgingTime is how long a hook may take to reach its verdict.
	JudgingTime = hookSeconds * time.Second / 2

	hookSeconds   = 60
	serverSeconds = 660
)

// An Entry is what a host starts: either Program with Args, or Line in a shell.
type Entry struct {
	Program string
	Args    []string
	Line    string
	Dialect config.Dialect // of the shell that reads Line
	// Obstacle says why the host would not start the entry, if it would not.
	Obstacle string
}

// SettingsFile returns the file that holds the entry which the host starts.
func (h Host) SettingsFile(s Setup) string {
	files := h.files(s)
	return files[len(files)-1].path
}

// Installed returns shellgate's entry in the host's settings, or nil if it has none.
func (h Host) Installed(s Setup) (*Entry, error) {
	path := h.SettingsFile(s)
	content, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	text, _, err := plainText(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	entry, err := h.entry(s, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if entry != nil && h.obstacle != nil {
		entry.Obstacle = h.obstacle(s, content)
	}
	return entry, nil
}

// notStrictJSON is the obstacle for a host that skips such a file without a word.
func notStrictJSON(content []byte) string {
	switch {
	case json.Valid(content):
		return ""
	case bytes.HasPrefix(content, []byte(byteOrderMark)):
		return "it ignores a file that starts with a byte order mark"
	}
	return "it ignores a file that has a comment or a trailing comma"
}

// switchedOff is the obstacle of a JSON setting that has the value off.
func switchedOff(content []byte, off bool, path ...string) string {
	text, _, _ := plainText(content) // Installed has read it, so neither call fails
	if doc, err := parseJSON(text); err == nil && doc.find(path) != nil && holds(doc.find(path), off) {
		return fmt.Sprintf("%s is %t", strings.Join(path, "."), off)
	}
	return ""
}

// hookLine returns the command that starts the hook in the host's shell. On
// Windows that is PowerShell, though Codex may use cmd: a quoted path is only a
// string to the first, and its remedy "&" is an error to the second. A quote
// that opens after the drive letter suits both.
func hookLine(s Setup, host string) string {
	path, arguments := s.Program, " hook "+host
	switch {
	case s.OS != "windows":
		return quote.Bash(path) + arguments
	case strings.Index(path, `:\`) == 1 && !strings.ContainsAny(path, "$`%“”„"):
		return path[:2] + `"` + path[2:] + `"` + arguments
	}
	return "& " + quote.PowerShell(path) + arguments
}

// hookProgram undoes hookLine, and reads the plain forms that people write. It
// returns "" for a line that does not start the host's hook.
func hookProgram(line, host string) string {
	word, ok := strings.CutSuffix(line, " hook "+host)
	switch {
	case !ok:
		return ""
	case strings.HasPrefix(word, "& '"):
		word = strings.TrimSuffix(word[len("& '"):], "'")
		for _, mark := range quote.PowerShellQuotes {
			word = strings.ReplaceAll(word, string(mark)+string(mark), string(mark))
		}
		return word
	case strings.HasPrefix(word, "'"):
		return strings.ReplaceAll(strings.TrimSuffix(word[1:], "'"), `'\''`, "'")
	}
	return strings.ReplaceAll(strings.TrimPrefix(word, "& "), `"`, "")
}

// isShellgate tells shellgate's hook from another tool's "hook claude".
func isShellgate(s Setup, program string) bool {
	name := program[strings.LastIndexAny(program, `/\`)+1:]
	return program == s.Program || strings.HasPrefix(strings.ToLower(name), "shellgate")
}
