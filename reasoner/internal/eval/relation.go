package eval

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// relation is what an evaluation has found of one predicate or class, beside the base.
type relation struct {
	key   rules.Key
	rules *rules.Relation

	sets    []pairs.Set // disjoint from each other and, going forwards, from the base
	size    int
	members bitset    // the same again, for a class that is large
	delta   pairs.Set // what this round added

	sources []source
	waiting int // triples in sources
	queued  bool
	// unclosed holds triples of a transitive relation whose subjects may lack some of their closure.
	unclosed pairs.Set

	// compiled is the whole relation as the compiler last read it.
	compiled        pairs.Set
	compiledCurrent bool

	blame    *rules.Rule // the rule that offered most at once
	blameLen int
	scans    int // joins that scanned it for want of its second order
	stored   int // 1 + the estimated size in the base; 0 until asked
}

// projection says which terms of a source's triples become members of a class.
type projection uint8

const (
	whole projection = iota
	subjects
	objects
)

// source is candidate triples: a set, shared and never copied, or pairs in the
// relation's native order that are unsorted and may be overwritten.
type source struct {
	set  pairs.Set
	take projection
	raw  []pairs.Pair
}

func (s source) len() int { return s.set.Len() + len(s.raw) }

func (r *relation) order() pairs.Order { return store.NativeOrder(r.key.Predicate) }

func (r *relation) rel() store.Rel { return store.Closure(r.key.Predicate) }

func (e *evaluator) relation(key rules.Key) *relation {
	e.relationsMu.Lock()
	defer e.relationsMu.Unlock()
	r := e.relations[key]
	if r == nil {
		r = &relation{key: key, rules: e.program.Relation(key)}
		e.relations[key] = r
	}
	return r
}

// post offers a predicate's triples to their relations.
func (e *evaluator) post(predicate ontology.ID, set pairs.Set, rule *rules.Rule) {
	if predicate = e.merges.find(predicate); predicate != ontology.TypeID {
		e.offer(rules.Key{Predicate: predicate}, source{set: set}, rule)
		return
	}
	for class, members := range pairs.Groups(set.In(pairs.ByObject)) {
		e.offer(rules.Key{Predicate: ontology.TypeID, Class: class}, source{set: pairs.NewSet(pairs.ByObject, members)}, rule)
	}
}

// offer queues a source for a class, or for a predicate that is not rdf:type.
// The key may be of terms that have been merged since.
func (e *evaluator) offer(key rules.Key, s source, rule *rules.Rule) {
	predicate := e.merges.find(key.Predicate)
	if predicate == ontology.TypeID && key.Class == 0 {
		e.post(predicate, s.set.Union(pairs.NewSet(store.NativeOrder(key.Predicate), pairs.Sort(s.raw))), rule)
	} else if s.len() > 0 {
		e.enqueue(e.relation(rules.Key{Predicate: predicate, Class: e.merges.find(key.Class)}), s, rule)
	}
}

func (e *evaluator) enqueue(r *relation, s source, rule *rules.Rule) {
	r.sources, r.waiting = append(r.sources, s), r.waiting+s.len()
	if rule != nil && s.len() > r.blameLen {
		r.blame, r.blameLen = rule, s.len()
	}
	if !r.queued {
		r.queued, e.queue = true, append(e.queue, r)
	}
}

// absorb empties a relation's sources, and keeps what is new as its delta. It
// changes no other relation, so that several can run at once.
func (e *evaluator) absorb(r *relation) {
	var found pairs.Set
	if r.key.Class != 0 && r.waiting > 0 {
		found = e.gatherMembers(r)
	} else {
		found = e.gather(r)
	}
	r.sources, r.waiting = nil, 0
	found = e.unseen(r, found)
	if r.rules.Transitive != nil && found.Len()+r.unclosed.Len() > 0 {
		if e.retraction != nil {
			found = e.unseen(r, e.pathsThrough(r, found))
		} else {
			edges := found.Len()
			if found = e.unseen(r, e.closeOver(r, found)); found.Len() > 2*edges {
				r.blame = r.rules.Transitive
			}
		}
	}
	r.delta, r.unclosed = found, pairs.Set{}
	if found.Len() == 0 || !e.fits(found.Len(), r.blame) {
		return
	}
	if r.key != rules.AllTypes {
		e.room.Add(-int64(found.Len()))
	}
	r.keep(found, e.universe)
}

