// Package closure reads a stored closure. It is stored over one representative
// of each set of equal terms, along with triples that are never shown; this
// package expands the first and hides the second.
package closure

import (
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// Equality reads a snapshot's sets of equal terms. It belongs to one goroutine.
type Equality struct {
	reader *store.Reader // nil if no terms are equal
}

// NewEquality returns a reader of the snapshot's equal terms.
func NewEquality(s *store.Snapshot) Equality {
	if s.Len(store.Equality) == 0 {
		return Equality{}
	}
	return Equality{s.Reader(store.Equality)}
}

// Any reports whether any two terms are equal.
func (e Equality) Any() bool { return e.reader != nil }

// Merged reports whether a term equals another.
func (e Equality) Merged(id ontology.ID) bool { return e.storedRep(id) != 0 }

func (e Equality) storedRep(id ontology.ID) ontology.ID {
	if e.reader == nil || id.IsLiteral() {
		return 0
	}
	return e.reader.Cursor(store.BySubject).First(id)
}

// Rep returns the term that stands for id in the closure: the least of its set.
func (e Equality) Rep(id ontology.ID) ontology.ID {
	if rep := e.storedRep(id); rep != 0 {
		return rep
	}
	return id
}

// Members appends the terms for which a representative stands, ascending.
func (e Equality) Members(dst []ontology.ID, rep ontology.ID) []ontology.ID {
	if e.reader != nil && !rep.IsLiteral() {
		if members := e.reader.Cursor(store.ByObject).Values(dst, rep); len(members) > len(dst) {
			return members
		}
	}
	return append(dst, rep)
}

// Sets passes on (representative, member) for every set of two or more.
func (e Equality) Sets(yield func([]pairs.Pair) bool) bool {
	return e.reader == nil || e.reader.Scan(store.ByObject, 0, yield)
}
