package workload

import (
	"bytes"
	"context"
	"errors"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql/results"
)

// Store loads the data into a new store, closes that, and opens it again.
func (w Workload) Store(ctx context.Context, dir string) (reasoner.Graph, error) {
	batch, err := w.Batch()
	if err != nil {
		return nil, err
	}
	if err := Load(ctx, dir, batch); err != nil {
		return nil, err
	}
	return reasoner.Open(dir, reasoner.Options{})
}

// Load opens a store, adds a batch and closes the store.
func Load(ctx context.Context, dir string, batch *ontology.Batch) error {
	graph, err := reasoner.Open(dir, reasoner.Options{})
	if err != nil {
		return err
	}
	_, err = graph.Load(ctx, reasoner.Load{Batch: batch})
	return errors.Join(err, graph.Close())
}

// Answer runs a SELECT query, serialises every row as TSV, and returns how many there were.
func Answer(ctx context.Context, graph reasoner.Graph, text string) (int, error) {
	var lines lineCounter
	out := results.NewWriter(&lines, results.TSV)
	if _, err := graph.Query(ctx, reasoner.Query{Text: text}, out); err != nil {
		return 0, err
	}
	err := out.Close()
	return int(lines) - 1, err
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
