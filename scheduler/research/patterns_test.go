package research_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/reality"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// unreasoned answers queries from all that was asserted, with no inference.
type unreasoned struct{ reasoner.Graph }

func (g unreasoned) Query(ctx context.Context, q reasoner.Query, sink sparql.Sink) (reasoner.QueryInfo, error) {
	if !q.Asserted {
		q.Asserted = true
		q.DefaultGraphs = must(record.Select[ontology.Term](ctx, g.Graph, record.Query{Text: `SELECT ?g { GRAPH ?g {} }`, Asserted: true}))
	}
	return g.Graph.Query(ctx, q, sink)
}

// withoutReasoning returns a second engine on the same data, which sees no inferences.
func (b *bench) withoutReasoning() *research.Engine {
	loops := scheduler.New(scheduler.Options{Graph: b.graph, Dir: b.data})
	return research.New(research.Options{Graph: unreasoned{b.graph}, Scheduler: loops, Dir: b.data})
}

// quiet fails if the facts so far, a near miss, spawn anything.
func (b *bench) quiet() {
	b.t.Helper()
	if spawned := b.reason().NewTopics; len(spawned) > 0 {
		b.t.Fatalf("a near miss spawned %+v", spawned)
	}
}

// fires expects exactly one new topic, of a pattern, that is not spawned with reasoning off and has an inference in its proof.
func (b *bench) fires(pattern string, words ...string) research.Topic {
	b.t.Helper()
	if result := must(b.withoutReasoning().Reason(b.t.Context(), research.ReasonRequest{})); len(result.NewTopics)+len(result.Notes) > 0 {
		b.t.Fatalf("with reasoning off: %+v", result)
	}
	spawned := b.reason().NewTopics
	if len(spawned) != 1 || spawned[0].Pattern != pattern {
		b.t.Fatalf("want one topic of %s, got %+v", pattern, spawned)
	}
	topic := spawned[0]
	if !slices.ContainsFunc(topic.Proof, func(p *reasoner.Proof) bool { return p.Rule != reasoner.RuleAsserted }) {
		b.t.Errorf("the proof has no inference: %q", topic.Why)
	}
	told := strings.Join(append([]string{topic.Objective, topic.Reason}, topic.Why...), "\n")
	b.t.Log(told)
	contains(b.t, told, words...)
	b.quiet()
	return topic
}

const poolFailure = "error: connection pool exhausted"

func TestSharedBlocker(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	failing := func(n int) string {
		return b.workspace(fmt.Sprintf("/srv/app%d/db.go:%d: %s after %dms", n, 10*n, poolFailure, n))
	}
	first := b.drive(task("mend billing", failing(1), "idle"))
	b.drive(task("mend search", failing(2), "idle"))
	b.drive(task("mend mail", b.workspace("error: disk full"), "idle"))
	b.quiet()

	b.ingest("runbook.md", "When the connection pool is exhausted, raise its size.", "logs.md", "Each error is logged.")
	b.drive(task("mend login", failing(3), "idle"))
	topic := b.fires("shared-blocker", poolFailure, "3 unfinished loops", "mend-login ran iteration 1.", "failed with")

	if len(topic.Sources) != 1 || filepath.Base(topic.Sources[0].Source) != "runbook.md" {
		t.Errorf("its sources: %+v", topic.Sources)
	}

	must(b.loops.Cancel(t.Context(), named(first.ID)))
	if withdrawn := b.reason().Withdrawn; !slices.Equal(withdrawn, []string{topic.LoopID}) {
		t.Errorf("with two loops left, %q were withdrawn", withdrawn)
	}
}

func TestFixKnownElsewhere(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	if fixed := b.drive(task("mend billing", b.workspace(poolFailure), "fixer")); !fixed.Done {
		t.Fatalf("%+v", fixed)
	}
	b.drive(task("mend mail", b.workspace("error: disk full"), "idle"))
	if strings.Contains(b.lastPrompt(), "pool.cfg") {
		t.Error("a loop with another failure was told of the fix")
	}
	stuck := b.drive(task("mend search", b.workspace(poolFailure), "idle"))
	contains(t, b.lastPrompt(), "was fixed in loop:develop:mend-billing", "pool.cfg")
	if hints := must(b.withoutReasoning().Hints(t.Context(), stuck.Loop)); len(hints) > 0 {
		t.Errorf("with reasoning off: %q", hints)
	}
}

const leaseNotes = "# Leases\n\nA lease expires after ten seconds unless its holder renews it.\n"

func TestTaintedConclusion(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.ingest("leases.md", leaseNotes, "other.md", "Logs are rotated daily.")
	study := b.drive(scheduler.SubmitRequest{Objective: "When does a lease expire?"})
	built := task("renew leases", b.workspace(poolFailure), "fixer")
	built.DependsOn = []string{string(study.ID)}
	b.drive(built)
	b.remove("other.md")
	b.ingest()
	b.quiet()

	b.remove("leases.md")
	b.ingest()
	b.fires("tainted-conclusion", "docs/leases.md, which does not exist", string(study.ID), "renew-leases is tainted", "is addressed by")
}

