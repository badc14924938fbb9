// Package engine plans and evaluates the algebra over a dataset.
//
// A solution is one row of IDs, with a cell for each variable, that all
// operators share. An operator joins that row with its own solutions: for each
// it fills in the cells that were empty and calls the next step, and at the end
// it empties them again. So nothing is allocated or decoded for a row, values
// that are already known narrow every look-up, and work stops with the last row
// that is wanted. A pattern whose meaning such values would change is evaluated
// apart, into a table, and joined by hashing.
package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/dustin/go-humanize"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
	"github.com/gyre-rdf/gyre/store/sparql/internal/function"
)

// Options are the circumstances of a run.
type Options struct {
	Bindings map[string]ontology.Term
	From     algebra.Dataset
	// With is the default graph, unless From selects a dataset.
	With      ontology.Term
	MaxMemory int64
	Explain   bool
}

// step continues with the current row. It returns false to ask for no more rows.
type step = func() bool

// operator makes the step that passes its solutions to next.
type operator func(next step) step

// run is one evaluation. It is the function.Env of its expressions.
type run struct {
	Options
	ctx     context.Context
	symbols *algebra.Symbols
	terms   terms
	view    view

	row []ontology.ID
	// pinned variables stand for constants just now: those that the caller
	// gave, the active graphs, and those that an EXISTS has substituted.
	pinned []bool
	given  algebra.Vars
	exists map[int]step
	// outputs has a place for each computed variable that is only ever written out, and so needs no ID.
	outputs map[algebra.Var]*ontology.Term
	domain  []float64 // the planner's scratch space
	trace   *Step
	names   *syntax.Abbreviator // for the trace

	stopped atomic.Bool
	err     error
	memory  int64

	now         function.Value
	blankPrefix string
	blanks      int
	keyedBlanks map[string]ontology.Term // of the current solution
}

func newRun(ctx context.Context, data store.Dataset, symbols *algebra.Symbols, options Options) *run {
	n := len(symbols.Names)
	r := &run{Options: options, ctx: ctx, symbols: symbols, row: make([]ontology.ID, n), pinned: make([]bool, n)}
	if data == nil {
		return r
	}
	r.terms.init(r, data)
	r.view.init(data, options.From, options.With)
	for name, term := range options.Bindings {
		if v := symbols.Outer[name]; v != 0 && term != "" {
			r.row[v], r.pinned[v], r.given = r.terms.id(term), true, r.given.Union(algebra.VarsOf(v))
		}
	}
	return r
}

// solve calls each for every solution of root.
func (r *run) solve(root *algebra.Select, each step) {
	f := frame{certain: r.given, pinned: r.given, fixed: r.given, rows: 1, once: true, trace: r.trace}
	it := r.newItem(root)
	r.join(it, &f, r.soleFanout(it, &f))(each)()
}

// guard does work until the context ends, and returns whatever stopped it.
func (r *run) guard(work func()) error {
	if r.ctx.Err() == nil {
		defer context.AfterFunc(r.ctx, func() { r.stopped.Store(true) })()
		if work(); r.view.data != nil {
			r.check(r.view.data.Err())
		}
		if r.err != nil || !r.halted() {
			return r.err
		}
	}
	return Stopped(r.ctx)
}

// Stopped says why a context has ended, or returns nil if it has not.
func Stopped(ctx context.Context) error {
	err := context.Cause(ctx)
	switch _, explained := errors.AsType[*fault.Error](err); {
	case err == nil || explained:
		return err
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New(fault.Failure, "timeout", "the query ran out of time: %w", err).
			WithFix("narrow it or allow a longer timeout")
	default:
		return fault.New(fault.Failure, "cancelled", "the query was stopped: %w", err)
	}
}

// halted reports whether the run has failed or been cancelled. Every loop asks.
func (r *run) halted() bool { return r.stopped.Load() }

// Fail implements function.Env.
func (r *run) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.stopped.Store(true)
}

// check stops the run if err is not nil, and reports whether to go on.
func (r *run) check(err error) bool {
	if err != nil {
		r.Fail(err)
	}
	return err == nil
}

// Fits implements function.Env.
func (r *run) Fits(bytes int) bool {
	if r.memory+int64(bytes) > r.MaxMemory {
		r.Fail(fault.New(fault.Refused, "query_memory", "the query needs more than %s of memory", humanize.IBytes(uint64(r.MaxMemory))).
			WithFix("narrow it, add a LIMIT or raise the memory limit"))
	}
	return !r.halted()
}

// reserve accounts for memory, or with a negative number gives it back.
func (r *run) reserve(bytes int) bool {
	fits := r.Fits(bytes)
	r.memory += int64(bytes)
	return fits
}

// afford reserves memory for something that only saves time, if there is plenty.
func (r *run) afford(bytes int) bool {
	return r.memory+int64(bytes) <= r.MaxMemory/4 && r.reserve(bytes)
}

// push is append, with the memory accounted for.
func push[T any](r *run, list []T, values ...T) []T {
	if before := cap(list); len(list)+len(values) > before {
		list = slices.Grow(list, max(len(values), len(list)))
		r.reserve((cap(list) - before) * int(unsafe.Sizeof(values[0])))
	}
	return append(list, values...)
}

// Var implements function.Env.
func (r *run) Var(slot int) function.Value { return *r.terms.value(r.row[slot]) }

// Exists implements function.Env.
func (r *run) Exists(slot int) bool { return r.exists[slot]() }

// Now implements function.Env.
func (r *run) Now() function.Value {
	if r.now.IsError() {
		r.now = function.Of(ontology.DateTime(time.Now()))
	}
	return r.now
}

// Blank implements function.Env. A random prefix keeps labels apart from those of any other run.
func (r *run) Blank(key *string) ontology.Term {
	if key != nil {
		if r.keyedBlanks == nil {
			r.keyedBlanks = map[string]ontology.Term{}
		}
		if r.keyedBlanks[*key] == "" {
			r.keyedBlanks[*key] = r.Blank(nil)
		}
		return r.keyedBlanks[*key]
	}
	if r.blankPrefix == "" {
		r.blankPrefix = "q" + rand.Text()[:20] + "n"
	}
	r.blanks++
	return ontology.Blank(r.blankPrefix + strconv.Itoa(r.blanks))
}
