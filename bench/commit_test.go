package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/gyre-rdf/gyre/bench/workload"
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
)

// stopwatch gathers the times of one kind of step. Syncs have a long tail, so it reports their median.
type stopwatch []time.Duration

func (s *stopwatch) time(b *testing.B, step func() error) {
	start := time.Now()
	err := step()
	*s = append(*s, time.Since(start))
	check(b, err)
}

func (s stopwatch) report(b *testing.B, name string) {
	slices.Sort(s)
	b.ReportMetric(float64(s[len(s)/2].Nanoseconds())/1000, name+"-µs")
}

// changed turns a commit that did nothing into an error.
func changed(commit reasoner.Commit, err error) error {
	if err == nil && commit.Added+commit.Removed == 0 {
		return fmt.Errorf("the commit changed nothing: %+v", commit)
	}
	return err
}

// BenchmarkSmallCommit inserts a fact that has consequences and deletes it
// again, in turn with a bare synced Pebble commit on the same disk.
func BenchmarkSmallCommit(b *testing.B) {
	term := workload.Term
	for _, c := range []struct {
		workload          workload.Workload
		predicate, object ontology.Term
	}{
		{workload.University(10), term("leads"), term("school", 3, 3)},
		{workload.University(100), term("leads"), term("school", 3, 3)},
		{workload.Chain(2000), term("next"), term("node", 1990)},
		{workload.Equality(2000, 20), term("knows"), term("thing", 7, 7)},
		{workload.Classes(20_000), ontology.RDFType, term("Class", 19_999)},
		{workload.Predicates(5000), term("property", 12), term("item", 7)},
		{workload.Graphs(100_000), term("madeBy"), term("sensor", 7)},
	} {
		b.Run(c.workload.Name, func(b *testing.B) { smallCommits(b, c.workload, c.predicate, c.object) })
	}
	for _, name := range []string{"lubm10", "lubm50"} {
		b.Run(name, func(b *testing.B) {
			smallCommits(b, reference(b, name), "<http://swat.cse.lehigh.edu/onto/univ-bench.owl#headOf>", "<http://www.Department3.University7.edu>")
		})
	}
}

func smallCommits(b *testing.B, w workload.Workload, predicate, object ontology.Term) {
	graph := stored(b, w)
	db, err := pebble.Open(b.TempDir(), &pebble.Options{Logger: quietLogger{pebble.DefaultLogger}})
	check(b, err)
	defer db.Close()
	var bare, insert, remove stopwatch
	for i := 0; b.Loop(); i++ {
		fact := []ontology.Quad{{S: workload.Term("newcomer", i), P: predicate, O: object}}
		bare.time(b, func() error { return db.Set([]byte(fact[0].S), []byte(object), pebble.Sync) })
		insert.time(b, func() error { return changed(graph.Apply(b.Context(), reasoner.Change{Insert: fact})) })
		remove.time(b, func() error { return changed(graph.Apply(b.Context(), reasoner.Change{Delete: fact})) })
	}
	bare.report(b, "pebble")
	insert.report(b, "insert")
	remove.report(b, "delete")
}

type quietLogger struct{ pebble.Logger }

func (quietLogger) Infof(string, ...any) {}

// BenchmarkUpdate makes a large change and undoes it.
func BenchmarkUpdate(b *testing.B) {
	fact := func(triple string) [2]string {
		return [2]string{"INSERT DATA {" + triple + "}", "DELETE DATA {" + triple + "}"}
	}
	rename := func(from, to string) string {
		return fmt.Sprintf("DELETE { ?s %[1]s ?o } INSERT { ?s %[2]s ?o } WHERE { ?s %[1]s ?o }", from, to)
	}
	const link = "{ :node-999 :next :node-1000 }"
	for _, c := range []struct {
		name     string
		workload workload.Workload
		updates  [2]string
	}{
		{"bulk-delete", workload.University(100), [2]string{rename(":attends", ":attended"), rename(":attended", ":attends")}},
		{"schema", workload.University(100), fact(":Student rdfs:subClassOf :Learner")},
		{"schema", workload.Classes(20_000), fact(":Class-5000 rdfs:subClassOf :Class-77")},
		{"schema", workload.Taxonomy(1000), fact(":Level-500 rdfs:subClassOf :Extra")},
		{"merge", workload.University(100), fact(":student-1-1-1 owl:sameAs :student-2-2-2")},
		{"merge", workload.Equality(2000, 20), fact(":thing-1-1 owl:sameAs :thing-900-1")},
		{"cut", workload.Chain(2000), [2]string{"DELETE DATA " + link, "INSERT DATA " + link}},
		{"move", workload.Graphs(100_000), [2]string{"MOVE :graph-7 TO :spare", "MOVE :spare TO :graph-7"}},
	} {
		b.Run(c.name+"/"+c.workload.Name, func(b *testing.B) {
			graph := stored(b, c.workload)
			var watches [2]stopwatch
			for b.Loop() {
				for i, text := range c.updates {
					watches[i].time(b, func() error { return changed(graph.Update(b.Context(), reasoner.Update{Text: prefix + text})) })
				}
			}
			watches[0].report(b, "do")
			watches[1].report(b, "undo")
		})
	}
}
