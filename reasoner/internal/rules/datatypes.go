package rules

import (
	"sync"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/xsd"
)

// Table 8 speaks of every literal there is. dt-eq is the evaluator's joining
// of literals by value, and dt-type2 runs only where a rule needs it.

// Datatypes lists the datatypes that OWL 2 RL supports.
var Datatypes = sync.OnceValue(func() (ids []ontology.ID) {
	for id := range ontology.FirstInternalID {
		if term := ontology.FixedTerm(id); term != "" && xsd.Supported(term) {
			ids = append(ids, id)
		}
	}
	return ids
})

func typed(subject, class Node) Atom { return Atom{subject, Node(ontology.TypeID), class} }

// datatypeRules returns dt-type1 and dt-not-type for each datatype.
func datatypeRules() (all []*Rule) {
	literal := Var(0)
	for _, id := range Datatypes() {
		datatype := ontology.FixedTerm(id)
		outside := Filter{Name: "!outside" + string(datatype), Args: []Node{literal}, Holds: func(t Terms, a []ontology.ID) bool {
			if !a[0].IsLiteral() || t.IllTyped(a[0]) {
				return false
			}
			term := t.Term(a[0])
			valueKnown := term.Lang() != "" || term.Datatype() != ontology.RDFSLiteral && xsd.Supported(term.Datatype())
			return valueKnown && !xsd.InValueSpace(term, datatype)
		}}
		all = append(all,
			&Rule{Name: "dt-type1", Head: typed(Node(id), fixed(ontology.RDFSDatatype))},
			&Rule{
				Name: "dt-not-type", Body: []Atom{typed(literal, Node(id))}, Filters: []Filter{outside},
				Head: Atom{literal, clashOf("dt-not-type"), Node(id)}, Vars: 1,
			})
	}
	return all
}

// typingRule is dt-type2 for one datatype and the objects of a predicate, which may be Var(2).
func typingRule(datatype ontology.ID, predicate Node) *Rule {
	term := ontology.FixedTerm(datatype)
	inside := Filter{Name: "!inside" + string(term), Args: []Node{Var(1)}, Holds: func(t Terms, a []ontology.ID) bool {
		return a[0].IsLiteral() && xsd.InValueSpace(t.Term(a[0]), term)
	}}
	return &Rule{
		Name: "dt-type2", Body: []Atom{{Var(0), predicate, Var(1)}}, Filters: []Filter{inside},
		Head: typed(Var(1), Node(datatype)), Vars: 3,
	}
}

// illTypedRule reports each use of a literal whose lexical form its datatype does not allow.
func illTypedRule() *Rule {
	illTyped := Filter{Name: "!ill-typed", Args: []Node{Var(1)}, Holds: func(t Terms, a []ontology.ID) bool { return t.IllTyped(a[0]) }}
	return &Rule{
		Name: "dt-ill-typed", Body: []Atom{{Var(0), Var(2), Var(1)}}, Filters: []Filter{illTyped},
		Head: Atom{Var(0), clashOf("dt-ill-typed"), Var(1)}, Vars: 3,
	}
}
