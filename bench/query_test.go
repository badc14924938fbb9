package bench

import (
	"testing"

	"github.com/gyre-rdf/gyre/bench/workload"
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
)

func timeQuery(b *testing.B, graph reasoner.Graph, name, text string) {
	b.Run(name, func(b *testing.B) {
		n := rows(b, graph, text)
		if n == 0 {
			b.Fatal("the query has no answer")
		}
		for b.Loop() {
			rows(b, graph, text)
		}
		b.ReportMetric(float64(n), "rows")
	})
}

func BenchmarkLUBMQuery(b *testing.B) {
	graph := stored(b, reference(b, "lubm10"))
	queries, err := workload.FromEnvironment().Queries("lubm10")
	check(b, err)
	for _, q := range queries {
		timeQuery(b, graph, q.Name, q.Text)
	}
}

var universityQueries = [][2]string{
	{"point", "SELECT * { :student-3-1-7 ?p ?o }"},
	{"star", "SELECT * { ?x a :Academic ; :employedBy :school-2-2 ; :name ?name ; :email ?email }"},
	{"scan", "SELECT * { ?x a :Student }"},
	{"triangle", "SELECT * { ?x :supervisor ?y . ?y :teaches ?z . ?x :attends ?z }"},
	{"optional", "SELECT * { ?x a :Student OPTIONAL { ?x :supervisor ?y } }"},
	{"negation", "SELECT * { ?x a :Student FILTER NOT EXISTS { ?x :attends/a :Seminar } }"},
	{"text", `SELECT * { ?x :email ?email FILTER REGEX(?email, "^student1.@s2") }`},
	{"top", "SELECT * { ?paper :year ?year } ORDER BY DESC(?year) ?paper LIMIT 10"},
	{"sort", "SELECT * { ?x :email ?email } ORDER BY ?email"},
	{"distinct", "SELECT DISTINCT ?name { ?x :name ?name }"},
	{"count", "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"},
	{"group", "SELECT ?module (COUNT(?x) AS ?n) { ?x :attends ?module } GROUP BY ?module"},
	{"average", "SELECT ?school (AVG(?year) AS ?mean) { ?paper :year ?year ; :author/:employedBy ?school } GROUP BY ?school"},
	{"path-sequence", "SELECT * { ?x :attends/^:teaches/:doctorateFrom :university-1 }"},
	{"path-closure", "SELECT * { ?x (:belongsTo|:partOf)+ :university-1 }"},
	{"path-all", "SELECT * { ?x (:supervisor|:employedBy|:partOf)+ ?y }"},
}

func BenchmarkQuery(b *testing.B) {
	for _, c := range []struct {
		workload workload.Workload
		queries  [][2]string
	}{
		{workload.University(10), universityQueries},
		{workload.University(100), universityQueries},
		{workload.Chain(2000), [][2]string{{"path", "SELECT * { :node-1000 :next+ ?y }"}}},
		{workload.Equality(2000, 20), [][2]string{{"join", "SELECT * { :thing-5-5 :knows/:code ?code }"}, {"count", "SELECT (COUNT(*) AS ?n) { ?x :knows ?y }"}}},
		{workload.Classes(20_000), [][2]string{
			{"types", "SELECT * { :item-77 a ?class }"},
			{"sizes", "SELECT ?class (COUNT(*) AS ?n) { ?x a ?class } GROUP BY ?class"},
			{"ancestors", "SELECT * { :Class-19999 rdfs:subClassOf* ?class }"},
		}},
		{workload.Predicates(5000), [][2]string{
			{"outgoing", "SELECT * { :item-77 ?p ?o }"},
			{"incoming", "SELECT * { ?s ?p :item-77 }"},
			{"two-hops", "SELECT * { :item-77 ?p ?x . ?x ?q ?y }"},
		}},
		{workload.Graphs(100_000), [][2]string{
			{"one", "SELECT * { GRAPH :graph-77 { ?s ?p ?o } }"},
			{"which", "SELECT * { GRAPH ?g { :reading-77 ?p ?o } }"},
			{"join", "SELECT * { GRAPH ?g { ?x :madeBy :sensor-7 ; :value ?value } }"},
			{"sizes", "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g"},
		}},
		{workload.Literals(5000, 10_000), [][2]string{
			{"one", "SELECT * { :document-77 :text ?text }"},
			{"search", `SELECT ?d { ?d :text ?text FILTER CONTAINS(?text, "loop graph rule proof") }`},
		}},
	} {
		b.Run(c.workload.Name, func(b *testing.B) {
			graph := stored(b, c.workload)
			for _, q := range c.queries {
				timeQuery(b, graph, q[0], prefix+q[1])
			}
		})
	}
}

func BenchmarkExplain(b *testing.B) {
	term := workload.Term
	for _, c := range []struct {
		workload workload.Workload
		fact     ontology.Triple
	}{
		{workload.University(100), ontology.Triple{S: term("academic", 7, 1, 0), P: ontology.RDFType, O: term("Dean")}},
		{workload.Chain(2000), ontology.Triple{S: term("node", 100), P: term("next"), O: term("node", 300)}},
		{workload.Equality(2000, 20), ontology.Triple{S: term("thing", 5, 19), P: term("knows"), O: term("thing", 6, 19)}},
		{workload.Taxonomy(1000), ontology.Triple{S: term("specimen"), P: ontology.RDFType, O: term("Trait", 200)}},
		{workload.Classes(20_000), ontology.Triple{S: term("item", 77), P: ontology.RDFType, O: term("Class", 0)}},
	} {
		b.Run(c.workload.Name, func(b *testing.B) {
			graph := stored(b, c.workload)
			for b.Loop() {
				if proof, err := graph.Explain(b.Context(), c.fact); proof == nil {
					b.Fatal("no proof:", err)
				}
			}
		})
	}
}
