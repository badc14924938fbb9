package scheduler

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// List returns the intake view, the loops that are live and not being driven; or all loops.
func (s *Scheduler) List(ctx context.Context, request ListRequest) (ListResult, error) {
	views, err := s.live(ctx, request.All)
	if err != nil {
		return ListResult{}, err
	}
	if !request.All {
		return ListResult{Loops: page(slices.DeleteFunc(views, func(v View) bool { return v.Driven }), request.Skip, request.Most)}, nil
	}
	which := `VALUES ?status { "completed" "stopped" "cancelled" } ?loop gyre:status ?status .`
	if request.Unsettled {
		which = `{ ?loop gyre:status "stopped" } UNION
			{ VALUES ?autonomy { "branch" "propose" } ?loop gyre:status "completed" ; gyre:autonomy ?autonomy ; gyre:tree ?tree ; gyre:baseTree ?base FILTER(?tree != ?base) }
			FILTER NOT EXISTS { ?loop gyre:hasDecision ?decision }`
	}
	finished, err := record.Select[ontology.Term](ctx, s.graph, record.System(
		`SELECT ?loop { `+which+` ?loop gyre:updated ?at } ORDER BY DESC(?at) ?loop`, nil))
	if err != nil {
		return ListResult{}, err
	}
	// A loop that finished between the two reads is in both.
	live := map[ontology.Term]bool{}
	for _, view := range views {
		live[view.ID.Term()] = true
	}
	finished = slices.DeleteFunc(finished, func(id ontology.Term) bool { return live[id] })

	first := page(views, request.Skip, request.Most)
	finished = page(finished, request.Skip-len(views), request.Most)
	if request.Most > 0 {
		finished = finished[:min(len(finished), request.Most-len(first))]
	}
	rest, err := s.views(ctx, finished)
	return ListResult{Loops: append(first, rest...)}, err
}

func page[T any](list []T, skip, most int) []T {
	if list = list[min(max(skip, 0), len(list)):]; most > 0 {
		return list[:min(most, len(list))]
	}
	return list
}

// live returns the loops that are not finished, in the queue's order: by priority, then
// by how many others wait on them, then the least recently advanced, so that none starves.
func (s *Scheduler) live(ctx context.Context, withProposed bool) ([]View, error) {
	text := `SELECT ?loop { VALUES ?status { "pending" "running" "paused" "waiting" } ?loop gyre:status ?status `
	if !withProposed {
		text += `FILTER NOT EXISTS { ?loop gyre:proposed true } `
	}
	ids, err := record.Select[ontology.Term](ctx, s.graph, record.System(text+"}", nil))
	if err != nil {
		return nil, err
	}
	views, err := s.views(ctx, ids)
	if err != nil {
		return nil, err
	}
	views = slices.DeleteFunc(views, func(v View) bool { return !v.Status.Live() })
	var waiters map[loop.ID]int
	if s.advisor != nil && slices.ContainsFunc(views, func(v View) bool { return len(v.DependsOn) > 0 }) {
		if waiters, err = s.advisor.Waiters(ctx); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(views, func(a, b View) int {
		return cmp.Or(
			cmp.Compare(b.Priority, a.Priority), cmp.Compare(waiters[b.ID], waiters[a.ID]),
			a.Advanced.Compare(b.Advanced), a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID),
		)
	})
	return views, nil
}

// Run advances the loops at the head of the queue by one iteration each. Loops
// that wait, or that another process is driving, take up no place; nor does one that
// cannot be driven, whose error is returned once the rest have had their turn.
func (s *Scheduler) Run(ctx context.Context, request RunRequest) (RunResult, error) {
	result := RunResult{Executed: []View{}}
	if err := within("max_topics", request.MaxTopics, 1, math.MaxInt32); err != nil {
		return result, err
	}
	queue, err := s.live(ctx, false)
	if err != nil {
		return result, err
	}
	var failures []error
	for _, view := range queue {
		if len(result.Executed) == valueOr(request.MaxTopics, defaultMaxTopics) || ctx.Err() != nil || s.Stopped() {
			break
		}
		if len(request.Kinds) > 0 && !slices.Contains(request.Kinds, view.Kind) || !s.runnable(view) {
			continue
		}
		l, err := s.drive(ctx, view.ID, driving{onEvent: request.OnEvent, once: true})
		switch {
		case errors.Is(err, ErrBusy):
		case err != nil:
			failures = append(failures, err)
		case l.Advanced.After(view.Advanced) || !l.Status.Live():
			result.Executed = append(result.Executed, View{Loop: l})
		}
	}
	result.HardStop = s.Stopped()
	return result, errors.Join(failures...)
}

// runnable reports whether driving the loop could advance it, its dependencies apart.
func (s *Scheduler) runnable(v View) bool {
	switch {
	case v.Driven, v.Status == loop.Paused, v.NotBefore.After(time.Now()):
		return false
	case v.WaitingOn == loop.WaitPerson, v.WaitingOn == loop.WaitSources:
		return false
	case v.Kind == loop.KindReality && v.Worker == "": // an outside agent steps it
		return false
	}
	return v.Kind.Edits() || s.steppers[v.Kind] != nil
}
