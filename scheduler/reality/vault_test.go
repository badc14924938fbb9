package reality

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

func TestVerifyNamesTheDamage(t *testing.T) {
	w := newWorld(t)
	var seals []Seal
	for n := 1; n <= 4; n++ {
		a := w.start(fmt.Sprint("inquiry ", n), "")
		a.observe(1, 2)
		a.suppose(Confirmed, 1)
		a.record("entropy", `{"before": 0.8, "after": 0.5}`)
		seals = append(seals, *a.seal().Seal)
	}
	head := VerifyRequest{Head: seals[3].Hash}
	if v := must(w.Verify(t.Context(), head))(t); !v.Intact || v.Seals != 4 || v.Head != head.Head {
		t.Fatalf("a sound vault: %+v", v)
	}
	if v := must(w.Verify(t.Context(), VerifyRequest{Head: seals[1].Hash}))(t); !v.Intact {
		t.Errorf("a chain that has grown since its head was noted: %+v", v)
	}

	second := seals[1].Loop.Term()
	set := func(node ontology.Term, property string, value ontology.Term) record.Change {
		change := record.Change{Delete: []ontology.Triple{{S: node, P: record.Vocab(property)}}}
		change.Link(node, property, value)
		return change
	}
	swap := set(seals[1].Node, "sealNumber", ontology.Integer(3))
	swap.Merge(set(seals[2].Node, "sealNumber", ontology.Integer(2)))
	var added record.Change
	added.Link(record.Child(second, "evidence", 1), "evidenceText", ontology.String("zzz"))

	for name, c := range map[string]struct {
		tamper record.Change
		want   string // a problem's damage and seal
	}{
		"evidence reworded":   {set(record.Child(second, "evidence", 2), "evidenceText", ontology.String("x")), "changed 2"},
		"a second wording":    {added, "changed 2"},
		"hypothesis flipped":  {set(record.Child(second, "hypothesis", 1), "hypothesisStatus", ontology.String("refuted")), "changed 2"},
		"entropy lowered":     {set(record.Child(second, "hasEntropy", 1), "entropyAfter", ontology.Integer(0)), "changed 2"},
		"margin raised":       {set(second, "zenMargin", ontology.Integer(1)), "changed 2"},
		"floor hidden":        {set(record.Child(seals[1].Node, "hasFloor", 1), "floorHeld", ontology.Boolean(false)), "changed 2"},
		"coverage narrowed":   {set(seals[1].Node, "sealCovers", seals[1].Node), "changed 2"},
		"first removed":       {record.Change{Delete: []ontology.Triple{{S: seals[0].Node}}}, "removed 1"},
		"middle removed":      {record.Change{Delete: []ontology.Triple{{S: seals[2].Node}}}, "removed 3"},
		"two swapped":         {swap, "reordered 2"},
		"last cut off wholly": {record.Change{Delete: []ontology.Triple{{S: seals[3].Node}, {S: seals[3].Loop.Term()}}}, "removed 0"},
	} {
		everything := record.System(`SELECT ?s ?p ?o { ?s ?p ?o FILTER(STRSTARTS(STR(?s), "loop:")) }`, nil)
		undo := record.Change{Delete: c.tamper.Insert, Insert: must(record.Select[ontology.Triple](t.Context(), w.graph, everything))(t)}
		must(w.graph.Apply(t.Context(), c.tamper.System()))(t)
		v := must(w.Verify(t.Context(), head))(t)
		var found []string
		for _, p := range v.Problems {
			found = append(found, fmt.Sprint(p.Damage, " ", p.Seal))
		}
		damage, _, _ := strings.Cut(c.want, " ")
		if v.Intact || found[0] != c.want || slices.ContainsFunc(found, func(f string) bool { return !strings.HasPrefix(f, damage) }) {
			t.Errorf("%s: want %s, got %+v", name, c.want, v.Problems)
		}
		must(w.graph.Apply(t.Context(), undo.System()))(t)
	}
	if v := must(w.Verify(t.Context(), head))(t); !v.Intact {
		t.Errorf("after all was undone: %+v", v)
	}
	if _, err := w.Verify(t.Context(), VerifyRequest{Head: "abc123"}); codeOf(err) != "invalid_head" {
		t.Errorf("a short head gave %v", err)
	}
}

func TestLoopsSealedAtOnceFormOneChain(t *testing.T) {
	w := newWorld(t)
	var agents []agent
	for n := range 8 {
		agents = append(agents, w.start(fmt.Sprint("racer ", n), ""))
	}
	var all errgroup.Group
	for _, a := range agents {
		all.Go(func() error {
			_, err := a.Seal(t.Context(), a.Ref)
			return err
		})
	}
	if err := all.Wait(); err != nil {
		t.Fatal(err)
	}
	if v := must(w.Verify(t.Context(), VerifyRequest{}))(t); !v.Intact || v.Seals != len(agents) {
		t.Errorf("%+v", v)
	}
}
