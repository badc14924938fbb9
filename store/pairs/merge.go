package pairs

import "slices"

// skew is the ratio of lengths past which galloping beats stepping.
const skew = 8

// Merge returns the union of two runs. It may return either of them.
func Merge(a, b []Pair) []Pair {
	if len(a) < len(b) {
		a, b = b, a
	}
	if len(b) == 0 {
		return a
	}
	out := Make(len(a) + len(b))
	n := 0
	if len(a) > skew*len(b) {
		for _, p := range b {
			below := Gallop(a, p)
			n += copy(out[n:], a[:below])
			if a = a[below:]; len(a) == 0 || a[0] != p {
				out[n] = p
				n++
			}
		}
		return out[:n+copy(out[n:], a)]
	}
	i, j := 0, 0
	for ; i < len(a) && j < len(b); n++ {
		x, y := a[i], b[j]
		out[n] = min(x, y)
		if x <= y {
			i++
		}
		if y <= x {
			j++
		}
	}
	n += copy(out[n:], a[i:])
	return out[:n+copy(out[n:], b[j:])]
}

// MergeAll returns the union of the runs. It overwrites the outer slice.
func MergeAll(runs [][]Pair) []Pair {
	if len(runs) == 0 {
		return nil
	}
	slices.SortFunc(runs, func(a, b []Pair) int { return len(a) - len(b) })
	for len(runs) > 1 {
		merged := runs[:0]
		for pair := range slices.Chunk(runs, 2) {
			run := pair[0]
			if len(pair) == 2 {
				run = Merge(run, pair[1])
			}
			merged = append(merged, run)
		}
		runs = merged
	}
	return runs[0]
}

// Subtract returns the pairs of a that are not in b: a itself, if that is all.
func Subtract(a, b []Pair) []Pair {
	if len(b) == 0 {
		return a
	}
	return Filter(a, func(p Pair) bool {
		if len(b) > 0 && b[0] < p {
			b = b[Gallop(b, p):]
		}
		return len(b) == 0 || b[0] != p
	})
}

// Filter returns the pairs that keep accepts, asking once for each, in order.
// It returns the run itself if that is all of them.
func Filter(run []Pair, keep func(Pair) bool) []Pair {
	for i, p := range run {
		if keep(p) {
			continue
		}
		out := run[:i:i] // the first append copies
		for _, p := range run[i+1:] {
			if keep(p) {
				out = append(out, p)
			}
		}
		return out
	}
	return run
}
