package engine

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// frame is what the planner knows of the current row at one point of a plan.
type frame struct {
	certain algebra.Vars // have a value
	joined  algebra.Vars // may have one from an earlier pattern
	pinned  algebra.Vars // may be pinned
	fixed   algebra.Vars // are pinned
	rows    float64
	// once says that one row at most comes by: in the whole run or, if
	// repeated, each time that the enclosing EXISTS or table is evaluated.
	once, repeated bool
	trace          *Step
}

func (f *frame) visible() algebra.Vars { return f.joined.Union(f.pinned) }

// join plans an item at a frame, and moves the frame past it.
func (r *run) join(it *item, f *frame, fanout float64) operator {
	var op operator
	if apart, keep := r.needsTable(it, f); apart {
		op = r.tracedAs(f, fanout, "hash join", func(f *frame) operator {
			return r.isolate(it, f, keep, r.newTable(it.Possible.List()))
		})
	} else {
		op = r.traced(it, f, fanout)
	}
	_, isBind := it.pattern.(*algebra.Bind)
	f.certain, f.joined = f.certain.Union(it.Certain), f.joined.Union(it.Possible)
	f.rows, f.once = min(maxEstimate, f.rows*fanout), f.once && isBind
	return op
}

// needsTable decides whether to evaluate an item apart from the current row,
// and if so, which values to pass in all the same.
func (r *run) needsTable(it *item, f *frame) (apart bool, keep algebra.Vars) {
	blocking := false
	switch p := it.pattern.(type) {
	case *algebra.Aggregation:
		blocking = true
	case *algebra.Select:
		blocking = p.Distinct || len(p.Order) > 0 || !p.Sensitive.IsEmpty()
	case *algebra.Group, *algebra.Union, *algebra.Graph:
	default:
		return false, keep
	}
	shared := it.Mentioned.Intersect(f.joined).Minus(f.fixed)
	varies := !shared.IsEmpty() || it.Mentioned.Meets(f.pinned.Minus(r.given))
	switch {
	case it.Sensitive.Meets(shared):
	case f.once && (varies || !f.repeated):
		return false, keep
	case !it.Volatile && !blocking:
		return shared.IsEmpty() && !varies && f.rows >= 2, keep
	}
	if !it.Volatile && f.rows*probeCost < r.estimate(it).rows {
		keep = shared.Minus(it.Sensitive).Intersect(it.Certain).Intersect(f.certain)
	}
	return true, keep
}

// direct plans an item to be evaluated within the current row. It may change its frame.
func (r *run) direct(it *item, f *frame) operator {
	switch p := it.pattern.(type) {
	case *algebra.Triple:
		return r.afterAlias(it, it.scan.link, f)
	case *algebra.Reach:
		return r.afterAlias(it, it.reach.link, f)
	case *algebra.Values:
		return r.afterAlias(it, r.values(p), f)
	case *alias:
		return r.alias(p)
	case *keyed:
		return r.keyed(it, p, f)
	case *algebra.Bind:
		return r.bind(p, f)
	case *algebra.Union:
		return r.union(it, f)
	case *algebra.Optional:
		return r.optional(it, f)
	case *algebra.Minus:
		return r.minus(it, p, f)
	case *algebra.Graph:
		return r.inGraph(it, p, f)
	case *algebra.Aggregation:
		return r.aggregate(it, p, f)
	case *algebra.Select:
		return r.modify(it, p, f)
	}
	return r.group(it, f)
}

// input plans an item's only input, and moves the frame past it.
func (r *run) input(it *item, f *frame) operator {
	return r.join(it.inputs[0], f, r.soleFanout(it.inputs[0], f))
}

// group orders the elements, and tests each filter as soon as its variables have their final values.
func (r *run) group(it *item, f *frame) operator {
	var places []place
	if len(it.inputs) == 1 {
		places = []place{{0, r.soleFanout(it.inputs[0], f)}}
	} else {
		places = r.newSearch(it, f.visible(), f.rows).best().places
	}
	waiting := slices.Clone(it.filters)
	var pending []algebra.Vars // may be bound at or after each place
	if len(waiting) > 0 {
		pending = make([]algebra.Vars, len(places)+1)
		for n, p := range slices.Backward(places) {
			pending[n] = pending[n+1].Union(it.inputs[p.item].Possible)
		}
	}
	chain := make([]operator, 0, len(places)+len(waiting))
	var aliases []*alias
	for n := 0; !r.halted(); n++ {
		for _, costly := range []bool{false, true} {
			waiting = slices.DeleteFunc(waiting, func(e *algebra.Expr) bool {
				early := n < len(places) &&
					(e.Volatile || e.Vars.Minus(f.certain).Meets(pending[n]) || costly && isCheck(it.inputs[places[n].item], f))
				due := e.HasExists == costly && !early
				if due {
					chain = append(chain, r.filter(e, f))
				}
				return due
			})
		}
		if n == len(places) {
			break
		}
		element := it.inputs[places[n].item]
		if startsBinds(it.inputs, places[n].item) && it.Volatile {
			chain = append(chain, r.nextSolution)
		}
		if a, ok := element.pattern.(*alias); ok {
			aliases = append(aliases, a)
		}
		element.aliases = aliases
		chain = append(chain, r.join(element, f, places[n].fanout))
		if element.scan != nil {
			element.scan.prefer(r.needed(it.inputs, places[n+1:], waiting, f))
		}
	}
	return func(next step) step {
		if r.halted() {
			return func() bool { return false }
		}
		for _, op := range slices.Backward(chain) {
			next = op(next)
		}
		return next
	}
}

