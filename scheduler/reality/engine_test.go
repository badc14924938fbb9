package reality

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

func (a agent) workedExample() {
	a.observe(1, 6)
	a.suppose(Open, 1, 2, 3, 4)
	a.suppose(Confirmed, 1, 2)
	a.record("entropy", `"{\"before\": 0.8, \"after\": 0.5}"`)
}

func TestWorkedExampleThenNothingNew(t *testing.T) {
	a := newWorld(t).start("why is the build slow", "")
	a.workedExample()
	first := a.verify()
	expectMargin(t, first, 0.4667, Observe)
	if first.EvidenceCount != 6 || first.HypothesisCount != 4 || first.ConfirmedHypotheses != 2 || first.Iters != 1 {
		t.Errorf("counts: %+v", first.State)
	}
	if margins := must(Margins(t.Context(), a.graph))(t); margins[first.LoopID] != 0.4667 {
		t.Errorf("margins for metrics: %v", margins)
	}

	a.observe(1, 6)
	a.record("evidence", `{"label": "der", "source": " LOG", "content": "Line   1"}`)
	a.suppose(Confirmed, 1, 2)
	a.suppose(Open, 2)
	a.suppose(Confirmed, 2)
	expectMargin(t, a.verify(), 0, Sealing)

	sealed := must(a.Advance(t.Context(), a.Ref))(t)
	if sealed.Stage != Return || sealed.Status != loop.Waiting || sealed.Reason != loop.ReasonZenSealed || len(sealed.Seal.Failed) > 0 {
		t.Errorf("sealed as %+v, %+v", sealed.State, sealed.Seal)
	}
	want := CarryForward{
		LoopID: sealed.LoopID, Completed: []string{}, GapsClosed: []string{"cause 1", "cause 2"},
		OpenLoops: []string{"cause 3", "cause 4"}, EntropyDelta: new(0.3),
	}
	if diff := cmp.Diff(want, must(a.Export(t.Context(), ExportRequest{}))(t)); diff != "" {
		t.Error(diff)
	}
	if _, err := a.try("scar", `"late"`); !errors.Is(err, ErrSealed) {
		t.Errorf("a record after the seal gave %v", err)
	}
}

func TestMiddlingMarginContinuesOnce(t *testing.T) {
	a := newWorld(t).start("map the module", "")
	a.observe(1, 1)
	expectMargin(t, a.verify(), 0.3333, Observe)
	a.observe(2, 2)
	a.record("entropy", `{"before": 3, "after": 0}`)
	expectMargin(t, a.verify(), 0.6667, Observe)
	a.observe(3, 3)
	a.record("entropy", `{"before": 0.6, "after": 0.1}`)
	expectMargin(t, a.verify(), 0.5, Observe)
	a.record("entropy", `{"before": 0.7, "after": 0.1}`)
	expectMargin(t, a.verify(), 0.2, Sealing)
}

func TestFloors(t *testing.T) {
	w := newWorld(t)
	for floor, entry := range map[string][2]string{
		"entropy_not_risen":   {"entropy", `{"before": 0.2, "after": 0.9}`},
		"actions_reversible":  {"action", `{"target": "db", "description": "drop it", "reversible": false}`},
		"confidence_capped":   {"evidence", `{"label": "SPEC", "source": "me", "content": "surely", "confidence": 0.95}`},
		"everything_recorded": {"evidence", `{"label": "INT", "content": "from nowhere"}`},
		"person_decides":      {"violation", `{"description": "merged unasked", "floor": "person_decides"}`},
	} {
		a := w.start("breach "+floor, "")
		a.record(entry[0], "%s", entry[1])
		expectMargin(t, a.verify(), 0, Sealing)
		if failed := a.seal().Seal.Failed; !slices.Equal(failed, []string{floor}) {
			t.Errorf("%s: the floors that fail are %v", floor, failed)
		}
	}
}

