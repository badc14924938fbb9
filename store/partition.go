package store

import (
	"cmp"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/store/pairs"
	"github.com/gyre-rdf/gyre/store/parallel"
)

// Part is the triples of one predicate in one graph. Graph 0 is the default graph.
type Part struct {
	Graph, Predicate ontology.ID
	Pairs            pairs.Set
}

// Import sorts a batch into parts, adding its terms to the store, and creates
// its graphs. It may take over the batch's dictionary.
func (t *Txn) Import(batch *ontology.Batch) ([]Part, error) {
	ids := t.importTerms(&batch.Terms, true)
	var graphs []ontology.ID
	for _, run := range batch.Runs {
		graphs = append(graphs, ids.of(run.Graph))
	}
	t.CreateGraphs(graphs...)
	return partition(batch, ids)
}

// Find is Import for a deletion: it changes nothing, and leaves out the quads
// with terms that the store has never seen.
func (t *Txn) Find(batch *ontology.Batch) ([]Part, error) {
	ids := t.importTerms(&batch.Terms, false)
	known := ontology.Batch{Terms: batch.Terms}
	for _, run := range batch.Runs {
		if run.Graph == 0 || ids.of(run.Graph) != 0 {
			known.Runs = append(known.Runs, ontology.Run{Graph: run.Graph, Triples: slices.DeleteFunc(
				slices.Clone(run.Triples),
				func(t ontology.IDTriple) bool { return ids.of(t.S) == 0 || ids.of(t.P) == 0 || ids.of(t.O) == 0 },
			)})
		}
	}
	return partition(&known, ids)
}

// NativeOrder is the order in which a predicate's triples are first sorted:
// rdf:type by class, since a class is a relation of its own to the reasoner.
func NativeOrder(predicate ontology.ID) Order {
	if predicate == ontology.TypeID {
		return ByObject
	}
	return BySubject
}

// partitioner is a counting sort of triples by graph and predicate.
type partitioner struct {
	terms *ontology.Dictionary
	ids   *idMap
	slots []int32 // by the batch's predicate ID: 1 + its index among the current graph's
	parts []Part
	pairs [][]pairs.Pair // of each part, unsorted
}

var errNotRDF = fault.New(fault.Input, "invalid_triple",
	"a triple lacks a term, has a literal as its subject or graph, or has a predicate that is not an IRI")

func partition(batch *ontology.Batch, ids *idMap) ([]Part, error) {
	resources, _ := batch.Terms.Limits()
	p := partitioner{terms: &batch.Terms, ids: ids, slots: make([]int32, resources)}
	runs := slices.Clone(batch.Runs)
	slices.SortStableFunc(runs, func(a, b ontology.Run) int { return cmp.Compare(a.Graph, b.Graph) })
	space := pairs.Make(batch.Len())
	for len(runs) > 0 {
		n, size := 0, 0
		for ; n < len(runs) && runs[n].Graph == runs[0].Graph; n++ {
			size += len(runs[n].Triples)
		}
		if runs[0].Graph.IsLiteral() || !p.distribute(runs[:n], space[:size]) {
			return nil, errNotRDF
		}
		runs, space = runs[n:], space[size:]
	}
	largestFirst := make([]int, len(p.parts))
	for i := range largestFirst {
		largestFirst[i] = i
	}
	slices.SortFunc(largestFirst, func(a, b int) int { return len(p.pairs[b]) - len(p.pairs[a]) })
	parallel.Each(len(p.parts), batch.Len(), func(i int) {
		part := &p.parts[largestFirst[i]]
		part.Pairs = pairs.NewSet(NativeOrder(part.Predicate), pairs.Sort(p.pairs[largestFirst[i]]))
	})
	return p.parts, nil
}

// distribute moves one graph's triples into space, predicate by predicate.
// It returns false if one is not RDF.
func (p *partitioner) distribute(runs []ontology.Run, space []pairs.Pair) bool {
	shares := parallel.Workers(len(space))
	share := func(i int) []ontology.Run { return runs[i*len(runs)/shares : (i+1)*len(runs)/shares] }
	var predicates []ontology.ID
	var counts []int
	offsets := make([][]int, shares) // where each share's pairs start within their predicate's
	for i := range shares {
		offsets[i] = slices.Clone(counts)
		for _, run := range share(i) {
			for _, t := range run.Triples {
				if (t.S | t.P).IsLiteral() || min(t.S, t.O) == 0 {
					return false
				}
				if p.slots[t.P] == 0 {
					if !p.terms.Term(t.P).IsIRI() {
						return false
					}
					predicates, counts = append(predicates, t.P), append(counts, 0)
					p.slots[t.P] = int32(len(counts))
				}
				counts[p.slots[t.P]-1]++
			}
		}
	}
	starts := make([]int, len(counts))
	for i, at := 0, 0; i < len(counts); i, at = i+1, at+counts[i] {
		starts[i] = at
		p.parts = append(p.parts, Part{Graph: p.ids.of(runs[0].Graph), Predicate: p.ids.of(predicates[i])})
		p.pairs = append(p.pairs, space[at:at+counts[i]:at+counts[i]])
	}
	parallel.Each(shares, len(space), func(i int) {
		next := slices.Clone(starts)
		for slot, offset := range offsets[i] {
			next[slot] += offset
		}
		for _, run := range share(i) {
			p.scatter(run.Triples, space, next)
		}
	})
	for _, predicate := range predicates {
		p.slots[predicate] = 0
	}
	return true
}

func (p *partitioner) scatter(triples []ontology.IDTriple, space []pairs.Pair, next []int) {
	slots, ids := p.slots, p.ids
	for _, t := range triples {
		pair := pairs.Of(ids.of(t.S), ids.of(t.O))
		if NativeOrder(t.P) == ByObject {
			pair = pair.Swap()
		}
		at := &next[slots[t.P]-1]
		space[*at] = pair
		*at++
	}
}
