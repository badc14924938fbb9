package store

import (
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// Dataset is an unchanging RDF dataset as a query reads it. It and all that it
// returns belong to one goroutine. Reads return no errors: after a failure
// they find nothing, and Err says why, so check it before reporting a result.
type Dataset interface {
	// Lookup returns a term's ID, or 0 if the dataset has never seen it.
	Lookup(ontology.Term) ontology.ID
	// Term returns the term of an ID that came from this dataset.
	Term(ontology.ID) ontology.Term
	// Limits returns the first resource ID and the first literal ID that are
	// unused, from which a query may number the terms that it computes.
	Limits() (resources, literals ontology.ID)

	// Graph returns a named graph, or the default graph for 0. A graph that
	// does not exist is empty.
	Graph(name ontology.ID) Graph
	// HasGraph reports whether a named graph exists. It may be empty.
	HasGraph(name ontology.ID) bool
	// Graphs returns, ascending, the named graphs that may hold a triple with
	// the given terms; 0 is any term. With three zeros it returns them all,
	// the empty ones too.
	Graphs(s, p, o ontology.ID) []ontology.ID

	// Entails reports whether the default graph holds a triple that is fully
	// constant in the query text. Over a closure that includes what is true in
	// every graph but never listed, such as x owl:sameAs x.
	Entails(ontology.Triple) bool

	Err() error
}

// Graph is a set of triples, partitioned by predicate.
type Graph interface {
	// Relation returns a new reader of one predicate's triples.
	Relation(predicate ontology.ID) Relation
	// Predicates returns, ascending, every predicate that has a triple with
	// the given subject and object, and perhaps others; 0 is any term.
	Predicates(s, o ontology.ID) []ontology.ID
}

// Order says which term of a triple is the key of its pair.
type Order = pairs.Order

// The two orders in which every relation is kept.
const (
	BySubject = pairs.BySubject
	ByObject  = pairs.ByObject
)

// Relation reads the triples of one predicate. It remembers the blocks that it
// has visited, so keep one for a whole join; ascending keys are the cheapest.
// Calls may nest.
type Relation interface {
	// Scan passes each pair with the given key, or every pair for key 0, to
	// yield once, in slices that are valid only during the call and must not
	// be changed. Pairs ascend, except where owl:sameAs multiplies them. It
	// returns false if yield did.
	Scan(order Order, key ontology.ID, yield func([]pairs.Pair) bool) bool
	// Has reports whether the triple is there.
	Has(s, o ontology.ID) bool
	// Estimate guesses cheaply how many pairs have the key.
	Estimate(order Order, key ontology.ID) int
	// Size estimates the whole relation. Neither estimate proves emptiness.
	Size() Size
}

// Size counts a relation's triples and their distinct subjects and objects.
type Size struct{ Triples, Subjects, Objects int }
