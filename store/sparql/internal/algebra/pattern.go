// Package algebra is a parsed query or update: graph patterns and expressions,
// each of which knows what it does to variables. Nothing here changes once the
// parser has returned it.
package algebra

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
)

// Node is a term or a variable. The zero Node names the default graph.
type Node struct {
	Term ontology.Term
	Var  Var
}

// Scope says how a pattern treats variables.
type Scope struct {
	Certain   Vars // bound in every solution
	Possible  Vars // bound in some; SPARQL's "in scope"
	Mentioned Vars // occurring anywhere within
	// Sensitive variables change the pattern's meaning if they have a value
	// before it is evaluated. Giving a value to any other only selects the
	// solutions that agree with it, so a join may pass that value in.
	Sensitive Vars
	// Volatile patterns give other solutions each time that they are evaluated.
	Volatile bool
}

// Pattern is anything that gives solutions.
type Pattern interface{ Variables() *Scope }

// Variables implements Pattern.
func (s *Scope) Variables() *Scope { return s }

// binding is the scope of a pattern that always binds vars, and reads a graph.
func binding(vars Vars, graph Node) Scope {
	return Scope{Certain: vars, Possible: vars, Mentioned: vars.Union(VarsOf(graph.Var))}
}

func (s *Scope) mention(vars Vars, volatile bool) {
	s.Mentioned, s.Volatile = s.Mentioned.Union(vars), s.Volatile || volatile
}

// Quad is a triple of nodes in a graph.
type Quad struct{ S, P, O, G Node }

// Triple matches a triple pattern. A variable for the graph is either the Slot
// of an enclosing Graph or, if it is Certain, bound by the match.
type Triple struct {
	Scope
	Quad
}

// NewTriple makes a Triple.
func NewTriple(q Quad) *Triple { return &Triple{binding(VarsOf(q.S.Var, q.P.Var, q.O.Var), q.G), q} }

// Union gives the solutions of each branch.
type Union struct {
	Scope
	Branches []*Group
}

// NewUnion makes a Union.
func NewUnion(branches []*Group) *Union {
	u := &Union{Scope{Certain: branches[0].Certain}, branches}
	for _, b := range branches {
		u.Certain, u.Possible = u.Certain.Intersect(b.Certain), u.Possible.Union(b.Possible)
		u.mention(b.Mentioned, b.Volatile)
	}
	return u
}

// Graph evaluates its body in each graph that Name matches. If Name is a
// variable, the body's triples read the graph from Slot, which no query can name.
type Graph struct {
	Scope
	Name Node
	Slot Var
	Body *Group
}

// NewGraph makes the pattern for GRAPH. Where it can, that is the body's
// triples alone, so that they are ordered freely among those around them.
func NewGraph(name Node, slot Var, body *Group) Pattern {
	within := func(p Pattern) bool {
		t, ok := p.(*Triple)
		return ok && t.G == Node{name.Term, slot}
	}
	switch {
	case name.Var == 0 && slices.ContainsFunc(body.Elements, within):
		return body
	case len(body.Elements) > 0 && body.Sensitive.IsEmpty() && !slices.ContainsFunc(body.Elements, func(p Pattern) bool { return !within(p) }) &&
		!slices.ContainsFunc(body.Filters, func(e *Expr) bool { return e.HasExists }):
		quads := make([]Pattern, len(body.Elements))
		for i, element := range body.Elements {
			q := element.(*Triple).Quad
			q.G = name
			quads[i] = &Triple{binding(VarsOf(q.S.Var, q.P.Var, q.O.Var, name.Var), name), q}
		}
		return NewGroup(quads, body.Filters)
	}
	named := VarsOf(name.Var)
	return &Graph{Scope{
		Certain: body.Certain.Union(named), Possible: body.Possible.Union(named),
		Mentioned: body.Mentioned.Union(named).Minus(VarsOf(slot)), Volatile: body.Volatile,
	}, name, slot, body}
}

// Values gives a solution for each row. A zero Term is UNDEF.
type Values struct {
	Scope
	Vars []Var
	Rows [][]ontology.Term
}

// NewValues makes a Values.
func NewValues(vars []Var, rows [][]ontology.Term) *Values {
	v := &Values{binding(VarsOf(vars...), Node{}), vars, rows}
	for i := range vars {
		if slices.ContainsFunc(rows, func(row []ontology.Term) bool { return row[i] == "" }) {
			v.Certain = v.Certain.Minus(VarsOf(vars[i]))
		}
	}
	return v
}

// Aggregate is one set function. A nil Arg is the * of COUNT.
type Aggregate struct {
	Var       Var
	Func      string
	Arg       *Expr
	Separator string
	// Distinct, if not nil, has the variables in which the rows that count must differ.
	Distinct []Var
}

// Aggregation gives a solution for each group of its input.
type Aggregation struct {
	Scope
	Input      *Group
	Keys       []Var
	Aggregates []Aggregate
}

// NewAggregation makes an Aggregation.
func NewAggregation(input *Group, keys Vars, aggregates []Aggregate) *Aggregation {
	a := &Aggregation{Scope{Certain: keys.Intersect(input.Certain), Possible: keys}, input, keys.List(), aggregates}
	for _, aggregate := range aggregates {
		if a.Possible = a.Possible.Union(VarsOf(aggregate.Var)); aggregate.Arg != nil {
			a.mention(aggregate.Arg.Vars, aggregate.Arg.Volatile)
		}
	}
	a.mention(input.Mentioned.Union(a.Possible), input.Volatile)
	a.Sensitive = a.Mentioned.Minus(a.Certain)
	return a
}

// OrderKey is one key of ORDER BY.
type OrderKey struct {
	Var        Var
	Descending bool
}

// NoLimit is the Limit of a query without LIMIT.
const NoLimit = 1<<62 - 1

// Modifiers turn a pattern's solutions into a sequence.
type Modifiers struct {
	Order         []OrderKey
	Project       []Var
	Distinct      bool
	Offset, Limit int64
}

// Select applies modifiers to a pattern.
type Select struct {
	Scope
	Modifiers
	Where *Group
}

// NewSelect makes a Select.
func NewSelect(where *Group, m Modifiers) *Select {
	projected := VarsOf(m.Project...)
	s := &Select{Scope{Certain: projected.Intersect(where.Certain), Possible: projected, Mentioned: projected}, m, where}
	s.mention(where.Mentioned, where.Volatile)
	for _, key := range m.Order {
		s.mention(VarsOf(key.Var), false)
	}
	switch {
	case m.Offset > 0 || m.Limit != NoLimit:
		s.Sensitive = s.Mentioned
	case m.Distinct:
		s.Sensitive = s.Mentioned.Minus(s.Certain)
	}
	return s
}
