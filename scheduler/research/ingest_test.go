package research_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/research"
)

func counts(r research.IngestResult) [4]int {
	return [4]int{r.Added, r.Updated, r.Removed, r.Unchanged}
}

// found names the places, relative to the documents, that match a query.
func (b *bench) found(query string) string {
	var places []string
	for _, hit := range b.search(query) {
		places = append(places, strings.TrimPrefix(hit.Location, b.docs+"/"))
	}
	slices.Sort(places)
	return strings.Join(places, " ")
}

func TestIngestionFollowsTheFiles(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	if got := counts(b.ingest("a.md", "The walrus swims.", "b c#1.txt", "The heron wades.", "sub/c.md", "The otter dives.")); got != [4]int{3, 0, 0, 0} {
		t.Fatal(got)
	}
	commits := must(b.graph.Stats(t.Context())).Commits
	if got := counts(b.ingest("a.md", "The walrus swims.")); got != [4]int{0, 0, 0, 3} || must(b.graph.Stats(t.Context())).Commits != commits {
		t.Errorf("the same content again: %v", got)
	}
	b.remove("sub")
	if got := counts(b.ingest("a.md", "The beluga swims.")); got != [4]int{0, 1, 1, 1} || b.says("walrus") || b.says("otter") {
		t.Errorf("a change of the same size, and a deletion: %v", got)
	}
	if got := b.found("walrus otter beluga heron"); got != "a.md:1 b c#1.txt:1" {
		t.Errorf("found %s", got)
	}

	b.ok(os.RemoveAll(filepath.Join(b.data, "cache")))
	b.update(`DROP ALL`)
	if b.found("heron") != "" || counts(b.ingest()) != [4]int{2, 0, 0, 0} || b.found("heron") == "" {
		t.Error("the graph is the truth, whatever the caches hold")
	}
	b.remove(".")
	if got := counts(b.ingest()); got != [4]int{0, 0, 2, 0} {
		t.Errorf("the whole directory is gone: %v", got)
	}
	if _, err := b.Ingest(t.Context(), research.IngestRequest{Paths: []string{b.docs}}); err == nil || fault.From(err).Code != "source_not_found" {
		t.Errorf("a path that is not there: %v", err)
	}
}

func TestWhatIsLeftOut(t *testing.T) {
	t.Parallel()
	token := "ghp_" + strings.Repeat("aB3xY9", 6)
	for _, repository := range []bool{false, true} {
		b := newBench(t)
		if repository {
			b.git(b.docs, "init", "-q")
		}
		b.write(b.scratch, "outside.md", "walrus")
		b.ok(os.Symlink(filepath.Join(b.scratch, "outside.md"), filepath.Join(b.docs, "link.md")))
		result := b.ingest(".gitignore", "build/\n*.txt\n!kept.txt\n", "build/a.md", "walrus", "a.txt", "walrus", "kept.txt", "walrus",
			"sub/.gitignore", "b.md\n", "sub/b.md", "walrus", ".env", "walrus", "node_modules/x/README.md", "walrus", "binary.md", "walrus\x00\x01",
			"secrets.rst", "walrus", "data.json", `{"walrus": 1}`, "bad.ttl", "<walrus> .", "setup.md", "The walrus key is "+token+" \x1b[31mred.")
		if got := b.found("walrus"); got != "kept.txt:1 setup.md:1" || b.says(token) || b.says("\x1b") {
			t.Errorf("in a repository (%t): found %s", repository, got)
		}
		contains(t, fmt.Sprint(result.Notes), "bad.ttl:1", "holds secrets", "setup.md what looks like a secret")

		must(b.Ingest(t.Context(), research.IngestRequest{Paths: []string{filepath.Join(b.docs, "build")}}))
		b.ingest(".gitignore", "build/\n*.txt\n")
		if got := b.found("walrus"); got != "build/a.md:1 setup.md:1" {
			t.Errorf("what was named stays, and what is newly ignored goes: found %s", got)
		}
	}
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	const clean = "---\ntitle: Café\n---\n\n## Menu\n\nThe walrus\nswims far out.\n"
	utf16 := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean))
	b.ingest("clean.md", clean, "bom.md", "\ufeff"+clean, "crlf.MD", strings.ReplaceAll(clean, "\n", "\r\n"), "utf16.md", utf16,
		"pasted.md", strings.Replace(clean, "The walrus", "\x1b[32mThe\u00a0walrus\x1b[0m", 1))
	hits := b.search("walrus")
	for _, hit := range hits {
		if hit.Title != "Café > Menu" || hit.Text != "The walrus swims far out." || !strings.HasSuffix(hit.Location, ":7") || len(hits) != 5 {
			t.Errorf("%+v", hit)
		}
	}
}