func TestADocumentThatNamesARemovedSymbolIsTainted(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.ingest("go.mod", "module example.com/kv\n", "kv.go", "package kv\n\nimport \"errors\"\n\nfunc OpenStore() {}\nfunc Close() {}\n",
		"errors/e.go", "package errors\n",
		"README.md", "Call `OpenStore` first, then `kv.Close`. Use `errors.Is` and `http.Get` as usual.\n\n```go\nkv := other.New()\nkv.Put()\n```\n",
		"CHANGELOG.md", "We dropped `kv.Flush` in this version.\n")
	b.quiet()
	b.ingest("kv.go", "package kv\n\nimport \"errors\"\n\nfunc Open() {}\nfunc Close() {}\n")
	b.fires("tainted-document", "kv.OpenStore is not declared", "README.md:1")
}

func TestSelfGrading(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	judged := func(objective, judge string) {
		request := task(objective, b.workspace(poolFailure), "fixer")
		if request.Judge = judge; !b.drive(request).Done {
			t.Fatal("the loop did not complete")
		}
	}
	judged("mend billing", "stranger")
	b.quiet()
	judged("mend search", "sibling")
	b.fires("self-grading", "loop:develop:mend-search", "the red family", "is judged by sibling")
}

func TestGreenByEditingTheCheck(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.drive(task("mend billing", b.workspace(poolFailure), "fixer"))
	b.quiet()
	b.drive(task("mend search", b.workspace(poolFailure), "cheat"))
	b.fires("green-by-editing", "loop:develop:mend-search", "check.sh is part of the check")
}

func TestFlakyCheck(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.drive(task("mend billing", b.workspace(poolFailure), "fixer")) // red, then green on other code
	b.quiet()

	// The same tree fails, passes and fails.
	request := task("look once", b.workspace(""), "")
	marker := filepath.Join(b.scratch, "marker")
	request.ValidationCmd = fmt.Sprintf("rm %s || { touch %[1]s; false; }", marker)
	b.drive(request)
	request.Objective = "look twice"
	b.drive(request)
	b.fires("flaky-check", "De-flake", "has outcome Pass", "has outcome Fail")

	request.Objective, request.Worker = "mend it", "idle"
	b.ok(os.RemoveAll(marker))
	last := b.drive(request)
	contains(t, b.lastPrompt(), "may not be the fault of your change")
	if hints := must(b.withoutReasoning().Hints(t.Context(), last.Loop)); len(hints) > 0 {
		t.Errorf("with reasoning off: %q", hints)
	}
}

func TestFlakyTestInAReport(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	event := func(action, test string) string {
		return fmt.Sprintf(`{"Action":"run","Package":"kv","Test":"%[1]s"}
{"Action":"output","Package":"kv","Test":"%[1]s","Output":"--- %[3]s: %[1]s (0.00s)\n"}
{"Action":"%[2]s","Package":"kv","Test":"%[1]s"}
`, test, action, strings.ToUpper(action))
	}
	b.ingest("monday.json", event("fail", "TestGet"), "tuesday.json", event("pass", "TestGet"),
		"junit.xml", `<testsuite name="s"><testcase classname="kv" name="put"><failure message="lock timed out"/></testcase></testsuite>`)
	b.quiet()
	if hits := b.search("lock timed out"); len(hits) != 1 || filepath.Base(hits[0].Location) != "junit.xml" {
		t.Errorf("the JUnit failure: %+v", hits)
	}
	b.ingest("twice.json", event("fail", "TestScan")+event("pass", "TestScan"))
	b.fires("flaky-check", "kv::TestScan")
}

func TestBestUnblocker(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	workspace := b.workspace(poolFailure)
	after := func(objective string, before ...loop.ID) loop.ID {
		request := task(objective, workspace, "idle")
		for _, id := range before {
			request.DependsOn = append(request.DependsOn, string(id))
		}
		return b.submit(request)
	}
	wide, deep := after("wide"), after("deep")
	after("wide one", wide)
	after("wide two", wide)
	after("deep three", after("deep two", after("deep one", deep)))

	if waiters := must(b.Waiters(t.Context())); len(waiters) != 2 || waiters[deep] != 3 || waiters[wide] != 2 {
		t.Errorf("only loops that are ready count, with all who wait on them: %v", waiters)
	}
	if waiters := must(b.withoutReasoning().Waiters(t.Context())); len(waiters) > 0 {
		t.Errorf("with reasoning off: %v", waiters)
	}
	if executed := must(b.Cycle(t.Context(), research.CycleRequest{MaxTopics: new(1)})).Executed; !slices.Equal(executed, []string{string(deep)}) {
		t.Errorf("the queue began with %q", executed)
	}
}

