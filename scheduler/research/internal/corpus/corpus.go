// Package corpus keeps the graph in line with sources: files, commits and papers.
//
// Each source's statements are one named graph, replaced when it changes and
// dropped when it goes. They are built from a fixed vocabulary, with the source's
// own words in literals, so no source can state an axiom or write the system graph.
package corpus

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/fulltext"
)

// Graph is the part of reasoner.Graph that a corpus needs.
type Graph interface {
	record.Graph
	Load(context.Context, reasoner.Load) (reasoner.Commit, error)
}

// Corpus is safe for concurrent use, also by several processes.
type Corpus struct {
	graph    Graph
	dataDir  string
	cacheDir string
	index    *fulltext.Index
	prepare  func(context.Context) error
}

// New returns the corpus of a graph. Its caches go under dataDir, which it never ingests. It
// touches nothing yet, and calls prepare before each commit that adds sources.
func New(graph Graph, dataDir string, prepare func(context.Context) error) *Corpus {
	if resolved, err := canonical(dataDir); err == nil {
		dataDir = resolved
	}
	c := &Corpus{graph: graph, prepare: prepare, dataDir: dataDir, cacheDir: filepath.Join(dataDir, "cache", "research")}
	c.index = fulltext.New(filepath.Join(c.cacheDir, "fulltext"), catalog{graph})
	return c
}

// CacheDir is the directory of what can be computed or fetched again.
func (c *Corpus) CacheDir() string { return c.cacheDir }

// revisionGraph holds one triple, which changes in every commit that changes a source.
const revisionGraph ontology.Term = "<urn:gyre:corpus>"

func newRevision() ontology.Quad {
	return ontology.Quad{S: revisionGraph, P: record.Vocab("corpusRevision"), O: ontology.String(rand.Text()), G: revisionGraph}
}

// Revision changes whenever a source does. It is "" until the first is ingested.
func (c *Corpus) Revision(ctx context.Context) (string, error) { return catalog{c.graph}.Revision(ctx) }

// store puts the statements of sources in place of their earlier ones, in one commit.
func (c *Corpus) store(ctx context.Context, sources []*source) error {
	if len(sources) == 0 {
		return nil
	}
	if err := c.prepare(ctx); err != nil {
		return err
	}
	load := reasoner.Load{CommitID: rand.Text(), Batch: new(ontology.Batch), Replace: []ontology.Term{revisionGraph}}
	terms := &load.Batch.Terms
	for _, s := range sources {
		name := graphOf(s.id)
		load.Replace = append(load.Replace, name)
		graph := terms.Intern(name)
		for _, t := range s.triples {
			load.Batch.AddIDs(graph, ontology.IDTriple{S: terms.Intern(t.S), P: terms.Intern(t.P), O: terms.Intern(t.O)})
		}
	}
	load.Batch.Add(newRevision())
	_, err := c.graph.Load(ctx, load)
	return err
}

// drop retracts all that some sources said.
func (c *Corpus) drop(ctx context.Context, ids []ontology.Term) error {
	if len(ids) == 0 {
		return nil
	}
	change := reasoner.Change{
		CommitID: rand.Text(), Delete: []ontology.Quad{{S: revisionGraph, G: revisionGraph}}, Insert: []ontology.Quad{newRevision()},
	}
	for _, id := range ids {
		change.DropGraphs = append(change.DropGraphs, graphOf(id))
	}
	_, err := c.graph.Apply(ctx, change)
	return err
}

// catalog shows the graph's passages to the full-text index.
type catalog struct{ graph Graph }

func (c catalog) Revision(ctx context.Context) (string, error) {
	revisions, err := record.Select[string](ctx, c.graph, record.Closure(`SELECT ?revision { <urn:gyre:corpus> gyre:corpusRevision ?revision }`, nil))
	return strings.Join(revisions, " "), err
}

func (c catalog) Versions(ctx context.Context) (map[string]string, error) {
	versions := map[string]string{}
	err := each(ctx, c.graph, record.Closure(`SELECT ?source ?version { ?source gyre:contentHash ?version }`, nil), func(row []ontology.Term) {
		versions[row[0].Value()] = row[1].Value()
	})
	return versions, err
}

// fewSources is the number of sources up to which asking for each is quicker than reading all.
const fewSources = 300

func (c catalog) Passages(ctx context.Context, sources []string, emit func(fulltext.Passage)) error {
	read := func(bindings record.Bindings) error {
		const text = `SELECT ?passage ?heading ?text ?name {
			?passage gyre:passageOf ?source ; gyre:passageText ?text . ?source rdfs:label ?name OPTIONAL { ?passage gyre:heading ?heading } }`
		return each(ctx, c.graph, record.Closure(text, bindings), func(row []ontology.Term) {
			source, number, _ := strings.Cut(row[0].Value(), passageMark)
			if n, err := strconv.Atoi(number); err == nil {
				emit(fulltext.Passage{Source: source, Number: n, Heading: row[1].Value(), Text: row[2].Value(), Name: row[3].Value()})
			}
		})
	}
	if len(sources) > fewSources {
		return read(nil)
	}
	for _, source := range sources {
		if err := read(record.Bindings{"source": ontology.IRI(source)}); err != nil {
			return err
		}
	}
	return nil
}
