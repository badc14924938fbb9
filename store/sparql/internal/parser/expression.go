package parser

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
	"github.com/gyre-rdf/gyre/store/sparql/internal/function"
)

func (p *parser) call(op string, args ...*algebra.Expr) *algebra.Expr {
	p.count()
	return algebra.Call(op, args...)
}

func (p *parser) expression() *algebra.Expr {
	return p.connective("||", func() *algebra.Expr { return p.connective("&&", p.relational) })
}

func (p *parser) connective(op string, operand func() *algebra.Expr) *algebra.Expr {
	operands := []*algebra.Expr{operand()}
	for p.accept(op) {
		p.count()
		operands = append(operands, operand())
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return algebra.Call(op, operands...)
}

func (p *parser) relational() *algebra.Expr {
	left := p.additive()
	if p.tok.Kind == lexer.Punct && slices.Contains([]string{"=", "!=", "<", "<=", ">", ">="}, p.tok.Text) {
		op := p.take().Text
		return p.call(op, left, p.additive())
	}
	negated := p.accept("NOT")
	if !negated && !p.at("IN") {
		return left
	}
	p.expect("IN")
	member := p.call("in", append([]*algebra.Expr{left}, p.arguments()...)...)
	if negated {
		return p.call("!", member)
	}
	return member
}

func (p *parser) additive() *algebra.Expr {
	for left := p.multiplicative(); ; {
		number := p.tok.Kind == lexer.Integer || p.tok.Kind == lexer.Decimal || p.tok.Kind == lexer.Double
		switch {
		case p.at("+") || p.at("-"):
			op := p.take().Text
			left = p.call(op, left, p.multiplicative())
		case number && (p.tok.Text[0] == '+' || p.tok.Text[0] == '-'):
			left = p.call("+", left, p.multiplicative())
		default:
			return left
		}
	}
}

func (p *parser) multiplicative() *algebra.Expr {
	left := p.unary()
	for p.at("*") || p.at("/") {
		op := p.take().Text
		left = p.call(op, left, p.unary())
	}
	return left
}

func (p *parser) unary() *algebra.Expr {
	switch {
	case p.accept("!"):
		return p.call("!", p.primary())
	case p.accept("+"):
		return p.call("pos", p.primary())
	case p.accept("-"):
		return p.call("neg", p.primary())
	}
	return p.primary()
}

func (p *parser) primary() *algebra.Expr {
	switch {
	case p.at("("):
		return p.bracketed()
	case p.atVariable():
		e := algebra.Leaf(algebra.Node{Var: p.variable()})
		p.symbols.Evaluated = p.symbols.Evaluated.Union(e.Vars)
		return e
	case p.tok.Kind == lexer.Word && !p.at("true") && !p.at("false"):
		return p.builtin()
	}
	start := p.tok.Offset
	term := p.term("an expression")
	if !term.IsIRI() || !p.at("(") {
		return algebra.Leaf(algebra.Node{Term: term})
	}
	p.count()
	p.open("(")
	p.accept("DISTINCT") // of a custom aggregate, which is refused like any unknown function
	args := p.argumentList()
	builtin, known := function.Cast(term)
	if !known {
		p.refuse(start, fault.New(fault.Input, "unknown_function", "unknown function %s", term).
			WithFix("use the functions of SPARQL 1.1 and casts to XSD datatypes"))
	}
	return algebra.Apply(string(term), builtin, args)
}

func (p *parser) bracketed() *algebra.Expr {
	p.open("(")
	e := p.expression()
	p.close(")")
	return e
}

func (p *parser) arguments() []*algebra.Expr {
	p.open("(")
	return p.argumentList()
}

func (p *parser) argumentList() (args []*algebra.Expr) {
	for more := !p.at(")"); more; more = p.accept(",") {
		args = append(args, p.expression())
	}
	p.close(")")
	return args
}

// atConstraint reports whether a bracketed expression or a call begins here.
func (p *parser) atConstraint() bool {
	name := p.keyword()
	_, builtin := function.Lookup(name)
	return p.at("(") || p.atIRI() || builtin || isAggregate(name) || name == "NOT" || name == "EXISTS" || name == "URI"
}

func (p *parser) constraint() *algebra.Expr {
	if p.tok.Kind != lexer.Word && !p.atConstraint() || p.at("true") || p.at("false") {
		p.unexpected("an expression in brackets or a function call")
	}
	bracketed, e := p.at("("), p.primary()
	if !bracketed && e.Term != "" {
		p.unexpected(`"("`)
	}
	return e
}

func (p *parser) builtin() *algebra.Expr {
	name, tok := p.keyword(), p.take()
	switch {
	case name == "NOT":
		p.expect("EXISTS")
		return p.call("!", algebra.Exists(p.fresh(), p.group()))
	case name == "EXISTS":
		return algebra.Exists(p.fresh(), p.group())
	case isAggregate(name):
		return p.aggregate(name, tok.Offset)
	case name == "IRI" || name == "URI":
		return p.call("IRI", p.bracketed(), algebra.Leaf(algebra.Node{Term: ontology.String(p.base)}))
	}
	builtin, known := function.Lookup(name)
	if !known && p.at("(") {
		p.fail(tok.Offset, "unknown function %s", tok.Describe())
	} else if !known {
		panic(abort{p.lexer.Unexpected(&tok, "an expression")})
	}
	args := p.arguments()
	if len(args) < builtin.MinArgs || len(args) > builtin.MaxArgs {
		p.fail(tok.Offset, "%s cannot take %d arguments", name, len(args))
	}
	if name == "BOUND" && args[0].Var == 0 {
		p.fail(tok.Offset, "BOUND takes a variable")
	}
	if name == "REGEX" || name == "REPLACE" {
		p.checkPattern(tok.Offset, args[1], args[builtin.MinArgs:])
	}
	return p.call(name, args...)
}

// checkPattern refuses a constant regular expression before any row depends on it.
func (p *parser) checkPattern(offset int, pattern *algebra.Expr, flags []*algebra.Expr) {
	given := ontology.String("")
	if len(flags) > 0 {
		given = flags[0].Term
	}
	if pattern.Term == "" || given == "" {
		return
	}
	if err := function.CheckPattern(pattern.Term.Value(), given.Value()); err != nil {
		p.refuse(offset, err)
	}
}

func isAggregate(name string) bool {
	return slices.Contains([]string{"COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT"}, name)
}

// aggregate reads a set function, and returns the variable that will have its value.
func (p *parser) aggregate(name string, offset int) *algebra.Expr {
	g := p.grouping
	if g == nil {
		p.fail(offset, "%s is allowed only in SELECT, HAVING and ORDER BY, and not within another aggregate", name)
	}
	p.grouping = nil
	a := algebra.Aggregate{Var: p.fresh(), Func: name, Separator: " "}
	p.open("(")
	distinct := p.accept("DISTINCT")
	if name != "COUNT" || !p.accept("*") {
		a.Arg = p.expression()
	}
	if name == "GROUP_CONCAT" && p.accept(";") {
		p.expect("SEPARATOR")
		if p.expect("="); p.tok.Kind != lexer.String {
			p.unexpected("a string")
		}
		a.Separator = p.take().Text
	}
	p.close(")")
	switch {
	case distinct && a.Arg == nil:
		a.Distinct = []algebra.Var{} // filled in once the pattern is known
	case distinct:
		a.Distinct = []algebra.Var{p.variableFor(a.Arg, &g.inputs)}
		a.Arg = algebra.Leaf(algebra.Node{Var: a.Distinct[0]})
	}
	g.aggregates, p.grouping = append(g.aggregates, a), g
	return algebra.Leaf(algebra.Node{Var: a.Var})
}

// variableFor returns a variable with the value of e, adding a Bind if that takes one.
func (p *parser) variableFor(e *algebra.Expr, binds *[]algebra.Pattern) algebra.Var {
	if e.Var != 0 {
		return e.Var
	}
	v := p.fresh()
	*binds = append(*binds, algebra.NewBind(v, e))
	return v
}
