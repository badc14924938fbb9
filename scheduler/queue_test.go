package scheduler_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/store/sparql"
)

func slugs(views []scheduler.View) (names []string) {
	for _, view := range views {
		names = append(names, view.ID.Slug())
	}
	return names
}

func (r *rig) run(maxTopics int) []string {
	return slugs(must(r.Run(r.t.Context(), scheduler.RunRequest{MaxTopics: &maxTopics})).Executed)
}

// countTo is a research kind that completes after n iterations.
func countTo(n int) loop.Stepper {
	return func(_ context.Context, turn loop.Turn) (loop.Advance, error) {
		if turn.Iteration < n {
			return loop.Advance{EndsIteration: true}, nil
		}
		return loop.Advance{EndsIteration: true, Status: loop.Completed, Reason: loop.ReasonGoalMet}, nil
	}
}

func (r *rig) study(req request) loop.ID {
	return must(r.Submit(r.t.Context(), req)).ID
}

func TestRunGoesByPriorityAndThenStarvesNone(t *testing.T) {
	r := newRig(t, nil, nil)
	r.Register(loop.KindResearch, countTo(3))
	for _, name := range []string{"a", "b", "c"} {
		r.study(request{Objective: name})
	}
	r.study(request{Objective: "urgent", Priority: 1})
	for _, want := range [][]string{{"urgent", "a"}, {"urgent", "b"}, {"urgent", "c"}, {"a", "b"}, {"c", "a"}, {"b", "c"}, nil} {
		same(t, "advanced", r.run(2), want)
	}
	same(t, "all", slugs(must(r.List(t.Context(), scheduler.ListRequest{All: true})).Loops), []string{"c", "b", "a", "urgent"})
}

type advisor struct {
	hint    string
	waiters map[loop.ID]int
}

func (a advisor) Hints(context.Context, loop.Loop) ([]string, error) { return []string{a.hint}, nil }

func (a advisor) Waiters(context.Context) (map[loop.ID]int, error) { return a.waiters, nil }

func TestDependenciesOrderTheQueue(t *testing.T) {
	r := newRig(t, nil, scripts{"maker": "true"})
	r.Register(loop.KindResearch, countTo(1))
	r.study(request{Objective: "idle"})
	base := r.study(request{Objective: "base"})
	r.Advise(advisor{"this worked elsewhere", map[loop.ID]int{base: 1}})
	top := r.submit(request{Objective: "top", ValidationCmd: "true", DependsOn: []string{"base"}, Priority: 9})
	same(t, "waiting on", r.drive(top, loop.ReasonNotReady).WaitingOn, loop.WaitDependency)
	same(t, "first", r.run(1), []string{"base"})
	same(t, "then", r.run(1), []string{"top"})
	contains(t, "the prompt", r.callsTo("maker")[0].Prompt, "this worked elsewhere")

	doomed := r.study(request{Objective: "doomed", DependsOn: []string{"idle"}})
	must(r.Cancel(t.Context(), named("idle")))
	result := must(r.Drive(t.Context(), scheduler.DriveRequest{LoopRequest: named(doomed), Wait: true}))
	same(t, "a wait that cannot end", result.Reason, loop.ReasonNotReady)
}

func TestARecurringLoopIsClaimedOncePerBeat(t *testing.T) {
	r := newRig(t, nil, scripts{"maker": "true"})
	first := r.submit(request{Objective: "tidy", ValidationCmd: "true", Every: "2s"})
	done := r.drive(first, loop.ReasonGoalMet)
	next := must(r.Show(t.Context(), named("tidy")))
	same(t, "the next", fmt.Sprint(next.ID, " ", next.WaitingOn, " ", next.NotBefore.Sub(done.Created)%(2*time.Second)), "loop:develop:tidy-2 schedule 0s")
	same(t, "submitted again", r.submit(request{Objective: "tidy", ValidationCmd: "true", Every: "2s"}), done.Successor)

	time.Sleep(time.Until(next.NotBefore))
	var racers sync.WaitGroup
	for range 8 {
		racers.Go(func() { r.run(1) })
	}
	racers.Wait()
	calls := map[string]int{}
	for _, call := range r.callsTo("maker") {
		calls[call.LoopID]++
	}
	same(t, "calls by the second", calls[string(next.ID)], 1)

	same(t, "cancelled", must(r.Cancel(t.Context(), named(first))).Status, loop.Cancelled)
	must(r.Accept(t.Context(), decision(first)))
	same(t, "what occurrences with no work leave", r.sh("git for-each-ref --format='%(refname)'; git worktree list | wc -l | tr -d ' '"), "refs/heads/main\n1")
	same(t, "still live", len(must(r.Status(t.Context())).Live), 0)
}

