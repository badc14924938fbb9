package sparql_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
)

const prologue = "PREFIX : <http://example.org/> "

func parseOptions() sparql.ParseOptions {
	prefixes := ontology.StandardPrefixes()
	prefixes[""] = "http://example.org/"
	return sparql.ParseOptions{Prefixes: prefixes}
}

func open(t testing.TB, batch *ontology.Batch) reasoner.Graph {
	g := must(reasoner.OpenMemory(reasoner.Options{}))
	t.Cleanup(func() { must(0, g.Close()) })
	must(g.Load(t.Context(), reasoner.Load{Batch: batch}))
	return g
}

func term(text string) ontology.Term { return must(sparql.ParseTerm(text, parseOptions())) }

// brief spells an answer on one line, with "-" for an unbound variable.
func brief(a *sparql.Answer) string {
	names, rows := syntax.NewAbbreviator(parseOptions().Prefixes), make([]string, len(a.Rows))
	for i, row := range a.Rows {
		cells := make([]string, len(row))
		for j, t := range row {
			if cells[j] = "-"; t.IsBlank() {
				cells[j] = "_"
			} else if t != "" {
				cells[j] = names.Format(t)
			}
		}
		rows[i] = strings.Join(cells, " ")
	}
	return strings.Join(rows, "; ")
}

func ask(t testing.TB, g reasoner.Graph, q reasoner.Query) *sparql.Answer {
	t.Helper()
	var answer sparql.Answer
	q.Text, q.Asserted = prologue+q.Text, true
	if _, err := g.Query(t.Context(), q, &answer); err != nil {
		t.Fatalf("%s: %v", q.Text, err)
	}
	return &answer
}

func expect(t *testing.T, g reasoner.Graph, text, want string) {
	t.Helper()
	if got := brief(ask(t, g, reasoner.Query{Text: text})); got != want {
		t.Errorf("%.300s\n got %.300s\nwant %.300s", text, got, want)
	}
}

func TestExpressions(t *testing.T) {
	g := open(t, new(ontology.Batch))
	for line := range strings.Lines(string(must(os.ReadFile("testdata/expressions.txt")))) {
		text, value, isCase := strings.Cut(strings.TrimSpace(line), " => ")
		if !isCase {
			continue
		}
		var want ontology.Term
		if value != "error" {
			want = term(value)
		}
		if got := ask(t, g, reasoner.Query{Text: "SELECT (" + text + " AS ?value) {}"}).Rows[0][0]; got != want {
			t.Errorf("%s = %s, want %s", text, got, value)
		}
	}
}

const people = `
	:ann :age 30 ; :knows :bob, :cy ; :home [ :city "Oslo" ; :geo [ :lat 59.9 ] ] .
	:bob :age 030 ; :knows :cy .
	:cy :name "Cy" .
	:g1 { :ann :likes :tea, :jam } :g2 { :ann :likes :tea } :empty { }`

