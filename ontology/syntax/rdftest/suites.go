// Package rdftest helps tests that read RDF: it finds the conformance suites,
// walks W3C manifests and compares graphs up to the labels of blank nodes.
package rdftest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
)

// Suite returns a path under $GYRE_SUITES. If that is unset the test is
// skipped, or fails under GYRE_REQUIRE_SUITES=1.
func Suite(t testing.TB, elements ...string) string {
	t.Helper()
	root := os.Getenv("GYRE_SUITES")
	if root == "" {
		if os.Getenv("GYRE_REQUIRE_SUITES") == "1" {
			t.Fatal("GYRE_REQUIRE_SUITES is set, but GYRE_SUITES is not")
		}
		t.Skip("set GYRE_SUITES to the folder of conformance suites to run this test")
	}
	return filepath.Join(root, filepath.Join(elements...))
}

// ReadFile returns a file's quads, in order and with any duplicates.
func ReadFile(t testing.TB, path string, opts syntax.Options) []ontology.Quad {
	t.Helper()
	var batch ontology.Batch
	if err := syntax.ReadFile(t.Context(), &batch, path, opts); err != nil {
		t.Fatal(err)
	}
	return slices.Collect(batch.Quads())
}

// Batch reads Turtle, TriG or N-Quads and keeps its blank node labels. Turtle
// may use the standard prefixes, and ":" for http://example.org/.
func Batch(t testing.TB, text string) *ontology.Batch {
	t.Helper()
	var batch ontology.Batch
	opts := syntax.Options{KeepLabels: true}
	if syntax.ReadString(t.Context(), &batch, text, opts) == nil {
		return &batch
	}
	header := "PREFIX : <http://example.org/> "
	for prefix, namespace := range ontology.StandardPrefixes() {
		header += "PREFIX " + prefix + ": <" + namespace + "> "
	}
	batch = ontology.Batch{}
	if err := syntax.ReadString(t.Context(), &batch, header+text, opts); err != nil {
		t.Fatal(err)
	}
	return &batch
}

// Quads returns the quads of Batch.
func Quads(t testing.TB, text string) []ontology.Quad {
	t.Helper()
	return slices.Collect(Batch(t, text).Quads())
}
