package research

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/corpus"
)

// Ingest brings the graph in line with files and directories: what is new is
// added, and what a changed or deleted file said is retracted.
func (e *Engine) Ingest(ctx context.Context, request IngestRequest) (IngestResult, error) {
	if len(request.Paths) == 0 {
		return IngestResult{}, fault.New(fault.Input, "no_paths", "there is nothing to ingest").WithFix("name a file or directory")
	}
	report, err := e.corpus.Ingest(ctx, request.Paths)
	result := IngestResult{
		Added: report.Added, Updated: report.Updated, Removed: report.Removed,
		Unchanged: report.Unchanged, Unsupported: report.Unsupported, Notes: []FileNote{},
	}
	for _, note := range report.Notes {
		result.Notes = append(result.Notes, FileNote(note))
	}
	return result, err
}

const (
	defaultHits = 10
	maxHits     = 1000
	maxQuestion = 4 << 10
)

// Search returns the passages that best match a query, one for each source.
func (e *Engine) Search(ctx context.Context, request SearchRequest) (SearchResult, error) {
	limit, err := limitOr("limit", request.Limit, defaultHits)
	switch {
	case err != nil:
		return SearchResult{}, err
	case limit > maxHits:
		return SearchResult{}, fault.New(fault.Input, "invalid_limit", "limit is %d", limit).WithFix("give at most %d", maxHits)
	case strings.TrimSpace(request.Query) == "" || len(request.Query) > maxQuestion:
		return SearchResult{}, fault.New(fault.Input, "invalid_search", "the query has %d bytes", len(strings.TrimSpace(request.Query))).
			WithFix("give some words, in at most %d bytes", maxQuestion)
	}
	hits, err := e.corpus.Search(ctx, request.Query, limit)
	result := SearchResult{Hits: []Passage{}}
	for _, hit := range hits {
		result.Hits = append(result.Hits, passageOf(hit))
	}
	return result, err
}

func passageOf(hit corpus.Hit) Passage {
	return Passage{
		Source: hit.Source.Value(), Location: hit.Location, Title: hit.Heading, Text: hit.Text, Excerpt: hit.Excerpt,
		Score: math.Round(100*hit.Score) / 100, Relevant: hit.Relevant && !hit.Invalid,
	}
}

// compile reads a document's claims into the graph, and returns them with what each rests on.
func (e *Engine) compile(ctx context.Context, source string) (*corpus.Document, map[ontology.Term][]corpus.Basis, error) {
	document, err := e.corpus.Compile(ctx, source)
	if err != nil {
		return nil, nil, err
	}
	all, err := e.corpus.Bases(ctx, document)
	bases := map[ontology.Term][]corpus.Basis{}
	for _, basis := range all {
		bases[basis.Claim] = append(bases[basis.Claim], basis)
	}
	return document, bases, err
}

func grounded(claim corpus.Claim, bases []corpus.Basis) bool {
	return len(claim.Concepts)+len(bases) > 0 && !claim.Unsupported && !slices.ContainsFunc(bases, func(b corpus.Basis) bool { return b.Invalid })
}

// Compile ingests a document and extracts its claims, each with its passage and its links to concepts, code and papers.
func (e *Engine) Compile(ctx context.Context, request SourceRequest) (CompileResult, error) {
	document, bases, err := e.compile(ctx, request.Source)
	if err != nil {
		return CompileResult{}, err
	}
	result := CompileResult{Source: document.ID.Value(), NClaims: len(document.Claims), Claims: []Claim{}}
	for _, c := range document.Claims {
		claim := Claim{Text: c.Text, Passage: c.Passage, Location: c.Location, Concepts: []string{}, RestsOn: []string{}, Grounded: grounded(c, bases[c.ID])}
		for _, concept := range c.Concepts {
			claim.Concepts = append(claim.Concepts, concept.Label)
		}
		for _, basis := range bases[c.ID] {
			claim.RestsOn = append(claim.RestsOn, basis.Target.Value())
		}
		if result.Claims = append(result.Claims, claim); claim.Grounded {
			result.NGrounded++
		}
	}
	if e.config.Worker == "" {
		return result, nil
	}
	ask := func(ctx context.Context, prompt string) (loop.Reply, error) {
		return e.loops.Consult(ctx, e.config.Worker, prompt)
	}
	r, err := read(ctx, ask, "What are the main claims of this document?", document.Passages)
	result.Findings, result.Note = r.Findings, r.note
	return result, err
}

// Review compiles a document, and fails it if a reference does not resolve, if a
// claim rests on something invalid, or if one appeals to evidence that it does not name.
func (e *Engine) Review(ctx context.Context, request SourceRequest) (ReviewResult, error) {
	document, bases, err := e.compile(ctx, request.Source)
	if err != nil {
		return ReviewResult{}, err
	}
	result := ReviewResult{Source: document.ID.Value(), NClaims: len(document.Claims), Violations: []Violation{}}
	for _, c := range document.Claims {
		fail := func(kind, message string) {
			result.Violations = append(result.Violations, Violation{Kind: kind, Location: c.Location, Claim: c.Text, Message: message})
		}
		if grounded(c, bases[c.ID]) {
			result.NGrounded++
		}
		if c.Unsupported {
			fail("ungrounded", "it appeals to evidence, and its passage cites none")
		}
		for _, basis := range bases[c.ID] {
			switch {
			case !basis.Invalid:
			case basis.Because == corpus.Missing || basis.Because == corpus.Undeclared:
				fail("unresolved_reference", "it refers to "+basis.Label+", which "+basis.Because)
			default:
				fail("tainted", "it rests on "+basis.Label+", which "+basis.Because)
			}
		}
	}
	result.Passed = len(result.Violations) == 0
	return result, nil
}
