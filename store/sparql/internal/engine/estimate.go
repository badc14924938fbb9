package engine

import (
	"math"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// item is a pattern in one run: its constants looked up, and its size estimated when that matters.
type item struct {
	*algebra.Scope
	pattern algebra.Pattern
	inputs  []*item
	filters []*algebra.Expr // of a group
	scan    *scan
	reach   *reach
	barrier bool
	isAlias bool
	aliases []*alias     // those placed before it in its group
	keyedBy algebra.Vars // of a keyed: what finds its rows

	estimated bool
	// The pattern alone gives rows solutions for cost, where reading a pair costs 1.
	rows, cost float64
	probe      float64 // the cost of starting it for one row
	spreads    []spread
}

// spread is the number of distinct values that a pattern gives a variable.
type spread struct {
	variable algebra.Var
	distinct float64
}

const (
	probeCost  = 6
	memberCost = 2
	// guessedDegree stands for the triples of a node, and the length of a path, where counting would cost too much.
	guessedDegree = 8
	maxEstimate   = 1e18
)

func (r *run) newItem(p algebra.Pattern) *item {
	it := &item{Scope: p.Variables(), pattern: p, barrier: algebra.IsBarrier(p), probe: probeCost}
	input := func(p algebra.Pattern) { it.inputs = append(it.inputs, r.newItem(p)) }
	switch p := p.(type) {
	case *algebra.Triple:
		it.scan = r.newScan(p.Quad)
	case *algebra.Reach:
		it.reach = r.newReach(p)
	case *alias:
		it.isAlias = true
	case *keyed:
		it.keyedBy = p.outer.Vars.Minus(r.given)
		input(p.body)
	case *algebra.Group:
		it.inputs = make([]*item, 0, len(p.Elements))
		for _, element := range r.withKeyed(p) {
			input(element)
		}
		for _, filter := range p.Filters {
			implied, exact := r.implied(filter, p)
			if implied != nil {
				input(implied)
			}
			if !exact {
				it.filters = append(it.filters, filter)
			}
		}
	case *algebra.Union:
		for _, branch := range p.Branches {
			input(branch)
		}
	case *algebra.Optional:
		input(p.Body)
	case *algebra.Minus:
		input(p.Body)
	case *algebra.Graph:
		input(p.Body)
	case *algebra.Aggregation:
		input(p.Input)
	case *algebra.Select:
		input(p.Where)
	}
	return it
}

func (r *run) estimate(it *item) *item {
	if it.estimated {
		return it
	}
	it.estimated = true
	for _, input := range it.inputs {
		it.rows, it.cost = it.rows+r.estimate(input).rows, it.cost+input.cost
	}
	switch p := it.pattern.(type) {
	case *algebra.Triple:
		r.estimateScan(it)
		return it
	case *algebra.Reach:
		r.estimateReach(it)
		return it
	case *algebra.Group:
		plan := r.newSearch(it, r.given, 1).greedy()
		it.rows, it.cost = plan.rows, plan.cost
	case *algebra.Values:
		it.rows, it.cost = float64(len(p.Rows)), float64(len(p.Rows))
	case *algebra.Bind, *alias:
		it.rows = 1
	case *algebra.Graph:
		it.rows = max(1, it.rows)
	case *algebra.Aggregation:
		groups := 1.0
		for _, key := range p.Keys {
			groups *= it.inputs[0].distinct(key)
		}
		it.rows = max(1, min(it.rows, groups))
	case *algebra.Select:
		it.rows = min(it.rows, float64(p.Limit))
	}
	it.probe = probeCost * float64(max(1, len(it.inputs)))
	_, isUnion := it.pattern.(*algebra.Union)
	joinedOn := it.Possible
	if it.isAlias {
		joinedOn = it.Mentioned
	}
	for v := range joinedOn.Minus(r.given).All() {
		distinct := max(1, it.rows)
		for _, input := range it.inputs {
			if !isUnion && input.Certain.Has(v) {
				distinct = min(distinct, input.distinct(v))
			}
		}
		it.spreads = append(it.spreads, spread{v, distinct})
	}
	return it
}

func (it *item) distinct(v algebra.Var) float64 {
	for _, s := range it.spreads {
		if s.variable == v {
			return s.distinct
		}
	}
	return max(1, it.rows)
}

// spread notes a position's distinct values, if it is a variable that the pattern binds.
func (it *item) spread(o operand, distinct float64) {
	if it.Possible.Has(o.variable) {
		it.spreads = append(it.spreads, spread{o.variable, max(1, min(distinct, it.rows))})
	}
}

func (r *run) estimateScan(it *item) {
	scan := it.scan
	s, p, o := scan.s.constant(), scan.p.constant(), scan.o.constant()
	subjects, objects := math.Inf(1), math.Inf(1)
	// The default graph stands in for graphs that are not known yet.
	scan.use(scan.g.constant())
	switch {
	case s != 0 && p != 0 && o != 0 && scan.g.variable == 0:
		it.rows = 0.5
	case s >= r.terms.resources || r.terms.isLocal(o):
	case p == 0:
		it.rows, subjects, objects = r.estimateAnyPredicate(scan)
		it.probe *= guessedDegree
	default:
		it.rows, subjects, objects = estimateRelation(scan.reader(p), s, o)
	}
	if scan.g.variable != 0 && it.rows == 0 {
		if graphs := r.graphs(s, p, o); len(graphs) > 0 {
			if it.rows = guessedDegree; p != 0 {
				scan.use(graphs[len(graphs)/2])
				it.rows, _, _ = estimateRelation(scan.reader(p), s, o)
			}
			it.rows, subjects, objects = max(1, it.rows)*float64(len(graphs)), math.Inf(1), math.Inf(1)
		}
	}
	if it.cost = it.rows; p != 0 && o != 0 {
		it.probe = memberCost
	}
	it.spreads = make([]spread, 0, 2)
	it.spread(scan.s, subjects)
	it.spread(scan.p, guessedDegree*guessedDegree)
	it.spread(scan.o, objects)
	it.spread(scan.g, math.Sqrt(it.rows))
}

func estimateRelation(d *reader, s, o ontology.ID) (rows, subjects, objects float64) {
	switch {
	case s != 0 && o != 0:
		rows = 1
	case s != 0:
		rows = float64(d.Estimate(store.BySubject, s))
	case o != 0:
		rows = float64(d.Estimate(store.ByObject, o))
	default:
		size := d.Size()
		return float64(size.Triples), float64(size.Subjects), float64(size.Objects)
	}
	return rows, rows, rows
}

func (r *run) estimateAnyPredicate(scan *scan) (rows, subjects, objects float64) {
	const mostCounted = 32
	s, o := scan.s.constant(), scan.o.constant()
	if s != 0 {
		return guessedDegree, 1, guessedDegree
	}
	predicates := scan.graph.Predicates(0, o)
	stride := len(predicates)/mostCounted + 1
	for i := 0; i < len(predicates); i += stride {
		n, _, _ := estimateRelation(scan.reader(predicates[i]), 0, o)
		rows += n * float64(stride)
	}
	if o != 0 {
		return rows, rows, 1
	}
	return rows, rows / guessedDegree, rows / guessedDegree
}

func (r *run) estimateReach(it *item) {
	m := it.reach
	order, start := store.BySubject, m.s.constant()
	if start == 0 && m.o.variable == 0 {
		order, start = store.ByObject, m.o.constant()
	}
	w := m.walker(order)
	w.begin(m.g.constant(), start)
	// From a constant, the search itself is the best estimate, and what it finds is kept.
	const mostExplored = 128
	for start != 0 && w.expanded < mostExplored && w.advance() {
	}
	links := 1.0
	if it.rows = float64(w.seen.count); start == 0 || w.expanded < w.seen.count {
		for _, edges := range w.states {
			for i := range edges {
				for _, predicate := range w.predicates(&edges[i], 0) {
					links += float64(w.reader(predicate).Size().Triples)
				}
			}
		}
		if it.rows = max(it.rows, links/guessedDegree); start == 0 {
			it.rows = links * guessedDegree / 2
		}
	}
	if start != 0 {
		links = it.rows
	}
	it.cost = it.rows * probeCost
	it.spread(m.s, links)
	it.spread(m.o, links)
}
