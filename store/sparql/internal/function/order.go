package function

import (
	"cmp"
	"encoding/binary"
	"math"
	"strings"

	"github.com/gyre-rdf/gyre/ontology/xsd"
)

// Rank is the total order of ORDER BY.
func Rank(a, b *Value) int {
	class := a.class()
	if other := b.class(); class != other {
		return cmp.Compare(class, other)
	}
	if class == orderedLiteral {
		return xsd.Rank(a.Value, b.Value)
	}
	if order := strings.Compare(a.text, b.text); order != 0 {
		return order
	}
	return cmp.Compare(a.Term(), b.Term())
}

// The classes of value, in ascending order.
const (
	unbound = iota
	blankNode
	namedNode
	orderedLiteral
	otherLiteral
)

func (v *Value) class() int {
	switch {
	case v.Kind > xsd.IllTyped && v.Kind < xsd.String:
		return orderedLiteral
	case v.isLiteral():
		return otherLiteral
	case v.term.IsIRI():
		return namedNode
	case v.term.IsBlank():
		return blankNode
	}
	return unbound
}

// Abbreviate gives each value a number such that a lesser number means a lesser
// Rank. Sorting by these first spares most comparisons a visit to the text.
func Abbreviate(values []Value) []uint64 {
	// What all the texts of a class begin with tells none apart.
	var shared [otherLiteral + 1]*string
	for i := range values {
		v := &values[i]
		prefix := &shared[v.class()]
		if *prefix == nil {
			*prefix = new(v.text)
		}
		if !strings.HasPrefix(v.text, **prefix) {
			n := 0
			for n < len(v.text) && v.text[n] == (**prefix)[n] {
				n++
			}
			**prefix = v.text[:n]
		}
	}
	keys := make([]uint64, len(values))
	for i := range values {
		v := &values[i]
		class, key := v.class(), uint64(math.MaxUint64)
		switch {
		case v.Kind.IsNumeric():
			key = orderedBits(v.Float64())
		case class != orderedLiteral:
			var head [8]byte
			copy(head[:], v.text[len(*shared[class]):])
			key = binary.BigEndian.Uint64(head[:])
		}
		keys[i] = uint64(class)<<61 | key>>3
	}
	return keys
}

// orderedBits orders as cmp.Compare does floats: NaN first, and the two zeros together.
func orderedBits(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f < 0:
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | 1<<63
}
