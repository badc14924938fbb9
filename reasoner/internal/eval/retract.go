package eval

import (
	"context"
	"errors"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner/internal/closure"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// Deletion is delete and rederive. First everything that has a derivation from
// a deleted triple or a lost rule is taken out, unless it is asserted. Then
// what still has a derivation is put back, as if newly inserted. A set of equal
// terms that loses a reason is dissolved, and its triples come back from the
// assertions, which keep their original terms.

// retraction is the state of the first phase.
type retraction struct {
	base  *store.Snapshot      // the old closure, and the new assertions
	split map[ontology.ID]bool // representatives whose sets are dissolved
	// remaining is the program of the schema that is left.
	remaining *rules.Program
}

// errRecompute says that starting afresh is cheaper or safer than retracting.
var errRecompute = errors.New("recompute the closure")

// overdelete runs the first phase.
func overdelete(ctx context.Context, c *Closure, removed []store.Facts) (*evaluator, error) {
	base := c.Txn.View()
	e := newEvaluator(ctx, c, base, c.Txn.ClosureLen()/3+c.RetractFloor)
	e.retraction = &retraction{base: base, split: map[ontology.ID]bool{}, remaining: c.Program}
	e.adopt(c.Program)
	e.schemaChanged = !c.Extras.Equal(c.Program.Extras)
	e.postAsserted(removed)

	lost := map[*rules.Rule]bool{}
	err := e.settle(func() {
		// The compiler leaves out axioms that others imply. If instance data
		// can give those others, an axiom may seem to survive on its own consequences.
		if c.Program.DerivesSchema && e.retractsSchema() {
			e.halt(errRecompute)
			return
		}
		e.retraction.remaining = e.compile()
		e.fireOnEverything(slices.DeleteFunc(c.Program.Without(e.retraction.remaining), func(r *rules.Rule) bool {
			fired := lost[r]
			lost[r] = true
			return fired
		}))
	})
	if _, tooMuch := errors.AsType[*LimitError](err); tooMuch {
		err = errRecompute
	}
	return e, err
}

func (e *evaluator) retractsSchema() bool {
	for key, r := range e.relations {
		if r.size > 0 && e.program.DependsOn(key, pairs.UnionOf(r.sets)) {
			return true
		}
	}
	return false
}

// assertions reads the asserted triples that a triple over representatives stands for.
type assertions struct {
	equality   closure.Equality
	predicates []ontology.ID
	support    []*store.Support
	subjects   []ontology.ID
	objects    []ontology.ID
}

func newAssertions(base *store.Snapshot, predicate ontology.ID) *assertions {
	a := &assertions{equality: closure.NewEquality(base)}
	a.predicates = a.equality.Members(nil, predicate)
	for _, p := range a.predicates {
		a.support = append(a.support, base.Support(p))
	}
	return a
}

// each passes on the assertions behind a pair until yield returns false, and reports whether it did not.
func (a *assertions) each(p pairs.Pair, yield func(predicate ontology.ID, original pairs.Pair) bool) bool {
	a.subjects = a.equality.Members(a.subjects[:0], p.Key())
	merged := a.equality.Merged(p.Value())
	for i, support := range a.support {
		for _, subject := range a.subjects {
			if a.objects = a.objects[:0]; merged {
				a.objects = support.Objects(a.objects, subject)
			} else if support.Has(subject, p.Value()) {
				a.objects = append(a.objects, p.Value())
			}
			for _, object := range a.objects {
				if a.equality.Rep(object) == p.Value() && !yield(a.predicates[i], pairs.Of(subject, object)) {
					return false
				}
			}
		}
	}
	return true
}

// unsupported narrows stored triples to those that no assertion keeps.
func (r *retraction) unsupported(predicate ontology.ID, set pairs.Set) pairs.Set {
	if set.Len() == 0 || r.split[predicate] || rules.IsInternal(predicate) {
		return set
	}
	asserted := newAssertions(r.base, predicate)
	return set.Where(pairs.BySubject, func(p pairs.Pair) bool {
		return r.mentionsSplit(p) || predicate == ontology.SameAsID && p.Key() == p.Value() ||
			asserted.each(p, func(ontology.ID, pairs.Pair) bool { return false })
	})
}

func (r *retraction) mentionsSplit(p pairs.Pair) bool {
	return len(r.split) > 0 && (r.split[p.Key()] || r.split[p.Value()])
}

// split dissolves each set of equal terms that is among the owl:sameAs triples to delete.
func (e *evaluator) split(candidates pairs.Set) {
	equality := closure.NewEquality(e.base)
	var reps []ontology.ID
	for _, p := range candidates.In(candidates.Order()) {
		if rep := p.Key(); rep == p.Value() && !e.retraction.split[rep] && equality.Merged(rep) {
			e.retraction.split[rep], reps = true, append(reps, rep)
			e.schemaChanged = e.schemaChanged || len(e.extras.User) > 0 || rep < ontology.FirstFreeID
		}
	}
	if len(reps) == 0 {
		return
	}
	for predicate, sets := range mentions(e.base, reps) {
		e.post(predicate, pairs.UnionOf(sets), nil)
	}
}

// remove deletes what the first phase found. It returns that, and the
// assertions that mention the members of the dissolved sets.
func (e *evaluator) remove() (deleted, reasserted []store.Facts) {
	r := e.retraction
	originals := map[ontology.ID][]pairs.Pair{}
	collect := func(predicate ontology.ID, original pairs.Pair) bool {
		originals[predicate] = append(originals[predicate], original)
		return true
	}
	deleted = e.found()
	for _, facts := range deleted {
		e.txn.Change(store.Closure(facts.Predicate), facts.Pairs, pairs.Set{})
		if len(r.split) == 0 {
			continue
		}
		asserted := newAssertions(r.base, facts.Predicate)
		for _, p := range facts.Pairs.In(pairs.BySubject) {
			if r.split[facts.Predicate] || r.mentionsSplit(p) {
				asserted.each(p, collect)
			}
		}
	}
	var dissolved []pairs.Set
	for rep := range r.split {
		newAssertions(r.base, ontology.SameAsID).each(pairs.Of(rep, rep), collect)
		dissolved = append(dissolved, r.base.ReadKey(store.Equality, pairs.ByObject, rep))
	}
	e.txn.Change(store.Equality, pairs.UnionOf(dissolved), pairs.Set{})
	for predicate, run := range originals {
		reasserted = append(reasserted, store.Facts{Predicate: predicate, Pairs: pairs.NewSet(pairs.BySubject, pairs.Sort(run))})
	}
	return deleted, reasserted
}

// rederive offers the deleted triples that a rule still derives in one step.
func (e *evaluator) rederive(deleted []store.Facts) {
	var joins []*plan
	try := func(key rules.Key, set pairs.Set, producers rules.Key) {
		r := e.relation(key)
		for _, rule := range e.program.Producers(producers) {
			if rule.Kind == rules.Transitive {
				e.reclose(r, set)
			} else if producers.Predicate != 0 || !rules.IsInternal(key.Predicate) {
				joins = append(joins, e.plan(rule, -1, r, set))
			}
		}
	}
	for _, facts := range deleted {
		if facts.Pairs.Len() == 0 {
			continue
		}
		key := rules.Key{Predicate: facts.Predicate}
		try(key, facts.Pairs, key)
		try(key, facts.Pairs, rules.Key{})
		if facts.Predicate != ontology.TypeID {
			continue
		}
		for class, members := range pairs.Groups(facts.Pairs.In(pairs.ByObject)) {
			key.Class = class
			try(key, pairs.NewSet(pairs.ByObject, members), key)
		}
	}
	e.run(joins)
}
