// Package parallel spreads a loop over the processor's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// worthwhile is the least work, in triples, that repays waking another core.
const worthwhile = 1 << 13

// Workers returns how many goroutines the given work, in triples, can keep busy.
func Workers(work int) int { return max(1, min(runtime.GOMAXPROCS(0), work/worthwhile)) }

// Each calls do for every index below n and waits. Indexes start in ascending
// order, so put the largest tasks first.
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