func TestQueries(t *testing.T) {
	g := open(t, rdftest.Batch(t, people))
	for _, c := range [][2]string{
		{`SELECT ?s { ?s :age ?n FILTER(?n = 30) } ORDER BY ?s`, ":ann; :bob"},
		{`SELECT ?s { ?s :age ?n FILTER(?s IN (:ann, :ann, :nobody)) }`, ":ann"},
		{`SELECT ?s { ?s :age ?n } ORDER BY ?n DESC(?s)`, ":bob; :ann"},
		{`SELECT ?v { VALUES (?v ?k) { (1 2) (1e0 1) (1.0 3) } } ORDER BY ?v ?k`, "1e0; 1; 1.0"},
		{`SELECT ?v { VALUES ?v { "b" 2 :z "ab"@en -1e0 true "NaN"^^xsd:double UNDEF "a" -0e0 0.5 :y } } ORDER BY ?v`, `-; :y; :z; "NaN"^^xsd:double; -1e0; -0e0; 0.5; 2; true; "a"; "ab"@en; "b"`},
		{`SELECT ?b { :ann :age ?m . ?b :age ?n FILTER(?m = ?n) } ORDER BY ?b`, ":ann; :bob"},
		{`SELECT ?o { { :ann :knows ?o } UNION { :ann :age ?o } UNION { } FILTER(?o NOT IN (:bob, "x")) } ORDER BY ?o`, ":cy; 30"},
		{`SELECT ?s { BIND(29 + 1 AS ?n) ?s :age ?n }`, ":ann"},
		{`SELECT DISTINCT ?x { { BIND(IRI(STR(:ann)) AS ?x) } UNION { BIND(?y AS ?z) ?x :home [] } }`, ":ann"},
		{`SELECT ?s (COUNT(*) AS ?n) { ?s :knows [] } GROUP BY ?s HAVING(?n > 1)`, ":ann 2"},
		{`SELECT (SAMPLE(?o) AS ?o) { :bob :knows ?o }`, ":cy"},
		{`SELECT (SUM(?n) AS ?sum) (MAX(?n) AS ?max) (COUNT(?n) AS ?count) { :ann :knows ?s OPTIONAL { ?s :age ?n } }`, "- 030 1"},
		{`SELECT (COUNT(DISTINCT ?r) AS ?n) { ?s :knows ?o { BIND(UUID() AS ?r) } }`, "1"},
		{`SELECT (COUNT(DISTINCT ?r) AS ?n) { BIND(UUID() AS ?r) ?s :knows ?o }`, "1"},
		{`SELECT (COUNT(DISTINCT ?r) AS ?n) { ?s :knows ?o BIND(BNODE("x") AS ?r) }`, "3"},
		{`SELECT ?o FROM :g1 FROM :g2 FROM :missing { ?s :likes ?o } ORDER BY ?o`, ":jam; :tea"},
		{`SELECT ?g FROM NAMED :g2 { GRAPH ?g { ?s ?p ?o } }`, ":g2"},
		{`SELECT ?g { GRAPH ?g { } } ORDER BY ?g`, ":empty; :g1; :g2"},
		{`SELECT ?s { ?s :age ?n } LIMIT 0`, ""},
		{`SELECT ?s { ?s :name ?n } OFFSET 0 LIMIT 99999999999999999999999`, ":cy"},
		{`CONSTRUCT { :x :p 30, ?n . ?n :p :x . :x ?n :y . :x :p ?none } { ?s :knows ?o BIND(29 + 1 AS ?n) }`, ":x :p 30"},
		{`CONSTRUCT { [] :p ?o, :cy } { :bob :knows ?o }`, "_ :p :cy"},
		{`DESCRIBE :cy ?s :nobody { ?s :name ?n }`, `:cy :name "Cy"`},
	} {
		expect(t, g, c[0], c[1])
	}
	if got := ask(t, g, reasoner.Query{Text: `DESCRIBE * { ?s :home [] }`}); len(got.Rows) != 7 {
		t.Errorf("DESCRIBE should follow blank nodes, but gave %s", brief(got))
	}
}

func TestBindingsStandForConstants(t *testing.T) {
	g := open(t, rdftest.Batch(t, people))
	for text, want := range map[string]string{
		`SELECT ?who ?n { ?who :age ?n }`:                                         ":bob 030",
		`SELECT ?s { ?s :age ?n { ?s :knows :cy FILTER(?s != ?who) } }`:           ":ann",
		`SELECT ?s { ?s :age ?n FILTER EXISTS { ?s :knows ?who } }`:               ":ann",
		`SELECT ?n { { SELECT ?who ?n { ?who :age ?n } ORDER BY ?who LIMIT 1 } }`: "030",
		`SELECT ?n { { SELECT (COUNT(*) AS ?n) { ?who :knows [] } } }`:            "3",
		`CONSTRUCT { ?who :says ?text } { }`:                                      `:bob :says "\" } DROP ALL"`,
	} {
		given := map[string]ontology.Term{"who": term(":bob"), "text": ontology.String(`" } DROP ALL`), "unused": ""}
		if got := brief(ask(t, g, reasoner.Query{Text: text, Bindings: given})); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
	_, err := g.Query(t.Context(), reasoner.Query{Text: `SELECT ?x {}`, Bindings: map[string]ontology.Term{"x": "bob"}}, new(sparql.Answer))
	expectError(t, err, "invalid_binding", "?x")
}

// numbered has n subjects in a chain, each with a score and one of seven teams.
func numbered(t testing.TB, n int) *ontology.Batch {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, ":s%d a :Player ; :score %d ; :team :t%d ; :next :s%d .\n", i, i*7919%n, i%7, i+1)
	}
	return rdftest.Batch(t, text.String())
}

