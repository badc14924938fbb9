package sparql_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// snapshot stores a batch, with no reasoning.
func snapshot(t testing.TB, batch *ontology.Batch) *store.Snapshot {
	s := must(store.Open(t.TempDir(), store.Options{}))
	txn := must(s.Begin(t.Context()))
	txn.Assert(must(txn.Import(batch)))
	must(0, txn.Commit())
	txn.Close()
	data := must(s.Snapshot())
	t.Cleanup(func() {
		data.Release()
		must(0, s.Close())
	})
	return data
}

// rowFunc is a Sink that calls a function for each row.
type rowFunc func([]ontology.Term) error

func (rowFunc) Head(sparql.Head) error          { return nil }
func (f rowFunc) Row(row []ontology.Term) error { return f(row) }

var discard = rowFunc(func([]ontology.Term) error { return nil })

func run(ctx context.Context, data store.Dataset, text string, options sparql.RunOptions, sink sparql.Sink) error {
	_, err := must(sparql.ParseQuery(text, parseOptions())).Run(ctx, data, options, sink)
	return err
}

// endless has 4000^5 solutions over numbered(1000), so a test ends only if the work stops.
const endless = "?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?n ?o ."

func TestTimeoutStopsTheWork(t *testing.T) {
	data := snapshot(t, numbered(t, 1000))
	values := ""
	for i := range 12 {
		values += fmt.Sprintf("VALUES ?v%d { %s} ", i, strings.Repeat("1 ", 20))
	}
	for _, text := range []string{
		"SELECT * { " + endless + " }",
		"SELECT (COUNT(*) AS ?count) { " + endless + " }",
		"SELECT DISTINCT ?a { " + endless + " }",
		"SELECT * { " + endless + " } ORDER BY ?o LIMIT 1",
		"SELECT * { " + endless + " } OFFSET 999999999999999999",
		"ASK { FILTER NOT EXISTS { " + endless + " FILTER(RAND() > 2) } }",
		"ASK { OPTIONAL { " + endless + " FILTER(RAND() > 2) } }",
		"ASK { ?a :next* ?b . ?c :next* ?d . ?e :next* ?f FILTER(RAND() > 2) }",
		"SELECT (COUNT(*) AS ?count) { " + values + " }",
		"SELECT (COUNT(*) AS ?count) { " + strings.Repeat("{} UNION {} ", 70) + " }",
		"CONSTRUCT { ?a ?b ?c } { " + endless + " }",
		"DESCRIBE ?a { " + endless + " }",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		var rows int
		err := run(ctx, data, text, sparql.RunOptions{}, rowFunc(func([]ontology.Term) error { rows++; return nil }))
		if expectError(t, err, "timeout", "ran out of time"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: %v", text, err)
		}
		if rows > 0 && (strings.HasPrefix(text, "ASK") || strings.Contains(text, "COUNT") || strings.Contains(text, "ORDER")) {
			t.Errorf("%s gave a row from unfinished work", text)
		}
		cancel()
	}
}

func TestCancellationAndSinkErrorsStopTheWork(t *testing.T) {
	data, full := snapshot(t, numbered(t, 1000)), errors.New("full")
	ctx, cancel := context.WithCancel(t.Context())
	if err := run(ctx, data, "SELECT * { "+endless+" }", sparql.RunOptions{}, rowFunc(func([]ontology.Term) error { cancel(); return nil })); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
	rows := 0
	err := run(t.Context(), data, "SELECT * { OPTIONAL { "+endless+" } }", sparql.RunOptions{}, rowFunc(func([]ontology.Term) error { rows++; return full }))
	if !errors.Is(err, full) || rows != 1 {
		t.Errorf("a failing sink got %d rows, and the query gave %v", rows, err)
	}
}

func TestMemoryLimitStopsTheWork(t *testing.T) {
	data, options := snapshot(t, numbered(t, 1000)), sparql.RunOptions{MaxMemory: 1 << 20}
	doubling, nested := `BIND("ab" AS ?v0) `, `"aaaa"`
	for i := range 60 {
		doubling += fmt.Sprintf("BIND(CONCAT(?v%d, ?v%[1]d) AS ?v%d) ", i, i+1)
		nested = "REPLACE(" + nested + `, "a", "aaaa")`
	}
	for _, text := range []string{
		"SELECT * { " + endless + " } ORDER BY ?o",
		"SELECT DISTINCT * { " + endless + " }",
		"SELECT ?c { " + endless + " } GROUP BY ?c ?f ?i ?l ?o",
		"SELECT (GROUP_CONCAT(?o) AS ?all) { " + endless + " }",
		"SELECT (COUNT(DISTINCT *) AS ?count) { " + endless + " }",
		"SELECT * { ?x :next ?y MINUS { " + endless + " OPTIONAL { ?x :team ?o } } }",
		"SELECT * { " + endless + " BIND(UUID() AS ?id) FILTER(?id != ?a) }",
		"CONSTRUCT { ?a :p ?f . ?g :p ?l . ?j :p ?o . ?d :p ?o } { " + endless + " }",
		"SELECT * { " + doubling + " }",
		"ASK { FILTER(" + nested + ") }",
	} {
		expectError(t, run(t.Context(), data, text, options, discard), "query_memory", "more than 1.0 MiB")
	}
	for _, text := range []string{
		"SELECT * { ?a :score ?b . ?c :score ?d }",
		"SELECT (CONCAT(STR(?a), STR(?c)) AS ?both) { ?a :score ?b . ?c :team :t1 }",
		"SELECT * { ?a :score ?b . ?c :team :t1 } ORDER BY DESC(?c) ?b LIMIT 10",
		"SELECT (COUNT(*) AS ?count) { ?a :next* ?b }",
	} {
		if err := run(t.Context(), data, text, options, discard); err != nil {
			t.Errorf("%s should stream, but: %v", text, err)
		}
	}
}

