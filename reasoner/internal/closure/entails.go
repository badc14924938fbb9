package closure

import (
	"slices"
	"sync"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/xsd"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
)

// axiomatic is the closure of the empty graph, less x owl:sameAs x.
var axiomatic = sync.OnceValue(func() map[ontology.IDTriple]bool {
	set := map[ontology.IDTriple]bool{}
	for _, atom := range slices.Concat(rules.Axiomatic(), rules.ParsePattern(
		"owl:Thing rdfs:subClassOf owl:Thing . owl:Nothing rdfs:subClassOf owl:Nothing . owl:Nothing rdfs:subClassOf owl:Thing . "+
			"owl:Thing owl:equivalentClass owl:Thing . owl:Nothing owl:equivalentClass owl:Nothing").Atoms) {
		set[atom.Ground(nil)] = true
	}
	return set
})

// tautology reports whether a triple without literals holds in every graph.
func tautology(t ontology.IDTriple) bool {
	if t.P == ontology.SameAsID {
		return t.S == t.O
	}
	return max(t.S, t.P, t.O) < ontology.FirstInternalID && axiomatic()[t]
}

// Axiom returns the rule by which a triple holds in every graph with no
// premise, though it is not stored, or "".
func Axiom(t ontology.Triple) string {
	literals := t.S.IsLiteral() && t.O.IsLiteral()
	switch {
	case t.P == ontology.OWLSameAs && literals && sameValue(t.S, t.O):
		return "dt-eq"
	case t.P == ontology.OWLSameAs && t.S == t.O:
		return "eq-ref"
	case t.P == ontology.OWLDifferentFrom && literals && xsd.Differ(t.S, t.O):
		return "dt-diff"
	case t.P == ontology.RDFType && t.S.IsLiteral() && xsd.Supported(t.O) && xsd.InValueSpace(t.S, t.O):
		return "dt-type2"
	}
	return ""
}

func sameValue(a, b ontology.Term) bool {
	x, okA := xsd.Canonical(a)
	y, okB := xsd.Canonical(b)
	return okA && okB && x == y
}

// Entails implements store.Dataset. Literals match by value.
func (v *View) Entails(t ontology.Triple) bool {
	if Axiom(t) != "" || tautology(ontology.IDTriple{S: ontology.Fixed(t.S), P: ontology.Fixed(t.P), O: ontology.Fixed(t.O)}) && t.P != ontology.OWLSameAs {
		return true
	}
	_, found := v.Find(t)
	return found
}

// Find returns a triple of the generalised closure that says the same as t:
// t itself, or else one with other spellings of its literals.
func (v *View) Find(t ontology.Triple) (ontology.IDTriple, bool) {
	spellings := func(term ontology.Term) []ontology.ID {
		ids := []ontology.ID{v.Lookup(term)}
		if term.IsLiteral() {
			ids = NewLiterals(v.Snapshot).WithValueOf(ids, term)
		}
		return slices.DeleteFunc(ids, func(id ontology.ID) bool { return id == 0 })
	}
	p := v.Lookup(t.P)
	relation := v.Generalised().Graph(0).Relation(p)
	for _, s := range spellings(t.S) {
		for _, o := range spellings(t.O) {
			if relation.Has(s, o) {
				return ontology.IDTriple{S: s, P: p, O: o}, true
			}
		}
	}
	return ontology.IDTriple{}, false
}
