package api

import (
	"cmp"
	"context"
	"io"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/reasoner"
)

// ExportRequest selects triples and a format for them.
type ExportRequest struct {
	Asserted bool   `json:"asserted,omitempty" help:"Only what was loaded; nq and trig keep its named graphs."`
	Inferred bool   `json:"inferred,omitempty" help:"Only what was inferred."`
	Format   string `json:"format,omitempty" help:"nt (the default), nq, ttl or trig."`
}

// Export writes the closure, or one part of it, as a document.
func (s *Session) Export(ctx context.Context, request ExportRequest, out io.Writer) error {
	scope := reasoner.ScopeClosure
	switch {
	case request.Asserted && request.Inferred:
		return fault.New(fault.Input, "bad_field", "asserted and inferred exclude each other").WithFix("give neither for both")
	case request.Asserted:
		scope = reasoner.ScopeAsserted
	case request.Inferred:
		scope = reasoner.ScopeInferred
	}
	prefixes, err := s.Engine.Graph.Prefixes(ctx)
	if err != nil {
		return err
	}
	return export(ctx, s.Engine.Graph.Export, scope, out, cmp.Or(syntax.Notation(request.Format), syntax.NTriples), prefixes)
}

type exporter func(context.Context, reasoner.Scope, func(ontology.Quad) error) error

func export(ctx context.Context, from exporter, scope reasoner.Scope, out io.Writer, notation syntax.Notation, prefixes ontology.Prefixes) error {
	writer, err := syntax.NewWriter(out, notation, prefixes)
	if err != nil {
		return err
	}
	if err := from(ctx, scope, writer.Write); err != nil {
		return err
	}
	return writer.Close()
}
