package cli

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// A command is a kong struct that has been given its arguments.
type command interface{ Run(*app) error }

// A checkedCommand has rules for its arguments that tags cannot express.
type checkedCommand interface{ checkArguments() error }

// A forwardingCommand ends in another program's arguments. xargs may give it
// tens of thousands, on which kong's time is quadratic, so kong gets only the first.
type forwardingCommand interface{ forward(more []string) }

// splitForwarded returns the arguments for kong, and those that go past it.
func (e commandEntry) splitForwarded(args []string) (parsed, more []string) {
	const mostParsed = 64
	if len(args) > mostParsed && reflect.PointerTo(e.grammar).Implements(reflect.TypeFor[forwardingCommand]()) {
		return args[:mostParsed], args[mostParsed:]
	}
	return args, nil
}

func wantsHelp(call *kong.Context) bool {
	return call.Error == nil && slices.ContainsFunc(call.Path, func(step *kong.Path) bool { return step.Flag == call.Model.HelpFlag })
}

// bind fills the called command's struct. It stands in for kong's Parse, Validate
// and Run, which find methods by name: linking any of them keeps every unused
// method of every package, a tenth of the binary.
func bind(call *kong.Context) (command, error) {
	if call.Error != nil {
		return nil, call.Error
	}
	if err := call.Reset(); err != nil {
		return nil, err
	}
	if _, err := call.Apply(); err != nil {
		return nil, err
	}
	node := call.Model.Node
	if selected := call.Selected(); selected != nil {
		node = selected
	}
	called, ok := node.Target.Addr().Interface().(command)
	if !ok {
		var names []string
		for _, child := range node.Children {
			names = append(names, child.Name)
		}
		return nil, fmt.Errorf("expected one of %s", strings.Join(names, ", "))
	}
	if err := checkTags(call, node); err != nil {
		return nil, err
	}
	if checked, ok := called.(checkedCommand); ok {
		return called, checked.checkArguments()
	}
	return called, nil
}

// checkTags enforces required, enum and xor.
func checkTags(call *kong.Context, node *kong.Node) error {
	for _, value := range node.Values() {
		switch {
		case value.Required && !value.Set:
			return fmt.Errorf("%s is missing", value.ShortSummary())
		case value.Enum != "" && !value.EnumMap()[value.Target.String()]:
			return fmt.Errorf("%s is %q, which is not one of %s", value.ShortSummary(), value.Target, strings.Join(enumChoices(value), ", "))
		}
	}
	chosen := map[string]*kong.Flag{}
	for _, step := range call.Path {
		if step.Flag == nil {
			continue
		}
		for _, group := range step.Flag.Xor {
			if other := chosen[group]; other != nil && other != step.Flag {
				return fmt.Errorf("--%s and --%s exclude each other; give only one", other.Name, step.Flag.Name)
			}
			chosen[group] = step.Flag
		}
	}
	return nil
}

// enumChoices leaves out the empty choice, which stands for a flag that was not given.
func enumChoices(value *kong.Value) []string {
	return slices.DeleteFunc(value.EnumSlice(), func(choice string) bool { return choice == "" })
}
