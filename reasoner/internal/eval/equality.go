package eval

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
)

const pageBits = 10

// merges is a union-find of the terms that this evaluation has found equal,
// each of which was a representative in the base. The least term of a set
// represents it, so the vocabulary always stands for itself.
type merges struct {
	pages  []*[1 << pageBits]ontology.ID // a term's parent, or 0; between rounds, its representative
	losers []ontology.ID                 // the terms that have a parent
	byRep  pairs.Set                     // (loser, representative)
}

func (m *merges) any() bool { return len(m.losers) > 0 }

// find returns a term's parent, or the term. Between rounds that is its representative.
func (m *merges) find(id ontology.ID) ontology.ID {
	if page := int(id >> pageBits); page < len(m.pages) && m.pages[page] != nil {
		if parent := m.pages[page][id%(1<<pageBits)]; parent != 0 {
			return parent
		}
	}
	return id
}

func (m *merges) setParent(id, parent ontology.ID) {
	page := int(id >> pageBits)
	if page >= len(m.pages) {
		m.pages = slices.Grow(m.pages, page+1-len(m.pages))[:page+1]
	}
	if m.pages[page] == nil {
		m.pages[page] = new([1 << pageBits]ontology.ID)
	}
	m.pages[page][id%(1<<pageBits)] = parent
}

func (m *merges) root(id ontology.ID) ontology.ID {
	for parent := m.find(id); parent != id; id, parent = parent, m.find(parent) {
		m.setParent(id, m.find(parent))
	}
	return id
}

// unite merges the resources of each pair, and returns the terms that ceased to be representatives.
func (m *merges) unite(equal []pairs.Pair) []ontology.ID {
	before := len(m.losers)
	for _, p := range equal {
		if a, b := m.root(p.Key()), m.root(p.Value()); a != b && !max(a, b).IsLiteral() {
			m.setParent(max(a, b), min(a, b))
			m.losers = append(m.losers, max(a, b))
		}
	}
	if len(m.losers) > before {
		flat := make([]pairs.Pair, len(m.losers))
		for i, loser := range m.losers {
			rep := m.root(loser)
			m.setParent(loser, rep)
			flat[i] = pairs.Of(rep, loser)
		}
		m.byRep = pairs.NewSet(pairs.ByObject, pairs.Sort(flat))
	}
	return m.losers[before:]
}

func (m *merges) renamed(p pairs.Pair) pairs.Pair {
	return pairs.Of(m.find(p.Key()), m.find(p.Value()))
}

func (m *merges) renameInPlace(ps []pairs.Pair) {
	if m.any() {
		for i, p := range ps {
			ps[i] = m.renamed(p)
		}
	}
}

// rename returns a set over representatives: the same set, if it is that already.
func (m *merges) rename(set pairs.Set) pairs.Set {
	if !m.any() {
		return set
	}
	return renameSet(set, m.renamed)
}

func renameSet(set pairs.Set, renamed func(pairs.Pair) pairs.Pair) pairs.Set {
	run := set.In(set.Order())
	first := slices.IndexFunc(run, func(p pairs.Pair) bool { return renamed(p) != p })
	if first < 0 {
		return set
	}
	out := pairs.Make(len(run))
	copy(out, run[:first])
	for i := first; i < len(run); i++ {
		out[i] = renamed(run[i])
	}
	return pairs.NewSet(set.Order(), pairs.Sort(out))
}

var errTypeIsSameAs = fault.New(fault.Input, "vocabulary_collapse", "the graph makes rdf:type and owl:sameAs the same property").
	WithFix("remove the owl:sameAs triple or the axiom that equates them")

// equate acts on the candidates for owl:sameAs that say that resources are
// equal. What is left to absorb has a literal, or the same term twice.
func (e *evaluator) equate(r *relation) {
	candidates := e.gather(r)
	r.sources = nil
	if e.retraction != nil {
		e.split(candidates)
		r.sources = append(r.sources, source{set: candidates})
		return
	}
	// Renaming may offer more, as when a property turns out to be owl:sameAs.
	for {
		losers := e.merges.unite(candidates.In(candidates.Order()))
		if e.merges.find(ontology.SameAsID) != ontology.SameAsID {
			e.halt(errTypeIsSameAs)
			return
		}
		if len(losers) == 0 {
			break
		}
		e.renameStored(losers)
		e.renameFound()
		e.schemaChanged = e.schemaChanged || len(e.extras.User) > 0 || slices.Min(losers) < ontology.FirstFreeID
		e.setsGrew = true
		e.compiler.Forget()
		candidates, r.sources = e.merges.rename(candidates).Union(e.gather(r)), nil
	}
	r.sources = []source{{set: candidates}}
}

