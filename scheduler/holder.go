package scheduler

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler/internal/lease"
	"github.com/gyre-rdf/gyre/scheduler/internal/machine"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// holder has a loop's lease. Only a holder writes a loop, so its copy of the state is the graph's.
type holder struct {
	*Scheduler
	machine.State
	release func()

	onEvent func(Event)
	yieldAt int
	swarm   *swarm
	// met says that the dependencies have completed, which cannot be undone.
	met bool
}

// hold takes a loop's lease, waiting at most patience, and ends whatever a dead driver left running.
func (s *Scheduler) hold(ctx context.Context, id loop.ID, patience time.Duration) (*holder, error) {
	release, err := s.leases.Acquire(ctx, id, patience)
	if errors.Is(err, lease.ErrHeld) {
		err = busy(id)
	}
	if err != nil {
		return nil, err
	}
	h := &holder{Scheduler: s, release: release}
	if _, err = s.executor.Reap(ctx, string(id)); err == nil {
		h.State, err = s.state(ctx, id)
	}
	if err != nil {
		release()
		return nil, err
	}
	return h, nil
}

func busy(id loop.ID) error {
	return fault.New(ErrBusy.Class, ErrBusy.Code, "%s is already being driven", id).WithFix("follow it with gyre loop show, or pause or cancel it")
}

// state reads all that the machine needs of a loop.
func (s *Scheduler) state(ctx context.Context, id loop.ID) (state machine.State, err error) {
	state.Loop, err = record.Load[loop.Loop](ctx, s.graph, id.Term())
	if errors.Is(err, record.ErrNotFound) {
		return state, unknownLoop(string(id))
	}
	if err != nil || state.Loop.Latest == "" {
		return state, err
	}
	sortDeadEnds(state.Loop.DeadEnds)
	state.Iteration, err = record.Load[loop.Iteration](ctx, s.graph, state.Loop.Latest)
	state.Iteration.Loop = id
	return state, err
}

// apply runs an event through the machine, commits the outcome as one change, and
// returns the effect to perform. The commit is made even if ctx has ended: a step's result is never dropped.
func (h *holder) apply(ctx context.Context, event machine.Event) (*machine.Effect, error) {
	ctx = context.WithoutCancel(ctx)
	for {
		shared, err := h.readShared(ctx)
		if err != nil {
			return nil, err
		}
		world, err := h.world(ctx, shared)
		if err != nil {
			return nil, err
		}
		next := machine.Next(h.State, event, world)
		change, err := h.changeFor(ctx, &next, shared, world.Now)
		if err != nil {
			return nil, err
		}
		if err = record.Commit(ctx, h.graph, change); err == nil {
			before := h.State
			h.State = next.State
			h.announce(before, next)
			return next.Effect, h.clearSignals()
		}
		// Only a race for a shared record is worth another try; any other precondition would fail again.
		if !errors.Is(err, reasoner.ErrPrecondition) {
			return nil, err
		}
		own := record.Change{Require: append(next.Facts.Require, h.revision()), Forbid: next.Facts.Forbid}
		if holds, checkErr := h.holds(ctx, own); checkErr != nil || !holds {
			return nil, errors.Join(err, checkErr)
		}
	}
}

func (h *holder) revision() ontology.Triple {
	return ontology.Triple{S: h.Loop.ID.Term(), P: record.Vocab("revision"), O: ontology.Integer(int64(h.Loop.Revision))}
}

// holds reports whether a change's preconditions do.
func (s *Scheduler) holds(ctx context.Context, change record.Change) (bool, error) {
	for i, t := range slices.Concat(change.Require, change.Forbid) {
		found, err := record.Ask(ctx, s.graph, record.System(`ASK { ?s ?p ?o }`, record.Bindings{"s": t.S, "p": t.P, "o": t.O}))
		if err != nil || found != (i < len(change.Require)) {
			return false, err
		}
	}
	return true, nil
}

func (h *holder) clearSignals() error {
	id := h.Loop.ID
	switch {
	case h.Loop.Status.Final():
		return errors.Join(h.leases.Cancel(id).Clear(), h.leases.Pause(id).Clear())
	case h.Loop.Status == loop.Paused:
		return h.leases.Pause(id).Clear()
	}
	return nil
}

// readShared returns the budgets that the loop draws on with others: today's, and its swarm's.
func (h *holder) readShared(ctx context.Context) ([]pool, error) {
	today, err := h.today(ctx, h.Loop.ID)
	if err != nil || h.swarm == nil {
		return []pool{today}, err
	}
	ours, err := h.readPool(ctx, h.swarm.ID, machine.Pool{
		Name: "the swarm", Cap: h.swarm.MaxCost, CapSet: h.swarm.capSet, Sharers: int(h.swarm.active.Load()),
	})
	today.Sharers = max(today.Sharers, ours.Sharers)
	return []pool{today, ours}, err
}

func (h *holder) world(ctx context.Context, shared []pool) (machine.World, error) {
	id := h.Loop.ID
	w := machine.World{
		Now: shared[0].read, Ceiling: h.config.ceiling(), YieldAt: h.yieldAt,
		HardStop: h.Stopped(), Cancel: h.leases.Cancel(id).Raised(), Pause: h.leases.Pause(id).Raised(),
	}
	for _, p := range shared {
		w.Pools = append(w.Pools, p.Pool)
	}
	if h.config.AutoMerge {
		w.MergeAt = new(valueOr(h.config.MergeThreshold, defaultMergeThreshold))
	}
	if h.met {
		return w, nil
	}
	var err error
	w.Unmet, err = h.unmet(ctx, h.Loop)
	h.met = err == nil && len(w.Unmet) == 0
	return w, err
}

// changeFor turns a transition into triples, with all else that must land in the same commit.
func (h *holder) changeFor(ctx context.Context, next *machine.Transition, shared []pool, now time.Time) (change record.Change, err error) {
	before, l := h.Loop, &next.Loop
	recurs := l.Status == loop.Completed || l.Status == loop.Stopped && l.Reason != loop.ReasonHardStop
	if recurs && l.EveryS > 0 && l.Successor == "" {
		if l.Successor, err = h.recur(ctx, &change, *l, now); err != nil {
			return change, err
		}
	}
	change.Update(before, *l)
	if next.Iteration.ID == h.Iteration.ID && h.Iteration.ID != "" {
		change.Update(h.Iteration, next.Iteration)
	} else if next.Iteration.ID != "" {
		change.Add(next.Iteration)
	}
	if change.Merge(next.Facts); change.Empty() {
		return change, nil
	}
	l.Revision, l.Updated = before.Revision+1, now.UTC()
	change.Require = append(change.Require, h.revision())
	change.Update(stamp{before.ID, before.Revision, before.Updated}, stamp{l.ID, l.Revision, l.Updated})
	for _, p := range shared {
		p.charge(&change, next.Charge)
	}
	if before.Status != l.Status && (!before.Status.Live() || !l.Status.Live()) {
		err = h.recount(ctx, &change, before.Status, *l)
	}
	return change, err
}

// stamp is the part of a loop that changes with every commit.
type stamp struct {
	ID       loop.ID   `rdf:"@id"`
	Revision int       `rdf:"revision,keep"`
	Updated  time.Time `rdf:"updated"`
}
