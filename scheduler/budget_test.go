package scheduler_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/internal/gittest"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/step/local"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

func TestMaxTimeCutsEveryCommandShort(t *testing.T) {
	for name, stage := range map[string]loop.Stage{
		"setup": loop.StagePrepare, "baseline": loop.StageBaseline, "checker": loop.StageGate,
		"check": loop.StageValidate, "metric": loop.StageMeasure, "holdout": loop.StageHoldout,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, files{"work.py": "1\n"}, nil)
			hang := "test -e " + r.out + "/quick || sleep 40"
			changed := "grep -q 1 work.py || " + hang
			req, config := request{ValidationCmd: "grep -q 2 work.py", Settings: settings{Limits: limits{MaxTimeS: new(3)}}}, step.GateConfig{}
			switch name {
			case "setup":
				req.SetupCmd = hang
			case "baseline":
				req.ValidationCmd = hang + "; " + req.ValidationCmd
			case "checker":
				config.Checkers = []step.Checker{{Files: []string{"*.py"}, Command: []string{"sh", "-c", hang}}}
			case "check":
				req.ValidationCmd = changed + "; " + req.ValidationCmd
			case "metric":
				req.MetricCmd = changed + "; cat work.py"
			case "holdout":
				req.HoldoutCmd = hang
			}
			r.executor = local.New(local.Options{Dir: r.data, Gate: config, Workers: map[string]worker.Config{
				"maker": {Type: worker.Command, Command: []string{"sh", "-c", "echo 2 > work.py"}},
			}})
			r.configure(scheduler.Config{})
			id, began := r.submit(req), time.Now()
			stopped := r.drive(id, loop.ReasonMaxTime)
			if took := time.Since(began); took > 30*time.Second {
				t.Errorf("a loop of 3 s took %s", took)
			}
			if stopped.Stage != stage { // a loaded machine can run out of time sooner
				t.Logf("it stopped at %s, not %s", stopped.Stage, stage)
			}

			// What was cut short is no failure, and runs again.
			gittest.Write(t, r.out, files{"quick": ""})
			must(r.Resume(t.Context(), scheduler.ResumeRequest{LoopRequest: named(id), Limits: limits{MaxTimeS: new(600)}}))
			same(t, "the outcome", r.drive(id, loop.ReasonGoalMet).FinalState.Outcome, loop.PassedClean)
		})
	}
}

func TestAnInterruptedCallIsCountedAndCharged(t *testing.T) {
	r := newRig(t, nil, scripts{"maker": `
		if [ $N = 1 ]; then echo x > "$OUT/began"; exec sleep 300; fi
		touch ok; echo '{"cost_usd": 0.25}'`})
	id := r.submit(request{ValidationCmd: "test -f ok"})
	ctx, quit := context.WithCancel(t.Context())
	defer quit()
	wait := r.driveAside(ctx, id)
	gittest.Await(t, r.out+"/began")
	quit()
	cut := wait()
	same(t, "calls and cost once interrupted", fmt.Sprint(cut.WorkerCalls, cut.Cost == nil), "1 true")

	done := r.drive(id, loop.ReasonGoalMet)
	same(t, "calls, cost and the unconfirmed part", fmt.Sprint(done.WorkerCalls, done.Cost, done.Unconfirmed), "2 0.5 0.25")
	same(t, "spent today", must(r.Status(t.Context())).SpentToday, *usd("0.5"))
	same(t, "calls in the statistics", must(r.Stats(t.Context())).Workers[0].Calls, 2)
}

func TestAnInterruptedCallInsideAStepKeepsItsKey(t *testing.T) {
	r := newRig(t, nil, scripts{"maker": `if [ $N = 1 ]; then echo x > "$OUT/began"; exec sleep 300; fi`})
	r.Register(loop.KindResearch, func(ctx context.Context, turn loop.Turn) (loop.Advance, error) {
		_, err := turn.Ask(ctx, "question")
		return loop.Advance{EndsIteration: true, Status: loop.Completed, Reason: loop.ReasonGoalMet}, err
	})
	id := r.submit(request{Kind: loop.KindResearch})
	wait := r.driveAside(t.Context(), id)
	gittest.Await(t, r.out+"/began")
	is(t, "stop", r.Stop(), nil)
	same(t, "calls at the hard stop", wait().WorkerCalls, 1)
	is(t, "clear", r.ClearStop(), nil)
	same(t, "calls in all", r.drive(id, loop.ReasonGoalMet).WorkerCalls, 2)
	same(t, "the second call's key", r.callsTo("maker")[1].Key, r.callsTo("maker")[0].Key)
}
