package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
)

// statusRows keeps gyre status to one screen.
const statusRows = 15

func (p *page) status(r api.StatusResult) {
	if r.HardStop {
		p.linef("The hard stop is in force: no loop can run until gyre stop --clear.\n")
	}
	var counts []string
	for _, status := range append(loop.LiveStatuses(), loop.Stopped, loop.Completed, loop.Cancelled) {
		counts = append(counts, when(r.Counts[status] > 0, fmt.Sprintf("%d %s", r.Counts[status], status)))
	}
	p.linef("Loops: %s", cmp.Or(join(", ", counts...), "none yet; begin with gyre loop submit"))
	unpriced := slices.ContainsFunc(slices.Concat(r.Live, r.Recent), func(v scheduler.View) bool { return v.UnmeteredCalls > 0 })
	p.field("today", r.SpentToday.Dollars()+" of "+r.MaxDailyCost.Dollars()+when(unpriced, ", not counting calls that report no cost"))
	p.field("a loop", fmt.Sprintf("at most %s and %s, at %s autonomy", count(r.Limits.MaxIters, "iteration"), r.Limits.MaxCost.Dollars(), r.Autonomy)+
		when(r.Ceiling != "", " (the ceiling is "+string(r.Ceiling)+")"))
	p.field("planner", when(r.Planner.EffectiveHorizon > 0, count(r.Planner.EffectiveHorizon, "step")+" ahead"))
	p.field("tick", when(r.Tick.Enabled, fmt.Sprintf("every %d s under gyre serve", r.Tick.IntervalS)))
	if remote := r.Remote; remote != nil {
		p.field("remote", cmp.Or(remote.Problem, count(len(remote.Workers), "worker")+" polling "+remote.Address))
		for _, out := range remote.Steps[:min(len(remote.Steps), statusRows)] {
			p.field("step", fmt.Sprintf("%s: %s of iteration %d, %s", out.LoopID, out.Step, out.Iteration, cmp.Or(when(out.Worker != "", "on "+out.Worker), "waiting for a worker")))
		}
	}
	if len(r.Live) > 0 {
		p.linef("")
		shown := r.Live[:min(len(r.Live), statusRows)]
		p.loops(shown, "")
		if hidden := len(r.Live) - statusRows; hidden > 0 {
			p.linef("and %d more: gyre loop list --all", hidden)
		}
		for _, v := range shown {
			for _, note := range v.Notes {
				p.linef("%s: %s", v.ID, note)
			}
		}
	}
	if len(r.Recent) > 0 {
		p.linef("\nLately finished:")
		p.loops(r.Recent, "")
	}
}

func (p *page) inbox(r api.InboxResult) {
	if len(r.Decisions)+len(r.Stopped)+len(r.Topics) == 0 {
		p.linef("Nothing waits for you.")
	}
	if len(r.Decisions) > 0 {
		p.linef("To decide, with gyre loop accept or reject:")
		p.loops(r.Decisions, "")
		p.linef("")
	}
	if len(r.Stopped) > 0 {
		p.linef("Stopped, for gyre loop resume or cancel:")
		p.loops(r.Stopped, "")
		p.linef("")
	}
	if len(r.Topics) > 0 {
		p.linef("Topics, for gyre topics accept or dismiss:")
		p.topics(r.Topics)
	}
}

func (p *page) workers(r scheduler.StatsResult) {
	per := func(cost *money.USD, n int) string { return cmp.Or(when(n > 0, dollars(cost)), "-") }
	rows := [][]string{{"WORKER", "CALLS", "COST", "KEPT", "PER KEPT", "ACCEPTED", "PER ACCEPTED"}}
	for _, w := range r.Workers {
		rows = append(rows, []string{
			w.Worker, strconv.Itoa(w.Calls), dollars(w.Cost),
			strconv.Itoa(w.Kept), per(w.CostPerKept, w.Kept), strconv.Itoa(w.Accepted), per(w.CostPerAccepted, w.Accepted),
		})
	}
	p.table(rows)
	if r.DisagreementRate != nil {
		p.linef("\nThe checker disagreed with the maker in %d of %s (%.0f%%), and cost %s.",
			r.Disagreements, count(r.Compared, "verdict"), *r.DisagreementRate*100, r.CheckerCost.Dollars())
	}
}
