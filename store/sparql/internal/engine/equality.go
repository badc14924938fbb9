package engine

import (
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/xsd"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// implied returns a pattern that every solution which passes an equality filter
// matches, or nil. Joining it early turns a search into a look-up. If it is
// exact, only those solutions match it.
func (r *run) implied(e *algebra.Expr, g *algebra.Group) (p algebra.Pattern, exact bool) {
	certain := g.Certain.Minus(r.given)
	if v, terms := r.candidates(e); certain.Has(v) {
		return valuesOf(v, terms), true
	}
	if e.Op != "=" && e.Op != "SAMETERM" || e.Args[0].Var == 0 || e.Args[1].Var == 0 {
		return nil, false
	}
	// One of the two may come from outside the group, as in OPTIONAL and EXISTS. That one is only read.
	if inner := e.Vars.Intersect(g.Possible); !inner.IsEmpty() && inner.Minus(certain).IsEmpty() {
		return &alias{algebra.Scope{Possible: inner, Mentioned: e.Vars}, e}, false
	}
	return nil, false
}

// equalsOnlyItself holds for resources and strings, but not, say, for numbers.
func equalsOnlyItself(t ontology.Term) bool { return !t.IsLiteral() || xsd.Of(t).Kind >= xsd.String }

// candidates finds the only terms that a filter such as ?x = <a> lets a variable
// have. It returns 0 if it cannot.
func (r *run) candidates(e *algebra.Expr) (v algebra.Var, terms []ontology.Term) {
	switch e.Op {
	case "||":
		for i, arg := range e.Args {
			other, more := r.candidates(arg)
			if other == 0 || i > 0 && other != v {
				return 0, nil
			}
			v, terms = other, append(terms, more...)
		}
	case "=", "SAMETERM", "in":
		subject, others := e.Args[0], e.Args[1:]
		if e.Op != "in" && r.constantTerm(subject) != "" {
			subject, others = e.Args[1], e.Args[:1]
		}
		if v = subject.Var; r.given.Has(v) {
			return 0, nil
		}
		for _, other := range others {
			term := r.constantTerm(other)
			if term == "" || e.Op != "SAMETERM" && !equalsOnlyItself(term) {
				return 0, nil
			}
			terms = append(terms, term)
		}
	}
	return v, terms
}

func (r *run) constantTerm(e *algebra.Expr) ontology.Term {
	if r.given.Has(e.Var) {
		return r.Bindings[r.symbols.Names[e.Var]]
	}
	return e.Term
}

func valuesOf(v algebra.Var, terms []ontology.Term) *algebra.Values {
	var rows [][]ontology.Term
	seen := map[ontology.Term]bool{}
	for i, term := range terms {
		if !seen[term] {
			seen[term], rows = true, append(rows, terms[i:i+1])
		}
	}
	return algebra.NewValues([]algebra.Var{v}, rows)
}

// alias copies a value from one variable of an equality to the other, where that loses no solution.
type alias struct {
	algebra.Scope
	equality *algebra.Expr
}

func (r *run) alias(a *alias) operator {
	return func(next step) step {
		return func() bool {
			source, target := a.equality.Args[0].Var, a.equality.Args[1].Var
			if r.row[source] == 0 {
				source, target = target, source
			}
			id, to := r.row[source], &r.row[target]
			if *to != 0 || !a.Possible.Has(target) || id.IsLiteral() && a.equality.Op == "=" && !equalsOnlyItself(r.terms.term(id)) {
				return next()
			}
			*to = r.terms.public(id)
			more := next()
			*to = 0
			return more
		}
	}
}

// afterAlias returns the search for a triple, path or VALUES, improved if only an alias leads into it. A number or date
// has many spellings and is not copied, so for each but the first the solutions are found by hashing.
func (r *run) afterAlias(it *item, search operator, f *frame) operator {
	for _, a := range it.aliases {
		inner, outer := a.equality.Args[0], a.equality.Args[1]
		if it.Possible.Has(outer.Var) {
			inner, outer = outer, inner
		}
		others := it.Possible.Minus(inner.Vars).Minus(r.given)
		if a.equality.Op != "=" || !it.Certain.Has(inner.Var) || f.certain.Has(inner.Var) || others.Meets(f.visible().Union(outer.Vars)) {
			continue
		}
		untraced := *f
		untraced.trace = nil
		hashed := r.hashed(r.newItem(it.pattern), inner, outer, &untraced)
		return func(next step) step {
			searched, search, hashed := false, search(next), hashed(next)
			return func() bool {
				switch {
				case r.row[inner.Var] != 0 || r.row[outer.Var] == 0:
				case searched:
					return hashed()
				default:
					searched = true
				}
				return search()
			}
		}
	}
	return search
}