func TestLargerJoinsAndSorts(t *testing.T) {
	g := open(t, numbered(t, 7000))
	for _, c := range [][2]string{
		{`SELECT ?v { ?s :score ?v } ORDER BY DESC(?v) OFFSET 2 LIMIT 3`, "6997; 6996; 6995"},
		{`SELECT DISTINCT ?t { ?s :team ?t ; :score ?v } ORDER BY ?t ?v LIMIT 3`, ":t0; :t1; :t2"},
		{`SELECT ?v { ?s :score ?v } ORDER BY (-?v) OFFSET 6998`, "1; 0"},
		{`SELECT (SUM(?v) AS ?sum) (COUNT(DISTINCT ?t) AS ?n) { ?s a :Player ; :team ?t ; :next/:score ?v }`, "24496500 7"},
		{`SELECT (COUNT(*) AS ?n) { ?s :next ?o ; :team ?t . ?o :next/:next/:next/:next/:next/:next/:team ?t }`, "6993"},
		{`SELECT (COUNT(*) AS ?n) { :s0 :next+ ?o }`, "7000"},
		{`SELECT (COUNT(*) AS ?n) { ?s :team :t3 ; (:next/:next)* :s7000 }`, "500"},
		{`SELECT ?o { ?s :next ?o FILTER NOT EXISTS { ?o a :Player } }`, ":s7000"},
		{`SELECT ?o { ?s :next ?o MINUS { ?o :team ?t } }`, ":s7000"},
		{`SELECT (COUNT(*) AS ?n) { ?s :score ?v ; :team ?t { SELECT ?t (MAX(?w) AS ?v) { ?x :team ?t ; :score ?w } GROUP BY ?t } }`, "7"},
	} {
		expect(t, g, c[0], c[1])
	}
	var wide strings.Builder
	for i := range 150 {
		fmt.Fprintf(&wide, "?v%d :next ?v%d . ", i, i+1)
	}
	expect(t, g, "SELECT ?v0 ?none { "+wide.String()+" OPTIONAL { ?v150 :none ?none } FILTER(?v150 = :s150) }", ":s0 -")
}

func TestTheClosureIsReadWithItsEqualTerms(t *testing.T) {
	batch := numbered(t, 700)
	for i := range 100 {
		batch.Add(ontology.Quad{S: term(fmt.Sprint(":s", i*7)), P: ontology.OWLSameAs, O: term(fmt.Sprint(":alias", i))})
	}
	g := open(t, batch)
	for text, want := range map[string]string{
		`{ ?s :score ?v ; :team ?t ; a :Player }`:   "800",
		`{ ?s :next ?o . ?x :next ?o }`:             "1099",
		`{ :alias0 :next+ ?o }`:                     "799",
		`{ :absent owl:sameAs :absent }`:            "1",
		`FROM :none { :absent owl:sameAs :absent }`: "0",
	} {
		var answer sparql.Answer
		must(g.Query(t.Context(), reasoner.Query{Text: prologue + "SELECT (COUNT(*) AS ?n) " + text}, &answer))
		if got := brief(&answer); got != want {
			t.Errorf("%s has %s solutions, want %s", text, got, want)
		}
	}
}

// Equal terms come out of the closure side by side, wherever their IDs would sort.
func TestPathsStartFromEveryEqualTerm(t *testing.T) {
	g := open(t, rdftest.Batch(t, `:a :p :end . :b :p :end . :c :p :end . :d :p :end . :e :p :end .
		:a owl:sameAs :x, :y . :b owl:sameAs :z .`))
	for path, want := range map[string]string{
		":p+":               ":a; :b; :c; :d; :e; :x; :y; :z",
		":p*":               ":a; :b; :c; :d; :e; :end; :x; :y; :z",
		":p?":               ":a; :b; :c; :d; :e; :end; :x; :y; :z",
		"(:p|^owl:sameAs)+": ":a; :b; :c; :d; :e; :x; :y; :z",
		"(owl:sameAs/:p)+":  ":a; :b; :x; :y; :z",
	} {
		var answer sparql.Answer
		must(g.Query(t.Context(), reasoner.Query{Text: prologue + "SELECT DISTINCT ?s { ?s " + path + " ?o } ORDER BY ?s"}, &answer))
		if got := brief(&answer); got != want {
			t.Errorf("%s starts from %s, want %s", path, got, want)
		}
	}
}

// scans lists the scans of a plan, each with its real rows.
func scans(p *sparql.Plan) (list []string) {
	if p.Operator == "scan" {
		list = append(list, fmt.Sprint(p.Detail, " ", p.Rows))
	}
	for _, input := range p.Inputs {
		list = append(list, scans(input)...)
	}
	return list
}