func TestRefusals(t *testing.T) {
	a := newWorld(t).start("break the rules", `{"action_budget": 2}`)
	a.suppose(Open, 1, 2, 3, 4, 5)
	const action = `{"target": "author.go", "description": "tidy"}`
	a.record("action", action)
	a.record("action", action)
	before := a.report()
	for _, c := range []struct{ kind, value, code, reason string }{
		{"hypothesis", `{"id": 6, "statement": "a sixth"}`, "too_many_hypotheses", "max_hypotheses of 5"},
		{"mod", `{"target": "cache", "description": "add one", "bottleneck": "a sixth"}`, "too_many_hypotheses", "5"},
		{"hypothesis", `{"id": "h9", "status": "confirmed"}`, "invalid_record", "statement"},
		{"hypothesis", `{"id": "h1", "status": "likely"}`, "invalid_record", "likely"},
		{"action", action, "action_budget_spent", "action_budget of 2"},
		{"evidence", `{"source": "log", "content": "x"}`, "unlabelled_evidence", "OBS"},
		{"evidence", `{"label": "FACT", "source": "log", "content": "x"}`, "unlabelled_evidence", "FACT"},
		{"evidence", `{"label": "OBS", "source": "log", "content": "x", "supports": "h7"}`, "invalid_record", "h7"},
		{"evidence", `{"label": "OBS", "source": "log", "content": "x", "confidence": 2}`, "out_of_range", "confidence"},
		{"evidence", `{"label": "OBS", "source": "log", "text": "x"}`, "invalid_record", "text"},
		{"evidence", `"I saw it"`, "invalid_record", "JSON object"},
		{"evidence", `{"content": "` + strings.Repeat("x", maxValueBytes) + `"}`, "invalid_record", "bytes"},
		{"entropy", `{"before": "high", "after": 0}`, "invalid_record", "string"},
		{"entropy", `{"after": 0}`, "invalid_record", "before"},
		{"score", `{"human": 0.9, "ai": 0.9}`, "invalid_record", "all three"},
		{"decision", `{"accepted": true}`, "invalid_record", "decision"},
	} {
		if _, err := a.try(c.kind, "%s", c.value); codeOf(err) != c.code || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("%s %.60s: got %v, want %s with %q", c.kind, c.value, err, c.code, c.reason)
		}
	}
	if diff := cmp.Diff(must(json.Marshal(before))(t), must(json.Marshal(a.report()))(t)); diff != "" {
		t.Errorf("a refused record left a trace:\n%s", diff)
	}

	_, err := a.try("mod", `{"target": "the judge", "description": "be kinder"}`)
	if report := a.report(); !errors.Is(err, ErrLocked) || len(report.Violations) != 1 || len(report.Mods) != 0 {
		t.Errorf("a mod of the judge gave %v, and left %+v", err, report.Records)
	}
	a.suppose(Refuted, 1)
	a.record("mod", `{"target": "cache", "description": "add one", "bottleneck": "look-ups are slow"}`)
	if report := a.report(); report.Mods[0].Fixes != report.Hypotheses[5].Node || report.Hypotheses[5].Statement != "look-ups are slow" {
		t.Errorf("the bottleneck did not become a hypothesis: %+v", report.Records)
	}
	a.observe(1, 20)
	a.verify()
	a.record("action", action)
}

func TestBadConfigStartsNothing(t *testing.T) {
	w := newWorld(t)
	for config, reason := range map[string]string{
		`{"min_g_score": 1.5}`: "min_g_score", `"{\"min_witness\": -0.1}"`: "min_witness", `{"max_hypotheses": 0}`: "max_hypotheses",
		`{"action_budget": 2.5}`: "action_budget", `{"max_iters": 0}`: "max_iters", `{"min_gscore": 0.5}`: "min_gscore", `[]`: "object",
	} {
		if _, err := w.Start(t.Context(), StartRequest{Intent: "x", Config: json.RawMessage(config)}); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s gave %v", config, err)
		}
	}
	if list := must(w.List(t.Context(), ListRequest{All: true}))(t); len(list.Loops) > 0 {
		t.Errorf("started %+v", list.Loops)
	}
}

