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

// hintsOf returns the spaces in which the keys of a table are hinted: with its
// predicate and, if it is a named graph's, with that. Zero is none.
func hintsOf(id tableID) (predicates, graphs space) {
	if id.space == spaceAsserted || id.space == spaceClosure {
		predicates = [...]space{BySubject: spaceSubjectHint, ByObject: spaceObjectHint}[id.order]
	}
	if id.graph != 0 {
		graphs = [...]space{BySubject: spaceSubjectIn, ByObject: spaceObjectIn}[id.order]
	}
	return predicates, graphs
}

// hintKeys returns the distinct keys under which a run's keys are hinted.
func hintKeys(in space, run []pairs.Pair) (keys []ontology.ID) {
	for _, p := range run {
		if key := in.hintKey(p.Key()); keys == nil || key != keys[len(keys)-1] {
			keys = append(keys, key)
		}
	}
	return keys
}

// hintEdits returns the edits that keep the hints complete after some writes.
func (s *Snapshot) hintEdits(writers []tableWriter) map[Rel]edit {
	spaces := [...]space{spaceSubjectHint, spaceObjectHint, spaceSubjectIn, spaceObjectIn}
	var sizes [len(spaces)]int
	each := func(visit func(at int, hint ontology.ID, keys []ontology.ID)) {
		for i := range writers {
			w := &writers[i]
			if predicates, graphs := hintsOf(w.id); predicates != 0 {
				visit(int(predicates-spaceSubjectHint), w.id.predicate, w.predicateHints)
				if graphs != 0 {
					visit(int(graphs-spaceSubjectHint), w.id.graph, w.graphHints)
				}
			}
		}
	}
	each(func(at int, _ ontology.ID, keys []ontology.ID) { sizes[at] += len(keys) })
	var missing [len(spaces)]pairs.Set
	parallel.Each(len(spaces), sizes[0]+sizes[1], func(i int) {
		hints := pairs.Make(sizes[i])[:0]
		each(func(at int, hint ontology.ID, keys []ontology.ID) {
			for k := 0; at == i && k < len(keys); k++ {
				hints = append(hints, pairs.Of(keys[k], hint))
			}
		})
		missing[i], _ = s.Split(Rel{space: spaces[i]}, pairs.NewSet(BySubject, pairs.Sort(hints)))
	})
	edits := map[Rel]edit{}
	for i, set := range missing {
		if set.Len() > 0 {
			edits[Rel{space: spaces[i]}] = edit{add: set}
		}
	}
	return edits
}

// listPredicates notes the predicates of the pending edits.
func (t *Txn) listPredicates() {
	var listed []pairs.Pair
	for rel, e := range t.edits {
		if e.add.Len() > 0 && (rel.space == spaceClosure || rel.space == spaceNamedUnion || rel.space == spaceAsserted && rel.graph == 0) {
			listed = append(listed, pairs.Of(everyKey, rel.predicate))
		}
	}
	t.addMissing(Rel{space: spacePredicates}, pairs.Sort(listed))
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
		return s.intersect(nil, list{spacePredicates, BySubject, everyKey})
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