func TestPlansDoLittleWork(t *testing.T) {
	g := open(t, numbered(t, 700))
	for text, want := range map[string][]string{
		`SELECT * { ?s a :Player ; :next :s5 }`:                                                {"?s :next :s5 1", "?s rdf:type :Player 1"},
		`SELECT * { ?s a :Player ; :next ?given }`:                                             {"?s :next ?given 1", "?s rdf:type :Player 1"},
		`SELECT * { ?s :team ?t FILTER(?s = ?given) }`:                                         {"?s :team ?t 1"},
		`SELECT * { ?s :team ?t } LIMIT 3`:                                                     {"?s :team ?t 3"},
		`SELECT * { :s4 :next ?a . ?b :team ?t FILTER(?a = ?b) }`:                              {":s4 :next ?a 1", "?b :team ?t 1"},
		`SELECT * { :s4 :next ?a OPTIONAL { ?b :team ?t FILTER(?a = ?b) } }`:                   {":s4 :next ?a 1", "?b :team ?t 1"},
		`SELECT * { :s4 :next ?a FILTER EXISTS { ?b :team ?t FILTER(?b = ?a) } }`:              {":s4 :next ?a 1", "?b :team ?t 1"},
		`ASK { ?s :team ?t }`:                                                                  {"?s :team ?t 1"},
		`SELECT * { ?s a :Player OPTIONAL { ?s :team ?t } ?s :next :s5 }`:                      {"?s :next :s5 1", "?s rdf:type :Player 1", "?s :team ?t 1"},
		`SELECT * { ?s :next :s5 FILTER NOT EXISTS { ?s :team ?t } }`:                          {"?s :next :s5 1", "?s :team ?t 1"},
		`SELECT * { ?s :team ?t OPTIONAL { ?s :score ?v } FILTER(?t != ?t) }`:                  {"?s :team ?t 700", "?s :score ?v 0"},
		`SELECT * { ?s :next :s5 { SELECT ?s (COUNT(*) AS ?n) { ?s :team ?t } GROUP BY ?s } }`: {"?s :next :s5 1", "?s :team ?t 1"},
	} {
		query := reasoner.Query{Text: prologue + text, Bindings: map[string]ontology.Term{"given": term(":s5")}, Plan: true}
		plan := must(g.Query(t.Context(), query, new(sparql.Answer))).Plan
		if diff := cmp.Diff(want, scans(plan)); diff != "" {
			t.Errorf("%s\n%s%s", text, plan, diff)
		}
	}
}

func TestComputedValuesJoinByHashing(t *testing.T) {
	g := open(t, numbered(t, 700))
	for text, want := range map[string]int{
		`?a a :Player . ?b :team ?t FILTER(UCASE(STR(?a)) = UCASE(STR(?b)))`:                                  700,
		`?a a :Player OPTIONAL { ?b :team ?t FILTER(STR(?b) = CONCAT(STR(?a), "0")) }`:                        69,
		`?a a :Player FILTER NOT EXISTS { ?b :team ?t FILTER(STR(?a) = STR(?b)) }`:                            700,
		`VALUES ?n { 3 3.0 3e0 "3"^^xsd:float "3" } ?b :team ?t FILTER(?n = STRLEN(STRAFTER(STR(?b), "/s")))`: 4 * 600,
		`VALUES ?n { -0e0 } ?b :team ?t FILTER(?n = STRLEN(STR(?b)) * 0)`:                                     700,
	} {
		plan := must(g.Query(t.Context(), reasoner.Query{Text: prologue + "SELECT * { " + text + " }", Plan: true}, new(sparql.Answer))).Plan
		pairs := -1
		for steps := []*sparql.Plan{plan}; len(steps) > 0; steps = append(steps[1:], steps[0].Inputs...) {
			if steps[0].Operator == "hash join" && steps[0].Detail != "" {
				pairs = steps[0].Rows
			}
		}
		if pairs != want {
			t.Errorf("%s: want %d pairs from a hash join\n%s", text, want, plan)
		}
	}
}

func TestPlanShowsEstimatedAndRealRows(t *testing.T) {
	query := reasoner.Query{Text: prologue + `SELECT ?s { ?s :score ?v ; :team :t1 FILTER(?v < 0) } ORDER BY DESC(?v)`, Plan: true}
	want := ` estimated       rows  operator
         3          0  select ?s ORDER BY DESC(?v)
         3          0    join
        10         10      scan ?s :team :t1
        10         10      scan ?s :score ?v
         3          0      filter (?v < 0)
`
	if got := must(open(t, numbered(t, 70)).Query(t.Context(), query, new(sparql.Answer))).Plan.String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestOneQueryServesManyGoroutines(t *testing.T) {
	g := open(t, numbered(t, 100))
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			var answer sparql.Answer
			query := reasoner.Query{
				Text:     prologue + `SELECT ?s { ?s :next+ :s100 FILTER REGEX(STR(?s), ?end) }`,
				Bindings: map[string]ontology.Term{"end": ontology.String(fmt.Sprintf("s%d$", i))},
			}
			if _, err := g.Query(t.Context(), query, &answer); err != nil || brief(&answer) != fmt.Sprint(":s", i) {
				t.Errorf("goroutine %d got %s, %v", i, brief(&answer), err)
			}
		})
	}
	group.Wait()
}
