// Package mcpserver offers a host to agents over the Model Context Protocol. docs/mcp.md is its manual.
//
// Each client gets a connection, which has the tools. A run is a flight: it has a goroutine of its own, and a tool
// call only attends it. So a run can outlive a call, as it must when the call returns to have a person asked.
package mcpserver

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/effc/effc"
)

const (
	// maxRequest is far above the default `message` budget, which is what refuses a large input in words.
	maxRequest = 128 << 20
	// maxFlights bounds the scripts, and so the processes, that all clients together have at once.
	maxFlights = 16
)

// Config says what a Server offers.
type Config struct {
	// Host must keep a journal.
	Host    *effc.Host
	Version string
	// Note is kept with each run. A client may resume only the runs that have this very note.
	Note json.RawMessage
	// Saved holds further tools, each of which has passed Admit.
	Saved []*Saved
	// Elicit lets clients ask their users for approvals, in the words of DescribeCall.
	Elicit       bool
	DescribeCall func(effc.Pending) string
}

// Server serves any number of clients.
type Server struct {
	Config
	alive context.Context
	stop  context.CancelFunc
	seats chan struct{}
	// flights holds, by run id, those flights whose id a client may know.
	flights sync.Map
}

// New makes a server, and starts to warm its host. Its runs are cancelled when the context ends, or by Close.
func New(ctx context.Context, config Config) *Server {
	s := &Server{Config: config, seats: make(chan struct{}, maxFlights)}
	s.alive, s.stop = context.WithCancel(ctx)
	go s.warm()
	return s
}

// Close cancels the runs in progress. Closing the host waits for them.
func (s *Server) Close() { s.stop() }

// warm does what would delay the first run, which meets any error again. A cached script skips the checker and the
// verifier, so they are called by themselves.
func (s *Server) warm() {
	trial := effc.Source{Name: scriptName, Text: []byte("println(listOf(6).map { it * 7 })")}
	s.Host.Journal().Prepare(s.alive)
	if program, err := s.Host.Compile(s.alive, trial.Name, trial.Text); err == nil {
		_, _ = s.Host.Check(s.alive, trial)
		_ = s.Host.VerifyGo(s.alive, program.GoSource(), program.Manifest())
		_ = program.Close()
	}
}
