package engine

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
	"github.com/gyre-rdf/gyre/store/sparql/internal/function"
)

func (r *run) filter(e *algebra.Expr, f *frame) operator {
	op := r.tracedAs(f, filterSelectivity, "filter", func(f *frame) operator {
		if f.trace != nil {
			f.trace.Detail = r.describeExpr(e)
		}
		return r.keepIf(r.test(e, f), true)
	})
	f.rows *= filterSelectivity
	return op
}

// test makes a step that reports whether a filter holds. Where IDs decide that, it decodes nothing.
func (r *run) test(e *algebra.Expr, f *frame) step {
	r.prepare(e, f)
	general := func() bool { return e.Eval(r).Holds() }
	if e.Volatile {
		return func() bool {
			clear(r.keyedBlanks)
			return general()
		}
	}
	if e.Op == "!" {
		return r.shortcut(e.Args[0], false, general)
	}
	return r.shortcut(e, true, general)
}

// shortcut returns a test of whether e gives want, which falls back on general.
func (r *run) shortcut(e *algebra.Expr, want bool, general step) step {
	switch e.Op {
	case "EXISTS":
		exists := r.exists[int(e.Slot)]
		return func() bool { return exists() == want }
	case "BOUND":
		cell := &r.row[e.Args[0].Var]
		return func() bool { return (*cell != 0) == want }
	case "ISLITERAL":
		if cell := &r.row[e.Args[0].Var]; e.Args[0].Var != 0 {
			return func() bool { return *cell != 0 && cell.IsLiteral() == want }
		}
	case "in":
		return r.among(e, want, general)
	case "=", "!=", "SAMETERM":
		if e.Args[0].Op != "" || e.Args[1].Op != "" {
			break
		}
		a, b := r.operand(e.Args[0].Node).cell, r.operand(e.Args[1].Node).cell
		same, byValue := want == (e.Op != "!="), e.Op != "SAMETERM"
		return func() bool {
			if byValue && a.IsLiteral() && b.IsLiteral() || r.terms.isLocal(*a) || r.terms.isLocal(*b) {
				return general()
			}
			return *a != 0 && *b != 0 && (*a == *b) == same
		}
	}
	return general
}

// among tests an IN of constants without going through them.
func (r *run) among(e *algebra.Expr, want bool, general step) step {
	subject := e.Args[0]
	values, ids := make([]function.Value, 0, len(e.Args)), make(map[ontology.ID]bool, len(e.Args))
	for _, arg := range e.Args[1:] {
		term := r.constantTerm(arg)
		if term == "" {
			return general
		}
		if values = append(values, function.Of(term)); !term.IsLiteral() {
			ids[r.terms.id(term)] = true
		}
	}
	list := function.NewList(values)
	return func() bool {
		switch id := r.row[subject.Var]; {
		case subject.Var != 0 && id != 0 && !id.IsLiteral():
			return ids[r.terms.public(id)] == want
		case want:
			return list.Has(subject.Eval(r))
		}
		return list.Lacks(subject.Eval(r))
	}
}

// prepare plans the patterns within an expression.
func (r *run) prepare(e *algebra.Expr, f *frame) {
	if !e.HasExists {
		return
	}
	for _, arg := range e.Args {
		r.prepare(arg, f)
	}
	if e.Pattern == nil {
		return
	}
	if r.exists == nil {
		r.exists = map[int]step{}
	}
	inner := frame{certain: f.certain, pinned: f.visible(), fixed: f.certain, rows: f.rows, once: true, repeated: true, trace: f.trace}
	it := r.newItem(e.Pattern)
	search := hasSolution(r.join(it, &inner, r.soleFanout(it, &inner)))

	outer := r.columns(e.Vars.Intersect(f.visible()).Minus(r.given).List())
	wasPinned := make([]bool, len(outer.vars))
	var last []ontology.ID // the values for which found is the answer
	found, known := false, false
	r.exists[int(e.Slot)] = func() bool {
		if values := outer.read(); !known || e.Volatile || !slices.Equal(values, last) {
			for i, v := range outer.vars {
				wasPinned[i], r.pinned[v] = r.pinned[v], values[i] != 0
			}
			found, known, last = search(), true, append(last[:0], values...)
			for i, v := range outer.vars {
				r.pinned[v] = wasPinned[i]
			}
		}
		return found
	}
}

// evaluator makes a function that gives an expression's value as an ID for a variable; 0 for an error.
func (r *run) evaluator(e *algebra.Expr, target algebra.Var) func() ontology.ID {
	if e.Var != 0 {
		return func() ontology.ID { return r.idFor(target, r.row[e.Var]) }
	}
	return func() ontology.ID { return r.idFor(target, r.terms.intern(e.Eval(r).Term())) }
}

func (r *run) bind(b *algebra.Bind, f *frame) operator {
	r.prepare(b.Expr, f)
	if output := r.outputs[b.Var]; output != nil {
		return r.keepIf(func() bool {
			*output = b.Expr.Eval(r).Term()
			return true
		}, true)
	}
	cell, evaluate := &r.row[b.Var], r.evaluator(b.Expr, b.Var)
	return func(next step) step {
		return func() bool {
			id := evaluate()
			switch {
			case r.halted():
				return false
			case *cell != 0:
				return id != 0 && id != *cell || next()
			}
			*cell = id
			more := next()
			*cell = 0
			return more
		}
	}
}
