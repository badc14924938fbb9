package eval

import (
	"math/bits"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner/internal/scc"
	"github.com/gyre-rdf/gyre/store/pairs"
	"github.com/gyre-rdf/gyre/store/parallel"
)

// reclose has the subjects of some triples of a transitive relation closed anew.
func (e *evaluator) reclose(r *relation, triples pairs.Set) {
	if triples.Len() > 0 {
		r.unclosed = r.unclosed.Union(triples)
		e.enqueue(r, source{}, nil)
	}
}

// neighbours returns the known triples that have, as their key in the given
// order, a key of the run.
func (e *evaluator) neighbours(r *relation, order pairs.Order, run []pairs.Pair) pairs.Set {
	var sets []pairs.Set
	for _, cursor := range e.cursors(r, order) {
		var found []pairs.Pair
		for key := range pairs.Groups(run) {
			cursor.Scan(key, func(group []pairs.Pair) bool {
				found = append(found, group...)
				return true
			})
		}
		sets = append(sets, pairs.NewSet(order, found))
	}
	return pairs.UnionOf(sets)
}

// closeOver returns a superset of what new edges add to a transitive relation.
// The known triples are closed, so a new path alternates between new edges and
// single known ones, and only the known triples next to a new edge matter.
func (e *evaluator) closeOver(r *relation, edges pairs.Set) pairs.Set {
	alone := r.size == 0 && e.storesNothing(r, edges.Len())
	if r.rules.Symmetric {
		edges = edges.Union(edges.Swapped())
	}
	if !alone {
		before := e.neighbours(r, pairs.ByObject, edges.In(pairs.BySubject))
		edges = edges.Union(e.neighbours(r, pairs.BySubject, e.merges.rename(r.unclosed).In(pairs.BySubject)))
		edges = pairs.UnionOf([]pairs.Set{edges, before, e.neighbours(r, pairs.BySubject, edges.In(pairs.ByObject))})
	}
	closed := closeTransitively(edges.In(pairs.BySubject), func(size int) bool {
		return e.fits(size-edges.Len(), r.rules.Transitive) && !e.stopped()
	})
	if alone && r.rules.Symmetric {
		return pairs.NewSymmetricSet(closed)
	}
	return pairs.NewSet(pairs.BySubject, closed)
}

// pathsThrough returns the stored triples of a transitive relation that some path through one of the edges gives.
func (e *evaluator) pathsThrough(r *relation, edges pairs.Set) pairs.Set {
	after, before := e.base.Cursor(r.rel(), pairs.BySubject), e.base.Cursor(r.rel(), pairs.ByObject)
	var paths []pairs.Pair
	var starts, ends []ontology.ID
	for subject, group := range pairs.Groups(edges.In(pairs.BySubject)) {
		starts, ends = before.Values(append(starts[:0], subject), subject), ends[:0]
		for _, edge := range group {
			ends = after.Values(append(ends, edge.Value()), edge.Value())
		}
		slices.Sort(ends)
		ends = slices.Compact(ends)
		if !e.fits(len(paths)+len(starts)*len(ends), r.rules.Transitive) || e.stopped() {
			return pairs.Set{}
		}
		for _, start := range starts {
			for _, end := range ends {
				paths = append(paths, pairs.Of(start, end))
			}
		}
	}
	return pairs.NewSet(pairs.BySubject, pairs.Sort(paths))
}

// digraph is a run of edges with its nodes numbered in the order of their IDs.
type digraph struct {
	ids             []ontology.ID
	starts, targets []int32
}

func newDigraph(edges []pairs.Pair) digraph {
	// Sorting (node, place) numbers the nodes and finds each one's places in one pass.
	places := pairs.Make(len(edges) + pairs.KeyChanges(edges) + 1)[:0]
	for i, edge := range edges {
		places = append(places, pairs.Of(edge.Value(), ontology.ID(i)))
	}
	for key, group := range pairs.Groups(edges) {
		places = append(places, pairs.Of(key, ontology.ID(len(edges)+len(group))))
	}
	g := digraph{starts: []int32{0}, targets: make([]int32, len(edges))}
	for id, group := range pairs.Groups(pairs.Sort(places)) {
		end := g.starts[len(g.ids)]
		for _, place := range group {
			if at := int(place.Value()); at < len(edges) {
				g.targets[at] = int32(len(g.ids))
			} else {
				end += int32(at - len(edges))
			}
		}
		g.ids, g.starts = append(g.ids, id), append(g.starts, end)
	}
	return g
}

