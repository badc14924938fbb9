package research

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// maxHints bounds what reasoning adds to one prompt, and maxSearchHints what the loop's own search does.
const (
	maxHints       = 6
	maxSearchHints = 3
)

// acting returns the gaps that call for an action, highest rank first. A user's
// query that fails is passed over: advice must never hold up a loop.
func (e *Engine) acting(ctx context.Context, wanted action, bindings record.Bindings) ([]match, error) {
	gaps, err := e.gaps(ctx)
	if err != nil {
		return nil, err
	}
	var all []match
	for _, g := range gaps {
		if g.action != wanted {
			continue
		}
		found, _, err := e.matches(ctx, g, bindings)
		if err != nil && g.BuiltIn {
			return nil, err
		}
		all = append(all, found...)
	}
	slices.SortStableFunc(all, func(a, b match) int { return cmp.Compare(b.rank(), a.rank()) })
	return all, nil
}

// Hints implements loop.Advisor.
func (e *Engine) Hints(ctx context.Context, l loop.Loop) ([]string, error) {
	found, err := e.acting(ctx, giveHint, record.Bindings{"loop": l.ID.Term()})
	if err != nil {
		return nil, err
	}
	var hints []string
	names := e.newNamer()
	for _, m := range found[:min(len(found), maxHints)] {
		hints = append(hints, m.describe(ctx, names).reason)
	}
	if l.Search != "" {
		d, err := record.Load[dossier](ctx, e.graph, l.Search.Term())
		if err != nil {
			return nil, err
		}
		for _, c := range d.Citations[:min(len(d.Citations), maxSearchHints)] {
			hints = append(hints, fmt.Sprintf("A search found this in %s: %s", c.Location, c.Excerpt))
		}
	}
	return hints, names.err
}

// Waiters implements loop.Advisor.
func (e *Engine) Waiters(ctx context.Context) (map[loop.ID]int, error) {
	found, err := e.acting(ctx, moveUp, nil)
	waiters := map[loop.ID]int{}
	for _, m := range found {
		for _, id := range m.values("loop") {
			waiters[loop.ID(id.Value())] += len(m.rows)
		}
	}
	return waiters, err
}
