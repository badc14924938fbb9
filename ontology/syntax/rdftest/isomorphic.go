package rdftest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
)

// Distinct returns the quads without repeats, in order of first appearance.
func Distinct(quads []ontology.Quad) []ontology.Quad {
	seen := make(map[ontology.Quad]bool, len(quads))
	return slices.DeleteFunc(slices.Clone(quads), func(q ontology.Quad) bool {
		repeat := seen[q]
		seen[q] = true
		return repeat
	})
}

// Isomorphic reports whether two sets of quads are equal after some renaming of blank nodes.
func Isomorphic(a, b []ontology.Quad) bool {
	a, b = Distinct(a), Distinct(b)
	return len(a) == len(b) && match(a, b, uncoloured(a), uncoloured(b))
}

// Diff describes how two sets of quads differ, and is empty if they are isomorphic.
func Diff(want, got []ontology.Quad) string {
	if Isomorphic(want, got) {
		return ""
	}
	want, got = Distinct(want), Distinct(got)
	surplus := map[string]int{}
	for _, q := range got {
		surplus[outline(q)]++
	}
	for _, q := range want {
		surplus[outline(q)]--
	}
	var lines []string
	for line, n := range surplus {
		if n != 0 {
			lines = append(lines, fmt.Sprintf("%+d %s", n, line))
		}
	}
	if len(lines) == 0 {
		return "the blank nodes are connected differently"
	}
	slices.Sort(lines)
	return fmt.Sprintf("want %d quads, got %d (+ unexpected, - missing):\n%s", len(want), len(got), strings.Join(lines[:min(len(lines), 40)], "\n"))
}

func termsOf(q ontology.Quad) [4]ontology.Term { return [...]ontology.Term{q.S, q.P, q.O, q.G} }

// outline spells a quad without its blank nodes' labels.
func outline(q ontology.Quad) string {
	var line []byte
	for _, t := range termsOf(q) {
		if t.IsBlank() {
			t = "_:"
		}
		line = append(syntax.Append(line, t), ' ')
	}
	return string(line)
}

// colours sorts blank nodes into classes that no renaming can mix.
type colours map[ontology.Term]uint64

func uncoloured(quads []ontology.Quad) colours {
	c := colours{}
	for _, q := range quads {
		for _, t := range termsOf(q) {
			if t.IsBlank() {
				c[t] = 0
			}
		}
	}
	return c
}

func (c colours) sizes() map[uint64]int {
	sizes := map[uint64]int{}
	for _, colour := range c {
		sizes[colour]++
	}
	return sizes
}

// refine splits classes by their members' quads until none splits.
func (c colours) refine(quads []ontology.Quad) colours {
	for {
		next := maps.Clone(c)
		for _, q := range quads {
			if !q.S.IsBlank() && !q.P.IsBlank() && !q.O.IsBlank() && !q.G.IsBlank() {
				continue
			}
			var hash uint64
			for _, t := range termsOf(q) {
				if t.IsBlank() {
					hash = xxh3.HashStringSeed("_", hash+c[t])
				} else {
					hash = xxh3.HashStringSeed(string(t), hash)
				}
			}
			for position, t := range termsOf(q) {
				if t.IsBlank() {
					next[t] += xxh3.HashStringSeed("spog"[position:], hash)
				}
			}
		}
		if len(next.sizes()) <= len(c.sizes()) {
			return next
		}
		c = next
	}
}

func (c colours) sorted() []ontology.Term {
	return slices.SortedFunc(maps.Keys(c), func(x, y ontology.Term) int { return cmp.Or(cmp.Compare(c[x], c[y]), cmp.Compare(x, y)) })
}

// match looks for a renaming that keeps colours. Colours only guide the search: a renaming is checked in full.
func match(a, b []ontology.Quad, ofA, ofB colours) bool {
	ofA, ofB = ofA.refine(a), ofB.refine(b)
	sizes := ofA.sizes()
	if !maps.Equal(sizes, ofB.sizes()) {
		return false
	}
	from, to := ofA.sorted(), ofB.sorted()
	if renames(a, b, from, to) {
		return true
	}
	i := slices.IndexFunc(from, func(t ontology.Term) bool { return sizes[ofA[t]] > 1 })
	if i < 0 {
		return false
	}
	for _, candidate := range to[i : i+sizes[ofA[from[i]]]] {
		pinnedA, pinnedB := maps.Clone(ofA), maps.Clone(ofB)
		pinnedA[from[i]]++
		pinnedB[candidate]++
		if match(a, b, pinnedA, pinnedB) {
			return true
		}
	}
	return false
}

func renames(a, b []ontology.Quad, from, to []ontology.Term) bool {
	renaming := make(map[ontology.Term]ontology.Term, len(from))
	for i, t := range from {
		renaming[t] = to[i]
	}
	rename := func(t ontology.Term) ontology.Term { return cmp.Or(renaming[t], t) }
	inB := make(map[ontology.Quad]bool, len(b))
	for _, q := range b {
		inB[q] = true
	}
	return !slices.ContainsFunc(a, func(q ontology.Quad) bool {
		return !inB[ontology.Quad{S: rename(q.S), P: rename(q.P), O: rename(q.O), G: rename(q.G)}]
	})
}