// mentions returns the stored triples that have one of the terms in any position, by predicate.
func mentions(base *store.Snapshot, terms []ontology.ID) map[ontology.ID][]pairs.Set {
	found := map[ontology.ID][]pairs.Set{}
	add := func(p ontology.ID, set pairs.Set) {
		if set.Len() > 0 {
			found[p] = append(found[p], set)
		}
	}
	predicates := base.Predicates(0, 0)
	for _, term := range slices.Sorted(slices.Values(terms)) {
		for _, p := range base.Predicates(term, 0) {
			add(p, base.ReadKey(store.Closure(p), pairs.BySubject, term))
		}
		for _, p := range base.Predicates(0, term) {
			add(p, base.ReadKey(store.Closure(p), pairs.ByObject, term))
		}
		if _, isPredicate := slices.BinarySearch(predicates, term); isPredicate {
			add(term, base.Read(store.Closure(term), pairs.BySubject))
		}
	}
	return found
}

// renameStored takes the triples that mention the losers out of the base, and offers them again.
func (e *evaluator) renameStored(losers []ontology.ID) {
	if e.base == nil {
		return
	}
	moved := mentions(e.base, losers)
	for predicate, sets := range moved {
		set := pairs.UnionOf(sets)
		e.txn.Change(store.Closure(predicate), set, pairs.Set{})
		e.room.Add(int64(set.Len()))
		e.repost(predicate, set)
	}
	if len(moved) > 0 {
		e.base = e.txn.View()
		e.equality = e.storedEquality()
	}
}

// renameFound does the same for the triples that this evaluation has found.
func (e *evaluator) renameFound() {
	var all []*relation
	for _, r := range e.relations {
		all = append(all, r)
	}
	for _, r := range all {
		r.compiledCurrent = false
		gone := e.merges.find(r.key.Predicate) != r.key.Predicate || e.merges.find(r.key.Class) != r.key.Class
		if gone {
			for _, s := range r.sources {
				e.offer(r.key, s, r.blame)
			}
			r.sources, r.waiting, r.unclosed = nil, 0, pairs.Set{}
		}
		kept, size := make([]pairs.Set, len(r.sets)), 0
		for i, set := range r.sets {
			if !gone {
				kept[i] = set.Where(set.Order(), func(p pairs.Pair) bool { return e.merges.renamed(p) == p })
			}
			if size += kept[i].Len(); kept[i] != set && r.key != rules.AllTypes { // which the classes refill
				e.room.Add(int64(set.Len() - kept[i].Len()))
				e.repost(r.key.Predicate, set.Minus(kept[i]))
			}
		}
		if size < r.size {
			r.sets, r.size, r.members = nil, 0, nil
			for _, set := range slices.DeleteFunc(kept, func(s pairs.Set) bool { return s.Len() == 0 }) {
				r.keep(set, e.universe)
			}
		}
	}
}

// repost offers triples whose terms have been merged. A violation is found
// again from its renamed premises instead, since its rule may order its terms.
func (e *evaluator) repost(predicate ontology.ID, set pairs.Set) {
	if rules.IsInternal(predicate) {
		return
	}
	e.schemaChanged = e.schemaChanged || e.programDependsOn(predicate, set)
	e.post(predicate, set, nil)
}

func (e *evaluator) programDependsOn(predicate ontology.ID, set pairs.Set) bool {
	if predicate != ontology.TypeID {
		return e.program.DependsOn(rules.Key{Predicate: predicate}, set)
	}
	for class := range pairs.Groups(set.In(pairs.ByObject)) {
		if e.program.DependsOn(rules.Key{Predicate: predicate, Class: class}, set) {
			return true
		}
	}
	return false
}

// equalityChange returns the change to the stored sets of equal terms that the merges make.
func (e *evaluator) equalityChange() (remove, add pairs.Set) {
	var old, joined []pairs.Pair
	var members []ontology.ID
	for rep, losers := range pairs.Groups(e.merges.byRep.In(pairs.ByObject)) {
		joined = append(joined, pairs.Of(rep, rep))
		for _, loser := range losers {
			members = e.equality.Members(members[:0], loser.Value())
			for _, member := range members {
				if joined = append(joined, pairs.Of(rep, member)); len(members) > 1 {
					old = append(old, pairs.Of(loser.Value(), member))
				}
			}
		}
	}
	return pairs.NewSet(pairs.ByObject, pairs.Sort(old)), pairs.NewSet(pairs.ByObject, pairs.Sort(joined))
}
