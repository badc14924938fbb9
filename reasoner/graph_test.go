package reasoner

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
	"github.com/gyre-rdf/gyre/store/sparql"
)

func TestEmptyGraphListsNothingAndEntailsTautologies(t *testing.T) {
	fresh, emptied := closeLater(t, must(OpenMemory(Options{}))(t)), graphOf(t, ":a a :B . :B a owl:Class .")
	update(t, emptied, "DROP ALL")
	for _, g := range []*Local{fresh, emptied} {
		if stats := must(g.Stats(t.Context()))(t); stats.Asserted+stats.Inferred != 0 || len(exported(t, g, ScopeClosure)) != 0 {
			t.Errorf("an empty graph has %+v", stats)
		}
		for _, triple := range []string{"owl:Nothing rdfs:subClassOf owl:Thing", "<urn:x> owl:sameAs <urn:x>", "xsd:int a rdfs:Datatype"} {
			if !ask(t, g, "ASK {"+triple+"}") || must(g.Explain(t.Context(), tripleOf(t, triple)))(t) == nil {
				t.Errorf("%s is not entailed, or has no proof", triple)
			}
		}
	}
}

func TestTripleSurvivesTheLossOfEitherSupport(t *testing.T) {
	for _, gone := range []string{":rex a :Animal", ":rex a :Dog", ":Dog rdfs:subClassOf :Animal"} {
		g := graphOf(t, ":Dog rdfs:subClassOf :Animal . :rex a :Dog, :Animal .")
		notes := update(t, g, "DELETE DATA {"+gone+"}").Notes
		if !ask(t, g, "ASK { :rex a :Animal }") {
			t.Errorf("it went with %s", gone)
		}
		if told := len(notes) == 1 && strings.Contains(notes[0], ":rex rdf:type :Animal is inferred"); told != (gone == ":rex a :Animal") {
			t.Errorf("deleting %s gives the notes %q", gone, notes)
		}
	}
}

func TestNumbersForcedEqualAreOnlyAViolation(t *testing.T) {
	g := graphOf(t, ":a :size 1, 2 . :b :weight 1 . :c :weight 2, 02 .")
	const totals = "SELECT (COUNT(*) AS ?n) (SUM(?v) AS ?sum) { ?s :size|:weight ?v }"
	before, sums := exported(t, g, ScopeInferred), rows(t, g, totals)
	if commit := load(t, g, ":size a owl:FunctionalProperty ."); commit.Violations != 1 {
		t.Errorf("%d violations, want 1", commit.Violations)
	}
	if diff := cmp.Diff(before, exported(t, g, ScopeInferred)) + cmp.Diff(sums, rows(t, g, totals)); diff != "" {
		t.Errorf("other results changed:\n%s", diff)
	}
	if violations := must(g.Check(t.Context(), 0))(t); violations[0].Rule != "dt-diff" || violations[0].Premises[0].Rule != "prp-fp" {
		t.Errorf("got %+v", violations[0])
	}
	if commit := update(t, g, "DELETE DATA { :a :size 2 } ; INSERT DATA { :a :size 01, 1.0 }"); commit.Violations != 0 {
		t.Errorf("spellings of one value give %d violations", commit.Violations)
	}
}

func TestRulesJoinLiteralsByValue(t *testing.T) {
	for _, c := range [][2]string{
		{":Small owl:onProperty :size ; owl:hasValue 1 . :x :size 01 .", ":x a :Small"},
		{`:Part owl:hasKey (:serial) . :x a :Part ; :serial 7 . :y a :Part ; :serial "7"^^xsd:byte .`, ":x owl:sameAs :y"},
		{":p a owl:TransitiveProperty ; owl:inverseOf :q . :x :p 1 . :y :q 1.0 .", ":x :p :y"},
	} {
		if g := graphOf(t, c[0]); !ask(t, g, "ASK {"+c[1]+"}") || must(g.Explain(t.Context(), tripleOf(t, c[1])))(t) == nil {
			t.Errorf("%s does not give %s", c[0], c[1])
		}
	}
}

