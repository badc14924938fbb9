package bench

import (
	"flag"
	"math"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/bench/workload"
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
)

var agedUniversities = flag.Int("aged-universities", 10, "the size of BenchmarkAgedStore, at about 12,000 commits each")

// BenchmarkAgedStore builds a store a triple to a commit, and compares its queries with those of one load.
func BenchmarkAgedStore(b *testing.B) {
	w := workload.University(*agedUniversities)
	batch, err := w.Batch()
	check(b, err)
	aged, err := reasoner.Open(b.TempDir(), reasoner.Options{})
	check(b, err)
	defer aged.Close()
	var commits stopwatch
	for quad := range batch.Quads() {
		commits.time(b, func() error {
			_, err := aged.Apply(b.Context(), reasoner.Change{Insert: []ontology.Quad{quad}})
			return err
		})
	}
	fresh := stored(b, w)

	// Each store's best time for each query.
	best := make([][2]time.Duration, len(universityQueries))
	for b.Loop() {
		for i, q := range universityQueries {
			var found [2]int
			// Each goes twice, since whichever comes first after another query finds the processor's caches cold.
			for turn, graph := range []reasoner.Graph{aged, fresh, aged, fresh} {
				side := turn % 2
				start := time.Now()
				found[side] = rows(b, graph, prefix+q[1])
				if took := time.Since(start); best[i][side] == 0 || took < best[i][side] {
					best[i][side] = took
				}
			}
			if found[0] != found[1] {
				b.Fatalf("%s has %d rows in the aged store, and %d in the fresh one", q[0], found[0], found[1])
			}
		}
	}
	worst, logs := 0.0, 0.0
	for i, times := range best {
		ratio := float64(times[0]) / float64(times[1])
		b.Logf("%s: %v aged, %v fresh", universityQueries[i][0], times[0], times[1])
		worst, logs = max(worst, ratio), logs+math.Log(ratio)
	}
	b.ReportMetric(float64(len(commits)), "commits")
	commits.report(b, "commit")
	b.ReportMetric(math.Exp(logs/float64(len(best))), "mean-ratio")
	b.ReportMetric(worst, "worst-ratio")
}
