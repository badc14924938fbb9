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
type hierarchy map[ontology.ID]lineage

type lineage struct {
	above []pairs.Pair
	// depth counts the term and those above it. Along an edge it falls, unless the two are equivalent.
	depth int
}

func newHierarchy(closed []pairs.Pair) hierarchy {
	h := hierarchy{}
	for term, above := range pairs.Groups(closed) {
		depth := len(above)
		if _, self := slices.BinarySearch(above, pairs.Of(term, term)); !self {
			depth++
		}
		h[term] = lineage{above, depth}
	}
	return h
}

func (h hierarchy) depth(term ontology.ID) int { return max(1, h[term].depth) }

// lowest passes on enough of the candidates, which share a key, that every
// other one is above one of them or is covered already. It overwrites covered.
func (h hierarchy) lowest(candidates []pairs.Pair, covered []bool, keep func(pairs.Pair) (coversAbove bool)) {
	// The deepest candidate mostly covers nearly all, so it is found without sorting.
	for sorted := []pairs.Pair(nil); ; {
		var byDepth []pairs.Pair // (depth, index)
		for i, c := range candidates {
			if !covered[i] {
				byDepth = append(byDepth, pairs.Of(ontology.ID(h.depth(c.Value())), ontology.ID(i)))
			}
		}
		if len(byDepth) == 0 {
			return
		}
		if sorted == nil {
			sorted = []pairs.Pair{slices.Max(byDepth)}
		} else {
			sorted = pairs.Sort(byDepth)
		}
		for _, entry := range slices.Backward(sorted) {
			if i := entry.Value(); !covered[i] {
				if covered[i] = true; keep(candidates[i]) {
					cover(candidates, covered, h[candidates[i].Value()].above)
				}
			}
		}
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
func (h hierarchy) edges(closed []pairs.Pair) (basis []pairs.Pair) {
	for term, above := range pairs.Groups(closed) {
		h.lowest(above, make([]bool, len(above)), func(edge pairs.Pair) bool {
			if edge.Value() != term {
				basis = append(basis, edge)
			}
			// An equivalent term relies on this one's edges in turn.
			return h.depth(edge.Value()) < h.depth(term)
		})
	}
	return basis
}

// narrowest returns the domains or ranges that follow neither from a lower
// class nor from a higher property.
func narrowest(closed []pairs.Pair, classes, properties hierarchy) (basis []pairs.Pair) {
	for property, candidates := range pairs.Groups(closed) {
		covered := make([]bool, len(candidates))
		for _, edge := range properties[property].above {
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