func TestLongLists(t *testing.T) {
	const n = 1500
	var classes, properties, path strings.Builder
	for i := range n {
		fmt.Fprintf(&classes, ":C%d ", i)
		fmt.Fprintf(&properties, ":p%d ", i)
		fmt.Fprintf(&path, ":x a :C%d . :n%[1]d :p%[1]d :n%d .\n", i, i+1)
	}
	g := graphOf(t, fmt.Sprintf(":All owl:intersectionOf (%s) . :far owl:propertyChainAxiom (%s) .\n%s", &classes, &properties, &path))
	far := fmt.Sprintf(":n0 :far :n%d", n)
	if !ask(t, g, "ASK { :x a :All . "+far+" }") {
		t.Fatal("a long intersection or chain did not fire")
	}
	if proof := must(g.Explain(t.Context(), tripleOf(t, far)))(t); len(proof.Premises) != 3*n+1 {
		t.Errorf("the chain's proof has %d premises", len(proof.Premises))
	}
	update(t, g, "DELETE DATA { :x a :C700 . :n700 :p700 :n701 }")
	if ask(t, g, "ASK { { :x a :All } UNION { "+far+" } }") {
		t.Error("a conclusion outlived its premise")
	}

	g = graphOf(t, fmt.Sprintf("[] a owl:AllDisjointClasses ; owl:members (%s) . :y a :C3 . :z a :C4 .", &classes))
	if commit := load(t, g, ":y a :C1400 ."); commit.Violations != 1 || must(g.Check(t.Context(), 0))(t)[0].Rule != "cax-adc" {
		t.Errorf("%d violations of a long disjoint list, want 1", commit.Violations)
	}
	verify(t, g)
}

func steps(p *Proof) int {
	n := 1
	for _, premise := range p.Premises {
		n += steps(premise)
	}
	return n
}

func TestProofsAreShortest(t *testing.T) {
	var taxonomy, aliases, zigzag strings.Builder
	for i := range 300 {
		fmt.Fprintf(&taxonomy, ":K%d rdfs:subClassOf :K%d .\n", i, i+1)
		fmt.Fprintf(&zigzag, ":z%d :next :z%d . :z%d :next :z%[2]d .\n", 2*i, 2*i+1, 2*i+2)
		fmt.Fprintf(&aliases, ":m%d owl:sameAs :m%d .\n", i, i+1)
	}
	for _, c := range []struct {
		data, goal, rule string
		steps            int
	}{
		{":A rdfs:subClassOf :B . :B rdfs:subClassOf :C . :p rdfs:domain :C . :x a :A ; :p :y .", ":x a :C", "prp-dom", 3},
		{":x a :A .", ":x a :A", RuleAsserted, 1},
		{":x :size 01 .", ":x :size 1", "eq-rep-o", 3},
		{":next a owl:TransitiveProperty .\n" + chain(300), ":n0 :next :n300", "prp-trp", 300 + 2*299},
		{":next a owl:TransitiveProperty ; owl:inverseOf :before . :before a owl:TransitiveProperty .\n" + chain(300), ":n0 :next :n300", "prp-trp", 300 + 2*299},
		{":x a :K0 .\n" + taxonomy.String(), ":x a :K300", "cax-sco", 1 + 2*300},
		{":next a owl:TransitiveProperty, owl:SymmetricProperty .\n" + zigzag.String(), ":z0 :next :z600", "prp-trp", 600 + 2*599 + 2*300},
		{aliases.String(), ":m0 owl:sameAs :m300", "eq-trans", 300 + 299},
	} {
		proof := must(graphOf(t, c.data).Explain(t.Context(), tripleOf(t, c.goal)))(t)
		if proof == nil {
			t.Fatalf("%s has no proof", c.goal)
		}
		if proof.Rule != c.rule || steps(proof) != c.steps {
			t.Errorf("%s is proved by %s in %d steps, want %s in %d", c.goal, proof.Rule, steps(proof), c.rule, c.steps)
		}
	}
	if proof := must(graphOf(t, ":x a :A .").Explain(t.Context(), tripleOf(t, ":x a :B")))(t); proof != nil {
		t.Errorf("a triple that is not entailed has the proof %+v", proof)
	}
}

func TestProofsStaySmall(t *testing.T) {
	var lattice, namesakes strings.Builder
	for i := range 40 {
		fmt.Fprintf(&lattice, ":A%d rdfs:subClassOf :L%[1]d, :R%[1]d . [ owl:intersectionOf (:L%[1]d :R%[1]d :Z) ] rdfs:subClassOf :A%d .\n", i, i+1)
	}
	proof := must(graphOf(t, ":x a :A0, :Z .\n"+lattice.String()).Explain(t.Context(), tripleOf(t, ":x a :A40")))(t)
	if n := steps(proof); n > 1000 {
		t.Errorf("a proof that uses each level twice is written out in %d steps", n)
	}

	for i := range 200 {
		fmt.Fprintf(&namesakes, ":p%d :mailbox \"\" ; :age %[1]d .\n", i)
	}
	g := graphOf(t, ":mailbox a owl:InverseFunctionalProperty . :age a owl:FunctionalProperty .\n"+namesakes.String())
	violations := must(g.Check(t.Context(), 20))(t)
	if len(violations) != 20 || slices.ContainsFunc(violations, func(v Violation) bool { return steps(v.Premises[0]) != 9 }) {
		t.Errorf("among many equal terms, the %d proofs are not all of 9 steps", len(violations))
	}
}

