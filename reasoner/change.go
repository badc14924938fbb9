package reasoner

import (
	"cmp"
	"context"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/store"
)

// Load implements Graph.
func (l *Local) Load(ctx context.Context, load Load) (Commit, error) {
	return l.commit(ctx, load.CommitID, false, func(w *write) error {
		batch := cmp.Or(load.Batch, new(ontology.Batch))
		var remove []store.Part
		for _, graph := range load.Replace {
			if err := w.guard(graph); err != nil {
				return err
			}
			remove = append(remove, match(w.txn.Base(), ontology.Quad{G: graph})...)
		}
		w.declare(batch.Prefixes)
		return w.change(remove, batch)
	})
}

// Apply implements Graph.
func (l *Local) Apply(ctx context.Context, change Change) (Commit, error) {
	var insert ontology.Batch
	for _, quad := range change.Insert {
		if err := syntax.ValidateQuad(quad); err != nil {
			return Commit{}, err
		}
		insert.Add(quad)
	}
	return l.commit(ctx, change.CommitID, change.System, func(w *write) error {
		base := w.txn.Base()
		holds := func(pattern ontology.Quad) bool { return len(match(base, pattern)) > 0 }
		if slices.ContainsFunc(change.Forbid, holds) || slices.ContainsFunc(change.Require, func(q ontology.Quad) bool { return !holds(q) }) {
			return ErrPrecondition
		}
		patterns := slices.Clone(change.Delete)
		for _, graph := range change.DropGraphs {
			patterns = append(patterns, ontology.Quad{G: graph})
			w.txn.DropGraph(base.Lookup(graph))
		}
		var remove []store.Part
		for _, pattern := range patterns {
			if err := w.guard(pattern.G); err != nil {
				return err
			}
			remove = append(remove, match(base, pattern)...)
		}
		return w.change(remove, &insert)
	})
}

// match returns the asserted quads that have a pattern's terms; a zero subject, predicate or object is any term.
func match(s *store.Snapshot, pattern ontology.Quad) []store.Part {
	var ids [4]ontology.ID
	for i, term := range [4]ontology.Term{pattern.G, pattern.S, pattern.P, pattern.O} {
		if term != "" {
			if ids[i] = s.Lookup(term); ids[i] == 0 {
				return nil
			}
		}
	}
	return s.Match(ids[0], ids[1], ids[2], ids[3])
}
