package reasoner

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
)

// readTable returns the rows of a tab-separated file, less its header.
func readTable(t *testing.T, path string) [][]string {
	t.Helper()
	reader := csv.NewReader(strings.NewReader(string(must(os.ReadFile(path))(t))))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = '\t', true, -1
	return must(reader.ReadAll())(t)[1:]
}

func loadFile(t *testing.T, path string) (*Local, Commit) {
	t.Helper()
	var batch ontology.Batch
	if err := syntax.ReadFile(t.Context(), &batch, path, syntax.Options{}); err != nil {
		t.Fatal(err)
	}
	g := closeLater(t, must(OpenMemory(Options{}))(t))
	return g, must(g.Load(t.Context(), Load{Batch: &batch}))(t)
}

// TestCases runs inputs that other reasoners have got wrong. They are model-written.
func TestCases(t *testing.T) {
	for _, row := range readTable(t, "testdata/cases/index.tsv") {
		t.Run(row[0], func(t *testing.T) {
			dir := filepath.Join("testdata/cases", row[0])
			g, commit := loadFile(t, filepath.Join(dir, "input.ttl"))
			if !ask(t, g, string(must(os.ReadFile(filepath.Join(dir, "expect.rq")))(t))) {
				t.Errorf("expect.rq is false: %s", row[1])
			}
			if consistent := commit.Violations == 0; consistent != (row[2] == "yes") {
				t.Errorf("%d violations, but consistent is %q", commit.Violations, row[2])
			}
			verify(t, g)
		})
	}
}

func TestOWL2RLSuite(t *testing.T) {
	suite := rdftest.Suite(t, "owl2rl")
	beyond := map[string]bool{}
	for _, row := range readTable(t, "testdata/owl2rl-beyond-the-rules.tsv") {
		beyond[row[0]+"/"+row[1]] = true
	}
	for _, row := range readTable(t, filepath.Join(suite, "index.tsv")) {
		name := row[0] + "/" + row[1]
		t.Run(name, func(t *testing.T) {
			switch passed := passes(t, filepath.Join(suite, row[0]), row[1]); {
			case passed && beyond[name]:
				t.Error("it passes: take it off the list of checks beyond the rules")
			case !passed && !beyond[name]:
				t.Error("it fails")
			case !passed && row[5] == "pass":
				t.Error("it is listed as beyond the rules, but they decide it")
			}
		})
	}
}

func passes(t *testing.T, dir, kind string) bool {
	g, commit := loadFile(t, filepath.Join(dir, "premise.nt"))
	switch kind {
	case "consistent":
		return commit.Violations == 0
	case "inconsistent":
		violations := must(g.Check(t.Context(), 0))(t)
		return commit.Violations > 0 && len(violations) == commit.Violations
	case "entails":
		return entails(t, g, filepath.Join(dir, "conclusion.nt"))
	}
	return !entails(t, g, filepath.Join(dir, "nonconclusion.nt"))
}

// entails asks for a graph as a pattern, in which its blank nodes are variables.
func entails(t *testing.T, g *Local, path string) bool {
	var pattern strings.Builder
	for _, q := range rdftest.ReadFile(t, path, syntax.Options{}) {
		pattern.WriteString(syntax.Format(q.S) + " " + syntax.Format(q.P) + " " + syntax.Format(q.O) + " .\n")
	}
	return ask(t, g, "ASK {"+pattern.String()+"}")
}