func TestViolationNamesTheAssertedTerms(t *testing.T) {
	g := graphOf(t, strings.ReplaceAll(chain(400), ":next", "owl:sameAs")+":n7 owl:differentFrom :n400 .")
	if v := must(g.Check(t.Context(), 0))(t); len(v) != 1 || !strings.HasPrefix(v[0].Message, ":n7 ") || v[0].Premises[1].Rule != RuleAsserted {
		t.Errorf("got %+v", v)
	}
}

func TestDeletingFromTheWrongGraphSaysSo(t *testing.T) {
	notes := update(t, graphOf(t, ":g { :a :b :c }"), "DELETE WHERE { :a :b ?o }").Notes
	if len(notes) != 1 || !strings.Contains(notes[0], ":a :b :c is in a named graph") {
		t.Errorf("got the notes %q", notes)
	}
}

func TestUserRules(t *testing.T) {
	dir := t.TempDir()
	g := must(Open(dir, Options{}))(t)
	load(t, g, ":a :road :b ; :toll 3 . :b :road :c ; :toll 9 . :c :road :d ; :toll 1 . :cheap rdfs:range :Reachable .")
	for _, r := range []Rule{
		{"first", "CONSTRUCT { ?x :cheap ?y } WHERE { ?x :road ?y ; :toll ?t FILTER(?t < 5) }"},
		{"onward", "CONSTRUCT { ?x :cheap ?z } WHERE { ?x :cheap/:cheap ?z }"},
	} {
		must(g.AddRule(t.Context(), r))(t)
	}
	for text, reason := range map[string]string{
		"CONSTRUCT { ?x :q ?y } WHERE { ?x :p ?y FILTER NOT EXISTS { ?y :p ?x } }": "take a conclusion away",
		"CONSTRUCT { ?x :q ?m } WHERE { ?x :q ?n BIND(?n + 1 AS ?m) }":             "never end",
	} {
		if _, err := g.AddRule(t.Context(), Rule{"bad", text}); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s gives %v, want a refusal that mentions %q", text, err, reason)
		}
	}
	_, err := g.AddRule(t.Context(), Rule{"cax-sco", "CONSTRUCT { ?x a :A } WHERE { ?x a :B }"})
	wantCode(t, err, "invalid_rule_name")
	if err := g.Close(); err != nil {
		t.Fatal(err)
	}

	g = closeLater(t, must(Open(dir, Options{}))(t))
	if ask(t, g, "ASK { :a :cheap :d }") || len(must(g.Rules(t.Context()))(t)) != 2 {
		t.Fatal("the filter was ignored, or the rules were not kept")
	}
	update(t, g, "DELETE DATA { :b :toll 9 } ; INSERT DATA { :b :toll 2 }")
	if proof := must(g.Explain(t.Context(), tripleOf(t, ":a :cheap :d")))(t); proof == nil || proof.Rule != "onward" {
		t.Fatalf("got the proof %+v", proof)
	}
	must(g.RemoveRule(t.Context(), "first"))(t)
	if ask(t, g, "ASK { ?x a :Reachable }") {
		t.Error("a consequence outlived its rule")
	}
	verify(t, g)
}

