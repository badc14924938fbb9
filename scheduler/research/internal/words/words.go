// Package words analyses prose: its terms for searching, its sentences, and the
// phrases that name its concepts. Stemming and the word lists are English; other
// languages are matched by whole words, or by character pairs where they use no spaces.
package words

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/clipperhouse/uax29/v2/sentences"
	"golang.org/x/text/unicode/norm"
)

// maxWord is the length in bytes past which a word is taken for encoded data.
const maxWord = 64

// Analyzer remembers the words that it has seen. The zero Analyzer is ready. It is not safe for concurrent use.
type Analyzer struct{ known map[string]*word }

// word is what the analysis says of one spelling.
type word struct {
	lower, stem string
	class       class
	nominal     bool     // it can be part of a concept's name
	remedy      bool     // it is a verb such as "mitigate"
	parts       []string // the stems within an identifier such as maxRetryCount
}

// token is one occurrence of a word.
type token struct {
	*word
	joined bool // only spaces or a hyphen part it from the token before
}

func (a *Analyzer) word(spelling string) *word {
	if w, ok := a.known[spelling]; ok {
		return w
	}
	spelling = strings.Clone(spelling) // or the analyzer would keep the whole text
	w := &word{lower: strings.ToLower(spelling)}
	w.stem = stem(w.lower)
	w.class, w.remedy = classOf(w.lower, w.stem), lists().remedy[w.stem]
	if parts := identifierParts(spelling); len(parts) > 1 {
		for _, part := range parts {
			if p := a.word(part); p.class != function {
				w.parts = append(w.parts, p.stem)
			}
		}
	}
	w.nominal = w.class <= vague && !w.remedy && len(w.lower) > 2 && w.parts == nil && !strings.HasSuffix(w.lower, "ly") &&
		!strings.ContainsFunc(w.lower, func(r rune) bool { return !unicode.IsLetter(r) || unspaced(r) })
	if a.known == nil {
		a.known = map[string]*word{}
	}
	a.known[spelling] = w
	return w
}

func stem(lower string) string {
	env := snowballstem.NewEnv(lower)
	english.Stem(env)
	return env.Current()
}

// identifierParts splits at underscores and where the case rises: HTTPServer_test gives HTTP, Server and test.
func identifierParts(spelling string) []string {
	var parts []string
	for piece := range strings.FieldsFuncSeq(spelling, func(r rune) bool { return r == '_' }) {
		runes, start := []rune(piece), 0
		for i := 1; i < len(runes); i++ {
			beginsWord := i+2 < len(runes) && unicode.IsLower(runes[i+1])
			if unicode.IsUpper(runes[i]) && (unicode.IsLower(runes[i-1]) || beginsWord) {
				parts, start = append(parts, string(runes[start:i])), i
			}
		}
		parts = append(parts, string(runes[start:]))
	}
	return parts
}

func unspaced(r rune) bool {
	return r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func inWord(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}

func wordLength(text string) int {
	for i, r := range text {
		if (r < 'a' || r > 'z') && (!inWord(r) || unspaced(r)) {
			return i
		}
	}
	return len(text)
}

func (a *Analyzer) tokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		rest, joined := norm.NFKC.String(text), false
		for rest != "" {
			r, size := utf8.DecodeRuneInString(rest)
			end := size
			switch {
			case unspaced(r):
				if next, nextSize := utf8.DecodeRuneInString(rest[size:]); unspaced(next) {
					if !yield(token{word: a.word(rest[:size+nextSize])}) {
						return
					}
				}
				joined = false
			case inWord(r):
				end = wordLength(rest)
				if end <= maxWord && !yield(token{a.word(rest[:end]), joined}) {
					return
				}
				joined = true
			case r != ' ' && r != '-':
				joined = false
			}
			rest = rest[end:]
		}
	}
}

// Terms yields the stems under which a text is indexed: of each word that carries meaning, and of the parts of identifiers.
func (a *Analyzer) Terms(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for t := range a.tokens(text) {
			if t.class == function {
				continue
			}
			if !yield(t.stem) {
				return
			}
			for _, part := range t.parts {
				if !yield(part) {
					return
				}
			}
		}
	}
}

