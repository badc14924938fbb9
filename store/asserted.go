package store

import (
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// A Snapshot is the Dataset of the quads as they were asserted.
var _ Dataset = (*Snapshot)(nil)

// Graph implements Dataset.
func (s *Snapshot) Graph(name ontology.ID) Graph { return assertedGraph{s, name} }

// HasGraph implements Dataset.
func (s *Snapshot) HasGraph(name ontology.ID) bool {
	cursor := s.Cursor(graphList, BySubject)
	return cursor.Has(pairs.Of(everyKey, name))
}

// GraphCount counts the named graphs.
func (s *Snapshot) GraphCount() int { return s.Len(graphList) }

// Graphs implements Dataset.
func (s *Snapshot) Graphs(subject, predicate, object ontology.ID) []ontology.ID {
	return s.graphsUntil(subject, predicate, object, nil)
}

func (s *Snapshot) graphsUntil(subject, predicate, object ontology.ID, stop func(ontology.ID) bool) []ontology.ID {
	if s.store == nil {
		subject, object = 0, 0 // a scratch transaction keeps no hints
	}
	return s.intersect(stop, hinted(spaceSubjectIn, subject), hinted(spaceObjectIn, object),
		list{spaceContents, ByObject, predicate}, list{spaceGraphs, BySubject, everyKey})
}

// Entails implements Dataset.
func (s *Snapshot) Entails(t ontology.Triple) bool {
	cursor := s.Cursor(asserted(0, s.Lookup(t.P)), BySubject)
	return cursor.Has(pairs.Of(s.Lookup(t.S), s.Lookup(t.O)))
}

// Match returns a graph's asserted triples that have the given terms; 0 is any term.
func (s *Snapshot) Match(graph, subject, predicate, object ontology.ID) (parts []Part) {
	predicates := []ontology.ID{predicate}
	if predicate == 0 {
		predicates = s.Graph(graph).Predicates(subject, object)
	}
	for _, p := range predicates {
		var set pairs.Set
		switch rel := asserted(graph, p); {
		case subject != 0 && object != 0:
			_, set = s.Split(rel, pairs.NewSet(BySubject, []pairs.Pair{pairs.Of(subject, object)}))
		case subject != 0:
			set = s.ReadKey(rel, BySubject, subject)
		case object != 0:
			set = s.ReadKey(rel, ByObject, object)
		default:
			set = s.Read(rel, NativeOrder(p))
		}
		if set.Len() > 0 {
			parts = append(parts, Part{graph, p, set})
		}
	}
	return parts
}

// ReadKey returns the pairs of a relation that have a key.
func (s *Snapshot) ReadKey(rel Rel, order Order, key ontology.ID) pairs.Set {
	var group []pairs.Pair
	cursor := s.Cursor(rel, order)
	cursor.Scan(key, func(run []pairs.Pair) bool {
		group = append(group, run...)
		return true
	})
	return pairs.NewSet(order, group)
}

// Support reads the triples of one predicate that any graph asserts.
type Support struct {
	inDefault Reader
	inNamed   Cursor
}

// Support returns a reader of a predicate's asserted triples.
func (s *Snapshot) Support(predicate ontology.ID) *Support {
	return &Support{Reader{snapshot: s, rel: asserted(0, predicate)}, s.Cursor(namedUnion(predicate), BySubject)}
}

// Has reports whether any graph holds the triple.
func (s *Support) Has(subject, object ontology.ID) bool {
	return s.inDefault.Has(subject, object) || s.inNamed.Has(pairs.Of(subject, object))
}

// Objects appends a subject's objects to dst, some perhaps twice.
func (s *Support) Objects(dst []ontology.ID, subject ontology.ID) []ontology.ID {
	return s.inNamed.Values(s.inDefault.Cursor(BySubject).Values(dst, subject), subject)
}

// Supported returns the triples of a predicate that any graph asserts.
func (s *Snapshot) Supported(predicate ontology.ID) pairs.Set {
	return s.Read(asserted(0, predicate), NativeOrder(predicate)).Union(s.Read(namedUnion(predicate), BySubject))
}

type assertedGraph struct {
	snapshot *Snapshot
	name     ontology.ID
}

func (g assertedGraph) Relation(predicate ontology.ID) Relation {
	return g.snapshot.Reader(asserted(g.name, predicate))
}

func (g assertedGraph) Predicates(subject, object ontology.ID) []ontology.ID {
	if g.name == 0 {
		return g.snapshot.Predicates(subject, object)
	}
	return g.snapshot.intersect(nil, list{spaceContents, BySubject, g.name},
		hinted(spaceSubjectHint, subject), hinted(spaceObjectHint, object))
}

// Reader is the Relation of a stored relation's pairs, just as they are.
type Reader struct {
	snapshot *Snapshot
	rel      Rel
	cursors  [2]Cursor
	opened   [2]bool
}

// Reader returns a new reader of a relation.
func (s *Snapshot) Reader(rel Rel) *Reader { return &Reader{snapshot: s, rel: rel} }

// Cursor returns the reader's cursor in one order.
func (r *Reader) Cursor(order Order) *Cursor {
	if !r.opened[order] {
		r.cursors[order], r.opened[order] = r.snapshot.Cursor(r.rel, order), true
	}
	return &r.cursors[order]
}

// Scan implements Relation.
func (r *Reader) Scan(order Order, key ontology.ID, yield func([]pairs.Pair) bool) bool {
	if key == 0 {
		return r.Cursor(order).All(yield)
	}
	return r.Cursor(order).Scan(key, yield)
}

// Has implements Relation.
func (r *Reader) Has(subject, object ontology.ID) bool {
	// A class's members lie together, and joins test many subjects against one class.
	if r.rel.predicate == ontology.TypeID {
		return r.Cursor(ByObject).Has(pairs.Of(object, subject))
	}
	return r.Cursor(BySubject).Has(pairs.Of(subject, object))
}

// Estimate implements Relation.
func (r *Reader) Estimate(order Order, key ontology.ID) int { return r.Cursor(order).Estimate(key) }

// Size implements Relation.
func (r *Reader) Size() Size {
	s := r.snapshot
	return Size{s.Len(r.rel), s.Keys(r.rel, BySubject), s.Keys(r.rel, ByObject)}
}
