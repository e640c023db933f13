// Command shellgate runs commands for AI coding agents: in the right shell,
// exactly, and without letting a repository start programs through git.
package main

import (
	"os"

	"shellgate/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Environ(), cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
