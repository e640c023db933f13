package shell

import (
	"cmp"
	"slices"
	"strings"

	"shellgate/internal/config"
	"shellgate/internal/quote"
	"shellgate/internal/wordlist"
)

// A wrapper is a program that runs the command in its arguments.
type wrapper struct {
	valued string // its options that take a value
	skip   int    // the operands before the command
	dir    string // the options that name a working directory
	script string // the options whose value is a script
	sets   bool   // an unknown word before the command is taken for variables, as in env $(cat .env)
	inert  string // the options with which it runs nothing
}

func wrapperNamed(name string) (wrapper, bool) {
	switch name {
	case "nohup", "setsid", "winpty", "unbuffer", "busybox", "shx", "caffeinate", "chronic", "cross-env", "gsudo", "proxychains", "proxychains4":
		return wrapper{}, true
	case "sshpass":
		return wrapper{valued: "p f d"}, true
	case "nix-shell":
		return wrapper{valued: "p run command", script: "run command"}, true
	case "env":
		return wrapper{valued: "u unset C chdir S split-string a argv0", dir: "C chdir", sets: true}, true
	case "sudo", "doas":
		return wrapper{valued: "u user g group h host p prompt C close-from D chdir R chroot T r role t type U", dir: "D chdir", inert: "l list"}, true
	case "timeout", "gtimeout":
		return wrapper{valued: "s signal k kill-after", skip: 1}, true
	case "nice", "ionice":
		return wrapper{valued: "n adjustment c class classdata"}, true
	case "stdbuf":
		return wrapper{valued: "i o e input output error"}, true
	case "time":
		return wrapper{valued: "f format o output"}, true
	case "exec":
		return wrapper{valued: "a"}, true
	case "strace", "ltrace":
		return wrapper{valued: "o e p s u E P a I b"}, true
	case "taskset", "chrt":
		return wrapper{skip: 1}, true
	case "flock":
		return wrapper{valued: "w timeout E conflict-exit-code c command", skip: 1, script: "c command"}, true
	case "xvfb-run":
		return wrapper{valued: "s n f e server-args server-num"}, true
	case "npx", "bunx", "pnpx":
		return wrapper{valued: "p package c call", script: "c call"}, true
	}
	return wrapper{}, false
}

// unwrap follows a program if its job is to run another.
func (w *walker) unwrap(name string, args []string) bool {
	if wrap, ok := wrapperNamed(name); ok {
		w.runWrapped(wrap, args)
		return true
	}
	verb, rest := shiftWord(args)
	switch name {
	case "xargs":
		w.xargs(args)
	case "parallel":
		w.parallel(args)
	case "find":
		w.findFiles(args)
	case "watch":
		w.runText(config.Bash, strings.Join(leadingOptions(args, "n interval").operands, " "))
	case "fd", "fdfind":
		w.fd(args)
	case "forfiles":
		w.forFiles(args)
	case "hyperfine", "concurrently":
		for _, script := range allOptions(args, "w warmup r runs n names").operands {
			w.runText(config.Bash, script)
		}
	case "tmux":
		if !wordlist.Has("new new-session new-window split-window", verb) {
			return false
		}
		w.runText(config.Bash, strings.Join(leadingOptions(rest, "s n t c x y").operands, " "))
	case "mise", "dotenv", "op", "doppler", "aws-vault", "devbox", "nix":
		start := slices.IndexFunc(args, func(arg string) bool { return arg == "--" || name == "nix" && wordlist.Has("-c --command", arg) })
		if start < 0 {
			return false
		}
		w.runInner(args[start+1:])
	case "ssh-agent":
		argv := leadingOptions(args, "a t").operands
		w.runInner(argv)
		return len(argv) > 0
	case "direnv":
		if verb != "exec" {
			return false
		}
		w.runWrapped(wrapper{skip: 1}, rest)
	case "su", "runuser", "script":
		w.runText(config.Bash, allOptions(args, "c command").value("c command"))
	case "wsl":
		w.wsl(leadingOptions(args, "d distribution u user cd"))
	case "uv", "poetry", "pipenv", "pdm", "conda", "mamba", "micromamba", "bundle", "npm", "pnpm", "yarn":
		if wordlist.Has("rimraf shx", verb) {
			rest = args
		} else if !wordlist.Has("exec dlx", verb) && (verb != "run" || wordlist.Has("npm pnpm yarn", name)) {
			return false
		}
		w.runWrapped(wrapper{valued: "n name p prefix python with project package"}, rest)
	case "shellgate":
		w.shellgate(args)
		return false
	default:
		return false
	}
	return true
}

