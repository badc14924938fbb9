package store

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
	"github.com/gyre-rdf/gyre/store/parallel"
)

// Hints say which predicates and graphs may mention a term, so that a pattern
// with a variable in those places need not try them all. They may name too
// many, which lets a deletion leave them alone.

// hintSource asks for the keys of a set to be hinted with a predicate or graph.
type hintSource struct {
	set  pairs.Set
	hint ontology.ID
}

// addHints adds the edits that keep the hints complete after the pending ones.
func (t *Txn) addHints() {
	var predicates, graphs []hintSource
	work := 0
	for rel, e := range t.edits {
		if e.add.Len() == 0 || rel.space != spaceAsserted && rel.space != spaceClosure {
			continue
		}
		// Often nothing is inferred, and the closure gains the very set that was asserted.
		if rel.space == spaceClosure || t.edits[Closure(rel.predicate)].add != e.add {
			predicates = append(predicates, hintSource{e.add, rel.predicate})
		}
		if rel.graph != 0 {
			graphs = append(graphs, hintSource{e.add, rel.graph})
		}
		work += e.add.Len()
	}
	// Sorting the second orders is most of the work, and is needed anyway.
	slices.SortFunc(predicates, func(a, b hintSource) int { return b.set.Len() - a.set.Len() })
	parallel.Each(len(predicates), work, func(i int) { predicates[i].set.In(predicates[i].set.Order().Other()) })

	hints := [...]struct {
		space   space
		order   Order
		sources []hintSource
		run     []pairs.Pair
	}{
		{space: spaceSubjectHint, order: BySubject, sources: predicates},
		{space: spaceObjectHint, order: ByObject, sources: predicates},
		{space: spaceSubjectIn, order: BySubject, sources: graphs},
		{space: spaceObjectIn, order: ByObject, sources: graphs},
	}
	parallel.Each(len(hints), work, func(i int) { hints[i].run = hintRun(hints[i].space, hints[i].order, hints[i].sources) })
	t.listPredicates()
	for _, h := range hints {
		t.addMissing(Rel{space: h.space}, h.run)
	}
}

func hintRun(in space, order Order, sources []hintSource) []pairs.Pair {
	keys := 0
	for _, source := range sources {
		keys += pairs.KeyChanges(source.set.In(order)) + 1
	}
	hints := pairs.Make(keys)[:0] // only what is filled is ever touched
	for _, source := range sources {
		previous := ontology.ID(0)
		for _, p := range source.set.In(order) {
			if key := in.hintKey(p.Key()); key != previous {
				hints, previous = append(hints, pairs.Of(key, source.hint)), key
			}
		}
	}
	return pairs.Sort(hints)
}

// listPredicates notes the predicates of the pending edits.
func (t *Txn) listPredicates() {
	var listed []pairs.Pair
	for rel, e := range t.edits {
		if e.add.Len() > 0 && (rel.space == spaceClosure || rel.space == spaceAsserted) {
			listed = append(listed, pairs.Of(everyKey, rel.predicate))
		}
	}
	t.addMissing(Rel{space: spaceSubjectHint}, pairs.Sort(listed))
}

// addMissing spares the commit a table to which the run adds nothing.
func (t *Txn) addMissing(rel Rel, run []pairs.Pair) {
	if len(run) > 0 {
		absent, _ := t.view.Split(rel, pairs.NewSet(BySubject, run))
		t.Change(rel, pairs.Set{}, absent)
	}
}

// Predicates returns, ascending, every predicate that has an asserted or
// closure triple with the subject and object, and perhaps others; 0 is any term.
func (s *Snapshot) Predicates(subject, object ontology.ID) []ontology.ID {
	if s.store == nil || subject == 0 && object == 0 {
		return s.intersect(nil, list{spaceSubjectHint, BySubject, everyKey})
	}
	return s.intersect(nil, hinted(spaceSubjectHint, subject), hinted(spaceObjectHint, object))
}

// list is the values of one key in a table. With key 0 it stands for no constraint.
type list struct {
	space space
	order Order
	key   ontology.ID
}

func hinted(hints space, id ontology.ID) list {
	if id == 0 {
		return list{}
	}
	return list{hints, BySubject, hints.hintKey(id)}
}

// intersect leapfrogs over the lists, so it costs about the shortest. If stop
// is not nil, it ends with the first value that stop accepts.
func (s *Snapshot) intersect(stop func(ontology.ID) bool, lists ...list) (common []ontology.ID) {
	lists = slices.DeleteFunc(lists, func(l list) bool { return l.key == 0 })
	var cursors [4]Cursor
	for i, l := range lists {
		cursors[i] = s.Cursor(Rel{space: l.space}, l.order)
	}
	candidate, agreed := ontology.ID(0), 0
	for i := 0; ; i = (i + 1) % len(lists) {
		run := cursors[i].From(pairs.Of(lists[i].key, candidate))
		if len(run) == 0 || run[0].Key() != lists[i].key {
			return common
		}
		if run[0].Value() != candidate {
			candidate, agreed = run[0].Value(), 0
		}
		if agreed++; agreed == len(lists) {
			if common = append(common, candidate); stop != nil && stop(candidate) {
				return common
			}
			candidate, agreed = candidate+1, 0
		}
	}
}
