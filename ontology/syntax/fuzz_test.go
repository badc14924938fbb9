package syntax_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
)

// fuzzReader checks that any input is either refused as bad input or gives
// valid quads that survive writing. What a notation accepts, a wider one must read alike.
func fuzzReader(f *testing.F, notation, wider syntax.Notation, seeds ...string) {
	for _, sample := range sampleFiles {
		if notation == "" || syntax.NotationOf(sample) == notation {
			f.Add(readText(f, filepath.Join("testdata", sample)))
		}
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		opts := syntax.Options{Format: notation, Base: "http://e/a/b", KeepLabels: true}
		quads, err := parse(text, opts)
		if err != nil {
			if fault.From(err).Class != fault.Input {
				t.Fatal(err)
			}
			return
		}
		for _, q := range quads {
			if err := syntax.ValidateQuad(q); err != nil {
				t.Fatal(err)
			}
		}
		if err := roundTrip(quads); err != nil {
			t.Fatal(err)
		}
		if opts.Format = wider; wider != "" && !slices.Equal(quads, mustParse(t, text, opts)) {
			t.Fatalf("%s reads it differently", wider)
		}
	})
}

func FuzzNTriples(f *testing.F) {
	fuzzReader(f, syntax.NTriples, syntax.Turtle, "_:a<e:\\u0041>\"\\t\"@a-b.#\r_:ab <e:p> \"\"^^<e:t> .")
}

func FuzzNQuads(f *testing.F) {
	fuzzReader(f, syntax.NQuads, "", "<e:s> <e:p> \"o\" <e:g> .\n_:a <e:p> _:b _:c.")
}

func FuzzTurtle(f *testing.F) {
	fuzzReader(f, syntax.Turtle, syntax.TriG, `PREFIX a: <../> a:b\.%20 a (1.e0 -.5 [] """x""y"""^^a:) ;; .`)
}

func FuzzTriG(f *testing.F) {
	fuzzReader(f, syntax.TriG, "", "GRAPH [] { <s> <p> 1 . } <g> { [ <p> 2 ] } {}")
}

func FuzzRDFXML(f *testing.F) {
	fuzzReader(f, syntax.RDFXML, "", describe(`<p rdf:ID="i" rdf:parseType="Literal"><b a="1"/></p><rdf:li rdf:nodeID="n" rdf:value="v"/>`))
}

func FuzzJSONLD(f *testing.F) {
	fuzzReader(f, syntax.JSONLD, "", `{"@id":"_:a b","@graph":[{"@reverse":{"e:p":{"@id":"x"}},"e:j":{"@value":[1e9],"@type":"@json"}}]}`)
}

func FuzzDetected(f *testing.F) { fuzzReader(f, "", "", gzipped("<e:s> <e:p> 1 ."), "\xff\xfe#\x00") }