func TestTangledMarkdownIsReadAsText(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	result := b.ingest("deep.md", strings.Repeat(">", 50_000)+"\n\nwalrus", "open.md", strings.Repeat("[a](", 50_000)+"\n\nwalrus")
	if len(result.Notes) != 2 || b.found("walrus") != "deep.md:3 open.md:3" {
		t.Errorf("%+v, found %s", result, b.found("walrus"))
	}
}

func TestASourceStatesNoAxiomAndNoControlState(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	waiting := b.drive(scheduler.SubmitRequest{Objective: "quantum gravity"})
	result := b.ingest("data.trig", `@prefix : <urn:x:> . @prefix gyre: <urn:gyre:vocab#> .
		@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
		:a :likes :b ; a :A ; owl:sameAs :c ; rdfs:label "walrus" . :b :likes :d . :A rdfs:subClassOf :B . :likes a owl:TransitiveProperty .
		<urn:gyre:system> { <`+string(waiting.ID)+`> gyre:addressedBy :a ; gyre:status "completed" . :a :in :system }`)
	contains(t, fmt.Sprint(result.Notes), "5 axioms and statements")
	if !b.holds(`PREFIX : <urn:x:> ASK { :a :likes :b ; a :A ; :in :system }`) || b.found("walrus") != "data.trig" {
		t.Error("the data is missing")
	}
	if b.holds(`PREFIX : <urn:x:> ASK { { :a a :B } UNION { :a :likes :d } UNION { :c ?p ?o } UNION { ?l gyre:status "completed" } UNION { GRAPH <urn:gyre:system> { :a ?p ?o } } }`) {
		t.Error("a source stated more than data")
	}
}

func TestAGoModuleAndItsHistory(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write(b.docs, "go.mod", "module example.com/kv\n", "cache/cache.go",
		"package cache\n\nimport \"sync\"\n\ntype LRU[K any] struct{ Size int; mu sync.Mutex }\n\n// Evict drops the coldest entry.\nfunc (c *LRU[K]) Evict() {}\n")
	b.git(b.docs, "init", "-q")
	b.git(b.docs, "add", ".")
	b.git(b.docs, "commit", "-qm", "Bound the cache\n\nIt grew without limit.")
	b.git(b.docs, "commit", "-qm", "Say nothing", "--allow-empty")
	b.write(b.docs, "a b.cfg", "1")
	b.git(b.docs, "add", ".")
	b.git(b.docs, "commit", "-qm", "Prefetch eagerly")
	b.ingest()
	b.git(b.docs, "revert", "--no-edit", "HEAD")
	if got := counts(b.ingest()); got != [4]int{1, 0, 0, 4} {
		t.Errorf("one more commit: %v", got)
	}
	for _, ask := range []string{
		`?file gyre:inPackage [ rdfs:label "example.com/kv/cache" ; gyre:imports <urn:gyre:go:sync> ] . ?commit gyre:touched ?file ; gyre:title "Bound the cache"`,
		`<urn:gyre:go:example.com/kv/cache#LRU.Evict> a gyre:Symbol . ?field rdfs:label "cache.LRU.Size"`,
		`?commit gyre:title "Prefetch eagerly" ; a gyre:Invalid`,
	} {
		if !b.holds("ASK { " + ask + " }") {
			t.Errorf("not in the graph: %s", ask)
		}
	}
	if contains(t, b.found("grew without limit"), ", commit "); b.found("coldest entry") != "cache/cache.go:7" {
		t.Errorf("found %s", b.found("coldest entry"))
	}
}

