package remote_test

import (
	"fmt"
	"testing"

	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/step/remote"
)

// BenchmarkScaling drives 8 loops whose makers sleep for 5 s, on worker processes that have one slot each.
func BenchmarkScaling(b *testing.B) {
	s := startServer(b)
	for _, processes := range []int{1, 4} {
		b.Run(fmt.Sprint("processes=", processes), func(b *testing.B) {
			for range processes {
				role{Temporal: s.queue(b), Serve: remote.ServeOptions{Slots: 1}}.start(b)
			}
			source, _ := project(b, "sleep 5; echo yes > done")
			c := gittest.Must(openCoordinator(b.TempDir(), s.queue(b), nil))(b)
			defer c.close()
			eventually(b, "the workers poll", func() bool { return len(c.executor.Status(b.Context()).Workers) >= processes })
			for b.Loop() {
				var waits []func() scheduler.DriveResult
				for i := range 8 {
					waits = append(waits, c.drive(b, c.submit(b, request(fmt.Sprint("sleep ", i), source, true))))
				}
				for _, wait := range waits {
					if result := wait(); !result.Done {
						b.Fatal(result.Reason, result.Detail)
					}
				}
			}
		})
	}
}

// BenchmarkOverhead measures what a judged iteration costs when its maker, check and judge do next to nothing.
func BenchmarkOverhead(b *testing.B) {
	s := startServer(b)
	role{Temporal: s.queue(b)}.start(b)
	source, _ := project(b, "echo $GYRE_ITERATION > attempt; test $GYRE_ITERATION -lt 5 || echo yes > done")
	c := gittest.Must(openCoordinator(b.TempDir(), s.queue(b), nil))(b)
	defer c.close()
	drive := func() int {
		r := request("overhead", source, true)
		r.MaxIters, r.Judge = new(5), "judge"
		result := c.drive(b, c.submit(b, r))()
		if !result.Done {
			b.Fatal(result.Reason, result.Detail)
		}
		return result.Iters
	}
	drive() // which also installs the ontology
	before, iterations := gittest.Must(c.graph.Stats(b.Context()))(b), 0.0
	for b.Loop() {
		iterations += float64(drive())
	}
	after := gittest.Must(c.graph.Stats(b.Context()))(b)
	b.ReportMetric(float64(b.Elapsed().Milliseconds())/iterations, "ms/iteration")
	b.ReportMetric(float64(after.Commits-before.Commits)/iterations, "commits/iteration")
	b.ReportMetric(float64(after.Asserted+after.Inferred-before.Asserted-before.Inferred)/iterations, "triples/iteration")
}
