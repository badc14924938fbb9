package scheduler_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/check"
	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

const iterationsPerLoop = 10

// instant does each step in no time, which leaves the engine's own cost. Every
// second iteration mends a failure, the others are dead ends, and a judge approves the tenth.
type instant struct{ step.Executor }

func (instant) Describe(context.Context, step.DescribeRequest) (worker.Info, error) {
	return worker.Info{Edits: true}, nil
}

func (instant) Reap(context.Context, string) (int, error) { return 0, nil }

func (instant) Prepare(_ context.Context, r step.PrepareRequest) (step.Workspace, error) {
	return step.Workspace{Name: r.Slug, Dir: r.Source, Base: "base"}, nil
}

func (instant) Call(_ context.Context, r step.CallRequest) (step.CallResult, error) {
	reply := worker.Reply{Usage: worker.Usage{Cost: usd("0.000001")}, Text: `{"done": true, "score": 1}`}
	return step.CallResult{Reply: reply, Before: r.Tree, Tree: step.Tree(r.Key)}, nil
}

func (instant) Diff(_ context.Context, r step.DiffRequest) (step.Diff, error) {
	return step.Diff{Files: []step.FileChange{{Path: fmt.Sprint("file", r.Iteration), Status: step.Modified}}}, nil
}

func (instant) Gate(context.Context, step.GateRequest) (step.GateResult, error) {
	return step.GateResult{Merge: true, Verdict: step.Clean}, nil
}

func (instant) Validate(_ context.Context, r step.ValidateRequest) (step.ValidateResult, error) {
	mended := r.Iteration / 2
	result := step.ValidateResult{Green: r.Iteration == iterationsPerLoop, Report: check.Report{Passed: mended, Failed: iterationsPerLoop/2 - mended}}
	if name := fmt.Sprint("failure ", mended); !result.Green {
		result.Failures = []check.Failure{{Fingerprint: name, Summary: name}}
	}
	return result, nil
}

func (instant) Checkpoint(_ context.Context, r step.CheckpointRequest) (step.CheckpointResult, error) {
	return step.CheckpointResult{Commit: r.Key}, nil
}

func (r *rig) routine(objective string) loop.ID {
	return r.submit(request{Objective: objective, ValidationCmd: "check", Settings: settings{
		Judge: "judge", JudgeEvery: new(iterationsPerLoop), Limits: limits{MaxRounds: new(0)},
	}})
}

// fillHistory drives one loop, and writes its triples again under other ids. The copies
// share its workspace and its failures, which is the worst case for recall.
func (r *rig) fillHistory(loops int) {
	ctx, id := r.t.Context(), r.routine("model")
	r.drive(id, loop.ReasonGoalMet)
	model := must(record.Select[ontology.Triple](ctx, r.graph, record.System(
		`SELECT ?s ?p ?o { ?s ?p ?o FILTER(STRSTARTS(STR(?s), STR(?loop))) }`, record.Bindings{"loop": id.Term()})))
	var change record.Change
	for n := 1; n < loops; n++ {
		rename := func(t ontology.Term) ontology.Term {
			return ontology.Term(strings.Replace(string(t), string(id), fmt.Sprint("loop:develop:past-", n), 1))
		}
		for _, t := range model {
			change.Insert = append(change.Insert, ontology.Triple{S: rename(t.S), P: t.P, O: rename(t.O)})
		}
		if n%250 == 0 || n == loops-1 {
			is(r.t, "commit", record.Commit(ctx, r.graph, change), nil)
			change = record.Change{}
		}
	}
}

// BenchmarkHardStop times a hard stop until the drive has returned, with a worker and a child of it that ignore SIGTERM.
func BenchmarkHardStop(b *testing.B) {
	r := newRig(b, nil, nil)
	id := r.submit(request{ValidationCmd: "false", Settings: settings{Worker: "stubborn"}})
	for b.Loop() {
		b.StopTimer()
		gittest.Write(b, r.out, files{"pids": ""})
		is(b, "clear", r.ClearStop(), nil)
		wait := r.driveAside(b.Context(), id)
		pids := strings.Fields(gittest.Await(b, r.out+"/pids"))
		b.StartTimer()
		is(b, "stop", r.Stop(), nil)
		same(b, "reason", wait().Reason, loop.ReasonHardStop)
		same(b, "still running", running(pids), []string{})
	}
}

// BenchmarkHistory shows that the engine's own cost does not depend on how many loops have finished.
func BenchmarkHistory(b *testing.B) {
	for _, loops := range []int{10, 1000, 10_000} {
		b.Run(fmt.Sprint("loops=", loops), func(b *testing.B) {
			r := newRig(b, nil, nil)
			r.executor = instant{}
			r.configure(scheduler.Config{})
			research.New(research.Options{Graph: r.graph, Scheduler: r.Scheduler, Dir: r.data})
			r.fillHistory(loops)
			for n := range 10 {
				r.routine(fmt.Sprint("live ", n))
			}
			b.Run("list", func(b *testing.B) {
				for b.Loop() {
					same(b, "live loops", len(must(r.List(b.Context(), scheduler.ListRequest{})).Loops), 10)
				}
			})
			b.Run("status", func(b *testing.B) {
				for b.Loop() {
					same(b, "live loops", len(must(r.Status(b.Context())).Live), 10)
				}
			})
			b.Run("page", func(b *testing.B) {
				for b.Loop() {
					same(b, "loops", len(must(r.List(b.Context(), scheduler.ListRequest{All: true, Most: 50})).Loops), min(loops+10, 50))
				}
			})
			b.Run("all", func(b *testing.B) {
				for b.Loop() {
					same(b, "loops", len(must(r.List(b.Context(), scheduler.ListRequest{All: true})).Loops), loops+10)
				}
			})
			b.Run("stats", func(b *testing.B) {
				for b.Loop() {
					same(b, "calls", must(r.Stats(b.Context())).Workers[0].Calls, loops*iterationsPerLoop)
				}
			})
			driven := 0
			b.Run("drive", func(b *testing.B) {
				for b.Loop() {
					driven++
					r.drive(r.routine(fmt.Sprint("driven ", driven)), loop.ReasonGoalMet)
				}
				b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*iterationsPerLoop), "ms/iteration")
			})
		})
	}
}
