package bench

import (
	"slices"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/bench/workload"
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
	"github.com/gyre-rdf/gyre/reasoner"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func batchOf(t testing.TB, w workload.Workload) *ontology.Batch {
	t.Helper()
	batch, err := w.Batch()
	check(t, err)
	return batch
}

func stored(t testing.TB, w workload.Workload) reasoner.Graph {
	t.Helper()
	graph, err := w.Store(t.Context(), t.TempDir())
	check(t, err)
	t.Cleanup(func() { check(t, graph.Close()) })
	return graph
}

func rows(t testing.TB, graph reasoner.Graph, query string) int {
	n, err := workload.Answer(t.Context(), graph, query)
	check(t, err)
	return n
}

func reference(t testing.TB, name string) workload.Workload {
	t.Helper()
	folder := workload.FromEnvironment()
	if folder == "" {
		t.Skip("set GYRE_BENCH to the folder of reference data to run this")
	}
	r, _ := workload.Named(name)
	return folder.Workload(r)
}

const prefix = "PREFIX : <" + workload.Namespace + "> "

func TestGeneratedWorkloadsHaveTheirClosures(t *testing.T) {
	for _, c := range []struct {
		workload workload.Workload
		rows     map[string]int
	}{
		{workload.Chain(60), map[string]int{"?a :next ?b": 60 * 59 / 2}},
		{workload.Equality(7, 4), map[string]int{"?a :knows ?b": 7 * 4 * 4, "?a :code ?b": 7 * 4 * 4}},
		{workload.Taxonomy(30), map[string]int{":specimen a ?c FILTER(?c != owl:Thing)": 31 + 30, ":Level-10 rdfs:subClassOf ?c": 20 + 20}},
		{workload.University(2), map[string]int{"?x a :Student": 2 * 5 * 300, "?x a :Dean": 2 * 5, "?x :partOf :university-1": 5 + 5*4}},
		{workload.Shuffled(workload.University(2)), map[string]int{"?x a :Student": 2 * 5 * 300, "?s :includes ?x": 2 * 5 * 320}},
		{workload.Classes(200), map[string]int{"?x a :Class-0": 5 * 200}},
		{workload.Predicates(50), map[string]int{"?a :property-0 ?b FILTER NOT EXISTS { ?b :property-2 ?a }": 0, "?p owl:inverseOf ?q": 5}},
		{workload.Graphs(300), map[string]int{"?x a :Reading": 300, "GRAPH ?g { ?s a :Sensor }": 300}},
		{workload.Literals(9, 5000), map[string]int{"?d :text ?t FILTER(STRLEN(?t) > 4000)": 9}},
	} {
		t.Run(c.workload.Name, func(t *testing.T) {
			if !slices.Equal(slices.Collect(batchOf(t, c.workload).Quads()), slices.Collect(batchOf(t, c.workload).Quads())) {
				t.Error("two runs of the generator differ")
			}
			graph := stored(t, c.workload)
			for pattern, want := range c.rows {
				if got := rows(t, graph, prefix+"SELECT * {"+pattern+"}"); got != want {
					t.Errorf("%s has %d rows, want %d", pattern, got, want)
				}
			}
		})
	}
}

func TestLUBMAnswersAfterReopening(t *testing.T) {
	for _, name := range []string{"lubm1", "lubm10"} {
		graph := stored(t, reference(t, name))
		queries, err := workload.FromEnvironment().Queries(name)
		if err != nil || len(queries) != 14 {
			t.Fatalf("%d queries: %v", len(queries), err)
		}
		for _, q := range queries {
			if got := rows(t, graph, q.Text); got != q.Rows {
				t.Errorf("%s on %s has %d rows, want %d", q.Name, name, got, q.Rows)
			}
		}
	}
}

func TestBrickClosure(t *testing.T) {
	graph := stored(t, reference(t, "brick"))
	want := rdftest.ReadFile(t, workload.FromEnvironment().Path("data", "brick-soda.expected.nt.gz"), syntax.Options{KeepLabels: true})
	var got []ontology.Quad
	check(t, graph.Export(t.Context(), reasoner.ScopeClosure, func(q ontology.Quad) error {
		if strings.Contains(string(q.S), "/building_example#") && q.P != ontology.OWLSameAs {
			got = append(got, q)
		}
		return nil
	}))
	if len(got) != len(want) || len(rdftest.Distinct(append(got, want...))) != len(want) {
		t.Errorf("got %d triples about the building, want %d with the same labels\n%s", len(got), len(want), rdftest.Diff(want, got))
	}
}
