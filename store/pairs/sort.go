package pairs

import (
	"math/bits"
	"slices"
	"sync"
)

const (
	insertionMax  = 24  // longest slice to sort by insertion
	comparisonMax = 192 // longest slice to sort by comparison
	digitBits     = 11
)

// sorter holds the buffers of one sort. Reusing them saves the page faults
// that would otherwise cost more than the sorting.
type sorter struct {
	spare  []Pair
	counts []uint32
}

var sorters = sync.Pool{New: func() any { return new(sorter) }}

func (s *sorter) spareFor(n int) []Pair {
	if cap(s.spare) < n {
		s.spare = Make(n)
	}
	return s.spare[:n]
}

func (s *sorter) zeroCounts(n int) []uint32 {
	if cap(s.counts) < n {
		s.counts = make([]uint32, n)
	}
	clear(s.counts[:n])
	return s.counts[:n]
}

// Sort orders the pairs in place, drops duplicates and returns the run.
func Sort(ps []Pair) []Pair {
	if len(ps) <= comparisonMax {
		slices.Sort(ps)
		return slices.Compact(ps)
	}
	s := sorters.Get().(*sorter)
	defer sorters.Put(s)
	byKey := ps
	if lo, hi, ordered := keyRange(ps, 32); !ordered {
		byKey = s.spareFor(len(ps))
		s.sortByKey(byKey, ps, 0, lo, hi)
	}
	// ps is free wherever byKey has not been copied back to yet; see sortGroup.
	n := 0
	for i := 0; i < len(byKey); {
		end, ascending := i+1, true
		for ; end < len(byKey) && (byKey[end]^byKey[i])>>32 == 0; end++ {
			ascending = ascending && byKey[end] > byKey[end-1]
		}
		group := byKey[i:end]
		if !ascending {
			group = s.sortGroup(group, ps[i:end])
		}
		if len(group) == 1 {
			ps[n] = group[0]
		} else {
			copy(ps[n:], group)
		}
		n, i = n+len(group), end
	}
	return ps[:n]
}

// Invert returns a new run of the swapped pairs.
func Invert(run []Pair) []Pair {
	out := Make(len(run))
	lo, hi, ordered := keyRange(run, 0)
	if ordered || len(run) <= comparisonMax {
		for i, p := range run {
			out[i] = p.Swap()
		}
		if !ordered {
			slices.Sort(out)
		}
		return out
	}
	// The sort is stable, so each new key's values stay ascending.
	s := sorters.Get().(*sorter)
	defer sorters.Put(s)
	s.sortByKey(out, run, 32, lo, hi)
	return out
}

// keyRange finds the bounds of the 32 bits at shift, and whether they never fall.
func keyRange(ps []Pair, shift uint) (lo, hi uint32, ordered bool) {
	lo = ^uint32(0)
	var previous, falls uint64
	for _, p := range ps {
		k := uint32(p >> (shift & 63))
		lo, hi = min(lo, k), max(hi, k)
		falls |= uint64(k) - previous
		previous = uint64(k)
	}
	return lo, hi, falls>>63 == 0
}

// sortByKey rotates each pair of src, and writes them to dst in stable order
// of their keys, which lie in [lo, hi]. Unless it rotates, it may overwrite src.
func (s *sorter) sortByKey(dst, src []Pair, rotate int, lo, hi uint32) {
	span := uint64(hi-lo) + 1
	if span <= 4*uint64(len(src)) && span <= 1<<21 {
		scatter(dst, src, s.zeroCounts(1<<bits.Len64(span-1)), rotate, Pair(lo)<<32, 32)
		return
	}
	other := src
	if rotate != 0 {
		other = s.spareFor(len(src))
	}
	sorted := s.radix(dst, other, src, rotate, Pair(lo)<<32, 32, bits.Len32(hi-lo))
	if &sorted[0] != &dst[0] {
		copy(dst, sorted)
	}
}

// radix sorts src by the width bits at shift of (pair - base), writing to a
// and b in turn, and returns the one that holds the result.
func (s *sorter) radix(a, b, src []Pair, rotate int, base Pair, shift, width int) []Pair {
	passes := (width + digitBits - 1) / digitBits
	for pass := range passes {
		digit := (width + passes - 1) / passes
		scatter(a, src, s.zeroCounts(1<<digit), rotate, base, uint(shift+pass*digit))
		src, a, b, rotate = a, b, a, 0
	}
	return src
}

// scatter is one stable counting pass. len(counts) is a power of two.
func scatter(dst, src []Pair, counts []uint32, rotate int, base Pair, shift uint) {
	mask := uint64(len(counts) - 1)
	shift &= 63
	for _, p := range src {
		counts[(bits.RotateLeft64(uint64(p), rotate)-uint64(base))>>shift&mask]++
	}
	sum := uint32(0)
	for i, c := range counts {
		counts[i], sum = sum, sum+c
	}
	for _, p := range src {
		q := bits.RotateLeft64(uint64(p), rotate)
		slot := &counts[(q-uint64(base))>>shift&mask]
		dst[*slot] = Pair(q)
		*slot++
	}
}

// sortGroup sorts pairs of one key and drops duplicates. free is either the
// group itself or as many pairs that may be overwritten.
func (s *sorter) sortGroup(group, free []Pair) []Pair {
	switch {
	case len(group) <= insertionMax:
		for i := 1; i < len(group); i++ {
			p, j := group[i], i
			for ; j > 0 && group[j-1] > p; j-- {
				group[j] = group[j-1]
			}
			group[j] = p
		}
	case len(group) <= comparisonMax:
		slices.Sort(group)
	default:
		if &free[0] == &group[0] {
			free = s.spareFor(len(group))
		}
		lo, hi, _ := keyRange(group, 0)
		group = s.radix(free, group, group, 0, Pair(lo), 0, bits.Len32(hi-lo))
	}
	return slices.Compact(group)
}
