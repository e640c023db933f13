// Package testprog gives tests the programs that they run: stand-in children
// that work wherever the test binary does, optional tools, and a clean
// environment for both.
package testprog

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

const standInFlag = "--testprog"

// Serve makes the test binary act as a stand-in, and exit, if it was started as
// one. Call it first in TestMain.
func Serve() {
	if len(os.Args) > 1 && os.Args[1] == standInFlag {
		os.Exit(Run(os.Args[2:]))
	}
	if strings.HasSuffix(filepath.Base(filepath.Dir(os.Args[0])), argvFolder) {
		os.Exit(Run(append([]string{"argv"}, os.Args[1:]...)))
	}
}

// Argv returns the command line of a stand-in: see Run.
func Argv(t testing.TB, args ...string) []string {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return append([]string{self, standInFlag}, args...)
}

// Bash is Argv as text for bash.
func Bash(t testing.TB, args ...string) string {
	t.Helper()
	words := Argv(t, args...)
	words[0] = filepath.ToSlash(words[0])
	return "'" + strings.Join(words, "' '") + "'"
}

const argvFolder = "argv-printers"

// ArgvPrinters returns a folder of programs with these names, each of which prints its arguments.
func ArgvPrinters(t testing.TB, names ...string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), argvFolder)
	image, err := os.ReadFile(Argv(t)[0])
	if err == nil {
		err = os.Mkdir(dir, 0o700)
	}
	for _, name := range names {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), image, 0o700)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Run is the stand-in's main function.
//
//	argv ARG...    prints each argument on a line
//	env NAME...    prints NAME=VALUE for each entry of those names, in any letter case
//	cat            copies standard input
//	hex HEX        writes those bytes
//	flood BYTES    writes that many bytes of text; -1: without end
//	exit CODE [S]  writes S to standard error, and exits
//	pwd            prints the working directory
//	sleep FILE     writes its process id to FILE, then sleeps for two minutes
//	tick FILE      like sleep, but prints a line every 20 ms, and exits if it cannot
//	spawn ARG...   starts a stand-in that inherits its outputs, and exits
//	exec ARGV...   runs a program on its own outputs, as a sandbox's runner does
func Run(args []string) int {
	if err := run(args[0], args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "testprog:", err)
		return 99
	}
	return 0
}

func run(name string, args []string) error {
	switch name {
	case "argv":
		for _, arg := range args {
			fmt.Println(arg)
		}
	case "env":
		for _, name := range args {
			for _, entry := range os.Environ() {
				if strings.HasPrefix(strings.ToUpper(entry), strings.ToUpper(name)+"=") {
					fmt.Println(entry)
				}
			}
		}
	case "cat":
		_, err := io.Copy(os.Stdout, os.Stdin)
		return err
	case "hex":
		_, err := io.Copy(os.Stdout, hex.NewDecoder(strings.NewReader(args[0])))
		return err
	case "flood":
		return flood(args[0])
	case "exit":
		code, err := strconv.ParseInt(args[0], 0, 64)
		if err != nil {
			return err
		}
		fmt.Fprint(os.Stderr, strings.Join(args[1:], " "))
		os.Exit(int(code))
	case "pwd":
		dir, err := os.Getwd()
		fmt.Println(dir)
		return err
	case "sleep", "tick":
		return linger(args[0], name == "tick")
	case "spawn":
		child := exec.Command(os.Args[0], append(os.Args[1:len(os.Args)-len(args)-1:len(os.Args)-len(args)-1], args...)...)
		child.Stdout, child.Stderr = os.Stdout, os.Stderr
		return child.Start()
	case "exec":
		child := exec.Command(args[0], args[1:]...)
		child.Stdout, child.Stderr = os.Stdout, os.Stderr
		return child.Run()
	default:
		return fmt.Errorf("no stand-in is called %q", name)
	}
	return nil
}

func flood(count string) error {
	left, err := strconv.ParseInt(count, 10, 64)
	block := bytes.Repeat([]byte("0123456789abcde\n"), 8<<10)
	for endless := left < 0; err == nil && (endless || left > 0); left -= int64(len(block)) {
		if !endless {
			block = block[:min(left, int64(len(block)))]
		}
		_, err = os.Stdout.Write(block)
	}
	return err
}

func linger(pidFile string, ticks bool) error {
	if err := os.WriteFile(pidFile, fmt.Appendln(nil, os.Getpid()), 0o600); err != nil {
		return err
	}
	for start := time.Now(); time.Since(start) < 2*time.Minute; time.Sleep(20 * time.Millisecond) {
		if ticks {
			if _, err := fmt.Println(strings.Repeat("tick ", 4000)); err != nil {
				return err
			}
		}
	}
	return nil
}
