package words

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestAQuestionFindsItsWordsHoweverTheyAreSpelled(t *testing.T) {
	for _, c := range []struct{ question, text string }{
		{"How does compaction work?", "Compactions run in the background."},
		{"retry count", "Set `maxRetryCount` to 3."},
		{"HTTP server", "See HTTPServer_test."},
		{"efficient filter", "An eﬃcient ﬁlter"}, // ligatures, as PDFs have them
		{"caf\u00e9", "CAFE\u0301"},
		{"数据库", "这个数据库很快"},
	} {
		var a Analyzer
		asked, said := a.Question(c.question), slices.Collect(a.Terms(c.text))
		if len(asked) == 0 || slices.ContainsFunc(asked, func(term string) bool { return !slices.Contains(said, term) }) {
			t.Errorf("%q asks for %q, but %q has %q", c.question, asked, c.text, said)
		}
	}
}

func TestSentences(t *testing.T) {
	var got []string
	for _, sentence := range Sentences("Call pkg.Open first, e.g. In a test.\nIs a?b valid? It costs 1.5 ms.") {
		got = append(got, strings.TrimSpace(sentence))
	}
	if diff := cmp.Diff([]string{"Call pkg.Open first, e.g. In a test.", "Is a?b valid?", "It costs 1.5 ms."}, got); diff != "" {
		t.Error(diff)
	}
}

func TestSentencesCoverTheirParagraph(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		paragraph, end := rapid.StringOf(rapid.RuneFrom([]rune("aB.?! \n。é\"("))).Draw(t, "paragraph"), 0
		for offset, sentence := range Sentences(paragraph) {
			if offset != end {
				t.Fatalf("a sentence begins at %d, after one that ends at %d", offset, end)
			}
			end += len(sentence)
		}
		if end != len(paragraph) {
			t.Fatalf("the sentences end at %d of %d", end, len(paragraph))
		}
	})
}

func TestRemedied(t *testing.T) {
	for text, want := range map[string][]string{
		"Our scheme mitigates the thundering herd, and prevents deadlocks.": {"thundering herd", "deadlocks"},
		"Locking does not prevent deadlocks.":                               nil,
		"This avoids errors.":                                               nil,
		"We measure the thundering herd.":                                   nil,
	} {
		var got []string
		for _, phrase := range new(Tally).Add(new(Analyzer), text, InText) {
			got = append(got, phrase.Label)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q remedies %q, want %q", text, got, want)
		}
	}
}

func TestATallyMergesSpellingsAndLeavesOutVaguePhrases(t *testing.T) {
	var tally Tally
	tally.Add(new(Analyzer), "A bloom filter is small. Bloom-filters are fast. The default value is the default value.", InText)
	if diff := cmp.Diff([]Concept{{Phrase{"bloom-filter", "bloom filter"}, 2, false}}, tally.Top(5, 2)); diff != "" {
		t.Error(diff)
	}
	if tally.Add(new(Analyzer), "Bloom filters", InHeading); !tally.Top(1, 2)[0].Specific {
		t.Error("a heading makes it specific")
	}
}

func TestLine(t *testing.T) {
	if got := Line(" one\x1b\n two   three four", 15); got != "one two three…" {
		t.Errorf("got %q", got)
	}
}
