package syntax_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
)

var writable = []syntax.Notation{syntax.NTriples, syntax.NQuads, syntax.Turtle, syntax.TriG}

func writeAll(out io.Writer, notation syntax.Notation, quads []ontology.Quad) error {
	prefixes := ontology.StandardPrefixes()
	prefixes[""], prefixes["late"], prefixes["not a prefix"] = "http://example.org/", "http://example.org/late/", "e:"
	w, err := syntax.NewWriter(out, notation, prefixes)
	if err != nil {
		return err
	}
	for _, q := range quads {
		if err := w.Write(q); err != nil {
			return err
		}
	}
	return w.Close()
}

func render(notation syntax.Notation, quads []ontology.Quad) string {
	var out strings.Builder
	if err := writeAll(&out, notation, quads); err != nil {
		return err.Error()
	}
	return out.String()
}

// roundTrip checks that each writer's output reads back as the same quads in the same order.
func roundTrip(quads []ontology.Quad) error {
	for _, notation := range writable {
		want := slices.Clone(quads)
		for i := range want {
			if !notation.HasGraphs() {
				want[i].G = ""
			}
		}
		text := render(notation, quads)
		for _, format := range []syntax.Notation{notation, ""} {
			if got, err := parse(text, syntax.Options{Format: format, KeepLabels: true}); err != nil || !slices.Equal(want, got) {
				return errors.Join(fmt.Errorf("%s read as %q gave %d of %d quads:\n%.1000s", notation, format, len(got), len(want), text), err)
			}
		}
	}
	return nil
}

func TestTriGIsReadable(t *testing.T) {
	const want = `@prefix : <http://example.org/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .

:s a :C,
        :D ;
    :p 1,
        "1."^^xsd:decimal,
        "x"@en .

_:b :p <http://example.org/a/b> .

:g {
    :s :p true ;
        :q "\"" .

    :t :p 1e3 .
}
`
	if diff := cmp.Diff(want, render(syntax.TriG, rdftest.Quads(t, want))); diff != "" {
		t.Error(diff)
	}
}

func TestRandomQuadsSurviveWriting(t *testing.T) {
	iris := rapid.OneOf(
		rapid.Map(rapid.StringMatching(`(http://example\.org/|e:|loop:)[a1é._:%/#~·-]{0,4}`), ontology.IRI),
		rapid.SampledFrom([]ontology.Term{ontology.RDFType, ontology.XSDInteger, ontology.XSDDecimal, ontology.XSDDouble, ontology.XSDBoolean}))
	resources := rapid.OneOf(iris, rapid.Map(rapid.StringMatching(`[a1_]([.-]?[b日])?`), ontology.Blank))
	texts := rapid.OneOf(rapid.String(), rapid.StringMatching(`true|[-+.01eE]{0,4}|["'\\\n\r @^<>#un]{0,5}`))
	objects := rapid.OneOf(resources, rapid.Map(texts, ontology.String),
		rapid.Custom(func(t *rapid.T) ontology.Term { return ontology.Typed(texts.Draw(t, "text"), iris.Draw(t, "datatype")) }),
		rapid.Custom(func(t *rapid.T) ontology.Term {
			return ontology.Tagged(texts.Draw(t, "text"), rapid.StringMatching(`[aZ]{1,3}(-[aZ1]{1,4}){0,2}`).Draw(t, "tag"))
		}))
	graphs := rapid.OneOf(rapid.Just(ontology.Term("")), resources)
	rapid.Check(t, func(t *rapid.T) {
		var quads []ontology.Quad
		var q ontology.Quad
		for i := range rapid.IntRange(0, 8).Draw(t, "n") {
			for field, terms := range []*rapid.Generator[ontology.Term]{resources, iris, objects, graphs} {
				if i == 0 || rapid.Bool().Draw(t, "change") {
					*[]*ontology.Term{&q.S, &q.P, &q.O, &q.G}[field] = terms.Draw(t, "term")
				}
			}
			if err := syntax.ValidateQuad(q); err != nil {
				t.Fatal(err)
			}
			quads = append(quads, q)
		}
		if err := roundTrip(quads); err != nil {
			t.Fatal(err)
		}
	})
}

