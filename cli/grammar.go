package cli

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"shellgate/internal/config"
)

// A commandEntry describes a command without building its grammar: building
// them all would cost each call 2 ms.
type commandEntry struct {
	name      string
	summary   string // empty for a hidden command
	example   string // the arguments
	onFailure exitCode
	grammar   reflect.Type // a kong struct; it, or each of its subcommands, is a command
}

func commands() []commandEntry {
	return []commandEntry{
		{"run", "Run a script in bash, cmd or PowerShell", `--timeout 30s --json 'ls | wc -l'`, exitNotRun, reflect.TypeFor[runCmd]()},
		{"discover", "Show which shell each dialect gets, and its PATH", "--all", exitNoVerdict, reflect.TypeFor[discoverCmd]()},
		{"git", "Run git so that the repository cannot start programs", "-- status --short", exitNotRun, reflect.TypeFor[gitCmd]()},
		{"audit", "Show what a repository's own state would make git do", "--recursive ~/src", exitNoVerdict, reflect.TypeFor[auditCmd]()},
		{"trust", "Approve a repository's present findings", "~/src/app", exitNoVerdict, reflect.TypeFor[trustCmd]()},
		{"guard", "Judge a script without running it", `'git push --force'`, exitNoVerdict, reflect.TypeFor[guardCmd]()},
		{"approve", "Let one exact call through, once", "3f9a1c07", exitNoVerdict, reflect.TypeFor[approveCmd]()},
		{"hook", "Answer a host's pre-tool hook with the guard's verdict", "claude < payload.json", exitNoVerdict, reflect.TypeFor[hookCmd]()},
		{"serve", "Serve the launcher, the guard and git over MCP", "--workspace ~/src/app", exitNoVerdict, reflect.TypeFor[serveCmd]()},
		{"install", "Wire shellgate into a host", "claude --dry-run", exitNoVerdict, reflect.TypeFor[installCmd]()},
		{"uninstall", "Remove what install added to a host", "claude", exitNoVerdict, reflect.TypeFor[uninstallCmd]()},
		{"doctor", "Check this machine, and say how to mend it", "--fix nul-files", exitNoVerdict, reflect.TypeFor[doctorCmd]()},
		{"verify", "Prove each protection with a control group", "--junit verify.xml", exitNoVerdict, reflect.TypeFor[verifyCmd]()},
		{"config", "Show and change the settings", "set run.timeout 5m", exitNoVerdict, reflect.TypeFor[configCmd]()},
		{"log", "Show the log of calls", "--follow", exitNoVerdict, reflect.TypeFor[logCmd]()},
		{"watch", "Start a host, and notice when it stalls", "--url http://127.0.0.1:3080/ -- dsh --profile web", exitNoVerdict, reflect.TypeFor[watchCmd]()},
		{"completion", "Print a shell's completion script", "bash > ~/.local/share/bash-completion/completions/shellgate", exitNoVerdict, reflect.TypeFor[completionCmd]()},
		{"verify-helper", "", "", exitNoVerdict, reflect.TypeFor[verifyHelperCmd]()},
	}
}

func visibleCommands() []commandEntry {
	return slices.DeleteFunc(commands(), func(entry commandEntry) bool { return entry.summary == "" })
}

func findCommand(name string) (commandEntry, error) {
	for _, entry := range commands() {
		if entry.name == name {
			return entry, nil
		}
	}
	var names []string
	for _, entry := range visibleCommands() {
		names = append(names, entry.name)
	}
	return commandEntry{}, fmt.Errorf("unknown command %q; did you mean %s? `shellgate --help` lists them all", name, config.Nearest(name, names))
}

func (e commandEntry) parser(options ...kong.Option) (*kong.Kong, error) {
	return kong.New(reflect.New(e.grammar).Interface(), append(options,
		kong.Name("shellgate "+e.name),
		kong.Description(e.summary+"."),
		kong.TypeMapper(reflect.TypeFor[string](), kong.MapperFunc(decodeVerbatim)),
	)...)
}

// trace matches arguments to the grammar. What is wrong with them is in the result's Error.
func (e commandEntry) trace(args []string, options ...kong.Option) (*kong.Context, error) {
	parser, err := e.parser(options...)
	if err != nil {
		return nil, err
	}
	return kong.Trace(parser, args)
}

// decodeVerbatim takes an argument as it is. kong's own way, through JSON, would replace bytes that are not UTF-8.
func decodeVerbatim(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	if err == nil {
		target.SetString(fmt.Sprint(token.Value))
	}
	return err
}

func (a *app) runCommand(entry commandEntry, args []string) error {
	args, more := entry.splitForwarded(args)
	call, err := entry.trace(args, kong.Writers(a.stdout, a.stderr))
	if err != nil {
		return err
	}
	if wantsHelp(call) {
		if err := call.PrintUsage(false); err != nil {
			return err
		}
		a.printf("\nExample:\n  shellgate %s %s\n", entry.name, entry.example)
		return nil
	}
	called, err := bind(call)
	if err != nil {
		return fmt.Errorf("%w\n  for example: shellgate %s %s\n  more in: shellgate %[2]s --help", err, entry.name, entry.example)
	}
	if forwarding, ok := called.(forwardingCommand); ok {
		forwarding.forward(more)
	}
	return called.Run(a)
}

func overview() string {
	var text strings.Builder
	text.WriteString("Usage: shellgate COMMAND [FLAGS]\n       shellgate -c SCRIPT [NAME [ARG...]]   (in place of bash -c)\n\n" +
		"Runs commands for AI coding agents: in the right shell, exactly, and safely.\n\nCommands:\n")
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, entry := range visibleCommands() {
		fmt.Fprintf(table, "  %s\t%s\n", entry.name, entry.summary)
	}
	_ = table.Flush() // into memory
	return fmt.Sprintf("%s\nExample:\n  shellgate run 'echo hello'\n\n`shellgate COMMAND --help` gives a command's flags, and `shellgate --version` the version.\n", &text)
}
