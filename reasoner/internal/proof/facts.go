package proof

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner/internal/closure"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
)

type triple = ontology.IDTriple

// facts is the closure as the W3C rules have it: with every equal term and
// every spelling of a literal, and with what holds in every graph.
type facts struct {
	view      *closure.View
	literals  *closure.Literals
	relations map[ontology.ID]store.Relation
	support   map[ontology.ID]*store.Support
}

func newFacts(s *store.Snapshot) *facts {
	return &facts{
		view: closure.NewView(s).Generalised(), literals: closure.NewLiterals(s),
		relations: map[ontology.ID]store.Relation{}, support: map[ontology.ID]*store.Support{},
	}
}

func (f *facts) Term(id ontology.ID) ontology.Term { return f.view.Term(id) }

func (f *facts) IllTyped(id ontology.ID) bool { return f.literals.IllTyped(id) }

// Members is only the term, since match finds the others.
func (f *facts) Members(id ontology.ID) []ontology.ID { return []ontology.ID{id} }

// equals returns the terms that may stand in for one.
func (f *facts) equals(id ontology.ID) []ontology.ID {
	if id.IsLiteral() {
		return f.literals.Variants(nil, id)
	}
	return f.view.Equality.Members(nil, f.view.Equality.Rep(id))
}

// value is the same for terms that are equal.
func (f *facts) value(id ontology.ID) ontology.ID {
	if id.IsLiteral() {
		return slices.Min(f.equals(id))
	}
	return f.view.Equality.Rep(id)
}

func (f *facts) terms(t triple) ontology.Triple {
	return ontology.Triple{S: f.Term(t.S), P: f.Term(t.P), O: f.Term(t.O)}
}

func (f *facts) asserted(t triple) bool {
	if f.support[t.P] == nil {
		f.support[t.P] = f.view.Support(t.P)
	}
	return f.support[t.P].Has(t.S, t.O)
}

// axiom names the rule by which a triple holds in every graph though it is not stored, or is "".
func (f *facts) axiom(t triple) string {
	if t.S.IsLiteral() || t.P == ontology.SameAsID && t.S == t.O {
		return closure.Axiom(f.terms(t))
	}
	return ""
}

// match is a rules.Matcher. It may pass on a triple more than once.
func (f *facts) match(_ int, want triple, yield func(triple) bool) bool {
	if want.P == 0 {
		for _, p := range f.view.Graph(0).Predicates(resource(want.S), resource(want.O)) {
			if want.P = p; !f.match(0, want, yield) {
				return false
			}
		}
		return true
	}
	if want.S != 0 && want.O != 0 {
		return !f.has(want) || yield(want)
	}
	order, key := store.BySubject, want.S
	if want.O != 0 {
		order, key = store.ByObject, want.O
	}
	found := func(key, value ontology.ID) bool {
		if order == store.ByObject {
			key, value = value, key
		}
		return yield(triple{S: key, P: want.P, O: value})
	}
	for _, spelling := range f.literals.Variants(nil, key) {
		if key != 0 && f.view.Equality.Rep(want.P) == ontology.SameAsID && !found(key, spelling) {
			return false
		}
		if !f.relation(want.P).Scan(order, spelling, func(run []pairs.Pair) bool { return f.respell(run, key, found) }) {
			return false
		}
	}
	return true
}

// respell passes on the pairs with each spelling of their values, and with the given key unless that is 0.
func (f *facts) respell(run []pairs.Pair, key ontology.ID, found func(key, value ontology.ID) bool) bool {
	var buffer [4]ontology.ID
	for _, p := range run {
		if key != 0 {
			p = pairs.Of(key, p.Value())
		}
		for _, value := range f.literals.Variants(buffer[:0], p.Value()) {
			if !found(p.Key(), value) {
				return false
			}
		}
	}
	return true
}

// resource turns a literal into "any term", since the hints know only the stored spelling.
func resource(id ontology.ID) ontology.ID {
	if id.IsLiteral() {
		return 0
	}
	return id
}

func (f *facts) relation(predicate ontology.ID) store.Relation {
	if f.relations[predicate] == nil {
		f.relations[predicate] = f.view.Graph(0).Relation(predicate)
	}
	return f.relations[predicate]
}

func (f *facts) has(t triple) bool {
	var subjects, objects [4]ontology.ID
	for _, s := range f.literals.Variants(subjects[:0], t.S) {
		for _, o := range f.literals.Variants(objects[:0], t.O) {
			if f.relation(t.P).Has(s, o) {
				return true
			}
		}
	}
	eq := f.view.Equality
	return f.axiom(triple{S: t.S, P: eq.Rep(t.P), O: t.O}) != "" || f.axiom(triple{S: t.S, P: eq.Rep(t.P), O: eq.Rep(t.O)}) != ""
}

// original is match without the triples that only respell an asserted one's
// object. It keeps equal terms from multiplying the readings of a list.
func (f *facts) original(_ int, want triple, yield func(triple) bool) bool {
	return f.match(0, want, func(t triple) bool {
		if want.O == 0 && !f.asserted(t) {
			for _, object := range f.support[t.P].Objects(nil, t.S) {
				if f.value(object) == f.value(t.O) {
					return true
				}
			}
		}
		return yield(t)
	})
}
