package mcp

import (
	"context"
	_ "embed"
	"io/fs"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/gyre-rdf/gyre/ontology"
)

//go:embed queries.md
var exampleQueries string

func addResources(s *server.MCPServer) {
	add := func(uri, name, description, mediaType string, read func() (string, error)) {
		resource := protocol.NewResource(uri, name, protocol.WithResourceDescription(description), protocol.WithMIMEType(mediaType))
		s.AddResource(resource, func(context.Context, protocol.ReadResourceRequest) ([]protocol.ResourceContents, error) {
			text, err := read()
			return []protocol.ResourceContents{protocol.TextResourceContents{URI: uri, MIMEType: mediaType, Text: text}}, err
		})
	}
	add("gyre://ontology", "ontology", "The terms in which loops, topics, lessons and inquiries are recorded, with their axioms.", "text/turtle", ownOntology)
	add("gyre://queries", "queries", "SPARQL queries about loops to start from.", "text/markdown", func() (string, error) { return exampleQueries, nil })
}

// ownOntology joins gyre's Turtle files, which makes one valid document.
func ownOntology() (string, error) {
	names, err := fs.Glob(ontology.Own, "*.ttl")
	var text strings.Builder
	for _, name := range names {
		part, err := ontology.Own.ReadFile(name)
		if err != nil {
			return "", err
		}
		text.Write(append(part, '\n'))
	}
	return text.String(), err
}
