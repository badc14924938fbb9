package closure

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// View is a Dataset whose default graph is the closure. It belongs to one goroutine.
type View struct {
	*store.Snapshot
	Equality Equality
	// generalised shows what is otherwise hidden, bar the violations.
	generalised bool
}

// NewView returns the closure as users see it.
func NewView(s *store.Snapshot) *View { return &View{Snapshot: s, Equality: NewEquality(s)} }

// Generalised returns the closure as the rules see it: with literal subjects,
// blank predicates and the axiomatic triples.
func (v *View) Generalised() *View { return &View{v.Snapshot, v.Equality, true} }

// Graph implements store.Dataset.
func (v *View) Graph(name ontology.ID) store.Graph {
	if name != 0 {
		return v.Snapshot.Graph(name)
	}
	return graph{v}
}

type graph struct{ *View }

func (g graph) shows(predicate ontology.ID) bool {
	return predicate != 0 && !rules.IsInternal(predicate) && (g.generalised || g.Term(predicate).IsIRI())
}

func (g graph) Predicates(s, o ontology.ID) []ontology.ID {
	stored := g.Snapshot.Predicates(g.Equality.Rep(s), g.Equality.Rep(o))
	if g.Equality.Any() {
		all := g.Equality.Members(nil, ontology.SameAsID)
		for _, p := range stored {
			all = g.Equality.Members(all, p)
		}
		slices.Sort(all)
		stored = slices.Compact(all)
	}
	return slices.DeleteFunc(stored, func(p ontology.ID) bool { return !g.shows(p) })
}

func (g graph) Relation(predicate ontology.ID) store.Relation {
	if !g.shows(predicate) {
		return g.Reader(store.Closure(0))
	}
	rep := g.Equality.Rep(predicate)
	return &relation{Reader: g.Reader(store.Closure(rep)), view: g.View, predicate: predicate, rep: rep}
}

// relation reads one predicate of the closure. Its estimates are the stored relation's.
type relation struct {
	*store.Reader
	view           *View
	predicate, rep ontology.ID
	buffers        [][]pairs.Pair // free ones; scans may nest
}

// hides reports whether a triple of the closure is kept from users.
func (r *relation) hides(s, o ontology.ID) bool {
	if r.view.generalised {
		return false
	}
	return s.IsLiteral() || (s == o || s < ontology.FirstInternalID) &&
		tautology(ontology.IDTriple{S: s, P: r.predicate, O: o}) && !r.view.Support(r.predicate).Has(s, o)
}

func (r *relation) Has(s, o ontology.ID) bool {
	eq := r.view.Equality
	subject, object := eq.Rep(s), eq.Rep(o)
	if r.rep == ontology.SameAsID && subject == object {
		return (eq.Merged(s) || r.view.Support(r.predicate).Has(s, o)) && !r.hides(s, o)
	}
	return r.Reader.Has(subject, object) && !r.hides(s, o)
}

func (r *relation) Size() store.Size {
	size := r.Reader.Size()
	if r.rep == ontology.SameAsID {
		members := r.view.Len(store.Equality)
		size = store.Size{Triples: size.Triples + members, Subjects: size.Subjects + members, Objects: size.Objects + members}
	}
	return size
}

func (r *relation) Scan(order store.Order, key ontology.ID, yield func([]pairs.Pair) bool) bool {
	if r.view.Equality.Any() || r.rep == ontology.SameAsID {
		return r.scanExpanded(order, key, yield)
	}
	return r.Reader.Scan(order, key, func(run []pairs.Pair) bool {
		if r.mayHide(order, run) {
			run = pairs.Filter(run, func(p pairs.Pair) bool { return !r.hidesPair(order, p) })
		}
		return len(run) == 0 || yield(run)
	})
}

func (r *relation) hidesPair(order store.Order, p pairs.Pair) bool {
	if order == store.ByObject {
		p = p.Swap()
	}
	return r.hides(p.Key(), p.Value())
}

// mayHide looks only at the ends of a run where it can: vocabulary sorts first, and literals last.
func (r *relation) mayHide(order store.Order, run []pairs.Pair) bool {
	first, last := run[0], run[len(run)-1]
	if order == store.BySubject {
		return first.Key() < ontology.FirstInternalID || last.Key().IsLiteral()
	}
	return first.Key() != last.Key() || first.Value() < ontology.FirstInternalID || last.Value().IsLiteral()
}

// expansion multiplies pairs of representatives into pairs of members.
type expansion struct {
	*relation
	order        store.Order
	key          ontology.ID
	yield        func([]pairs.Pair) bool
	out          []pairs.Pair
	keys, values []ontology.ID
}

const expansionBatch = 1024

func (r *relation) scanExpanded(order store.Order, key ontology.ID, yield func([]pairs.Pair) bool) bool {
	x := expansion{relation: r, order: order, key: key, yield: yield}
	if last := len(r.buffers) - 1; last >= 0 {
		x.out, r.buffers = r.buffers[last][:0], r.buffers[:last]
	}
	ok := r.Reader.Scan(order, r.view.Equality.Rep(key), func(run []pairs.Pair) bool {
		for _, p := range run {
			// Equal terms come from their sets, whether or not a rule had the pair stored.
			if (r.rep != ontology.SameAsID || p.Key() != p.Value()) && !x.expand(p) {
				return false
			}
		}
		return true
	}) && (r.rep != ontology.SameAsID || x.equalTerms()) && (len(x.out) == 0 || yield(x.out))
	r.buffers = append(r.buffers, x.out)
	return ok
}

func (x *expansion) expand(p pairs.Pair) bool {
	eq := x.view.Equality
	if x.key != 0 {
		x.keys = append(x.keys[:0], x.key)
	} else if len(x.keys) == 0 || x.keys[0] != p.Key() {
		x.keys = eq.Members(x.keys[:0], p.Key())
	}
	x.values = eq.Members(x.values[:0], p.Value())
	for _, key := range x.keys {
		for _, value := range x.values {
			if pair := pairs.Of(key, value); !x.hidesPair(x.order, pair) {
				x.out = append(x.out, pair)
			}
		}
		if len(x.out) >= expansionBatch {
			if !x.yield(x.out) {
				return false
			}
			x.out = x.out[:0]
		}
	}
	return true
}

// equalTerms expands each set of equal terms, and each lone term that is asserted to equal itself.
func (x *expansion) equalTerms() bool {
	eq := x.view.Equality
	if x.key != 0 {
		rep := eq.Rep(x.key)
		return !x.Has(x.key, x.key) && !eq.Merged(x.key) || x.expand(pairs.Of(rep, rep))
	}
	each := func(run []pairs.Pair, lone bool) bool {
		for _, p := range run {
			if p.Key() == p.Value() && eq.Merged(p.Key()) != lone && !x.expand(p) {
				return false
			}
		}
		return true
	}
	return eq.Sets(func(run []pairs.Pair) bool { return each(run, false) }) &&
		each(x.view.Supported(x.predicate).In(store.BySubject), true)
}
