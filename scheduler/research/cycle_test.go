package research_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/research"
)

type work struct {
	id, title string
	retracted bool
}

// openAlex is a loopback service that answers every search with the works on offer.
type openAlex struct {
	*httptest.Server
	mu    sync.Mutex
	works []work
	spent bool
	asked []string
}

func newOpenAlex(t *testing.T) *openAlex {
	s := &openAlex{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.asked = append(s.asked, r.URL.Query().Get("search")); s.spent {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		var results []string
		for _, work := range s.works {
			results = append(results, fmt.Sprintf(`{"id":"https://openalex.org/%s","title":%q,"is_retracted":%t}`, work.id, work.title, work.retracted))
		}
		fmt.Fprintf(w, `{"meta":{"next_cursor":null},"results":[%s]}`, strings.Join(results, ","))
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *openAlex) use(queries ...string) func(*bench, *research.Config) {
	return func(_ *bench, c *research.Config) {
		c.Discover, c.Papers.OpenAlexURL, c.Papers.Queries = true, s.URL, queries
	}
}

func (s *openAlex) offer(works ...work) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.works, s.spent = works, works == nil
}

func (s *openAlex) questions() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.asked, "; ")
}

func withCorpus(b *bench, c *research.Config) { c.Corpus = []string{b.docs} }

func TestAResearchLoopCompletesOnLocalDocuments(t *testing.T) {
	t.Parallel()
	b := newBench(t, withCorpus)
	b.write(b.docs, "leases.md", leaseNotes, "logs.md", "# Logs\n\nA log expires after a week.\n")
	result := b.drive(scheduler.SubmitRequest{Objective: "When does a lease expire?"})
	if !result.Done || result.Reason != loop.ReasonGoalMet || result.Iters != 1 || result.WorkerCalls != 0 {
		t.Fatalf("%+v", result)
	}
	brief := must(b.Brief(t.Context(), research.TopicRequest{LoopID: result.ID.Slug()}))
	contains(t, brief.Markdown, `"A lease expires after ten seconds unless its holder renews it." [1]`, "[1] "+filepath.Join(b.docs, "leases.md:3"))
	if len(brief.Sources) != 1 || !b.holds(`ASK { <`+string(result.ID)+`> gyre:addressedBy/gyre:title "Leases" }`) {
		t.Errorf("sources: %+v", brief.Sources)
	}

	if result := b.drive(scheduler.SubmitRequest{Objective: "How are leases enforced?"}); !result.Done {
		t.Errorf("a verb that the source lacks kept it from the question: %+v", result.Standing)
	}

	demanding := scheduler.SubmitRequest{Objective: "lease expiry and renewal by the holder"}
	demanding.MinSources = new(2)
	if result := b.drive(demanding); result.Done || result.Reason != loop.ReasonNoSources {
		t.Errorf("one source met min_sources 2: %+v", result.Standing)
	}
}

func TestAQuestionThatTheCorpusDoesNotCoverStaysOpen(t *testing.T) {
	t.Parallel()
	b := newBench(t, withCorpus)
	b.write(b.docs, "leases.md", leaseNotes, "cache.md", "# Cache\n\nThe memory cache reports an error when it is full. A correction follows in the next release of the system.\n")
	var ids []loop.ID
	for _, question := range []string{"quantum error correction for memory systems", "How do car leases affect income tax?", "Kubernetes cache"} {
		result := b.drive(scheduler.SubmitRequest{Objective: question})
		if ids = append(ids, result.ID); result.Done || result.Reason != loop.ReasonNoSources || !result.Status.Live() || len(b.search(question)) == 0 {
			t.Errorf("%q: %+v", question, result.Standing)
		}
	}
	b.write(b.docs, "qec.md", "Surface codes give quantum error correction for a memory.\n")
	b.cycle()
	for i, want := range []loop.Status{loop.Completed, loop.Waiting, loop.Waiting} {
		if got := must(b.loops.Show(t.Context(), named(ids[i]))); got.Status != want {
			t.Errorf("after the corpus grew, %s is %s", ids[i], got.Status)
		}
	}
}

func TestAWorkersQuotationsAreChecked(t *testing.T) {
	t.Parallel()
	b := newBench(t, func(_ *bench, c *research.Config) { c.Worker = "scholar" })
	b.ingest("leases.md", leaseNotes)
	b.write(b.scratch, "reply", `{"findings": [
		{"statement": "Leases are short.", "source": 1, "quotation": "expires  after ten seconds"},
		{"statement": "Leases are long.", "source": 1, "quotation": "expires after ten hours"},
		{"statement": "Leases are cheap.", "source": 7, "quotation": "expires after ten seconds"}], "questions": ["Who renews?"]}`)
	request := scheduler.SubmitRequest{Objective: "When does a lease expire?"}
	request.Worker = "scholar"
	result := b.drive(request)
	contains(t, b.lastPrompt(), scheduler.Fence("source 1", "Leases\nA lease expires after ten seconds unless its holder renews it."))
	contains(t, result.Detail, "Dropped 2 findings")
	brief := must(b.Brief(t.Context(), research.TopicRequest{LoopID: string(result.ID)}))
	if len(brief.Findings) != 1 || brief.Findings[0].Statement != "Leases are short." || !slices.Equal(brief.Questions, []string{"Who renews?"}) {
		t.Errorf("%+v", brief)
	}
	if compiled := must(b.Compile(t.Context(), research.SourceRequest{Source: filepath.Join(b.docs, "leases.md")})); !slices.Equal(compiled.Findings, brief.Findings) {
		t.Errorf("%+v", compiled)
	}
}