func (w *walker) runWrapped(wrap wrapper, args []string) {
	p := leadingOptions(args, wrap.valued)
	argv := p.operands[min(wrap.skip, len(p.operands)):]
	if wrap.skip > 0 {
		after := leadingOptions(argv, wrap.valued)
		p.options, argv = append(p.options, after.options...), after.operands
	}
	if p.has(wrap.inert) {
		return
	}
	w.inDir(p.value(wrap.dir), func() {
		if len(argv) > 0 && argv[0] == "-" {
			argv = argv[1:]
		}
		if wrap.sets && len(argv) > 1 && argv[0] == Unknown {
			argv = argv[1:]
		}
		for ; len(argv) > 0 && strings.Contains(argv[0], "="); argv = argv[1:] {
			w.exportEntry(argv[0])
		}
		switch {
		case p.has(wrap.script):
			w.runText(config.Bash, p.value(wrap.script))
		case p.value("S split-string") != "":
			w.runText(config.Bash, p.value("S split-string")+" "+quote.Bash(argv...))
		default:
			w.runInner(argv)
		}
	})
}

func (w *walker) wsl(p parsed) {
	w.inDir(p.value("cd"), func() {
		if p.has("e exec") {
			w.runText(config.Bash, quote.Bash(p.operands...))
		} else {
			w.runText(config.Bash, windowsLine(p.operands, true))
		}
	})
}

// shellgate follows what shellgate itself is told to run.
func (w *walker) shellgate(args []string) {
	verb, rest := shiftWord(args)
	switch {
	case leadingOptions(args, "o O").has("c"):
		w.startBash(args)
	case verb == "watch":
		w.runInner(allOptions(rest, "url interval timeout stalls grace").operands)
	case verb == "run":
		w.shellgateRun(rest)
	}
}

func (w *walker) shellgateRun(args []string) {
	p := allOptions(args, "shell cwd timeout env encoding file")
	dialect, _ := shellDialect(cmp.Or(strings.ToLower(p.value("shell")), "bash"))
	w.inDir(p.value("cwd"), func() {
		for _, entry := range p.values("env") {
			w.exportEntry(entry)
		}
		if p.has("file") {
			w.runScript(dialect, p.value("file"), nil)
		} else {
			w.runText(dialect, strings.Join(p.operands, " "))
		}
	})
}

func (w *walker) xargs(args []string) {
	p := leadingOptions(args, "a arg-file d delimiter E I L n max-args P max-procs s max-chars J")
	text := w.inputText()
	if p.has("a arg-file") {
		text = Unknown
	}
	placeholder := p.value("I J replace")
	if placeholder == "" && p.has("i replace") {
		placeholder = "{}"
	}
	items := strings.Fields(text)
	if placeholder != "" || p.has("0 null") {
		items = splitLines(text)
	}
	if len(p.operands) == 0 {
		w.print(strings.Join(items, " ") + "\n")
		return
	}
	w.withInput(input{}, func() {
		if placeholder != "" || p.value("n max-args") == "1" {
			w.runForEach(p.operands, placeholder, items)
		} else {
			w.runInner(slices.Concat(p.operands, items))
		}
	})
}

// runForEach runs a command for each item, which replaces the placeholder or else is appended.
func (w *walker) runForEach(template []string, placeholder string, items []string) {
	if len(items) == 0 || len(items) > maxUnrolled {
		items = []string{Unknown}
	}
	for _, item := range items {
		argv := slices.Clone(template)
		for i, word := range argv {
			if placeholder != "" && w.spend(len(word)+strings.Count(word, placeholder)*len(item)) {
				argv[i] = strings.ReplaceAll(word, placeholder, item)
			}
		}
		if placeholder == "" {
			argv = append(argv, item)
		}
		w.runInner(argv)
	}
}

func (w *walker) parallel(args []string) {
	command := leadingOptions(args, "j jobs P n N I").operands
	items := splitLines(w.inputText())
	if i := slices.Index(command, ":::"); i >= 0 {
		command, items = command[:i], command[i+1:]
	}
	script := strings.Join(command, " ")
	if !strings.Contains(script, "{}") {
		script += " {}"
	}
	w.withInput(input{}, func() { w.runForEach([]string{"sh", "-c", script}, "{}", items) })
}

func splitLines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' || r == 0 })
}
