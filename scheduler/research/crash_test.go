package research_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/gyre-rdf/gyre/internal/killtest"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

func TestAKilledIngestionLeavesSearchInLineWithTheGraph(t *testing.T) {
	killtest.Run(t, func(root string) func() string {
		b, n := openBench(t, root), os.Getpid()
		return func() string {
			n++
			b.ingest(fmt.Sprint(n%7, ".md"), []string{"walrus", "heron", "walrus and heron"}[n%3])
			return "ingested"
		}
	}, func(t *testing.T, root string, _ []string) {
		b := openBench(t, root)
		for _, word := range []string{"walrus", "heron"} {
			holding := must(record.Select[string](t.Context(), b.graph,
				record.Closure(`SELECT ?passage { ?passage gyre:passageText ?text FILTER(CONTAINS(?text, "`+word+`")) }`, nil)))
			if hits := b.search(word); len(hits) != len(holding) || len(holding) == 0 {
				t.Errorf("%d hits for the %d passages with %s", len(hits), len(holding), word)
			}
		}
		if b.ingest(); b.ingest().Unchanged != len(must(os.ReadDir(b.docs))) {
			t.Error("the next ingestion did not finish the work")
		}
	})
}
