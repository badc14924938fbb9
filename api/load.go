package api

import (
	"context"
	"io"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/reasoner"
)

// Documents names RDF files to read.
type Documents struct {
	Files  []string `json:"files" help:"RDF files, plain or compressed; on the command line, - is standard input."`
	Base   string   `json:"base,omitempty" help:"The IRI that relative IRIs are resolved against; by default the file's own."`
	Format string   `json:"format,omitempty" help:"nt, nq, ttl, trig, rdfxml or jsonld; detected by default."`
}

// Input is what a command line has beside its arguments. The zero Input has nothing.
type Input struct {
	Stdin func() io.Reader
	// Progress is told how far each document has been read. The total is 0 if unknown.
	Progress func(name string, read, total int64)
}

// Read parses all the documents into one batch, with the options that they do not give themselves.
func (d Documents) Read(ctx context.Context, input Input, options syntax.Options) (*ontology.Batch, error) {
	if len(d.Files) == 0 {
		return nil, fault.New(fault.Input, "missing_field", "files names no file")
	}
	options.Base, options.Format = d.Base, syntax.Notation(d.Format)
	batch := &ontology.Batch{}
	for _, path := range d.Files {
		if input.Progress != nil {
			options.Progress = func(read, total int64) { input.Progress(path, read, total) }
		}
		var err error
		if path == "-" && input.Stdin != nil {
			named := options
			named.Name = "<stdin>"
			err = syntax.Read(ctx, batch, input.Stdin(), named)
		} else {
			err = syntax.ReadFile(ctx, batch, path, options)
		}
		if err != nil {
			return nil, err
		}
	}
	return batch, nil
}

// GraphName returns the term of a graph's IRI, which may be in angle brackets. "" is the default graph.
func GraphName(iri string) (ontology.Term, error) {
	if iri == "" {
		return "", nil
	}
	name := ontology.IRI(strings.TrimSuffix(strings.TrimPrefix(iri, "<"), ">"))
	return name, syntax.Validate(name)
}

// LoadRequest asks for documents to be added to the graph.
type LoadRequest struct {
	Documents
	Graph string `json:"graph,omitempty" help:"The IRI of the named graph that receives the triples; by default the default graph."`
}

// Load adds documents and their consequences, all or nothing.
func (s *Session) Load(ctx context.Context, request LoadRequest) (reasoner.Commit, error) {
	graph, err := GraphName(request.Graph)
	if err != nil {
		return reasoner.Commit{}, err
	}
	if err := s.confineAll(request.Files); err != nil {
		return reasoner.Commit{}, err
	}
	batch, err := request.Read(ctx, s.Input, syntax.Options{Graph: graph})
	if err != nil {
		return reasoner.Commit{}, err
	}
	return s.Engine.Graph.Load(ctx, reasoner.Load{Batch: batch})
}
