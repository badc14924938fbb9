package rules

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// A closed schema has far more subclass, subproperty, domain and range triples
// than it needs rules: a chain of n classes has n² of them. The compiler keeps
// a basis from which the rest follow.

// hierarchy is a transitive relation, from each term to those above it.
type hierarchy struct {
	lineages []lineage // the first is of every term that has nothing above it
	first    ontology.ID
	slots    []int32               // the index of each term from first on
	sparse   map[ontology.ID]int32 // for the terms that are too far on for slots
	scratch  []pairs.Pair
}

type lineage struct {
	above []pairs.Pair
	// depth counts the term and those above it. Along an edge it falls, unless the two are equivalent.
	depth int
}

func newHierarchy(closed []pairs.Pair) *hierarchy {
	h := &hierarchy{lineages: []lineage{{depth: 1}}, sparse: map[ontology.ID]int32{}}
	if len(closed) > 0 {
		h.first = closed[0].Key()
		h.slots = make([]int32, min(int(closed[len(closed)-1].Key()-h.first)+1, 4*len(closed)))
	}
	for term, above := range pairs.Groups(closed) {
		depth := len(above)
		if _, self := slices.BinarySearch(above, pairs.Of(term, term)); !self {
			depth++
		}
		if at := int(term - h.first); at < len(h.slots) {
			h.slots[at] = int32(len(h.lineages))
		} else {
			h.sparse[term] = int32(len(h.lineages))
		}
		h.lineages = append(h.lineages, lineage{above, depth})
	}
	return h
}

func (h *hierarchy) of(term ontology.ID) *lineage {
	if at := int(term - h.first); at < len(h.slots) {
		return &h.lineages[h.slots[at]]
	}
	return &h.lineages[h.sparse[term]]
}

func (h *hierarchy) depth(term ontology.ID) int { return h.of(term).depth }

// lowest passes on enough of the candidates, which share a key, that every
// other one is above one of them or is covered already. It overwrites covered.
func (h *hierarchy) lowest(candidates []pairs.Pair, covered []bool, keep func(pairs.Pair) (coversAbove bool)) {
	take := func(entry pairs.Pair) {
		if i := entry.Value(); !covered[i] {
			if covered[i] = true; keep(candidates[i]) {
				cover(candidates, covered, h.of(candidates[i].Value()).above)
			}
		}
	}
	// byDepth returns (depth, index) for the candidates that are left.
	byDepth := func() []pairs.Pair {
		h.scratch = h.scratch[:0]
		for i, c := range candidates {
			if !covered[i] {
				h.scratch = append(h.scratch, pairs.Of(ontology.ID(h.depth(c.Value())), ontology.ID(i)))
			}
		}
		return h.scratch
	}
	// The deepest candidate mostly covers nearly all, so it is found without sorting.
	if left := byDepth(); len(left) > 0 {
		take(slices.Max(left))
	}
	for _, entry := range slices.Backward(pairs.Sort(byDepth())) {
		take(entry)
	}
}

// cover marks the candidates whose value is among the values of a group.
func cover(candidates []pairs.Pair, covered []bool, group []pairs.Pair) {
	at := 0
	for _, p := range group {
		target := pairs.Of(candidates[0].Key(), p.Value())
		if at < len(candidates) && candidates[at] < target {
			at += pairs.Gallop(candidates[at:], target)
		}
		if at < len(candidates) && candidates[at] == target {
			covered[at] = true
			at++
		}
	}
}

// edges returns a subset of the closed relation from which it follows by transitivity.
func (h *hierarchy) edges(closed []pairs.Pair) (basis []pairs.Pair) {
	var covered []bool
	for term, above := range pairs.Groups(closed) {
		covered = append(covered[:0], make([]bool, len(above))...)
		if self, reflexive := slices.BinarySearch(above, pairs.Of(term, term)); reflexive {
			covered[self] = true
		}
		h.lowest(above, covered, func(edge pairs.Pair) bool {
			basis = append(basis, edge)
			// An equivalent term relies on this one's edges in turn.
			return h.depth(edge.Value()) < h.depth(term)
		})
	}
	return basis
}

// narrowest returns the domains or ranges that follow neither from a lower
// class nor from a higher property.
func narrowest(closed []pairs.Pair, classes, properties *hierarchy) (basis []pairs.Pair) {
	for property, candidates := range pairs.Groups(closed) {
		covered := make([]bool, len(candidates))
		for _, edge := range properties.of(property).above {
			if super := edge.Value(); properties.depth(super) < properties.depth(property) {
				cover(candidates, covered, pairs.Prefix(closed[pairs.Seek(closed, pairs.Of(super, 0)):], super))
			}
		}
		classes.lowest(candidates, covered, func(p pairs.Pair) bool {
			basis = append(basis, p)
			return true
		})
	}
	return basis
}
