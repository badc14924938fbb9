package closure

import (
	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// Violations counts a closure's violations.
func Violations(s *store.Snapshot) (n int) {
	for _, p := range s.Predicates(0, 0) {
		if rules.IsInternal(p) {
			n += s.Len(store.Closure(p))
		}
	}
	return n
}

// Count returns how many triples the view lists, without listing them.
func (v *View) Count() (n int) {
	g := graph{v}
	weights := v.weights()
	for _, p := range g.Predicates(0, 0) {
		r := g.Relation(p).(*relation)
		if weights == nil {
			n += v.Len(store.Closure(r.rep)) - r.literalSubjects()
		} else {
			n += r.weigh(weights)
		}
		if r.rep == ontology.SameAsID {
			n += r.reflexive(weights)
		}
	}
	for t := range axiomatic() {
		if r := g.Relation(t.P).(*relation); r.Reader.Has(v.Equality.Rep(t.S), v.Equality.Rep(t.O)) && r.hides(t.S, t.O) {
			n--
		}
	}
	return n
}

// weights says, for each representative, how many other terms it stands for. It is nil if all are alone.
type weights []uint32

func (v *View) weights() (w weights) {
	if v.Equality.Any() {
		resources, _ := v.Limits()
		w = make(weights, resources)
	}
	v.Equality.Sets(func(run []pairs.Pair) bool {
		for _, p := range run {
			if p.Key() != p.Value() {
				w[p.Key()]++
			}
		}
		return true
	})
	return w
}

func (w weights) of(id ontology.ID) int {
	if int(id) < len(w) {
		return int(w[id]) + 1
	}
	return 1
}

// weigh counts the stored pairs that have no literal subject, expanded.
func (r *relation) weigh(w weights) (n int) {
	order := store.NativeOrder(r.rep)
	r.Reader.Scan(order, 0, func(run []pairs.Pair) bool {
		for _, p := range run {
			if order == store.ByObject {
				p = p.Swap()
			}
			if !p.Key().IsLiteral() {
				n += w.of(p.Key()) * w.of(p.Value())
			}
		}
		return true
	})
	return n
}

// literalSubjects counts the stored pairs whose subject is a literal. They sort last.
func (r *relation) literalSubjects() (n int) {
	order := store.NativeOrder(r.rep)
	cursor := r.Cursor(order)
	if order == store.BySubject {
		for run := cursor.From(pairs.Of(ontology.LiteralBit, 0)); run != nil; run = cursor.From(run[len(run)-1] + 1) {
			n += len(run)
		}
		return n
	}
	for run := cursor.From(0); run != nil; {
		next := pairs.Of(run[0].Key(), ontology.LiteralBit)
		if run[0] >= next {
			group := pairs.Prefix(run, run[0].Key())
			n, next = n+len(group), group[len(group)-1]+1
		}
		run = cursor.From(next)
	}
	return n
}

// reflexive corrects the count of an owl:sameAs relation for the pairs of a term with its equals.
func (r *relation) reflexive(w weights) (n int) {
	r.Reader.Scan(store.BySubject, 0, func(run []pairs.Pair) bool {
		for _, p := range run {
			if p.Key() == p.Value() && !p.Key().IsLiteral() {
				n -= w.of(p.Key()) * w.of(p.Key())
			}
		}
		return true
	})
	hidesSelf := r.predicate == ontology.SameAsID
	for _, others := range w {
		if size := int(others) + 1; size > 1 && hidesSelf {
			n += size * (size - 1)
		} else if size > 1 {
			n += size * size
		}
	}
	for _, p := range r.view.Supported(r.predicate).In(store.BySubject) {
		if p.Key() == p.Value() && (hidesSelf || !r.view.Equality.Merged(p.Key())) {
			n++
		}
	}
	return n
}
