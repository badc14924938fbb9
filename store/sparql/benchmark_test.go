package sparql_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/sparql"
	"github.com/gyre-rdf/gyre/store/sparql/results"
)

// shop has n items that use 5,000 rare predicates and form a tree, and a named graph for every other item.
func shop(n int) *ontology.Batch {
	batch, random := new(ontology.Batch), rand.New(rand.NewPCG(1, 2))
	name := func(kind string, i int) ontology.Term {
		return ontology.IRI(fmt.Sprint("http://example.org/", kind, i))
	}
	label, price, maker, parent, likes, note := term(":label"), term(":price"), term(":maker"), term(":parent"), term(":likes"), term(":note")
	for i := range n {
		add := func(p, o ontology.Term) { batch.Add(ontology.Quad{S: name("item", i), P: p, O: o}) }
		add(ontology.RDFType, name("Class", i%20))
		add(label, ontology.String(fmt.Sprintf("item %x", random.Uint32())))
		add(price, ontology.Typed(fmt.Sprintf("%d.%02d", random.IntN(1000), random.IntN(100)), ontology.XSDDecimal))
		add(maker, name("maker", random.IntN(n/100)))
		add(parent, name("item", i/3))
		add(name("p", random.IntN(5000)), ontology.Integer(int64(i)))
		if i%2 == 0 {
			add(likes, name("item", random.IntN(n)))
		}
	}
	for i := 0; i < n; i += 2 {
		batch.Add(ontology.Quad{S: name("item", i), P: note, O: ontology.Integer(int64(i % 1000)), G: name("graph", i)})
	}
	return batch
}

// BenchmarkQuery runs parsed queries over 1.4 million quads with warm caches, and writes the answers as JSON.
func BenchmarkQuery(b *testing.B) {
	data := snapshot(b, shop(200_000))
	for _, c := range [][2]string{
		{"point", `SELECT ?l ?p { :item77 :label ?l ; :price ?p }`},
		{"any-predicate", `SELECT * { :item77 ?p ?o }`},
		{"any-predicate-join", `SELECT (COUNT(*) AS ?n) { ?s a :Class3 ; ?p ?o }`},
		{"star", `SELECT * { ?s a :Class3 ; :label ?l ; :price ?p ; :maker ?m }`},
		{"chain", `SELECT (COUNT(*) AS ?n) { ?s :likes/:likes/:parent/:maker ?m }`},
		{"count-all", `SELECT (COUNT(*) AS ?n) { ?s ?p ?o }`},
		{"filter-number", `SELECT ?s { ?s :price ?p FILTER(?p * 2 > 1999) }`},
		{"filter-regex", `SELECT ?s { ?s :label ?l FILTER REGEX(?l, "abc.*1") }`},
		{"filter-join", `SELECT (COUNT(*) AS ?n) { ?a a :Class1 ; :maker ?m . ?b a :Class2 ; :maker ?k FILTER(?m = ?k) }`},
		{"optional", `SELECT (COUNT(?o) AS ?n) { ?s :maker ?m OPTIONAL { ?s :likes ?o } }`},
		{"not-exists", `SELECT (COUNT(*) AS ?n) { ?s :maker ?m FILTER NOT EXISTS { ?o :likes ?s } }`},
		{"group", `SELECT ?m (COUNT(*) AS ?n) (AVG(?p) AS ?mean) { ?s :maker ?m ; :price ?p } GROUP BY ?m`},
		{"distinct", `SELECT DISTINCT ?c ?m { ?s a ?c ; :maker ?m }`},
		{"top-ten", `SELECT * { ?s :price ?p } ORDER BY DESC(?p) LIMIT 10`},
		{"order", `SELECT * { ?s :label ?l } ORDER BY ?l`},
		{"bind", `SELECT (UCASE(?l) AS ?u) { ?s :label ?l }`},
		{"path-down", `SELECT (COUNT(*) AS ?n) { ?s :parent* :item1 }`},
		{"path-all", `SELECT (COUNT(*) AS ?n) { ?s :parent+ ?o }`},
		{"graph-of", `SELECT ?g { GRAPH ?g { :item78 ?p ?o } }`},
		{"graph-by-value", `SELECT ?g ?l { GRAPH ?g { ?s :note 500 } ?s :label ?l }`},
		{"graph-all", `SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } }`},
		{"construct", `CONSTRUCT { ?m :makes ?s } { ?s :maker ?m }`},
	} {
		query := must(sparql.ParseQuery(c[1], parseOptions()))
		b.Run(c[0], func(b *testing.B) {
			answer := func() {
				out := results.NewWriter(io.Discard, results.JSON)
				must(query.Run(b.Context(), data, sparql.RunOptions{}, out))
				must(0, out.Close())
			}
			answer()
			b.ReportAllocs()
			for b.Loop() {
				answer()
			}
		})
	}
}
