package cli

import (
	"fmt"

	"shellgate/cli/mcp"
)

type serveCmd struct {
	Workspace string `placeholder:"DIR" help:"The project's root. Default: the client's roots, else the current directory."`
	Plugin    bool   `help:"Serve shellgate's own host plugin, and trust what it says of approvals and the sandbox."`
}

func (c serveCmd) Run(a *app) error {
	server := a.server()
	server.Plugin = c.Plugin
	if c.Workspace != "" {
		if server.Workspace = server.Machine.NativePath(c.Workspace); !server.Machine.IsDir(server.Workspace) {
			return fmt.Errorf("--workspace is %s, which is not a folder; name the project's root", server.Workspace)
		}
	}
	if isTerminal(a.stdin) {
		a.warn("waiting for an MCP client on standard input; have your host start this command, or press Ctrl-C")
	}
	return server.Serve(a.interruptible(), a.stdin, a.stdout)
}

func (a *app) server() *mcp.Server {
	return &mcp.Server{Version: Version(), Machine: a.machine(), Warn: func(err error) { a.warn(err.Error()) }}
}