// closeTransitively returns the transitive closure of a run. It calls proceed
// with the size so far, and returns nil once that says no.
func closeTransitively(edges []pairs.Pair, proceed func(size int) bool) []pairs.Pair {
	if len(edges) == 0 {
		return nil
	}
	g := newDigraph(edges)
	component, ordered := scc.Components(g.starts, g.targets)
	reach := make([][]int32, component[ordered[len(ordered)-1]]+1) // of each component, ascending
	union := nodeUnion{marks: make(bitset, len(g.ids)/64+1)}
	var successors []pairs.Pair // (component, node)
	size, checked := 0, 0
	for len(ordered) > 0 {
		c, n := component[ordered[0]], 0
		for successors = successors[:0]; n < len(ordered) && component[ordered[n]] == c; n++ {
			for _, w := range g.targets[g.starts[ordered[n]]:g.starts[ordered[n]+1]] {
				successors = append(successors, pairs.Of(ontology.ID(component[w]), ontology.ID(w)))
			}
		}
		// Nearest first, since a successor that an earlier one reaches adds nothing.
		for _, successor := range slices.Backward(pairs.Sort(successors)) {
			if w := int32(successor.Value()); !union.marks.has(uint32(w)) {
				union.add(w, reach[component[w]])
			}
		}
		reach[c], ordered = union.take(), ordered[n:]
		if size += n * len(reach[c]); size-checked >= pollEvery {
			if checked = size; !proceed(size) {
				return nil
			}
		}
	}
	return g.expand(component, reach, size)
}

func (g digraph) expand(component []int32, reach [][]int32, size int) []pairs.Pair {
	closed := pairs.Make(size)
	type share struct{ node, at int }
	shares := []share{{}}
	for v, at := 0, 0; v < len(g.ids); v++ {
		if at += len(reach[component[v]]); at-shares[len(shares)-1].at >= 8*shareSize || v == len(g.ids)-1 {
			shares = append(shares, share{v + 1, at})
		}
	}
	parallel.Each(len(shares)-1, size, func(i int) {
		out := closed[shares[i].at:]
		for v := shares[i].node; v < shares[i+1].node; v++ {
			key, reached := g.ids[v], reach[component[v]]
			for k, w := range reached {
				out[k] = pairs.Of(key, g.ids[w])
			}
			out = out[len(reached):]
		}
	})
	return closed
}

// nodeUnion unites ascending lists of nodes.
type nodeUnion struct {
	marks bitset
	nodes []int32
	arena []int32 // results are cut from it
}

func (u *nodeUnion) add(node int32, reached []int32) {
	u.marks.set(uint32(node))
	u.nodes = append(u.nodes, node)
	for _, w := range reached {
		if !u.marks.has(uint32(w)) {
			u.marks.set(uint32(w))
			u.nodes = append(u.nodes, w)
		}
	}
}

// take returns the union, ascending, and starts a new one.
func (u *nodeUnion) take() []int32 {
	if len(u.nodes) == 0 {
		return nil
	}
	if cap(u.arena) < len(u.nodes) {
		u.arena = make([]int32, 0, max(min(1<<16, 16*len(u.marks)*64), 4*len(u.nodes)))
	}
	out := u.arena[:0:len(u.nodes)]
	u.arena = u.arena[len(u.nodes):len(u.nodes)]
	if len(u.marks) > 8*len(u.nodes) {
		out = append(out, u.nodes...)
		slices.Sort(out)
		for _, w := range out {
			u.marks[w>>6] = 0
		}
	} else {
		for i, word := range u.marks {
			for ; word != 0; word &= word - 1 {
				out = append(out, int32(i<<6+bits.TrailingZeros64(word)))
			}
		}
		clear(u.marks)
	}
	u.nodes = u.nodes[:0]
	return out
}
