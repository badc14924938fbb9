package pairs

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
)

// randomPairs covers the sort's paths: short and long, dense and sparse keys,
// few large groups, literals, and keys that are already in order.
func randomPairs(r *rand.Rand) []Pair {
	spans := []uint32{1, 3, 40, 3000, 1 << 20, 1 << 30}
	id := func(span uint32, literals bool) ontology.ID {
		id := ontology.ID(7 + r.Uint32N(span))
		if literals && r.IntN(2) == 0 {
			id |= ontology.LiteralBit
		}
		return id
	}
	keys, values := spans[r.IntN(len(spans))], spans[r.IntN(len(spans))]
	literalKeys, literalValues := r.IntN(4) == 0, r.IntN(4) == 0
	ps := make([]Pair, r.IntN([]int{4, 300, 3000}[r.IntN(3)]))
	for i := range ps {
		ps[i] = Of(id(keys, literalKeys), id(values, literalValues))
	}
	if r.IntN(4) == 0 {
		slices.SortStableFunc(ps, func(a, b Pair) int { return int(a.Key()) - int(b.Key()) })
	}
	return ps
}

func plainSort(ps []Pair) []Pair { return slices.Compact(slices.Sorted(slices.Values(ps))) }

func TestKernelsAgreeWithPlainVersions(t *testing.T) {
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 1))
		check := func(name string, got, want []Pair) {
			t.Helper()
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d: %s gives %d pairs that differ from the expected %d", seed, name, len(got), len(want))
			}
		}
		input := randomPairs(r)
		a := plainSort(input)
		check("Sort", Sort(input), a)

		swapped := make([]Pair, len(a))
		for i, p := range a {
			swapped[i] = p.Swap()
		}
		check("Invert", Invert(a), plainSort(swapped))
		check("Swapped", NewSet(BySubject, a).Swapped().In(ByObject), a)

		b := plainSort(append(randomPairs(r), a[:len(a)/2]...))
		check("MergeAll", MergeAll([][]Pair{a, b, a}), plainSort(slices.Concat(a, b)))
		check("Subtract", Subtract(a, b), slices.DeleteFunc(slices.Clone(a), func(p Pair) bool {
			_, found := slices.BinarySearch(b, p)
			return found
		}))

		packed := Pack(nil, a)
		unpacked, err := Unpack(packed)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		check("Unpack", unpacked, a)
		if _, err := Unpack(packed[:len(packed)-1]); err == nil {
			t.Fatalf("seed %d: a truncated block was unpacked", seed)
		}
	}
}
