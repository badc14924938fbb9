package pairs

import (
	"math/bits"
	"slices"
	"sync"
)

const (
	insertionMax  = 24  // farthest that a pair is moved by insertion
	comparisonMax = 192 // longest slice to sort by comparison
	digitBits     = 11
)

// sorter holds the buffers of one sort. Reusing them saves the page faults
// that would otherwise cost more than the sorting.
type sorter struct {
	spare, group []Pair
	counts       []uint32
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
	return s.sortValues(ps, byKey)
}

// sortValues copies pairs that are in order of key to out, which may be the
// same slice, putting each key's values in order and dropping duplicates.
func (s *sorter) sortValues(out, byKey []Pair) []Pair {
	out[0] = byKey[0]
	n := 1
	for i := 1; i < len(byKey); i++ {
		p := byKey[i]
		if p > out[n-1] {
			out[n] = p
			n++
			continue
		}
		if n > insertionMax && p < out[n-insertionMax] {
			// It is far from its place, so sort its key's pairs all at once.
			start, rest := Seek(out[:n], Of(p.Key(), 0)), 1
			for i+rest < len(byKey) && byKey[i+rest].Key() == p.Key() {
				rest++
			}
			copy(out[n:], byKey[i:i+rest])
			n, i = start+s.sortGroup(out[start:n+rest]), i+rest-1
			continue
		}
		at := n - 1
		for at > 0 && out[at-1] >= p {
			at--
		}
		if out[at] != p {
			for j := n; j > at; j-- {
				out[j] = out[j-1]
			}
			out[at] = p
			n++
		}
	}
	return out[:n]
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

// sortGroup sorts pairs of one key in place, and returns how many are distinct.
func (s *sorter) sortGroup(group []Pair) int {
	if len(group) <= comparisonMax {
		slices.Sort(group)
		return len(slices.Compact(group))
	}
	if cap(s.group) < len(group) {
		s.group = Make(len(group))
	}
	lo, hi, _ := keyRange(group, 0)
	return copy(group, slices.Compact(s.radix(s.group[:len(group)], group, group, 0, Pair(lo), 0, bits.Len32(hi-lo))))
}
