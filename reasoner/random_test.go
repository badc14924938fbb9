package reasoner

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/google/go-cmp/cmp"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
	"github.com/gyre-rdf/gyre/ontology/xsd"
	"github.com/gyre-rdf/gyre/store"
)

var (
	seeds     = flag.Int("seeds", 30, "how many random histories to compare with the oracle")
	firstSeed = flag.Int("first-seed", 0, "the seed of the first random history")
)

// In a statement C is any class, P a property, I an individual, L a literal,
// V an individual or literal, D a datatype, and _:x a new node.
var (
	dataStatements  = []string{"I a C", "I a C", "I P I", "I P I", "I P I", "I P I", "I P L"}
	axiomStatements = []string{
		"C rdfs:subClassOf C", "C rdfs:subClassOf C", "C owl:equivalentClass C", "C owl:disjointWith C", "C owl:complementOf C", "C a owl:Class",
		"P rdfs:subPropertyOf P", "P owl:equivalentProperty P", "P owl:inverseOf P", "P owl:propertyDisjointWith P",
		"P rdfs:domain C", "P rdfs:range C", "P rdfs:range D", "P a owl:ObjectProperty", "P a owl:DatatypeProperty",
		"P a owl:TransitiveProperty", "P a owl:TransitiveProperty", "P a owl:SymmetricProperty", "P a owl:AsymmetricProperty",
		"P a owl:FunctionalProperty", "P a owl:InverseFunctionalProperty", "P a owl:IrreflexiveProperty",
		"I owl:sameAs I", "I owl:sameAs I", "I owl:differentFrom I",
		"C owl:onProperty P ; owl:someValuesFrom C", "C owl:equivalentClass [ owl:onProperty P ; owl:someValuesFrom owl:Thing ]",
		"C owl:equivalentClass [ owl:onProperty P ; owl:someValuesFrom C ]", "C owl:onProperty P ; owl:someValuesFrom D",
		"C rdfs:subClassOf [ owl:onProperty P ; owl:allValuesFrom C ]", "C owl:onProperty P ; owl:allValuesFrom C",
		"C owl:equivalentClass [ owl:onProperty P ; owl:hasValue V ]", "C owl:onProperty P ; owl:hasValue V",
		"C owl:onProperty P ; owl:maxCardinality 0", "C owl:onProperty P ; owl:maxCardinality 1",
		"C owl:onProperty P ; owl:maxQualifiedCardinality 0 ; owl:onClass C", "C owl:onProperty P ; owl:maxQualifiedCardinality 01 ; owl:onClass C",
		"C owl:onProperty P ; owl:maxQualifiedCardinality 0 ; owl:onClass owl:Thing", "C owl:onProperty P ; owl:maxQualifiedCardinality 1 ; owl:onClass owl:Thing",
		"C owl:intersectionOf ( C C )", "C owl:intersectionOf ( C C C )", "C owl:unionOf ( C C )", "C owl:oneOf ( V V )",
		"P owl:propertyChainAxiom ( P P )", "P owl:propertyChainAxiom ( P P P )", "C owl:hasKey ( P )", "C owl:hasKey ( P P )",
		"_:x a owl:AllDifferent ; owl:members ( I I I )", "_:x a owl:AllDifferent ; owl:distinctMembers ( I I )",
		"_:x a owl:AllDisjointClasses ; owl:members ( C C C )", "_:x a owl:AllDisjointProperties ; owl:members ( P P )",
		"_:x owl:sourceIndividual I ; owl:assertionProperty P ; owl:targetIndividual I",
		"_:x owl:sourceIndividual I ; owl:assertionProperty P ; owl:targetValue L",
	}
	// These make instance data into schema, or merge the schema's own terms.
	metaStatements = []string{
		"C owl:sameAs C", "P owl:sameAs P", "I owl:sameAs C", "C P C", "I P C", "C P I", "P P P", "I a owl:Nothing", "C owl:sameAs owl:Thing",
		"P rdfs:subPropertyOf rdfs:subClassOf", "P rdfs:subPropertyOf rdf:type", "P rdfs:subPropertyOf owl:sameAs", "P owl:sameAs rdfs:subClassOf",
		"P rdfs:subPropertyOf rdfs:domain", "C rdfs:subClassOf owl:TransitiveProperty", "C rdfs:subClassOf owl:SymmetricProperty", "P a C",
		"rdfs:subClassOf rdfs:subPropertyOf P", "P rdfs:subPropertyOf [ owl:inverseOf P ]",
	}
	choices = map[string][]string{
		"C": {":A", ":B", ":C", ":D", ":E"}, "P": {":p", ":q", ":r", ":s"}, "I": {":i", ":j", ":k", ":l", ":m", ":n"},
		"L": {"1", "01", "2", `"1.0"^^xsd:decimal`, `"one"`, `"one"@en`, `"x"^^xsd:integer`},
		"V": {":i", ":j", ":k", "1", "01", `"one"`}, "D": {"xsd:integer", "xsd:string"},
	}
)

