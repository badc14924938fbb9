package parser

import (
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

func (p *parser) path() *algebra.Path {
	return p.pathList(algebra.Alternative, "|", func() *algebra.Path { return p.pathList(algebra.Sequence, "/", p.pathStep) })
}

func (p *parser) pathList(op algebra.PathOp, separator string, part func() *algebra.Path) *algebra.Path {
	first := part()
	if !p.at(separator) {
		return first
	}
	list := &algebra.Path{Op: op, Parts: []*algebra.Path{first}}
	for p.accept(separator) {
		p.count()
		list.Parts = append(list.Parts, part())
	}
	return list
}

func (p *parser) pathStep() *algebra.Path {
	inverse := p.accept("^")
	var step *algebra.Path
	switch {
	case p.at("("):
		p.open("(")
		step = p.path()
		p.close(")")
	case p.accept("!"):
		step = p.negatedSet()
	default:
		step = &algebra.Path{Op: algebra.Link, Predicates: []ontology.Term{p.predicate()}}
	}
	switch {
	case p.accept("?"):
		step = &algebra.Path{Op: algebra.ZeroOrOne, Parts: []*algebra.Path{step}}
	case p.accept("*"):
		step = &algebra.Path{Op: algebra.ZeroOrMore, Parts: []*algebra.Path{step}}
	case p.accept("+"):
		step = &algebra.Path{Op: algebra.OneOrMore, Parts: []*algebra.Path{step}}
	}
	if inverse {
		return step.Inverse()
	}
	return step
}

func (p *parser) negatedSet() *algebra.Path {
	forward, backward := &algebra.Path{Op: algebra.Negated}, &algebra.Path{Op: algebra.Negated, Backward: true}
	member := func() {
		side := forward
		if p.accept("^") {
			side = backward
		}
		side.Predicates = append(side.Predicates, p.predicate())
	}
	if p.accept("(") {
		for more := !p.at(")"); more; more = p.accept("|") {
			member()
		}
		p.expect(")")
	} else {
		member()
	}
	switch {
	case backward.Predicates == nil:
		return forward
	case forward.Predicates == nil:
		return backward
	}
	return &algebra.Path{Op: algebra.Alternative, Parts: []*algebra.Path{forward, backward}}
}

// connect adds the patterns that match a path from s to o.
func (p *parser) connect(into *[]algebra.Pattern, s algebra.Node, path *algebra.Path, o algebra.Node) {
	if path.Backward && (path.Op == algebra.Link || path.Op == algebra.Negated) {
		s, o = o, s
	}
	switch path.Op {
	case algebra.Link:
		p.emit(into, s, algebra.Node{Term: path.Predicates[0]}, o)
	case algebra.Negated:
		var link []algebra.Pattern
		predicate := algebra.Node{Var: p.fresh()}
		p.emit(&link, s, predicate, o)
		var filters []*algebra.Expr
		for _, excluded := range path.Predicates {
			filters = append(filters, p.call("!=", algebra.Leaf(predicate), algebra.Leaf(algebra.Node{Term: excluded})))
		}
		*into = append(*into, algebra.NewGroup(link, filters))
	case algebra.Sequence:
		for i, part := range path.Parts {
			to := o
			if i < len(path.Parts)-1 {
				to = algebra.Node{Var: p.fresh()}
			}
			p.connect(into, s, part, to)
			s = to
		}
	case algebra.Alternative:
		branches := make([]*algebra.Group, len(path.Parts))
		for i, part := range path.Parts {
			var branch []algebra.Pattern
			p.connect(&branch, s, part, o)
			branches[i] = algebra.NewGroup(branch, nil)
		}
		*into = append(*into, algebra.NewUnion(branches))
	default:
		p.count()
		p.match(s.Var, o.Var)
		*into = append(*into, algebra.NewReach(s, path, o, p.graph))
	}
}

// ground marks the paths among a group's own elements that have an end in one of its triples.
func ground(elements []algebra.Pattern) {
	var nodes algebra.Vars
	for _, element := range elements {
		if t, ok := element.(*algebra.Triple); ok {
			nodes = nodes.Union(algebra.VarsOf(t.S.Var, t.O.Var))
		}
	}
	for _, element := range elements {
		if reach, ok := element.(*algebra.Reach); ok {
			reach.Grounded = nodes.Meets(reach.Certain)
		}
	}
}
