package engine

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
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
		if e.Op != "=" || e.Volatile || e.HasExists {
			continue
		}
		if lookUp, _ := r.implied(e, g); lookUp != nil {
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
	return r.hashed(it.inputs[0], k.inner, k.outer, f)
}

// hashed evaluates an item once, and gives each row those solutions for which inner may equal outer.
func (r *run) hashed(it *item, inner, outer *algebra.Expr, f *frame) operator {
	t := r.newTable(it.Possible.List())
	t.keys = &valueIndex{inner: inner, outer: outer, needs: outer.Vars.List()}
	return r.isolate(it, f, algebra.Vars{}, t)
}

// valueIndex chains a table's rows by the key of inner, for outer to find them.
type valueIndex struct {
	inner, outer *algebra.Expr
	needs        []algebra.Var
	fine, coarse chains
	hasFloat     bool
}

func (x *valueIndex) reset() {
	x.fine.reset(1)
	x.coarse.reset(1)
	x.hasFloat = false
}

// add links the current row.
func (x *valueIndex) add(r *run) {
	key := x.inner.Eval(r).Key()
	x.fine.link(r, []ontology.ID{ontology.ID(key.Fine)})
	x.coarse.link(r, []ontology.ID{ontology.ID(key.Coarse)})
	x.hasFloat = x.hasFloat || key.IsFloat
}

func (x *valueIndex) canFind(r *run) bool {
	return !slices.ContainsFunc(x.needs, func(v algebra.Var) bool { return r.row[v] == 0 })
}

func (x *valueIndex) find(r *run, try func(row int) bool) bool {
	value := x.outer.Eval(r)
	switch key := value.Key(); {
	case value.IsError():
		return true
	case x.hasFloat || key.IsFloat:
		return x.coarse.each([]ontology.ID{ontology.ID(key.Coarse)}, try)
	default:
		return x.fine.each([]ontology.ID{ontology.ID(key.Fine)}, try)
	}
}
