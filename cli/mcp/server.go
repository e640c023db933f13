// Package mcp offers the launcher, the guard and hardened git to any host, as an
// MCP server on a pair of streams.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"shellgate/audit/gitgate"
	"shellgate/discover"
	"shellgate/internal/config"
	"shellgate/internal/journal"
	"shellgate/launch"
)

// A Server serves one client. Set its exported fields before use, and do not copy it afterwards.
// It reads the settings for each call.
type Server struct {
	Version   string
	Machine   discover.Machine
	Workspace string      // absolute; if empty, the client's roots, else the machine's directory
	Plugin    bool        // the client is a plugin of ours, so what it says of its host is trusted
	Warn      func(error) // is told of trouble that belongs to no call; may be nil

	// lifetime ends with the session, and with it whatever still runs.
	lifetime  context.Context
	resident  launch.Resident
	jobs      registry[*job]
	terminals registry[*terminal]
	roots     roots
	catalog   catalog

	mutex   sync.Mutex
	journal *journal.Journal
	logging config.Log    // what journal was opened with
	gate    *gitgate.Gate // kept for its cache of audits
}

// Serve answers requests until in ends or ctx is cancelled. When it returns,
// every process that it started has been ended.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.lifetime = ctx

	server := sdk.NewServer(&sdk.Implementation{Name: "shellgate", Version: s.Version}, &sdk.ServerOptions{
		Capabilities:            &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: true}},
		RootsListChangedHandler: func(context.Context, *sdk.RootsListChangedRequest) { s.roots.forget() },
	})
	server.AddReceivingMiddleware(s.describingLiveSettings)
	s.catalog.server = server
	s.prepare()

	// Closing the transport ends the session as the client's leaving does: calls are cancelled.
	transport := newLineTransport(in, out)
	context.AfterFunc(ctx, transport.shut)
	go func() {
		<-transport.closed
		cancel()
	}()
	err := server.Run(context.WithoutCancel(ctx), transport)
	if err != nil {
		err = fmt.Errorf("talk to the client: %w", err)
	}
	return errors.Join(err, s.close())
}

// prepare lists the tools, and starts the first call's shell. Broken settings do not keep
// the server from starting: each call reports them, where the model and the user can see it.
func (s *Server) prepare() {
	settings, err := config.Load(s.Machine.Env)
	if err != nil {
		s.warn(err)
		s.publishTools(config.Defaults())
		return
	}
	s.publishTools(settings)
	if !s.Plugin { // whose calls bring variables that a shell started now would lack
		s.newCall(settings, host{}).launcher.Warm()
	}
}

// describingLiveSettings brings the descriptions up to date before they are listed.
func (s *Server) describingLiveSettings(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if method == "tools/list" {
			if settings, err := config.Load(s.Machine.Env); err == nil {
				s.publishTools(settings)
			}
		}
		return next(ctx, method, request)
	}
}

func (s *Server) close() error {
	err := errors.Join(s.endWork(func(_, _ string) bool { return true }), s.resident.Close())
	s.journal.Close()
	return err
}

// endWork ends the jobs and terminals that match.
func (s *Server) endWork(matches func(id, agent string) bool) error {
	jobsEnded := make(chan error, 1)
	go func() { jobsEnded <- s.jobs.close(matches) }()
	return errors.Join(s.terminals.close(matches), <-jobsEnded)
}

// journalFor returns the log that the settings ask for.
func (s *Server) journalFor(settings *config.Settings) *journal.Journal {
	logging := settings.Log
	logging.Path = settings.LogFile()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if logging != s.logging {
		s.journal.Close()
		s.logging = logging
		s.journal = journal.Open(journal.Options{Path: logging.Path, Enabled: logging.Enabled, Heartbeat: logging.Heartbeat, Warn: s.warn})
	}
	return s.journal
}

func (s *Server) gateFor(launcher *launch.Launcher) *gitgate.Gate {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.gate == nil {
		s.gate = gitgate.New(launcher)
	}
	return s.gate.Using(launcher)
}

func (s *Server) warn(err error) {
	if s.Warn != nil {
		s.Warn(err)
	}
}
