package scheduler

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler/internal/lease"
	"github.com/gyre-rdf/gyre/scheduler/internal/machine"
	"github.com/gyre-rdf/gyre/scheduler/internal/process"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// Drive runs a loop until it ends or must wait. A tripped bound is a result, not
// an error; so is the end of ctx, which leaves the loop ready to be driven again.
// If another process is driving the loop, the error is ErrBusy.
func (s *Scheduler) Drive(ctx context.Context, request DriveRequest) (DriveResult, error) {
	id, err := s.Resolve(ctx, request.LoopID)
	if err != nil {
		return DriveResult{}, err
	}
	if request.DryRun {
		return s.dryRun(ctx, id)
	}
	options := driving{onEvent: request.OnEvent}
	if request.Wait {
		options.patience = math.MaxInt64
	}
	for {
		l, err := s.drive(ctx, id, options)
		if err != nil {
			return DriveResult{}, err
		}
		if !request.Wait || !s.sleep(ctx, l) {
			return s.report(context.WithoutCancel(ctx), id)
		}
	}
}

// driving says how one loop is to be driven.
type driving struct {
	onEvent  func(Event)
	patience time.Duration // for the lease
	once     bool          // for one iteration
	swarm    *swarm
}

func (s *Scheduler) drive(ctx context.Context, id loop.ID, options driving) (loop.Loop, error) {
	if err := s.Install(ctx); err != nil {
		return loop.Loop{}, err
	}
	h, err := s.hold(ctx, id, options.patience)
	if err != nil {
		return loop.Loop{}, err
	}
	defer h.release()
	h.onEvent, h.swarm = options.onEvent, options.swarm
	if options.once {
		h.yieldAt = h.Number()
	}
	if !h.Loop.Kind.Edits() && s.steppers[h.Loop.Kind] == nil {
		return h.Loop, fault.New(fault.Failure, "kind_not_registered", "this scheduler has no stages for %s loops", h.Loop.Kind)
	}
	watched, stop := lease.Watch(ctx, s.leases.HardStop(), s.leases.Cancel(id))
	defer stop()
	leave, err := h.occupy(watched, options.patience)
	if err != nil {
		return h.Loop, err
	}
	defer leave()
	done, err := s.leases.Enlist(id)
	if err != nil {
		return h.Loop, err
	}
	defer done()

	effect, err := h.apply(ctx, machine.Start{})
	for effect != nil && err == nil {
		effect, err = h.advanceUntilSettled(watched, *effect)
	}
	if err == nil {
		err = h.tidy(ctx)
	}
	return h.Loop, err
}

// occupy keeps two loops from working in place in one directory, where each would take the other's edits for the user's.
func (h *holder) occupy(ctx context.Context, patience time.Duration) (leave func(), err error) {
	l := h.Loop
	if l.Autonomy != loop.Execute || l.Worker == "" || l.Status.Final() {
		return func() {}, nil
	}
	leave, err = h.leases.Acquire(ctx, loop.ID(l.Workspace), patience)
	if errors.Is(err, lease.ErrHeld) {
		err = fault.New(ErrBusy.Class, ErrBusy.Code, "another loop is working in place in %s", l.Workspace).
			WithFix("wait for it, or use the autonomy branch")
	}
	return leave, err
}

// maxRaces bounds the attempts at a step whose facts have preconditions of their own.
const maxRaces = 2 * maxSwarm

// advanceUntilSettled works a research or reality step out again if what it had read has changed by the time of its commit.
// A step that called the worker is not repeated, since that would be paid for twice.
func (h *holder) advanceUntilSettled(ctx context.Context, effect machine.Effect) (next *machine.Effect, err error) {
	for range maxRaces {
		calls := h.Loop.WorkerCalls
		next, err = h.advance(ctx, effect)
		if h.Loop.Kind.Edits() || h.Loop.WorkerCalls != calls || !errors.Is(err, reasoner.ErrPrecondition) {
			break
		}
	}
	return next, err
}

// advance performs one effect and commits what came of it.
func (h *holder) advance(ctx context.Context, effect machine.Effect) (*machine.Effect, error) {
	var event machine.Event
	limited, cancel := process.WithTimeout(ctx, effect.Cutoff)
	defer cancel()
	err := ctx.Err()
	if err == nil {
		stop := h.watchRemote(ctx)
		event, err = h.perform(limited, effect)
		stop()
	}
	if errors.Is(err, errHalted) {
		return nil, nil
	}
	if err == nil {
		return h.apply(ctx, event)
	}
	called, _ := event.(machine.Called)
	switch {
	case ctx.Err() != nil:
		return h.apply(ctx, machine.Interrupted{Call: called.Call})
	case limited.Err() != nil:
		return h.apply(ctx, machine.Overran{Call: called.Call})
	case fault.From(err).Class == fault.Retryable:
		_, commitErr := h.apply(ctx, machine.Interrupted{Call: called.Call})
		return nil, cmp.Or(commitErr, err)
	}
	return h.apply(ctx, machine.Failed{Message: machine.Clip(err.Error(), maxText), Call: called.Call})
}

// recheck is how often a sleeping drive looks at what it waits for, and at a pause.
const recheck = time.Second

// sleep waits, with no lease held, until a waiting loop is worth driving again. It
// returns false if that will not happen unless a person acts.
func (s *Scheduler) sleep(ctx context.Context, l loop.Loop) bool {
	if l.Status != loop.Waiting || l.WaitingOn == loop.WaitPerson || l.WaitingOn == loop.WaitSources {
		return false
	}
	view := View{Loop: l}
	if err := s.noteBlockers(ctx, &view); err != nil || len(view.BlockedBy) > 0 {
		return false
	}
	nap := recheck
	if l.WaitingOn != loop.WaitDependency {
		nap = min(nap, time.Until(l.NotBefore))
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(nap):
		return true
	}
}

// dryRun shows the maker's next call. It runs nothing and writes nothing.
func (s *Scheduler) dryRun(ctx context.Context, id loop.ID) (DriveResult, error) {
	result, err := s.report(ctx, id)
	if err != nil {
		return result, err
	}
	state, err := s.state(ctx, id)
	result.DryRun = &DryRun{Worker: state.Maker()}
	if err != nil || state.Loop.Worker == "" {
		return result, err
	}
	info, err := s.executor.Describe(ctx, step.DescribeRequest{Worker: state.Maker(), Remote: state.Loop.Remote})
	result.DryRun.Command = info.Command
	if err != nil || !state.Loop.Kind.Edits() {
		return result, err
	}
	result.DryRun.Prompt, _, err = s.makerPrompt(ctx, state)
	return result, err
}
