package shell

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"shellgate/internal/config"
	"shellgate/internal/regularfile"
	"shellgate/internal/wordlist"
)

// headSize is how much of a file is read to tell whether it is a script.
const headSize = 256

// FileDialect returns the dialect of a script file, from its name or its #! line.
func FileDialect(name, text string) (config.Dialect, bool) {
	switch strings.ToLower(path.Ext(name)) {
	case ".cmd", ".bat":
		return config.Cmd, true
	case ".ps1", ".psm1":
		return config.PowerShell, true
	}
	text = strings.TrimPrefix(text[:min(len(text), headSize)], "\uFEFF")
	line, _, _ := strings.Cut(text, "\n")
	if interpreter, ok := strings.CutPrefix(line, "#!"); ok {
		for word := range strings.FieldsSeq(interpreter) {
			if dialect, ok := shellDialect(path.Base(word)); ok {
				return dialect, true
			}
		}
		return "", false
	}
	return config.Bash, wordlist.Has(".sh .bash .zsh .ksh .dash .ash", strings.ToLower(path.Ext(name)))
}

// ReadText returns up to limit bytes of a regular file, as UTF-8. Anything
// else, such as a missing file or a pipe, is [os.ErrNotExist].
func ReadText(name string, limit int) (string, error) {
	if !Local(name) {
		return "", os.ErrNotExist
	}
	file, err := regularfile.Open(name)
	if errors.As(err, new(regularfile.NotFoundError)) {
		return "", os.ErrNotExist
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), int64(limit)))
	return string(text), err
}

// content returns the text of a file that is about to be run. A missing file
// is empty: it fails, or a program that cannot be seen into has made it.
func (w *walker) content(file string) string {
	if text, ok := w.written[file]; ok {
		return text
	}
	if text, ok := w.fromDisk[file]; ok {
		return text
	}
	if !Known(path.Base(file)) {
		return Unknown
	}
	text, err := ReadText(file, MaxBytes-w.loaded+1)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		w.gap(fmt.Errorf("a script file cannot be read: %w", err))
	}
	if w.loaded += len(text); w.loaded > MaxBytes {
		w.stop(ErrTooLarge)
	}
	w.budget += budgetPerByte * len(text)
	w.fromDisk[file] = text
	return text
}

// evaluate follows script text that the script computed.
func (w *walker) evaluate(dialect config.Dialect, text string) {
	const reparseCost = 6 // so that layers of eval over a long text are soon given up
	w.spend(reparseCost * len(text))
	text = strings.ReplaceAll(text, setUpCode, "true")
	if w.file != "" {
		// As with a computed command, a script file is excused if this does not parse.
		defer func(gaps []error) { w.gaps = gaps }(w.gaps)
	}
	w.interpret(dialect, text)
}

// scriptFile follows a script file in the present shell.
func (w *walker) scriptFile(dialect config.Dialect, name string) {
	if name == "/dev/stdin" || name == "-" {
		w.scriptOnInput(dialect)
		return
	}
	file := w.resolve(name)
	text := w.content(file)
	if w.running[file] >= maxRecursion {
		return
	}
	w.running[file]++
	w.preserving([]string{fileKey}, func() {
		w.set(fileKey, file)
		w.fileText(dialect, file, text)
	})
	w.running[file]--
}

// fileText follows the text of a file. One that the script wrote itself is computed text like any other.
func (w *walker) fileText(dialect config.Dialect, file, text string) {
	if _, own := w.written[file]; own || file == "" || !Known(file) {
		w.evaluate(dialect, text)
		return
	}
	outer := w.frame
	w.frame = frame{dialect: dialect, file: file}
	w.interpret(dialect, text)
	w.frame = outer
}

// fileKey holds the path of the script file in progress.
const fileKey = " file"

func (w *walker) scriptOnInput(dialect config.Dialect) {
	file, text := w.stdin.file, w.inputText()
	w.withInput(input{}, func() { w.fileText(dialect, file, text) })
}

// runScript follows a script file in a shell of its own.
func (w *walker) runScript(dialect config.Dialect, name string, args []string) {
	w.childShell(func() {
		w.setArguments(name, args)
		w.scriptFile(dialect, name)
	})
}

// runIfScript follows a program if it is a script that is named by its path.
// Programs on PATH are not looked into.
func (w *walker) runIfScript(program string, args []string) bool {
	hasDir := strings.ContainsAny(program, `/\`)
	if !hasDir && w.dialect != config.Cmd || !Known(program) {
		return false
	}
	extensions := []string{""}
	if w.dialect != config.Bash && path.Ext(path.Base(program)) == "" {
		extensions = []string{".cmd", ".bat", ".ps1", ""}
	}
	for _, extension := range extensions {
		name := program + extension
		dialect, ok := w.dialectOfFile(w.resolve(name))
		switch {
		case !ok || !hasDir && dialect != config.Cmd:
			continue
		case dialect == config.Cmd && w.dialect == config.Cmd: // a batch file shares its caller's variables
			w.preserving([]string{scriptKey, argumentsKey}, func() {
				w.setArguments(name, args)
				w.scriptFile(dialect, name)
			})
		default:
			w.runScript(dialect, name, args)
		}
		return true
	}
	return false
}

func (w *walker) dialectOfFile(file string) (config.Dialect, bool) {
	head, own := w.written[file]
	if !own {
		var err error
		if head, err = ReadText(file, headSize); err != nil {
			return "", false // if it cannot be read, no shell can run it
		}
	}
	if dialect, ok := FileDialect(file, head); ok {
		return dialect, true
	}
	// bash runs any text file that has no #! line itself.
	head = head[:min(len(head), headSize)]
	isText := Known(head) && !strings.HasPrefix(head, "#!") && !strings.Contains(head, "\x00")
	return config.Bash, isText && w.dialect == config.Bash && path.Ext(file) == ""
}
