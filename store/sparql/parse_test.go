package sparql_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/store/sparql"
)

func expectError(t *testing.T, err error, code, part string) {
	t.Helper()
	if f, ok := errors.AsType[*fault.Error](err); !ok || f.Code != code || !strings.Contains(f.Error(), part) {
		t.Errorf("want an error %s that mentions %q, got %#.300v", code, part, err)
	}
}

func TestSyntaxErrorShowsTheLineWithACaret(t *testing.T) {
	_, err := sparql.ParseQuery("\uFEFFSELECT ?é\r\nWHERE { ?é ?p }\r\n", sparql.ParseOptions{})
	if want := "2:15: expected a variable or an RDF term, found \"}\"\nWHERE { ?é ?p }\n              ^"; err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	for _, c := range [][3]string{
		{`SELECT * { ?s foaf:name ?o }`, "unknown_prefix", `1:15: unknown prefix "foaf:"`},
		{`SELECT * { ?s <name> ?o }`, "relative_iri", "declare a BASE"},
		{``, "syntax_error", "SELECT, ASK, CONSTRUCT or DESCRIBE"},
		{`insert data { :a :b :c }`, "syntax_error", "run it as an update"},
		{`SELECT ?s (COUNT(*) AS ?n) { ?s ?p ?o }`, "syntax_error", "?s is neither grouped nor aggregated"},
		{`SELECT * { ?s ?p ?o FILTER(COUNT(?o) > 1) }`, "syntax_error", "COUNT is allowed only in"},
		{`SELECT * { ?s ?p ?o BIND(1 AS ?o) }`, "syntax_error", "?o already has a value"},
		{`SELECT * { FILTER(LENGTH(?o)) }`, "syntax_error", `unknown function "LENGTH"`},
		{`SELECT * { FILTER(STR(?a, ?b)) }`, "syntax_error", "STR cannot take 2 arguments"},
		{`SELECT * { ?s ?p ?o ?s ?p ?o }`, "syntax_error", `expected "." or "}"`},
	} {
		_, err := sparql.ParseQuery(c[0], parseOptions())
		expectError(t, err, c[1], c[2])
	}
	for text, part := range map[string]string{
		`ASK {}`:                    "run it as a query",
		`INSERT DATA { ?s :p :o }`:  "INSERT DATA cannot have variables",
		`INSERT DATA { "s" :p :o }`: "a literal cannot be the subject",
		`DELETE DATA { _:b :p :o }`: "DELETE DATA cannot have blank nodes",
		`DELETE { ?s :p :o } { }`:   `expected "WHERE"`,
		`DROP :g`:                   `expected "GRAPH"`,
	} {
		_, err := sparql.ParseUpdate(text, parseOptions())
		expectError(t, err, "syntax_error", part)
	}
}

func TestLimitsOnTheText(t *testing.T) {
	const many = 60_000
	for _, c := range [][2]string{
		{"ASK " + strings.Repeat("{", many), "256 levels"},
		{"ASK { FILTER" + strings.Repeat("(", many), "256 levels"},
		{"ASK { FILTER(" + strings.Repeat("STR(", many), "256 levels"},
		{"ASK { " + strings.Repeat("FILTER EXISTS {", many), "256 levels"},
		{"ASK " + strings.Repeat("{ SELECT * ", many), "256 levels"},
		{"ASK { ?s " + strings.Repeat("(", many), "256 levels"},
		{"ASK { ?s ?p " + strings.Repeat("(", many), "256 levels"},
		{"CONSTRUCT { " + strings.Repeat("[ :p ", many), "256 levels"},
		{"ASK { FILTER(1" + strings.Repeat(" + 1", many), "50000 patterns and operators"},
		{"ASK { " + strings.Repeat("?s ?p ?o . ", many), "50000 patterns and operators"},
		{"ASK { " + strings.Repeat("{} UNION ", many), "50000 patterns and operators"},
		{"ASK { ?s ?p " + strings.Repeat("[], ", many), "4096 variables"},
	} {
		_, err := sparql.ParseQuery(c[0], parseOptions())
		expectError(t, err, "query_too_large", c[1])
	}
	g := open(t, numbered(t, 3))
	expect(t, g, "SELECT ?o "+strings.Repeat("{ ?s :next ?o OPTIONAL ", 255)+"{ }"+strings.Repeat("}", 255)+" ORDER BY ?o", ":s1; :s2; :s3")
	expect(t, g, "SELECT ?s { "+strings.Repeat("?s :next :s1 . ", 40_000)+"}", ":s0")
	expect(t, g, "SELECT (0"+strings.Repeat(" + 1", 40_000)+" AS ?n) {}", "40000")
	expect(t, g, "SELECT (COUNT(*) AS ?n) { VALUES ?s { "+strings.Repeat(":s1 ", many)+"} ?s :next ?o }", "60000")
}

func TestParseTerm(t *testing.T) {
	for text, want := range map[string]ontology.Term{
		"a": ontology.RDFType, " _:b1 ": "_:b1", "-5": ontology.Integer(-5), "TRUE": ontology.Boolean(true), `'é'@EN`: `"é"@en`,
		"loop:develop:make-ci-green": "<loop:develop:make-ci-green>", `"1"^^xsd:string`: `"1"`,
	} {
		if got, err := sparql.ParseTerm(text, parseOptions()); got != want {
			t.Errorf("%s gave %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "?x", ":a :b", "[]"} {
		_, err := sparql.ParseTerm(text, parseOptions())
		expectError(t, err, "syntax_error", "expected")
	}
}

func TestWhatAQueryNames(t *testing.T) {
	options := parseOptions()
	q := must(sparql.ParseQuery(`PREFIX x: <urn:x:> ASK FROM x:a FROM NAMED x:b { GRAPH x:c { } FILTER EXISTS { GRAPH ?g { } } }`, options))
	want := sparql.Graphs{From: []ontology.Term{"<urn:x:a>"}, FromNamed: []ontology.Term{"<urn:x:b>"}, Constants: []ontology.Term{"<urn:x:c>"}, Variable: true}
	if diff := cmp.Diff(want, q.Graphs()); diff != "" || q.Form() != sparql.FormAsk {
		t.Error(q.Form(), diff)
	}
	if _, leaked := options.Prefixes["x"]; leaked {
		t.Error("PREFIX changed the caller's table")
	}
}

func TestTriplePatterns(t *testing.T) {
	got := must(sparql.TriplePatterns(`SELECT * { ?x <urn:p>/^<urn:q> "a\n" OPTIONAL { ?x ?p ?o } { SELECT ?x { ?x <urn:r> ?o } } }`, nil))
	if diff := cmp.Diff([]string{"?x <urn:p> ?node_2", `"a\n" <urn:q> ?node_2`, "?x <urn:r> ?o_5"}, got); diff != "" {
		t.Error(diff)
	}
}
