package function

import (
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/gyre-rdf/gyre/ontology/xsd"
)

// Key hashes a value for the = operator.
type Key struct {
	// Equal values have one Coarse. Unless either is an xsd:float, which many whole numbers equal, they have one Fine too.
	Fine, Coarse uint32
	IsFloat      bool
}

// Key returns the value's key.
func (v Value) Key() Key {
	bits, isValue := v.Bits()
	if !isValue {
		bits = xxh3.HashString(v.text)
	}
	fine := uint32((bits ^ bits>>32) * 0x9e3779b97f4a7c15 >> 32)
	if v.Kind.IsNumeric() {
		return Key{fine, math.Float32bits(float32(v.Float64()) + 0), v.Kind == xsd.Float} // -0 becomes 0
	}
	return Key{Fine: fine, Coarse: fine}
}

// List is the right side of an IN, where that has only constants.
type List struct {
	fine, coarse map[uint32][]Value
	hasFloat     bool
	// samples can be compared with a value only if all the members can.
	samples []Value
}

// NewList indexes the members.
func NewList(members []Value) *List {
	l := &List{fine: map[uint32][]Value{}, coarse: map[uint32][]Value{}}
	for _, member := range members {
		key := member.Key()
		l.fine[key.Fine], l.coarse[key.Coarse] = append(l.fine[key.Fine], member), append(l.coarse[key.Coarse], member)
		l.hasFloat = l.hasFloat || key.IsFloat
		isLike := func(v Value) bool { return v.Kind == member.Kind && v.isLiteral() == member.isLiteral() }
		// Whether two moments compare depends on their zones and distance.
		if member.Kind >= xsd.DateTime && member.Kind <= xsd.Time || !slices.ContainsFunc(l.samples, isLike) {
			l.samples = append(l.samples, member)
		}
	}
	return l
}

// Has reports whether IN holds.
func (l *List) Has(v Value) bool {
	key := v.Key()
	candidates := l.fine[key.Fine]
	if l.hasFloat || key.IsFloat {
		candidates = l.coarse[key.Coarse]
	}
	return slices.ContainsFunc(candidates, func(member Value) bool {
		same, _ := equal(v, member)
		return same
	})
}

// Lacks reports whether NOT IN holds.
func (l *List) Lacks(v Value) bool {
	return !l.Has(v) && !slices.ContainsFunc(l.samples, func(sample Value) bool {
		_, ok := equal(v, sample)
		return !ok
	})
}
