package eval

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
	"github.com/gyre-rdf/gyre/store/parallel"
)

const (
	// shareSize is how many driving pairs one task takes.
	shareSize = 1 << 15
	// compactFrom is the size at which a task first drops repeats from its output.
	compactFrom = 1 << 20
	// pollEvery is how many matches a task tries between looks at whether to stop.
	pollEvery = 1 << 14
)

// join runs a plan over part of its driver.
type join struct {
	*plan
	e       *evaluator
	driver  []pairs.Pair
	slots   []ontology.ID
	readers []reader // one for each step
	args    []ontology.ID

	// out is the conclusions for predicate, in its native order; others is
	// those for the other values that a variable predicate took.
	predicate ontology.ID
	out       []pairs.Pair
	others    map[ontology.ID][]pairs.Pair
	compactAt int

	tries  int
	halted bool
	// concluded says that the driving pair has a match.
	concluded bool
	// linked says that the last conclusion made two resources equal.
	linked bool
}

// reader is a step's open cursors.
type reader struct {
	relation *relation
	cursors  []store.Cursor
	members  bitset // stands in for the cursors over a class's sets
	variants []ontology.ID
}

// run performs joins, in parallel, and offers what they conclude.
func (e *evaluator) run(plans []*plan) {
	var joins []join
	work := 0
	for _, p := range plans {
		work += len(p.driver) * len(p.steps) / 2
		for share := range slices.Chunk(p.driver, shareSize) {
			joins = append(joins, join{plan: p, e: e, driver: share})
		}
	}
	parallel.Each(len(joins), work, func(i int) { joins[i].drive() })
	for _, j := range joins {
		key := j.rule.Head.Key()
		key.Predicate = j.predicate
		if len(j.out) > 0 {
			e.offer(key, source{raw: j.out}, j.rule)
		}
		for predicate, out := range j.others {
			e.offer(rules.Key{Predicate: predicate}, source{raw: out}, j.rule)
		}
	}
}

func (j *join) drive() {
	j.slots, j.readers, j.compactAt = slices.Clone(j.plan.slots), make([]reader, len(j.steps)), compactFrom
	j.predicate, j.halted = j.rule.Head.Key().Predicate, j.e.stopped()
	first, emit := &j.steps[0], &j.steps[len(j.steps)-1]
	key, value := &j.slots[first.key], &j.slots[first.value]
	// Most joins test a driving term for membership of a class, and conclude
	// that the driving key is a member of another. Both are worth doing here.
	next, test, tested := 1, bitset(nil), uint(0)
	if s := &j.steps[1]; s.op == opMember && (s.value == first.key || s.value == first.value) {
		if r := j.open(1); r.members != nil && len(r.cursors) == 0 {
			if next, test = 2, r.members; s.value == first.key {
				tested = 32
			}
		}
	}
	classifiesKey := emit.relation != nil && emit.relation.key.Class != 0 && emit.key == first.key
	classified, u := ontology.ID(0), j.e.universe
	for _, p := range j.driver {
		if p.Key() == classified || test != nil && !test.has(u.index(ontology.ID(p>>(tested&63)))) {
			continue
		}
		*key, *value, j.concluded = p.Key(), p.Value(), false
		if j.from(next); j.halted {
			return
		}
		if classifiesKey && j.concluded {
			classified = p.Key()
		}
	}
}

// open returns a step's reader, for the relation that the step reads now.
func (j *join) open(at int) *reader {
	s, r := &j.steps[at], &j.readers[at]
	if r.relation != nil && (s.relation != nil || r.relation.key.Predicate == j.slots[s.predicate]) {
		return r
	}
	if r.relation = s.relation; r.relation == nil {
		r.relation = j.e.relation(rules.Key{Predicate: j.slots[s.predicate]})
	}
	r.cursors = j.e.cursors(r.relation, s.order)
	if s.op == opMember && r.relation.members != nil && j.e.retraction == nil {
		r.members, r.cursors = r.relation.members, r.cursors[len(r.relation.sets):]
	}
	return r
}

