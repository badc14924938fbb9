package scheduler

import (
	"context"
	"slices"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/internal/machine"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// pool is a shared budget as it was read.
type pool struct {
	machine.Pool
	id      ontology.Term
	existed bool
	read    time.Time
}

// today returns the budget of all loops for the day. The loop that asks is one of its sharers.
func (s *Scheduler) today(ctx context.Context, asker loop.ID) (pool, error) {
	calling, err := record.Select[loop.ID](ctx, s.graph, record.System(`SELECT ?loop { ?loop gyre:reservedUsd ?amount }`, nil))
	if err != nil {
		return pool{}, err
	}
	others := slices.DeleteFunc(calling, func(id loop.ID) bool { return id == asker })
	now := time.Now()
	p, err := s.readPool(ctx, ontology.IRI("urn:gyre:day:"+machine.Day(now)), machine.Pool{
		Name: "max_daily_cost_usd, over all loops,", Cap: s.config.DailyCap(), Sharers: len(others) + 1,
	})
	p.read = now
	return p, err
}

func (s *Scheduler) readPool(ctx context.Context, id ontology.Term, limits machine.Pool) (pool, error) {
	spent, err := record.Select[money.USD](ctx, s.graph, record.System(
		`SELECT ?spent { ?ledger gyre:spentUsd ?spent }`, record.Bindings{"ledger": id}))
	p := pool{Pool: limits, id: id, existed: len(spent) > 0}
	if p.existed {
		p.Spent = spent[0]
	}
	return p, err
}

// charge adds to the ledger, provided that no one else has since it was read. So checking a budget and reserving from it are one act.
func (p pool) charge(change *record.Change, amount money.USD) {
	if !amount.IsZero() {
		replace(change, p.id, "spentUsd", p.existed, p.Spent.Term(),
			loop.Ledger{ID: p.id, Spent: p.Spent}, loop.Ledger{ID: p.id, Spent: p.Spent.Add(amount)})
	}
}

const tallyID ontology.Term = "<urn:gyre:tally>"

// maxRecent bounds the finished loops that a status report names.
const maxRecent = 5

// recount moves a loop between the counts of finished loops.
func (s *Scheduler) recount(ctx context.Context, change *record.Change, was loop.Status, l loop.Loop) error {
	before, err := loadOr(ctx, s.graph, tallyID, loop.Tally{ID: tallyID})
	if err != nil {
		return err
	}
	after := before
	after.Revision++
	after.Recent = slices.DeleteFunc(slices.Clone(before.Recent), func(e loop.Ending) bool { return e.Loop == l.ID })
	counts := map[loop.Status]*int{loop.Completed: &after.Completed, loop.Stopped: &after.Stopped, loop.Cancelled: &after.Cancelled}
	if !was.Live() {
		*counts[was]--
	}
	if !l.Status.Live() {
		*counts[l.Status]++
		after.Recent = slices.Insert(after.Recent[:min(len(after.Recent), maxRecent-1)], 0, loop.Ending{Loop: l.ID})
	}
	replace(change, tallyID, "revision", before.Revision > 0, ontology.Integer(int64(before.Revision)), before, after)
	return nil
}
