package syntax_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"go.uber.org/goleak"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func parse(text string, opts syntax.Options) ([]ontology.Quad, error) {
	var batch ontology.Batch
	err := syntax.ReadString(context.Background(), &batch, text, opts)
	return slices.Collect(batch.Quads()), err
}

func mustParse(t testing.TB, text string, opts syntax.Options) []ontology.Quad {
	t.Helper()
	quads, err := parse(text, opts)
	if err != nil {
		t.Fatalf("%v\nin %.2000s", err, text)
	}
	return quads
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func readText(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

func zstdCompressed(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) }

func encoded(e encoding.Encoding) func(string) string {
	return func(text string) string {
		out, _ := e.NewEncoder().String(text)
		return out
	}
}

var sampleFiles = []string{"sample.nt", "sample.nq", "sample.ttl", "sample.trig", "sample.rdf", "sample.jsonld"}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := rdftest.ReadFile(t, "testdata/sample.nt", syntax.Options{})
	if len(want) != 12 || want[1].O != ontology.Tagged("Café 東京 😀", "fr-CA") {
		t.Fatalf("the sample reads as %q", want)
	}
	forms := map[string]func(string) string{
		"as it is":         strings.Clone,
		"BOM":              func(s string) string { return "\uFEFF" + s },
		"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
		"CR":               strings.NewReplacer("\n", "\r").Replace,
		"no final newline": strings.TrimSpace,
		"leading blanks":   func(s string) string { return "\n \n" + s },
		"UTF-16LE":         encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":         encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"gzip":             gzipped,
		"gzip in two":      func(s string) string { return gzipped("\uFEFF"+s[:99]) + gzipped(s[99:]) },
		"zstd":             zstdCompressed,
	}
	dir := filepath.Join(t.TempDir(), "mes données #1")
	for _, sample := range sampleFiles {
		text := readText(t, filepath.Join("testdata", sample))
		for form, save := range forms {
			for _, name := range []string{sample, strings.ToUpper(sample) + ".GZ", "an ontology.owl", "download"} {
				got := rdftest.ReadFile(t, writeFile(t, filepath.Join(dir, name), save(text)), syntax.Options{})
				if diff := rdftest.Diff(want, got); diff != "" {
					t.Errorf("%s, %s, named %s: %s", sample, form, name, diff)
				}
			}
		}
		var batch ontology.Batch
		err := syntax.Read(t.Context(), &batch, iotest.OneByteReader(strings.NewReader(text)), syntax.Options{})
		if diff := rdftest.Diff(want, slices.Collect(batch.Quads())); err != nil || diff != "" {
			t.Errorf("%s, a byte at a time: %v %s", sample, err, diff)
		}
	}
}

const rdfRoot = `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://example.org/">`

func describe(properties string) string {
	return rdfRoot + `<rdf:Description rdf:about="http://example.org/s">` + properties + `</rdf:Description></rdf:RDF>`
}

