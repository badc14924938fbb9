package reasoner

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// Where many rules read one large relation, each keeps to what joins with its own small one. The answers must not change.
func TestManyRestrictionsShareAProperty(t *testing.T) {
	const n = 300
	var schema, links, types, disjoint strings.Builder
	for i := range n {
		fmt.Fprintf(&schema, ":C%d owl:equivalentClass [ owl:intersectionOf (:Top [ owl:onProperty :p ; owl:someValuesFrom :D%[1]d ]) ] ; rdfs:subClassOf :Defined .\n", i)
		fmt.Fprintf(&schema, ":r%d owl:propertyChainAxiom (:p :q%[1]d) ; rdfs:subPropertyOf :r .\n", i)
		fmt.Fprintf(&links, ":i%d :p :j%[1]d .\n", i)
		if fmt.Fprintf(&types, ":j%d a :D%[1]d ; :q%[1]d :k .\n", i); i%3 > 0 {
			fmt.Fprintf(&links, ":i%d a :Top .\n", i)
		}
		fmt.Fprintf(&disjoint, ":D%d ", i)
	}
	schema.WriteString("[] a owl:AllDisjointClasses ; owl:members (" + disjoint.String() + ") . :both a :D7, :D200 .")
	most, rest, _ := strings.Cut(links.String(), ":i250 ")
	for name, loads := range map[string][]string{
		"at once":    {schema.String() + links.String() + types.String()},
		"links last": {schema.String() + types.String(), links.String()},
		"a few last": {schema.String() + types.String() + most, ":i250 " + rest},
		"types last": {schema.String() + links.String(), types.String()},
	} {
		g := graphOf(t, loads[0])
		for _, turtle := range loads[1:] {
			load(t, g, turtle)
		}
		got := [3]int{len(rows(t, g, "SELECT ?x { ?x a :Defined }")), len(rows(t, g, "SELECT ?x { ?x :r :k }")), len(must(g.Check(t.Context(), 0))(t))}
		if want := [3]int{2 * n / 3, n, 1}; got != want {
			t.Errorf("%s: members, chains and violations are %v, want %v", name, got, want)
		}
		verify(t, g)
		update(t, g, "DELETE { ?i :p ?j } WHERE { ?i :p ?j FILTER(STRENDS(STR(?i), '1') || STRENDS(STR(?i), '2')) }")
		if left := len(rows(t, g, "SELECT ?x { ?x :r :k }")); left != n*8/10 {
			t.Errorf("%s: %d chains are left", name, left)
		}
		verify(t, g)
	}
}

func TestAProofThroughALongListComesSoon(t *testing.T) {
	var union strings.Builder
	for i := range 40_000 { // its square would take a minute
		fmt.Fprintf(&union, ":C%d ", i)
	}
	g, start := graphOf(t, ":x a :C777 . :U owl:unionOf ("+union.String()+") ."), time.Now()
	proof := must(g.Explain(t.Context(), tripleOf(t, ":x a :U")))(t)
	if took := time.Since(start); proof.Rule != "cls-uni" || took > 20*time.Second {
		t.Errorf("the proof is by %s, and took %v", proof.Rule, took)
	}
}
