package parser

import (
	"slices"
	"strconv"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// grouping is what GROUP BY and the aggregates of one query ask for.
type grouping struct {
	grouped    bool
	keys       algebra.Vars
	inputs     []algebra.Pattern // bind computed keys and arguments
	aggregates []algebra.Aggregate
}

// column is one item of a SELECT clause.
type column struct {
	offset   int
	variable algebra.Var
	expr     *algebra.Expr // nil for a plain variable
}

// selection is the clauses around a pattern.
type selection struct {
	grouping
	algebra.Modifiers
	star    int // the offset of the * in SELECT *, or 0
	columns []column
	having  []*algebra.Expr
	order   []*algebra.Expr // parallel to Modifiers.Order
	values  *algebra.Values
}

// Query parses a query.
func Query(text, base string, prefixes ontology.Prefixes) (*algebra.Query, error) {
	return parse(text, base, prefixes, (*parser).query)
}

func (p *parser) query() *algebra.Query {
	p.prologue()
	q := &algebra.Query{Form: algebra.Form(p.keyword()), Prefixes: p.prefixes}
	var s selection
	var where *algebra.Group
	switch {
	case p.at("SELECT"):
		p.selectClause(&s)
	case p.accept("ASK"):
	case p.accept("CONSTRUCT"):
		if p.at("{") {
			q.Template = p.readTemplate(&template{}, false)
			break
		}
		q.From = p.dataset("FROM")
		p.expect("WHERE")
		q.Template = p.readTemplate(&template{}, false)
		where = p.patternOf(q.Template)
	case p.accept("DESCRIBE"):
		if p.at("*") {
			s.star = p.take().Offset
		}
		for s.star == 0 && (q.Describe == nil || p.atVariable() || p.atIRI()) {
			q.Describe = append(q.Describe, p.variableOrIRI())
		}
	case isVerb(p.keyword()):
		p.fail(p.tok.Offset, "%s begins an update, not a query; run it as an update", p.keyword())
	default:
		p.unexpected("SELECT, ASK, CONSTRUCT or DESCRIBE")
	}
	if where == nil {
		q.From, where = p.dataset("FROM"), algebra.NewGroup(nil, nil)
		if p.accept("WHERE") || p.at("{") || q.Form != algebra.DescribeForm {
			where = p.group()
		}
	}
	s.Project = variablesOf(q.Template, q.Describe)
	q.Root = p.modified(&s, where)
	if q.Form == algebra.DescribeForm && s.star != 0 {
		for _, v := range q.Root.Project {
			q.Describe = append(q.Describe, algebra.Node{Var: v})
		}
	}
	q.Symbols, q.Graphs, q.Unsupported = p.symbols, p.graphs, p.unsupported
	return q
}

func variablesOf(quads []algebra.Quad, nodes []algebra.Node) []algebra.Var {
	var vars []algebra.Var
	for _, q := range quads {
		vars = append(vars, q.S.Var, q.P.Var, q.O.Var, q.G.Var)
	}
	for _, n := range nodes {
		vars = append(vars, n.Var)
	}
	return algebra.VarsOf(vars...).List()
}

func (p *parser) dataset(keyword string) (d algebra.Dataset) {
	for p.accept(keyword) {
		if p.accept("NAMED") {
			d.Named = append(d.Named, p.iri())
		} else {
			d.Default = append(d.Default, p.iri())
		}
	}
	return d
}

func (p *parser) subquery() *algebra.Select {
	outer := p.scope
	if projected := p.projectedNames(); projected != nil {
		p.scope = &scope{vars: map[string]algebra.Var{}, parent: outer, projected: projected}
	}
	var s selection
	p.selectClause(&s)
	p.accept("WHERE")
	selected := p.modified(&s, p.group())
	p.scope = outer
	return selected
}

// projectedNames looks ahead through a SELECT clause. It returns nil for SELECT *.
func (p *parser) projectedNames() (names map[string]bool) {
	ahead, depth, afterAS := *p.lexer, 0, false
	for tok := new(lexer.Token); ahead.Next(tok) == nil && tok.Kind != lexer.EOF; afterAS = tok.IsWord("AS") {
		switch {
		case tok.Is("("):
			depth++
		case tok.Is(")"):
			depth--
		case depth <= 0 && tok.Is("{"):
			return names
		case tok.Kind == lexer.Variable && (depth == 0 || depth == 1 && afterAS):
			if names == nil {
				names = map[string]bool{}
			}
			names[tok.Text] = true
		}
	}
	return names
}

func (p *parser) selectClause(s *selection) {
	p.expect("SELECT")
	if s.Distinct = p.accept("DISTINCT"); !s.Distinct {
		p.accept("REDUCED")
	}
	if p.at("*") {
		s.star = p.take().Offset
		return
	}
	if !p.atVariable() && !p.at("(") {
		p.unexpected(`"*", a variable or "(expression AS ?name)"`)
	}
	p.grouping = &s.grouping
	for p.atVariable() || p.at("(") {
		p.count()
		var c column
		if p.at("(") {
			p.open("(")
			c.expr = p.expression()
			p.expect("AS")
		}
		c.offset = p.tok.Offset
		if c.variable = p.variable(); c.expr != nil {
			p.close(")")
		}
		s.columns = append(s.columns, c)
	}
	p.grouping = nil
}

// modified reads the clauses that follow a pattern, and applies them all.
func (p *parser) modified(s *selection, where *algebra.Group) *algebra.Select {
	if s.grouped = p.accept("GROUP"); s.grouped {
		p.expect("BY")
		p.groupKeys(s, where.Possible)
	}
	p.grouping = &s.grouping
	for more := p.accept("HAVING"); more; more = p.atConstraint() {
		s.having = append(s.having, p.constraint())
	}
	if p.accept("ORDER") {
		p.expect("BY")
		p.orderKeys(s)
	}
	p.grouping = nil
	s.Limit = algebra.NoLimit
	if p.accept("LIMIT") {
		if s.Limit = p.rowCount(); p.accept("OFFSET") {
			s.Offset = p.rowCount()
		}
	} else if p.accept("OFFSET") {
		if s.Offset = p.rowCount(); p.accept("LIMIT") {
			s.Limit = p.rowCount()
		}
	}
	if p.accept("VALUES") {
		s.values = p.values()
	}
	return p.assemble(s, where)
}

func (p *parser) groupKeys(s *selection, inScope algebra.Vars) {
	for more := true; more; more = p.atVariable() || p.atConstraint() {
		var key algebra.Var
		switch {
		case p.atVariable():
			key = p.variable()
		case p.at("("):
			p.open("(")
			if e := p.expression(); p.accept("AS") {
				offset := p.tok.Offset
				if key = p.variable(); key != e.Var {
					s.inputs = append(s.inputs, p.bind(offset, key, e, inScope.Union(s.keys)))
				}
			} else {
				key = p.variableFor(e, &s.inputs)
			}
			p.close(")")
		default:
			key = p.variableFor(p.constraint(), &s.inputs)
		}
		s.keys = s.keys.Union(algebra.VarsOf(key))
	}
}

func (p *parser) orderKeys(s *selection) {
	for more := true; more; more = p.atVariable() || p.atConstraint() || p.at("ASC") || p.at("DESC") {
		p.count()
		s.Order = append(s.Order, algebra.OrderKey{Descending: p.at("DESC")})
		switch {
		case p.accept("ASC") || p.accept("DESC"):
			s.order = append(s.order, p.bracketed())
		case p.atVariable():
			s.order = append(s.order, p.primary())
		default:
			s.order = append(s.order, p.constraint())
		}
	}
}

func (p *parser) rowCount() int64 {
	if p.tok.Kind != lexer.Integer || p.tok.Text[0] < '0' {
		p.unexpected("a number of rows")
	}
	n, _ := strconv.ParseInt(p.take().Text, 10, 64) // the greatest int64 if out of range
	return min(n, algebra.NoLimit)
}

// assemble puts the clauses in the order of section 18.2.4, except that HAVING
// also sees the names that SELECT gives.
func (p *parser) assemble(s *selection, where *algebra.Group) *algebra.Select {
	elements := []algebra.Pattern{where}
	grouped := s.grouped || len(s.aggregates) > 0
	if grouped {
		elements[0] = p.aggregation(s, where)
	}
	inScope := elements[0].Variables().Possible
	if s.values != nil {
		elements, inScope = append(elements, s.values), inScope.Union(s.values.Possible)
	}
	if s.star != 0 {
		s.Project = p.named(inScope)
	}
	for _, c := range s.columns {
		if c.expr != nil {
			elements = append(elements, p.bind(c.offset, c.variable, c.expr, inScope))
			inScope = inScope.Union(algebra.VarsOf(c.variable))
		}
		if !slices.Contains(s.Project, c.variable) {
			s.Project = append(s.Project, c.variable)
		}
	}
	for i, e := range s.order {
		s.Order[i].Var = p.variableFor(e, &elements)
	}
	if grouped || len(elements) > 1 || s.having != nil {
		where = algebra.NewGroup(elements, s.having)
	}
	return algebra.NewSelect(where, s.Modifiers)
}

func (p *parser) aggregation(s *selection, where *algebra.Group) *algebra.Aggregation {
	if s.star != 0 {
		p.fail(s.star, "* cannot be used with GROUP BY or aggregates; name the variables")
	}
	available := s.keys
	for _, c := range s.columns {
		used := algebra.VarsOf(c.variable)
		if c.expr != nil {
			used = c.expr.Vars.Intersect(where.Possible)
		}
		for v := range used.Minus(available).All() {
			p.fail(c.offset, "?%s is neither grouped nor aggregated; add it to GROUP BY or write SAMPLE(?%[1]s)", p.symbols.Names[v])
		}
		available = available.Union(algebra.VarsOf(c.variable))
	}
	for i, a := range s.aggregates {
		if a.Arg == nil && a.Distinct != nil {
			s.aggregates[i].Distinct = p.named(where.Possible)
		}
	}
	for _, e := range slices.Concat(s.having, s.order) {
		for v := range e.Vars.Intersect(where.Possible).Minus(available).All() {
			s.aggregates = append(s.aggregates, algebra.Aggregate{Var: v, Func: "SAMPLE", Arg: algebra.Leaf(algebra.Node{Var: v})})
			available = available.Union(algebra.VarsOf(v))
		}
	}
	if s.inputs != nil {
		where = algebra.NewGroup(append([]algebra.Pattern{where}, s.inputs...), nil)
	}
	return algebra.NewAggregation(where, s.keys, s.aggregates)
}
