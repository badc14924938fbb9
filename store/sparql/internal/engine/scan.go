package engine

import (
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// scan matches a triple pattern, by whichever of its positions have a value at the time.
type scan struct {
	source
	s, p, o, g operand
	next       step
	order      store.Order // in which to read a whole relation

	free *ontology.ID // the cell that bindValues fills
	// The methods of these names, made into functions once.
	inGraph, byPredicate  step
	bindValues, bindPairs func([]pairs.Pair) bool
}

func (r *run) newScan(q algebra.Quad) *scan {
	return &scan{source: source{run: r}, s: r.operand(q.S), p: r.operand(q.P), o: r.operand(q.O), g: r.operand(q.G)}
}

func (s *scan) link(next step) step {
	r := s.run
	if s.isFact() {
		holds := r.view.data.Entails(ontology.Triple{S: r.terms.term(*s.s.cell), P: r.terms.term(*s.p.cell), O: r.terms.term(*s.o.cell)})
		return func() bool { return !holds || next() }
	}
	s.next, s.byPredicate, s.bindValues = next, s.matchPredicate, s.eachValue
	if s.p.variable == 0 && s.g.variable == 0 {
		s.use(*s.g.cell)
		return s.byPredicate
	}
	s.inGraph = s.matchGraph
	return s.match
}

// isFact reports whether the pattern is a constant triple of the dataset's own default graph.
func (s *scan) isFact() bool {
	return s.s.variable|s.p.variable|s.o.variable|s.g.variable == 0 && *s.g.cell == 0 && s.run.view.chosen == nil
}

// prefer reads whole relations by object if the next step needs the object and
// not the subject: its probes or decoding then ascend, and repeat at no cost.
func (s *scan) prefer(needed algebra.Vars) {
	if needed.Has(s.o.variable) && !needed.Has(s.s.variable) {
		s.order = store.ByObject
	}
}

func (s *scan) match() bool {
	if s.g.variable == 0 || *s.g.cell != 0 {
		return s.matchGraph()
	}
	return s.run.tryEach(s.g.cell, s.run.graphs(*s.s.cell, *s.p.cell, *s.o.cell), s.inGraph)
}

func (s *scan) matchGraph() bool {
	s.use(*s.g.cell)
	switch subject, object := *s.s.cell, *s.o.cell; {
	case *s.p.cell != 0:
		return s.matchPredicate()
	case s.run.terms.isLocal(subject) || s.run.terms.isLocal(object) || subject.IsLiteral():
		return true
	default:
		return s.run.tryEach(s.p.cell, s.graph.Predicates(subject, object), s.byPredicate)
	}
}

func (s *scan) matchPredicate() bool {
	subject, object := *s.s.cell, *s.o.cell
	if t := &s.run.terms; subject >= t.resources || t.isLocal(object) {
		return true
	}
	d := s.reader(*s.p.cell)
	switch {
	case subject != 0 && object != 0 && s.o.variable == 0:
		return !d.hasMember(subject, object) || s.next()
	case subject != 0 && object != 0:
		return !d.has(subject, object) || s.next()
	case subject != 0:
		s.free = s.o.cell
		return d.each(store.BySubject, subject, s.bindValues)
	case object != 0:
		s.free = s.s.cell
		return d.each(store.ByObject, object, s.bindValues)
	}
	if s.bindPairs == nil {
		s.bindPairs = s.eachPair
	}
	return d.Scan(s.order, 0, s.bindPairs)
}

func (s *scan) eachValue(run []pairs.Pair) bool {
	cell, more := s.free, true
	for i := 0; more && i < len(run); i++ {
		*cell = run[i].Value()
		more = !s.run.halted() && s.next()
	}
	*cell = 0
	return more
}

func (s *scan) eachPair(run []pairs.Pair) bool {
	key, value, more := s.s.cell, s.o.cell, true
	if s.order == store.ByObject {
		key, value = value, key
	}
	for i := 0; more && i < len(run); i++ {
		if p := run[i]; key != value || p.Key() == p.Value() {
			*key, *value = p.Key(), p.Value()
			more = !s.run.halted() && s.next()
		}
	}
	*key, *value = 0, 0
	return more
}
