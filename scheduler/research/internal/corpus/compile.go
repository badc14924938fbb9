package corpus

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/papers"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// Document is a source in prose, read with all of its claims.
type Document struct {
	ID       ontology.Term
	Passages []string
	Claims   []Claim
}

// Compile ingests the document at a path, or finds an ingested paper by its address, and adds all of its claims to the graph.
func (c *Corpus) Compile(ctx context.Context, name string) (*Document, error) {
	read := c.openFile
	if strings.HasPrefix(name, "https://") || strings.HasPrefix(name, "http://") {
		read = c.openPaper
	}
	s, err := read(ctx, name)
	if err != nil {
		return nil, err
	}
	d := &Document{ID: s.id, Passages: s.passages}
	cited := map[int]bool{}
	for _, claim := range s.claims {
		cited[claim.passage] = cited[claim.passage] || claim.cites || len(claim.targets) > 0
	}
	seen := map[string]bool{}
	for _, claim := range s.claims {
		if seen[claim.Text] {
			continue
		}
		seen[claim.Text] = true
		claim.ID, claim.Passage, claim.Location = s.claimIRI(claim), s.passages[claim.passage-1], s.at(s.location, claim.place)
		claim.Unsupported = !cited[claim.passage] && patterns().appeal.MatchString(claim.Text) && !patterns().citation.MatchString(claim.Passage)
		d.Claims = append(d.Claims, claim)
	}
	return d, c.keep(ctx, d, s)
}

func (c *Corpus) openFile(ctx context.Context, name string) (*source, error) {
	path, err := canonical(name)
	if err != nil {
		return nil, err
	}
	f := &file{path, FileIRI(path), formatOf(path), domains{}.of(filepath.Dir(path))}
	unusable := func(cause error) error {
		return fault.New(fault.Input, "not_a_document", "%q cannot be read as a document: %w", name, cause).WithFix("name a Markdown, text or PDF file")
	}
	if !exists(path) {
		return nil, notFound(name)
	}
	if f.format == nil || f.format.class != documentClass || !isRegular(path) {
		return nil, unusable(errors.New("it is not a file of prose"))
	}
	content, err := f.load()
	if err != nil {
		return nil, unusable(err)
	}
	s, err := f.parse(ctx, content, new(words.Analyzer))
	if err != nil {
		return nil, unusable(err)
	}
	_, err = c.Ingest(ctx, []string{path})
	return s, err
}

func (c *Corpus) openPaper(ctx context.Context, address string) (*source, error) {
	iri := cmp.Or(papers.Identify(address), discovery.Value())
	found, err := record.Select[papers.Paper](ctx, c.graph, record.Closure(
		`SELECT ?title ?abstract { ?paper a gyre:Paper ; gyre:title ?title OPTIONAL { ?paper gyre:abstract ?abstract } }`,
		record.Bindings{"paper": ontology.IRI(iri)}))
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fault.New(fault.NotFound, "source_not_found", "no paper with the address %s has been discovered", address).
			WithFix("download it, and name the file")
	}
	found[0].IRI = iri
	return readPaper(found[0], new(words.Analyzer)), nil
}

// keep links a document's claims to the concepts that the corpus knows, and adds
// them to its graph, where they stay until the document changes.
func (c *Corpus) keep(ctx context.Context, d *Document, s *source) error {
	s.triples = nil
	for i := range d.Claims {
		claim := &d.Claims[i]
		var err error
		if claim.Concepts, err = c.Concepts(ctx, claim.Text); err != nil {
			return err
		}
		s.addClaim(*claim)
	}
	graph := graphOf(s.id)
	change := reasoner.Change{CommitID: rand.Text()}
	if s.domain.dir != "" {
		change.Require = []ontology.Quad{{S: s.id, P: record.Vocab("contentHash"), O: ontology.String(s.version), G: graph}}
	}
	for _, t := range s.triples {
		change.Insert = append(change.Insert, t.In(graph))
	}
	if _, err := c.graph.Apply(ctx, change); err != nil {
		return err
	}
	return c.Link(ctx)
}

// Concept is something that sources are about.
type Concept struct {
	ID    ontology.Term
	Label string
}

// Concepts returns the known concepts that a text names.
func (c *Corpus) Concepts(ctx context.Context, text string) ([]Concept, error) {
	var concepts []Concept
	for _, phrase := range new(words.Analyzer).Grams(text) {
		known, err := record.Ask(ctx, c.graph, record.Closure(`ASK { ?concept a gyre:Concept }`, record.Bindings{"concept": conceptIRI(phrase)}))
		if err != nil {
			return nil, err
		}
		if known && !slices.ContainsFunc(concepts, func(c Concept) bool { return c.ID == conceptIRI(phrase) }) {
			concepts = append(concepts, Concept{conceptIRI(phrase), phrase.Label})
		}
	}
	return concepts, nil
}

// Basis is something that a claim rests on.
type Basis struct {
	Claim, Target ontology.Term
	Label         string
	Invalid       bool
	Because       string // completes "Label, which ..."
}

// Bases returns the files, symbols and papers that a document's claims rest on, directly or not.
func (c *Corpus) Bases(ctx context.Context, d *Document) ([]Basis, error) {
	return record.Select[Basis](ctx, c.graph, record.Closure(`
		SELECT ?claim ?target (MIN(COALESCE(?name, STR(?target))) AS ?label) ?invalid (MIN(COALESCE(?cause, "is marked invalid")) AS ?because) {
			?claim gyre:statedIn ?source .
			{ ?claim gyre:restsOn ?target FILTER NOT EXISTS { ?target gyre:spelling ?spelling } }
			UNION { ?claim gyre:statedIn ?target . ?target a gyre:Invalid }
			OPTIONAL { ?target rdfs:label ?name }
			OPTIONAL { ?target gyre:invalidBecause ?cause }
			BIND(EXISTS { ?target a gyre:Invalid } AS ?invalid)
		} GROUP BY ?claim ?target ?invalid ORDER BY ?target`, record.Bindings{"source": d.ID}))
}
