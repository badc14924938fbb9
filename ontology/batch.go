package ontology

import "iter"

// IDTriple is a triple of interned terms.
type IDTriple struct{ S, P, O ID }

// Run is consecutive triples of one graph. Graph 0 is the default graph. A run
// with no triples says that its graph exists.
type Run struct {
	Graph   ID
	Triples []IDTriple
}

// maxRun bounds a run, so that a growing batch never copies much.
const maxRun = 1 << 16

// Batch is RDF on its way into a store: interned quads, duplicates allowed.
// The zero Batch is empty and ready. A blank node's label is its identity in
// the store, so readers make labels unique to the document.
type Batch struct {
	Terms    Dictionary
	Runs     []Run
	Prefixes Prefixes // those that the documents declared
}

// Add appends a quad.
func (b *Batch) Add(q Quad) {
	b.AddIDs(b.Terms.Intern(q.G), IDTriple{b.Terms.Intern(q.S), b.Terms.Intern(q.P), b.Terms.Intern(q.O)})
}

// AddIDs appends a quad whose terms are in b.Terms.
func (b *Batch) AddIDs(graph ID, t IDTriple) {
	last := len(b.Runs) - 1
	switch {
	case last < 0 || b.Runs[last].Graph != graph:
		b.Runs = append(b.Runs, Run{Graph: graph})
		last++
	case len(b.Runs[last].Triples) >= maxRun:
		b.Runs = append(b.Runs, Run{graph, make([]IDTriple, 0, maxRun)})
		last++
	}
	b.Runs[last].Triples = append(b.Runs[last].Triples, t)
}

// Len counts the quads, duplicates included.
func (b *Batch) Len() int {
	n := 0
	for _, run := range b.Runs {
		n += len(run.Triples)
	}
	return n
}

// Quads yields the quads in order.
func (b *Batch) Quads() iter.Seq[Quad] {
	return func(yield func(Quad) bool) {
		for _, run := range b.Runs {
			graph := b.Terms.Term(run.Graph)
			for _, t := range run.Triples {
				if !yield(Quad{b.Terms.Term(t.S), b.Terms.Term(t.P), b.Terms.Term(t.O), graph}) {
					return
				}
			}
		}
	}
}
