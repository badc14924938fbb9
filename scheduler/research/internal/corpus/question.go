package corpus

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/scheduler/research/internal/fulltext"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// question weighs texts by which of its terms they hold, and where.
type question struct {
	analyzer *words.Analyzer
	terms    []string
	weights  []float64
}

const (
	// floor is the share of a short question's weight that a relevant passage covers. Rare words weigh most, absent ones most of all.
	floor = 0.7
	// closeShare is how much of that it holds within one window of terms, with its heading.
	closeShare = 0.75
	window     = 30
	// nearby is the distance, in terms, within which two words of a question are taken to belong together.
	nearby = 3
	// A passage shorter than slightSize bytes seldom explains.
	slightSize = 200
)

// What a score gains at most: from words that stand together, from words in the heading, and from prose.
const (
	cohesionBoost = 1
	headingBoost  = 0.6
	proseBoost    = 0.7
	// asideShare is what is left of the score of a commit, of a list of changes, or of code that only serves tests and examples.
	asideShare = 0.5
)

// judge rescores a match by what kind of passage it is, and by where that has the question's words.
func (q question) judge(hit Hit, m fulltext.Match) (score float64, relevant bool) {
	heading, text := q.find(hit.Heading), q.find(hit.Text)
	said := slices.Concat(heading, text)
	together, listed := q.cohesion(said), isChangeLog(hit.Location)
	score = m.Score * (1 + cohesionBoost*together) * (1 + headingBoost*q.share(heading)) * (1 + proseBoost*explains(hit)) *
		min(1, 0.5+0.5*float64(len(hit.Text))/slightSize)
	if listed || hit.Commit || !hit.Prose && isScaffolding(hit.Label) {
		score *= asideShare
	}
	// Words that merely occur in one passage have to make up more of the question than words that occur together.
	return score, m.Coverage >= q.floor() && q.closest(slices.Concat(heading, q.find(hit.Label)), text) >= closeShare*q.floor() &&
		(together > 0 || q.wholly(said)) && (!listed || q.inOneLine(hit.Text))
}

// floor falls as a question grows, since fewer of many words meet by chance, and more of them are the asker's own.
func (q question) floor() float64 {
	const short, fall, most = 3, 0.05, 3
	return floor - fall*float64(min(most, max(0, len(q.terms)-short)))
}

// explains rises from 0 for bare code to 1 for prose, or for code with a paragraph of comment.
func explains(hit Hit) float64 {
	if hit.Prose {
		return 1
	}
	commented := 0
	for line := range strings.Lines(hit.Text) {
		if strings.HasPrefix(line, commentMark) {
			commented += len(line)
		}
	}
	return min(1, float64(commented)/(2*slightSize))
}

// isChangeLog reports whether a location is in a list of changes, whose entries have nothing to do with each other.
func isChangeLog(location string) bool {
	name := strings.ToLower(filepath.Base(location))
	name = name[:strings.IndexAny(name+".", ".-_:")]
	return !strings.Contains(filepath.Base(location), ".go:") && (name == "changelog" || name == "changes")
}

func isScaffolding(label string) bool {
	return slices.ContainsFunc([]string{"/testutil", "/test/", "/tests/", "/mock", "/example", "/_example", "/bench"},
		func(part string) bool { return strings.Contains(label, part) })
}

// find returns, for each term of a text, which of the question's it is or stands for, or -1.
func (q question) find(text string) (said []int) {
	for term := range q.analyzer.Terms(text) {
		i := slices.Index(q.terms, term)
		if kindred := words.Kindred(term); i < 0 && kindred != nil {
			i = slices.IndexFunc(q.terms, func(asked string) bool { return slices.Contains(kindred, asked) })
		}
		said = append(said, i)
	}
	return said
}

// share returns how much of the question's weight is said.
func (q question) share(said []int) float64 {
	var held, total float64
	for i, weight := range q.weights {
		if total += weight; slices.Contains(said, i) {
			held += weight
		}
	}
	return held / total
}

// closest returns the most of the question's weight that is said within a few sentences, with what their heading says.
func (q question) closest(heading, said []int) (best float64) {
	best = q.share(heading)
	for i, term := range said {
		if term >= 0 {
			best = max(best, q.share(slices.Concat(heading, said[i:min(len(said), i+window)])))
		}
	}
	return best
}

// wholly reports whether all is said but everyday verbs.
func (q question) wholly(said []int) bool {
	for i, term := range q.terms {
		if !words.Incidental(term) && !slices.Contains(said, i) {
			return false
		}
	}
	return true
}

// cohesion returns the share of the question's terms that stand near another of them.
func (q question) cohesion(said []int) float64 {
	near := map[int]bool{}
	for i, term := range said {
		for _, other := range said[i+1 : min(len(said), i+1+nearby)] {
			if term >= 0 && other >= 0 && other != term {
				near[term], near[other] = true, true
			}
		}
	}
	return float64(len(near)) / float64(len(q.terms))
}

// inOneLine reports whether one line holds most of what a text has of the question.
func (q question) inOneLine(text string) bool {
	needed := floor * q.share(q.find(text))
	for line := range strings.Lines(text) {
		if q.share(q.find(line)) >= needed {
			return true
		}
	}
	return false
}

// excerptSize is the length in characters of an excerpt.
const excerptSize = 480

// excerpt returns the stretch of a text that holds most of the question, from the start of a sentence that holds some.
func (q question) excerpt(text string) string {
	if len(text) <= excerptSize {
		return words.Line(text, excerptSize)
	}
	start, best, lineStart := 0, 0.0, 0
	for line := range strings.Lines(text) {
		for offset, sentence := range words.Sentences(line) {
			if own := q.share(q.find(sentence)); own > 0 {
				if weight := own + 2*q.share(q.find(words.Line(text[lineStart+offset:], excerptSize))); weight > 1.1*best { // what comes first is more likely the explanation
					start, best = lineStart+offset, weight
				}
			}
		}
		lineStart += len(line)
	}
	return words.Line(text[start:], excerptSize)
}
