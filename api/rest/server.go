// Package rest is gyre's HTTP server: the endpoints of package api, the SPARQL
// 1.1 Protocol and Graph Store Protocol, events, metrics, MCP and the console,
// all behind one set of guards.
package rest

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/api/mcp"
	"github.com/gyre-rdf/gyre/api/metrics"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
	// shutdownGrace is how long requests get to checkpoint and answer once they are cancelled.
	shutdownGrace = 10 * time.Second
)

// Options configures a Server.
type Options struct {
	// Tokens that are left empty are read from the data directory, or made.
	Tokens Tokens
	// Console serves the console's static files, to anyone. It may be nil.
	Console http.Handler
}

// Server answers HTTP requests with the operations of a Service.
type Server struct {
	service *api.Service
	config  gyre.ServerConfig
	tokens  Tokens
	mcp     mcp.Handler
	handler http.Handler
}

// route is a path, what answers it, and what the OpenAPI document says of it.
type route struct {
	path    string
	methods []string
	handler http.Handler
	public  bool // it needs no token
	subtree bool // it also answers every path below

	description string
	// endpoint gives the JSON schemas; other routes list their parameters and media types.
	endpoint                       *api.Endpoint
	parameters, consumes, produces []string
}

// New returns a server, and writes the token file if one is needed.
func New(service *api.Service, options Options) (*Server, error) {
	s := &Server{service: service, config: service.Engine.Config.Server}
	var err error
	if s.tokens, err = options.Tokens.complete(service.Engine.Dir, s.config.ReadOnlyToken); err != nil {
		return nil, err
	}
	if s.mcp, err = mcp.NewHandler(); err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	for _, route := range s.routes() {
		h := route.checkMethod()
		if !route.public {
			h = s.authenticate(h)
		}
		mux.Handle(route.path, h)
		if route.subtree {
			mux.Handle(route.path+"/", h)
		}
	}
	missing := s.authenticate(handler(noSuchRoute))
	mux.Handle("/api/", missing)
	if options.Console != nil {
		mux.Handle("/", options.Console)
	} else {
		mux.Handle("/", missing)
	}
	s.handler = s.checkSite(mux)
	return s, nil
}

func (s *Server) routes() []route {
	get := []string{http.MethodGet}
	var routes []route
	for _, endpoint := range api.Endpoints() {
		methods := []string{http.MethodPost}
		if endpoint.Selector == "" && endpoint.Effect() == api.Reads && len(api.Fields(endpoint.Choices[0].Request)) == 0 {
			methods = append(methods, http.MethodGet)
		}
		routes = append(routes, route{path: endpoint.Path, methods: methods, handler: serveEndpoint(endpoint), description: endpoint.Description, endpoint: endpoint})
	}
	routes = append(routes, sparqlRoute(), s.storeRoute(),
		route{
			path: "/api/events", methods: get, handler: handler(s.serveEvents), produces: []string{mediaEvents},
			description: "What loops are doing, as server-sent events such as iter_complete.",
		},
		route{
			path: "/metrics", methods: get, handler: metrics.Handler(s.service.Engine), produces: []string{"text/plain"},
			description: "Metrics for Prometheus.",
		},
		route{
			path: "/mcp", methods: []string{http.MethodPost, http.MethodGet, http.MethodDelete}, handler: handler(s.serveMCP),
			consumes: []string{mediaJSON}, produces: []string{mediaJSON, mediaEvents},
			description: "The Model Context Protocol, over Streamable HTTP.",
		},
		route{
			path: "/healthz", methods: get, handler: handler(serveHealth), public: true, produces: []string{mediaJSON},
			description: "Answers while the server is up.",
		},
		route{
			path: "/api/openapi.json", methods: get, produces: []string{mediaJSON}, description: "This document.",
			handler: handler(func(w http.ResponseWriter, _ *http.Request) error {
				return writeJSON(w, http.StatusOK, openAPI(routes))
			}),
		},
	)
	return routes
}

func (r route) checkMethod() http.Handler {
	return handler(func(w http.ResponseWriter, request *http.Request) error {
		method := request.Method
		if method == http.MethodHead {
			method = http.MethodGet
		}
		if !slices.Contains(r.methods, method) {
			return methodNotAllowed(w, request, r.methods...)
		}
		r.handler.ServeHTTP(w, request)
		return nil
	})
}

// serveEndpoint reads the body as JSON whatever its Content-Type, which curl -d
// gets wrong. That is safe: a form on another site cannot send the token.
func serveEndpoint(endpoint *api.Endpoint) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if r.URL.RawQuery != "" {
			return fault.New(fault.Input, "bad_request", "%s takes no parameters in its URL", r.URL.Path).WithFix("POST them as a JSON object")
		}
		text, err := readBody(w, r)
		if err != nil {
			return err
		}
		arguments, err := api.ParseArguments(text)
		if err != nil {
			return err
		}
		op, err := endpoint.Choose(arguments)
		if err != nil {
			return err
		}
		result, err := api.SessionFrom(r.Context()).Call(r.Context(), op, arguments)
		if err != nil {
			return err
		}
		return writeJSON(w, http.StatusOK, result)
	}
}

func (s *Server) serveMCP(w http.ResponseWriter, r *http.Request) error {
	err := limitBody(w, r, api.MaxRequestBytes)
	if err == nil {
		s.mcp.ServeHTTP(w, r)
	}
	return err
}

func serveHealth(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}

func noSuchRoute(_ http.ResponseWriter, r *http.Request) error {
	return fault.New(fault.NotFound, "no_such_route", "there is nothing at %s", r.URL.Path).WithFix("/api/openapi.json lists the routes")
}

// SignInLink returns the address of the console with the token that lets a
// person decide. The token is in the fragment, which browsers do not send.
func (s *Server) SignInLink(listening net.Addr) string {
	host, port, _ := net.SplitHostPort(listening.String())
	if ip := net.ParseIP(host); ip != nil && ip.IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port) + "/#token=" + s.tokens.Console
}

// Serve answers requests, and runs the tick if it is switched on, until ctx
// ends or the store fails. Requests in flight are then cancelled, so that drives checkpoint.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	return s.service.Supervise(ctx, func(ctx context.Context) error { return s.serve(ctx, listener) })
}

func (s *Server) serve(ctx context.Context, listener net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	server := &http.Server{
		Handler:           s.handler,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(s.service.Log.Handler(), slog.LevelWarn),
	}
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		s.service.Tick(ctx)
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		if server.Shutdown(grace) != nil {
			_ = server.Close() // what is left is clients that stopped reading
		}
		return s.mcp.Shutdown(grace)
	})
	return group.Wait()
}
