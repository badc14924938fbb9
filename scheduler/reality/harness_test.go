package reality

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/step/local"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// world is an engine over a real store and scheduler.
type world struct {
	*Engine
	t         testing.TB
	store     *reasoner.Local
	scheduler *scheduler.Scheduler
}

// openWorld opens the store in dir. If there is a worker, it is configured as "scribe".
func openWorld(t testing.TB, dir string, scribe worker.Func) world {
	t.Helper()
	graph := must(reasoner.Open(dir, reasoner.Options{}))(t)
	t.Cleanup(func() { graph.Close() })
	workers := map[string]worker.Worker{}
	if scribe != nil {
		workers["scribe"] = scribe
	}
	s := scheduler.New(scheduler.Options{Graph: graph, Dir: dir, Executor: local.New(local.Options{Dir: dir, Custom: workers})})
	return world{New(graph, s), t, graph, s}
}

func newWorld(t testing.TB) world { return openWorld(t, t.TempDir(), nil) }

// agent steps one loop from outside.
type agent struct {
	world
	Ref
}

func (w world) start(intent, config string) agent {
	w.t.Helper()
	result := must(w.Start(w.t.Context(), StartRequest{Intent: intent, Config: json.RawMessage(config)}))(w.t)
	return agent{w, Ref{LoopID: string(result.LoopID)}}
}

func (a agent) try(kind, format string, args ...any) (Result, error) {
	return a.Record(a.t.Context(), RecordRequest{Ref: a.Ref, Type: kind, Value: fmt.Appendf(nil, format, args...)})
}

func (a agent) record(kind, format string, args ...any) Result {
	a.t.Helper()
	return must(a.try(kind, format, args...))(a.t)
}

func (a agent) observe(from, to int) {
	a.t.Helper()
	for i := from; i <= to; i++ {
		a.record("evidence", `{"label": "OBS", "source": "log", "content": "line %d"}`, i)
	}
}

func (a agent) suppose(status Finding, ids ...int) {
	a.t.Helper()
	for _, id := range ids {
		a.record("hypothesis", `{"id": "h%d", "statement": "cause %[1]d", "status": %q}`, id, status)
	}
}

// verify advances to the end of the iteration.
func (a agent) verify() Result {
	a.t.Helper()
	for {
		if result := must(a.Advance(a.t.Context(), a.Ref))(a.t); result.Stage == Verify {
			return must(a.Advance(a.t.Context(), a.Ref))(a.t)
		} else if result.Stage == Return {
			a.t.Fatal("the loop returned before VERIFY")
		}
	}
}

func (a agent) seal() Result {
	a.t.Helper()
	return must(a.Seal(a.t.Context(), a.Ref))(a.t)
}

func (a agent) report() Report {
	a.t.Helper()
	return must(a.Report(a.t.Context(), a.Ref))(a.t)
}

func (a agent) decision() scheduler.DecideRequest {
	return scheduler.DecideRequest{LoopRequest: scheduler.LoopRequest{LoopID: a.LoopID}, Origin: "console"}
}

func codeOf(err error) string {
	if err == nil {
		return ""
	}
	return fault.From(err).Code
}

func expectMargin(t *testing.T, result Result, margin float64, stage loop.Stage) {
	t.Helper()
	if result.ZenMargin == nil || *result.ZenMargin != margin || result.Stage != stage {
		shown, _ := json.Marshal(result)
		t.Fatalf("want a margin of %v at %s, got %s", margin, stage, shown)
	}
}
