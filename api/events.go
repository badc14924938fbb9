package api

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
)

const (
	// eventBacklog is how far a subscriber may fall behind before it is dropped.
	eventBacklog = 1024
	// watchPoll is how often a subscriber looks for what other processes have done.
	watchPoll = 500 * time.Millisecond
)

// hub passes the events of this process's drives to subscribers, and never makes a drive wait.
type hub struct {
	mu          sync.Mutex
	subscribers map[chan scheduler.Event]bool
}

func (h *hub) join() chan scheduler.Event {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.subscribers == nil {
		h.subscribers = map[chan scheduler.Event]bool{}
	}
	subscriber := make(chan scheduler.Event, eventBacklog)
	h.subscribers[subscriber] = true
	return subscriber
}

func (h *hub) leave(subscriber chan scheduler.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.subscribers, subscriber)
}

func (h *hub) publish(event scheduler.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for subscriber := range h.subscribers {
		select {
		case subscriber <- event:
		default:
			delete(h.subscribers, subscriber)
			close(subscriber)
		}
	}
}

// Subscription is a stream of events from the moment that it was made. It has
// every event of this process's drives; of loops that other processes drive,
// it has finished iterations and changes of status, found by looking at the graph.
type Subscription struct {
	service *Service
	local   chan scheduler.Event
	poll    *time.Ticker
	known   map[loop.ID]progress
}

// progress is what a subscriber has been told of a loop.
type progress struct {
	iterations int
	status     loop.Status
	at         time.Time
}

// Subscribe starts a subscription. Close it when done.
func (s *Service) Subscribe(ctx context.Context) (*Subscription, error) {
	sub := &Subscription{service: s, local: s.events.join(), poll: time.NewTicker(watchPoll), known: map[loop.ID]progress{}}
	// What has happened already is not news, even of a stopped loop that is resumed later.
	past, err := s.Engine.Loops.List(ctx, scheduler.ListRequest{All: true, Unsettled: true})
	status, statusErr := s.Engine.Loops.Status(ctx)
	err = cmp.Or(err, statusErr)
	for _, view := range slices.Concat(past.Loops, status.Recent) {
		known := progress{view.Iters, view.Status, view.Updated}
		if err == nil && !view.Status.Final() {
			known.iterations, err = sub.finishedIterations(ctx, view)
		}
		sub.known[view.ID] = known
	}
	if err != nil {
		sub.Close()
		return nil, err
	}
	return sub, nil
}

// Close ends the subscription.
func (sub *Subscription) Close() {
	sub.poll.Stop()
	sub.service.events.leave(sub.local)
}

// Next waits a short while for events, and may return none. It fails when ctx
// ends or the subscriber has fallen too far behind.
func (sub *Subscription) Next(ctx context.Context) ([]scheduler.Event, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-sub.poll.C:
		return sub.look(ctx)
	case event, open := <-sub.local:
		if !open {
			return nil, fmt.Errorf("the subscriber fell %d events behind", eventBacklog)
		}
		return sub.news(nil, event), nil
	}
}

// look turns what has changed in the graph into events.
func (sub *Subscription) look(ctx context.Context) ([]scheduler.Event, error) {
	status, err := sub.service.Engine.Loops.Status(ctx)
	if err != nil {
		return nil, err
	}
	var found []scheduler.Event
	for _, view := range slices.Concat(status.Live, status.Recent) {
		finished, err := sub.finishedIterations(ctx, view)
		if err != nil {
			return nil, err
		}
		event := scheduler.Event{
			Type: scheduler.EventIterComplete, LoopID: view.ID, At: view.Updated, MaxIters: view.MaxIters,
			Status: view.Status, Reason: view.Reason, Cost: view.Cost, MaxCost: view.MaxCost,
		}
		for event.Iteration = sub.known[view.ID].iterations + 1; event.Iteration <= finished; event.Iteration++ {
			found = append(found, event)
		}
		event.Type, event.Iteration, event.Message = scheduler.EventStatus, view.Iters, view.Detail
		found = append(found, event)
	}
	// This process's own account of the same changes is the fuller one, so it goes first.
	var events []scheduler.Event
	for len(sub.local) > 0 {
		events = sub.news(events, <-sub.local)
	}
	for _, event := range found {
		if event.Type != scheduler.EventStatus || !event.At.Before(sub.known[event.LoopID].at) {
			events = sub.news(events, event)
		}
	}
	return events, nil
}

// finishedIterations leaves out of a loop's count the iteration that is under way.
func (sub *Subscription) finishedIterations(ctx context.Context, view scheduler.View) (int, error) {
	if view.Iters == sub.known[view.ID].iterations {
		return view.Iters, nil
	}
	shown, err := sub.service.Engine.Loops.Show(ctx, scheduler.LoopRequest{LoopID: string(view.ID)})
	if shown.FinalState != nil && shown.FinalState.Open() {
		return shown.Iters - 1, err
	}
	return shown.Iters, err
}

// news appends an event unless the subscriber has already been told.
func (sub *Subscription) news(events []scheduler.Event, event scheduler.Event) []scheduler.Event {
	known := sub.known[event.LoopID]
	switch event.Type {
	case scheduler.EventIterComplete:
		if event.Iteration <= known.iterations {
			return events
		}
		known.iterations = event.Iteration
	case scheduler.EventStatus:
		if event.Status == known.status {
			return events
		}
		known.status, known.at = event.Status, event.At
	}
	sub.known[event.LoopID] = known
	return append(events, event)
}

// Describe puts an event in a line for people.
func Describe(event scheduler.Event) string {
	what := string(event.Status)
	switch event.Type {
	case scheduler.EventStepStarted:
		what = string(event.Stage) + "…"
	case scheduler.EventStepFinished:
		what = string(event.Stage)
	case scheduler.EventIterComplete:
		what = "iteration done"
	case scheduler.EventStatus:
		if event.Reason != "" {
			what += " (" + string(event.Reason) + ")"
		}
	}
	if event.Message != "" {
		what += ": " + event.Message
	}
	spend := "cost unknown"
	if event.Cost != nil {
		spend = event.Cost.Dollars() + " of " + event.MaxCost.Dollars()
	}
	return fmt.Sprintf("[%d/%d, %s] %s", event.Iteration, event.MaxIters, spend, what)
}
