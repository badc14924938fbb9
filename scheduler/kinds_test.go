package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// askForever is a kind whose every iteration asks the worker for records.
func askForever(ctx context.Context, turn loop.Turn) (loop.Advance, error) {
	if turn.Ask == nil {
		return loop.Advance{Status: loop.Waiting, WaitingOn: loop.WaitSources, Reason: loop.ReasonNoSources}, nil
	}
	reply, err := turn.Ask(ctx, "what is new?")
	if err == nil && len(reply.Records) == 0 {
		err = fmt.Errorf("no records: %w", loop.ErrBadReply)
	}
	return loop.Advance{EndsIteration: true}, err
}

func TestOtherKindsAreHeldToTheSameBounds(t *testing.T) {
	r := newRig(t, nil, scripts{
		"paid":    `echo '{"records": [1], "cost_usd": 2}'`,
		"free":    `echo '{"records": [1], "cost_usd": 0}'`,
		"empty":   `echo '{"cost_usd": 0.5}'`,
		"locked":  `echo '{"error": {"class": "auth"}}'`,
		"limited": `echo '{"error": {"class": "rate_limit"}}'`,
	})
	r.Register(loop.KindResearch, askForever)
	for name, want := range map[string]struct {
		reason loop.Reason
		used   string
	}{
		"paid": {loop.ReasonMaxCost, "3 3 6"}, "free": {loop.ReasonMaxIters, "4 4 0"}, "empty": {loop.ReasonWorkerError, "0 3 1.5"},
		"locked": {loop.ReasonWorkerError, "0 1 0"}, "limited": {loop.ReasonRateLimited, "0 0 0"},
	} {
		result := r.drive(r.study(request{Objective: name, Settings: settings{Worker: name, Limits: limits{MaxIters: new(4)}}}), want.reason)
		same(t, name+"'s iterations, calls and cost", fmt.Sprint(result.Iters, result.WorkerCalls, result.Cost), want.used)
	}
	must(r.Consult(t.Context(), "paid", "one more"))
	same(t, "spent today", must(r.Status(t.Context())).SpentToday, *usd("9.5"))
}

func TestAProposedTopicSpendsNothingUntilItIsAdopted(t *testing.T) {
	r := newRig(t, nil, scripts{"maker": `echo '{"records": [1]}'`})
	r.configure(scheduler.Config{Defaults: scheduler.Defaults{Settings: settings{Worker: "maker", Limits: limits{MaxIters: new(1)}}}})
	r.Register(loop.KindResearch, askForever)
	draft := scheduler.Draft{SubmitRequest: request{Objective: "why?"}, Slug: "topic-1", Origin: loop.OriginTopic, Proposed: true,
		Facts: func(id loop.ID) (facts record.Change) {
			facts.Link(id.Term(), "urn:test:proof", ontology.String("because"))
			return facts
		}}
	id := must(r.Create(t.Context(), draft)).ID
	same(t, "its facts", must(record.Ask(t.Context(), r.graph, record.System(`ASK { loop:research:topic-1 <urn:test:proof> ?p }`, nil))), true)
	same(t, "listed", len(must(r.List(t.Context(), scheduler.ListRequest{})).Loops), 0)
	same(t, "run", r.run(5), nil)
	r.drive(id, loop.ReasonNoSources)

	must(r.Adopt(t.Context(), id, record.Change{}))
	same(t, "calls", r.drive(id, loop.ReasonMaxIters).WorkerCalls, 1)
	must(r.Withdraw(t.Context(), id, "dismissed", record.Change{}))
	again := must(r.Create(t.Context(), draft))
	same(t, "proposed again", fmt.Sprint(again.Existing, " ", again.Status, " ", again.Detail), "true cancelled dismissed")
}

func TestOnlyAPersonEndsALoopThatWaitsOnOne(t *testing.T) {
	r := newRig(t, nil, nil)
	r.Register(loop.KindReality, countTo(1))
	id := r.study(request{Objective: "look", Kind: loop.KindReality})
	same(t, "run with no worker", r.run(5), nil)
	_, err := r.Accept(t.Context(), decision(id))
	is(t, "accepting too soon", err, scheduler.ErrStatus)

	refusal, commits := errors.New("no"), must(r.graph.Stats(t.Context())).Commits
	_, err = r.Step(t.Context(), id, func(context.Context, loop.Turn) (loop.Advance, error) { return loop.Advance{}, refusal })
	is(t, "a refused step", err, refusal)
	same(t, "commits", must(r.graph.Stats(t.Context())).Commits, commits)

	must(r.Step(t.Context(), id, func(context.Context, loop.Turn) (loop.Advance, error) {
		return loop.Advance{Stage: "RETURN", Status: loop.Waiting, WaitingOn: loop.WaitPerson, Reason: loop.ReasonZenSealed}, nil
	}))
	must(r.Resume(t.Context(), scheduler.ResumeRequest{LoopRequest: named(id)}))
	same(t, "stage", r.drive(id, loop.ReasonZenSealed).Stage, "RETURN")
	decided := must(r.Accept(t.Context(), decision(id)))
	same(t, "decided", fmt.Sprint(decided.Status, " ", decided.Decision.By), "completed cli")
	_, err = r.Step(t.Context(), id, countTo(1))
	is(t, "a step afterwards", err, scheduler.ErrStatus)
}

func TestAStoppedLoopCanStillBeConcluded(t *testing.T) {
	r := newRig(t, nil, nil)
	r.Register(loop.KindReality, countTo(9))
	id := r.study(request{Objective: "look", Kind: loop.KindReality, Settings: settings{Limits: limits{MaxIters: new(1)}}})
	r.drive(id, loop.ReasonMaxIters)
	_, err := r.Step(t.Context(), id, countTo(1))
	is(t, "a step past the limit", err, scheduler.ErrStatus)
	is(t, "stop", r.Stop(), nil)
	_, err = r.Conclude(t.Context(), id, countTo(1))
	is(t, "concluding under the hard stop", err, scheduler.ErrStatus)
	is(t, "clear", r.ClearStop(), nil)
	same(t, "concluded", must(r.Conclude(t.Context(), id, countTo(1))).Status, loop.Completed)
}

func TestAStepThatLosesARaceIsWorkedOutAgain(t *testing.T) {
	r := newRig(t, nil, nil)
	attempts := 0
	r.Register(loop.KindResearch, func(_ context.Context, turn loop.Turn) (loop.Advance, error) {
		advance := loop.Advance{Status: loop.Completed, Reason: loop.ReasonGoalMet}
		if attempts++; attempts < 3 {
			advance.Facts.Forbid = []ontology.Triple{{S: turn.Loop.ID.Term()}}
		}
		return advance, nil
	})
	r.drive(r.study(request{Objective: "race"}), loop.ReasonGoalMet)
	same(t, "attempts", attempts, 3)
}
