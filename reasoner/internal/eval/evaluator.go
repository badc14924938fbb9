// Package eval computes and maintains the closure, a set at a time.
//
// Each relation has a queue of candidate triples. A round takes the relations
// of the lowest level that has any, keeps what is new in them (the delta), and
// fires the rules that read them, which fills other queues. A bulk load and a
// one-triple commit differ only in how much is new. Run backwards, the same
// rounds find what a deletion may take with it (see retract.go).
package eval

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner/internal/closure"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
	"github.com/gyre-rdf/gyre/store/parallel"
)

// LimitError says that the closure grew past its limit, and by which rule.
type LimitError struct {
	Rule *rules.Rule // nil if the asserted triples alone are too many
}

func (*LimitError) Error() string { return "the closure passed its limit" }

type evaluator struct {
	ctx      context.Context
	txn      *store.Txn
	literals *closure.Literals
	extras   rules.Extras
	program  *rules.Program
	compiler rules.Compiler

	// base holds the closure so far, less what the relations hold. It is nil
	// when the closure is computed from nothing.
	base     *store.Snapshot
	equality closure.Equality // of the base
	merges   merges
	// retraction is set when the relations collect triples to delete, and rules read the base alone.
	retraction *retraction

	relationsMu sync.Mutex // a join that reads a variable predicate may add to relations
	relations   map[rules.Key]*relation
	queue       []*relation
	// schemaChanged says that the program is out of date.
	schemaChanged bool
	// setsGrew says that terms were merged since it was compiled.
	setsGrew bool

	universe universe
	room     atomic.Int64 // triples that may still be added
	halted   atomic.Bool
	failure  error
	haltOnce sync.Once
}

func newEvaluator(ctx context.Context, c *Closure, base *store.Snapshot, room int) *evaluator {
	e := &evaluator{
		ctx: ctx, txn: c.Txn, literals: c.Literals, extras: c.Extras, program: new(rules.Program),
		base: base, relations: map[rules.Key]*relation{}, universe: newUniverse(c.Txn.Base()),
	}
	e.equality, e.compiler.Schema = e.storedEquality(), schema{terms{e}}
	e.room.Store(int64(room))
	return e
}

// halt stops the evaluation with the first error given.
func (e *evaluator) halt(err error) {
	e.haltOnce.Do(func() {
		e.failure = err
		e.halted.Store(true)
	})
}

// stopped is polled by every long loop.
func (e *evaluator) stopped() bool {
	if e.ctx.Err() != nil {
		e.halt(context.Cause(e.ctx))
	}
	return e.halted.Load()
}

// fits reports whether n more triples fit, and otherwise halts, blaming the rule.
func (e *evaluator) fits(n int, rule *rules.Rule) bool {
	if int64(n) > e.room.Load() {
		e.halt(&LimitError{rule})
		return false
	}
	return true
}

// settle runs rounds until every queue is empty. Whenever the schema has
// changed and is closed again, it calls recompile.
func (e *evaluator) settle(recompile func()) error {
	for !e.stopped() {
		level := -1
		for _, r := range e.queue {
			if level < 0 || r.rules.Level < level {
				level = r.rules.Level
			}
		}
		switch {
		case e.schemaChanged && (level < 0 || level >= rules.DataLevel):
			e.schemaChanged = false
			recompile()
		case level < 0:
			return nil
		default:
			e.round(e.dequeue(func(r *relation) bool { return r.rules.Level == level }))
		}
	}
	return e.failure
}

// dequeue takes relations off the queue: owl:sameAs alone, since it renames
// terms in the others, or else all that are wanted.
func (e *evaluator) dequeue(wanted func(*relation) bool) (taken []*relation) {
	if r := e.relations[rules.SameAs]; r != nil && r.queued && wanted(r) {
		wanted = func(other *relation) bool { return other == r }
	}
	e.queue = slices.DeleteFunc(e.queue, func(r *relation) bool {
		if !wanted(r) {
			return false
		}
		r.queued, taken = false, append(taken, r)
		return true
	})
	return taken
}

func (e *evaluator) round(batch []*relation) {
	if len(batch) == 1 && batch[0].key == rules.SameAs {
		e.equate(batch[0])
	}
	work := 0
	for _, r := range batch {
		work += r.waiting
	}
	parallel.LargestFirst(len(batch), work, func(i int) int { return batch[i].waiting }, func(i int) { e.absorb(batch[i]) })

	var joins []*plan
	for _, r := range batch {
		if r.delta.Len() == 0 {
			continue
		}
		e.schemaChanged = e.schemaChanged || e.program.DependsOn(r.key, r.delta)
		if r.key.Class != 0 && e.program.ReadsAllTypes() {
			e.enqueue(e.relation(rules.AllTypes), source{set: r.delta}, nil)
		}
		triggers := r.rules.Triggers
		if r.key.Class == 0 && !rules.IsInternal(r.key.Predicate) {
			triggers = slices.Concat(triggers, e.program.Relation(rules.Key{}).Triggers)
		}
		for _, t := range triggers {
			if !e.coveredByEarlierAtom(t) {
				joins = e.fire(joins, t, r, r.delta)
			}
		}
	}
	for _, r := range batch {
		r.delta = pairs.Set{}
	}
	e.run(joins)
}

