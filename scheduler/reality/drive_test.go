package reality

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// script is a worker that gives its answers in turn, then the last one again, and keeps its prompts.
type script struct{ answers, prompts []string }

func (s *script) work(_ context.Context, call worker.Call) (worker.Reply, error) {
	s.prompts = append(s.prompts, call.Prompt)
	return worker.Reply{Text: s.answers[min(len(s.prompts), len(s.answers))-1]}, nil
}

func (w world) drive(id loop.ID) scheduler.DriveResult {
	w.t.Helper()
	return must(w.scheduler.Drive(w.t.Context(), scheduler.DriveRequest{LoopRequest: scheduler.LoopRequest{LoopID: string(id)}}))(w.t)
}

func TestDriveWithAWorker(t *testing.T) {
	s := &script{answers: []string{`Here they are: {"records": [
		{"record_type": "evidence", "record_value": {"label": "OBS", "source": "log", "content": "cache misses", "supports": ["h1"]}},
		{"type": "hypothesis", "value": {"id": "h1", "statement": "the cache is cold", "status": "confirmed"}},
		{"type": "entropy", "before": 0.9, "after": 0.3},
		{"type": "evidence", "source": "log", "content": "no label"},
		{"type": "mod", "target": "vault", "description": "rewrite it"},
		{"type": "scar", "description": "Do not clear the cache to measure."},
		17
	]}`, `{"records": []}`}}
	w := openWorld(t, t.TempDir(), s.work)
	submitted := must(w.scheduler.Submit(t.Context(), scheduler.SubmitRequest{
		Kind: loop.KindReality, Objective: "why is it slow", Settings: scheduler.Settings{Worker: "scribe"},
	}))(t)
	got := w.drive(submitted.ID)
	if got.Done || got.Status != loop.Waiting || got.Reason != loop.ReasonZenSealed || got.Iters != 2 || got.WorkerCalls != 2 {
		t.Fatalf("the drive ended as %+v, after %d calls", got.Standing, got.WorkerCalls)
	}
	report := agent{w, Ref{LoopID: string(got.ID)}}.report()
	if report.Margins[0].Value != 0.7 || len(report.Refusals) != 2 || len(report.Violations) != 1 || len(report.Mods) != 0 {
		t.Errorf("records: %+v", report.Records)
	}
	for _, want := range []string{"why is it slow", "h1 (confirmed)", "cache misses", "record 4: evidence needs a label", "Do not clear the cache", "Gödel lock"} {
		if !strings.Contains(s.prompts[1], want) {
			t.Errorf("the second prompt lacks %q:\n%s", want, s.prompts[1])
		}
	}
	if v := must(w.Verify(t.Context(), VerifyRequest{}))(t); !v.Intact || v.Seals != 1 {
		t.Errorf("%+v", v)
	}
}

func TestDriveKeepsToTheBoundsOfAnyLoop(t *testing.T) {
	for name, c := range map[string]struct {
		answer string
		reason loop.Reason
		calls  int
	}{
		"max_iters": {`{"records": [{"type": "entropy", "before": 1, "after": 0}]}`, loop.ReasonMaxIters, 1},
		"prose":     {"I had a look around.", loop.ReasonWorkerError, 3},
		"last":      {`{"records": []}`, loop.ReasonZenSealed, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := &script{answers: []string{c.answer}}
			w := openWorld(t, t.TempDir(), s.work)
			started := must(w.Start(t.Context(), StartRequest{Intent: name, Worker: "scribe", Config: json.RawMessage(`{"max_iters": 1}`)}))(t)
			if got := w.drive(started.LoopID); got.Reason != c.reason || len(s.prompts) != c.calls {
				t.Errorf("%+v after %d calls", got.Standing, len(s.prompts))
			}
			// Whatever stopped it, its findings can still be sealed.
			if sealed := (agent{w, Ref{LoopID: string(started.LoopID)}}).seal(); sealed.Stage != Return || sealed.Seal == nil {
				t.Errorf("sealing gave %+v", sealed.State)
			}
		})
	}
}
