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
		remove, err := w.empty(w.txn.Base(), false, load.Replace)
		if err != nil {
			return err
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
		remove, err := w.empty(base, true, change.DropGraphs)
		if err != nil {
			return err
		}
		for _, pattern := range change.Delete {
			if err := w.guard(pattern.G); err != nil {
				return err
			}
			remove = append(remove, match(base, pattern)...)
		}
		return w.change(remove, &insert)
	})
}

// empty returns the quads of some graphs, to be retracted. With drop, the graphs cease to exist.
func (w *write) empty(view *store.Snapshot, drop bool, graphs []ontology.Term) (parts []store.Part, err error) {
	var ids []ontology.ID
	for _, graph := range graphs {
		if err := w.guard(graph); err != nil {
			return nil, err
		}
		parts, ids = append(parts, match(view, ontology.Quad{G: graph})...), append(ids, view.Lookup(graph))
	}
	if drop {
		w.txn.DropGraphs(ids...)
	}
	return parts, nil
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
