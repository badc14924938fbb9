package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/internal/machine"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// maxSwarm bounds the loops that run side by side.
const maxSwarm = 64

type swarm struct {
	loop.Swarm
	capSet bool
	active atomic.Int64 // members that are still being driven
}

// Swarm drives loops side by side, each in its own working tree and under its own
// limits, and all under one budget. The same loops are the same swarm again, so its spend survives a restart.
func (s *Scheduler) Swarm(ctx context.Context, request SwarmRequest) (SwarmResult, error) {
	group, notes, err := s.gather(ctx, request)
	if err != nil {
		return SwarmResult{}, err
	}
	var listening sync.Mutex
	options := driving{swarm: group, onEvent: func(e Event) {
		listening.Lock()
		defer listening.Unlock()
		if request.OnEvent != nil {
			request.OnEvent(e)
		}
	}}
	failures := make([]error, len(group.Members))
	group.active.Store(int64(len(group.Members)))
	var drives sync.WaitGroup
	for i, id := range group.Members {
		drives.Go(func() {
			defer group.active.Add(-1)
			_, failures[i] = s.drive(ctx, id, options)
		})
	}
	drives.Wait()
	if err := errors.Join(failures...); err != nil {
		return SwarmResult{}, err
	}

	ctx = context.WithoutCancel(ctx)
	ledger, err := s.readPool(ctx, group.ID, machine.Pool{})
	if err != nil {
		return SwarmResult{}, err
	}
	result := SwarmResult{Done: true, Cost: &ledger.Spent, Charged: ledger.Spent, MaxCost: group.MaxCost, Notes: notes}
	for _, id := range group.Members {
		member, err := s.report(ctx, id)
		if err != nil {
			return result, err
		}
		result.Loops, result.Done = append(result.Loops, member), result.Done && member.Done
		if member.Cost == nil {
			result.Cost = nil
		}
	}
	return result, nil
}

// gather checks that the loops can run side by side, and records the swarm.
func (s *Scheduler) gather(ctx context.Context, request SwarmRequest) (group *swarm, notes []string, err error) {
	if err := positive("max_cost_usd", request.MaxCost); err != nil {
		return nil, nil, err
	}
	if n := len(request.LoopIDs); n == 0 || n > maxSwarm {
		return nil, nil, invalid("a swarm needs from 1 to %d loops, not %d", maxSwarm, n)
	}
	limits := Limits{MaxCost: request.MaxCost}.over(s.config.Limits())
	if request.Capped {
		notes = capLimits(&limits, s.config.Limits())
	}
	group = &swarm{Swarm: loop.Swarm{MaxCost: limits.MaxCost}, capSet: limits.CostCapSet}
	for _, name := range request.LoopIDs {
		id, err := s.Resolve(ctx, name)
		if err != nil {
			return nil, nil, err
		}
		switch view, err := s.view(ctx, id); {
		case err != nil:
			return nil, nil, err
		case view.Driven:
			return nil, nil, busy(id)
		case view.Autonomy == loop.Execute:
			return nil, nil, invalid("%s works in place, so it cannot run beside others", id).WithFix("submit it with the autonomy branch")
		case !slices.Contains(group.Members, id):
			group.Members = append(group.Members, id)
		}
	}
	group.ID = record.Mint("swarm", fmt.Sprint(slices.Sorted(slices.Values(group.Members))))
	change := record.Change{Delete: []ontology.Triple{{S: group.ID, P: record.Vocab("sharedCapUsd")}}}
	change.Add(group.Swarm)
	return group, notes, record.Commit(ctx, s.graph, change)
}
