package parser

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// groupParts is a group being read.
type groupParts struct {
	elements []algebra.Pattern
	filters  []*algebra.Expr
	// inScope has the variables of the first seen elements.
	inScope algebra.Vars
	seen    int
}

func (p *parser) group() *algebra.Group {
	g := p.groupParts()
	return algebra.NewGroup(g.elements, g.filters)
}

func (p *parser) groupParts() *groupParts {
	block, grouping := p.block, p.grouping
	p.grouping = nil
	g := new(groupParts)
	p.open("{")
	if p.at("SELECT") {
		g.elements = append(g.elements, p.subquery())
	} else {
		p.elements(g)
	}
	p.close("}")
	p.block, p.grouping = block, grouping
	return g
}

func (p *parser) newBlock() {
	p.blocks++
	p.block = p.blocks
}

func (p *parser) elements(g *groupParts) {
	p.newBlock()
	for separated := true; !p.at("}"); {
		if p.accept("FILTER") {
			g.filters = append(g.filters, p.constraint())
		} else if element := p.element(g); element != nil {
			p.count()
			g.elements = append(g.elements, element)
			p.newBlock()
		} else {
			if !separated {
				p.unexpected(`"." or "}"`)
			}
			p.triples(&g.elements)
			separated = p.accept(".")
			continue
		}
		p.accept(".")
		separated = true
	}
	ground(g.elements)
}

// element reads a pattern other than triples, if one begins here.
func (p *parser) element(g *groupParts) algebra.Pattern {
	start := p.tok.Offset
	switch {
	case p.at("{"):
		branches := []*algebra.Group{p.group()}
		for p.accept("UNION") {
			p.count()
			branches = append(branches, p.group())
		}
		if len(branches) == 1 {
			return branches[0]
		}
		return algebra.NewUnion(branches)
	case p.accept("OPTIONAL"):
		body := p.groupParts()
		return algebra.NewOptional(body.elements, body.filters)
	case p.accept("MINUS"):
		return algebra.NewMinus(p.group())
	case p.accept("GRAPH"):
		return p.inGraph(p.variableOrIRI(), p.group)
	case p.accept("VALUES"):
		return p.values()
	case p.accept("BIND"):
		for ; g.seen < len(g.elements); g.seen++ {
			g.inScope = g.inScope.Union(g.elements[g.seen].Variables().Possible)
		}
		p.open("(")
		e := p.expression()
		p.expect("AS")
		offset := p.tok.Offset
		bind := p.bind(offset, p.variable(), e, g.inScope)
		p.close(")")
		return bind
	case p.accept("SERVICE"):
		p.refuse(start, fault.New(fault.Refused, "service_refused", "SERVICE is not supported: a query never calls another server").
			WithFix("load that data, and query it here"))
		p.accept("SILENT")
		p.variableOrIRI()
		return p.group()
	}
	return nil
}

// bind makes an assignment to a variable that must not be in scope.
func (p *parser) bind(offset int, v algebra.Var, e *algebra.Expr, inScope algebra.Vars) *algebra.Bind {
	if inScope.Has(v) {
		p.fail(offset, "?%s already has a value here; choose another name after AS", p.symbols.Names[v])
	}
	if p.assigned.Has(v) {
		p.match(v)
	}
	p.assigned = p.assigned.Union(algebra.VarsOf(v))
	return algebra.NewBind(v, e)
}

func (p *parser) inGraph(name algebra.Node, body func() *algebra.Group) algebra.Pattern {
	outer := p.graph
	if p.graph = name; name.Var != 0 {
		p.match(name.Var)
		p.graph.Var = p.fresh()
	}
	p.graphs = append(p.graphs, name)
	slot := p.graph.Var
	group := body()
	p.graph = outer
	return algebra.NewGraph(name, slot, group)
}

func (p *parser) values() *algebra.Values {
	var vars []algebra.Var
	var rows [][]ontology.Term
	bracketed := p.accept("(")
	for bracketed && !p.accept(")") || !bracketed && vars == nil {
		start := p.tok.Offset
		v := p.variable()
		if slices.Contains(vars, v) {
			p.fail(start, "VALUES names ?%s twice", p.symbols.Names[v])
		}
		vars = append(vars, v)
	}
	p.match(vars...)
	for p.expect("{"); !p.accept("}"); {
		if bracketed {
			p.expect("(")
		}
		row := make([]ontology.Term, len(vars))
		for i := range row {
			if !p.accept("UNDEF") {
				row[i] = p.term("an IRI, a literal or UNDEF")
			}
		}
		if bracketed {
			p.expect(")")
		}
		rows = append(rows, row)
	}
	return algebra.NewValues(vars, rows)
}
