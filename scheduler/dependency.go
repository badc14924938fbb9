package scheduler

import (
	"context"
	"fmt"

	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// unmet returns the loop's dependencies that have not completed.
func (s *Scheduler) unmet(ctx context.Context, l loop.Loop) ([]loop.ID, error) {
	if len(l.DependsOn) == 0 {
		return nil, nil
	}
	return record.Select[loop.ID](ctx, s.graph, record.System(
		`SELECT ?other { ?loop gyre:dependsOn ?other . ?other gyre:status ?status FILTER(?status != "completed") } ORDER BY ?other`,
		record.Bindings{"loop": l.ID.Term()}))
}

// deadDependency is a loop that others wait on, and that has ended without completing.
type deadDependency struct {
	ID      loop.ID
	Status  loop.Status
	Reason  loop.Reason
	Decided bool
}

// noteBlockers sets a view's BlockedBy, and says what to do about each. It is not stored, since a dependency
// changes without the lease of those that wait on it.
func (s *Scheduler) noteBlockers(ctx context.Context, view *View) error {
	if len(view.DependsOn) == 0 || !view.Status.Live() {
		return nil
	}
	dead, err := record.Select[deadDependency](ctx, s.graph, record.System(`
		SELECT ?id ?status ?reason ?decided {
		  ?loop gyre:dependsOn+ ?id . ?id gyre:status ?status ; gyre:reason ?reason
		  FILTER(?status IN ("stopped", "cancelled"))
		  BIND(EXISTS { ?id gyre:hasDecision ?decision } AS ?decided)
		} ORDER BY ?id`, record.Bindings{"loop": view.ID.Term()}))
	for _, d := range dead {
		view.BlockedBy, view.Notes = append(view.BlockedBy, d.ID), append(view.Notes, d.advice(view.ID))
	}
	return err
}

func (d deadDependency) advice(waiter loop.ID) string {
	const forGood = "it depends on %s, which %s and will never complete; run gyre loop cancel %s, and submit it again without that dependency"
	switch {
	case d.Status == loop.Cancelled:
		return fmt.Sprintf(forGood, d.ID, "was cancelled", waiter)
	case d.Decided:
		return fmt.Sprintf(forGood, d.ID, "was accepted or rejected unfinished", waiter)
	}
	return fmt.Sprintf("it depends on %[1]s, which stopped with %[2]s; run gyre loop resume %[1]s and drive that to its end, or cancel this loop", d.ID, d.Reason)
}
