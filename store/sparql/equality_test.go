package sparql_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// Within COALESCE the planner sees no equality, and so compares every pair.
func TestHashedEqualityAgreesWithComparing(t *testing.T) {
	common := []string{
		`1`, `01`, `1.0`, `1e0`, `-0e0`, `0`, `0.1`, `1e-1`, `16777216`, `16777217`, `9007199254740993`, `9007199254740992`, `"NaN"^^xsd:double`,
		`"1"`, `"1"@en`, `""`, `:a`, `true`, `"1"^^xsd:boolean`, `"x"^^xsd:integer`, `"x"^^:t`, `"y"^^:t`, `"2020-01-01"^^xsd:date`,
		`"2020-01-01T01:00:00+01:00"^^xsd:dateTime`, `"2020-01-01T00:00:00Z"^^xsd:dateTime`, `"2020-01-01T00:00:00"^^xsd:dateTime`,
		`"P1Y"^^xsd:duration`, `"P12M"^^xsd:yearMonthDuration`, `"PT24H"^^xsd:dayTimeDuration`, `"P1D"^^xsd:duration`,
	}
	all := append([]string{`"0.1"^^xsd:float`, `"16777216"^^xsd:float`}, common...)
	g := open(t, new(ontology.Batch))
	var data strings.Builder
	for i, value := range all {
		fmt.Fprintf(&data, ":a%d :v %s . GRAPH :g%d { :b%[1]d :v %[2]s } ", i, value, i%2)
	}
	for i, value := range common {
		fmt.Fprintf(&data, ":b%d :w %s . ", i, value)
	}
	must(0, update(t, g, reasoner.Update{Text: "INSERT DATA {" + data.String() + "}"}))
	agree := func(pattern, condition string) {
		answer := func(condition string) string {
			return brief(ask(t, g, reasoner.Query{Text: "SELECT ?a ?b {" + fmt.Sprintf(pattern, "FILTER("+condition+")") + "} ORDER BY ?a STR(?b) DATATYPE(?b)"}))
		}
		if got, want := answer(condition), answer("COALESCE("+condition+")"); got != want {
			t.Errorf("%s with %s:\n got %s\nwant %s", pattern, condition, got, want)
		}
	}
	for _, pattern := range []string{
		`?a :v ?x . ?b :w ?y %s`, `?a :v ?x . ?b :v ?y %s`, `?a :w ?x OPTIONAL { ?b :v ?y %s }`, `?a :v ?x OPTIONAL { ?b :w|:u ?y %s }`,
		`?a :v ?x FILTER NOT EXISTS { ?b :w ?y %s }`, `?a :v ?x GRAPH ?g { ?b :v ?y } %s`, `GRAPH ?g { ?a :v ?x . ?b :v ?y %s }`,
		`?a :v ?x VALUES ?y { ` + strings.Join(all, " ") + ` } BIND(?y AS ?b) %s`,
		`?a :v ?z BIND(?z + 0 AS ?x) ?b :w ?y %s`, `?a :v ?z OPTIONAL { ?a :v ?x FILTER(ISNUMERIC(?x)) } ?b :w+ ?y %s`,
	} {
		for _, condition := range []string{"?x = ?y", "?y = ?x", "COALESCE(?x) = ?y", "COALESCE(?y) = ?x"} {
			agree(pattern, condition)
		}
	}
	for i := range all {
		for _, operator := range []string{"IN", "NOT IN"} {
			agree(`?a :v ?x OPTIONAL { ?a :u ?b } %s`, "?x "+operator+" ("+strings.Join(all[i:min(len(all), i+i%4)], ",")+")")
			agree(`?a :v ?x OPTIONAL { ?a :u ?b } %s`, "?b "+operator+" ("+strings.Join(all[i:min(len(all), i+i%4)], ",")+")")
		}
	}
}

func TestEqualNumbersAndDatesAreNotSoughtPairByPair(t *testing.T) {
	const n = 30_000 // the pairs would take minutes
	var data, list strings.Builder
	for i := range n {
		fmt.Fprintf(&data, `:a%d :v %d ; :w %[2]d.0 ; :at "%s"^^xsd:dateTime . `, i, 1_700_000_000_000+i, time.Unix(int64(i), 0).UTC().Format(time.RFC3339))
		fmt.Fprintf(&list, "%d,", 1_700_000_000_001+i)
	}
	g := open(t, new(ontology.Batch))
	must(0, update(t, g, reasoner.Update{Text: "INSERT DATA {" + data.String() + "}"}))
	for pattern, want := range map[string]int{
		`?a :v ?x . ?b :w ?y FILTER(?x = ?y)`:                                                      n,
		`?a :at ?x OPTIONAL { ?b :at ?y FILTER(?x = ?y) }`:                                         n,
		`?a :v ?x . ?b :w ?y FILTER(?x + 1 = ?y)`:                                                  n - 1,
		`?a :v ?x BIND(?x + 2 AS ?z) ?b :w ?y FILTER(?z = ?y)`:                                     n - 2,
		`?a :w ?x VALUES ?y {` + strings.ReplaceAll(list.String(), ",", " ") + `} FILTER(?x = ?y)`: n - 1,
		`?a :w ?x FILTER(?x NOT IN (` + list.String() + `0))`:                                      1,
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		var answer sparql.Answer
		_, err := g.Query(ctx, reasoner.Query{Text: prologue + "SELECT ?a {" + pattern + "}"}, &answer)
		if cancel(); err != nil || len(answer.Rows) != want {
			t.Errorf("%.60s: %d rows, want %d: %v", pattern, len(answer.Rows), want, err)
		}
	}
}
