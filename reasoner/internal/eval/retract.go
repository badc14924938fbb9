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
		e.retraction.remaining = e.compiler.Compile(e.extras)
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

// unsupported narrows stored triples to those that no assertion keeps. One
// with a merged term is never kept: it may stand for several assertions, and
// the merger may rest on the one that goes.
func (r *retraction) unsupported(predicate ontology.ID, set pairs.Set) pairs.Set {
	equality := closure.NewEquality(r.base)
	if set.Len() == 0 || rules.IsInternal(predicate) || equality.Merged(predicate) {
		return set
	}
	asserted := r.base.Support(predicate)
	return set.Where(pairs.BySubject, func(p pairs.Pair) bool {
		return !asserted.Has(p.Key(), p.Value()) || equality.Merged(p.Key()) || equality.Merged(p.Value())
	})
}

// assertionsBehind returns the asserted triples for which triples with a merged term stand.
func (r *retraction) assertionsBehind(facts store.Facts) (asserted []store.Facts) {
	equality := closure.NewEquality(r.base)
	if !equality.Any() {
		return nil
	}
	predicates := equality.Members(nil, facts.Predicate)
	var subjects, objects []ontology.ID
	for _, predicate := range predicates {
		var originals []pairs.Pair
		support := r.base.Support(predicate)
		for rep, group := range pairs.Groups(facts.Pairs.In(pairs.BySubject)) {
			subjects = equality.Members(subjects[:0], rep)
			for _, subject := range subjects {
				objects = support.Objects(objects[:0], subject)
				for _, object := range objects {
					if _, deleted := slices.BinarySearch(group, pairs.Of(rep, equality.Rep(object))); deleted {
						originals = append(originals, pairs.Of(subject, object))
					}
				}
			}
		}
		asserted = append(asserted, store.Facts{Predicate: predicate, Pairs: pairs.NewSet(pairs.BySubject, pairs.Sort(originals))})
	}
	return asserted
}

// split dissolves each set of equal terms that is among the owl:sameAs triples to delete.
func (e *evaluator) split(candidates pairs.Set) {
	var reps []ontology.ID
	for _, p := range candidates.In(candidates.Order()) {
		if rep := p.Key(); rep == p.Value() && !e.retraction.split[rep] && e.equality.Merged(rep) {
			e.retraction.split[rep], reps = true, append(reps, rep)
			e.schemaChanged = e.schemaChanged || len(e.extras.User) > 0 || rep < ontology.FirstFreeID
		}
	}
	if len(reps) == 0 {
		return
	}
	e.compiler.Forget()
	for predicate, sets := range mentions(e.base, reps) {
		e.post(predicate, pairs.UnionOf(sets), nil)
	}
}

// remove deletes what the first phase found. It returns that, and the
// assertions behind it and behind the dissolved sets.
func (e *evaluator) remove() (deleted, reasserted []store.Facts) {
	r := e.retraction
	deleted = e.found()
	for _, facts := range deleted {
		e.txn.Change(store.Closure(facts.Predicate), facts.Pairs, pairs.Set{})
		reasserted = append(reasserted, r.assertionsBehind(facts)...)
	}
	var dissolved []pairs.Set
	var links []pairs.Pair
	for rep := range r.split {
		dissolved, links = append(dissolved, r.base.ReadKey(store.Equality, pairs.ByObject, rep)), append(links, pairs.Of(rep, rep))
	}
	e.txn.Change(store.Equality, pairs.UnionOf(dissolved), pairs.Set{})
	equal := store.Facts{Predicate: ontology.SameAsID, Pairs: pairs.NewSet(pairs.BySubject, pairs.Sort(links))}
	return deleted, append(reasserted, r.assertionsBehind(equal)...)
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
