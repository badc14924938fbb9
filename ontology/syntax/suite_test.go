package syntax_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/piprate/json-gold/ld"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
)

// checkSuiteFile reads a file that must be refused, or accepted, or give the quads of another.
func checkSuiteFile(t *testing.T, path string, opts syntax.Options, negative bool, expected string) error {
	t.Helper()
	var batch ontology.Batch
	err := syntax.ReadFile(t.Context(), &batch, path, opts)
	switch {
	case negative && err == nil:
		return errors.New("accepted")
	case negative && fault.From(err).Class == fault.Input:
		return nil
	case err != nil || expected == "":
		return err
	}
	want := rdftest.ReadFile(t, expected, syntax.Options{})
	if diff := rdftest.Diff(want, slices.Collect(batch.Quads())); diff != "" {
		return errors.New(diff)
	}
	return nil
}

func TestW3CSyntaxSuites(t *testing.T) {
	ran := 0
	for folder, notation := range map[string]syntax.Notation{
		"rdf-n-triples": syntax.NTriples, "rdf-n-quads": syntax.NQuads,
		"rdf-turtle": syntax.Turtle, "rdf-trig": syntax.TriG, "rdf-xml": syntax.RDFXML,
	} {
		dir := rdftest.Suite(t, "w3c/rdf/rdf11", folder)
		for _, entry := range rdftest.Entries(t, filepath.Join(dir, "manifest.ttl")) {
			ran++
			path, expected := entry.Get(rdftest.MF+"action").Path(), entry.Get(rdftest.MF+"result").Path()
			_, relative, _ := strings.Cut(filepath.ToSlash(path), folder+"/")
			opts := syntax.Options{Format: notation, Base: "https://w3c.github.io/rdf-tests/rdf/rdf11/" + folder + "/" + relative}
			negative := strings.Contains(entry.Type(), "Negative")
			if err := checkSuiteFile(t, path, opts, negative, expected); err != nil {
				t.Errorf("%s %s: %v", folder, entry.Name(), err)
			}
			if negative {
				continue
			}
			opts.Format, opts.Name = "", "no extension"
			if err := checkSuiteFile(t, path, opts, false, expected); err != nil {
				t.Errorf("%s %s, detected: %v", folder, entry.Name(), err)
			}
		}
	}
	if ran != 992 {
		t.Errorf("ran %d tests, want 992", ran)
	}
}

func TestJSONLDSuite(t *testing.T) {
	dir := rdftest.Suite(t, "jsonld")
	data, err := os.ReadFile(filepath.Join(dir, "toRdf-manifest.jsonld"))
	if err != nil {
		t.Fatal(err)
	}
	var manifest struct {
		BaseIRI  string
		Sequence []struct {
			ID            string   `json:"@id"`
			Types         []string `json:"@type"`
			Input, Expect string
			Option        struct {
				Base, SpecVersion, ProcessingMode, RDFDirection, ExpandContext string
				ProduceGeneralizedRDF                                          bool
			}
		}
	}
	if err := json.Unmarshal(data, &manifest); err != nil {
		t.Fatal(err)
	}
	passed, optional := 0, 0
	for _, test := range manifest.Sequence {
		option := test.Option
		if option.SpecVersion == "json-ld-1.0" || option.ProcessingMode == "json-ld-1.0" ||
			option.RDFDirection != "" || option.ExpandContext != "" || option.ProduceGeneralizedRDF {
			optional++ // about JSON-LD 1.0, or an option of the JSON-LD API that a file cannot ask for
			continue
		}
		opts := syntax.Options{Format: syntax.JSONLD, Base: manifest.BaseIRI + test.Input}
		if option.Base != "" {
			opts.Base = option.Base
		}
		expected := ""
		if test.Expect != "" {
			expected = filepath.Join(dir, test.Expect)
		}
		err := checkSuiteFile(t, filepath.Join(dir, test.Input), opts, slices.Contains(test.Types, "jld:NegativeEvaluationTest"), expected)
		switch reason, known := jsonLDFailures[test.ID]; {
		case err != nil && !known:
			t.Errorf("%s: %v", test.ID, err)
		case err == nil && known:
			t.Errorf("%s passes, but is listed as failing: %s", test.ID, reason)
		case err == nil:
			passed++
		case libraryPasses(t, filepath.Join(dir, test.Input), opts.Base, expected):
			t.Errorf("%s fails, though json-gold by itself passes it: %v", test.ID, err)
		}
	}
	t.Logf("%d tests: %d pass, %d fail, %d do not apply", len(manifest.Sequence), passed, len(jsonLDFailures), optional)
	if passed < 400 {
		t.Errorf("only %d tests passed", passed)
	}
}

type noLoader struct{}

func (noLoader) LoadDocument(string) (*ld.RemoteDocument, error) { return nil, os.ErrNotExist }

// libraryPasses runs a test through json-gold's own conversion. Without an expected file, that must fail.
func libraryPasses(t *testing.T, path, base, expected string) bool {
	tree, err := ld.DocumentFromReader(strings.NewReader(readText(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	options := ld.NewJsonLdOptions(base)
	options.Format, options.DocumentLoader = "application/n-quads", noLoader{}
	result, err := ld.NewJsonLdProcessor().ToRDF(tree, options)
	if err != nil || expected == "" {
		return err != nil && expected == ""
	}
	got, err := parse(result.(string), syntax.Options{})
	return err == nil && rdftest.Isomorphic(rdftest.ReadFile(t, expected, syntax.Options{}), got)
}

// jsonLDFailures gives the reason for each test that fails. All arise inside
// json-gold's expansion, or are passed on by it.
var jsonLDFailures = func() map[string]string {
	failures := map[string]string{}
	for reason, tests := range map[string]string{
		"json-gold resolves against unusual bases differently from RFC 3986": "0122 0123 0124 0125 0128 0130 0131 0132 li11",
		"json-gold resolves a context's address against @base":               "c031",
		"json-gold accepts this invalid document":                            "c033 e123 ec02 er52 er54 er56 pr28",
		"json-gold ignores a scoped context under @nest":                     "c037 c038",
		"json-gold refuses a @reverse term that looks like a keyword":        "pr38 pr39",
		"json-gold drops a @graph container here":                            "pr43",
		"an IRI with two # is kept, as in the other syntaxes":                "e111 e112",
	} {
		for test := range strings.FieldsSeq(tests) {
			failures["#t"+test] = reason
		}
	}
	return failures
}()