// gather unites the sources of a relation that is not a class.
func (e *evaluator) gather(r *relation) pairs.Set {
	var sets []pairs.Set
	var raw []pairs.Pair
	for _, s := range r.sources {
		if rules.IsInternal(r.key.Predicate) { // see repost
			current := func(p pairs.Pair) bool { return e.merges.renamed(p) == p }
			sets = append(sets, s.set.Union(pairs.NewSet(pairs.BySubject, pairs.Sort(s.raw))).Where(pairs.BySubject, current))
		} else if s.raw == nil {
			// A set often comes back, as through an inverse and the inverse of that.
			if set := e.merges.rename(s.set); !slices.Contains(r.sets, set) {
				sets = append(sets, set)
			}
		} else if raw == nil {
			raw = s.raw
		} else {
			raw = append(raw, s.raw...)
		}
	}
	if raw != nil {
		e.merges.renameInPlace(raw)
		sets = append(sets, pairs.NewSet(r.order(), pairs.Sort(raw)))
	}
	return pairs.UnionOf(sets)
}

// unseen narrows candidates to those that change the closure.
func (e *evaluator) unseen(r *relation, set pairs.Set) pairs.Set {
	if r.members == nil { // otherwise gatherMembers has done this
		for _, known := range r.sets {
			set = set.Minus(known)
		}
	}
	if set.Len() == 0 || e.base == nil {
		return set
	}
	if e.retraction == nil && e.storesNothing(r, set.Len()) {
		return set
	}
	absent, present := e.base.Split(r.rel(), set)
	if e.retraction != nil {
		return e.retraction.unsupported(r.key.Predicate, present)
	}
	return absent
}

// keep adds a set, and merges sets of like size so that there are only logarithmically many.
func (r *relation) keep(set pairs.Set, u universe) {
	r.sets, r.size, r.compiledCurrent = append(r.sets, set), r.size+set.Len(), false
	if r.key.Class != 0 {
		r.noteMembers(set, u)
	}
	for n := len(r.sets); n > 3 && r.sets[n-2].Len() < 2*r.sets[n-1].Len(); n-- {
		r.sets = append(r.sets[:n-2], r.sets[n-2].Union(r.sets[n-1]))
	}
}

// storesNothing reports whether the base is known to have nothing of the
// relation. It looks only if the answer could save about as much work as given.
func (e *evaluator) storesNothing(r *relation, work int) bool {
	const lookupCost = 128
	return e.base == nil || (r.stored != 0 || work >= lookupCost) && e.storedEstimate(r) == 0
}

func (e *evaluator) storedEstimate(r *relation) int {
	if r.stored == 0 {
		size := 0
		if e.base != nil && r.key.Class == 0 {
			size = e.base.Len(r.rel())
		} else if e.base != nil {
			cursor := e.base.Cursor(r.rel(), pairs.ByObject)
			run := cursor.From(pairs.Of(r.key.Class, 0))
			if size = len(pairs.Prefix(run, r.key.Class)); size > 0 && size == len(run) {
				size += e.base.Len(r.rel()) / 8 // counting a large class would cost more than a poor plan
			}
		}
		r.stored = 1 + size
	}
	return r.stored - 1
}

// readable returns the sets that rules read.
func (e *evaluator) readable(r *relation) []pairs.Set {
	if e.retraction != nil {
		return nil
	}
	return r.sets
}

// estimate guesses how many triples of the relation rules can read. Zero is exact.
func (e *evaluator) estimate(r *relation) int {
	if e.retraction != nil {
		return e.storedEstimate(r)
	}
	return r.size + e.storedEstimate(r)
}

// contents returns every triple of the relation that rules can read.
func (e *evaluator) contents(r *relation) pairs.Set {
	sets := slices.Clone(e.readable(r))
	if e.base != nil && r.key.Class != 0 {
		sets = append(sets, e.base.ReadKey(r.rel(), pairs.ByObject, r.key.Class))
	} else if e.base != nil {
		sets = append(sets, e.base.Read(r.rel(), r.order()))
	}
	return pairs.UnionOf(sets)
}

// cursors opens the triples that rules can read, in one order. Safe for concurrent use.
func (e *evaluator) cursors(r *relation, order pairs.Order) []store.Cursor {
	all := make([]store.Cursor, 0, len(r.sets)+1)
	for _, set := range e.readable(r) {
		all = append(all, store.RunCursor(set.In(order)))
	}
	if e.base != nil && r.stored != 1 {
		all = append(all, e.base.Cursor(r.rel(), order))
	}
	return all
}

// found returns what the relations hold, by predicate.
func (e *evaluator) found() (facts []store.Facts) {
	var classes []*relation
	members := 0
	for _, r := range e.relations {
		switch {
		case r.size == 0 || r.key == rules.AllTypes:
		case r.key.Class != 0:
			classes, members = append(classes, r), members+r.size
		default:
			facts = append(facts, store.Facts{Predicate: r.key.Predicate, Pairs: pairs.UnionOf(r.sets)})
		}
	}
	slices.SortFunc(classes, func(a, b *relation) int { return int(a.key.Class) - int(b.key.Class) })
	return append(facts, store.Facts{Predicate: ontology.TypeID, Pairs: e.joinClasses(classes, members)})
}