func TestAPDF(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip("pdftotext is not installed")
	}
	pdf := "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Kids[3 0 R 5 0 R]/Count 2>> endobj\n"
	for i, text := range []string{"Sea mammals", "The walrus swims far out."} {
		content := "BT /F 12 Tf 72 700 Td (" + text + ") Tj ET"
		pdf += fmt.Sprintf("%d 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n"+
			"%[2]d 0 obj <</Length %d>> stream\n%s\nendstream endobj\n", 3+2*i, 4+2*i, len(content), content)
	}
	b := newBench(t)
	result := b.ingest("sea.pdf", pdf+"trailer <</Root 1 0 R>>\n%%EOF\n", "torn.pdf", "%PDF-1.4\n")
	if contains(t, fmt.Sprint(result.Notes), "torn.pdf left out: pdftotext cannot read it"); b.found("walrus") != "sea.pdf, page 2" {
		t.Errorf("found %s", b.found("walrus"))
	}
}

func TestCompileAndReview(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.ingest("go.mod", "module example.com/kv\n", "kv.go", "package kv\n\nfunc Open() {}\n", "trial.md", "Writes took 2 ms.", "design.md",
		"# Write buffer\n\nThe write buffer is flushed hourly. Is that enough?\nA flush is fast, as [the trial](trial.md) shows.\n\n"+
			"Call `kv.Open` before anything else. We like it very much.\n\n```sh\nthis listing makes no claim at all\n```\n")
	request := research.SourceRequest{Source: filepath.Join(b.docs, "design.md")}
	compiled := must(b.Compile(t.Context(), request))
	var got []string
	for _, c := range compiled.Claims {
		got = append(got, fmt.Sprint(filepath.Base(c.Location), " ", c.Text, c.Concepts, len(c.RestsOn), c.Grounded))
		contains(t, c.Passage, c.Text)
	}
	want := []string{
		"design.md:3 The write buffer is flushed hourly.[write buffer] 0 true", "design.md:4 A flush is fast, as the trial shows.[] 1 true",
		"design.md:6 Call `kv.Open` before anything else.[] 1 true", "design.md:6 We like it very much.[] 0 false",
	}
	if diff := cmp.Diff(want, got); diff != "" || compiled.NClaims != 4 || compiled.NGrounded != 3 {
		t.Error(compiled.NClaims, compiled.NGrounded, diff)
	}

	violations := func() string {
		review := must(b.Review(t.Context(), request))
		if review.Passed != (len(review.Violations) == 0) {
			t.Errorf("%+v", review)
		}
		return fmt.Sprint(review.Violations)
	}
	if got := violations(); got != "[]" {
		t.Error(got)
	}
	b.update(`INSERT { ?trial a gyre:Invalid } WHERE { ?trial rdfs:label "kv/trial.md" }`)
	contains(t, violations(), "tainted", "kv/trial.md, which is marked invalid")
	b.update(`DELETE WHERE { ?trial a gyre:Invalid }`)
	b.remove("trial.md")
	contains(t, violations(), "unresolved_reference", "design.md:4", "kv/trial.md, which does not exist")

	b.write(b.docs, "design.md", "Studies show that buffers are good. Call `kv.Flush` at the end.\n")
	if contains(t, violations(), "ungrounded", "kv.Flush, which is not declared"); b.says("We like it") {
		t.Error("a compiled claim outlived its document")
	}
}

func TestReviewFailsAfterACitedPaperIsRetracted(t *testing.T) {
	t.Parallel()
	service := newOpenAlex(t)
	b := newBench(t, service.use())
	b.write(b.docs, "design.md", "Combining is faster (https://openalex.org/W1).\n")
	review := func(source string) bool {
		return must(b.Review(t.Context(), research.SourceRequest{Source: source})).Passed
	}
	for i, retracted := range []bool{false, true} {
		service.offer(work{"W1", "Flat combining beats fine locks", retracted})
		b.drive(scheduler.SubmitRequest{Objective: fmt.Sprint("question ", i)})
		if review(filepath.Join(b.docs, "design.md")) == retracted || review("https://openalex.org/W1") == retracted {
			t.Errorf("with the paper retracted (%t), a review went the other way", retracted)
		}
	}
}
