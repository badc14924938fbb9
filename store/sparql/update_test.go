package sparql_test

import (
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
	"github.com/gyre-rdf/gyre/reasoner"
)

const (
	shelves    = `:a :p 1 . :g { :a :p 2 } :h { :a :p 3 }`
	everything = `SELECT ?g ?o { { ?s ?p ?o } UNION { GRAPH ?g { OPTIONAL { ?s ?p ?o } } } } ORDER BY ?g ?o`
	untouched  = "- 1; :g 2; :h 3"
)

func update(t *testing.T, g reasoner.Graph, u reasoner.Update) error {
	u.Text, u.Asserted = prologue+u.Text, true
	_, err := g.Update(t.Context(), u)
	return err
}

func TestUpdates(t *testing.T) {
	for text, want := range map[string]string{
		`INSERT DATA { :a :p 4 } ; DELETE { ?s :p ?o } INSERT { ?s :p ?n } WHERE { ?s :p ?o BIND(?o + 3 AS ?n) }`: "- 4; - 7; :g 2; :h 3",
		`WITH :g DELETE { ?s :p ?o } INSERT { ?s :p ?x } WHERE { ?s :p ?o GRAPH :h { ?s :p ?x } }`:                "- 1; :g 3; :h 3",
		`INSERT { GRAPH ?o { :a :p 5 } GRAPH ?none { :a :p 6 } ?o :p 7 . :a ?o 8 } WHERE { :a :p ?o }`:            untouched,
		`CREATE GRAPH :new ; CLEAR GRAPH :g ; DROP GRAPH :h`:                                                      "- 1; :g -; :new -",
		`CLEAR GRAPH :g ; MOVE :g TO :new ; COPY :h TO DEFAULT`:                                                   "- 3; :h 3; :new -",
		`MOVE :g TO :g ; COPY SILENT :missing TO :h ; CREATE SILENT GRAPH :g`:                                     untouched,
		`DELETE WHERE { GRAPH ?g { ?s ?p ?o } }`:                                                                  "- 1; :g -; :h -",
		`INSERT DATA { :a :p _:b } ; INSERT { :a :p _:b } WHERE { }`:                                              "- _; - _; " + untouched,
	} {
		g := open(t, rdftest.Batch(t, shelves))
		if err := update(t, g, reasoner.Update{Text: text}); err != nil {
			t.Errorf("%s: %v", text, err)
		}
		expect(t, g, everything, want)
	}
}

func TestAFailedUpdateChangesNothing(t *testing.T) {
	g := open(t, rdftest.Batch(t, shelves))
	for _, c := range [][3]string{
		{`DROP GRAPH :missing`, "no_such_graph", "DROP SILENT"},
		{`ADD :missing TO :g`, "no_such_graph", "<http://example.org/missing>"},
		{`CREATE GRAPH :h`, "graph_exists", "CREATE SILENT"},
		{`INSERT { ?s ?p ?o } WHERE { SERVICE :elsewhere { ?s ?p ?o } }`, "service_refused", "SERVICE"},
	} {
		expectError(t, update(t, g, reasoner.Update{Text: "INSERT DATA { :a :p 9 } ; DROP GRAPH :g ; " + c[0]}), c[1], c[2])
		expect(t, g, everything, untouched)
	}
}

func TestTheRequestMaySelectGraphs(t *testing.T) {
	g, selected := open(t, rdftest.Batch(t, shelves)), []ontology.Term{term(":h")}
	err := update(t, g, reasoner.Update{Text: `INSERT { ?s :p ?o } USING :g WHERE { ?s :p ?o }`, DefaultGraphs: selected})
	expectError(t, err, "dataset_given_twice", "USING")
	must(0, update(t, g, reasoner.Update{Text: `INSERT { ?s :p ?o } WHERE { ?s :p ?o }`, DefaultGraphs: selected}))
	expect(t, g, everything, "- 1; - 3; :g 2; :h 3")
	if got := brief(ask(t, g, reasoner.Query{Text: `SELECT ?o FROM :g { ?s ?p ?o }`, DefaultGraphs: selected})); got != "3" {
		t.Errorf("the request's graphs should replace FROM, but gave %s", got)
	}
}

func TestNewBlankNodesDifferBetweenRequests(t *testing.T) {
	g := open(t, new(ontology.Batch))
	for range 2 {
		must(0, update(t, g, reasoner.Update{Text: `INSERT DATA { _:b :p 1 ; :q 2 }`}))
	}
	expect(t, g, `SELECT ?s { ?s :p 1 ; :q 2 }`, "_; _")
}

func TestSweepingUpdatesSpareTheSystemGraph(t *testing.T) {
	g := open(t, rdftest.Batch(t, shelves))
	must(g.Apply(t.Context(), reasoner.Change{System: true, Insert: rdftest.Quads(t, `<urn:gyre:system> { :a :p 0 }`)}))
	for _, text := range []string{
		`DELETE WHERE { GRAPH ?g { ?s ?p ?o } }`, `WITH <urn:gyre:system> DELETE { ?s ?p ?o } WHERE { ?s ?p ?o }`, `CLEAR NAMED`, `DROP ALL`,
	} {
		must(0, update(t, g, reasoner.Update{Text: text}))
	}
	expect(t, g, everything, "<urn:gyre:system> 0")
}
