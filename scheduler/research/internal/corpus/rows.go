package corpus

import (
	"context"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// each passes on the rows of a large answer without keeping them. visit must not query the graph.
func each(ctx context.Context, g record.Graph, q record.Query, visit func(row []ontology.Term)) error {
	_, err := g.Query(ctx, q, rowFunc(visit))
	return err
}

type rowFunc func([]ontology.Term)

func (rowFunc) Head(sparql.Head) error { return nil }

func (f rowFunc) Row(row []ontology.Term) error {
	f(row)
	return nil
}
