package fulltext

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// Query asks for at most Limit passages, and at most PerSource of one source.
type Query struct {
	Terms            []string
	Projects         []string // if any, only their sources are searched
	Limit, PerSource int
}

// Match is a passage that holds some of a query's terms.
type Match struct {
	Source string
	Number int
	Score  float64
	// Coverage is the share of the query's weight that the passage holds. A term that only the rest of its source dwells on counts in part.
	Coverage float64
}

// Result is the answer to a query, best first.
type Result struct {
	Matches []Match
	// Weights gives each term's rarity. It is highest for a term that no passage holds.
	Weights []float64
}

// The parameters of BM25. A passage's penalty is under the usual, which lets one-line comments outrank explanations.
const (
	saturation     = 1.2
	passagePenalty = 0.35
	sourcePenalty  = 0.75
)

// What a term counts for when the passage does not hold it as it is.
const (
	kindredShare  = 0.35 // of an occurrence
	kindredCredit = 0.85 // towards coverage
	sourceShare   = 0.5  // the source's own score, beside the passage's
	sourceCredit  = 0.6  // towards coverage, at most
)

// Rarity alone misjudges a small corpus: a commonplace word tells little even where it is
// rare, and a word that the corpus lacks is most likely what the question is about.
const (
	commonplaceWeight = 0.5
	incidentalShare   = 0.35 // of the heaviest other word, at most
	absentWeight      = 1.3
)

// Search ranks passages by their own words and by those of their sources.
func (x *Index) Search(ctx context.Context, q Query) (Result, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if err := x.refreshLocked(ctx); err != nil {
		return Result{}, err
	}
	stats := x.state.statistics(q.Terms)
	var matches []Match
	for _, s := range x.state.Segments {
		matches = append(matches, s.match(q, stats)...)
	}
	slices.SortFunc(matches, func(a, b Match) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return cmp.Or(strings.Compare(a.Source, b.Source), a.Number-b.Number)
	})
	result, taken := Result{Weights: stats.weights}, map[string]int{}
	for _, m := range matches {
		if len(result.Matches) == q.Limit {
			break
		}
		if taken[m.Source]++; taken[m.Source] <= q.PerSource {
			result.Matches = append(result.Matches, m)
		}
	}
	return result, nil
}

// saturate rises from 0 towards 1 with a term's frequency in a text of some length, relative to the mean.
func saturate(frequency, length, penalty float64) float64 {
	return frequency / (frequency + saturation*(1-penalty+penalty*length))
}

// evidence is how often a passage holds one term, and how much that counts towards coverage.
type evidence struct{ frequency, credit float64 }

func (s *segment) match(q Query, stats statistics) []Match {
	// A passage's score and coverage are its source's, and what it has beyond that.
	type tally struct{ score, coverage float64 }
	passages, sources := map[uint32]tally{}, make([]tally, len(s.Sources))
	for i, term := range q.Terms {
		held, inSource := map[uint32]evidence{}, make([]float64, len(s.Sources))
		for j, form := range append([]string{term}, words.Kindred(term)...) {
			share, credit := 1.0, 1.0
			if j > 0 {
				share, credit = kindredShare, kindredCredit
			}
			for passage, frequency := range s.postings(form) {
				if owner := s.Owner[passage]; len(q.Projects) == 0 || slices.Contains(q.Projects, s.Sources[owner].Project) {
					held[passage] = evidence{held[passage].frequency + share*frequency, max(held[passage].credit, credit)}
					inSource[owner] += share * frequency
				}
			}
		}
		weight := stats.weights[i]
		for owner, frequency := range inSource {
			inSource[owner] = saturate(frequency, float64(s.Sources[owner].Length)/stats.sourceLength, sourcePenalty)
			sources[owner].score += weight * sourceShare * inSource[owner]
			sources[owner].coverage += weight * sourceCredit * inSource[owner]
		}
		for passage, e := range held {
			t := passages[passage]
			t.score += weight * saturate(e.frequency, float64(s.Length[passage])/stats.passageLength, passagePenalty)
			t.coverage += weight * (e.credit - sourceCredit*inSource[s.Owner[passage]])
			passages[passage] = t
		}
	}
	matches := make([]Match, 0, len(passages))
	for passage, own := range passages {
		owner := s.Owner[passage]
		coverage := (own.coverage + sources[owner].coverage) / stats.totalWeight
		matches = append(matches, Match{s.Sources[owner].ID, int(s.Number[passage]), (saturation + 1) * (own.score + sources[owner].score) * coverage, coverage})
	}
	return matches
}

// statistics describe live passages only, so that a score does not depend on how the index came about.
type statistics struct {
	weights                     []float64 // of a query's terms
	totalWeight                 float64
	passageLength, sourceLength float64 // the means
}

func (s state) statistics(terms []string) statistics {
	var passages, sources, length float64
	for _, seg := range s.Segments {
		for _, owner := range seg.Owner {
			if !seg.Sources[owner].Dead {
				passages++
			}
		}
		for _, src := range seg.Sources {
			if !src.Dead && src.Length > 0 {
				sources, length = sources+1, length+float64(src.Length)
			}
		}
	}
	stats := statistics{passageLength: max(1, length) / max(1, passages), sourceLength: max(1, length) / max(1, sources)}
	// In a handful of passages every word is rare; the prior keeps one absent word from outweighing several that are there.
	const priorPassages = 50
	var heaviest float64
	for _, term := range terms {
		holding := s.holding(term)
		for _, other := range words.Kindred(term) {
			holding += kindredShare * s.holding(other)
		}
		weight := math.Log((passages + priorPassages) / (min(holding, passages) + 0.5))
		switch {
		case words.Commonplace(term):
			weight *= commonplaceWeight
		case holding == 0:
			weight *= absentWeight
		}
		if stats.weights = append(stats.weights, weight); !words.Incidental(term) {
			heaviest = max(heaviest, weight)
		}
	}
	for i, term := range terms {
		if heaviest > 0 && words.Incidental(term) {
			stats.weights[i] = min(stats.weights[i], incidentalShare*heaviest)
		}
		stats.totalWeight += stats.weights[i]
	}
	return stats
}

// holding counts the passages that hold a term.
func (s state) holding(term string) (n float64) {
	for _, seg := range s.Segments {
		for range seg.postings(term) {
			n++
		}
	}
	return n
}
