package knakk_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/knakk/rdf"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/ontology/syntax/knakk"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
)

const sample = `
:s :p :o, _:b1, "plain", "", "a \"quoted\" \\ line\r\n\ttab\u0001", "café 日本語 😀", "colour"@en-GB, "007"^^xsd:integer, 1.50 .
_:b1 <http://example.org/é> true .
:g { :s :p "in a graph" } _:g2 { _:b1 :p :o }`

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func written(t *testing.T, notation syntax.Notation, quads []ontology.Quad) *bytes.Buffer {
	var out bytes.Buffer
	w := must[syntax.Writer](t)(syntax.NewWriter(&out, notation, nil))
	for _, q := range quads {
		must[ontology.Quad](t)(q, w.Write(q))
	}
	return must[*bytes.Buffer](t)(&out, w.Close())
}

func TestLibraryReadsWhatWeWrite(t *testing.T) {
	quads := rdftest.Quads(t, sample)
	var got []ontology.Quad
	for _, q := range must[[]rdf.Quad](t)(rdf.NewQuadDecoder(written(t, syntax.NQuads, quads), rdf.NQuads).DecodeAll()) {
		got = append(got, must[ontology.Quad](t)(knakk.FromQuad(q)))
	}
	if diff := cmp.Diff(quads, got); diff != "" {
		t.Errorf("N-Quads: %s", diff)
	}

	triples := must[[]rdf.Triple](t)(rdf.NewTripleDecoder(written(t, syntax.NTriples, quads), rdf.NTriples).DecodeAll())
	got = slices.Collect(must[*ontology.Batch](t)(knakk.Batch("", triples...)).Quads())
	for i := range quads {
		quads[i].G = ""
	}
	if diff := cmp.Diff(quads, got); diff != "" {
		t.Errorf("N-Triples: %s", diff)
	}
}

func TestWeReadWhatTheLibraryWrites(t *testing.T) {
	quads, text := rdftest.Quads(t, sample), ""
	for _, q := range quads {
		if q.G == "" {
			text += must[rdf.Triple](t)(knakk.ToTriple(q.Triple())).Serialize(rdf.NTriples)
		} else {
			text += must[rdf.Quad](t)(knakk.ToQuad(q)).Serialize(rdf.NQuads)
		}
	}
	if diff := cmp.Diff(quads, rdftest.Quads(t, text)); diff != "" {
		t.Error(diff)
	}
}

func TestUnconvertibleTermsAreErrors(t *testing.T) {
	for _, term := range []rdf.Term{nil, rdf.IRI{}, rdf.Blank{}, rdf.Literal{},
		must[rdf.IRI](t)(rdf.NewIRI("relative")), must[rdf.Blank](t)(rdf.NewBlank("a b"))} {
		if got, err := knakk.FromTerm(term); err == nil {
			t.Errorf("FromTerm(%#v) = %q", term, got)
		}
	}
	if _, err := knakk.FromTriple(rdf.Triple{}); err == nil {
		t.Error("FromTriple accepted the zero triple")
	}
	for _, triple := range []ontology.Triple{
		{S: ontology.String("s"), P: ontology.RDFSLabel, O: ontology.RDFNil},
		{S: ontology.RDFNil, P: ontology.RDFSLabel, O: ontology.Tagged("x", "zh-Hant-TW")},
	} {
		if _, err := knakk.ToTriple(triple); err == nil {
			t.Errorf("ToTriple accepted %v", triple)
		}
	}
}
