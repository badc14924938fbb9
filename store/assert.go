package store

import (
	"cmp"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// Facts is the triples of one predicate, whatever graphs hold them.
type Facts struct {
	Predicate ontology.ID
	Pairs     pairs.Set
}

var (
	graphList = Rel{space: spaceGraphs}
	contents  = Rel{space: spaceContents}
)

// assertedView returns a view in which the asserted quads are up to date.
func (t *Txn) assertedView() *Snapshot {
	if t.assertedEdited {
		return t.View()
	}
	return t.view
}

// CreateGraphs makes named graphs exist, even if empty.
func (t *Txn) CreateGraphs(graphs ...ontology.ID) {
	named := graphPairs(graphs)
	if t.edits[graphList].remove.Len() == 0 {
		named, _ = t.view.Split(graphList, named)
	}
	t.Change(graphList, pairs.Set{}, named)
}

// DropGraphs ends the existence of named graphs, which the caller empties.
func (t *Txn) DropGraphs(graphs ...ontology.ID) { t.Change(graphList, graphPairs(graphs), pairs.Set{}) }

func graphPairs(graphs []ontology.ID) pairs.Set {
	var named []pairs.Pair
	for _, graph := range graphs {
		if graph != 0 {
			named = append(named, pairs.Of(everyKey, graph))
		}
	}
	return pairs.NewSet(BySubject, pairs.Sort(named))
}

// Assert adds quads to graphs that exist. It returns how many were new, and
// the triples that no graph held before.
func (t *Txn) Assert(parts []Part) (quads int, supported []Facts) {
	if len(parts) == 0 {
		return 0, nil
	}
	view := t.assertedView()
	t.edits = withRoom(t.edits, len(parts))
	var filled []pairs.Pair
	for _, group := range byPredicate(parts) {
		predicate := group[0].Predicate
		var inDefault pairs.Set
		var inNamed []pairs.Set
		for _, part := range group {
			absent, _ := view.Split(asserted(part.Graph, predicate), part.Pairs)
			if absent.Len() == 0 {
				continue
			}
			quads += absent.Len()
			t.Change(asserted(part.Graph, predicate), pairs.Set{}, absent)
			if part.Graph == 0 {
				inDefault = absent
			} else {
				inNamed, filled = append(inNamed, absent), append(filled, pairs.Of(part.Graph, predicate))
			}
		}
		joined, _ := view.Split(namedUnion(predicate), pairs.UnionOf(inNamed))
		t.Change(namedUnion(predicate), pairs.Set{}, joined)
		supported = t.noteSupport(supported, view, predicate, inDefault, joined, +1)
	}
	t.addMissing(contents, pairs.Sort(filled))
	t.assertedEdited = quads > 0
	return quads, supported
}

// noteSupport appends the triples whose support starts or ends, given those
// that enter or leave the default graph and the union of the named graphs.
// The view must be one in which they are absent.
func (t *Txn) noteSupport(facts []Facts, view *Snapshot, predicate ontology.ID, inDefault, inNamed pairs.Set, sign int) []Facts {
	if inDefault.Len() > 0 && view.Len(contents) > 0 {
		inDefault, _ = view.Split(namedUnion(predicate), inDefault)
	}
	inNamed, _ = view.Split(asserted(0, predicate), inNamed)
	if all := inDefault.Union(inNamed); all.Len() > 0 {
		t.triples += int64(sign * all.Len())
		facts = append(facts, Facts{predicate, all})
	}
	return facts
}

// Retract removes quads. It returns how many were there, and the triples that
// no graph holds any longer.
func (t *Txn) Retract(parts []Part) (quads int, unsupported []Facts) {
	if len(parts) == 0 {
		return 0, nil
	}
	view := t.assertedView()
	var gone []Part
	for _, part := range parts {
		if _, part.Pairs = view.Split(asserted(part.Graph, part.Predicate), part.Pairs); part.Pairs.Len() > 0 {
			quads += part.Pairs.Len()
			t.Change(asserted(part.Graph, part.Predicate), part.Pairs, pairs.Set{})
			gone = append(gone, part)
		}
	}
	if quads == 0 {
		return 0, nil
	}
	view = t.View()
	var emptied []pairs.Pair
	for _, group := range byPredicate(gone) {
		predicate := group[0].Predicate
		var inDefault pairs.Set
		var inNamed []pairs.Set
		for _, part := range group {
			if part.Graph == 0 {
				inDefault = inDefault.Union(part.Pairs)
				continue
			}
			inNamed = append(inNamed, part.Pairs)
			if view.Len(asserted(part.Graph, predicate)) == 0 {
				emptied = append(emptied, pairs.Of(part.Graph, predicate))
			}
		}
		left := view.inNoNamedGraph(predicate, pairs.UnionOf(inNamed))
		t.Change(namedUnion(predicate), left, pairs.Set{})
		unsupported = t.noteSupport(unsupported, view, predicate, inDefault, left, -1)
	}
	t.Change(contents, pairs.NewSet(BySubject, pairs.Sort(emptied)), pairs.Set{})
	t.assertedEdited = len(t.edits) > 0
	return quads, unsupported
}

// inNoNamedGraph narrows a set to the triples that no named graph holds.
func (s *Snapshot) inNoNamedGraph(predicate ontology.ID, set pairs.Set) pairs.Set {
	if set.Len() == 0 {
		return set
	}
	const fewGraphs = 8
	if holders := s.Cursor(contents, ByObject); holders.Estimate(predicate) <= fewGraphs {
		for _, graph := range holders.Values(nil, predicate) {
			set, _ = s.Split(asserted(graph, predicate), set)
		}
		return set
	}
	return set.Where(BySubject, func(p pairs.Pair) bool {
		held := false
		s.graphsUntil(p.Key(), predicate, p.Value(), func(graph ontology.ID) bool {
			cursor := s.Cursor(asserted(graph, predicate), BySubject)
			held = cursor.Has(p)
			return held
		})
		return !held
	})
}

// byPredicate groups the parts, which it reorders.
func byPredicate(parts []Part) (groups [][]Part) {
	slices.SortFunc(parts, func(a, b Part) int {
		return cmp.Compare(pairs.Of(a.Predicate, a.Graph), pairs.Of(b.Predicate, b.Graph))
	})
	for len(parts) > 0 {
		n := 1
		for n < len(parts) && parts[n].Predicate == parts[0].Predicate {
			n++
		}
		groups, parts = append(groups, parts[:n]), parts[n:]
	}
	return groups
}
