package sparql_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/sparql"
)

func TestParseRule(t *testing.T) {
	rule := must(sparql.ParseRule(`CONSTRUCT { ?x :older ?y } { ?x :age ?a ; ^:child/:age ?b . ?y :of [] FILTER(?b > ?a && isIRI(?y)) }`, parseOptions()))
	v, c := func(i int) sparql.Node { return sparql.Node{Var: i} }, func(text string) sparql.Node { return sparql.Node{Term: term(text)} }
	filters := rule.Filters
	rule.Filters = nil
	if diff := cmp.Diff(&sparql.Rule{
		Vars: []string{"x", "a", "", "b", "y", ""},
		Head: []sparql.Pattern{{v(0), c(":older"), v(4)}},
		Body: []sparql.Pattern{{v(0), c(":age"), v(1)}, {v(2), c(":child"), v(0)}, {v(2), c(":age"), v(3)}, {v(4), c(":of"), v(5)}},
	}, rule); diff != "" {
		t.Error(diff)
	}
	if len(filters) != 2 || !cmp.Equal(filters[0].Vars, []int{1, 3}) || !cmp.Equal(filters[1].Vars, []int{4}) {
		t.Fatalf("filters: %v", filters)
	}
	for values, want := range map[[2]string]bool{{"9", "10.5"}: true, {"10", "9"}: false, {":a", "9"}: false} {
		if filters[0].Holds([]ontology.Term{term(values[0]), term(values[1])}) != want {
			t.Errorf("?b > ?a should be %v for %v", want, values)
		}
	}
}

func TestRulesAreRefusedWithTheReason(t *testing.T) {
	const head = "CONSTRUCT { ?x :p ?y } "
	for text, reason := range map[string]string{
		head + `{ ?x :q ?y FILTER NOT EXISTS { ?y :q ?x } }`:             "NOT EXISTS",
		head + `{ ?x :q ?y FILTER(true || EXISTS { ?y :q ?x }) }`:        "EXISTS",
		head + `{ ?x :q ?y MINUS { ?y :q ?x } }`:                         "MINUS",
		head + `{ ?x :q ?z OPTIONAL { ?x :r ?y } }`:                      "OPTIONAL",
		head + `{ ?x :p ?z BIND(?z + 1 AS ?y) }`:                         "might never end",
		head + `{ ?x :q ?y FILTER(RAND() < 0.5) }`:                       "RAND",
		head + `{ ?x :q ?y FILTER(YEAR(NOW()) > ?y) }`:                   "NOW",
		head + `{ SELECT ?x (COUNT(*) AS ?y) { ?x :q [] } GROUP BY ?x }`: "aggregates",
		head + `{ ?x :q ?y } GROUP BY ?x ?y`:                             "aggregates",
		head + `{ ?x :q ?y } LIMIT 1`:                                    "LIMIT",
		head + `{ ?x :q ?z }`:                                            "concludes ?y",
		head + `{ ?x :q ?y { ?x :r ?z FILTER(?z > ?y) } }`:               "tests ?y",
		head + `{ ?x :q|:r ?y }`:                                         "one rule for each",
		head + `{ ?x :q+ ?y }`:                                           "recursive rule",
		head + `{ GRAPH :g { ?x :q ?y } }`:                               "GRAPH",
		head + `{ ?x :q ?y } VALUES ?y { 1 }`:                            "VALUES",
		`CONSTRUCT { ?x :p [] } { ?x :q ?y }`:                            "blank node",
		`CONSTRUCT { :a :p :b } { }`:                                     "no triple pattern",
		`SELECT * { ?x :q ?y }`:                                          "CONSTRUCT",
	} {
		_, err := sparql.ParseRule(text, parseOptions())
		expectError(t, err, "rule_refused", reason)
	}
	_, err := sparql.ParseRule(head+`{ ?x :q ?y FILTER REGEX(?y, "(a)\\1") }`, parseOptions())
	expectError(t, err, "unsupported_regex", "back-references")
}
