// Package launchtest lets a test binary stand in for the programs that a launcher starts.
package launchtest

import (
	"os"

	"shellgate/internal/testprog"
	"shellgate/launch"
)

// Serve makes the test binary act as a stand-in or as one of launch's helpers,
// and exit, if it was started as one. Call it first in TestMain.
func Serve() {
	testprog.Serve()
	if launch.IsHelper(os.Args[1:]) {
		code, _ := launch.RunHelper(os.Args[1:], os.Stdin) // the code stands for the error
		os.Exit(code)
	}
}
