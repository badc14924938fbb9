package machine_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/gyre-rdf/gyre/scheduler/internal/machine"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// TestBoundsHoldWhateverHappens drives random loops through random outcomes, crashes included.
func TestBoundsHoldWhateverHappens(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "") }
		p := newPlayer(t)
		p.play([]string{"world", "pool=0/50/1"})
		p.play([]string{
			"loop", "max_iters=" + pick("1", "3", "9"), "max_rounds=" + pick("0", "1", "2"), "max_cost_usd=" + pick("1", "4"),
			pick(`judge=""`, "judge=judge"), "checker=" + pick("enforce", "advisory"), "judge_every_n_iters=" + pick("1", "3"),
			"planner=planner", "planner_horizon=" + pick("0", "2"), pick(`metric_cmd=""`, "metric_cmd=m"),
			pick("metric_target=null", "metric_target=5"), "holdout_cmd=" + pick("", "h"),
		})
		used := map[string]bool{}
		passed := map[string]bool{"base": true}
		for p.effect != nil {
			e := *p.effect
			if used[e.Key] {
				t.Fatalf("the finished step %s runs again", e.Key)
			}
			if e.Worker != "" && (e.MaxCost.Sign() <= 0 || e.Timeout <= 0) {
				t.Fatalf("a call with nothing left: %+v", e)
			}
			if rapid.IntRange(0, 15).Draw(t, "crash") == 7 {
				if p.send(machine.Start{}); p.effect != nil && (p.effect.Key != e.Key || p.effect.Stage != e.Stage) {
					t.Fatalf("after a crash %+v became %+v", e, p.effect)
				}
				continue
			}
			a := args{
				"cost": pick("0", "0.01", "0.3"), "took": pick("1s", "1s", "250s"), "tree": pick("", "", "same"), "steps": "2",
				"error": pick("", "", "", "", "", "other", "timeout"), "red": pick("", "a", "a,b"), "blocked": pick("", "", "secret"),
				"metric": fmt.Sprint(rapid.IntRange(0, 9).Draw(t, "metric")),
			}
			if e.Role != worker.Planner {
				a["done"], a["steps"], a["score"] = pick("true", "false"), "", pick("0.1", "0.9")
			}
			if e.Stage == loop.StageGate && a["blocked"] == "" {
				passed[e.Tree] = true
			}
			used[e.Key] = true
			before := p.Iteration
			p.step(a)

			l, it := p.Loop, p.Iteration
			switch {
			case before.Open() && it.ID != before.ID:
				t.Fatalf("iteration %d was left open in the graph, since a commit holds one iteration", before.Number)
			case l.Iters > l.MaxIters, it.Calls > 1+l.MaxRounds, l.WorkerCalls-l.InterruptedCalls > l.MaxIters*(1+l.MaxRounds):
				t.Fatalf("past its limits: %d iterations, %d calls", l.Iters, l.WorkerCalls)
			case !passed[l.Tree]:
				t.Fatalf("it kept %s, which the gate never passed", l.Tree)
			case !l.Charged.Equal(p.world.Pools[0].Spent):
				t.Fatalf("the loop was charged %s and the pool %s", l.Charged, p.world.Pools[0].Spent)
			case it.Result == loop.GateRefused && (it.Outcome != loop.NotAttempted || len(it.Failures) > 0):
				t.Fatalf("a refusal is recorded as a failed test: %+v", it)
			case it.Exit != "" && it.Outcome.Passed():
				t.Fatalf("a pass has the exit %s", it.Exit)
			}
		}
		l, it := p.Loop, p.Iteration
		if l.Reason == "" || l.Status.Live() || l.Reserved != nil {
			t.Fatalf("the drive ended as %+v", l)
		}
		judged := l.Judge == "" || l.Checker == loop.CheckerAdvisory || it.Verdict != nil && it.Verdict.Approved
		if l.Status == loop.Completed && (!it.Check.Green || !judged || l.HoldoutCmd != "" && !it.Holdout.Green) {
			t.Fatalf("it completed on %+v", it)
		}
	})
}
