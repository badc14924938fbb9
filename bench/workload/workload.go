// Package workload provides the data that benchmarks run on: seeded generators,
// which work anywhere, and the reference data sets in the folder $GYRE_BENCH.
package workload

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
)

// Workload is a named data set.
type Workload struct {
	Name string
	// Fill adds the data to a batch, the same each time.
	Fill func(*ontology.Batch) error
}

// Batch returns the data in a new batch.
func (w Workload) Batch() (*ontology.Batch, error) {
	batch := new(ontology.Batch)
	return batch, w.Fill(batch)
}

// WriteFile writes the data, uncompressed, in the notation of the path's extension.
func (w Workload) WriteFile(path string) (err error) {
	batch, err := w.Batch()
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	out, err := syntax.NewWriter(file, syntax.NotationOf(path), batch.Prefixes)
	if err != nil {
		return err
	}
	for q := range batch.Quads() {
		if err := out.Write(q); err != nil {
			return err
		}
	}
	return out.Close()
}

// Namespace holds the terms of every generated workload.
const Namespace = "http://example.org/bench/"

// Term returns the generated term with a name, followed by any numbers.
func Term(name string, numbers ...int) ontology.Term {
	for _, n := range numbers {
		name += "-" + strconv.Itoa(n)
	}
	return ontology.IRI(Namespace + name)
}

// generator writes into a batch, with a fixed seed.
type generator struct {
	*rand.Rand
	batch *ontology.Batch
}

func generated(name string, generate func(generator)) Workload {
	return Workload{name, func(batch *ontology.Batch) error {
		batch.Prefixes = ontology.Prefixes{"": Namespace}
		generate(generator{rand.New(rand.NewPCG(1, 2)), batch})
		return nil
	}}
}

func (g generator) add(s, p, o ontology.Term) { g.batch.Add(ontology.Quad{S: s, P: p, O: o}) }

// Shuffled returns a workload's quads in a random order, so that neither they nor their IDs have any locality.
func Shuffled(w Workload) Workload {
	return Workload{w.Name + "-shuffled", func(batch *ontology.Batch) error {
		ordered, err := w.Batch()
		if err != nil {
			return err
		}
		quads := slices.Collect(ordered.Quads())
		return generated("", func(g generator) {
			for _, i := range g.Perm(len(quads)) {
				batch.Add(quads[i])
			}
		}).Fill(batch)
	}}
}

// Generated returns the generated workloads at the sizes that the benchmarks use.
func Generated() []Workload {
	return []Workload{
		University(10), University(100), Shuffled(University(10)), Chain(2000), Equality(2000, 20), Taxonomy(1000),
		Classes(20_000), Predicates(5000), Graphs(100_000), Literals(5000, 10_000),
	}
}
