package sparql

import (
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
	"github.com/gyre-rdf/gyre/store/sparql/internal/function"
	"github.com/gyre-rdf/gyre/store/sparql/internal/parser"
)

// Rule is a CONSTRUCT that a reasoner can apply to a fixed point: it only ever
// adds triples, and makes no new terms.
type Rule struct {
	Vars       []string // "" for one that stands for a blank node or a step of a path
	Head, Body []Pattern
	Filters    []Filter
}

// Pattern is a triple pattern.
type Pattern struct{ S, P, O Node }

// Node is a term or, if Term is zero, the variable with index Var in the rule's Vars.
type Node struct {
	Term ontology.Term
	Var  int
}

// Filter is a condition on some of a rule's variables.
type Filter struct {
	Vars []int
	// Holds takes a value for each of Vars. It is safe for concurrent use.
	Holds func(values []ontology.Term) bool
}

func refuseRule(format string, args ...any) *fault.Error {
	return fault.New(fault.Refused, "rule_refused", format, args...)
}

func refuseNegation(keyword string) error {
	return refuseRule("a rule cannot use %s: a new triple could then take a conclusion away", keyword).
		WithFix("ask for what is missing with a query, not a rule")
}

// ParseRule reads a rule, or says why the text is not one.
func ParseRule(text string, options ParseOptions) (*Rule, error) {
	q, err := parser.Query(text, options.Base, options.Prefixes)
	switch {
	case err != nil:
		return nil, err
	case q.Unsupported != nil:
		return nil, q.Unsupported
	case q.Form != algebra.ConstructForm:
		return nil, refuseRule("a rule is a CONSTRUCT, not %s", q.Form)
	case !q.From.IsZero() || len(q.Graphs) > 0:
		return nil, refuseRule("a rule cannot use FROM or GRAPH: it applies to all graphs together")
	case len(q.Root.Order) > 0 || !q.Root.Sensitive.IsEmpty():
		return nil, refuseRule("a rule cannot use ORDER BY, LIMIT or OFFSET: it applies to every match")
	case len(q.Template) == 0:
		return nil, refuseRule("the rule concludes nothing: its CONSTRUCT template is empty")
	}
	b := ruleBuilder{names: q.Names, indexes: map[algebra.Var]int{}}
	if err := b.body(q.Root.Where); err != nil {
		return nil, err
	}
	if len(b.Body) == 0 {
		return nil, refuseRule("the rule has no triple pattern to match").WithFix("add facts with INSERT DATA")
	}
	for _, quad := range q.Template {
		if err := b.head(quad); err != nil {
			return nil, err
		}
	}
	return &b.Rule, nil
}

type ruleBuilder struct {
	Rule
	names   []string
	indexes map[algebra.Var]int
}

func (b *ruleBuilder) node(n algebra.Node) Node {
	if n.Var == 0 {
		return Node{Term: n.Term}
	}
	if _, known := b.indexes[n.Var]; !known {
		b.indexes[n.Var], b.Vars = len(b.Vars), append(b.Vars, b.names[n.Var])
	}
	return Node{Var: b.indexes[n.Var]}
}

func (b *ruleBuilder) pattern(q algebra.Quad) Pattern {
	return Pattern{b.node(q.S), b.node(q.P), b.node(q.O)}
}

func (b *ruleBuilder) head(q algebra.Quad) error {
	for _, n := range []algebra.Node{q.S, q.P, q.O} {
		if n.Term.IsBlank() {
			return refuseRule("a rule cannot conclude a blank node: with new nodes, reasoning might never end")
		}
		if _, known := b.indexes[n.Var]; n.Var != 0 && !known {
			return refuseRule("the rule concludes ?%s, which none of its triple patterns binds", b.names[n.Var])
		}
	}
	if q.S.Term.IsLiteral() {
		return refuseRule("a literal cannot be the subject of a conclusion")
	}
	b.Head = append(b.Head, b.pattern(q))
	return nil
}

func (b *ruleBuilder) body(pattern algebra.Pattern) error {
	switch p := pattern.(type) {
	case *algebra.Triple:
		b.Body = append(b.Body, b.pattern(p.Quad))
		return nil
	case *algebra.Group:
		return b.group(p)
	case *algebra.Optional:
		return refuseNegation("OPTIONAL")
	case *algebra.Minus:
		return refuseNegation("MINUS")
	case *algebra.Bind:
		return refuseRule("a rule cannot use BIND: with computed terms, reasoning might never end")
	case *algebra.Union:
		return refuseRule("a rule cannot use UNION or the path operator |").WithFix("write one rule for each alternative")
	case *algebra.Reach:
		return refuseRule("a rule cannot use the path operators *, + and ?").WithFix("write a recursive rule, or declare an owl:TransitiveProperty")
	case *algebra.Values:
		return refuseRule("a rule cannot use VALUES").WithFix("write FILTER(?x IN (...))")
	case *algebra.Aggregation:
		return refuseNegation("GROUP BY or aggregates")
	}
	return refuseRule("a rule cannot use a subquery, and so no aggregates").WithFix("use only triple patterns and FILTER")
}

func (b *ruleBuilder) group(g *algebra.Group) error {
	for _, element := range g.Elements {
		if err := b.body(element); err != nil {
			return err
		}
	}
	for _, e := range g.Filters {
		switch {
		case e.HasExists:
			return refuseNegation("NOT EXISTS or EXISTS")
		case e.Volatile || callsNow(e):
			return refuseRule("a rule cannot use NOW, RAND, BNODE, UUID or STRUUID: the same triples must always give the same conclusions")
		}
		vars := e.Vars.List()
		filter := Filter{Holds: func(values []ontology.Term) bool { return e.Eval(&ruleEnv{vars, values}).Holds() }}
		for _, v := range vars {
			if !g.Certain.Has(v) {
				return refuseRule("a FILTER of the rule tests ?%s, which no triple pattern beside it binds", b.names[v])
			}
			filter.Vars = append(filter.Vars, b.indexes[v])
		}
		b.Filters = append(b.Filters, filter)
	}
	return nil
}

func callsNow(e *algebra.Expr) bool {
	for _, arg := range e.Args {
		if callsNow(arg) {
			return true
		}
	}
	return e.Op == "NOW"
}

// ruleEnv is the solution that a rule's filter sees. Such a filter has no EXISTS, NOW or BNODE.
type ruleEnv struct {
	vars   []algebra.Var
	values []ontology.Term
}

const maxRuleString = 256 << 20

func (e *ruleEnv) Var(slot int) function.Value {
	for i, v := range e.vars {
		if int(v) == slot {
			return function.Of(e.values[i])
		}
	}
	return function.Value{}
}

func (*ruleEnv) Exists(int) bool             { return false }
func (*ruleEnv) Now() function.Value         { return function.Value{} }
func (*ruleEnv) Blank(*string) ontology.Term { return "" }
func (*ruleEnv) Fits(bytes int) bool         { return bytes <= maxRuleString }
func (*ruleEnv) Fail(error)                  {}
