package syntax_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
)

func subjects(t *testing.T, opts syntax.Options, documents ...string) []ontology.Term {
	t.Helper()
	var batch ontology.Batch
	for _, text := range documents {
		if err := syntax.ReadString(t.Context(), &batch, text, opts); err != nil {
			t.Fatal(err)
		}
	}
	var terms []ontology.Term
	for q := range batch.Quads() {
		if err := syntax.ValidateQuad(q); err != nil {
			t.Error(err)
		}
		terms = append(terms, q.S)
	}
	return terms
}

func TestDocumentsInABatchShareNoBlankNode(t *testing.T) {
	const text = "[] <e:p> 1 . _:b1 <e:p> 2 ."
	xml := rdfRoot + `<a rdf:nodeID="b1."/></rdf:RDF>`
	for _, keep := range []bool{false, true} {
		nodes := subjects(t, syntax.Options{KeepLabels: keep}, text, text, text, xml)
		if !strings.HasPrefix(string(nodes[3]), "_:b1_") || (nodes[1] == "_:b1") != keep {
			t.Errorf("KeepLabels %v: %v", keep, nodes)
		}
		if slices.Sort(nodes); len(slices.Compact(nodes)) != 7 {
			t.Errorf("KeepLabels %v: nodes are shared in %v", keep, nodes)
		}
	}
}

func TestLabelsAcrossLoads(t *testing.T) {
	dir := t.TempDir()
	label := func(name, text string, opts syntax.Options) ontology.Term {
		return rdftest.ReadFile(t, writeFile(t, filepath.Join(dir, name), text), opts)[0].S
	}
	const text = "_:x <e:p> <o> ."
	first := label("a.ttl", text, syntax.Options{})
	for change, got := range map[string]ontology.Term{
		"nothing":           label("a.ttl", text, syntax.Options{}),
		"layout":            label("a.ttl", gzipped("\uFEFF_:x\r\n<e:p> <o>."), syntax.Options{}),
		"another statement": label("a.ttl", text+"<e:s> <e:p> 1 .", syntax.Options{}),
	} {
		if got != first {
			t.Errorf("changing %s turned %s into %s", change, first, got)
		}
	}
	for change, got := range map[string]ontology.Term{
		"the path":       label("b.ttl", text, syntax.Options{}),
		"the graph":      label("a.ttl", text, syntax.Options{Graph: "<e:g>"}),
		"the base":       label("a.ttl", text, syntax.Options{Base: "http://e/"}),
		"its statements": label("a.ttl", text+"<e:s> <e:p> _:x .", syntax.Options{}),
	} {
		if got == first {
			t.Errorf("changing %s kept %s", change, first)
		}
	}
}