// needed returns the variables that the next step reads.
func (r *run) needed(elements []*item, rest []place, filters []*algebra.Expr, f *frame) algebra.Vars {
	for _, e := range filters {
		if e.Vars.Minus(f.certain).IsEmpty() {
			return e.Vars
		}
	}
	if len(rest) > 0 {
		return elements[rest[0].item].Mentioned
	}
	return r.symbols.Evaluated
}

// isCheck reports whether an item is a triple to look up, which is cheaper than an EXISTS.
func isCheck(it *item, f *frame) bool {
	return it.scan != nil && it.Possible.Minus(f.certain).IsEmpty()
}

func startsBinds(elements []*item, i int) bool {
	isBind := func(it *item) bool { _, ok := it.pattern.(*algebra.Bind); return ok }
	return isBind(elements[i]) && (i == 0 || !isBind(elements[i-1]))
}

// nextSolution tells BNODE that what follows is about another solution.
func (r *run) nextSolution(next step) step {
	return func() bool {
		clear(r.keyedBlanks)
		return next()
	}
}

func (r *run) union(it *item, f *frame) operator {
	branches := make([]operator, len(it.inputs))
	for i, branch := range it.inputs {
		branches[i] = r.join(branch, new(*f), r.soleFanout(branch, f))
	}
	return func(next step) step {
		steps := make([]step, len(branches))
		for i, branch := range branches {
			steps[i] = branch(next)
		}
		return func() bool {
			for _, branch := range steps {
				if !branch() {
					return false
				}
			}
			return true
		}
	}
}

func (r *run) optional(it *item, f *frame) operator {
	body := r.group(it.inputs[0], f)
	return func(next step) step {
		matched := false
		extend := body(func() bool {
			matched = true
			return next()
		})
		return func() bool {
			matched = false
			return extend() && (matched || !r.halted() && next())
		}
	}
}

// hasSolution makes a step that reports whether an operator has a solution for the current row.
func hasSolution(op operator) step {
	search := op(func() bool { return false })
	return func() bool { return !search() }
}

// keepIf makes the operator that passes on the rows for which test gives want.
func (r *run) keepIf(test step, want bool) operator {
	return func(next step) step {
		return func() bool {
			keep := test() == want
			return !r.halted() && (!keep || next())
		}
	}
}

func (r *run) minus(it *item, m *algebra.Minus, f *frame) operator {
	if m.Overlaps {
		return r.keepIf(hasSolution(r.input(it, f)), false)
	}
	t := r.newTable(m.Shared.List())
	t.overlapping = true
	return r.keepIf(hasSolution(r.isolate(it.inputs[0], f, algebra.Vars{}, t)), false)
}

func (r *run) inGraph(it *item, g *algebra.Graph, f *frame) operator {
	name, slot, anchor := r.operand(g.Name), algebra.VarsOf(g.Slot), anchorOf(it.inputs[0], g, f)
	f.certain, f.joined = f.certain.Union(slot).Union(algebra.VarsOf(g.Name.Var)), f.joined.Union(algebra.VarsOf(name.variable))
	f.pinned, f.fixed, f.repeated = f.pinned.Union(slot), f.fixed.Union(slot), f.repeated || name.variable != 0
	body := r.input(it, f)
	return func(next step) step {
		evaluate := body(next)
		enter := func() bool {
			if g.Slot != 0 {
				r.row[g.Slot], r.pinned[g.Slot] = *name.cell, true
			}
			return evaluate()
		}
		return func() bool {
			if *name.cell != 0 {
				return !r.hasGraph(*name.cell) || enter()
			}
			var s, p, o ontology.ID
			if anchor != nil {
				s, p, o = *anchor.s.cell, *anchor.p.cell, *anchor.o.cell
			}
			return r.tryEach(name.cell, r.graphs(s, p, o), enter)
		}
	}
}

// anchorOf picks the triple pattern of a GRAPH's body that best narrows the graphs to try.
func anchorOf(body *item, g *algebra.Graph, f *frame) (anchor *scan) {
	best := 0
	for _, it := range body.inputs {
		if it.scan == nil || it.pattern.(*algebra.Triple).G.Var != g.Slot {
			continue
		}
		score := 0
		for weight, o := range []operand{it.scan.p, it.scan.o, it.scan.s} {
			if o.variable == 0 || f.visible().Has(o.variable) {
				score += 1 << weight
			}
		}
		if score > best {
			anchor, best = it.scan, score
		}
	}
	return anchor
}