// asked returns the distinct words that a question asks about, in order. Words
// that only frame it ("explain", "best way") are left out, unless it has no others.
func (a *Analyzer) asked(question string) []*word {
	var asked, framing []*word
	seen := map[string]bool{}
	for t := range a.tokens(question) {
		switch {
		case t.class == function || seen[t.stem]:
		case t.class == frame:
			framing = append(framing, t.word)
		default:
			asked = append(asked, t.word)
		}
		seen[t.stem] = true
	}
	if len(asked) == 0 {
		return framing
	}
	return asked
}

// Question returns the stems to search an index for.
func (a *Analyzer) Question(text string) []string {
	var stems []string
	for _, w := range a.asked(text) {
		stems = append(stems, w.stem)
	}
	return stems
}

// Clauses returns what to search for in a program's message: all of its words, then each part
// between its colons that has two or more. Paths, numbers and the names of tests are particular to one run.
func (a *Analyzer) Clauses(message string) []string {
	var clauses []string
	for clause := range strings.SplitSeq(message, ": ") {
		kept := slices.DeleteFunc(strings.Fields(clause), func(field string) bool {
			return strings.ContainsAny(field, "/0123456789") || strings.Contains(field, "::") || strings.HasPrefix(field, "Test")
		})
		clauses = append(clauses, strings.Join(kept, " "))
	}
	whole := strings.Join(clauses, " ")
	if len(a.asked(whole)) == 0 {
		return []string{message}
	}
	clauses = slices.DeleteFunc(clauses, func(clause string) bool {
		stems := a.Question(clause)
		return len(stems) < 2 || !slices.ContainsFunc(stems, func(stem string) bool { return !Commonplace(stem) })
	})
	slices.Reverse(clauses) // the cause comes last
	return slices.Compact(append([]string{whole}, clauses...))
}

// Keywords returns a few plain words to ask an outside service, which wants all of them to match.
func (a *Analyzer) Keywords(text string) []string {
	const most = 6
	var keywords []string
	for _, w := range a.asked(text) {
		if len(keywords) < most {
			keywords = append(keywords, w.lower)
		}
	}
	return keywords
}

// Sentences yields each sentence of a paragraph with its byte offset. Line breaks count as spaces.
func Sentences(paragraph string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		flat, start := strings.ReplaceAll(paragraph, "\n", " "), 0
		for it := sentences.FromString(flat); it.Next(); {
			sentence := flat[start:it.End()]
			if it.End() < len(flat) && !endsSentence(sentence) {
				continue
			}
			if !yield(start, sentence) {
				return
			}
			start = it.End()
		}
	}
}

// endsSentence overrules Unicode's boundaries inside code (a?b, pkg.Name) and after abbreviations.
func endsSentence(text string) bool {
	trimmed := strings.TrimRight(text, " ")
	if last, _ := utf8.DecodeLastRuneInString(text); trimmed == text && last < utf8.RuneSelf {
		return false
	}
	last := trimmed[strings.LastIndexAny(trimmed, " (")+1:]
	return !slices.Contains([]string{"e.g.", "i.e.", "vs.", "cf.", "al.", "Fig.", "Dr."}, last)
}

// Line returns text as one line of at most limit characters, with no control characters.
func Line(text string, limit int) string {
	line := strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if utf8.RuneCountInString(line) <= limit {
		return line
	}
	cut := string([]rune(line)[:limit-1])
	if space := strings.LastIndexByte(cut, ' '); space > len(cut)/2 {
		cut = cut[:space]
	}
	return cut + "…"
}

// minQuotation is the length under which a quotation is too slight to support anything.
const minQuotation = 12

// Quotes reports whether a text holds a quotation word for word, however either is spaced.
func Quotes(text, quotation string) bool {
	quotation = Line(quotation, len(quotation)+1)
	return len(quotation) >= minQuotation && strings.Contains(Line(text, len(text)+1), quotation)
}
