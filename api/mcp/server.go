// Package mcp offers the endpoints of package api as Model Context Protocol
// tools, on standard input and output or over HTTP.
package mcp

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/gyre-rdf/gyre/api"
)

const (
	// concurrentCalls leaves room for cancel and show while many drives are in flight.
	concurrentCalls = 64
	idleSession     = time.Hour
)

const instructions = `gyre keeps an RDF graph with OWL 2 RL reasoning, and runs bounded, durable agent loops whose every step is recorded in that graph.
Use graph_loops to submit and drive work toward a checkable goal, graph_query to ask about data or loop history, graph_explain to see why a triple holds, and research_reason to find what is worth working on next.
The resource gyre://ontology defines the terms, and gyre://queries has queries to start from.
Accepting or rejecting a result is for a person: no tool does it.`

func newServer() (*server.MCPServer, error) {
	s := server.NewMCPServer("gyre", api.Version(),
		server.WithInstructions(instructions),
		server.WithToolCapabilities(false),
		server.WithResourceCapabilities(false, false),
		server.WithRecovery(),
		server.WithResourceRecovery(),
	)
	addResources(s)
	return s, addTools(s)
}

// ServeStdio answers one client until its input ends, ctx does, or the store fails.
func ServeStdio(ctx context.Context, session *api.Session, in io.Reader, out, logs io.Writer) error {
	s, err := newServer()
	if err != nil {
		return err
	}
	stdio := server.NewStdioServer(s)
	logger := log.New(logs, "gyre mcp: ", 0)
	stdio.SetErrorLogger(logger)
	in = &boundedLines{in: in, limit: api.MaxRequestBytes, overflow: func() {
		logger.Printf("a message is larger than %d bytes; pass large documents by graph_load", api.MaxRequestBytes)
	}}
	server.WithWorkerPoolSize(concurrentCalls)(stdio)
	return session.Supervise(api.WithSession(ctx, session), func(ctx context.Context) error {
		if err := stdio.Listen(ctx, in, out); !errors.Is(err, context.Canceled) {
			return err
		}
		return nil
	})
}

// Handler serves the Streamable HTTP transport. It checks neither the caller
// nor the Host: mount it behind a guard that does, and that puts the caller's
// session in the request's context with api.WithSession.
type Handler struct{ *server.StreamableHTTPServer }

var _ http.Handler = Handler{}

// NewHandler returns a Handler. Call Shutdown when it is no longer served.
func NewHandler() (Handler, error) {
	s, err := newServer()
	if err != nil {
		return Handler{}, err
	}
	return Handler{server.NewStreamableHTTPServer(s,
		server.WithDisableLocalhostProtection(true),
		server.WithMaxRequestBodyBytes(api.MaxRequestBytes),
		server.WithSessionIdleTTL(idleSession),
	)}, nil
}
