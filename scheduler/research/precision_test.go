package research_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/scheduler/research"
)

func TestWhichReferencesAreStale(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	const checkout, published = "kv", "kv@v1.2.0"
	for _, dir := range []string{checkout, published} {
		b.write(filepath.Join(b.docs, dir), "go.mod", "module example.com/"+strings.ReplaceAll(dir, "@", "-")+"\n", "rules/rules.go", "package rules\n",
			"kv.go", "package kv\n\n// Deprecated: use Open.\nfunc Legacy() {}\n")
	}
	b.ingest()
	for _, c := range []struct {
		dir, text string
		stale     bool
	}{
		{checkout, "The rules are in `rules/mine.go`.", true},
		{checkout, "Create a file called `rules/mine.go` for it.", false},
		{checkout, "1. Add samples in `rules/mine.go`.", false},
		{checkout, "Each rule has a file in `rules/` (for example `rules/mine.go`).", false},
		{checkout, "Add a `case` to the switch in `rules/mine.go`.", true},
		{checkout, "Start by calling `kv.Legacy` once.", true},
		{checkout, "```go\nkv.Legacy()\n```", true},
		{checkout, "```go\nkv.Legacy() // the old way\n```", false},
		{checkout, "We no longer call `kv.Legacy` here.", false},
		{checkout, "See [the guide](server/doc/guide.md).", true},
		{published, "See [the guide](server/doc/guide.md).", false},
		{published, "See [the guide](rules/guide.md).", true},
	} {
		b.write(filepath.Join(b.docs, c.dir), "page.md", c.text+"\n")
		review := must(b.Review(t.Context(), research.SourceRequest{Source: filepath.Join(b.docs, c.dir, "page.md")}))
		if review.Passed == c.stale {
			t.Errorf("in %s, %q: want stale = %t, got %v", c.dir, c.text, c.stale, review.Violations)
		}
	}
}

func TestAProofDoesNotSayThatASymbolRestsOnItself(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.ingest("go.mod", "module example.com/kv\n", "kv.go", "package kv\n\nfunc Open() {}\n", "use.md", "Call `kv.Flush` at the end.\n")
	topics := b.reason().NewTopics
	want := []string{"kv/use.md:1 is tainted, because", "  kv/use.md:1 rests on kv.Flush.", "  kv.Flush is invalid."}
	if len(topics) != 1 || !slices.Equal(topics[0].Why, want) {
		t.Errorf("%+v", topics)
	}
}

func TestTheVocabularyOfASharedLibraryIsNoLink(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	const filters = "# Bloom filters\n\nA bloom filter spares a read. Each table has a bloom filter. The bloom filter is small.\n"
	for _, name := range []string{"db", "app"} {
		b.write(filepath.Join(b.docs, name), "go.mod", "module example.com/"+name+"\n", "README.md", filters,
			"code.go", "package "+name+"\n\nimport _ \"example.com/bloom\"\n")
	}
	b.ingest("bloom/go.mod", "module example.com/bloom\n", "bloom/bloom.go", "package bloom\n", "bloom/README.md", filters)
	b.quiet()
	b.ingest("bloom/README.md", "Sets of bits.\n")
	b.fires("cross-domain", "example.com/db", "example.com/app")
}

func TestEntriesOfAChangeLogDoNotAddUpToAnAnswer(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.ingest("CHANGELOG.md", "# 1.2\n\n- Speed up the lease table\n- Log each snapshot checksum\n- Retry a torn upload\n")
	for question, want := range map[string]bool{"snapshot checksum": true, "lease table snapshot checksum": false} {
		if hits := b.search(question); len(hits) != 1 || hits[0].Relevant != want {
			t.Errorf("%q: want relevant = %t, got %+v", question, want, hits)
		}
	}
}

func TestFrontMatterWithTrailingSpaces(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.ingest("a.md", "--- \ntitle: Leases  \nzebra: no\n---\t\nA lease expires hourly.\n\n---\n")
	hits := b.search("lease")
	if len(hits) != 1 || hits[0].Title != "Leases" || filepath.Base(hits[0].Location) != "a.md:5" || b.says("zebra") {
		t.Errorf("%+v", hits)
	}
}

func TestTheNoteOnADocumentWithANULNamesIt(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write(b.docs, "a.md", "A lease\x00 expires.\n")
	result := must(b.Ingest(t.Context(), research.IngestRequest{Paths: []string{filepath.Join(b.docs, "a.md")}}))
	contains(t, fmt.Sprint(result.Notes), "a.md", "NUL")
}
