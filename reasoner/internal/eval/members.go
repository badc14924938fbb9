package eval

import (
	"math/bits"
	"sync"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
	"github.com/gyre-rdf/gyre/store/parallel"
)

// A class's triples are pairs like any others, (class, member). Most
// derivations of a member are repeats, though, and bitsets drop those for less
// than sorting costs.

// universe numbers the resources and then the literals without a gap. No term
// is added during an evaluation.
type universe struct {
	resources ontology.ID
	words     int // of a bitset
}

func newUniverse(s *store.Snapshot) universe {
	resources, literals := s.Limits()
	return universe{resources, (int(resources)+literals.Index())/64 + 1}
}

func (u universe) index(id ontology.ID) uint32 {
	if id.IsLiteral() {
		return uint32(id - ontology.LiteralBit + u.resources)
	}
	return uint32(id)
}

func (u universe) id(index uint32) ontology.ID {
	if id := ontology.ID(index); id >= u.resources {
		return id - u.resources + ontology.LiteralBit
	}
	return ontology.ID(index)
}

type bitset []uint64

func (b bitset) set(i uint32)      { b[i>>6] |= 1 << (i & 63) }
func (b bitset) has(i uint32) bool { return b[i>>6]>>(i&63)&1 != 0 }

// spareBitsets holds *bitset that are all zero.
var spareBitsets sync.Pool

// appendMembers appends (class, member) for the members that b marks.
func (b bitset) appendMembers(dst []pairs.Pair, class ontology.ID, u universe) []pairs.Pair {
	for w, word := range b {
		for ; word != 0; word &= word - 1 {
			dst = append(dst, pairs.Of(class, u.id(uint32(w<<6+bits.TrailingZeros64(word)))))
		}
	}
	return dst
}

// column returns a source's pairs, and the shift that brings each one's member to the low half.
func (s source) column() (run []pairs.Pair, shift uint) {
	if s.raw != nil {
		return s.raw, 0
	}
	order := s.set.Order()
	if (s.take == objects) == (order == pairs.ByObject) {
		shift = 32
	}
	return s.set.In(order), shift
}

// gatherMembers unites the sources of a class, less the members that its bitset has.
func (e *evaluator) gatherMembers(r *relation) pairs.Set {
	u, class := e.universe, r.key.Class
	if r.waiting < u.words/8 {
		found := make([]pairs.Pair, 0, r.waiting)
		for _, s := range r.sources {
			run, shift := s.column()
			for _, p := range run {
				if id := e.merges.find(ontology.ID(p >> shift)); r.members == nil || !r.members.has(u.index(id)) {
					found = append(found, pairs.Of(class, id))
				}
			}
		}
		return pairs.NewSet(pairs.ByObject, pairs.Sort(found))
	}

	spare, _ := spareBitsets.Get().(*bitset)
	if spare == nil || len(*spare) < u.words {
		spare = new(make(bitset, u.words))
	}
	defer spareBitsets.Put(spare)
	marks := (*spare)[:u.words]
	defer clear(marks)
	for _, s := range r.sources {
		run, shift := s.column()
		if e.merges.any() {
			for _, p := range run {
				marks.set(u.index(e.merges.find(ontology.ID(p >> shift))))
			}
		} else {
			marks.setAll(run, shift, u)
		}
	}
	count := 0
	for w := range marks {
		if r.members != nil {
			marks[w] &^= r.members[w]
		}
		count += bits.OnesCount64(marks[w])
	}
	if first := r.sources[0]; first.take == whole && first.set.Len() == count && r.members == nil && !e.merges.any() {
		return first.set // often the asserted members are all there are
	}
	return pairs.NewSet(pairs.ByObject, marks.appendMembers(make([]pairs.Pair, 0, count), class, u))
}

// setAll gathers bits in a register while they fall in one word, as sorted members do.
func (b bitset) setAll(run []pairs.Pair, shift uint, u universe) {
	var at uint32
	var word uint64
	for _, p := range run {
		i := u.index(ontology.ID(p >> (shift & 63)))
		if i>>6 != at {
			b[at] |= word
			at, word = i>>6, 0
		}
		word |= 1 << (i & 63)
	}
	b[at] |= word
}

// noteMembers keeps a class's bitset, once that costs at most four times what its pairs do.
func (r *relation) noteMembers(added pairs.Set, u universe) {
	sets := []pairs.Set{added}
	if r.members == nil {
		if r.size < u.words/4 {
			return
		}
		r.members, sets = make(bitset, u.words), r.sets
	}
	for _, set := range sets {
		r.members.setAll(set.In(pairs.ByObject), 0, u)
	}
}

// joinClasses returns the triples of classes, which are in ascending order, as one set.
func (e *evaluator) joinClasses(classes []*relation, members int) pairs.Set {
	all := pairs.Make(members)
	starts := make([]int, len(classes)+1)
	for i, r := range classes {
		starts[i+1] = starts[i] + r.size
	}
	parallel.Each(len(classes), members, func(i int) {
		if r, into := classes[i], all[starts[i]:starts[i+1]]; len(r.sets) > 1 && r.members != nil {
			r.members.appendMembers(into[:0], r.key.Class, e.universe)
		} else {
			copy(into, pairs.UnionOf(r.sets).In(pairs.ByObject))
		}
	})
	return pairs.NewSet(pairs.ByObject, all)
}
