package engine

import (
	"math"

	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// search orders the elements of a group. It starts from the greedy order, which
// always takes the element that multiplies the rows least, and then tries each
// other element at each place in turn, completing the order greedily. It stops
// when planning has taken a fair part of what the best order will take to run.
type search struct {
	run     *run
	items   []*item
	filters []*algebra.Expr
	after   []int        // the barrier that must come before each item, or -1
	vars    algebra.Vars // that the items mention
	bound   algebra.Vars
	rows    float64
	done    []bool
	effort  float64
}

// ordering is one order of a group's elements, with what it is expected to do.
type ordering struct {
	places     []place
	rows, cost float64
}

type place struct {
	item   int
	fanout float64 // rows out for each row in
}

const (
	filterSelectivity = 0.3
	// checkSelectivity puts a pattern that binds nothing before one that keeps the count.
	checkSelectivity = 0.9
	// Weighing an element costs as much as reading weighCost pairs.
	weighCost     = 4
	planningShare = 0.1
	maxEffort     = 1 << 20
	// maxWeighings bounds one greedy pass, which in a vast group looks only so far ahead.
	maxWeighings = 1 << 24
	// Only an order that seems this much better replaces the one in hand.
	improvement = 0.9
)

func (r *run) newSearch(group *item, bound algebra.Vars, rows float64) *search {
	s := &search{
		run: r, items: group.inputs, filters: group.filters, vars: group.Mentioned, bound: bound, rows: rows,
		after: make([]int, len(group.inputs)), done: make([]bool, len(group.inputs)),
	}
	var barriers []int
	for i, it := range s.items {
		r.estimate(it)
		s.after[i] = -1
		for _, j := range barriers {
			if barrier := s.items[j]; barrier.Volatile || it.Volatile || barrier.Sensitive.Meets(it.Possible) {
				s.after[i] = j
			}
		}
		if it.barrier && !r.halted() {
			barriers = append(barriers, i)
		}
	}
	return s
}

// assume starts the planner's count of each variable's distinct values: 0 if it has no value.
func (r *run) assume(vars, bound algebra.Vars) {
	if r.domain == nil {
		r.domain = make([]float64, len(r.row))
	}
	for v := range vars.All() {
		if r.domain[v] = 0; bound.Has(v) {
			r.domain[v] = 1
		}
	}
}

// weigh returns what an item does to each row, and what it costs for all of them.
// Of two sets of values for one variable, the smaller is taken to lie within the larger.
func (r *run) weigh(it *item, rows float64) (fanout, cost float64) {
	fanout = it.rows
	joins, binds, apart := false, false, false
	for _, s := range it.spreads {
		if known := r.domain[s.variable]; known > 0 {
			fanout, joins = fanout/max(known, s.distinct), true
			apart = apart || it.Sensitive.Has(s.variable)
		} else {
			binds = true
		}
	}
	switch {
	case it.isAlias && joins:
		return checkSelectivity, rows
	case it.isAlias:
		return maxEstimate, maxEstimate
	case !it.keyedBy.IsEmpty() && !joins:
		for v := range it.keyedBy.All() {
			if r.domain[v] == 0 {
				return maxEstimate, maxEstimate
			}
		}
		return 1, it.cost + rows*it.probe
	case it.barrier:
		if !it.Possible.IsEmpty() {
			fanout = max(1, fanout)
		} else {
			fanout = checkSelectivity
		}
		return fanout, rows * (it.probe + fanout)
	case joins && !binds:
		fanout = min(fanout, 1) * checkSelectivity
	}
	if !joins || apart {
		return fanout, it.cost + rows*(it.probe+fanout)
	}
	return fanout, rows * (it.probe + fanout*min(guessedDegree, it.cost/max(1, it.rows)))
}

// soleFanout estimates an item that needs no ordering, for the plan's sake alone.
func (r *run) soleFanout(it *item, f *frame) float64 {
	if !r.Explain {
		return 1
	}
	r.estimate(it)
	r.assume(it.Mentioned, f.visible())
	fanout, _ := r.weigh(it, f.rows)
	return fanout
}

func (s *search) ready(i, firstLeft int) bool {
	return !s.done[i] && (s.after[i] < 0 || s.done[s.after[i]]) && (!s.items[i].barrier || i == firstLeft)
}

// cheapest returns the greedy choice. Barriers wait for joins that do no worse.
func (s *search) cheapest(firstLeft int) int {
	choice, least := firstLeft, math.Inf(1)
	end := min(len(s.items), firstLeft+maxWeighings/len(s.items))
	for i := firstLeft; i < end && !s.run.halted(); i++ {
		if !s.ready(i, firstLeft) {
			continue
		}
		fanout, _ := s.run.weigh(s.items[i], 0)
		if s.effort += weighCost; s.items[i].barrier {
			fanout += 0.5
		}
		if fanout < least {
			choice, least = i, fanout
		}
	}
	return choice
}

// complete extends the places of o to a whole order. It fails if they are not allowed, or cost the limit.
func (s *search) complete(o *ordering, limit float64) bool {
	clear(s.done)
	s.run.assume(s.vars, s.bound)
	s.effort += float64(len(s.items))
	o.rows, o.cost = s.rows, 0
	bound, firstLeft := s.bound, 0
	for n := range s.items {
		if n == len(o.places) {
			o.places = append(o.places, place{item: s.cheapest(firstLeft)})
		}
		i := o.places[n].item
		it := s.items[i]
		fanout, cost := s.run.weigh(it, o.rows)
		if o.cost, s.effort = o.cost+cost, s.effort+weighCost; !s.ready(i, firstLeft) || o.cost >= limit {
			return false
		}
		o.places[n].fanout, o.rows, s.done[i] = fanout, min(maxEstimate, o.rows*fanout), true
		for firstLeft < len(s.items) && s.done[firstLeft] {
			firstLeft++
		}
		for _, spread := range it.spreads {
			if known := &s.run.domain[spread.variable]; *known == 0 || spread.distinct < *known && !it.barrier && !it.isAlias {
				*known = spread.distinct
			}
		}
		if len(s.filters) > 0 && !s.run.halted() {
			fresh := it.Possible.Minus(bound)
			bound = bound.Union(fresh)
			for _, f := range s.filters {
				if f.Vars.Meets(fresh) && f.Vars.Minus(bound).IsEmpty() {
					o.cost, o.rows = o.cost+o.rows*probeCost, o.rows*filterSelectivity
				}
			}
		}
	}
	return true
}

func (s *search) greedy() ordering {
	o := ordering{places: make([]place, 0, len(s.items))}
	s.complete(&o, math.Inf(1))
	return o
}

func (s *search) best() ordering {
	best, trial := s.greedy(), ordering{}
	for n := range len(s.items) - 1 {
		for i := range s.items {
			if s.effort > min(maxEffort, best.cost*planningShare) || s.run.halted() {
				return best
			}
			if i == best.places[n].item {
				continue
			}
			trial.places = append(append(trial.places[:0], best.places[:n]...), place{item: i})
			if s.complete(&trial, best.cost*improvement) {
				best, trial = trial, best
			}
		}
	}
	return best
}
