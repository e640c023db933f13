package cli

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"shellgate/internal/config"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish,powershell,pwsh" help:"bash, zsh, fish or powershell."`
}

// Each script asks `shellgate complete` with the words before the cursor, and
// falls back to file names, so it never goes out of date.
func (c *completionCmd) Run(a *app) error {
	var script string
	switch c.Shell {
	case "bash":
		script = `_shellgate() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    [[ $word == "${COMP_WORDS[COMP_CWORD]}"* ]] && COMPREPLY+=("$word")
  done < <(shellgate complete "${COMP_WORDS[@]:1:COMP_CWORD-1}")
}
complete -o default -F _shellgate shellgate`
	case "zsh":
		script = `#compdef shellgate
_shellgate() {
  compadd -- ${(f)"$(shellgate complete "${(@)words[2,CURRENT-1]}")"} || _files
}
if [[ $funcstack[1] == _shellgate ]]; then _shellgate; else compdef _shellgate shellgate; fi`
	case "fish":
		script = `complete -c shellgate -a '(shellgate complete (commandline -opc)[2..])'`
	default:
		script = `Register-ArgumentCompleter -Native -CommandName shellgate, shellgate.exe -ScriptBlock {
  param($word, $command, $cursor)
  $before = @($command.CommandElements | Select-Object -Skip 1 |
    Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
  shellgate complete @before | Where-Object { $_.StartsWith($word) }
}`
	}
	a.printf("%s\n", script)
	return nil
}

// completeCommand is the hidden command that prints what may follow its arguments.
const completeCommand = "complete"

func (a *app) complete(words []string) {
	for _, word := range completions(words) {
		a.printf("%s\n", word)
	}
}

func completions(words []string) (choices []string) {
	if len(words) == 0 {
		for _, entry := range visibleCommands() {
			choices = append(choices, entry.name)
		}
		return append(choices, "--help", "--version")
	}
	entry, err := findCommand(words[0])
	if err != nil || slices.Contains(words, "--") {
		return nil
	}
	parser, err := entry.parser()
	if err != nil {
		return nil
	}
	return nodeCompletions(parser.Model.Node, words[1:])
}

func nodeCompletions(node *kong.Node, words []string) (choices []string) {
	for _, child := range node.Children {
		if len(words) > 0 && child.Name == words[0] {
			return nodeCompletions(child, words[1:])
		}
		choices = append(choices, child.Name)
	}
	for _, flag := range node.Flags {
		if len(words) > 0 && words[len(words)-1] == "--"+flag.Name && !flag.IsBool() {
			return valueChoices(flag.Value)
		}
		if !flag.Hidden {
			choices = append(choices, "--"+flag.Name)
		}
	}
	if len(node.Positional) > 0 && len(words) == 0 {
		choices = append(choices, valueChoices(node.Positional[0])...)
	}
	return choices
}

func valueChoices(value *kong.Value) (choices []string) {
	switch {
	case value.Enum != "":
		return enumChoices(value)
	case value.Flag != nil && strings.Contains(value.Flag.PlaceHolder, "|"):
		return strings.Split(value.Flag.PlaceHolder, "|")
	case value.Name == "key":
		for _, entry := range config.Defaults().Entries() {
			choices = append(choices, entry.Key)
		}
	}
	return choices
}
