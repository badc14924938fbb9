package main

import (
	"cmp"
	"context"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/api/console"
	"github.com/gyre-rdf/gyre/api/mcp"
	"github.com/gyre-rdf/gyre/api/rest"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

type serveRequest struct {
	Listen string `json:"listen,omitempty" help:"The address to listen on (127.0.0.1:7072). Port 0 picks a free one."`
}

// listening is what gyre serve prints once it is ready.
type listening struct {
	URL    string `json:"url"`
	SignIn string `json:"sign_in"`
}

func (a *app) serveCommand() *cobra.Command {
	return requestCommand("serve", "Serve REST, SPARQL, MCP, metrics and the console over HTTP", func(command *cobra.Command, request serveRequest) error {
		return a.serve(command.Context(), request)
	})
}

func (a *app) serve(ctx context.Context, request serveRequest) error {
	service, err := a.open()
	if err != nil {
		return err
	}
	tokens := rest.Tokens{Full: strings.TrimSpace(os.Getenv("GYRE_TOKEN")), ReadOnly: strings.TrimSpace(os.Getenv("GYRE_READ_TOKEN"))}
	server, err := rest.New(service, rest.Options{Tokens: tokens, Console: console.Handler()})
	if err != nil {
		return err
	}
	address, err := net.ResolveTCPAddr("tcp", cmp.Or(request.Listen, service.Engine.Config.Server.Listen))
	if err != nil {
		return fault.New(fault.Input, "bad_address", "%w", err).WithFix("give --listen a host and a port, such as 127.0.0.1:7072")
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fault.New(fault.Failure, "cannot_listen", "%w", err).WithFix("give --listen another address")
	}
	defer listener.Close()
	if !address.IP.IsLoopback() {
		a.notef("warning: other machines can reach %s, and tokens travel unencrypted; put a TLS proxy in front", listener.Addr())
	}
	link := server.SignInLink(listener.Addr())
	url, _, _ := strings.Cut(link, "/#")
	if err := cmp.Or(a.print(ctx, listening{url, link}), a.stdout.Flush()); err != nil {
		return err
	}
	return server.Serve(ctx, listener)
}

func (a *app) mcpCommand() *cobra.Command {
	return requestCommand("mcp", "Serve the Model Context Protocol on standard input and output", func(command *cobra.Command, _ api.Empty) error {
		a.json = false // an error must not land in the protocol's stream
		service, err := a.open()
		if err != nil {
			return err
		}
		return mcp.ServeStdio(command.Context(), service.Session(api.MCP, api.Runs), os.Stdin, os.Stdout, os.Stderr)
	})
}
