package eval

import (
	"math"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner/internal/rules"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// op is what a step of a join does. Steps read and bind slots, which hold a
// rule's variables, its constants and temporaries.
type op uint8

const (
	opScan       op = iota // bind key and value to each pair of a relation
	opProbe                // bind value to each value of the key
	opHas                  // go on if the relation has (key, value)
	opMember               // go on if value is a member of the class key
	opEqual                // go on if key and value are the same term
	opVariants             // bind value to each literal that equals key in value
	opPredicates           // bind predicate to each that may relate key to value
	opFilter               // go on if a filter holds
	opEmit                 // conclude (key, predicate, value)
)

type step struct {
	op                    op
	key, value, predicate int       // slots
	relation              *relation // nil if the predicate's slot decides
	order                 pairs.Order
	filter                *rules.Filter
	args                  []int
}

// plan is a rule's join, driven by one run of pairs.
type plan struct {
	rule   *rules.Rule
	driver []pairs.Pair
	steps  []step        // the first binds the driver's pair
	slots  []ontology.ID // constants, and 0 elsewhere
	// once asks only whether each driving pair has a match.
	once bool
	// tiesAt is the probe that completes an equating rule's head, or 0.
	tiesAt int
}

// fire applies a rule with one atom reading only the given triples of a
// relation. It offers the result at once if that takes no join, and otherwise
// appends a plan to joins.
func (e *evaluator) fire(joins []*plan, t rules.Trigger, r *relation, triples pairs.Set) []*plan {
	rule := t.Rule
	if s, simple := passThrough(rule, triples); simple {
		e.offer(rule.Head.Key(), s, rule)
		return joins
	}
	for i, atom := range rule.Body {
		if key := atom.Key(); i != t.Atom && key != (rules.Key{}) {
			if other := e.relation(key); len(e.readable(other)) == 0 && e.storesNothing(other, triples.Len()) {
				return joins
			}
		}
	}
	if triples = e.narrow(t, r, triples); triples.Len() == 0 {
		return joins
	}
	if other := e.cheaperToScan(t, triples); other != nil {
		other.scans++
		for _, set := range other.sets {
			joins = append(joins, e.plan(rule, 1-t.Atom, other, set))
		}
		return joins
	}
	return append(joins, e.plan(rule, t.Atom, r, triples))
}

// passThrough recognises a rule that only copies, swaps or projects one relation.
func passThrough(rule *rules.Rule, triples pairs.Set) (source, bool) {
	if len(rule.Body) != 1 || len(rule.Filters) > 0 {
		return source{}, false
	}
	body, head := rule.Body[0], rule.Head
	from, to := body.Key(), head.Key()
	s, o := body[rules.S], body[rules.O]
	if from.Predicate == 0 || to.Predicate == 0 || !s.IsVar() || s == o || !o.IsVar() && from.Class == 0 {
		return source{}, false
	}
	switch {
	case to.Class != 0 && head[rules.S] == s:
		return source{set: triples, take: subjects}, true
	case to.Class != 0:
		return source{set: triples, take: objects}, head[rules.S] == o
	case head[rules.S] == s && head[rules.O] == o:
		return source{set: triples}, true
	}
	return source{set: triples.Swapped()}, head[rules.S] == o && head[rules.O] == s
}

// narrow leaves out triples that cannot join with the rule's smallest relation, if that is far smaller. Thousands
// of restrictions may share a property or class, and each must not read all of it.
func (e *evaluator) narrow(t rules.Trigger, r *relation, triples pairs.Set) pairs.Set {
	const manyRules, muchFewer = 32, 32
	if len(r.rules.Triggers) < manyRules || triples.Len() < muchFewer {
		return triples
	}
	atom, small := t.Rule.Body[t.Atom], t.Rule.Body[e.smallestAtom(t.Rule)]
	if small == atom || small.Key() == (rules.Key{}) || e.estimate(e.relation(small.Key()))*muchFewer > triples.Len() {
		return triples
	}
	for _, shared := range [2]rules.Node{atom[rules.S], atom[rules.O]} {
		if !shared.IsVar() || shared != small[rules.S] && shared != small[rules.O] {
			continue
		}
		order := keyedBy(atom, shared)
		var kept []pairs.Pair
		rest := triples.In(order)
		for key := range pairs.Groups(e.contents(e.relation(small.Key())).In(keyedBy(small, shared))) {
			if key.IsLiteral() {
				return triples // it joins with other spellings too
			}
			rest = rest[pairs.Seek(rest, pairs.Of(key, 0)):]
			kept = append(kept, pairs.Prefix(rest, key)...)
		}
		return pairs.NewSet(order, kept)
	}
	return triples
}

// keyedBy returns the order whose key is an atom's subject or object.
func keyedBy(atom rules.Atom, end rules.Node) pairs.Order {
	if atom[rules.S] == end {
		return pairs.BySubject
	}
	return pairs.ByObject
}

// cheaperToScan returns the other relation of a join of a class with a
// property, if scanning the property a few times beats sorting it by the
// class's variable. The matches that this finds again are dropped as repeats.
func (e *evaluator) cheaperToScan(t rules.Trigger, triples pairs.Set) *relation {
	const scansPerSort = 4
	body := t.Rule.Body
	if len(body) != 2 || e.retraction != nil || body[t.Atom].Key().Class == 0 {
		return nil
	}
	atom, member := body[1-t.Atom], body[t.Atom][rules.S]
	if key := atom.Key(); key.Predicate == 0 || key.Class != 0 {
		return nil
	}
	other, order := e.relation(atom.Key()), pairs.ByObject
	if atom[rules.S] == member {
		order = pairs.BySubject
	}
	unsorted := slices.ContainsFunc(other.sets, func(s pairs.Set) bool { return !s.Sorted(order) })
	if unsorted && other.scans < scansPerSort && e.storesNothing(other, triples.Len()) {
		return other
	}
	return nil
}

// planner orders a join greedily: every test as soon as it can run, then the atom with the fewest matches.
type planner struct {
	*plan
	e       *evaluator
	bound   []bool
	atoms   []slotAtom
	filters []*rules.Filter
	// links are pairs of slots that must hold the same term, or literals of one value.
	links [][2]int
}

// slotAtom is an atom with a slot for each position.
type slotAtom struct {
	slots    [3]int
	relation *relation
}

// plan joins a rule's body from triples of a relation that match one atom; for atom -1, the head.
func (e *evaluator) plan(rule *rules.Rule, atom int, r *relation, triples pairs.Set) *plan {
	p := planner{e: e, plan: &plan{rule: rule, once: atom < 0, slots: make([]ontology.ID, rule.Vars, rule.Vars+8)}}
	p.bound, p.steps = make([]bool, rule.Vars, rule.Vars+8), make([]step, 0, len(rule.Body)+3)
	p.readBody()
	head := slotAtom{slots: [3]int{p.slot(rule.Head[rules.S]), p.slot(rule.Head[rules.P]), p.slot(rule.Head[rules.O])}}
	driver := head
	if atom >= 0 {
		driver = p.atoms[atom]
		p.atoms = slices.Delete(p.atoms, atom, atom+1)
	}
	p.drive(driver, r, triples)
	for p.placeTests(); len(p.atoms) > 0; p.placeTests() {
		open := p.bound[head.slots[rules.S]] != p.bound[head.slots[rules.O]]
		at := len(p.steps)
		p.place(p.cheapest())
		if open && p.bound[head.slots[rules.S]] && p.bound[head.slots[rules.O]] &&
			rule.Kind == rules.Equating && e.retraction == nil && p.steps[at].op == opProbe {
			p.tiesAt = at
		}
	}
	emit := step{op: opEmit, key: head.slots[rules.S], predicate: head.slots[rules.P], value: head.slots[rules.O]}
	if key := rule.Head.Key(); key.Predicate != 0 {
		emit.relation = e.relation(key)
	}
	p.steps = append(p.steps, emit)
	return p.plan
}

func (p *planner) newSlot(constant ontology.ID) int {
	p.slots, p.bound = append(p.slots, constant), append(p.bound, constant != 0)
	return len(p.slots) - 1
}

func (p *planner) slot(n rules.Node) int {
	if n.IsVar() {
		return n.Index()
	}
	return p.newSlot(ontology.ID(n))
}

// readBody gives the body's atoms their slots. If literals may share a value,
// a variable's first occurrence names the spelling, and the others are linked to it.
func (p *planner) readBody() {
	byValue := p.e.literals.Kinds().Variants
	seen := make([]bool, p.rule.Vars)
	p.atoms = make([]slotAtom, len(p.rule.Body))
	for i, atom := range p.rule.Body {
		key := atom.Key()
		if key.Predicate != 0 {
			p.atoms[i].relation = p.e.relation(key)
		}
		for position, n := range atom {
			slot := p.slot(n)
			repeated := n.IsVar() && seen[slot] || !n.IsVar() && ontology.ID(n).IsLiteral()
			if n.IsVar() {
				seen[slot] = true
			}
			if byValue && repeated && position != rules.P && (position == rules.S || key.Class == 0) {
				p.links = append(p.links, [2]int{slot, p.newSlot(0)})
				slot = len(p.slots) - 1
			}
			p.atoms[i].slots[position] = slot
		}
	}
	for i := range p.rule.Filters {
		p.filters = append(p.filters, &p.rule.Filters[i])
	}
}

// bind adds a step that writes to the slots. In place of a slot that is
// bound already it writes to a temporary, and compares the two.
func (p *planner) bind(s *step, outputs ...*int) {
	var tests []step
	for _, slot := range outputs {
		if p.bound[*slot] {
			tests = append(tests, step{op: opEqual, key: *slot, value: p.newSlot(0)})
			*slot = len(p.slots) - 1
		}
		p.bound[*slot] = true
	}
	p.steps = append(append(p.steps, *s), tests...)
}

func (a slotAtom) step(op op, order pairs.Order) step {
	s := step{op: op, relation: a.relation, order: order, key: a.slots[rules.S], value: a.slots[rules.O], predicate: a.slots[rules.P]}
	if order == pairs.ByObject {
		s.key, s.value = s.value, s.key
	}
	return s
}

// drive makes the first step, and narrows the driver to a constant if the atom has one.
func (p *planner) drive(a slotAtom, r *relation, triples pairs.Set) {
	if predicate := a.slots[rules.P]; !p.bound[predicate] {
		p.slots[predicate], p.bound[predicate] = r.key.Predicate, true
	}
	order := triples.Order()
	if p.bound[a.slots[rules.O]] {
		order = pairs.ByObject
	} else if p.bound[a.slots[rules.S]] {
		order = pairs.BySubject
	}
	first := a.step(opScan, order)
	p.driver = triples.In(order)
	if key := p.slots[first.key]; key != 0 {
		p.driver = pairs.Prefix(p.driver[pairs.Seek(p.driver, pairs.Of(key, 0)):], key)
		first.key = p.newSlot(0)
	}
	p.bind(&first, &first.key, &first.value)
}

// placeTests adds every step that binds nothing, and every link that has one end bound.
func (p *planner) placeTests() {
	for before := -1; before != len(p.steps); {
		before = len(p.steps)
		p.links = slices.DeleteFunc(p.links, func(link [2]int) bool {
			s := step{op: opVariants, key: link[0], value: link[1]}
			if !p.bound[s.key] {
				s.key, s.value = s.value, s.key
			}
			if !p.bound[s.key] {
				return false
			}
			p.bind(&s, &s.value)
			return true
		})
	}
	p.atoms = slices.DeleteFunc(p.atoms, func(a slotAtom) bool {
		if slices.ContainsFunc(a.slots[:], func(slot int) bool { return !p.bound[slot] }) {
			return false
		}
		if a.relation != nil && a.relation.key.Class != 0 {
			p.steps = append(p.steps, a.step(opMember, pairs.ByObject))
		} else {
			p.steps = append(p.steps, a.step(opHas, a.handyOrder()))
		}
		return true
	})
	p.filters = slices.DeleteFunc(p.filters, func(f *rules.Filter) bool {
		if slices.ContainsFunc(f.Args, func(n rules.Node) bool { return n.IsVar() && !p.bound[n.Index()] }) {
			return false
		}
		s := step{op: opFilter, filter: f}
		for _, n := range f.Args {
			s.args = append(s.args, p.slot(n))
		}
		p.steps = append(p.steps, s)
		return true
	})
}

// handyOrder returns an order that is likely to need no sorting.
func (a slotAtom) handyOrder() pairs.Order {
	if a.relation == nil || len(a.relation.sets) == 0 {
		return pairs.BySubject
	}
	return a.relation.sets[0].Order()
}

// access returns how an atom that is not fully bound would be read.
func (p *planner) access(a slotAtom) (op, pairs.Order) {
	switch {
	case !p.bound[a.slots[rules.P]]:
		return opPredicates, pairs.BySubject
	case p.bound[a.slots[rules.S]]:
		return opProbe, pairs.BySubject
	case p.bound[a.slots[rules.O]]:
		return opProbe, pairs.ByObject
	}
	return opScan, a.handyOrder()
}

// cheapest picks the next atom. It asks for sizes only among atoms that are
// connected to what is bound, since each costs a read of the store.
func (p *planner) cheapest() int {
	var connected []int
	for i, a := range p.atoms {
		joins := func(slot int) bool { return p.bound[slot] && p.slots[slot] == 0 }
		if op, _ := p.access(a); op != opPredicates && slices.ContainsFunc(a.slots[:], joins) {
			connected = append(connected, i)
		}
	}
	if len(connected) == 0 {
		for i := range p.atoms {
			connected = append(connected, i)
		}
	}
	best, least := connected[0], math.Inf(1)
	for _, i := range connected {
		if len(connected) > 1 {
			if matches := p.matches(p.atoms[i]); matches < least {
				best, least = i, matches
			}
		}
	}
	return best
}

// matches estimates an atom's matches for one binding.
func (p *planner) matches(a slotAtom) float64 {
	const unknownFanOut, everything = 1 << 6, 1 << 40
	op, order := p.access(a)
	r := a.relation
	if r == nil {
		if p.bound[a.slots[rules.S]] || p.bound[a.slots[rules.O]] {
			return unknownFanOut
		}
		return everything
	}
	size, keys := p.e.estimate(r), 1
	if op == opProbe && r.key.Class == 0 {
		if p.e.base != nil {
			keys = max(keys, p.e.base.Keys(r.rel(), order))
		}
		for _, set := range p.e.readable(r) {
			keys = max(keys, set.Keys(order))
		}
	}
	return float64(size) / float64(keys)
}

// place adds the steps that read an atom. For a variable predicate it only binds that.
func (p *planner) place(index int) {
	a := p.atoms[index]
	s := a.step(p.access(a))
	switch s.op {
	case opPredicates:
		for _, slot := range []*int{&s.key, &s.value} {
			if !p.bound[*slot] {
				*slot = p.newSlot(0) // never bound, so it stays "any term"
			}
		}
		p.bind(&s, &s.predicate)
		return
	case opProbe:
		p.bind(&s, &s.value)
	default:
		p.bind(&s, &s.key, &s.value)
	}
	p.atoms = slices.Delete(p.atoms, index, index+1)
}