func TestDocuments(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"empty.ttl", "", ""},
		{"comment.nt", "# nothing", ""},
		{"tight.nq", `_:a<e:p>"x"@EN-gb<e:g>.` + "\n" + `_:ab <e:p> "1" ^^ <e:t>.#c`, `<e:g> { _:a <e:p> "x"@en-GB } _:b <e:p> "1"^^<e:t> .`},
		{"string.nt", `<e:s> <e:p> "x"^^<http://www.w3.org/2001/XMLSchema#string> .`, `<e:s> <e:p> "x" .`},
		{"backslash.nt", "<e:s> <e:p> \"\\\\n\" .\n<e:s> <e:q> \"\\n\" .\n", "<e:s> <e:p> '\\u005Cn' ; <e:q> '''\n''' ."},
		{"starts as N-Triples", "_:a <e:p> <e:o> .\n_:a <e:p> 1, 2 .", `[ <e:p> <e:o>, 1, 2 ] .`},
		{"latin1.rdf", encoded(charmap.ISO8859_1)(`<?xml version="1.0" encoding="ISO-8859-1"?>` + describe("<p>café</p>")), `:s :p "café" .`},
		{"recoded.rdf", `<?xml version="1.0" encoding="UTF-16"?>` + describe("<p>café</p>"), `:s :p "café" .`},
		{"entities.rdf", `<!DOCTYPE rdf:RDF [ <!ENTITY o '&ns;o'> <!-- <!ENTITY ns "no"> --> <!ENTITY ns "http://example.org/"> ]>` +
			describe(`<p rdf:resource="&o;"/><q>&o; &amp;</q>`), `:s :p :o ; :q "http://example.org/o &" .`},
		{"attributes.rdf", describe("<p rdfs:label='a\n\tb&#10;c' xmlns:rdfs='" + ontology.RDFS + "'/>"), `:s :p [ rdfs:label "a  b\nc" ] .`},
		{"literal.rdf", describe(`<p rdf:parseType="Literal"><b z="1" a='"'>x &lt; y</b></p>`),
			`:s :p '<b xmlns="http://example.org/" a="&quot;" z="1">x &lt; y</b>'^^rdf:XMLLiteral .`},
		{"numbers.jsonld", `{"@id": "e:s", "e:p": [9007199254740993, 9007199254740992, -123456789012345678901, 1e21, 1.0, 0.1, 1e999]}`,
			`<e:s> <e:p> 9007199254740993, 9007199254740992, -123456789012345678901, 1.0E21, 1, 1.0E-1, "INF"^^xsd:double .`},
		{"spaced", `[ { "@id" : "e:s" , "e:p" : 1 } ]`, `<e:s> <e:p> 1 .`},
		{"hosts.jsonld", `{"@id": "http://my_host:123456/x", "e:p": {"@id": "http://-/"}}`, `<http://my_host:123456/x> <e:p> <http://-/> .`},
		{"accents.jsonld", `{"@id": "café", "e:p": {"@id": "%C3%A9"}, "e:%41": "5% %41"}`, `:café <e:p> :%C3%A9 ; <e:%41> "5% %41" .`},
	} {
		got := mustParse(t, c.text, syntax.Options{Name: c.name, Base: "http://example.org/"})
		if diff := rdftest.Diff(rdftest.Quads(t, c.want), got); diff != "" {
			t.Errorf("%s: %s", c.name, diff)
		}
	}
}

