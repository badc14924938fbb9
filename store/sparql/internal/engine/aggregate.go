package engine

import (
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/xsd"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
	"github.com/gyre-rdf/gyre/store/sparql/internal/function"
)

// accumulator computes one set function for every group. Groups are numbered from 0.
type accumulator interface {
	// open starts a group. Group 0 starts afresh.
	open(group int)
	// add takes in the current row.
	add(group int)
	result(group int) function.Value
}

// fold is an accumulator that keeps a state of type T for each group.
type fold[T any] struct {
	run    *run
	states []T
	update func(*T)
	finish func(*T) function.Value
}

func (f *fold[T]) open(group int) {
	var zero T
	f.states = push(f.run, f.states[:group], zero)
}

func (f *fold[T]) add(group int) { f.update(&f.states[group]) }

func (f *fold[T]) result(group int) function.Value { return f.finish(&f.states[group]) }

// distinct passes on only the rows that are new to their group.
type distinct struct {
	accumulator
	columns
	seen rowSet
}

func (d *distinct) open(group int) {
	if d.accumulator.open(group); group == 0 {
		d.seen.reset()
	}
}

func (d *distinct) add(group int) {
	// The first column is the zero Var's, which has no other use.
	d.read()[0] = ontology.ID(group)
	if _, added := d.seen.add(d.run, d.values); added {
		d.accumulator.add(group)
	}
}

func (r *run) accumulator(a algebra.Aggregate) (acc accumulator) {
	switch a.Func {
	case "COUNT":
		acc = r.count(a.Arg)
	case "SUM", "AVG":
		acc = r.sum(a.Arg, a.Func == "AVG")
	case "GROUP_CONCAT":
		acc = r.concatenate(a.Arg, a.Separator)
	default:
		acc = r.choose(a.Arg, a.Func)
	}
	if a.Distinct == nil {
		return acc
	}
	d := &distinct{accumulator: acc, columns: r.columns(append([]algebra.Var{0}, a.Distinct...))}
	d.seen.width = len(d.vars)
	return d
}

func (r *run) count(arg *algebra.Expr) accumulator {
	update := func(n *int64) {
		if arg == nil || r.row[arg.Var] != 0 || arg.Var == 0 && !arg.Eval(r).IsError() {
			*n++
		}
	}
	return &fold[int64]{run: r, update: update, finish: func(n *int64) function.Value { return function.Computed(xsd.Int(*n), true) }}
}

func (r *run) sum(arg *algebra.Expr, average bool) accumulator {
	type total struct {
		sum    xsd.Value
		count  int64
		failed bool
	}
	return &fold[total]{run: r, update: func(t *total) {
		v := arg.Eval(r)
		sum, ok := v.Value, v.Kind.IsNumeric()
		if t.count > 0 {
			sum, ok = xsd.Add(t.sum, v.Value)
		}
		*t = total{sum, t.count + 1, t.failed || !ok}
	}, finish: func(t *total) function.Value {
		switch {
		case t.count == 0:
			return function.Computed(xsd.Int(0), true)
		case average && !t.failed:
			return function.Computed(xsd.Divide(t.sum, xsd.Int(t.count)))
		}
		return function.Computed(t.sum, !t.failed)
	}}
}

func (r *run) concatenate(arg *algebra.Expr, separator string) accumulator {
	type joined struct {
		text            []byte
		started, failed bool
	}
	return &fold[joined]{run: r, update: func(j *joined) {
		text, ok := arg.Eval(r).Str()
		if j.started {
			j.text = push(r, j.text, []byte(separator)...)
		}
		*j = joined{push(r, j.text, []byte(text)...), true, j.failed || !ok}
	}, finish: func(j *joined) function.Value {
		text := j.text
		if r.reserve(-cap(text)); j.failed {
			return function.Value{}
		}
		j.text = nil
		return function.String(string(text))
	}}
}

// choose computes MIN, MAX or SAMPLE. As in ORDER BY, an error is less than any value.
func (r *run) choose(arg *algebra.Expr, name string) accumulator {
	type choice struct {
		value   function.Value
		started bool
	}
	better := map[string]int{"MIN": -1, "MAX": 1}[name]
	return &fold[choice]{run: r, update: func(c *choice) {
		if better == 0 && !c.value.IsError() {
			return
		}
		if v := arg.Eval(r); !c.started || better == 0 || function.Rank(&v, &c.value)*better > 0 {
			*c = choice{v, true}
		}
	}, finish: func(c *choice) function.Value { return c.value }}
}

func (r *run) aggregate(it *item, a *algebra.Aggregation, f *frame) operator {
	input := r.input(it, f)
	keys, groups := r.columns(a.Keys), &rowSet{rows: rows{width: len(a.Keys)}}
	accumulators, vars := make([]accumulator, len(a.Aggregates)), append([]algebra.Var{}, a.Keys...)
	for i, aggregate := range a.Aggregates {
		if aggregate.Arg != nil {
			r.prepare(aggregate.Arg, f)
		}
		accumulators[i], vars = r.accumulator(aggregate), append(vars, aggregate.Var)
	}
	groupOf := func() int {
		group, added := groups.add(r, keys.read())
		for i := 0; added && i < len(accumulators); i++ {
			accumulators[i].open(group)
		}
		return group
	}
	collect := input(func() bool {
		group := 0
		if len(a.Keys) > 0 {
			group = groupOf()
		}
		for _, acc := range accumulators {
			acc.add(group)
		}
		return !r.halted()
	})
	output, values := r.columns(vars), make([]ontology.ID, len(vars))
	return func(next step) step {
		return func() bool {
			if groups.reset(); len(a.Keys) == 0 {
				groupOf()
			}
			more := collect()
			output.read()
			for group := 0; more && group < groups.count; group++ {
				results := values[copy(values, groups.at(group)):]
				for i, acc := range accumulators {
					results[i] = r.idFor(a.Aggregates[i].Var, r.terms.intern(acc.result(group).Term()))
				}
				more = !r.halted() && (!output.merge(values) || next())
			}
			output.restore()
			return more
		}
	}
}
