package api

import (
	"context"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
)

// Empty is the request of an operation that takes nothing.
type Empty struct{}

// UpdateRequest is a SPARQL Update.
type UpdateRequest struct {
	Update   string   `json:"update" help:"The text of a SPARQL 1.1 Update."`
	Asserted bool     `json:"asserted,omitempty" help:"Match WHERE against the dataset as loaded, with no inferences."`
	Base     string   `json:"base,omitempty" help:"The IRI that relative IRIs are resolved against."`
	Timeout  Duration `json:"timeout,omitzero" help:"Give up after this long, such as 30s."`
}

// Update changes the graph and its closure in one commit.
func (s *Session) Update(ctx context.Context, request UpdateRequest) (reasoner.Commit, error) {
	return s.RunUpdate(ctx, reasoner.Update{
		Text: request.Update, Asserted: request.Asserted, Base: request.Base, Timeout: time.Duration(request.Timeout),
	})
}

// RunUpdate runs an update within what the session may do.
func (s *Session) RunUpdate(ctx context.Context, update reasoner.Update) (reasoner.Commit, error) {
	if err := s.Permit(Deletes); err != nil {
		return reasoner.Commit{}, err
	}
	update.AllowFiles, update.Timeout = !s.remote(), s.limitTime(update.Timeout)
	return s.Engine.Graph.Update(ctx, update)
}

// PrefixesResult maps each predeclared prefix to its namespace.
type PrefixesResult struct {
	Prefixes ontology.Prefixes `json:"prefixes"`
}

// Prefixes returns the standard prefixes and those of loaded documents.
func (s *Session) Prefixes(ctx context.Context, _ Empty) (PrefixesResult, error) {
	prefixes, err := s.Engine.Graph.Prefixes(ctx)
	return PrefixesResult{prefixes}, err
}

// Stats counts what the graph holds.
func (s *Session) Stats(ctx context.Context, _ Empty) (reasoner.Stats, error) {
	return s.Engine.Graph.Stats(ctx)
}
