package corpus

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/fulltext"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// Hit is the passage of a source that best matches a question.
type Hit struct {
	Source                  ontology.Term
	Label                   string // the source's, as project/path
	Location, Heading, Text string
	Excerpt                 string // the sentences of Text that bear most on the question
	Prose                   bool   // the source is a document or a paper
	Commit                  bool
	Invalid                 bool // nothing should rest on the source
	Score                   float64
	// Relevant says that the passage is about the question, and does not just share some of its words.
	Relevant bool
}

const (
	// rereadFactor is how many passages are read for each hit that is wanted.
	rereadFactor = 8
	perSource    = 3
)

// Search returns the best passage of up to limit sources, the relevant ones first. If the
// question names a project, and that has relevant sources, only that project is searched.
func (c *Corpus) Search(ctx context.Context, text string, limit int) ([]Hit, error) {
	analyzer := new(words.Analyzer)
	query := fulltext.Query{Terms: analyzer.Question(text), Limit: rereadFactor * max(limit, 10), PerSource: perSource}
	domains, err := record.Select[string](ctx, c.graph, record.Closure(`SELECT ?name { ?domain a gyre:Domain ; rdfs:label ?name }`, nil))
	if err != nil {
		return nil, err
	}
	if narrow := narrowed(analyzer, query, text, domains); len(narrow.Projects) > 0 && len(narrow.Terms) > 0 {
		if hits, err := c.search(ctx, analyzer, narrow, limit); err != nil || len(hits) > 0 && hits[0].Relevant {
			return hits, err
		}
	}
	return c.search(ctx, analyzer, query, limit)
}

// narrowed turns the names of projects in a question from words to look for into places to look.
func narrowed(analyzer *words.Analyzer, query fulltext.Query, text string, domains []string) fulltext.Query {
	names := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" \t\n,;:?!'’\"`()", r) })
	for _, domain := range domains {
		project := packageBase(domain)
		if slices.Contains(names, strings.ToLower(project)) && slices.ContainsFunc(analyzer.Question(project), func(term string) bool { return !words.Commonplace(term) }) {
			terms := analyzer.Question(domain) // with its owner's name
			query.Projects = append(query.Projects, project)
			query.Terms = slices.DeleteFunc(slices.Clone(query.Terms), func(term string) bool { return slices.Contains(terms, term) })
		}
	}
	return query
}

func (c *Corpus) search(ctx context.Context, analyzer *words.Analyzer, query fulltext.Query, limit int) ([]Hit, error) {
	found, err := c.index.Search(ctx, query)
	if err != nil {
		return nil, err
	}
	q := question{analyzer, query.Terms, found.Weights}
	var hits []Hit
	for _, m := range found.Matches {
		source := ontology.IRI(m.Source)
		rows, err := record.Select[Hit](ctx, c.graph, record.Closure(`
			SELECT ?label ?location ?heading ?text (EXISTS { ?source a gyre:Invalid } AS ?invalid) (EXISTS { ?source a gyre:Commit } AS ?commit)
				(EXISTS { ?source a gyre:Document } || EXISTS { ?source a gyre:Paper } AS ?prose) {
				?source rdfs:label ?label . ?passage gyre:passageText ?text ; gyre:location ?location OPTIONAL { ?passage gyre:heading ?heading }
			} LIMIT 1`, record.Bindings{"passage": passageIRI(source, m.Number), "source": source}))
		if err != nil {
			return nil, err
		}
		for _, hit := range rows {
			hit.Source = source
			hit.Score, hit.Relevant = q.judge(hit, m)
			hits = append(hits, hit)
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	// Once the corpus is known to cover the question, what scores higher is no worse for lacking a word.
	for i := range slices.IndexFunc(hits, func(h Hit) bool { return h.Relevant }) {
		hits[i].Relevant = !isChangeLog(hits[i].Location)
	}
	slices.SortStableFunc(hits, func(a, b Hit) int {
		switch {
		case a.Relevant == b.Relevant:
			return 0
		case a.Relevant:
			return -1
		}
		return 1
	})
	seen := map[ontology.Term]bool{}
	hits = slices.DeleteFunc(hits, func(h Hit) bool {
		repeated := seen[h.Source]
		seen[h.Source] = true
		return repeated
	})
	hits = hits[:min(limit, len(hits))]
	for i := range hits {
		hits[i].Excerpt = q.excerpt(hits[i].Text)
	}
	return hits, nil
}
