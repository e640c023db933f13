package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"shellgate/internal/config"
	"shellgate/internal/environ"
	"shellgate/internal/testprog"
)

func describedSystem() *System {
	return &System{Env: environ.New([]string{"HOME=/home/me"}), Home: "/home/me", Temp: "/tmp"}
}

// callsOf returns the arguments of each call of program in a script, joined by |.
func callsOf(ctx context.Context, system *System, program string, script Script) (calls []string, gaps []error) {
	gaps = Walk(ctx, system, script, func(c *Command) {
		if c.Name == program {
			calls = append(calls, Display(strings.Join(c.Args, "|")))
		}
	})
	return calls, gaps
}

func TestArguments(t *testing.T) {
	for _, test := range []struct {
		dialect config.Dialect
		script  string
		want    []string
	}{
		{config.Bash, `x='a b'; p $x "$x" '' a\ b`, []string{"a|b|a b||a b"}},
		{config.Bash, `set -- a 'b c'; p "$@"; shift; p "$*" $#`, []string{"a|b c", "b c|…"}},
		{config.Bash, `f=dir/a.tar.gz; p ${f%.*} ${f%%.*} ${f##*/} ${f/a/b} ${f:4:1} ${u:-d}`, []string{"dir/a.tar|dir/a|a.tar.gz|dir/b.tar.gz|a|d"}},
		{config.Bash, `p a{b,c{d,e}} ~/x "~" $'\101\u4e2d'`, []string{"ab|acd|ace|/home/me/x|~|A中"}},
		{config.Bash, `x=1; f() { local x=2; p $x; }; f; (x=3); x=4 true; p $x`, []string{"2", "1"}},
		{config.Bash, `x=a; c || x=b; p $x $x`, []string{"b|b", "a|a"}},
		{config.Bash, `x=a; c || { x=b; exit; }; p $x`, []string{"a"}},
		{config.Bash, `x=a; while c; do p $x; x=b; done`, []string{"a", "b"}},
		{config.Bash, `p "$(printf '%s-' a b)" "v$(date)"`, []string{"a-b-|v…"}},
		{config.Bash, "p a\r\np b\r\n", []string{"a", "b"}},
		{config.Cmd, `p "a b" "e\\" f^&g 100%% c\"d`, []string{`a b|e\|f&g|100%|c"d`}},
		{config.Cmd, "set X=abcd\np %x:~1,2% %X:b=-% %X:~-1% [%NONE%]", []string{"bc|a-cd|d|[]"}},
		{config.Cmd, `cmd /c "p %%NONE%%"`, []string{"%NONE%"}},
		{config.Cmd, `for %%f in ("d\a.txt") do p %%~nf %%~xf`, []string{"a|.txt"}},
		{config.PowerShell, `$x = 'a b'; p $x "$x!" '$x' a$x "q""q"`, []string{`a b|a b!|$x|aa b|q"q`}},
		{config.PowerShell, `p "a"b a"b" a,b ('{0}-{1}' -f 1, 2) (@('x', 'y') -join '+')`, []string{"a|b|ab|a,b|1-2|x+y"}},
		{config.PowerShell, `$x = 1; function f($x, $y = 3) { p $x $y }; f 2; p $x`, []string{"2|3", "1"}},
	} {
		got, gaps := callsOf(t.Context(), describedSystem(), "p", Script{Dialect: test.dialect, Text: test.script, Dir: "/work"})
		if !slices.Equal(got, test.want) || len(gaps) > 0 {
			t.Errorf("%s: %s\ngot %q, gaps %v\nwant %q", test.dialect, test.script, got, gaps, test.want)
		}
	}
}

func thisSystem(dir string) (system *System, resolved string) {
	system = describedSystem()
	system.Windows = runtime.GOOS == "windows"
	return system, system.Resolve(config.Bash, Unknown, dir)
}

func TestScriptFilesAsEditorsSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("p 中\r\n")
	if err != nil {
		t.Fatal(err)
	}
	system, dir := thisSystem(t.TempDir())
	for name, content := range map[string]string{
		"bom.sh": "\uFEFF#!/bin/sh\r\np 中\r\n", "plain": "p 中\n", "UPPER.CMD": "\uFEFFp 中\r\n", "wide.ps1": utf16,
		"gbk.sh": "# \xd6\xd0\np 中\n", "again.sh": "./again.sh\np 中\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		got, gaps := callsOf(t.Context(), system, "p", Script{Dialect: config.Bash, Text: "./" + name, Dir: dir})
		if !slices.Equal(slices.Compact(got), []string{"中"}) || len(gaps) > 0 {
			t.Errorf("%s: got %q, gaps %v", name, got, gaps)
		}
	}
}

