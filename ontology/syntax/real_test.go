package syntax_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
	"github.com/gyre-rdf/gyre/reasoner"
)

// throughStore loads a document into a new store and exports it.
func throughStore(t *testing.T, text string, scope reasoner.Scope) (quads []ontology.Quad) {
	t.Helper()
	graph, err := reasoner.OpenMemory(reasoner.Options{})
	if err != nil {
		t.Fatal(err)
	}
	_, err = graph.Load(t.Context(), reasoner.Load{Batch: rdftest.Batch(t, text)})
	if err := errors.Join(err, graph.Export(t.Context(), scope, func(q ontology.Quad) error {
		quads = append(quads, q)
		return nil
	}), graph.Close()); err != nil {
		t.Fatal(err)
	}
	return quads
}

func TestRealOntologies(t *testing.T) {
	dir := rdftest.Suite(t, "real")
	rows := strings.Split(strings.TrimSpace(readText(t, filepath.Join(dir, "SOURCES.tsv"))), "\n")
	for _, row := range rows[1:] {
		fields := strings.Split(row, "\t")
		name, want := fields[0], fields[len(fields)-1]
		quads := rdftest.Distinct(rdftest.ReadFile(t, filepath.Join(dir, name), syntax.Options{}))
		if fmt.Sprint(len(quads)) != want {
			t.Errorf("%s has %d triples, want %s", name, len(quads), want)
		}
		if err := roundTrip(quads); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		asserted := throughStore(t, render(syntax.TriG, quads), reasoner.ScopeAsserted)
		if diff := rdftest.Diff(quads, asserted); diff != "" {
			t.Errorf("%s changed in a store: %s", name, diff)
		}
		closure := throughStore(t, render(syntax.NQuads, asserted), reasoner.ScopeClosure)
		if hasSchema := name != "brick-soda-hall.ttl"; len(closure) > len(quads) != hasSchema {
			t.Errorf("the closure of %s has %d triples", name, len(closure))
		}
		if diff := rdftest.Diff(closure, throughStore(t, render(syntax.Turtle, closure), reasoner.ScopeClosure)); diff != "" {
			t.Errorf("the closure of %s changed on reloading: %s", name, diff)
		}
	}
	turtle := rdftest.ReadFile(t, filepath.Join(dir, "schemaorg-30.ttl"), syntax.Options{})
	if diff := rdftest.Diff(turtle, rdftest.ReadFile(t, filepath.Join(dir, "schemaorg-30.jsonld"), syntax.Options{})); diff != "" {
		t.Errorf("schema.org differs between Turtle and JSON-LD: %s", diff)
	}
}

// edgeResults has each edge input's graph, in Turtle where ":" is http://e/, or the place of its error.
var edgeResults = map[string]string{
	"base-file-name.ttl":           `<http://e/dir/a> :p :o .`,
	"big-int.jsonld":               `:s :p 9007199254740993, 1.0E21, 1, 1.0E-1 .`,
	"bnode-label-clash.ttl":        `_:a :p :x . _:b :p :y . _:c :p :z . _:d :p _:e . _:e :q :w .`,
	"bool-then-semicolon.ttl":      `:s :p "true"^^xsd:boolean . :s :q "false"^^xsd:boolean .`,
	"cdata.rdf":                    `:s :p "a <b> c" .`,
	"collection-typed.rdf":         `:A a owl:Class ; owl:unionOf ( :B :C ) . :B a owl:Class . :C a owl:Class .`,
	"comment-in-text.rdf":          `:s :p "ab" .`,
	"cr-only.nt":                   `:s :p "a", "b" .`,
	"cr-only.ttl":                  `:s :p :o .`,
	"crlf.nt":                      `:s :p "a", "b" .`,
	"crlf.ttl":                     `:s :p "a" ; :q :o . :t :p "x\r\ny" .`,
	"entities.rdf":                 `:s :p "v" .`,
	"escapes.nt":                   `:s :p 'a\u005Cn \u005Cu0041 " 😀' .`,
	"hash-line-in-long-string.ttl": `:s :p "intro\n# Heading\nend" .`,
	"invalid-utf8.nt":              `1:31`,
	"lang-on-root.rdf":             `:s :p "a"@en ; :q "b" .`,
	"lang-subtags.nt":              `:s :p "a"@zh-Hant-TW, "a"@de-1996 .`,
	"lang-subtags.ttl":             `:s :p "a"@zh-Hant-TW . :s :p "b"@be-x-old .`,
	"list-of-restrictions.ttl":     `:s :p _:x, :k . _:x :i ( _:b _:c ) ; :z :y . _:b :a :b . _:c :a :c .`,
	"long-line.nt":                 `:s :p "` + strings.Repeat("x", 200_000) + `" .`,
	"long-string-empty-pair.ttl":   `:s :p 'a "" b "" c' .`,
	"long-string-quotes.ttl":       `:s :p 'say "a" and "b" then\n"c" end' .`,
	"nested-description-about.rdf": `:A :p :B . :B :q "v" .`,
	"nested-lists.ttl":             `:s :p ( _:x rdf:nil _:y ) . _:x rdf:first :a ; rdf:rest ( :b ) . _:y :q [ rdf:first :c ; rdf:rest rdf:nil ] .`,
	"nested-typed-about.rdf":       `:A a owl:Class ; :sub :B . :B a owl:Class .`,
	"nested-typed-node.rdf":        `:A a owl:Class ; :sub [ a owl:Restriction ; owl:onProperty :p ] .`,
	"no-dot.ttl":                   `2:9`,
	"no-final-newline.nt":          `:s :p "a" . `,
	"no-final-newline.ttl":         `:s :p :o . `,
	"number-crlf.ttl":              `:s :p [ :q "1"^^xsd:integer ] .`,
	"number-list.ttl":              `:s :p ( "1"^^xsd:integer "2"^^xsd:integer "3"^^xsd:integer ) .`,
	"number-then-bracket.ttl":      `:s :p [ :q "1"^^xsd:integer ] .`,
	"number-then-newline.ttl":      `:s :p "1"^^xsd:integer ; :q "2.5"^^xsd:decimal .`,
	"number-then-tab.ttl":          `:s :p "1"^^xsd:integer .`,
	"prefix-named-true.ttl":        `:s :p :o .`,
	"replacement-char.nt":          `:s :p "a\uFFFDb" .`,
	"truncated-bracket.ttl":        `2:15`,
	"truncated-escape.nt":          `1:29`,
	"truncated-iri.nt":             `2:1`,
	"truncated-string.ttl":         `2:7`,
	"truncated.nt":                 `2:27`,
	"truncated.rdf":                `2:199`,
	"truncated.ttl":                `2:15`,
	"two-on-a-line.nt":             `1:33`,
	"urn-about.rdf":                `<urn:x:1> :p <mailto:a@e> .`,
}

func TestSyntaxEdges(t *testing.T) {
	dir := rdftest.Suite(t, "syntax-edges")
	files, err := os.ReadDir(dir)
	if err != nil || len(files) != len(edgeResults) {
		t.Fatalf("%d inputs for %d results: %v", len(files), len(edgeResults), err)
	}
	for name, want := range edgeResults {
		got, err := parse(readText(t, filepath.Join(dir, name)), syntax.Options{Name: name})
		if err != nil {
			if fault.From(err).Place.String() != name+":"+want {
				t.Errorf("want %.80s, got %v", want, err)
			}
		} else if diff := rdftest.Diff(rdftest.Quads(t, "PREFIX : <http://e/> "+want), got); diff != "" {
			t.Errorf("%s: %.500s", name, diff)
		}
	}
}
