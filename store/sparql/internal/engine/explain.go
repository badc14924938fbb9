package engine

import (
	"fmt"
	"strings"

	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// Step is an operator of a plan that has run. The rows are those that it passed
// on, so within a join they count the solutions of all the steps so far.
type Step struct {
	Operator, Detail string
	Estimated        float64
	Rows             int
	Inputs           []*Step
}

// tracedAs plans an operator on a copy of the frame and, if a plan is wanted, counts its rows.
func (r *run) tracedAs(f *frame, fanout float64, name string, plan func(*frame) operator) operator {
	inner := *f
	if f.trace == nil {
		return plan(&inner)
	}
	traced := &Step{Operator: name, Estimated: min(maxEstimate, f.rows*fanout)}
	f.trace.Inputs, inner.trace = append(f.trace.Inputs, traced), traced
	op := plan(&inner)
	return func(next step) step {
		return op(func() bool {
			traced.Rows++
			return next()
		})
	}
}

func (r *run) traced(it *item, f *frame, fanout float64) operator {
	return r.tracedAs(f, fanout, "", func(f *frame) operator {
		if f.trace != nil {
			f.trace.Operator, f.trace.Detail = r.describe(it.pattern)
		}
		return r.direct(it, f)
	})
}

func (r *run) describe(pattern algebra.Pattern) (operator, detail string) {
	switch p := pattern.(type) {
	case *algebra.Triple:
		detail = r.describeNodes(p.S, p.P, p.O)
		if p.G.Term != "" || p.Certain.Has(p.G.Var) {
			detail += " in " + r.describeNodes(p.G)
		}
		return "scan", detail
	case *algebra.Reach:
		return "path", r.describeNodes(p.S) + " " + r.describePath(p.Path) + " " + r.describeNodes(p.O)
	case *algebra.Values:
		return "values", r.describeVars(p.Vars...)
	case *algebra.Bind:
		return "bind", r.describeExpr(p.Expr) + " AS " + r.describeVars(p.Var)
	case *alias:
		return "copy", r.describeExpr(p.equality)
	case *keyed:
		return "hash join", r.describeExpr(p.outer) + " = " + r.describeExpr(p.inner)
	case *algebra.Union:
		return "union", ""
	case *algebra.Optional:
		return "optional", ""
	case *algebra.Minus:
		return "minus", r.describeVars(p.Shared.List()...)
	case *algebra.Graph:
		return "graph", r.describeNodes(p.Name)
	case *algebra.Aggregation:
		return "group", r.describeVars(p.Keys...)
	case *algebra.Select:
		return "select", r.describeModifiers(p.Modifiers)
	}
	return "join", ""
}

func (r *run) describeModifiers(m algebra.Modifiers) string {
	text := r.describeVars(m.Project...)
	if m.Distinct {
		text = "DISTINCT " + text
	}
	for i, key := range m.Order {
		if i == 0 {
			text += " ORDER BY"
		}
		if name := r.describeVars(key.Var); key.Descending {
			text += " DESC(" + name + ")"
		} else {
			text += " " + name
		}
	}
	if m.Offset > 0 {
		text += fmt.Sprint(" OFFSET ", m.Offset)
	}
	if m.Limit != algebra.NoLimit {
		text += fmt.Sprint(" LIMIT ", m.Limit)
	}
	return strings.TrimSpace(text)
}

func list[T any](items []T, separator string, describe func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = describe(item)
	}
	return strings.Join(texts, separator)
}

func (r *run) describeVars(vars ...algebra.Var) string {
	return list(vars, " ", func(v algebra.Var) string {
		if name := r.symbols.Names[v]; name != "" {
			return "?" + name
		}
		return fmt.Sprint("?#", v)
	})
}

func (r *run) describeNodes(nodes ...algebra.Node) string {
	return list(nodes, " ", func(n algebra.Node) string {
		if n.Var != 0 {
			return r.describeVars(n.Var)
		}
		return r.names.Format(n.Term)
	})
}

func (r *run) describePath(p *algebra.Path) string {
	if len(p.Parts) > 0 {
		sign := map[algebra.PathOp]string{
			algebra.Sequence: "/", algebra.Alternative: "|", algebra.ZeroOrOne: "?", algebra.ZeroOrMore: "*", algebra.OneOrMore: "+",
		}[p.Op]
		if len(p.Parts) == 1 {
			return r.describePath(p.Parts[0]) + sign
		}
		return "(" + list(p.Parts, sign, r.describePath) + ")"
	}
	text := list(p.Predicates, "|", r.names.Format)
	if p.Op == algebra.Negated {
		text = "!(" + text + ")"
	}
	if p.Backward {
		text = "^" + text
	}
	return text
}

func (r *run) describeExpr(e *algebra.Expr) string {
	const maxLength = 200
	var text string
	switch {
	case e.Op == "":
		return r.describeNodes(e.Node)
	case e.Pattern != nil:
		return e.Op
	case len(e.Args) > 1 && strings.ContainsAny(e.Op[len(e.Op)-1:], "|&=<+-*/") || e.Op == ">":
		text = "(" + list(e.Args, " "+e.Op+" ", r.describeExpr) + ")"
	default:
		text = e.Op + "(" + list(e.Args, ", ", r.describeExpr) + ")"
	}
	if len(text) > maxLength {
		return strings.ToValidUTF8(text[:maxLength], "") + "…"
	}
	return text
}
