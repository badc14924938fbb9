package workload

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
)

// Folder holds the reference data sets, their queries and the peers' rules.
type Folder string

// FromEnvironment returns the folder that $GYRE_BENCH names, which may be none.
func FromEnvironment() Folder { return Folder(os.Getenv("GYRE_BENCH")) }

// Path returns the path of a file in the folder.
func (f Folder) Path(elements ...string) string {
	return filepath.Join(string(f), filepath.Join(elements...))
}

// Reference is a data set of the folder.
type Reference struct {
	Name   string
	Schema string // under data/, without .nt.gz; empty if Data includes it
	Data   string
	Copies int    // of Data beyond the first, each with its universities renumbered
	Rules  string // the name, under peers/, of the rules made for it; empty if there are none
}

// References lists the reference data sets.
var References = []Reference{
	{Name: "lubm1", Schema: "univ-bench", Data: "lubm1", Rules: "lubm"},
	{Name: "lubm10", Schema: "univ-bench", Data: "lubm10", Rules: "lubm"},
	{Name: "lubm50", Schema: "univ-bench", Data: "lubm10", Copies: 4, Rules: "lubm"},
	{Name: "brick", Schema: "brick-1.1", Data: "soda_hall", Rules: "brick"},
	{Name: "owl2bench", Schema: "owl2bench-tbox", Data: "owl2bench-rl1", Rules: "o2b"},
	{Name: "chain", Data: "chain2000", Rules: "chain"},
	{Name: "equality", Data: "sameas-big", Rules: "sameas"},
	{Name: "taxonomy", Data: "deep1000"},
}

// Named returns the reference data set with a name, and false if there is none.
func Named(name string) (Reference, bool) {
	i := slices.IndexFunc(References, func(r Reference) bool { return r.Name == name })
	if i < 0 {
		return Reference{}, false
	}
	return References[i], true
}

// Workload returns a data set with its schema. Blank nodes keep their labels.
func (f Folder) Workload(r Reference) Workload { return f.withSchema(r, f.Path("data", r.Schema)) }

// ClosedWorkload returns a data set with its schema closed beforehand, as the rules made for it expect.
func (f Folder) ClosedWorkload(r Reference) Workload {
	return f.withSchema(r, f.Path("peers", r.Rules+".closed-schema"))
}

func (f Folder) withSchema(r Reference, schema string) Workload {
	read := func(batch *ontology.Batch, stem string) error {
		return syntax.ReadFile(context.Background(), batch, stem+".nt.gz", syntax.Options{KeepLabels: true})
	}
	return Workload{r.Name, func(batch *ontology.Batch) error {
		if r.Schema != "" {
			if err := read(batch, schema); err != nil {
				return err
			}
		}
		first := len(batch.Runs)
		err := read(batch, f.Path("data", r.Data))
		original := slices.Clone(batch.Runs[first:])
		for n := range r.Copies {
			addRenumbered(batch, original, 1000*(n+1))
		}
		return err
	}}
}

// addRenumbered adds triples again, with an offset added to each University<n>.
// LUBM mentions the universities from 0 to 999.
func addRenumbered(batch *ontology.Batch, runs []ontology.Run, offset int) {
	const word = "University"
	university := regexp.MustCompile(word + `\d+`)
	copies := map[ontology.ID]ontology.ID{}
	copyOf := func(id ontology.ID) ontology.ID {
		if copies[id] == 0 {
			copies[id] = batch.Terms.Intern(ontology.Term(university.ReplaceAllStringFunc(string(batch.Terms.Term(id)), func(name string) string {
				n, _ := strconv.Atoi(name[len(word):])
				return word + strconv.Itoa(n+offset)
			})))
		}
		return copies[id]
	}
	for _, run := range runs {
		for _, t := range run.Triples {
			batch.AddIDs(run.Graph, ontology.IDTriple{S: copyOf(t.S), P: t.P, O: copyOf(t.O)})
		}
	}
}

// Query is a SPARQL query, with the number of rows that it must give.
type Query struct {
	Name, Text string
	Rows       int
}

// Queries returns the LUBM queries, with their counts on the data set lubm1 or lubm10.
func (f Folder) Queries(dataSet string) ([]Query, error) {
	file, err := os.Open(f.Path("answer-counts.tsv"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 || !slices.Contains(rows[0], dataSet) {
		return nil, fmt.Errorf("%s has no counts for %s", file.Name(), dataSet)
	}
	var queries []Query
	for _, row := range rows[1:] {
		text, err := os.ReadFile(f.Path("queries", row[0]+".rq"))
		if err != nil {
			return nil, err
		}
		count, err := strconv.Atoi(row[slices.Index(rows[0], dataSet)])
		if err != nil {
			return nil, err
		}
		queries = append(queries, Query{row[0], string(text), count})
	}
	return queries, nil
}
