// Package fulltext ranks passages by BM25. The index is only a cache of a
// Catalog: it is one file, replaced whole and never locked, and whoever finds it
// missing, damaged or behind brings it up to date before searching.
package fulltext

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/scheduler/research/internal/cachefile"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// Passage is a piece of a source, as it is indexed.
type Passage struct {
	Source        string
	Number        int
	Heading, Text string
	// Name is the source's. Its words count as the passage's, since a question often names the project or package.
	Name string
}

// Catalog is the truth that an index follows.
type Catalog interface {
	// Revision changes whenever a source does.
	Revision(context.Context) (string, error)
	// Versions gives the version of each source, by id.
	Versions(context.Context) (map[string]string, error)
	// Passages passes on the passages of the given sources, and may add others.
	Passages(ctx context.Context, sources []string, emit func(Passage)) error
}

// Index searches a catalog. It is safe for concurrent use.
type Index struct {
	path    string
	catalog Catalog

	mu    sync.Mutex
	state state
}

// state is the content of the index file. Segments run from the largest to the smallest.
type state struct {
	Revision string
	Segments []*segment
}

// New returns an index kept at path. It touches nothing until it is used.
func New(path string, catalog Catalog) *Index { return &Index{path: path, catalog: catalog} }

// Refresh brings the index up to date now, so that the next search need not.
func (x *Index) Refresh(ctx context.Context) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.refreshLocked(ctx)
}

func (x *Index) refreshLocked(ctx context.Context) error {
	// The revision is read first, so that the file never claims to be newer than it is.
	revision, err := x.catalog.Revision(ctx)
	if err != nil || revision == x.state.Revision {
		return err
	}
	x.state = state{}
	if revision == "" {
		return nil
	}
	saved := cachefile.Read[state](x.path)
	if saved.Revision != revision {
		if saved.Segments, err = x.update(ctx, saved.Segments); err != nil {
			return err
		}
		saved.Revision = revision
		_ = cachefile.Write(x.path, saved) // a full or read-only disk costs only the next process's time
	}
	x.state = saved
	return nil
}

// update marks what has changed as dead, and adds one segment. That takes in the
// segments that are mostly dead or not much larger, which keeps their number logarithmic.
func (x *Index) update(ctx context.Context, segments []*segment) ([]*segment, error) {
	versions, err := x.catalog.Versions(ctx)
	if err != nil {
		return nil, err
	}
	missing := maps.Clone(versions)
	live := make([][]string, len(segments))
	for i, s := range segments {
		for j := range s.Sources {
			src := &s.Sources[j]
			if src.Dead = src.Dead || versions[src.ID] != src.Version; !src.Dead {
				live[i] = append(live[i], src.ID)
				delete(missing, src.ID)
			}
		}
	}
	for i := len(segments) - 1; i >= 0; i-- {
		if len(live[i]) <= 2*len(missing) || 2*len(live[i]) < len(segments[i].Sources) {
			for _, id := range live[i] {
				missing[id] = versions[id]
			}
			segments = slices.Delete(segments, i, i+1)
		}
	}
	if len(missing) == 0 {
		return segments, nil
	}
	b := newBuilder(missing)
	if err := x.catalog.Passages(ctx, slices.Collect(maps.Keys(missing)), b.add); err != nil {
		return nil, err
	}
	added, err := b.finish()
	return append(segments, added), err
}

// Match is a passage that holds some of a query's terms.
type Match struct {
	Source string
	Number int
	Score  float64
	// Coverage is the share of the query's weight that is in the terms that the passage holds.
	Coverage float64
}

// Result is the answer to a query.
type Result struct {
	Matches []Match
	// Weights gives each term's rarity. It is highest for a term that no passage holds.
	Weights []float64
}

// The parameters of BM25. The penalty is under the usual 0.75, which lets one-line comments outrank explanations.
const (
	saturation    = 1.2
	lengthPenalty = 0.35
)

// Rarity alone misjudges a small corpus: a commonplace word tells little even where it is
// rare, and a word that the corpus lacks is most likely what the question is about.
const (
	commonplaceWeight = 0.5
	incidentalShare   = 0.35 // of the heaviest other word, at most
	absentWeight      = 1.3
)

// Search returns at most limit passages, best first, and at most perSource of one source.
func (x *Index) Search(ctx context.Context, terms []string, limit, perSource int) (Result, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if err := x.refreshLocked(ctx); err != nil {
		return Result{}, err
	}
	weights, meanLength := x.state.statistics(terms)
	var total float64
	for _, weight := range weights {
		total += weight
	}
	var matches []Match
	for _, s := range x.state.Segments {
		places := make([]int32, len(s.Owner)) // in matches, from 1
		for i, term := range terms {
			for passage, frequency := range s.postings(term) {
				if places[passage] == 0 {
					places[passage] = int32(len(matches) + 1)
					matches = append(matches, Match{Source: s.Sources[s.Owner[passage]].ID, Number: int(s.Number[passage])})
				}
				place := places[passage] - 1
				damping := saturation * (1 - lengthPenalty + lengthPenalty*float64(s.Length[passage])/meanLength)
				matches[place].Score += weights[i] * frequency * (saturation + 1) / (frequency + damping)
				matches[place].Coverage += weights[i] / total
			}
		}
	}
	for i := range matches {
		matches[i].Score *= matches[i].Coverage
	}
	slices.SortFunc(matches, func(a, b Match) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return cmp.Or(strings.Compare(a.Source, b.Source), a.Number-b.Number)
	})
	result, taken := Result{Weights: weights}, map[string]int{}
	for _, m := range matches {
		if len(result.Matches) == limit {
			break
		}
		if taken[m.Source]++; taken[m.Source] <= perSource {
			result.Matches = append(result.Matches, m)
		}
	}
	return result, nil
}

// statistics counts live passages only, so that a score does not depend on how the index came about.
func (s state) statistics(terms []string) (weights []float64, meanLength float64) {
	var passages, length float64
	holding := make([]float64, len(terms))
	for _, seg := range s.Segments {
		for passage, owner := range seg.Owner {
			if !seg.Sources[owner].Dead {
				passages, length = passages+1, length+float64(seg.Length[passage])
			}
		}
		for i, term := range terms {
			for range seg.postings(term) {
				holding[i]++
			}
		}
	}
	// In a handful of passages every word is rare; the prior keeps one absent word from outweighing several that are there.
	const priorPassages = 50
	var heaviest float64
	for i, n := range holding {
		weight := math.Log((passages + priorPassages) / (n + 0.5))
		switch {
		case words.Commonplace(terms[i]):
			weight *= commonplaceWeight
		case n == 0:
			weight *= absentWeight
		}
		if weights = append(weights, weight); !words.Incidental(terms[i]) {
			heaviest = max(heaviest, weight)
		}
	}
	for i, term := range terms {
		if heaviest > 0 && words.Incidental(term) {
			weights[i] = min(weights[i], incidentalShare*heaviest)
		}
	}
	return weights, length / max(1, passages)
}