func TestErrors(t *testing.T) {
	laughs := `<!DOCTYPE r [<!ENTITY a0 "ha">`
	for i := range 12 {
		laughs += fmt.Sprintf(`<!ENTITY a%d "%s">`, i+1, strings.Repeat(fmt.Sprintf("&a%d;", i), 10))
	}
	wide := `<!DOCTYPE r [<!ENTITY a "` + strings.Repeat("a", 60_000) + `">]>`
	const good = "<e:s> <e:p> <e:o> .\n"
	for _, c := range []struct{ name, text, code, place, says string }{
		{"a.nt", good + "<e:s> <e:p> .\n", "syntax_error", "2:13", "expected an object"},
		{"a.nt", good + "<e:s> <e:p>\n<e:o> .\n", "syntax_error", "2:12", "the end of the line"},
		{"a.nt", "<e:é> <e:p> <e:a b> .\n", "syntax_error", "1:17", "%20"},
		{"a.nt", "\r\n\r<s> <e:p> <e:o> .\n", "relative_iri", "3:1", "<s>"},
		{"a.nt", "<e:s> <e:p> \"a\\nb\" .\n<e:s> <e:p> \"a\nb\" .\n", "syntax_error", "2:13", "no closing quote"},
		{"a.nt", "@prefix : <e:> .\n", "syntax_error", "1:1", "Turtle"},
		{"a.nt", "<e:s> <e:p> <e:o> <e:g> .\n", "syntax_error", "1:19", "N-Quads"},
		{"a.ttl", "<e:g> { }", "syntax_error", "1:7", "TriG"},
		{"a.ttl", good + "<e:s> foaf:name 1 .", "unknown_prefix", "2:7", `"foaf:"`},
		{"a.ttl", "<s> <e:p> 1 .", "relative_iri", "1:1", "base"},
		{"a.ttl", "<e:s> <e:p> \"caf\xe9\" .", "syntax_error", "1:17", "UTF-8"},
		{"a.ttl", "<< <e:s> <e:p> 1 >> <e:p> 2 .", "syntax_error", "1:1", "RDF-star"},
		{"-", good + "<e:s> <e:p> 1 .\n<e:s> ; .", "syntax_error", "3:7", "a predicate"},
		{"a.ttl", "<e:s> <e:p> " + strings.Repeat("[<e:p>", syntax.MaxDepth+1), "too_deep", "1:6013", "1000"},
		{"a.trig", "{ <e:s> <e:p> " + strings.Repeat("(", 100_000), "too_deep", "1:1015", "1000"},
		{"a.rdf", rdfRoot + strings.Repeat("<a>", 100_000), "too_deep", "1:3091", "1000"},
		{"a.jsonld", strings.Repeat(`{"e:p":`, 2000) + "1" + strings.Repeat("}", 2000), "too_deep", "", "1000"},
		{"a.rdf", rdfRoot + "\n  <a></b>", "syntax_error", "2:6", "expected </a>"},
		{"a.rdf", describe("\n<dc:title/>"), "unknown_prefix", "2:1", `"dc:"`},
		{"a.rdf", describe("\n<p rdf:resource='e:a b'/>"), "syntax_error", "2:1", "an IRI cannot hold"},
		{"a.rdf", `<!DOCTYPE r [<!ENTITY x SYSTEM "testdata/sample.nt">]>` + describe("\n<p>&x;</p>"), "syntax_error", "2:7", "external"},
		{"a.rdf", laughs + "]>" + describe("<p>&a12;</p>"), "entity_too_large", "1:1", "a5"},
		{"a.rdf", wide + describe("<p>\n"+strings.Repeat("&a;", 100_000)+"</p>"), "term_too_long", "2:3355", "entities"},
		{"a.xml", `<?xml version="1.0"?><project/>`, "syntax_error", "1:22", "not RDF/XML"},
		{"a.jsonld", "{\"@id\": \"e:s\",\n \"e:p\": }", "syntax_error", "2:9", "malformed JSON"},
		{"a.jsonld", "{\"@id\": \"e:s\"}\n{}", "syntax_error", "2:1", "more follows"},
		{"a.jsonld", `{"@id": 1}`, "invalid_jsonld", "", "@id"},
		{"a.jsonld", `{"@id": "s", "e:p": 1}`, "relative_iri", "", "base"},
		{"a.jsonld", `{"@context": "https://example.org/context", "name": 1}`, "remote_context", "", "fetches nothing"},
		{"a.json", `{"name": "x"}`, "not_rdf", "", "plain JSON"},
		{"a.owl", `<?xml version="1.0"?><Ontology xmlns="` + ontology.OWL + `" ontologyIRI="e:o"/>`, "not_rdf", "", "OWL/XML"},
		{"a.owl", "# saved\nPrefix(:=<e:>)\nOntology()", "not_rdf", "", "functional syntax"},
		{"a.owl", "Prefix: : <e:>\nOntology: <e:o>", "not_rdf", "", "Manchester"},
		{"a.ttl", "\n<!DOCTYPE html>\n<html lang=en><body>404<br>", "not_rdf", "", "HTML page"},
		{"a.nt", "<html>\r\n<head><title>502</title>", "not_rdf", "", "HTML page"},
		{"a.rdf", `<html xmlns="http://www.w3.org/1999/xhtml"><body/></html>`, "not_rdf", "", "HTML page"},
		{"a.ttl", "version https://git-lfs.github.com/spec/v1\n", "not_rdf", "", "git lfs pull"},
		{"a.nt.gz", gzipped(strings.Repeat(good, 9999))[:200], "damaged_input", "", "cut short"},
		{"a.nt.gz", strings.TrimSuffix(gzipped(good), "\x00"), "damaged_input", "", "cut short"},
		{"a.nt.gz", "\x1f\x8b", "damaged_input", "", "cut short"},
		{"a.ttl.zst", zstdCompressed(strings.Repeat(good, 9999))[:30], "damaged_input", "", "cut short"},
	} {
		quads, err := parse(c.text, syntax.Options{Name: c.name})
		if err == nil || len(quads) > 0 {
			t.Errorf("%.80q gave %d quads and the error %v", c.text, len(quads), err)
			continue
		}
		got, place := fault.From(err), strings.TrimSuffix(c.name+":"+c.place, ":")
		if got.Class != fault.Input || got.Code != c.code || got.Place.String() != place || !strings.Contains(got.Message+got.Fix, c.says) {
			t.Errorf("%.80q: want %s at %s saying %q, got %s: %v", c.text, c.code, place, c.says, got.Code, err)
		}
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, min(len(p), 1<<16))), nil
}

