// Package parallel spreads a loop over the processor's cores.
package parallel

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// worthwhile is the least work, in triples, that repays waking another core.
const worthwhile = 1 << 13

// Workers returns how many goroutines the given work, in triples, can keep busy.
func Workers(work int) int { return max(1, min(runtime.GOMAXPROCS(0), work/worthwhile)) }

// Each calls do for every index below n and waits. Indexes start in ascending order.
func Each(n, work int, do func(i int)) {
	if n < 2 || work < 2*worthwhile {
		for i := range n {
			do(i)
		}
		return
	}
	var next atomic.Int64
	loop := func() {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			do(int(i))
		}
	}
	var helpers sync.WaitGroup
	for range min(n, Workers(work)) - 1 {
		helpers.Go(loop)
	}
	loop()
	helpers.Wait()
}

// LargestFirst is Each for tasks of uneven size, so that no core is left with a long one at the end.
func LargestFirst(n, work int, size func(i int) int, do func(i int)) {
	if Workers(work) == 1 {
		Each(n, 0, do)
		return
	}
	// Small tasks need no order, and are handed out many at a time.
	type span struct{ from, to, size int }
	var spans []span
	for i := range n {
		if s, last := size(i)+1, len(spans)-1; last >= 0 && spans[last].size+s < worthwhile/8 {
			spans[last].to, spans[last].size = i+1, spans[last].size+s
		} else {
			spans = append(spans, span{i, i + 1, s})
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return b.size - a.size })
	Each(len(spans), work, func(s int) {
		for i := spans[s].from; i < spans[s].to; i++ {
			do(i)
		}
	})
}
