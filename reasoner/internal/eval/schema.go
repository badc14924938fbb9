package eval

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner/internal/closure"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// terms is the evaluator as filters see it.
type terms struct{ e *evaluator }

func (t terms) Term(id ontology.ID) ontology.Term { return t.e.txn.Base().Term(id) }

func (t terms) IllTyped(id ontology.ID) bool { return t.e.literals.IllTyped(id) }

func (t terms) Members(rep ontology.ID) []ontology.ID {
	stored := t.e.storedEquality()
	members := stored.Members(nil, rep)
	losers := store.RunCursor(t.e.merges.byRep.In(pairs.ByObject))
	for _, loser := range losers.Values(nil, rep) {
		members = stored.Members(members, loser)
	}
	return members
}

// storedEquality returns a new reader, for use on any goroutine.
func (e *evaluator) storedEquality() closure.Equality {
	if e.base == nil {
		return closure.Equality{}
	}
	return closure.NewEquality(e.base)
}

// schema is the evaluator as the compiler sees it: during a retraction, without what is being retracted.
type schema struct{ terms }

func (s schema) Facts(key rules.Key) pairs.Set {
	r := s.e.relation(key)
	if !r.compiledCurrent {
		r.compiled, r.compiledCurrent = s.e.contents(r), true
		if s.e.retraction != nil {
			r.compiled = r.compiled.Minus(pairs.UnionOf(r.sets))
		}
	}
	return r.compiled
}

func (s schema) AnyEqual() bool { return s.e.equality.Any() || s.e.merges.any() }

func (s schema) Rep(id ontology.ID) ontology.ID {
	rep := s.e.equality.Rep(id)
	if s.e.retraction != nil && s.e.retraction.split[rep] {
		return id
	}
	return s.e.merges.find(rep)
}

func (s schema) Value(id ontology.ID) ontology.ID {
	return slices.Min(s.e.literals.Variants(nil, s.Rep(id)))
}