func TestWhatCannotRunSaysSo(t *testing.T) {
	data := snapshot(t, rdftest.Batch(t, people))
	for _, c := range [][3]string{
		{`SELECT * { SERVICE SILENT <http://example.org/sparql> { ?s ?p ?o } }`, "service_refused", "1:12: SERVICE is not supported"},
		{`SELECT (:median(?n) AS ?m) { ?s :age ?n }`, "unknown_function", "<http://example.org/median>"},
		{`SELECT * { ?s :name ?n FILTER REGEX(?n, "(.)\\1") }`, "unsupported_regex", `\1`},
		{`SELECT * { ?s :name ?n FILTER REGEX(?n, CONCAT("^(?!", ?n, ")")) }`, "unsupported_regex", "look-around"},
		{`SELECT * { ?s :name ?n FILTER REGEX(?n, "(?<=C)y") }`, "unsupported_regex", "look-around"},
	} {
		expectError(t, run(t.Context(), data, c[0], sparql.RunOptions{}, discard), c[1], c[2])
	}
}

// failing is a dataset whose reads have failed.
type failing struct {
	store.Dataset
	err error
}

func (f failing) Err() error { return f.err }

func TestAFailedReadIsNeverAnAnswer(t *testing.T) {
	data := failing{snapshot(t, rdftest.Batch(t, people)), errors.New("unreadable")}
	for _, text := range []string{`ASK { :ann :age 31 }`, `SELECT (COUNT(*) AS ?n) { ?s ?p ?o }`} {
		var answer sparql.Answer
		if err := run(t.Context(), data, text, sparql.RunOptions{}, &answer); !errors.Is(err, data.err) || len(answer.Rows) > 0 {
			t.Errorf("%s gave %v and %v", text, answer.Rows, err)
		}
	}
}

// FuzzParse checks that no text makes a parser, or a query that parses, panic or run on.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`BASE <http://example.org/> PREFIX p: <a#> SELECT DISTINCT ?s (SUM(DISTINCT ?n * -2) AS ?t) FROM :g1 { ?s :age ?n } GROUP BY ?s HAVING(?t < 1e3) ORDER BY DESC(?t) LIMIT 2`,
		`ASK { ?s (:knows/^:knows)*|!(a|^:age) [ ?p ( 1 "é"@en ) ] OPTIONAL { ?s ?p _:b } MINUS { VALUES (?s ?p) { (UNDEF :p) } } }`,
		`CONSTRUCT { ?s :p ?o } { GRAPH ?g { { SELECT * { ?s ?p ?o } } UNION { BIND(SUBSTR(STR(?s), 2.5) AS ?o) } } FILTER NOT EXISTS { ?o ?p ?s } }`,
		`SELECT (REPLACE("ab", "[a-c-[b]]\\w", "$0", "i") AS ?r) (xsd:dateTime("2020-01-01T00:00:00Z") + "P1M"^^xsd:duration AS ?d) (ROUND(1/3) IN (0) AS ?x) {}`,
		`WITH :g DELETE { ?s ?p ?o } INSERT { GRAPH ?s { [] ?p ?o } } USING :h WHERE { ?s ?p ?o } ; INSERT DATA { :a :b :c } ; MOVE DEFAULT TO :g`,
		`DESCRIBE ?s :ann { ?s :knows+ ?o } VALUES ?o { :cy }`, `CONSTRUCT WHERE { ?s :knows [] }`, `"1"^^xsd:int`,
	} {
		f.Add(seed)
	}
	data, options := snapshot(f, rdftest.Batch(f, people)), parseOptions()
	f.Fuzz(func(t *testing.T, text string) {
		_, updateErr := sparql.ParseUpdate(text, options)
		_, ruleErr := sparql.ParseRule(text, options)
		query, err := sparql.ParseQuery(text, options)
		if err != nil && ruleErr == nil || err == nil && updateErr == nil {
			t.Fatal("the parsers disagree")
		}
		if parsed, err := sparql.ParseTerm(text, options); err == nil && parsed == "" {
			t.Fatal("an empty term")
		}
		if err == nil {
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			defer cancel()
			_, _ = query.Run(ctx, data, sparql.RunOptions{MaxMemory: 8 << 20, Plan: true}, discard)
		}
	})
}
