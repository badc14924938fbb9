package scheduler_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
)

func TestALoopSaysWhichDependencyHoldsItUp(t *testing.T) {
	r := newRig(t, nil, scripts{"maker": "true"})
	r.Register(loop.KindResearch, countTo(2))
	base := r.study(request{Objective: "base", Settings: settings{Limits: limits{MaxIters: new(1)}}})
	middle := r.study(request{Objective: "middle", DependsOn: []string{"base"}})
	top := r.study(request{Objective: "top", DependsOn: []string{"middle"}})
	says := func(parts ...string) {
		t.Helper()
		for _, id := range []loop.ID{middle, top} {
			contains(t, "show", fmt.Sprint(must(r.Show(t.Context(), named(id))).Notes), parts...)
		}
		for _, view := range must(r.Status(t.Context())).Live {
			if view.ID != base {
				contains(t, "status", fmt.Sprint(view.Notes), parts...)
			}
		}
	}
	says("!base")

	r.drive(base, loop.ReasonMaxIters)
	says(string(base), "MAX_ITERS", "gyre loop resume")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	contains(t, "a drive", fmt.Sprint(must(r.Drive(ctx, scheduler.DriveRequest{LoopRequest: named(top), Wait: true})).Notes), string(base))
	is(t, "waiting for what will not come", ctx.Err(), nil)

	must(r.Resume(t.Context(), scheduler.ResumeRequest{LoopRequest: named(base), Limits: limits{MaxIters: new(2)}}))
	says("!base")
	must(r.Cancel(t.Context(), named(base)))
	says(string(base), "cancelled", "gyre loop cancel", "!resume")
	contains(t, "a submission", fmt.Sprint(must(r.Submit(t.Context(), request{Objective: "late", DependsOn: []string{"base"}})).Notes), "cancelled")
}
