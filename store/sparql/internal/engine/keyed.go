package engine

import (
	"slices"

	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// keyed is triple patterns that nothing but a filter such as LCASE(?a) = LCASE(?b) joins to what is around them.
// Their solutions are hashed on the filter's inner side and found by its outer one, in place of a cross product.
// That only leaves out what the filter, which stays, would.
type keyed struct {
	algebra.Scope
	body         *algebra.Group
	inner, outer *algebra.Expr
}

// withKeyed returns a group's elements, with a keyed in place of those that can be one.
func (r *run) withKeyed(g *algebra.Group) []algebra.Pattern {
	elements := g.Elements
	for _, e := range g.Filters {
		// Between plain variables, an alias turns the equality into a look-up.
		if e.Op != "=" || e.Volatile || e.HasExists || e.Args[0].Var != 0 && e.Args[1].Var != 0 {
			continue
		}
		for inner := range 2 {
			if rewritten := r.keyBy(elements, e.Args[1-inner], e.Args[inner]); rewritten != nil {
				elements = rewritten
				break
			}
		}
	}
	return elements
}

// keyBy returns nil unless the patterns that bind inner's variables share none with outer, or with what precedes them.
func (r *run) keyBy(elements []algebra.Pattern, inner, outer *algebra.Expr) []algebra.Pattern {
	own := inner.Vars.Minus(r.given)
	meets := func(p algebra.Pattern) bool { return p.Variables().Mentioned.Meets(own) }
	first := slices.IndexFunc(elements, meets)
	if first < 0 || outer.Vars.Minus(r.given).IsEmpty() {
		return nil
	}
	// A pattern may move only among those between the same two barriers.
	start, end := first, first
	for start > 0 && !algebra.IsBarrier(elements[start-1]) {
		start--
	}
	for end < len(elements) && !algebra.IsBarrier(elements[end]) {
		end++
	}
	var body []algebra.Pattern
	rest := slices.Clone(elements[start:end])
	for next := first - start; next >= 0 && next < len(rest) && !r.halted(); next = slices.IndexFunc(rest, meets) {
		switch rest[next].(type) {
		case *algebra.Triple, *algebra.Reach:
		default:
			return nil
		}
		own, body = own.Union(rest[next].Variables().Possible).Minus(r.given), append(body, rest[next])
		rest = slices.Delete(rest, next, next+1)
	}
	k := &keyed{body: algebra.NewGroup(body, nil), inner: inner, outer: outer}
	if own.Meets(outer.Vars) || !own.Minus(k.body.Certain).IsEmpty() || slices.ContainsFunc(elements[:start], meets) {
		return nil
	}
	k.Scope = k.body.Scope
	k.Mentioned = k.Mentioned.Union(outer.Vars)
	return slices.Concat(elements[:start], rest, []algebra.Pattern{k}, elements[end:])
}

func (r *run) keyed(it *item, k *keyed, f *frame) operator {
	if k.Possible.Minus(r.given).Meets(f.visible()) { // the row leads into the patterns after all
		return r.input(it, f)
	}
	t, outer := r.newTable(k.Possible.List()), k.outer.Vars.List()
	t.keys = &valueIndex{
		ofRow: func() uint32 { return k.inner.Eval(r).EqualityKey() },
		wanted: func() (key uint32, known bool) {
			if slices.ContainsFunc(outer, func(v algebra.Var) bool { return r.row[v] == 0 }) {
				return 0, false
			}
			return k.outer.Eval(r).EqualityKey(), true
		},
	}
	return r.isolate(it.inputs[0], f, algebra.Vars{}, t)
}
