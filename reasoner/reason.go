package reasoner

import (
	"context"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner/internal/closure"
	"github.com/gyre-rdf/gyre/store"
)

// Closure is the closure of some documents, in memory. It belongs to one goroutine.
type Closure struct {
	Asserted   int // distinct triples
	Inferred   int
	Violations int

	snapshot *store.Snapshot
	prefixes ontology.Prefixes
	asserted []store.Facts
}

// Reason computes a batch's closure with no store. The batch must not change afterwards.
func Reason(ctx context.Context, batch *ontology.Batch, options Options) (*Closure, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	w := newWrite(ctx, options, store.Scratch(), &settings{Prefixes: ontology.StandardPrefixes()})
	w.declare(batch.Prefixes)
	w.scratch = true
	if err := w.change(nil, batch); err != nil {
		return nil, err
	}
	s, asserted := w.txn.View(), w.txn.Triples()
	return &Closure{
		Asserted: asserted, Inferred: closure.NewView(s).Count() - asserted, Violations: closure.Violations(s),
		snapshot: s, prefixes: w.settings.Prefixes, asserted: w.added,
	}, nil
}

// Export is Graph.Export.
func (c *Closure) Export(ctx context.Context, scope Scope, emit func(ontology.Quad) error) error {
	return export(ctx, c.snapshot, scope, emit)
}

// Check is Graph.Check.
func (c *Closure) Check(ctx context.Context, limit int) ([]Violation, error) {
	return check(ctx, c.snapshot, c.prefixes, limit)
}

// Notes says which axioms lie outside OWL 2 RL, and which imports were not supplied.
func (c *Closure) Notes() []string { return profileNotes(c.snapshot, c.asserted, c.prefixes) }
