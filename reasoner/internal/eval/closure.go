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

// Closure maintains the closure within a transaction. After an error the
// transaction must be abandoned.
type Closure struct {
	Txn      *store.Txn
	Literals *closure.Literals
	// Program is the one that the stored closure was computed with; see Compile.
	Program *rules.Program
	// Extras is what the program should have from now on.
	Extras rules.Extras
	// MaxTriples bounds the stored closure, and MaxNew what one call adds to it.
	MaxTriples, MaxNew int
	// RetractFloor is how many triples a deletion may always take out before
	// the closure is recomputed instead. It may take a third of them besides.
	RetractFloor int
}

// Compile sets the program from the stored closure and Extras.
func (c *Closure) Compile(ctx context.Context) {
	c.Program = new(rules.Program)
	if c.Txn.ClosureLen() > 0 {
		c.Program = newEvaluator(ctx, c, c.Txn.LastView(), 0).compiler.Compile(c.Extras)
	}
}

// Maintain follows a change of Extras, and of the assertions: the triples that
// have lost their last graph, and those that have gained their first.
func (c *Closure) Maintain(ctx context.Context, removed, added []store.Facts) error {
	var deleted []store.Facts
	previous := c.Program
	if len(removed) > 0 || slices.ContainsFunc(previous.Extras.User, func(r *rules.Rule) bool { return !slices.Contains(c.Extras.User, r) }) {
		e, err := overdelete(ctx, c, removed)
		if errors.Is(err, errRecompute) {
			return c.Recompute(ctx)
		} else if err != nil {
			return err
		}
		var reasserted []store.Facts
		deleted, reasserted = e.remove()
		added, c.Program = slices.Concat(added, reasserted), e.retraction.remaining
		c.Txn.View()
	}

	var base *store.Snapshot
	if c.Txn.ClosureLen() > 0 || len(deleted) > 0 {
		base = c.Txn.LastView()
	}
	e := newEvaluator(ctx, c, base, min(c.MaxNew, c.MaxTriples-c.Txn.ClosureLen()))
	e.adopt(c.Program)
	if c.Program != previous {
		e.fireOnEverything(c.Program.Without(previous))
	}
	e.rederive(deleted)
	if err := c.derive(e, added); err != nil {
		return err
	}
	for _, facts := range e.found() {
		c.Txn.Change(store.Closure(facts.Predicate), pairs.Set{}, facts.Pairs)
	}
	remove, add := e.equalityChange()
	c.Txn.Change(store.Equality, remove, add)
	return nil
}

// derive runs forwards from newly asserted triples.
func (c *Closure) derive(e *evaluator, added []store.Facts) error {
	if len(e.program.Rules) == 0 || !c.Extras.Equal(e.program.Extras) {
		e.install(e.compiler.Compile(e.extras))
	}
	e.postAsserted(added)
	// Merging first saves renaming everything afterwards.
	e.round(e.dequeue(func(r *relation) bool { return r.key == rules.SameAs }))
	err := e.settle(func() {
		if predicate, triples := e.compiler.Pending(); triples.Len() > 0 {
			e.schemaChanged = true
			e.post(predicate, triples, nil)
		} else {
			e.install(e.compiler.Compile(e.extras))
		}
	})
	c.Program = e.program
	return err
}

// postAsserted offers asserted triples, in terms of the base's representatives.
func (e *evaluator) postAsserted(asserted []store.Facts) {
	equality := e.equality
	for _, facts := range asserted {
		if equality.Any() {
			facts.Predicate, facts.Pairs = equality.Rep(facts.Predicate), renameSet(facts.Pairs, func(p pairs.Pair) pairs.Pair {
				return pairs.Of(equality.Rep(p.Key()), equality.Rep(p.Value()))
			})
		}
		e.post(facts.Predicate, facts.Pairs, nil)
	}
}

// Difference is how a stored relation differs from what it should be.
type Difference struct {
	Rel            store.Rel
	Predicate      ontology.ID // 0 for the sets of equal terms
	Extra, Missing pairs.Set
}

// Compare computes the closure from the assertions alone, and returns how the stored one differs.
func (c *Closure) Compare(ctx context.Context) (differences []Difference, err error) {
	view := c.Txn.View()
	predicates := view.Predicates(0, 0)
	var asserted []store.Facts
	for _, p := range predicates {
		asserted = append(asserted, store.Facts{Predicate: p, Pairs: view.Supported(p)})
	}
	// What is stored already was allowed, a commit at a time or under other limits.
	e := newEvaluator(ctx, c, nil, max(c.Txn.ClosureLen(), min(c.MaxNew, c.MaxTriples)))
	if err := c.derive(e, asserted); err != nil {
		return nil, err
	}
	compare := func(rel store.Rel, predicate ontology.ID, want pairs.Set) {
		have := view.Read(rel, want.Order())
		if d := (Difference{rel, predicate, have.Minus(want), want.Minus(have)}); d.Extra.Len()+d.Missing.Len() > 0 {
			differences = append(differences, d)
		}
	}
	compared := map[ontology.ID]bool{}
	for _, facts := range e.found() {
		compared[facts.Predicate] = true
		compare(store.Closure(facts.Predicate), facts.Predicate, facts.Pairs)
	}
	for _, p := range predicates {
		if !compared[p] {
			compare(store.Closure(p), p, pairs.Set{})
		}
	}
	_, equal := e.equalityChange()
	compare(store.Equality, 0, equal)
	return differences, nil
}

// Recompute replaces the stored closure with one computed from the assertions, rewriting only what differs.
func (c *Closure) Recompute(ctx context.Context) error {
	differences, err := c.Compare(ctx)
	for _, d := range differences {
		c.Txn.Change(d.Rel, d.Extra, d.Missing)
	}
	return err
}
