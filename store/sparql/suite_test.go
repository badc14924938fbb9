package sparql_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/ontology/syntax/iri"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
	"github.com/gyre-rdf/gyre/ontology/xsd"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
	"github.com/gyre-rdf/gyre/store/sparql/results"
)

// listed reads a file of test names, each with the reason why it is there.
func listed(name string) map[string]string {
	reasons := map[string]string{}
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join("testdata", name))))) {
		if test, reason, _ := strings.Cut(strings.TrimSpace(line), "\t"); test != "" && test[0] != '#' {
			reasons[test] = reason
		}
	}
	return reasons
}

// TestW3C runs the SPARQL 1.0 and 1.1 suites, but for the protocols, which belong to the server.
func TestW3C(t *testing.T) {
	known, counts := listed("known-failures.tsv"), map[string]int{}
	for _, manifest := range must(filepath.Glob(rdftest.Suite(t, "w3c/sparql") + "/*/*/manifest.ttl")) {
		folder := filepath.Dir(manifest)
		for _, entry := range rdftest.Entries(t, manifest) {
			name, kind := filepath.Base(filepath.Dir(folder))+"/"+filepath.Base(folder)+"/"+entry.Name(), entry.Type()
			if strings.Contains(kind, "Protocol") || kind == "ServiceDescriptionTest" || kind == "" {
				continue
			}
			reason, expected := known[name]
			delete(known, name)
			counts[kind]++
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				switch err := runEntry(t, entry, name); {
				case err != nil && !expected:
					t.Error(err)
				case err == nil && expected:
					t.Errorf("it passes, but is listed as failing: %s", reason)
				}
			})
		}
	}
	if t.Log(counts); len(known) > 0 || counts["QueryEvaluationTest"] == 0 {
		t.Errorf("the suite lacks tests; of those listed as failing: %v", known)
	}
}

func runEntry(t *testing.T, entry rdftest.Node, name string) error {
	action, result, kind := entry.Get(rdftest.MF+"action"), entry.Get(rdftest.MF+"result"), entry.Type()
	switch {
	case kind == "UpdateEvaluationTest":
		return runUpdateEntry(t, action, result)
	case !strings.Contains(kind, "Syntax"):
		return runQueryEntry(t, entry, name)
	}
	text, options := string(must(os.ReadFile(action.Path()))), sparql.ParseOptions{Base: action.Term.Value()}
	_, err := sparql.ParseQuery(text, options)
	if filepath.Ext(action.Path()) == ".ru" {
		_, err = sparql.ParseUpdate(text, options)
	}
	switch {
	case strings.HasPrefix(kind, "Positive"):
		return err
	case err == nil:
		return fmt.Errorf("accepted:\n%s", text)
	}
	return nil
}

func readInto(t *testing.T, batch *ontology.Batch, file rdftest.Node, graph ontology.Term) {
	must(0, syntax.ReadFile(t.Context(), batch, file.Path(), syntax.Options{Graph: graph}))
	if graph != "" {
		batch.Runs = append(batch.Runs, ontology.Run{Graph: batch.Terms.Intern(graph)})
	}
}

func runQueryEntry(t *testing.T, entry rdftest.Node, name string) error {
	action, path := entry.Get(rdftest.MF+"action"), entry.Get(rdftest.MF+"result").Path()
	file := action.Get(rdftest.QT + "query")
	text := string(must(os.ReadFile(file.Path())))
	parsed, err := sparql.ParseQuery(text, sparql.ParseOptions{Base: file.Term.Value()})
	if err != nil {
		return err
	}
	batch, named := new(ontology.Batch), slices.Concat(parsed.Graphs().From, parsed.Graphs().FromNamed)
	for _, data := range action.All(rdftest.QT + "data") {
		readInto(t, batch, data, "")
	}
	for _, data := range action.All(rdftest.QT + "graphData") {
		named = append(named, data.Term)
	}
	slices.Sort(named)
	for _, graph := range slices.Compact(named) {
		readInto(t, batch, rdftest.Node{Term: graph}, graph)
	}
	got, entailed := new(sparql.Answer), action.Get(rdftest.SD+"entailmentRegime").Term != ""
	if _, err := open(t, batch).Query(t.Context(), reasoner.Query{Text: text, Base: file.Term.Value(), Asserted: !entailed}, got); err != nil {
		return err
	}
	if formatOf(path) == results.CSV {
		label := regexp.MustCompile(`_:\w+`)
		want := label.ReplaceAllString(strings.ReplaceAll(strings.ReplaceAll(string(must(os.ReadFile(path))), "\r", ""), "\n", "\r\n"), "_:")
		if written := label.ReplaceAllString(string(encode(got, results.CSV)), "_:"); written != want {
			return fmt.Errorf("want\n%sgot\n%s", want, written)
		}
		return nil
	}
	if decode := decoders[formatOf(path)]; decode != nil {
		got = decode(encode(got, formatOf(path)))
	}
	want := readAnswer(t, path)
	if entry.Get(rdftest.MF+"resultCardinality").Name() == "LaxCardinality" {
		dropRepeats(want)
		dropRepeats(got)
	}
	ordered := regexp.MustCompile(`(?i)ORDER\s+BY[^}]*$`).MatchString(text) && got.Form == sparql.FormSelect
	difference := differ(want, got, ordered)
	if _, lenient := listed("other-spellings.tsv")[name]; lenient {
		if difference == "" {
			return errors.New("its numbers are spelled as expected, but it is listed in other-spellings.tsv")
		}
		difference = differ(byValue(want), byValue(got), ordered)
	}
	if difference != "" {
		return errors.New(difference)
	}
	return nil
}

func dropRepeats(a *sparql.Answer) {
	slices.SortFunc(a.Rows, slices.Compare)
	a.Rows = slices.CompactFunc(a.Rows, slices.Equal)
}

// byValue gives each number its canonical spelling in its own datatype.
func byValue(a *sparql.Answer) *sparql.Answer {
	for _, row := range a.Rows {
		for i, term := range row {
			if v := xsd.Of(term); v.Kind.IsNumeric() {
				row[i] = ontology.Typed(v.Term().Value(), term.Datatype())
			}
		}
	}
	return a
}

func readDataset(t *testing.T, n rdftest.Node) *ontology.Batch {
	batch := new(ontology.Batch)
	for _, data := range n.All(rdftest.UT + "data") {
		readInto(t, batch, data, "")
	}
	for _, data := range n.All(rdftest.UT + "graphData") {
		readInto(t, batch, data.Get(rdftest.UT+"graph"), ontology.IRI(data.Get(ontology.RDFSLabel.Value()).Term.Value()))
	}
	return batch
}

func runUpdateEntry(t *testing.T, action, result rdftest.Node) error {
	g, file := open(t, readDataset(t, action)), action.Get(rdftest.UT+"request").Path()
	update := reasoner.Update{Text: string(must(os.ReadFile(file))), Base: must(iri.FromPath(file)), Asserted: true}
	if _, err := g.Update(t.Context(), update); err != nil {
		return err
	}
	var answer sparql.Answer
	must(g.Query(t.Context(), reasoner.Query{Text: `SELECT ?s ?p ?o ?g { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }`, Asserted: true}, &answer))
	var got []ontology.Quad
	for _, row := range answer.Rows {
		got = append(got, ontology.Quad{S: row[0], P: row[1], O: row[2], G: row[3]})
	}
	if difference := rdftest.Diff(slices.Collect(readDataset(t, result).Quads()), got); difference != "" {
		return errors.New(difference)
	}
	return nil
}
