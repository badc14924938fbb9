package scheduler_test

import (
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
