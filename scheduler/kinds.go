package scheduler

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/internal/lease"
	"github.com/gyre-rdf/gyre/scheduler/internal/machine"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

// errHalted means that a call made from inside a step has stopped or parked the loop, and that this is committed.
var errHalted = errors.New("the loop cannot make this call now")

// turn performs a step of a research or reality loop.
func (h *holder) turn(ctx context.Context, e machine.Effect) (machine.Event, error) {
	turn := loop.Turn{Loop: h.Loop, Iteration: e.Iteration, Key: e.Key}
	var cutShort machine.Called
	if h.Loop.Worker != "" && !h.Loop.Proposed {
		turn.Ask = func(ctx context.Context, prompt string) (loop.Reply, error) { return h.ask(ctx, prompt, &cutShort) }
	}
	advance, err := h.steppers[h.Loop.Kind](ctx, turn)
	failed, workerFailed := errors.AsType[*worker.Error](err)
	switch {
	case h.Loop.Status != loop.Running:
		return nil, errHalted
	case h.Loop.Reserved != nil:
		return cutShort, cmp.Or(err, errors.New("a call to the worker could not be made"))
	case workerFailed:
		return machine.Stumbled{Class: failed.Class, Message: failed.Message}, nil
	case errors.Is(err, loop.ErrBadReply):
		return machine.Stumbled{Class: worker.Other, Message: err.Error()}, nil
	}
	return machine.Advanced{Advance: advance}, err
}

// ask reserves, calls and settles, each in a commit of its own. A call that could not be finished is left in cutShort.
func (h *holder) ask(ctx context.Context, prompt string, cutShort *machine.Called) (loop.Reply, error) {
	if h.Loop.Status != loop.Running || h.Loop.Reserved != nil {
		return loop.Reply{}, errHalted
	}
	effect, err := h.apply(ctx, machine.Asking{})
	if err != nil || effect == nil {
		return loop.Reply{}, cmp.Or(err, errHalted)
	}
	call, err := h.executor.Call(ctx, h.callRequest(*effect, prompt))
	if err == nil {
		_, err = h.apply(ctx, machine.Answered{Call: call})
	}
	if err != nil {
		cutShort.Call = call
		return loop.Reply{}, err
	}
	return replyOf(effect.Worker, call)
}

func replyOf(name string, call step.CallResult) (loop.Reply, error) {
	if call.Error != nil {
		return loop.Reply{}, call.Error
	}
	var data struct {
		Records []json.RawMessage `json:"records"`
	}
	_ = call.Reply.Decode("records", &data) // a reply need not have any
	return loop.Reply{Text: call.Reply.Text, Records: data.Records, Agent: loop.NewAgent(name, call.Reply.Usage.Model, call.Family)}, nil
}

// Step performs one given step of a research or reality loop, with no worker, under
// the loop's lease and bounds. If the stepper fails, nothing is recorded and its error is returned as it is.
func (s *Scheduler) Step(ctx context.Context, id loop.ID, stepper loop.Stepper) (loop.Loop, error) {
	return s.stepOutside(ctx, id, stepper, machine.Start{Outside: true})
}

// Conclude is Step for a step that only winds a loop up, so a loop that a limit has stopped may take it too.
func (s *Scheduler) Conclude(ctx context.Context, id loop.ID, stepper loop.Stepper) (loop.Loop, error) {
	return s.stepOutside(ctx, id, stepper, machine.Start{Outside: true, Concluding: true})
}

func (s *Scheduler) stepOutside(ctx context.Context, id loop.ID, stepper loop.Stepper, start machine.Start) (loop.Loop, error) {
	h, err := s.holdBriefly(ctx, string(id))
	if err != nil {
		return loop.Loop{}, err
	}
	defer h.release()
	if h.Loop.Kind.Edits() {
		return h.Loop, wrongStatus(h.Loop, "is a %s loop, which only a drive advances", h.Loop.Kind)
	}
	shared, err := h.readShared(ctx)
	if err != nil {
		return h.Loop, err
	}
	world, err := h.world(ctx, shared)
	if err != nil {
		return h.Loop, err
	}
	effect := machine.Next(h.State, start, world).Effect
	if effect == nil {
		if _, err := h.apply(ctx, start); err != nil {
			return h.Loop, err
		}
		return h.Loop, wrongStatus(h.Loop, "is %s (%s)", h.Loop.Status, cmp.Or(h.Loop.Detail, string(h.Loop.Reason)))
	}
	advance, err := stepper(ctx, loop.Turn{Loop: h.Loop, Iteration: effect.Iteration, Key: effect.Key})
	if err != nil {
		return h.Loop, err
	}
	_, err = h.apply(ctx, machine.Advanced{Advance: advance, Outside: world.Now})
	return h.Loop, err
}

// Consult makes one read-only call to a worker outside any loop. The hard stop and the daily cap apply to it.
func (s *Scheduler) Consult(ctx context.Context, name, prompt string) (loop.Reply, error) {
	today, err := s.today(ctx, "")
	left := today.Cap.Sub(today.Spent)
	switch {
	case err != nil:
		return loop.Reply{}, err
	case s.Stopped():
		return loop.Reply{}, fault.New(fault.Refused, "hard_stop", "the hard stop is set").WithFix("clear it with gyre stop --clear")
	case left.Sign() <= 0:
		return loop.Reply{}, fault.New(fault.Refused, "daily_cap", "today's %s are spent", today.Cap.Dollars()).WithFix("raise max_daily_cost_usd")
	}
	limits := s.config.Limits()
	if limits.MaxCost.Cmp(left) < 0 {
		left = limits.MaxCost
	}
	watched, stop := lease.Watch(ctx, s.leases.HardStop())
	defer stop()
	call, err := s.executor.Call(watched, step.CallRequest{
		ID: step.ID{LoopID: "consultation", Iteration: 1, Key: rand.Text()}, Worker: name, Role: worker.Maker, Prompt: prompt,
		Timeout: time.Duration(limits.TimeoutS) * time.Second, MaxCost: &left,
	})
	if cost := call.Reply.Usage.Cost; cost != nil {
		ctx := context.WithoutCancel(ctx)
		err = errors.Join(err, untilSettled(ctx, func() error {
			today, err := s.today(ctx, "")
			if err != nil {
				return err
			}
			var change record.Change
			today.charge(&change, *cost)
			return record.Commit(ctx, s.graph, change)
		}))
	}
	if err != nil {
		return loop.Reply{}, err
	}
	return replyOf(name, call)
}