func TestLoadNotesWhatGivesNoInferences(t *testing.T) {
	g := graphOf(t, "<urn:supplied> a owl:Ontology .")
	got := load(t, g, `<urn:mine> owl:imports <urn:supplied>, <urn:missing> .
		:Parent owl:equivalentClass [ owl:intersectionOf ( :Person [ owl:onProperty :child ; owl:someValuesFrom :Person ] ) ] .
		[ owl:onProperty :child ; owl:someValuesFrom :Person ] rdfs:subClassOf :Adult .
		:Pair rdfs:subClassOf [ owl:onProperty :member ; owl:maxCardinality 2 ], [ owl:onProperty :member ; owl:allValuesFrom :Person ] .
		:Pet owl:unionOf ( :Cat :Dog ) .
		:knows a owl:ReflexiveProperty .`).Notes
	const outside = " is outside OWL 2 RL, so nothing is inferred from it in the axioms of "
	if diff := cmp.Diff([]string{
		"owl:imports <urn:missing> was not supplied, and gyre fetches nothing; load its file too",
		"owl:ReflexiveProperty" + outside + ":knows",
		"owl:maxCardinality above 1" + outside + ":Pair",
		"owl:someValuesFrom as a necessary condition" + outside + ":Parent",
		"owl:unionOf as a necessary condition" + outside + ":Pet",
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestPreconditionsAndRetries(t *testing.T) {
	g := graphOf(t, ":lock :holder :ann .")
	holder := ontology.Quad{S: word(":lock"), P: word(":holder")}
	takeOver := Change{CommitID: "one", Require: rdftest.Quads(t, ":lock :holder :ann ."), Delete: []ontology.Quad{holder}, Insert: rdftest.Quads(t, ":lock :holder :bob .")}
	first := must(g.Apply(t.Context(), takeOver))(t)
	if again := must(g.Apply(t.Context(), takeOver))(t); !cmp.Equal(first, again) || first.Added != 1 || first.Removed != 1 {
		t.Errorf("a commit gives %+v, and its retry %+v", first, again)
	}
	takeOver.CommitID = "two"
	for _, change := range []Change{takeOver, {Forbid: []ontology.Quad{holder}, Insert: rdftest.Quads(t, ":lock :holder :cy .")}} {
		if _, err := g.Apply(t.Context(), change); !errors.Is(err, ErrPrecondition) {
			t.Errorf("got %v", err)
		}
	}
	if got := rows(t, g, "SELECT ?h { :lock :holder ?h }"); len(got) != 1 || got[0][0] != word(":bob") {
		t.Errorf("the holders are %v", got)
	}
}

func TestOnlyTheSchedulerWritesItsGraph(t *testing.T) {
	g := graphOf(t, ":a :b :c .")
	own := rdftest.Quads(t, "<urn:gyre:system> { :loop :status :running }")
	must(g.Apply(t.Context(), Change{System: true, Insert: own}))(t)
	refused := func(_ Commit, err error) { wantCode(t, err, "system_graph") }
	refused(g.Apply(t.Context(), Change{Delete: own}))
	refused(g.Apply(t.Context(), Change{DropGraphs: []ontology.Term{ontology.SystemGraph}}))
	refused(g.Load(t.Context(), Load{Batch: rdftest.Batch(t, "<urn:gyre:system> { :x :y :z }")}))
	refused(g.Load(t.Context(), Load{Replace: []ontology.Term{ontology.SystemGraph}}))
	for _, text := range []string{
		"INSERT DATA { GRAPH <urn:gyre:system> { :x :y :z } }", "DELETE DATA { GRAPH <urn:gyre:system> { :loop :status :running } }",
		"DROP GRAPH <urn:gyre:system>", "COPY DEFAULT TO <urn:gyre:system>", "MOVE <urn:gyre:system> TO DEFAULT",
		"INSERT { GRAPH ?g { :x :y :z } } WHERE { GRAPH ?g {} }",
	} {
		refused(g.Update(t.Context(), Update{Text: text}))
	}
	update(t, g, "DELETE WHERE { GRAPH ?g { ?s ?p ?o } } ; DROP ALL")
	if got := exported(t, g, ScopeAsserted); !slices.Equal(got, []string{line(own[0])}) {
		t.Errorf("left with %q", got)
	}
}

func TestLongTermsAndBackup(t *testing.T) {
	g, backup := closeLater(t, must(Open(t.TempDir(), Options{}))(t)), filepath.Join(t.TempDir(), "backup")
	for i := range 70 { // across a block of terms, a commit at a time
		text := ontology.String(strings.Repeat("é\x00\"", i*i) + fmt.Sprint(i))
		must(g.Apply(t.Context(), Change{Insert: []ontology.Quad{{S: item("s%d", i), P: item("text"), O: text, G: item("g%d", i%3)}}}))(t)
	}
	want := exported(t, g, ScopeAsserted)
	if err := g.Backup(t.Context(), backup); err != nil {
		t.Fatal(err)
	}
	wantCode(t, g.Backup(t.Context(), backup), "backup_exists")
	update(t, g, "DROP ALL")
	restored := closeLater(t, must(Open(backup, Options{}))(t))
	if got := exported(t, restored, ScopeAsserted); len(want) != 70 || !slices.Equal(got, want) {
		t.Errorf("the backup has %d quads that differ from the %d stored", len(got), len(want))
	}
	verify(t, restored)
}

func TestReadersSeeWholeCommits(t *testing.T) {
	g := graphOf(t, ":owes rdfs:domain :Debtor . :p0 :owes :bank .")
	done := make(chan struct{})
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for running := true; running; {
				var answer sparql.Answer
				_, err := g.Query(t.Context(), Query{Text: "SELECT ?p { { ?p a :Debtor } UNION { ?p :owes :bank } }"}, &answer)
				if err != nil || len(answer.Rows) != 2 || answer.Rows[0][0] != answer.Rows[1][0] {
					t.Errorf("a reader sees %v, %v", answer.Rows, err)
					return
				}
				select {
				case <-done:
					running = false
				default:
				}
			}
		})
	}
	for i := range 40 {
		update(t, g, fmt.Sprintf("DELETE DATA { :p%d :owes :bank } ; INSERT DATA { :p%d :owes :bank }", i, i+1))
	}
	close(done)
	readers.Wait()
}
