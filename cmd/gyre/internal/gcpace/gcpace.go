// Package gcpace paces the garbage collector of the program that imports it for
// two extremes, unless GOGC is set. The first collection waits until the heap
// reaches 64 MB, since two would otherwise run while libraries initialise, and
// take a quarter of the time of a short command. A large heap is mostly pairs
// of IDs, which are cheap to collect, so it is not allowed to double.
//
// It is a package of its own, with few imports, so that it initialises before they do.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// firstPercent scales the runtime's smallest heap goal, 4 MB.
	firstPercent = 1600
	// A heap may grow by its own size between collections, up to headroom; and always by leastPercent.
	headroom     = 256 << 20
	leastPercent = 10
)

func init() {
	if os.Getenv("GOGC") == "" {
		pace(firstPercent)
	}
}

// pace sets the collector's percentage until the next collection, which frees the object made here.
func pace(percent int) {
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new(*byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		pace(int(min(100, max(leastPercent, 100*headroom/(live[0].Value.Uint64()+1)))))
	}, struct{}{})
}