func TestALoopThatIsNotDueIsNotRun(t *testing.T) {
	r := newRig(t, nil, nil)
	r.Register(loop.KindResearch, countTo(1))
	r.study(request{Objective: "news", Every: "24h"})
	same(t, "the first run", r.run(5), []string{"news"})
	same(t, "the second", r.run(5), nil)
	must(r.Pause(t.Context(), named("news")))
	must(r.Resume(t.Context(), scheduler.ResumeRequest{LoopRequest: named("news")}))
	r.drive("news", loop.ReasonNotReady)
}

func TestASwarmOfFourSharesOneBudget(t *testing.T) {
	// Each first call waits for the other three, so all four are in flight together.
	r := newRig(t, nil, scripts{"maker": `echo $N > n; touch $OUT/$N; until [ -f $OUT/4 ]; do sleep 0.02; done; echo '{"cost_usd": 0.3}'`})
	var ids []string
	for n := range 4 {
		ids = append(ids, string(r.submit(request{Objective: fmt.Sprint("part ", n), ValidationCmd: "false"})))
	}
	for _, budget := range []string{"2", "2", "4"} {
		result := must(r.Swarm(t.Context(), scheduler.SwarmRequest{LoopIDs: ids, MaxCost: usd(budget)}))
		calls := r.callsTo("maker")
		same(t, "the swarm's cost", result.Cost, usd(fmt.Sprintf("%de-1", 3*len(calls))))
		// The last call began with money left, and at most three more were in flight.
		if over := result.Charged.Sub(*usd(budget)); over.Sign() < 0 || over.Cmp(*usd("1.2")) >= 0 {
			t.Errorf("a budget of %s was charged %s", budget, result.Charged)
		}
		dirs := map[string]bool{}
		for _, member := range result.Loops {
			same(t, "reason", member.Reason, loop.ReasonMaxCost)
			dirs[member.Dir] = true
		}
		same(t, "working trees", len(dirs), 4)
		same(t, "the first call's share", calls[0].MaxCost, usd("0.5"))
	}
	inPlace := r.submit(request{Objective: "in place", ValidationCmd: "true", Settings: settings{Autonomy: loop.Execute}})
	_, err := r.Swarm(t.Context(), scheduler.SwarmRequest{LoopIDs: []string{ids[0], string(inPlace)}})
	contains(t, "a swarm with a loop in place", fmt.Sprint(err), "works in place")
}

// counted counts the queries that go to a graph.
type counted struct {
	reasoner.Graph
	queries *int
}

func (c counted) Query(ctx context.Context, q reasoner.Query, to sparql.Sink) (reasoner.QueryInfo, error) {
	*c.queries++
	return c.Graph.Query(ctx, q, to)
}

func TestAPageOfTheListReadsOnlyItsOwnLoops(t *testing.T) {
	r := newRig(t, nil, nil)
	for n := range 30 {
		if id := r.study(request{Objective: fmt.Sprint("loop ", n)}); n >= 3 {
			must(r.Cancel(t.Context(), named(id)))
		}
	}
	all := slugs(must(r.List(t.Context(), scheduler.ListRequest{All: true})).Loops)
	queries := 0
	r.graph = counted{r.graph, &queries}
	r.configure(scheduler.Config{})
	for _, most := range []int{1, 2, 4} {
		var paged []string
		for skip := 0; skip < 35; skip += most {
			queries = 0
			paged = append(paged, slugs(must(r.List(t.Context(), scheduler.ListRequest{All: true, Skip: skip, Most: most})).Loops)...)
			if queries > 10 {
				t.Fatalf("a page of %d took %d queries", most, queries)
			}
		}
		same(t, "the pages together", paged, all)
	}
}

func TestUnsettledLoopsAreThoseThatNeedAPerson(t *testing.T) {
	r := newRig(t, nil, scripts{"maker": "touch made"})
	for _, objective := range []string{"undecided", "rejected"} {
		r.drive(r.submit(request{Objective: objective, ValidationCmd: "test -f made"}), loop.ReasonGoalMet)
	}
	must(r.Reject(t.Context(), decision("rejected")))
	r.drive(r.submit(request{Objective: "stopped", ValidationCmd: "false", Settings: settings{Limits: limits{MaxIters: new(1)}}}), loop.ReasonMaxIters)
	r.submit(request{Objective: "cancelled", ValidationCmd: "true"})
	must(r.Cancel(t.Context(), named("cancelled")))
	r.submit(request{Objective: "pending", ValidationCmd: "true"})
	same(t, "unsettled", slugs(must(r.List(t.Context(), scheduler.ListRequest{All: true, Unsettled: true})).Loops), []string{"pending", "stopped", "undecided"})
}
