// Package rules holds the OWL 2 RL rule table and compiles it against a schema.
//
// Each rule is written once, as the W3C gives it. The compiler matches a
// rule's schema premises and leaves a rule over instance data whose classes
// and properties are constants. Proofs use the table as it stands.
package rules

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
)

// Node is a term's ID or, if negative, a variable.
type Node int64

// Var returns the variable with the given index, from 0.
func Var(index int) Node { return Node(^index) }

// IsVar reports whether the node is a variable.
func (n Node) IsVar() bool { return n < 0 }

// Index returns a variable's index.
func (n Node) Index() int { return int(^n) }

// Value returns a constant's ID, or a variable's binding, which is 0 if it has none.
func (n Node) Value(bindings []ontology.ID) ontology.ID {
	if n.IsVar() {
		return bindings[n.Index()]
	}
	return ontology.ID(n)
}

// Atom is a triple pattern.
type Atom [3]Node

// The positions in an Atom.
const (
	S = iota
	P
	O
)

// Ground returns the atom's triple under the bindings, with 0 for what is unbound.
func (a Atom) Ground(bindings []ontology.ID) ontology.IDTriple {
	return ontology.IDTriple{S: a[S].Value(bindings), P: a[P].Value(bindings), O: a[O].Value(bindings)}
}

// Key names a relation: a predicate's triples or, for rdf:type with a Class,
// that class's members. The zero Key stands for a variable predicate.
type Key struct{ Predicate, Class ontology.ID }

var (
	// AllTypes is rdf:type as one relation, which only a variable class needs.
	AllTypes = Key{Predicate: ontology.TypeID}
	// SameAs holds the owl:sameAs triples that merge nothing.
	SameAs = Key{Predicate: ontology.SameAsID}
)

// Key returns the relation that the atom reads or writes.
func (a Atom) Key() Key {
	switch {
	case a[P].IsVar():
		return Key{}
	case a[P] == Node(ontology.TypeID) && !a[O].IsVar():
		return Key{ontology.TypeID, ontology.ID(a[O])}
	}
	return Key{Predicate: ontology.ID(a[P])}
}

// Terms is what a filter may ask about IDs. It is safe for concurrent use.
type Terms interface {
	Term(ontology.ID) ontology.Term
	IllTyped(ontology.ID) bool
	// Members returns the terms for which an ID stands, itself included.
	Members(ontology.ID) []ontology.ID
}

// Filter is a condition on a rule's bindings.
type Filter struct {
	// Name tells apart filters that may disagree on the same arguments.
	Name  string
	Args  []Node
	Holds func(terms Terms, args []ontology.ID) bool
}

// Kind marks the rules that have a faster way than a join.
type Kind uint8

// The kinds of rule.
const (
	Plain      Kind = iota
	Transitive      // closes its head's relation
	Symmetric       // swaps its head's relation
	Equating        // concludes owl:sameAs of two variables that its body treats alike
	User            // its filters may tell equal terms apart
)

// Rule concludes Head wherever Body and Filters match.
type Rule struct {
	Name    string
	Kind    Kind
	Axioms  []Atom // ground schema premises that were matched already
	Body    []Atom
	Filters []Filter
	Head    Atom
	Vars    int
}

// substitute returns a copy of the rule with every node replaced.
func (r *Rule) substitute(replace func(Node) Node) *Rule {
	c := *r
	c.Head, c.Body, c.Filters = r.Head.substitute(replace), substituteAll(r.Body, replace), slices.Clone(r.Filters)
	for i := range c.Filters {
		c.Filters[i].Args = slices.Clone(c.Filters[i].Args)
		for j, n := range c.Filters[i].Args {
			c.Filters[i].Args[j] = replace(n)
		}
	}
	return &c
}

func (a Atom) substitute(replace func(Node) Node) Atom {
	return Atom{replace(a[S]), replace(a[P]), replace(a[O])}
}

func substituteAll(atoms []Atom, replace func(Node) Node) []Atom {
	out := make([]Atom, len(atoms))
	for i, a := range atoms {
		out[i] = a.substitute(replace)
	}
	return out
}

// hash agrees with sameLogic.
func (r *Rule) hash() uint64 {
	h := uint64(len(r.Filters))
	mix := func(a Atom) {
		for _, n := range a {
			h = (h ^ uint64(n)) * 0x9e3779b97f4a7c15
			h ^= h >> 29
		}
	}
	mix(r.Head)
	for _, a := range r.Body {
		mix(a)
	}
	return h
}

// sameLogic reports whether two rules derive the same, whatever axioms they came from.
func (r *Rule) sameLogic(other *Rule) bool {
	return r.Head == other.Head && r.Kind == other.Kind && slices.Equal(r.Body, other.Body) &&
		slices.EqualFunc(r.Filters, other.Filters, func(a, b Filter) bool {
			return a.Name == b.Name && slices.Equal(a.Args, b.Args)
		})
}

// IsInternal reports whether a predicate is one of the reasoner's own, whose
// triples record violations and match no variable predicate.
func IsInternal(predicate ontology.ID) bool {
	return predicate >= ontology.FirstInternalID && predicate < ontology.FirstFreeID
}