func TestFunctionsOfAFileAreNotFollowedAlongEveryPath(t *testing.T) {
	const levels = 30
	var text strings.Builder
	for i := range levels {
		fmt.Fprintf(&text, "f%d() { f%[2]d; f%[2]d; f%[2]d; }\n", i, i+1)
	}
	fmt.Fprintf(&text, "f%d() { p deepest; }\nlast() { p $1; }\nmain() { f0; last a; last b; }\nmain\n", levels)
	script := Script{Dialect: config.Bash, Text: text.String(), Dir: "/work"}
	if _, gaps := callsOf(t.Context(), describedSystem(), "p", script); !errors.Is(errors.Join(gaps...), ErrTooBusy) {
		t.Errorf("as a command: gaps %v, want the limit", gaps)
	}
	script.Path = "/work/large.sh"
	calls, gaps := callsOf(t.Context(), describedSystem(), "p", script)
	if calls = slices.Compact(calls); !slices.Equal(calls, []string{"deepest", "a", "b"}) || len(gaps) > 0 {
		t.Errorf("as a file: calls %q, gaps %v", calls, gaps)
	}
}

// nestings gives, for each way to nest, a script that calls p at a given depth.
var nestings = []struct {
	dialect     config.Dialect
	open, close string
}{
	{config.Bash, "echo $(", ")"},
	{config.Bash, `echo "$(`, `)"`},
	{config.Bash, "( ", " )"},
	{config.Bash, "{ ", "; }"},
	{config.Bash, "if a; then ", "; fi"},
	{config.Bash, "eval ", ""},
	{config.Bash, "env ", ""},
	{config.Cmd, "(", ")"},
	{config.Cmd, "if a==a ", ""},
	{config.Cmd, "call ", ""},
	{config.PowerShell, "(", ")"},
	{config.PowerShell, `"$(`, `)"`},
	{config.PowerShell, "& {", "}"},
	{config.PowerShell, "if (1) {", "}"},
	{config.PowerShell, "$a = ", ""},
}

func TestDepthLimit(t *testing.T) {
	for _, n := range nestings {
		for _, depth := range []int{MaxDepth, MaxDepth + 1, 100_000} {
			if n.open == "eval " || n.open == "env " || n.open == "call " {
				depth = min(depth, 2*MaxDepth) // a longer chain spends the budget first
			}
			text := strings.Repeat(n.open, depth) + "p" + strings.Repeat(n.close, depth)
			calls, gaps := callsOf(t.Context(), describedSystem(), "p", Script{Dialect: n.dialect, Text: text, Dir: "/work"})
			err := errors.Join(gaps...)
			if depth <= MaxDepth && (err != nil || len(calls) != 1) || depth > MaxDepth && !errors.Is(err, ErrTooDeep) {
				t.Errorf("%s: %d levels of %q: %d calls, gaps %v", n.dialect, depth, n.open, len(calls), err)
			}
		}
	}
}

func TestLengthIsNotDepth(t *testing.T) {
	const length = 20_000
	for _, dialect := range config.Dialects() {
		for _, operator := range []string{" && ", " || ", " | ", "\n"} {
			text := strings.Repeat("p"+operator, length) + "p"
			calls, gaps := callsOf(t.Context(), describedSystem(), "p", Script{Dialect: dialect, Text: text, Dir: "/work"})
			if len(calls) != length+1 || len(gaps) > 0 {
				t.Errorf("%s joined by %q: %d calls, gaps %v", dialect, operator, len(calls), gaps)
			}
		}
	}
}

func TestOtherLimits(t *testing.T) {
	for _, test := range []struct {
		dialect config.Dialect
		script  string
		want    error
	}{
		{config.Bash, strings.Repeat("#", MaxBytes+1), ErrTooLarge},
		{config.Bash, "echo $((" + strings.Repeat("(", 1<<20), ErrTooDeep},
		{config.Bash, "echo " + strings.Repeat("{a,b}", 60), ErrTooBusy},
		{config.Bash, strings.Repeat("for i in a b c; do ", 40) + "p" + strings.Repeat("; done", 40), ErrTooBusy},
		{config.Cmd, "set A=x\n" + strings.Repeat("set A=%A%%A%\n", 60), ErrTooBusy},
		{config.PowerShell, "$a = 'x'\n" + strings.Repeat("$a = \"$a$a\"\n", 60), ErrTooBusy},
		{config.PowerShell, "$a" + strings.Repeat(".b", 1<<20), ErrTooDeep},
		{config.PowerShell, strings.Repeat("[a]", 1<<20), ErrTooDeep},
	} {
		_, gaps := callsOf(t.Context(), describedSystem(), "p", Script{Dialect: test.dialect, Text: test.script, Dir: "/work"})
		if !errors.Is(errors.Join(gaps...), test.want) {
			t.Errorf("%s: %.40s: gaps %v, want %v", test.dialect, test.script, gaps, test.want)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, gaps := callsOf(ctx, describedSystem(), "p", Script{Dialect: config.Bash, Text: strings.Repeat("p\n", 10_000), Dir: "/work"})
	if !errors.Is(errors.Join(gaps...), context.Canceled) {
		t.Errorf("gaps %v, want the context's error", gaps)
	}
}

func TestKernelFileIsNotRead(t *testing.T) {
	if text, err := ReadText(testprog.KernelFile(t), headSize); err != nil || text != "" {
		t.Errorf("got %q, %v", text, err)
	}
}
