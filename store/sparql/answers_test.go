package sparql_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/ontology/syntax/rdftest"
	"github.com/gyre-rdf/gyre/store/sparql"
	"github.com/gyre-rdf/gyre/store/sparql/results"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func termOf(kind, value, lang, datatype string) ontology.Term {
	switch {
	case kind == "uri":
		return ontology.IRI(value)
	case kind == "bnode":
		return ontology.Blank(value)
	case lang != "":
		return ontology.Tagged(value, lang)
	case datatype != "":
		return ontology.Typed(value, ontology.IRI(datatype))
	}
	return ontology.String(value)
}

func askAnswer(truth bool) *sparql.Answer {
	if truth {
		return &sparql.Answer{Form: sparql.FormAsk, Rows: [][]ontology.Term{nil}}
	}
	return &sparql.Answer{Form: sparql.FormAsk}
}

func addRow(a *sparql.Answer, bindings map[string]ontology.Term) {
	row := make([]ontology.Term, len(a.Vars))
	for i, name := range a.Vars {
		row[i] = bindings[name]
	}
	a.Rows = append(a.Rows, row)
}

func decodeXML(data []byte) *sparql.Answer {
	var doc struct {
		Vars []struct {
			Name string `xml:"name,attr"`
		} `xml:"head>variable"`
		Boolean *bool `xml:"boolean"`
		Results []struct {
			Bindings []struct {
				Name string `xml:"name,attr"`
				Term struct {
					XMLName  xml.Name
					Lang     string `xml:"lang,attr"`
					Datatype string `xml:"datatype,attr"`
					Value    string `xml:",chardata"`
				} `xml:",any"`
			} `xml:"binding"`
		} `xml:"results>result"`
	}
	if must(0, xml.Unmarshal(data, &doc)); doc.Boolean != nil {
		return askAnswer(*doc.Boolean)
	}
	a := &sparql.Answer{Form: sparql.FormSelect}
	for _, v := range doc.Vars {
		a.Vars = append(a.Vars, v.Name)
	}
	for _, result := range doc.Results {
		row := map[string]ontology.Term{}
		for _, b := range result.Bindings {
			row[b.Name] = termOf(b.Term.XMLName.Local, b.Term.Value, b.Term.Lang, b.Term.Datatype)
		}
		addRow(a, row)
	}
	return a
}

func decodeJSON(data []byte) *sparql.Answer {
	var doc struct {
		Head    struct{ Vars []string }
		Boolean *bool
		Results struct {
			Bindings []map[string]map[string]string
		}
	}
	if must(0, json.Unmarshal(data, &doc)); doc.Boolean != nil {
		return askAnswer(*doc.Boolean)
	}
	a := &sparql.Answer{Form: sparql.FormSelect, Vars: doc.Head.Vars}
	for _, result := range doc.Results.Bindings {
		row := map[string]ontology.Term{}
		for name, t := range result {
			row[name] = termOf(t["type"], t["value"], t["xml:lang"], t["datatype"])
		}
		addRow(a, row)
	}
	return a
}

func decodeTSV(data []byte) *sparql.Answer {
	lines := strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
	a := &sparql.Answer{Form: sparql.FormSelect, Vars: strings.Fields(strings.ReplaceAll(lines[0], "?", ""))}
	for _, line := range lines[1:] {
		row := map[string]ontology.Term{}
		for i, cell := range strings.Split(line, "\t") {
			if cell != "" {
				row[a.Vars[i]] = must(sparql.ParseTerm(cell, sparql.ParseOptions{}))
			}
		}
		addRow(a, row)
	}
	return a
}

// decodeRDF reads a graph, or a result set written in RDF.
func decodeRDF(quads []ontology.Quad) *sparql.Answer {
	sets := rdftest.Instances(quads, rdftest.RS+"ResultSet")
	if len(sets) == 0 {
		a := &sparql.Answer{Form: sparql.FormGraph}
		for _, q := range rdftest.Distinct(quads) {
			a.Rows = append(a.Rows, []ontology.Term{q.S, q.P, q.O})
		}
		return a
	}
	if truth := sets[0].Get(rdftest.RS + "boolean").Term; truth != "" {
		return askAnswer(truth.Value() == "true")
	}
	a := &sparql.Answer{Form: sparql.FormSelect}
	for _, v := range sets[0].All(rdftest.RS + "resultVariable") {
		a.Vars = append(a.Vars, v.Term.Value())
	}
	index := func(n rdftest.Node) int { i, _ := strconv.Atoi(n.Get(rdftest.RS + "index").Term.Value()); return i }
	solutions := sets[0].All(rdftest.RS + "solution")
	slices.SortStableFunc(solutions, func(a, b rdftest.Node) int { return index(a) - index(b) })
	for _, solution := range solutions {
		row := map[string]ontology.Term{}
		for _, b := range solution.All(rdftest.RS + "binding") {
			row[b.Get(rdftest.RS+"variable").Term.Value()] = b.Get(rdftest.RS + "value").Term
		}
		addRow(a, row)
	}
	return a
}

var decoders = map[results.Format]func([]byte) *sparql.Answer{results.XML: decodeXML, results.JSON: decodeJSON, results.TSV: decodeTSV}

// formatOf returns the result format of a file, or "" for RDF.
func formatOf(path string) results.Format {
	return map[string]results.Format{".srx": results.XML, ".srj": results.JSON, ".tsv": results.TSV, ".csv": results.CSV}[filepath.Ext(path)]
}

func readAnswer(t testing.TB, path string) *sparql.Answer {
	if decode := decoders[formatOf(path)]; decode != nil {
		return decode(must(os.ReadFile(path)))
	}
	return decodeRDF(rdftest.ReadFile(t, path, syntax.Options{}))
}

func encode(a *sparql.Answer, format results.Format) []byte {
	var out bytes.Buffer
	w := results.NewWriter(&out, format)
	must(0, w.Head(sparql.Head{Form: a.Form, Vars: a.Vars}))
	for _, row := range a.Rows {
		must(0, w.Row(row))
	}
	must(0, w.Close())
	return out.Bytes()
}

// asGraph spells an answer as RDF, so that two can be compared up to the labels of blank nodes.
func asGraph(a *sparql.Answer, ordered bool) []ontology.Quad {
	quads := []ontology.Quad{{S: "<answer:>", P: "<answer:form>", O: ontology.String(string(a.Form))}}
	for _, name := range a.Vars {
		quads = append(quads, ontology.Quad{S: "<answer:>", P: "<answer:variable>", O: ontology.String(name)})
	}
	for i, row := range a.Rows {
		solution, position := ontology.Blank(fmt.Sprint("solution.", i)), ontology.Integer(0)
		if ordered {
			position = ontology.Integer(int64(i))
		}
		quads = append(quads, ontology.Quad{S: solution, P: "<answer:position>", O: position})
		for column, term := range row {
			name := strconv.Itoa(column)
			if a.Form == sparql.FormSelect {
				name = a.Vars[column]
			}
			if term != "" {
				quads = append(quads, ontology.Quad{S: solution, P: ontology.IRI("variable:" + name), O: term})
			}
		}
	}
	return quads
}

// differ describes how two answers differ, and is empty if they do not.
func differ(want, got *sparql.Answer, ordered bool) string {
	if rdftest.Isomorphic(asGraph(want, ordered), asGraph(got, ordered)) {
		return ""
	}
	return fmt.Sprintf("want\n%sgot\n%s", encode(want, results.Table), encode(got, results.Table))
}