func TestEndlessTermIsRefused(t *testing.T) {
	for notation, code := range map[syntax.Notation]string{syntax.NTriples: "line_too_long", syntax.Turtle: "term_too_long"} {
		input := io.MultiReader(strings.NewReader("\n<e:s> <e:p> <e:"), endless('a'))
		err := syntax.Read(t.Context(), new(ontology.Batch), input, syntax.Options{Format: notation})
		if err == nil || fault.From(err).Code != code || fault.From(err).Place.Line != 2 {
			t.Errorf("%s: %v", notation, err)
		}
	}
}

func TestProgressAndCancellation(t *testing.T) {
	text := gzipped(readText(t, "testdata/sample.ttl"))
	var last [2]int64
	rdftest.ReadFile(t, writeFile(t, filepath.Join(t.TempDir(), "a.ttl.gz"), text), syntax.Options{
		Progress: func(read, total int64) { last = [2]int64{read, total} },
	})
	if size := int64(len(text)); last != [2]int64{size, size} {
		t.Errorf("the last report was %v, of %d bytes", last, size)
	}
	for _, notation := range []syntax.Notation{syntax.NQuads, syntax.Turtle, syntax.RDFXML, syntax.JSONLD} {
		ctx, cancel := context.WithCancel(t.Context())
		err := syntax.Read(ctx, new(ontology.Batch), endless('\n'), syntax.Options{Format: notation, Progress: func(read, _ int64) {
			if read > 1<<20 {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", notation, err)
		}
	}
}

func TestOptions(t *testing.T) {
	var batch ontology.Batch
	opts := syntax.Options{Format: "application/trig; charset=utf-8", Base: "http://e/a/b", Graph: "<e:into>"}
	if err := syntax.ReadString(t.Context(), &batch, "PREFIX x: <../x#> <s> x:p 1 . <e:g> { <s> x:p 2 } <e:empty> {}", opts); err != nil {
		t.Fatal(err)
	}
	want := rdftest.Quads(t, "<e:into> { <http://e/a/s> <http://e/x#p> 1 } <e:g> { <http://e/a/s> <http://e/x#p> 2 }")
	if diff := cmp.Diff(want, slices.Collect(batch.Quads())) + cmp.Diff(ontology.Prefixes{"x": "http://e/x#"}, batch.Prefixes); diff != "" {
		t.Error(diff)
	}
	if last := batch.Runs[len(batch.Runs)-1]; batch.Terms.Term(last.Graph) != "<e:empty>" {
		t.Error("the empty graph was lost")
	}
	for _, bad := range []syntax.Options{{Format: "csv"}, {Base: "relative"}, {Graph: "<a b>"}, {Graph: `"g"`}} {
		if _, err := parse("", bad); err == nil {
			t.Errorf("%+v was accepted", bad)
		}
	}
	for _, path := range []string{"testdata/absent.ttl", "testdata"} {
		if err := syntax.ReadFile(t.Context(), &batch, path, syntax.Options{}); err == nil || fault.From(err).Code != "unreadable_file" {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestContextsComeOnlyFromTheFolder(t *testing.T) {
	dir := t.TempDir()
	const context = `{"@context": {"p": "http://example.org/p"}}`
	writeFile(t, filepath.Join(dir, "outside.jsonld"), context)
	writeFile(t, filepath.Join(dir, "data", "my context.jsonld"), context)
	writeFile(t, filepath.Join(dir, "data", "loop.jsonld"), `{"@context": "loop.jsonld"}`)
	for address, allowed := range map[string]bool{"my%20context.jsonld": true, "../outside.jsonld": false, "%2E%2E/outside.jsonld": false, "loop.jsonld": false} {
		var batch ontology.Batch
		path := writeFile(t, filepath.Join(dir, "data", "a.jsonld"), `{"@context": "`+address+`", "p": 1}`)
		if err := syntax.ReadFile(t.Context(), &batch, path, syntax.Options{}); (err == nil && batch.Len() == 1) != allowed {
			t.Errorf("%s: %d quads, %v", address, batch.Len(), err)
		}
	}
}
