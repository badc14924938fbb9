// Package pairs holds the kernels that the store, the reasoner and SPARQL
// share: sorting, merging, searching and packing runs of ID pairs.
//
// A run is a []Pair in strictly ascending order. Runs are shared freely, so no
// function changes one unless it says so.
package pairs

import (
	"iter"

	"github.com/gyre-rdf/gyre/ontology"
)

// Pair is a key in the high half and a value in the low half, so that pairs
// order as integers do.
type Pair uint64

// Of makes a pair.
func Of(key, value ontology.ID) Pair { return Pair(key)<<32 | Pair(value) }

// Key returns the first ID.
func (p Pair) Key() ontology.ID { return ontology.ID(p >> 32) }

// Value returns the second ID.
func (p Pair) Value() ontology.ID { return ontology.ID(p) }

// Swap exchanges key and value.
func (p Pair) Swap() Pair { return p<<32 | p>>32 }

// Seek returns the index of the first pair of the run that is not below target.
func Seek(run []Pair, target Pair) int {
	lo, hi := 0, len(run)
	for lo < hi {
		mid := int(uint(lo+hi) >> 1)
		if run[mid] < target {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}

// Gallop is Seek for a target that is probably near the start of the run.
func Gallop(run []Pair, target Pair) int {
	lo, step := 0, 1
	for lo+step <= len(run) && run[lo+step-1] < target {
		lo += step
		step *= 2
	}
	return lo + Seek(run[lo:min(len(run), lo+step-1)], target)
}

// Max is above every pair of two real IDs.
const Max = ^Pair(0)

// Prefix returns the pairs at the start of the run that have the key.
func Prefix(run []Pair, key ontology.ID) []Pair {
	return run[:Gallop(run, Of(key, ^ontology.ID(0)))]
}

// Groups yields the run's pairs key by key.
func Groups(run []Pair) iter.Seq2[ontology.ID, []Pair] {
	return func(yield func(ontology.ID, []Pair) bool) {
		for rest := run; len(rest) > 0; {
			key := rest[0].Key()
			group := Prefix(rest, key)
			if !yield(key, group) {
				return
			}
			rest = rest[len(group):]
		}
	}
}

// KeyChanges counts the places in a run where the key changes.
func KeyChanges(run []Pair) int {
	changes := 0
	for i := 1; i < len(run); i++ {
		if (run[i]^run[i-1])>>32 != 0 {
			changes++
		}
	}
	return changes
}
