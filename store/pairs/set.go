package pairs

import (
	"sync"
	"sync/atomic"
)

// Order says which term of a triple is the key of its pair.
type Order uint8

// The two orders of a relation.
const (
	BySubject Order = iota // (subject, object)
	ByObject               // (object, subject)
)

// Other returns the opposite order.
func (o Order) Other() Order { return o ^ 1 }

// Set is an immutable set of (subject, object) pairs that can be read in both
// orders. The second order is sorted on first use and then shared by every
// holder, so equal Set values are the same set at no cost. The zero Set is
// empty. It is safe for concurrent use.
type Set struct {
	sides *sides
	flip  Order
}

type sides struct {
	first     Order
	given     []Pair
	symmetric bool

	invert   sync.Mutex
	inverted atomic.Pointer[[]Pair]
	keys     [2]atomic.Int64
}

// NewSet makes a set of a run in the given order.
func NewSet(order Order, run []Pair) Set {
	if len(run) == 0 {
		return Set{}
	}
	return Set{sides: &sides{first: order, given: run}}
}

// NewSymmetricSet makes a set of a run that holds the swap of each of its pairs.
func NewSymmetricSet(run []Pair) Set {
	set := NewSet(BySubject, run)
	if set.sides != nil {
		set.sides.symmetric = true
	}
	return set
}

// Len counts the pairs.
func (s Set) Len() int {
	if s.sides == nil {
		return 0
	}
	return len(s.sides.given)
}

// Order returns an order that is at hand without sorting.
func (s Set) Order() Order {
	if s.sides == nil {
		return BySubject
	}
	return s.sides.first ^ s.flip
}

// Sorted reports whether an order is at hand without sorting.
func (s Set) Sorted(order Order) bool {
	return s.sides == nil || order == s.Order() || s.sides.symmetric || s.sides.inverted.Load() != nil
}

// In returns the pairs as a run in the given order.
func (s Set) In(order Order) []Pair {
	if s.sides == nil {
		return nil
	}
	if order == s.Order() || s.sides.symmetric {
		return s.sides.given
	}
	if run := s.sides.inverted.Load(); run != nil {
		return *run
	}
	s.sides.invert.Lock()
	defer s.sides.invert.Unlock()
	run := s.sides.inverted.Load()
	if run == nil {
		run = new(Invert(s.sides.given))
		s.sides.inverted.Store(run)
	}
	return *run
}

// Trim frees an order, if it is the one that can be sorted again.
func (s Set) Trim(order Order) {
	if s.sides != nil && order != s.Order() {
		s.sides.inverted.Store(nil)
	}
}

// Keys counts the distinct keys in an order.
func (s Set) Keys(order Order) int {
	if s.sides == nil {
		return 0
	}
	keys := &s.sides.keys[order^s.flip]
	if keys.Load() == 0 {
		keys.Store(int64(KeyChanges(s.In(order)) + 1))
	}
	return int(keys.Load())
}

// Swapped returns the inverse relation.
func (s Set) Swapped() Set {
	if s.sides != nil && !s.sides.symmetric {
		s.flip = s.flip.Other()
	}
	return s
}

// Where returns the pairs that keep accepts, asking once for each, in the
// given order. It returns s itself if that is all of them.
func (s Set) Where(order Order, keep func(Pair) bool) Set {
	return s.unlessSame(order, Filter(s.In(order), keep))
}

// unlessSame makes a set of a subset or superset of s, keeping s's identity if it can.
func (s Set) unlessSame(order Order, run []Pair) Set {
	if len(run) == s.Len() {
		return s
	}
	return NewSet(order, run)
}

// Union returns the pairs that are in either set.
func (s Set) Union(other Set) Set {
	switch {
	case s.sides == nil:
		return other
	case other.sides == nil || s == other:
		return s
	}
	return UnionOf([]Set{s, other})
}

// Minus returns the pairs of s that are not in other.
func (s Set) Minus(other Set) Set {
	switch {
	case s == other:
		return Set{}
	case s.sides == nil || other.sides == nil:
		return s
	}
	order := s.Order()
	if !other.Sorted(order) && other.Len() > s.Len() {
		order = order.Other()
	}
	return s.unlessSame(order, Subtract(s.In(order), other.In(order)))
}

// UnionOf returns the pairs that are in any of the sets: the largest set itself, if it has them all.
func UnionOf(sets []Set) Set {
	var largest Set
	for _, s := range sets {
		if s.Len() > largest.Len() {
			largest = s
		}
	}
	if len(sets) < 2 {
		return largest
	}
	order := largest.Order()
	if largest.Len() < comparisonMax && len(sets) > skew {
		// Sorting beats merging when there are many and all are small.
		var all []Pair
		for _, s := range sets {
			for _, p := range s.In(s.Order()) {
				if s.Order() != order {
					p = p.Swap()
				}
				all = append(all, p)
			}
		}
		return largest.unlessSame(order, Sort(all))
	}
	runs := make([][]Pair, len(sets))
	for i, s := range sets {
		runs[i] = s.In(order)
	}
	return largest.unlessSame(order, MergeAll(runs))
}
