package loop_test

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

func triplesOf(t *testing.T, name string) (triples []ontology.Triple) {
	t.Helper()
	text, err := ontology.Own.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	var batch ontology.Batch
	if err := syntax.ReadString(t.Context(), &batch, string(text), syntax.Options{Name: name}); err != nil {
		t.Fatal(err)
	}
	for quad := range batch.Quads() {
		triples = append(triples, quad.Triple())
	}
	return triples
}

func TestTheOntologyDocumentsExactlyWhatLoopsWrite(t *testing.T) {
	written := slices.Concat(
		record.Vocabulary[loop.Loop](), record.Vocabulary[loop.Iteration](), record.Vocabulary[loop.Step](),
		record.Vocabulary[loop.Trial](), record.Vocabulary[loop.Violation](), record.Vocabulary[loop.Series](),
		record.Vocabulary[loop.Ledger](), record.Vocabulary[loop.Swarm](), record.Vocabulary[loop.Tally](), record.Vocabulary[loop.Interruption](),
		[]ontology.Term{loop.Pass, loop.Fail, loop.Skip, record.Vocab("TrialOutcome"), record.Vocab("digest")},
	)
	documented := map[ontology.Term]bool{ontology.RDFSLabel: true}
	for _, triple := range triplesOf(t, "gyre.ttl") {
		if triple.P == ontology.RDFSComment {
			documented[triple.S] = true
		}
	}
	for _, term := range written {
		if !documented[term] {
			t.Errorf("%s is written, but gyre.ttl does not document it", term)
		}
	}
	for term := range documented {
		if !slices.Contains(written, term) {
			t.Errorf("gyre.ttl documents %s, which nothing writes", term)
		}
	}
}

func TestTheOntologyStatesNothingOfOtherVocabularies(t *testing.T) {
	names, err := fs.Glob(ontology.Own, "*.ttl")
	if err != nil || len(names) == 0 {
		t.Fatal(names, err)
	}
	for _, name := range names {
		for _, triple := range triplesOf(t, name) {
			if !triple.S.IsBlank() && !strings.HasPrefix(triple.S.Value(), "urn:gyre:") {
				t.Errorf("%s states %v", name, triple)
			}
		}
	}
}

func TestSlugify(t *testing.T) {
	for _, c := range []struct {
		objective, slug string
		whole           bool
	}{
		{"make CI green", "make-ci-green", true},
		{"  Fix: the (flaky) test!\n", "fix-the-flaky-test", true},
		{"Réparer l'été", "reparer-l-ete", true},
		{"修复测试", "", false},
		{"fix 测试", "fix", false},
		{"!!!", "", false},
		{strings.Repeat("word ", 20), strings.Repeat("word-", 8) + "word", false},
		{strings.Repeat("x", 60), strings.Repeat("x", 48), false},
	} {
		if slug, whole := loop.Slugify(c.objective); slug != c.slug || whole != c.whole {
			t.Errorf("Slugify(%q) = %q, %v; want %q, %v", c.objective, slug, whole, c.slug, c.whole)
		}
	}
	shape := regexp.MustCompile(`^([a-z0-9]+(-[a-z0-9]+)*)?$`)
	rapid.Check(t, func(t *rapid.T) {
		if slug, _ := loop.Slugify(rapid.String().Draw(t, "objective")); !shape.MatchString(slug) || len(slug) > 48 {
			t.Fatalf("bad slug %q", slug)
		}
	})
}

func TestEndQueryTellsQueriesFromProse(t *testing.T) {
	for text, query := range map[string]bool{
		"ASK { ?s ?p ?o }":                     true,
		"\n ASK{?s ?p ?o}":                     true,
		"ASK this is broken":                   true,
		"PREFIX e: <urn:e> ASK { e:a ?p ?o }":  true,
		"ask { ?s ?p ?o }":                     true,
		"prefix e: <urn:e> ask { e:a ?p ?o }":  true,
		"Ask the user before deleting":         false,
		"Prefix every log line with the time":  false,
		"ASKING for a password shows no echo":  false,
		"the README explains how to ASK { x }": false,
		"":                                     false,
	} {
		if got := (loop.Spec{EndState: text}).EndQuery() != ""; got != query {
			t.Errorf("%q is a query: %v, want %v", text, got, query)
		}
	}
}