func TestLowScoreKeepsHypothesesUnconfirmed(t *testing.T) {
	a := newWorld(t).start("weigh it", "")
	a.observe(1, 8)
	a.suppose(Confirmed, 1)
	a.record("score", `{"g": 0.7, "human": 0.7, "ai": 0.7, "external": 0.7}`)
	if got := a.report(); got.ConfirmedHypotheses != 1 || len(got.Violations) != 0 {
		t.Fatalf("scores at their minimum: %+v", got)
	}
	a.record("score", `{"human": 0.9, "ai": 0.9, "external": 0.3}`)
	a.suppose(Confirmed, 2)
	expectMargin(t, a.verify(), 0.2667, Observe)
	if got := a.report(); got.ConfirmedHypotheses != 0 || len(got.Violations) != 1 || *got.Margins[0].Witness != 0.624 {
		t.Fatalf("after a low witness score: %+v", got)
	}
	a.suppose(Confirmed, 1, 2)
	expectMargin(t, a.verify(), 0.3333, Sealing)
	if last := a.report().Margins[1]; last.G != nil || !strings.Contains(last.String(), "not measured") {
		t.Errorf("an iteration with no score: %s", last)
	}
}

func TestReturnWaitsForAPersonAcrossRestarts(t *testing.T) {
	dir := t.TempDir()
	a := openWorld(t, dir, nil).start("decide nothing", "")
	if _, err := a.scheduler.Accept(t.Context(), a.decision()); err == nil {
		t.Error("a loop was accepted before it returned")
	}
	hash := a.seal().Seal.Hash
	if err := a.store.Close(); err != nil {
		t.Fatal(err)
	}

	a.world = openWorld(t, dir, nil)
	ref := scheduler.LoopRequest{LoopID: a.LoopID}
	a.seal()
	must(a.Advance(t.Context(), a.Ref))(t)
	_, _ = a.scheduler.Resume(t.Context(), scheduler.ResumeRequest{LoopRequest: ref}) // it may refuse; it must not move
	must(a.scheduler.Drive(t.Context(), scheduler.DriveRequest{LoopRequest: ref}))(t)
	must(a.scheduler.Run(t.Context(), scheduler.RunRequest{}))(t)
	if got := a.report(); got.Stage != Return || got.Status != loop.Waiting || got.Seal.Hash != hash || got.Decision != nil {
		t.Fatalf("the loop moved: %+v", got)
	}
	must(a.scheduler.Accept(t.Context(), a.decision()))(t)
	if got := a.report(); got.Status != loop.Completed || !got.Decision.Accepted || got.Decision.By != "console" {
		t.Errorf("after the decision: %+v", got)
	}
	if v := must(a.Verify(t.Context(), VerifyRequest{Head: hash}))(t); !v.Intact || v.Seals != 1 {
		t.Errorf("the decision broke the vault: %+v", v)
	}
}

func statements(hypotheses []Hypothesis) (texts []string) {
	for _, h := range hypotheses {
		texts = append(texts, h.ID+" "+h.Statement)
	}
	return texts
}

func TestCarryForward(t *testing.T) {
	w := newWorld(t)
	first := w.start("first look", "")
	first.workedExample()
	first.record("scar", `"Profiling on a laptop on battery misled us."`)
	expectMargin(t, first.seal(), 0.4667, Return)
	must(w.scheduler.Accept(t.Context(), first.decision()))(t)
	if list := must(w.List(t.Context(), ListRequest{}))(t); len(list.Loops) != 1 {
		t.Errorf("a finished loop with open hypotheses is not listed: %+v", list)
	}

	elsewhere := must(w.Start(t.Context(), StartRequest{Intent: "another project", Workspace: t.TempDir()}))(t)
	if fresh := w.start("a clean start", `{"carry_forward": false}`).report(); elsewhere.HypothesisCount+fresh.HypothesisCount > 0 {
		t.Errorf("carried to %+v and %+v", elsewhere.State, fresh.State)
	}
	started := must(w.Start(t.Context(), StartRequest{Intent: "second look"}))(t)
	want := []string{"h3 cause 3", "h4 cause 4"}
	if got := statements(started.OpenHypotheses); started.Stage != Meaning || !slices.Equal(got, want) {
		t.Fatalf("the second loop starts at %s with %v", started.Stage, got)
	}
	if !slices.Equal(started.Lessons, []string{"Profiling on a laptop on battery misled us."}) {
		t.Errorf("lessons: %q", started.Lessons)
	}
	if third := w.start("third look", "").report(); third.HypothesisCount > 0 {
		t.Errorf("carried twice: %v", statements(third.Hypotheses))
	}

	second := agent{w, Ref{LoopID: string(started.LoopID)}}
	got := statements(second.record("hypothesis", `{"id": "h3", "statement": "something else"}`).OpenHypotheses)
	if !slices.Equal(got, []string{"h3-carried cause 3", "h4 cause 4", "h3 something else"}) {
		t.Errorf("an id that was carried in was used again: %v", got)
	}
	second.seal()
	must(w.scheduler.Reject(t.Context(), second.decision()))(t)
	if got := statements(w.start("fourth look", "").report().Hypotheses); !slices.Equal(got, want) {
		t.Errorf("after the second was rejected, the fourth starts with %v", got)
	}
}

