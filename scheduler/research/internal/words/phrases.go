package words

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// maxPhrase is the most words in a concept's name.
const maxPhrase = 3

// Phrase is the name of a concept. Spellings with one Key name one concept.
type Phrase struct {
	Key   string // its stems, joined by hyphens
	Label string
}

// Broader returns the phrase without its first word, if that leaves two:
// a "blocked bloom filter" is a "bloom filter".
func (p Phrase) Broader() (Phrase, bool) {
	_, key, _ := strings.Cut(p.Key, "-")
	_, label, _ := strings.Cut(p.Label, " ")
	return Phrase{key, label}, strings.Contains(key, "-")
}

func phraseOf(run []token) Phrase {
	stems, spellings := make([]string, len(run)), make([]string, len(run))
	for i, t := range run {
		stems[i], spellings[i] = t.stem, t.lower
	}
	return Phrase{strings.Join(stems, "-"), strings.Join(spellings, " ")}
}

// Name returns the phrase for a concept that a vocabulary has labelled. Its Key is empty if the label has no words.
func (a *Analyzer) Name(label string) Phrase {
	return phraseOf(slices.DeleteFunc(slices.Collect(a.tokens(label)), func(t token) bool { return t.class == function }))
}

// runs yields each longest stretch of nominal words, and the last verb or noun before it in its clause. The slice is reused.
func (a *Analyzer) runs(text string) iter.Seq2[[]token, *word] {
	return func(yield func([]token, *word) bool) {
		var run []token
		var before *word
		for t := range a.tokens(text) {
			if len(run) > 0 && (!t.nominal || !t.joined) {
				if !yield(run, before) {
					return
				}
				run, before = run[:0], nil
			}
			switch {
			case t.nominal && t.joined:
				run = append(run, t)
			case t.nominal:
				run, before = append(run, t), nil
			case t.class != function || t.lower == "not" || t.lower == "cannot":
				if before == nil || before.class != function { // "does not prevent" stays negated
					before = t.word
				}
			}
		}
		if len(run) > 0 {
			yield(run, before)
		}
	}
}

// names reports whether a stretch of words reads as the name of something specific.
func names(run []token) bool {
	return len(run) <= maxPhrase && !strings.HasSuffix(run[len(run)-1].lower, "ed") &&
		slices.ContainsFunc(run, func(t token) bool { return t.class == content })
}

// Grams returns every phrase that occurs in a text, as a candidate to look up among known concepts.
func (a *Analyzer) Grams(text string) []Phrase {
	var grams []Phrase
	for run := range a.runs(text) {
		for start := range run {
			for end := start + 1; end <= min(len(run), start+maxPhrase); end++ {
				if names(run[start:end]) {
					grams = append(grams, phraseOf(run[start:end]))
				}
			}
		}
	}
	return grams
}

// Tally counts the phrases of one document, to find what it is about. The zero Tally is ready.
type Tally struct {
	places  map[[maxPhrase]string]int // by stems
	tallied []tallied
}

type tallied struct {
	words  [maxPhrase]token
	length int
	weight int
	headed bool // it has stood in a heading
	whole  bool // it has stood by itself, and is not just where two other phrases meet
}

// Concept is a phrase with its weight in a document.
type Concept struct {
	Phrase
	Weight int
	// Specific says that it has several words, none that any technical text uses, and that both a heading and the text name it.
	Specific bool
}

// The weights of one occurrence of a phrase.
const (
	InText    = 1
	InHeading = 2
)

// Add counts the phrases of two or three words in a text, and in a heading single words too.
// It returns what the text says that it prevents, reduces or fixes.
func (t *Tally) Add(a *Analyzer, text string, weight int) (remedied []Phrase) {
	for run, before := range a.runs(text) {
		for i := range len(run) - 1 {
			t.count(run[i:i+2], weight, len(run) == 2)
		}
		if len(run) == maxPhrase || len(run) == 1 && weight == InHeading {
			t.count(run, weight, true)
		}
		if object := run[max(0, len(run)-maxPhrase):]; before != nil && before.remedy && names(object) {
			remedied = append(remedied, phraseOf(object))
		}
	}
	return remedied
}

func (t *Tally) count(run []token, weight int, whole bool) {
	if !names(run) || len(run) > 1 && run[0].stem == run[1].stem { // "Reset resets"
		return
	}
	var stems [maxPhrase]string
	for i, word := range run {
		stems[i] = word.stem
	}
	place, seen := t.places[stems]
	if !seen {
		if t.places == nil {
			t.places = map[[maxPhrase]string]int{}
		}
		place, t.places[stems] = len(t.tallied), len(t.tallied)
		t.tallied = append(t.tallied, tallied{length: len(run)})
		copy(t.tallied[place].words[:], run)
	}
	c := &t.tallied[place]
	c.weight, c.whole, c.headed = c.weight+weight, c.whole || whole, c.headed || weight == InHeading
}

// Top returns at most n phrases of at least the given weight, heaviest first.
func (t *Tally) Top(n, minWeight int) []Concept {
	var top []Concept
	for _, c := range t.tallied {
		if run := c.words[:c.length]; c.whole && c.weight >= minWeight {
			specific := len(run) > 1 && c.headed && c.weight > InHeading && !slices.ContainsFunc(run, func(t token) bool { return t.class != content })
			top = append(top, Concept{phraseOf(run), c.weight, specific})
		}
	}
	slices.SortFunc(top, func(a, b Concept) int { return cmp.Or(b.Weight-a.Weight, strings.Compare(a.Key, b.Key)) })
	return top[:min(n, len(top))]
}