// userRule is a rule for gyre, and the same for the oracle.
type userRule struct {
	Rule
	oracle w3cRule
}

func newUserRule(name, construct, premises, conclusions string, holds func(bindings) bool) userRule {
	r := parseRule(name+":"+premises+"=>"+conclusions, 0)
	if holds != nil {
		r.holds = holds
	}
	return userRule{Rule{name, "PREFIX : <" + example + "> " + construct}, r}
}

var userRules = []userRule{
	newUserRule("siblings", "CONSTRUCT { ?x :q ?y } WHERE { ?x :p ?z . ?y :p ?z FILTER(?x != ?y && isIRI(?x) && isIRI(?y)) }",
		"?x :p ?z, ?y :p ?z", "?x :q ?y", func(b bindings) bool { return b["?x"] != b["?y"] && b["?x"].IsIRI() && b["?y"].IsIRI() }),
	newUserRule("spread", "CONSTRUCT { ?y a :B . ?y :s :i } WHERE { ?x a :B ; :r ?y }", "?x a :B, ?x :r ?y", "?y a :B, ?y :s :i", nil),
	newUserRule("inherit", "CONSTRUCT { ?y a ?c } WHERE { ?x :s ?y . ?x a ?c FILTER(isIRI(?x) && ?c IN (:A, :C)) }", "?x :s ?y, ?x a ?c", "?y a ?c",
		func(b bindings) bool { return b["?x"].IsIRI() && (b["?c"] == word(":A") || b["?c"] == word(":C")) }),
	newUserRule("mirror", "CONSTRUCT { ?y ?p ?x } WHERE { ?p a :D . ?x ?p ?y }", "?p a :D, ?x ?p ?y", "?y ?p ?x", nil),
}