func TestAnUnavailableServiceIsNotNothingFound(t *testing.T) {
	t.Parallel()
	service := newOpenAlex(t)
	b := newBench(t, service.use(), withCorpus)
	service.offer(work{"W1", "Tides of the North Sea", false})
	if result := b.drive(scheduler.SubmitRequest{Objective: "flat combining"}); result.Reason != loop.ReasonNoSources {
		t.Errorf("nothing found: %+v", result.Standing)
	}
	service.offer()
	if result := b.drive(scheduler.SubmitRequest{Objective: "hazard pointers"}); result.Reason != research.ReasonSourceUnavailable {
		t.Errorf("unavailable: %+v", result.Standing)
	}
	b.write(b.docs, "a.md", "See [the plan](plan.md) for more.")
	result := must(b.Cycle(t.Context(), research.CycleRequest{}))
	if contains(t, result.Stages[0].Error, "OpenAlex is unavailable"); len(result.NewTopics) != 1 {
		t.Errorf("a failed stage stopped the cycle: %+v", result)
	}
}

func TestOnlyAcceptedTopicsLeaveTheMachine(t *testing.T) {
	t.Parallel()
	service := newOpenAlex(t)
	b := newBench(t, service.use())
	b.ingest("a.md", "Our [secret merger](plan.md) closes soon.")
	topic := b.cycle().NewTopics[0]
	if b.cycle(); service.questions() != "" {
		t.Fatalf("a proposed topic asked for %q", service.questions())
	}
	must(b.Accept(t.Context(), research.TopicRequest{LoopID: topic.LoopID}))
	b.cycle()
	contains(t, service.questions(), "merger")
}

func TestEveryStage(t *testing.T) {
	t.Parallel()
	service := newOpenAlex(t)
	b := newBench(t, withCorpus, service.use("leases"), func(_ *bench, c *research.Config) { c.Standardize, c.Distill, c.SynthesizeSearch = true, true, true })
	service.offer(work{"W1", "Tides of the North Sea", false})
	b.write(b.docs, "leases.md", "# Leases\n\nA lease expires when clock drift is too large. A holder must bound its clock drift.\n",
		"clocks.md", "The drift clock is odd. A drift clock is rare.\n")
	b.update(`INSERT DATA { <urn:x:hasPart> a owl:ObjectProperty . <urn:x:a> <urn:y:has_parts> <urn:x:b> }`)
	question := b.submit(scheduler.SubmitRequest{Objective: "When does a lease expire?"})
	develop := b.submit(task("mend billing", b.workspace(poolFailure), "fixer"))

	result := b.cycle()
	var names []string
	for _, stage := range result.Stages {
		if names = append(names, stage.Name); stage.Skipped || stage.Summary == "" {
			t.Errorf("%+v", stage)
		}
	}
	contains(t, strings.Join(names, " "), "discover breadth acquire reason assimilate standardize execute distill synthesize synthesize_search")
	if !slices.Equal(result.Executed, []string{string(develop)}) || !must(b.loops.Show(t.Context(), named(question))).Done {
		t.Errorf("executed %q", result.Executed)
	}
	if len(result.Drift) != 2 {
		t.Errorf("gyre's own terms are all declared, so want two drifts: %+v", result.Drift)
	}
	contains(t, string(must(json.Marshal(result.Drift))), `rdfs:subPropertyOf \u003curn:x:hasPart`, "may be one concept")
	draft := filepath.Join(b.scratch, ".specify", "specs", question.Slug(), "spec.md")
	contains(t, string(must(os.ReadFile(draft))), "Candidate requirements\n\n- A holder must bound its clock drift. [1]")
	contains(t, must(b.Brief(t.Context(), research.TopicRequest{LoopID: string(question)})).Markdown, `How does "clock drift" bear on`)
	if !b.holds(`ASK { ?cycle a gyre:Cycle ; gyre:hasCycleStage [ gyre:stageName "breadth" ; gyre:milliseconds ?ms ] }`) {
		t.Error("the cycle was not recorded")
	}

	b.write(filepath.Dir(draft), "spec.md", "mine")
	if b.cycle(); string(must(os.ReadFile(draft))) != "mine" {
		t.Error("an edited draft was overwritten")
	}
}

func TestStagesThatAreOffDoNothing(t *testing.T) {
	t.Parallel()
	b := newBench(t, withCorpus, func(_ *bench, c *research.Config) { c.Breadth, c.Reason, c.Execute = false, false, false })
	b.ingest("a.md", "See [the plan](plan.md) for more.")
	b.write(b.docs, "leases.md", leaseNotes)
	b.submit(task("mend billing", b.workspace(poolFailure), "fixer"))
	result := must(b.Orchestrate(t.Context(), research.OrchestrateRequest{Action: "loop_cycle"}))
	var ran []string
	for _, stage := range result.Stages {
		if !stage.Skipped {
			ran = append(ran, stage.Name)
		}
	}
	if !slices.Equal(ran, []string{"acquire", "assimilate", "synthesize"}) || len(result.NewTopics)+len(result.Executed)+len(b.search("lease")) > 0 {
		t.Errorf("%+v", result)
	}
}

func TestAQuietCycleWakesForAnyChange(t *testing.T) {
	t.Parallel()
	b := newBench(t, withCorpus)
	b.write(b.docs, "a.md", "See [the plan](plan.md) for more.", "plan.md", "The plan is simple.")
	b.cycle()
	b.cycle()
	if summary := b.cycle().Stages[3].Summary; summary != "nothing has changed" {
		t.Errorf("the third cycle's reason stage: %s", summary)
	}
	b.update(`INSERT { ?plan a gyre:Invalid } WHERE { ?plan rdfs:label "docs/plan.md" }`)
	if spawned := b.cycle().NewTopics; len(spawned) != 1 {
		t.Errorf("after an update: %+v", spawned)
	}
}