// from runs the steps from the given one on. It returns false to give up on the driving pair.
func (j *join) from(at int) bool {
	slots := j.slots
	for ; ; at++ {
		switch s := &j.steps[at]; s.op {
		case opEmit:
			j.emit(s)
			j.concluded = true
			return !j.once && !j.halted
		case opMember, opHas:
			r := &j.readers[at]
			if r.relation == nil || s.relation == nil {
				r = j.open(at)
			}
			if r.members == nil || !r.members.has(j.e.universe.index(slots[s.value])) {
				if len(r.cursors) == 0 || !anyHas(r.cursors, pairs.Of(slots[s.key], slots[s.value])) {
					return true
				}
			}
		case opEqual:
			if slots[s.key] != slots[s.value] {
				return true
			}
		case opFilter:
			j.args = j.args[:0]
			for _, slot := range s.args {
				j.args = append(j.args, slots[slot])
			}
			if !s.filter.Holds(terms{j.e}, j.args) {
				return true
			}
		case opVariants:
			if id := slots[s.key]; id.IsLiteral() {
				r := &j.readers[at]
				r.variants = j.e.literals.Variants(r.variants[:0], id)
				return j.each(at, s.value, r.variants)
			}
			slots[s.value] = slots[s.key]
		case opPredicates:
			return j.each(at, s.predicate, j.e.predicates(slots[s.key], slots[s.value]))
		default:
			return j.expand(at)
		}
	}
}

func anyHas(cursors []store.Cursor, p pairs.Pair) bool {
	for i := range cursors {
		if cursors[i].Has(p) {
			return true
		}
	}
	return false
}

func (j *join) each(at, slot int, ids []ontology.ID) bool {
	for _, id := range ids {
		if j.slots[slot] = id; !j.from(at + 1) {
			return false
		}
	}
	return true
}

// expand goes on from each pair of a scan or probe.
func (j *join) expand(at int) bool {
	s := &j.steps[at]
	key, value := &j.slots[s.key], &j.slots[s.value]
	// The resources that an equating rule finds for one binding all become
	// equal, so it is enough that each is tied to the least.
	stopsWhenLinked := at == j.tiesAt
	alive := true
	visit := func(run []pairs.Pair) bool {
		if j.tries += len(run); j.tries >= pollEvery {
			j.tries, j.halted = 0, j.e.stopped()
			alive = !j.halted
		}
		for i := 0; alive && i < len(run); i++ {
			*key, *value, j.linked = run[i].Key(), run[i].Value(), false
			alive = j.from(at + 1)
			if stopsWhenLinked && j.linked {
				if subject, object := j.head(); *value == min(subject, object) {
					return false
				}
			}
		}
		return alive
	}
	cursors := j.open(at).cursors
	for i := 0; alive && i < len(cursors); i++ {
		if s.op == opScan {
			cursors[i].All(visit)
		} else {
			cursors[i].Scan(*key, visit)
		}
	}
	return alive
}

func (j *join) head() (subject, object ontology.ID) {
	emit := &j.steps[len(j.steps)-1]
	return j.slots[emit.key], j.slots[emit.value]
}

func (j *join) emit(s *step) {
	subject, object := j.slots[s.key], j.slots[s.value]
	if s.relation == nil {
		j.switchTo(j.slots[s.predicate])
	} else if known := s.relation.members; known != nil && known.has(j.e.universe.index(subject)) {
		return
	}
	pair := pairs.Of(subject, object)
	switch j.predicate {
	case ontology.TypeID:
		pair = pair.Swap()
	case ontology.SameAsID:
		if subject == object && j.rule.Kind == rules.Equating && j.e.retraction == nil {
			return // every value equals itself
		}
		j.linked = subject != object && !max(subject, object).IsLiteral()
	}
	if n := len(j.out); n > 0 && j.out[n-1] == pair {
		return
	}
	if j.out == nil && len(j.driver) > 1<<10 {
		j.out = make([]pairs.Pair, 0, len(j.driver)/4)
	}
	if j.out = append(j.out, pair); len(j.out) >= j.compactAt {
		j.out = pairs.Sort(j.out)
		j.compactAt = max(j.compactAt, 2*len(j.out))
		j.halted = !j.e.fits(len(j.out), j.rule)
	}
}

func (j *join) switchTo(predicate ontology.ID) {
	if predicate == j.predicate {
		return
	}
	if len(j.out) > 0 {
		if j.others == nil {
			j.others = map[ontology.ID][]pairs.Pair{}
		}
		j.others[j.predicate] = j.out
	}
	j.predicate, j.out = predicate, j.others[predicate]
	delete(j.others, predicate)
}
