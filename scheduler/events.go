package scheduler

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/internal/machine"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

func newEvent(kind EventType, l loop.Loop, message string) Event {
	return Event{
		Type: kind, LoopID: l.ID, At: l.Updated, Iteration: l.Iters, MaxIters: l.MaxIters, Stage: l.Stage,
		Status: l.Status, Reason: l.Reason, Cost: l.Cost, MaxCost: l.MaxCost, Message: message,
	}
}

// announce tells the listeners what a commit changed.
func (h *holder) announce(before machine.State, next machine.Transition) {
	l, it := next.Loop, next.Iteration
	var events []Event
	if done := next.Finished; done != nil {
		e := newEvent(EventStepFinished, l, done.Error)
		e.Stage, e.Iteration = done.Stage, done.Iteration
		events = append(events, e)
	}
	if it.ID != "" && !it.Open() && (before.Iteration.Open() || before.Iteration.ID != it.ID) {
		events = append(events, newEvent(EventIterComplete, l, describe(it)))
	}
	if l.Status != before.Loop.Status || l.Reason != before.Loop.Reason {
		events = append(events, newEvent(EventStatus, l, l.Detail))
	}
	if effect := next.Effect; effect != nil {
		e := newEvent(EventStepStarted, l, effect.Worker)
		e.Iteration = effect.Iteration
		events = append(events, e)
	}
	h.emit(events...)
}

func (h *holder) emit(events ...Event) {
	for _, listen := range []func(Event){h.options.OnEvent, h.onEvent} {
		for _, e := range events {
			if listen != nil {
				listen(e)
			}
		}
	}
}

// remoteLook is how often a drive asks why a remote step has not come back.
const remoteLook = 10 * time.Second

// watchRemote tells the listeners, until stop is called, whenever a remote step is found to be held up.
func (h *holder) watchRemote(ctx context.Context) (stop func()) {
	machines, ok := h.executor.(step.RemoteReporter)
	if !ok || !h.Loop.Remote {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	l := h.Loop
	var watching sync.WaitGroup
	watching.Go(func() {
		for told := ""; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(remoteLook):
			}
			problem := machines.Status(ctx).Problem
			if problem != "" && problem != told && ctx.Err() == nil {
				h.emit(newEvent(EventStatus, l, problem))
			}
			told = problem
		}
	})
	return func() {
		cancel()
		watching.Wait()
	}
}

// describe sums up an iteration in a line.
func describe(it loop.Iteration) string {
	if it.Result == "" {
		return it.Summary
	}
	parts := []string{string(it.Result)}
	if it.Outcome.Passed() {
		parts = append(parts, string(it.Outcome))
	}
	if it.Verdict != nil && it.Verdict.Approved {
		parts = append(parts, fmt.Sprintf("the judge approved, scoring %.2f", it.Verdict.Score))
	}
	if !it.Achieved {
		parts = append(parts, machine.Shortfall(it))
	}
	return strings.Join(parts, "; ")
}
