package corpus

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// Hit is the passage of a source that best matches a question.
type Hit struct {
	Source                  ontology.Term
	Location, Heading, Text string
	Excerpt                 string // the sentences of Text that bear most on the question
	Prose                   bool   // the source is a document or a paper
	Invalid                 bool   // nothing should rest on the source
	Score                   float64
	// Relevant says that the passage is about the question, and does not just share some of its words.
	Relevant bool
}

const (
	// floor is the share of a question's weight that a relevant passage holds. Rare words weigh most, absent ones most of all.
	floor = 0.7
	// nearby is the distance, in terms, within which two words of a question are taken to belong together.
	nearby = 3
	// rereadFactor is how many passages are read for each hit that is wanted.
	rereadFactor = 6
	perSource    = 3
	// Prose is written to explain, and a passage shorter than slightSize bytes seldom does.
	proseBoost = 1.3
	slightSize = 200
)

// Search returns the best passage of up to limit sources, the relevant ones first.
func (c *Corpus) Search(ctx context.Context, question string, limit int) ([]Hit, error) {
	analyzer := new(words.Analyzer)
	terms := analyzer.Question(question)
	found, err := c.index.Search(ctx, terms, rereadFactor*max(limit, 10), perSource)
	if err != nil {
		return nil, err
	}
	var hits []Hit
	for _, m := range found.Matches {
		source := ontology.IRI(m.Source)
		rows, err := record.Select[Hit](ctx, c.graph, record.Closure(`
			SELECT ?location ?heading ?text (EXISTS { ?source a gyre:Invalid } AS ?invalid)
				(EXISTS { ?source a gyre:Document } || EXISTS { ?source a gyre:Paper } AS ?prose) {
				?passage gyre:passageText ?text ; gyre:location ?location OPTIONAL { ?passage gyre:heading ?heading }
			} LIMIT 1`, record.Bindings{"passage": passageIRI(source, m.Number), "source": source}))
		if err != nil {
			return nil, err
		}
		for _, hit := range rows {
			said := slices.Collect(analyzer.Terms(hit.Heading + "\n" + hit.Text))
			together := cohesion(terms, said)
			whole := !slices.ContainsFunc(terms, func(term string) bool { return !words.Incidental(term) && !slices.Contains(said, term) })
			hit.Source, hit.Score = source, m.Score*(1+together)*min(1, 0.5+0.5*float64(len(hit.Text))/slightSize)
			listed := isChangeLog(hit.Location)
			if hit.Prose && !listed {
				hit.Score *= proseBoost
			}
			// Words that merely occur in one passage have to make up more of the question than words that occur together.
			hit.Relevant = m.Coverage >= floor && (together > 0 || whole) &&
				(!listed || inOneLine(analyzer, hit.Text, terms, found.Weights))
			hits = append(hits, hit)
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int {
		if a.Relevant != b.Relevant {
			if a.Relevant {
				return -1
			}
			return 1
		}
		return cmp.Compare(b.Score, a.Score)
	})
	seen := map[ontology.Term]bool{}
	hits = slices.DeleteFunc(hits, func(h Hit) bool {
		repeated := seen[h.Source]
		seen[h.Source] = true
		return repeated
	})
	hits = hits[:min(limit, len(hits))]
	for i := range hits {
		hits[i].Excerpt = excerpt(analyzer, hits[i].Text, terms, found.Weights)
	}
	return hits, nil
}

// isChangeLog reports whether a location is in a list of changes, whose entries have nothing to do with each other.
func isChangeLog(location string) bool {
	name := strings.ToLower(filepath.Base(location))
	name = name[:strings.IndexAny(name+".", ".-_:")]
	return !strings.Contains(filepath.Base(location), ".go:") && (name == "changelog" || name == "changes")
}

// inOneLine reports whether one line holds most of what a text has of a question.
func inOneLine(analyzer *words.Analyzer, text string, question []string, weights []float64) bool {
	needed := floor * weigh(analyzer, text, question, weights)
	for line := range strings.Lines(text) {
		if weigh(analyzer, line, question, weights) >= needed {
			return true
		}
	}
	return false
}

// weigh returns the weight of a question's terms that a text holds.
func weigh(analyzer *words.Analyzer, text string, question []string, weights []float64) (weight float64) {
	terms := slices.Collect(analyzer.Terms(text))
	for i, term := range question {
		if slices.Contains(terms, term) {
			weight += weights[i]
		}
	}
	return weight
}

// excerptSize is the length in characters of an excerpt.
const excerptSize = 320

// excerpt returns a text from the sentence that holds most of a question's weight.
func excerpt(analyzer *words.Analyzer, text string, question []string, weights []float64) string {
	start, best, lineStart := 0, 0.0, 0
	for line := range strings.Lines(text) {
		for offset, sentence := range words.Sentences(line) {
			if weight := weigh(analyzer, sentence, question, weights); weight > best {
				start, best = lineStart+offset, weight
			}
		}
		lineStart += len(line)
	}
	return words.Line(text[start:], excerptSize)
}

// cohesion returns the share of a question's terms that stand near another of them in a text.
func cohesion(question, text []string) float64 {
	near := map[string]bool{}
	for i, term := range text {
		if !slices.Contains(question, term) {
			continue
		}
		for _, other := range text[i+1 : min(len(text), i+1+nearby)] {
			if other != term && slices.Contains(question, other) {
				near[term], near[other] = true, true
			}
		}
	}
	return float64(len(near)) / float64(len(question))
}
