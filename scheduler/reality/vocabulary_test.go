package reality

import (
	"slices"
	"testing"

	"github.com/gyre-rdf/gyre/scheduler/record"
)

func TestEveryTermIsDocumented(t *testing.T) {
	w := newWorld(t)
	w.start("install the ontology", "")
	for _, term := range slices.Concat(record.Vocabulary[Inquiry](), record.Vocabulary[Seal]()) {
		comments := must(record.Select[string](t.Context(), w.graph,
			record.System(`SELECT ?comment { ?term rdfs:comment ?comment }`, record.Bindings{"term": term})))(t)
		if len(comments) != 1 {
			t.Errorf("%s should have one definition, and has %q", term, comments)
		}
	}
}