func TestPaperMeetsLiveFailure(t *testing.T) {
	t.Parallel()
	service := newOpenAlex(t)
	b := newBench(t, service.use("locks"))
	b.drive(task("mend billing", b.workspace("error: lock convoy in the writer"), "idle"))
	b.ingest("terms.ttl", `@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
		<#convoy> skos:prefLabel "lock convoy" ; skos:broader <#contention> . <#contention> skos:prefLabel "lock contention" .`)
	service.offer(work{"W1", "Sharding reduces lock contention", true}, work{"W2", "We measure lock contention", false})
	if spawned := b.cycle().NewTopics; len(spawned) > 0 || !b.holds(`ASK { <https://openalex.org/W2> a gyre:Paper }`) {
		t.Fatalf("a retracted remedy, and a paper with none, spawned %+v", spawned)
	}
	service.offer(work{"W3", "Flat combining mitigates lock contention", false})
	b.drive(scheduler.SubmitRequest{Objective: "flat combining"})
	b.fires("paper-meets-failure", "Flat combining", "loop:develop:mend-billing", `"lock convoy" is a kind of "lock contention"`)
}

func TestCrossDomainLink(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	const filters = "# Bloom filters\n\nA bloom filter spares a read. Each table has a bloom filter. The bloom filter is small.\n"
	b.ingest("db/go.mod", "module example.com/db\n", "db/db.go", "package db\n", "db/README.md", filters,
		"app/go.mod", "module example.com/app\n", "app/app.go", "package app\n\nimport _ \"example.com/db\"\n", "app/README.md", filters,
		"mail/README.md", "Mail has no bloom filter.\n")
	b.quiet()
	b.ingest("app/app.go", "package app\n")
	b.fires("cross-domain", "example.com/db", "example.com/app", `dwells on "bloom filter`)
}

func TestRecurringFix(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.git(b.docs, "init", "-q")
	commit := func(subjects ...string) {
		for _, subject := range subjects {
			b.write(b.docs, "pool.go", "package pool // "+subject+"\n")
			b.git(b.docs, "add", ".")
			b.git(b.docs, "commit", "-qm", subject)
		}
		b.ingest()
	}
	commit("Add a pool with a prefix", "Fix a leak", "fix: close twice", "Fix a typo", "Avoid a deadlock")
	b.quiet()
	commit("Fix the size")
	topic := b.fires("recurring-fix", "docs/pool.go", "4 of the 6 commits")

	later := exec.Command("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "--allow-empty", "-m", "Go on")
	later.Dir, later.Env = b.docs, append(os.Environ(), "GIT_COMMITTER_DATE="+time.Now().AddDate(2, 0, 2).Format(time.RFC3339))
	must(later.Output())
	if b.ingest(); !slices.Equal(b.reason().Withdrawn, []string{topic.LoopID}) {
		t.Error("the topic outlived two years without a fix")
	}
}

func TestHypothesesOfARealityLoop(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.ingest("trial.md", "Writes took 2 ms.")
	inquiries := reality.New(b.graph, b.loops)
	must(inquiries.Start(t.Context(), reality.StartRequest{Intent: "why writes are slow", SessionID: "writes"}))
	ref := reality.Ref{SessionID: "writes"}
	for _, r := range [][2]string{
		{"hypothesis", `{"id": "h1", "statement": "the disk is full", "status": "open"}`},
		{"hypothesis", `{"id": "h2", "statement": "each write syncs", "status": "open"}`},
		{"evidence", fmt.Sprintf(`{"label": "OBS", "source": %q, "content": "2 ms", "supports": ["h2"]}`, filepath.Join(b.docs, "trial.md"))},
		{"hypothesis", `{"id": "h2", "status": "confirmed"}`},
	} {
		must(inquiries.Record(t.Context(), reality.RecordRequest{Ref: ref, Type: r[0], Value: []byte(r[1])}))
	}
	b.quiet()
	must(inquiries.Seal(t.Context(), ref))
	if got := objectives(b.reason().NewTopics); got != "Test the hypothesis \"the disk is full\"\n" {
		t.Errorf("after the seal: %s", got)
	}
	b.remove("trial.md")
	b.quiet()
	must(b.loops.Accept(t.Context(), scheduler.DecideRequest{LoopRequest: named("why-writes-are-slow"), Origin: "go"}))
	b.fires("tainted-conclusion", "each write syncs", "trial.md, which does not exist")
}

func TestAStuckLoopIsToldWhatItsSearchFound(t *testing.T) {
	t.Parallel()
	service := newOpenAlex(t)
	b := newBench(t, service.use())
	b.ingest("runbook.md", "When the connection pool is exhausted, raise its size.")
	request := task("mend billing", b.workspace("/srv/db.go:12: "+poolFailure), "idle")
	request.MaxIters = new(7)
	b.drive(request)
	if contains(t, b.lastPrompt(), "runbook.md:1", "raise its size"); service.questions() != "" {
		t.Errorf("a test's output left the machine: %s", service.questions())
	}
}
