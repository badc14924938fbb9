package reasoner

import (
	"slices"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
	"github.com/gyre-rdf/gyre/store/sparql"
)

const example = "http://example.org/"

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func closeLater(t testing.TB, g *Local) *Local {
	t.Cleanup(func() {
		if err := g.Close(); err != nil {
			t.Error(err)
		}
	})
	return g
}

// graphOf returns a graph in memory with some Turtle or TriG, and ":" declared.
func graphOf(t testing.TB, turtle string) *Local {
	t.Helper()
	g := closeLater(t, must(OpenMemory(Options{}))(t))
	load(t, g, turtle)
	return g
}

func load(t testing.TB, g Graph, turtle string) Commit {
	t.Helper()
	batch := rdftest.Batch(t, turtle)
	batch.Prefixes = ontology.Prefixes{"": example}
	return must(g.Load(t.Context(), Load{Batch: batch}))(t)
}

func update(t testing.TB, g Graph, text string) Commit {
	t.Helper()
	return must(g.Update(t.Context(), Update{Text: text}))(t)
}

func rows(t testing.TB, g Graph, query string) [][]ontology.Term {
	t.Helper()
	var answer sparql.Answer
	must(g.Query(t.Context(), Query{Text: query}, &answer))(t)
	return answer.Rows
}

func ask(t testing.TB, g Graph, query string) bool {
	t.Helper()
	return len(rows(t, g, query)) > 0
}

func tripleOf(t testing.TB, turtle string) ontology.Triple {
	t.Helper()
	return rdftest.Quads(t, turtle+" .")[0].Triple()
}

// exported returns the sorted lines of a scope.
func exported(t testing.TB, g Graph, scope Scope) (lines []string) {
	t.Helper()
	if err := g.Export(t.Context(), scope, func(q ontology.Quad) error {
		lines = append(lines, line(q))
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	slices.Sort(lines)
	return lines
}

func line(q ontology.Quad) string { return string(q.S + " " + q.P + " " + q.O + " " + q.G) }

func verify(t testing.TB, g Graph) {
	t.Helper()
	if faults := must(g.Verify(t.Context()))(t); len(faults) > 0 {
		t.Fatalf("verify finds faults:\n%s", strings.Join(faults, "\n"))
	}
}