// history is a graph under random changes, beside what it should hold.
type history struct {
	*testing.T
	random   *rand.Rand
	graph    *Local
	files    vfs.FS
	asserted []ontology.Quad
	rules    []userRule
	log      []string
	// themes narrows the axioms, so that they meet each other.
	themes []string
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (h *history) statement() []ontology.Quad {
	from := dataStatements
	if h.random.IntN(5) < 2 {
		from = h.themes
	}
	words := strings.Fields(pick(h.random, from))
	for i, w := range words {
		if options := choices[w]; options != nil {
			words[i] = pick(h.random, options)
		}
	}
	quads := rdftest.Quads(h, strings.Join(words, " ")+" .")
	graph, blanks := pick(h.random, []ontology.Term{"", "", word(":g1"), word(":g2")}), map[ontology.Term]ontology.Term{}
	for i := range quads {
		quads[i].G = graph
		for _, term := range []*ontology.Term{&quads[i].S, &quads[i].O} {
			if term.IsBlank() {
				if blanks[*term] == "" {
					blanks[*term] = ontology.Blank(fmt.Sprint("b", h.random.Uint32()))
				}
				*term = blanks[*term]
			}
		}
	}
	return quads
}

func (h *history) reopen() {
	if h.graph != nil {
		if err := h.graph.Close(); err != nil {
			h.Fatal(err)
		}
	}
	h.graph = must(open("graph", Options{}, store.Options{FS: h.files, IngestBytes: pick(h.random, []int{1, 0})}))(h)
	h.graph.writer.retractFloor = pick(h.random, []int{defaultRetractFloor, defaultRetractFloor, 0})
}

func (h *history) change(inserts, deletes int) {
	var change Change
	for ; deletes > 0 && len(h.asserted) > 0; deletes-- {
		gone := pick(h.random, h.asserted)
		h.asserted = slices.DeleteFunc(h.asserted, func(q ontology.Quad) bool { return q == gone })
		change.Delete = append(change.Delete, gone)
		h.log = append(h.log, "- "+line(gone))
	}
	for range inserts {
		change.Insert = append(change.Insert, h.statement()...)
	}
	for _, q := range change.Insert {
		h.log = append(h.log, "+ "+line(q))
	}
	h.asserted = rdftest.Distinct(append(h.asserted, change.Insert...))
	must(h.graph.Apply(h.Context(), change))(h)
}

func (h *history) toggleRule() {
	r := pick(h.random, userRules)
	if i := slices.IndexFunc(h.rules, func(other userRule) bool { return other.Name == r.Name }); i >= 0 {
		h.rules, h.log = slices.Delete(h.rules, i, i+1), append(h.log, "- rule "+r.Name)
		must(h.graph.RemoveRule(h.Context(), r.Name))(h)
	} else {
		h.rules, h.log = append(h.rules, r), append(h.log, "+ rule "+r.Name)
		must(h.graph.AddRule(h.Context(), r.Rule))(h)
	}
}

func TestRandomHistoriesAgreeWithTheOracle(t *testing.T) {
	axiomatic := naiveClosure(nil, nil, 1000).facts
	runHistories(t, *firstSeed, *seeds, func(h *history) bool { return h.agrees(axiomatic) })
}

// Without the oracle a history is cheap, so many more can compare maintenance with a fresh computation.
func TestRandomHistoriesAgreeWithRecomputation(t *testing.T) {
	runHistories(t, *firstSeed+*seeds, *seeds*5, func(h *history) bool {
		verify(h, h.graph)
		return true
	})
}

// runHistories calls check after each commit, for as long as it returns true.
func runHistories(t *testing.T, first, count int, check func(*history) bool) {
	for seed := first; seed < first+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			h := &history{T: t, random: rand.New(rand.NewPCG(uint64(seed), 3)), files: vfs.NewMem()}
			for range 7 {
				h.themes = append(h.themes, pick(h.random, axiomStatements))
			}
			for range seed % 3 {
				h.themes = append(h.themes, pick(h.random, metaStatements))
			}
			h.reopen()
			defer func() {
				if err := h.graph.Close(); err != nil || t.Failed() {
					t.Errorf("closing gives %v after:\n%s", err, strings.ReplaceAll(strings.Join(h.log, "\n"), example, ""))
				}
			}()
			h.change(8+h.random.IntN(12), 0)
			for step := 0; check(h) && step < 12; step++ {
				h.log = append(h.log, "commit")
				h.step()
			}
		})
	}
}

func (h *history) step() {
	switch h.random.IntN(12) {
	case 0:
		h.reopen()
		h.change(0, 1)
	case 1:
		h.toggleRule()
	case 2, 3, 4, 5:
		h.change(0, 1+h.random.IntN(2))
	case 6, 7, 8, 9:
		h.change(1+h.random.IntN(3), 0)
	default:
		h.change(2, 2)
	}
}

