package knakk_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/knakk/rdf"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax/knakk"
	"github.com/gyre-rdf/gyre/reasoner"
)

// A program that has knakk/rdf triples loads them into an embedded store, and gets back what follows from them.
func Example() {
	const document = `
<http://example.org/Cat> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <http://example.org/Animal> .
<http://example.org/tom> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://example.org/Cat> .
`
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	triples, err := rdf.NewTripleDecoder(strings.NewReader(document), rdf.NTriples).DecodeAll()
	check(err)
	batch, err := knakk.Batch("", triples...)
	check(err)

	dir, err := os.MkdirTemp("", "gyre-example-")
	check(err)
	defer os.RemoveAll(dir)
	graph, err := reasoner.Open(dir, reasoner.Options{})
	check(err)
	defer graph.Close()

	ctx := context.Background()
	_, err = graph.Load(ctx, reasoner.Load{Batch: batch})
	check(err)
	check(graph.Export(ctx, reasoner.ScopeInferred, func(q ontology.Quad) error {
		triple, err := knakk.ToTriple(q.Triple())
		if err == nil {
			fmt.Print(triple.Serialize(rdf.NTriples))
		}
		return err
	}))
	// Output:
	// <http://example.org/tom> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://example.org/Animal> .
}
