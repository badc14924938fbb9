package algebra

import (
	"iter"
	"math/bits"
	"slices"
)

// Var numbers a variable within its query, from 1. Variables of a subquery
// that it does not project have numbers of their own.
type Var int32

// Vars is an immutable set of variables. The first 64 cost no allocation.
type Vars struct {
	low  uint64
	high []uint64
}

// VarsOf makes a set. It ignores the zero Var.
func VarsOf(vars ...Var) Vars {
	var s Vars
	for _, v := range vars {
		if v < 64 {
			s.low |= 1 << v &^ 1
			continue
		}
		for len(s.high) < int(v/64) {
			s.high = append(s.high, 0)
		}
		s.high[v/64-1] |= 1 << (v % 64)
	}
	return s
}

func (s Vars) word(i int) uint64 {
	switch {
	case i == 0:
		return s.low
	case i <= len(s.high):
		return s.high[i-1]
	}
	return 0
}

func (s Vars) combine(t Vars, op func(a, b uint64) uint64) Vars {
	result := Vars{low: op(s.low, t.low)}
	for i := max(len(s.high), len(t.high)); i > 0; i-- {
		if word := op(s.word(i), t.word(i)); word != 0 {
			if result.high == nil {
				result.high = make([]uint64, i)
			}
			result.high[i-1] = word
		}
	}
	return result
}

// Union returns the variables of either set.
func (s Vars) Union(t Vars) Vars { return s.combine(t, func(a, b uint64) uint64 { return a | b }) }

// Intersect returns the variables of both sets.
func (s Vars) Intersect(t Vars) Vars { return s.combine(t, func(a, b uint64) uint64 { return a & b }) }

// Minus returns the variables that t lacks.
func (s Vars) Minus(t Vars) Vars { return s.combine(t, func(a, b uint64) uint64 { return a &^ b }) }

// Has reports whether v is in the set.
func (s Vars) Has(v Var) bool { return s.word(int(v/64))>>(v%64)&1 != 0 }

// IsEmpty reports whether the set has no variable.
func (s Vars) IsEmpty() bool { return s.low == 0 && len(s.high) == 0 }

// Meets reports whether the sets share a variable.
func (s Vars) Meets(t Vars) bool {
	for i := range min(len(s.high), len(t.high)) {
		if s.high[i]&t.high[i] != 0 {
			return true
		}
	}
	return s.low&t.low != 0
}

// All yields the variables in ascending order.
func (s Vars) All() iter.Seq[Var] {
	return func(yield func(Var) bool) {
		for i := range len(s.high) + 1 {
			for word := s.word(i); word != 0; word &= word - 1 {
				if !yield(Var(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// List returns the variables in ascending order.
func (s Vars) List() []Var { return slices.Collect(s.All()) }