func TestSessionNamesItsOneActiveLoop(t *testing.T) {
	w := newWorld(t)
	request := StartRequest{Intent: "one", SessionID: "s", Act: json.RawMessage(`"opaque-authority"`)}
	one := must(w.Start(t.Context(), request))(t)
	if again := must(w.Start(t.Context(), request))(t); again.LoopID != one.LoopID {
		t.Errorf("starting again gave %s", again.LoopID)
	}
	if other := must(w.Start(t.Context(), StartRequest{Intent: "one", SessionID: "t"}))(t); other.LoopID == one.LoopID {
		t.Error("two sessions share a loop")
	}
	if _, err := w.Start(t.Context(), StartRequest{Intent: "two", SessionID: "s"}); codeOf(err) != "session_busy" {
		t.Errorf("a second active loop gave %v", err)
	}
	a := agent{w, Ref{SessionID: "s"}}
	token := "ghp_" + "Zq8xK2mN7pR4tV9wB3cF6hJ1sD5gL0aYe2Ui"
	a.record("evidence", `{"label": "OBS", "source": "ci", "content": "the log shows %s"}`, token)
	if sealed := a.seal(); sealed.LoopID != one.LoopID {
		t.Errorf("sealed %s", sealed.LoopID)
	}
	if two := must(w.Start(t.Context(), StartRequest{Intent: "two", SessionID: "s"}))(t); a.report().LoopID != two.LoopID {
		t.Error("the session does not name its new loop")
	}
	for _, text := range []string{token, "opaque-authority"} {
		leak := record.System(`ASK { ?s ?p ?o FILTER(CONTAINS(STR(?o), ?text)) }`, record.Bindings{"text": ontology.String(text)})
		if must(record.Ask(t.Context(), w.graph, leak))(t) {
			t.Errorf("%s reached the triples", text)
		}
	}
}

func TestInvalidSourceTaintsWhatRestsOnIt(t *testing.T) {
	a := newWorld(t).start("trust the paper", "")
	a.suppose(Open, 1, 2, 3)
	a.record("evidence", `{"label": "OBS", "source": "https://example.org/paper", "content": "x", "supports": ["h1"], "contradicts": "h2"}`)
	a.record("evidence", `{"label": "OBS", "source": "our own run", "content": "y", "supports": ["h3"]}`)
	a.seal()
	for _, step := range []struct {
		verb    string
		tainted []string
	}{{"INSERT", []string{"h1", "h2"}}, {"DELETE", nil}} {
		must(a.store.Update(t.Context(), reasoner.Update{Text: step.verb + ` DATA { <https://example.org/paper> a gyre:Invalid }`}))(t)
		if got := a.report().Tainted; !slices.Equal(got, step.tainted) {
			t.Errorf("after %s: tainted %v, want %v", step.verb, got, step.tainted)
		}
	}
}

func TestStartingAgainAsSomeoneElseIsRefused(t *testing.T) {
	w := newWorld(t)
	first := must(w.Start(t.Context(), StartRequest{Intent: "why", ActorID: "ada", LeaseID: "l1"}))(t)
	for _, c := range []struct {
		actor, lease string
		refused      bool
	}{{"ada", "l1", false}, {"", "", false}, {"bob", "l1", true}, {"ada", "l2", true}} {
		again, err := w.Start(t.Context(), StartRequest{Intent: "why", ActorID: c.actor, LeaseID: c.lease})
		if refused := err != nil && fault.From(err).Code == "loop_exists"; refused != c.refused || !refused && again.LoopID != first.LoopID {
			t.Errorf("%+v: got %q, %v", c, again.LoopID, err)
		}
	}
}