// agrees compares the graph with the oracle. It returns false if the closure is too large for that.
func (h *history) agrees(axiomatic map[fact]bool) bool {
	verify(h, h.graph)
	asserted := map[fact]bool{}
	for _, q := range h.asserted {
		asserted[fact{q.S, q.P, q.O}] = true
	}
	var user []w3cRule
	for _, r := range h.rules {
		user = append(user, r.oracle)
	}
	o := naiveClosure(slices.SortedFunc(maps.Keys(asserted), func(a, b fact) int { return slices.Compare(a[:], b[:]) }), user, 900)
	if o == nil {
		return false
	}

	// The oracle has every spelling of a value, and gyre only those that it was given.
	want, got := map[fact]bool{}, map[fact]bool{}
	for f := range o.facts {
		everywhere := axiomatic[f] || f[1] == ontology.OWLSameAs && f[0] == f[2]
		if !f[0].IsLiteral() && f[1].IsIRI() && (!everywhere || asserted[f]) {
			want[fact{f[0], f[1], valueOf(f[2])}] = true
		}
	}
	var listed []ontology.Triple
	if err := h.graph.Export(h.Context(), ScopeClosure, func(q ontology.Quad) error {
		got[fact{q.S, q.P, valueOf(q.O)}], listed = true, append(listed, q.Triple())
		return nil
	}); err != nil {
		h.Fatal(err)
	}
	for f := range maps.Clone(want) {
		if got[f] {
			delete(want, f)
			delete(got, f)
		}
	}
	if len(want)+len(got) > 0 {
		h.Fatalf("the closure lacks %v\nand should not have %v", slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(got)))
	}
	stats := must(h.graph.Stats(h.Context()))(h)
	if stats.Asserted != len(asserted) || stats.Asserted+stats.Inferred != len(listed) {
		h.Fatalf("stats say %d + %d, but %d of %d triples are asserted", stats.Asserted, stats.Inferred, len(asserted), len(listed))
	}
	checker := proofChecker{h.T, asserted, slices.Concat(w3cRules, user)}
	h.checkViolations(o, checker)
	h.checkProofs(listed, checker)
	return true
}

func (h *history) checkViolations(o *oracle, checker proofChecker) {
	got := map[string]bool{}
	for _, v := range must(h.graph.Check(h.Context(), 0))(h) {
		got[v.Rule] = true
		checker.step(v.Rule, v.Premises, nil)
	}
	maps.DeleteFunc(o.violated, func(_ string, violated bool) bool { return !violated })
	if diff := cmp.Diff(o.violated, got); diff != "" {
		h.Fatalf("violated rules (-oracle +gyre):\n%s", diff)
	}
}

// checkProofs tries both searches on a sample of the closure.
func (h *history) checkProofs(listed []ontology.Triple, checker proofChecker) {
	snapshot := must(h.graph.store.Snapshot())(h)
	defer snapshot.Release()
	exhaustive, linear := must(newProver(snapshot))(h), must(newProver(snapshot))(h)
	linear.Effort = 0
	sample := rand.New(rand.NewPCG(uint64(len(h.log)), 4))
	for range min(8, len(listed)) {
		goal := pick(sample, listed)
		shortest, other := must(exhaustive.Prove(h.Context(), goal))(h), must(linear.Prove(h.Context(), goal))(h)
		if shortest == nil || other == nil || shortest.Triple != goal || other.Triple != goal {
			h.Fatalf("no proof of %v", goal)
		}
		if a, b := checker.check(shortest), checker.check(other); a > b {
			h.Fatalf("the shortest proof of %v has %d steps, but another has %d", goal, a, b)
		}
	}
}

type proofChecker struct {
	*testing.T
	asserted map[fact]bool
	rules    []w3cRule
}

// check verifies every step of a proof, and counts them.
func (c proofChecker) check(p *Proof) int {
	f := fact{p.S, p.P, p.O}
	given := map[string]bool{
		RuleAsserted: c.asserted[f],
		"eq-ref":     p.P == ontology.OWLSameAs && p.S == p.O,
		"dt-eq":      p.P == ontology.OWLSameAs && p.S.IsLiteral() && valueOf(p.S) == valueOf(p.O),
		"dt-diff":    p.P == ontology.OWLDifferentFrom && xsd.Differ(p.S, p.O),
		"dt-type2":   p.P == ontology.RDFType && xsd.InValueSpace(p.S, p.O),
	}
	if len(p.Premises) == 0 && given[p.Rule] {
		return 1
	}
	return c.step(p.Rule, p.Premises, &f)
}

func (c proofChecker) step(rule string, proofs []*Proof, conclusion *fact) int {
	var premises []fact
	steps := 1
	for _, p := range proofs {
		premises, steps = append(premises, fact{p.S, p.P, p.O}), steps+c.check(p)
	}
	if !slices.ContainsFunc(c.rules, func(r w3cRule) bool { return r.name == rule && followsBy(r, premises, conclusion) }) {
		c.Fatalf("%s does not give %v from %v", rule, conclusion, premises)
	}
	return steps
}