// coveredByEarlierAtom reports whether an earlier atom of the rule reads a
// relation that is all new in this round, so that its firing finds every match.
func (e *evaluator) coveredByEarlierAtom(t rules.Trigger) bool {
	if e.retraction != nil {
		return false
	}
	for _, atom := range t.Rule.Body[:t.Atom] {
		if r := e.relations[atom.Key()]; r != nil && r.delta.Len() > 0 && r.delta.Len() == r.size && e.storesNothing(r, r.size) {
			return true
		}
	}
	return false
}

// install makes a program the current one, and fires the rules that are new in it.
func (e *evaluator) install(next *rules.Program) {
	previous := e.program
	e.adopt(next)
	if next.ReadsAllTypes() && !previous.ReadsAllTypes() {
		all := e.relation(rules.AllTypes)
		for _, r := range e.relations {
			for _, set := range r.sets {
				if r.key.Class != 0 {
					e.enqueue(all, source{set: set}, nil)
				}
			}
		}
	}
	fresh := next.Without(previous)
	if e.setsGrew {
		// A filter that failed for a representative may hold for a term that has joined it.
		e.setsGrew = false
		for _, r := range next.Rules {
			if r.Kind == rules.User && len(r.Filters) > 0 {
				fresh = append(fresh, r)
			}
		}
	}
	e.fireOnEverything(fresh)
}

func (e *evaluator) adopt(program *rules.Program) {
	e.program = program
	for key, r := range e.relations {
		r.rules = program.Relation(key)
	}
}

// fireOnEverything applies rules to all that they can read, new or not.
func (e *evaluator) fireOnEverything(all []*rules.Rule) {
	var joins []*plan
	contents := map[*relation]pairs.Set{}
	fireOn := func(t rules.Trigger, r *relation) {
		if _, known := contents[r]; !known {
			contents[r] = e.contents(r)
		}
		if contents[r].Len() > 0 {
			joins = e.fire(joins, t, r, contents[r])
		}
	}
	for _, rule := range all {
		switch {
		case len(rule.Body) == 0:
			if fact := rule.Head.Ground(nil); e.accepts(rule) {
				e.post(fact.P, pairs.NewSet(pairs.BySubject, []pairs.Pair{pairs.Of(fact.S, fact.O)}), rule)
			}
		case rule.Kind == rules.Transitive:
			r := e.relation(rule.Head.Key())
			if e.retraction != nil {
				e.enqueue(r, source{set: e.contents(r)}, rule)
			} else {
				e.reclose(r, e.contents(r))
			}
		default:
			t := rules.Trigger{Rule: rule, Atom: e.smallestAtom(rule)}
			if key := rule.Body[t.Atom].Key(); key != (rules.Key{}) {
				fireOn(t, e.relation(key))
				continue
			}
			for _, p := range e.predicates(0, 0) {
				fireOn(t, e.relation(rules.Key{Predicate: p}))
			}
		}
	}
	e.run(joins)
}

// accepts evaluates the filters of a rule that has no body.
func (e *evaluator) accepts(rule *rules.Rule) bool {
	return !rules.Pattern{Filters: rule.Filters}.Solve(terms{e}, nil, -1, nil, func() bool { return false })
}

func (e *evaluator) smallestAtom(rule *rules.Rule) (best int) {
	least := -1
	for i, atom := range rule.Body {
		if key := atom.Key(); key != (rules.Key{}) && len(rule.Body) > 1 {
			if size := e.estimate(e.relation(key)); least < 0 || size < least {
				best, least = i, size
			}
		}
	}
	return best
}

// predicates lists the predicates that a variable can match with the given
// subject and object, and perhaps others; 0 is any term.
func (e *evaluator) predicates(subject, object ontology.ID) (all []ontology.ID) {
	if e.base != nil {
		all = e.base.Predicates(subject, object)
	}
	if e.retraction == nil {
		e.relationsMu.Lock()
		for key, r := range e.relations {
			if key.Class == 0 && r.size > 0 {
				all = append(all, key.Predicate)
			}
		}
		e.relationsMu.Unlock()
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), rules.IsInternal)
}