// manyQuads fills several blocks, windows and sections, and has a term larger than any of them.
func manyQuads() []ontology.Quad {
	var quads []ontology.Quad
	for i := range 30_000 {
		q := ontology.Quad{S: ontology.IRI(fmt.Sprint("http://example.org/s", i/7)), P: ontology.IRI(fmt.Sprint("e:p", i%5/2))}
		q.O = []ontology.Term{ontology.Blank(fmt.Sprint("n", i%1000)), ontology.Integer(int64(i)),
			ontology.Tagged(fmt.Sprint("é\n😀", i), "en-GB"), ontology.IRI(fmt.Sprint("http://example.org/late/", i/20_000*i, "/"[:1-i/20_000]))}[i%4]
		if i > 4000 && i%9000 > 5 {
			q.G = ontology.Blank(fmt.Sprint("g", i/28_000))
		}
		quads = append(quads, q)
	}
	quads[15_000].O = ontology.String(strings.Repeat("long ", 300_000))
	return quads
}

func TestLargeDocuments(t *testing.T) {
	quads := manyQuads()
	if err := roundTrip(quads); err != nil {
		t.Error(err)
	}
	for _, notation := range writable {
		text := render(notation, quads)
		for _, format := range []syntax.Notation{notation, ""} {
			_, err := parse(strings.ReplaceAll(text, "\n", "\r\n")+"<e:é> <e:p> ! .\n"+text, syntax.Options{Format: format})
			if want := (fault.Place{Line: strings.Count(text, "\n") + 1, Column: 13}); err == nil || fault.From(err).Place != want {
				t.Errorf("%s as %q: want an error at %v, got %v", notation, format, want, err)
			}
		}
	}

	lines := render(syntax.NTriples, quads)
	if got := mustParse(t, lines+"<e:s> <e:p> 1 .\n"+lines, syntax.Options{}); len(got) != 2*len(quads)+1 || got[0] != got[len(quads)+1] {
		t.Errorf("Turtle amid N-Triples gave %d quads", len(got))
	}

	var xml, turtle strings.Builder
	for i := range 12_000 {
		fmt.Fprintf(&xml, `<C rdf:about="e:s%d"><p rdf:nodeID="n%d"/><q>%d</q></C>`, i, i%10, i)
		fmt.Fprintf(&turtle, `<e:s%d> a :C ; :p _:n%d ; :q "%d" .`, i, i%10, i)
	}
	if !slices.Equal(rdftest.Quads(t, turtle.String()), rdftest.Quads(t, rdfRoot+xml.String()+"</rdf:RDF>")) {
		t.Error("a large RDF/XML document differs from its Turtle")
	}
}

func TestWriteErrorsAreReported(t *testing.T) {
	reader, broken := io.Pipe()
	reader.Close()
	for _, notation := range writable {
		if err := writeAll(broken, notation, rdftest.Quads(t, ":s :p :o .")); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: %v", notation, err)
		}
	}
	if err := writeAll(io.Discard, syntax.RDFXML, nil); err == nil {
		t.Error("there is a writer for RDF/XML")
	}
}

func TestFormatAndValidate(t *testing.T) {
	for _, c := range []struct {
		term  ontology.Term
		text  string
		valid bool
	}{
		{"<e:é>", "<e:é>", true},
		{"_:a.b", "_:a.b", true},
		{ontology.Tagged("\"\\\n\x00\x7f", "EN-gb"), `"\"\\\n\u0000\u007F"@en-GB`, true},
		{ontology.Typed("1", "<e:t>"), `"1"^^<e:t>`, true},
		{ontology.IRI("e:a> } DROP ALL"), `<e:a\u003E\u0020\u007D\u0020DROP\u0020ALL>`, false},
		{ontology.Typed("1", "<e:t t>"), `"1"^^<e:t\u0020t>`, false},
		{"<relative>", "<relative>", false},
		{"_:a.", "_:a.", false},
		{`"a"@EN`, `"a"@EN`, false},
		{`"a"@e n`, `"a"@e\u0020n`, false},
		{"\"\xff\"", "\"\xff\"", false},
		{`"open`, `""pen`, false},
		{"word", "word", false},
		{"", "", false},
	} {
		if text, err := syntax.Format(c.term), syntax.Validate(c.term); text != c.text || (err == nil) != c.valid {
			t.Errorf("%q is written %q, and validates as %v", c.term, text, err)
		}
	}
}
