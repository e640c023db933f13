package shell

import "strings"

// An input is a command's standard input: text, or a file not read yet.
type input struct{ text, file string }

func (w *walker) print(text string) {
	if w.capturing && w.spend(len(text)) {
		w.output = append(w.output, text...)
	}
}

// capture returns what run prints.
func (w *walker) capture(run func()) string {
	start, was := len(w.output), w.capturing
	w.capturing = true
	run()
	text := string(w.output[start:])
	w.output, w.capturing = w.output[:start], was
	return text
}

func (w *walker) withInput(in input, run func()) {
	outer := w.stdin
	w.stdin = in
	run()
	w.stdin = outer
}

// pipe runs the stages of a pipeline, each with the output of the one before.
func (w *walker) pipe(stages int, run func(stage int)) {
	outer := w.stdin
	for stage := range stages - 1 {
		w.stdin = input{text: w.capture(func() { run(stage) })}
	}
	run(stages - 1)
	w.stdin = outer
}

// inputText returns standard input, as far as the script itself supplies it.
func (w *walker) inputText() string {
	if w.stdin.file != "" {
		return w.content(w.stdin.file)
	}
	w.spend(len(w.stdin.text))
	return w.stdin.text
}

// A redirection connects a command to a file.
type redirection struct {
	path    string
	op      Op
	stream  bool // it is standard input or standard output
	appends bool
}

// redirected reports the redirections and calls run under them.
func (w *walker) redirected(redirections []redirection, run func()) {
	in := w.stdin
	var out redirection
	for _, r := range redirections {
		w.report(&Command{Files: []FileUse{{Path: r.path, Op: r.op}}})
		switch {
		case r.stream && r.op == Read:
			in = input{file: r.path}
		case r.stream:
			out = r
		}
	}
	if out.path == "" {
		w.withInput(in, run)
		return
	}
	w.store(out.path, w.capture(func() { w.withInput(in, run) }), out.appends)
}

// store remembers what the script wrote to a file, in case it then runs it.
func (w *walker) store(file, text string, appends bool) {
	before, own := w.written[file]
	_, isScript := FileDialect(file, "")
	switch {
	case strings.HasPrefix(file, "/dev/"):
	case appends && !own && isScript:
		w.written[file] = w.content(file) + text
	case appends:
		w.written[file] = extensible(before) + text
	default:
		w.written[file] = text
	}
}

// extensible gives up a long value that is being appended to, since each append copies it.
func extensible(value string) string {
	const maxExtended = 4 << 10
	if len(value) > maxExtended {
		return Unknown
	}
	return value
}
