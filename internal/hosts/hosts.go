// Package hosts knows the programs that run agents: the format of each one's
// pre-tool hook, and how shellgate is written into its settings. It judges
// nothing and starts nothing.
package hosts

import (
	"fmt"

	"shellgate/internal/config"
	"shellgate/internal/environ"
)

// A Host is one program that runs agents.
type Host struct {
	Name  string // as typed after install and hook
	Title string // as its makers spell it
	// Activation tells the user what makes the host pick up an installation.
	Activation string
	// ProjectVariable gives a hook the root of the project, if the host has such a variable.
	ProjectVariable string

	// read fills in what the named tool would do. It leaves the call empty for
	// a tool that neither runs a script nor opens a file.
	read func(call *Call, input *fields, goos string)
	// canAsk reports whether the host would show a question to the user. It is
	// nil for a host that cannot be relied on to.
	canAsk func(payload) bool
	// answer builds the hook's output for "ask" or "deny".
	answer func(decision, reason string) any
	// serverPrefix is what the host puts before the names of shellgate's MCP tools.
	serverPrefix string
	// shellTool is the name of the host's own shell tool.
	shellTool string

	// files lists the files that wire shellgate in, in the order in which they
	// are written. The last one holds the entry that the host starts.
	files func(Setup) []wiredFile
	// entry finds that entry in the text of the last file, or returns nil.
	entry func(Setup, []byte) (*Entry, error)
	// obstacle, given that file's content, says why the host would not start the entry. It may be nil.
	obstacle func(Setup, []byte) string
}

// All returns every host.
func All() []Host {
	return []Host{claude(), codex(), gemini(), DSH()}
}

// Named returns the host with the given name.
func Named(name string) (Host, error) {
	for _, host := range All() {
		if host.Name == name {
			return host, nil
		}
	}
	return Host{}, fmt.Errorf("unknown host %q: use claude, codex, gemini or dsh", name)
}

// A Setup describes the machine on which a host is wired.
type Setup struct {
	OS      string // a GOOS value
	Env     environ.Env
	Home    string       // the user's home folder
	Paths   config.Paths // shellgate's own folders, for backups and the record of what was added
	Program string       // the absolute path of the shellgate binary
}
