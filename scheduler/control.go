package scheduler

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/internal/machine"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

const (
	// patience is how long a short operation waits for another's lease.
	patience = 2 * time.Second
	// cancelPatience is how long a cancel waits to see the driver obey.
	cancelPatience = 15 * time.Second
)

func (s *Scheduler) holdBriefly(ctx context.Context, name string) (*holder, error) {
	id, err := s.Resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	return s.hold(ctx, id, patience)
}

// commit applies an event that starts no step, and returns the loop.
func (h *holder) commit(ctx context.Context, event machine.Event) (View, error) {
	_, err := h.apply(ctx, event)
	return View{Loop: h.Loop}, err
}

func wrongStatus(l loop.Loop, format string, args ...any) *fault.Error {
	return fault.New(ErrStatus.Class, ErrStatus.Code, "%s %s", l.ID, fmt.Sprintf(format, args...))
}

// Pause sets a loop aside. One that is being driven yields after the step in flight; Pause does not wait for that.
func (s *Scheduler) Pause(ctx context.Context, request LoopRequest) (View, error) {
	id, err := s.Resolve(ctx, request.LoopID)
	if err != nil {
		return View{}, err
	}
	signal := s.leases.Pause(id)
	if err := signal.Raise(); err != nil {
		return View{}, err
	}
	h, err := s.hold(ctx, id, 0)
	if errors.Is(err, ErrBusy) {
		return s.viewWith(ctx, id, "it will pause after the step in flight")
	}
	if err != nil {
		return View{}, err
	}
	defer h.release()
	if err := signal.Clear(); err != nil {
		return View{}, err
	}
	if l := h.Loop; !l.Status.Live() || l.WaitingOn == loop.WaitPerson {
		return View{}, wrongStatus(l, "is %s, so there is nothing to pause", l.Status)
	}
	return h.commit(ctx, machine.Pause{})
}

// Resume makes a paused or stopped loop ready to be driven, and changes the limits that the request gives.
func (s *Scheduler) Resume(ctx context.Context, request ResumeRequest) (View, error) {
	if err := request.validate(); err != nil {
		return View{}, err
	}
	id, err := s.Resolve(ctx, request.LoopID)
	if err != nil {
		return View{}, err
	}
	if err := s.leases.Pause(id).Clear(); err != nil {
		return View{}, err
	}
	h, err := s.hold(ctx, id, patience)
	if errors.Is(err, ErrBusy) && request.Limits == (Limits{}) {
		return s.view(ctx, id)
	}
	if err != nil {
		return View{}, err
	}
	defer h.release()
	l := h.Loop
	switch {
	case l.Status.Final():
		return View{}, wrongStatus(l, "is %s", l.Status).WithFix("submit it again for a new loop")
	case l.Decision != nil:
		return View{}, wrongStatus(l, "has had its work accepted or rejected").WithFix("submit it again for a new loop")
	}
	limits := request.over(l.Limits)
	var notes []string
	if request.Capped {
		notes = capLimits(&limits, widest(s.config.Limits(), l.Limits))
	}
	view, err := h.commit(ctx, machine.Resume{Limits: limits})
	view.Notes = notes
	return view, err
}

// widest lets a capped request keep what the loop was already given.
func widest(configured, own loop.Limits) loop.Limits {
	most := configured
	most.MaxIters, most.TimeoutS = max(most.MaxIters, own.MaxIters), max(most.TimeoutS, own.TimeoutS)
	most.MaxRounds, most.MaxReplans = max(most.MaxRounds, own.MaxRounds), max(most.MaxReplans, own.MaxReplans)
	if most.MaxTokens > 0 {
		most.MaxTokens = max(most.MaxTokens, own.MaxTokens)
	}
	if most.MaxTimeS > 0 {
		most.MaxTimeS = max(most.MaxTimeS, own.MaxTimeS)
	}
	if own.MaxCost.Cmp(most.MaxCost) > 0 {
		most.MaxCost = own.MaxCost
	}
	return most
}

// Cancel ends a loop for good, with the processes of its step in flight. A loop that recurs does so no more.
func (s *Scheduler) Cancel(ctx context.Context, request LoopRequest) (View, error) {
	// A driver hears of it at once, even if the store is slow to answer.
	if id := loop.ID(request.LoopID); s.leases.Held(id) {
		if err := s.leases.Cancel(id).Raise(); err != nil {
			return View{}, err
		}
	}
	id, err := s.Resolve(ctx, request.LoopID)
	if err != nil {
		return View{}, err
	}
	for {
		view, err := s.Withdraw(ctx, id, "", record.Change{})
		if err != nil || view.Successor == "" {
			return view, err
		}
		series, err := record.Load[loop.Series](ctx, s.graph, view.Series)
		if err != nil {
			return view, err
		}
		id = series.Latest
	}
}

// Withdraw cancels one loop, says why, and commits facts with that.
func (s *Scheduler) Withdraw(ctx context.Context, id loop.ID, detail string, facts record.Change) (View, error) {
	if _, err := s.Resolve(ctx, string(id)); err != nil {
		return View{}, err
	}
	if err := s.leases.Cancel(id).Raise(); err != nil {
		return View{}, err
	}
	h, err := s.hold(ctx, id, cancelPatience)
	if errors.Is(err, ErrBusy) && facts.Empty() {
		return s.viewWith(ctx, id, "its driver has been told to cancel it, and has not done so yet")
	}
	if err != nil {
		return View{}, err
	}
	defer h.release()
	if _, err = h.apply(ctx, machine.Cancel{Detail: detail, Facts: facts}); err == nil {
		err = h.tidy(ctx)
	}
	view := View{Loop: h.Loop}
	if view.Status == loop.Completed {
		view.Notes = []string{"it had already completed"}
	}
	return view, err
}

// Adopt accepts a proposed topic, which then joins the queue and may use the default worker. The facts are committed with that.
func (s *Scheduler) Adopt(ctx context.Context, id loop.ID, facts record.Change) (View, error) {
	h, err := s.holdBriefly(ctx, string(id))
	if err != nil {
		return View{}, err
	}
	defer h.release()
	if h.Loop.Status == loop.Cancelled {
		return View{}, wrongStatus(h.Loop, "is cancelled")
	}
	return h.commit(ctx, machine.Adopt{Worker: named("", s.config.Defaults.Worker), Facts: facts})
}
