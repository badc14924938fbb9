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
	terms  *ontology.Dictionary
	ids    *idMap
	shares []share
	parts  []Part
	pairs  [][]pairs.Pair // of each part, unsorted
}

var errNotRDF = fault.New(fault.Input, "invalid_triple",
	"a triple lacks a term, has a literal as its subject or graph, or has a predicate that is not an IRI")

func partition(batch *ontology.Batch, ids *idMap) ([]Part, error) {
	p := partitioner{terms: &batch.Terms, ids: ids, shares: make([]share, parallel.Workers(batch.Len()))}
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
	parallel.LargestFirst(len(p.parts), batch.Len(), func(i int) int { return len(p.pairs[i]) }, func(i int) {
		p.parts[i].Pairs = pairs.NewSet(NativeOrder(p.parts[i].Predicate), pairs.Sort(p.pairs[i]))
	})
	return p.parts, nil
}

// share is one core's part of a graph's triples.
type share struct {
	runs       []ontology.Run
	predicates []ontology.ID
	// next holds, by the batch's predicate ID, first a count and then where the next pair goes.
	next  []uint32
	valid bool
}

// distribute moves one graph's triples into space, predicate by predicate.
// It returns false if one is not RDF.
func (p *partitioner) distribute(runs []ontology.Run, space []pairs.Pair) bool {
	shares := p.shares[:min(len(runs), parallel.Workers(len(space)))]
	parallel.Each(len(shares), len(space), func(i int) {
		shares[i].count(runs[i*len(runs)/len(shares):(i+1)*len(runs)/len(shares)], p.terms)
	})
	var predicates []ontology.ID
	for _, s := range shares {
		if !s.valid {
			return false
		}
		predicates = append(predicates, s.predicates...)
	}
	slices.Sort(predicates)
	predicates = slices.Compact(predicates)
	at := uint32(0)
	for _, predicate := range predicates {
		start := at
		for _, s := range shares {
			s.next[predicate], at = at, at+s.next[predicate]
		}
		p.parts = append(p.parts, Part{Graph: p.ids.of(runs[0].Graph), Predicate: p.ids.of(predicate)})
		p.pairs = append(p.pairs, space[start:at:at])
	}
	parallel.Each(len(shares), len(space), func(i int) {
		shares[i].scatter(space, p.ids)
		for _, predicate := range predicates {
			shares[i].next[predicate] = 0
		}
	})
	return true
}

func (s *share) count(runs []ontology.Run, terms *ontology.Dictionary) {
	if s.next == nil {
		resources, _ := terms.Limits()
		s.next = make([]uint32, resources)
	}
	s.runs, s.predicates, s.valid = runs, s.predicates[:0], false
	counts := s.next
	for _, run := range runs {
		for _, t := range run.Triples {
			if int(t.P) >= len(counts) || t.S-1 >= ontology.LiteralBit-1 || t.O == 0 {
				return
			}
			if counts[t.P]++; counts[t.P] == 1 {
				s.predicates = append(s.predicates, t.P)
			}
		}
	}
	s.valid = !slices.ContainsFunc(s.predicates, func(id ontology.ID) bool { return !terms.Term(id).IsIRI() })
}

func (s *share) scatter(space []pairs.Pair, ids *idMap) {
	next := s.next
	for _, run := range s.runs {
		for _, t := range run.Triples {
			pair := pairs.Of(ids.of(t.S), ids.of(t.O))
			if NativeOrder(t.P) == ByObject {
				pair = pair.Swap()
			}
			space[next[t.P]] = pair
			next[t.P]++
		}
	}
}
