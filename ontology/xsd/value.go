package xsd

import (
	"cmp"
	"math"
	"strconv"

	"github.com/cockroachdb/apd/v3"

	"github.com/gyre-rdf/gyre/ontology"
)

// Value is a number, a truth value, a moment or a duration. For the other
// kinds it holds the Kind alone, as the lexical form says the rest.
type Value struct {
	Kind   Kind
	zoned  bool  // whether a moment has a time zone
	scale  int16 // an exact number's digits after the point; a moment's offset in minutes
	nanos  int32 // of a moment or duration, from 0 up
	n      int64 // unscaled digits, a float64's bits, 0 or 1, or seconds
	months int64
	big    *apd.Decimal // an exact number that does not fit n; never changed
}

// Of returns the value of a literal. Other terms are of kind Unknown.
func Of(literal ontology.Term) Value {
	switch {
	case !literal.IsLiteral():
		return Value{}
	case literal[len(literal)-1] == '"':
		return Value{Kind: String}
	case literal[len(literal)-1] != '>':
		return Value{Kind: LangString}
	}
	return Parse(literal.Value(), literal.Datatype())
}

// Parse returns the value of a lexical form. It is of kind Unknown unless the
// datatype is xsd:string or one of numbers, truth values, moments or durations.
func Parse(lexical string, datatype ontology.Term) Value {
	var v Value
	ok := true
	switch kind := KindOf(datatype); kind {
	case Integer, Decimal:
		var n numeral
		if n, ok = scanNumeral(lexical, datatype); ok {
			v = n.value(kind)
		}
	case Float, Double:
		v, ok = parseFloat(lexical, kind)
	case Boolean:
		v = Bool(lexical == "true" || lexical == "1")
		ok = v.n == 1 || lexical == "false" || lexical == "0"
	case DateTime, Date, Time:
		v, _, ok = scanMoment(lexical, datatype)
	case Duration, YearMonthDuration, DayTimeDuration:
		v, ok = parseDuration(lexical, kind)
	case String:
		if datatype == ontology.XSDString {
			v.Kind = String
		}
	}
	if !ok {
		return Value{Kind: IllTyped}
	}
	return v
}

// Bool returns an xsd:boolean.
func Bool(b bool) Value {
	if b {
		return Value{Kind: Boolean, n: 1}
	}
	return Value{Kind: Boolean}
}

// Truth returns a boolean's value, or whether a number is neither zero nor NaN.
func (v Value) Truth() bool {
	switch {
	case v.Kind == Float || v.Kind == Double:
		return v.Float64() < 0 || v.Float64() > 0
	case v.big != nil:
		return !v.big.IsZero()
	}
	return v.n != 0
}

// Term returns the canonical literal of a number, truth value, moment or duration.
func (v Value) Term() ontology.Term {
	var space [96]byte
	text := append(v.appendLexical(append(space[:0], '"')), `"^^`...)
	return ontology.Term(append(text, v.Kind.Datatype()...))
}

func (v Value) appendLexical(dst []byte) []byte {
	switch v.Kind {
	case Integer, Decimal:
		return v.appendExact(dst, v.Kind == Decimal)
	case Float, Double:
		return v.appendFloat(dst)
	case Boolean:
		return strconv.AppendBool(dst, v.n != 0)
	case DateTime, Date, Time:
		return v.appendMoment(dst, fractionOf(v.nanos))
	}
	return v.appendDuration(dst)
}

// Order is how two values compare.
type Order int8

// The outcomes of Compare.
const (
	Less          Order = -1
	Equal         Order = 0
	Greater       Order = 1
	Unordered     Order = 2 // unequal, and neither is the greater: NaN, or a month and 30 days
	Indeterminate Order = 3 // it depends on a time zone that is missing
	Incomparable  Order = 4 // of different kinds, or of a kind with no order here
)

// Compare compares two numbers, truth values, moments of one kind, or durations.
func Compare(a, b Value) Order {
	switch {
	case a.Kind.IsNumeric() && b.Kind.IsNumeric():
		return compareNumbers(a, b)
	case a.Kind.IsDuration() && b.Kind.IsDuration():
		return compareDurations(a, b)
	case a.Kind != b.Kind:
		return Incomparable
	case a.Kind == Boolean:
		return Order(cmp.Compare(a.n, b.n))
	case a.Kind >= DateTime && a.Kind <= Time:
		return compareMoments(a, b)
	}
	return Incomparable
}

// Bits is the same for values that Compare finds equal, bar an exact number that an xsd:float only approximates.
// It is false for the kinds that Compare does not know.
func (v Value) Bits() (bits uint64, ok bool) {
	switch {
	case v.Kind.IsNumeric():
		return math.Float64bits(v.Float64() + 0), true // -0 becomes 0
	case v.Kind == Boolean:
		return uint64(v.n), true
	case v.Kind.IsDuration() || v.Kind >= DateTime && v.Kind <= Time:
		return uint64(v.instant()*1e9 + int64(v.nanos) + v.months<<40), true
	}
	return 0, false
}

// Rank is a total order that agrees with Compare wherever that finds one value
// the lesser. It gives 0 for two values of a kind that Compare does not order.
func Rank(a, b Value) int {
	switch {
	case a.Kind.IsNumeric() && b.Kind.IsNumeric():
		return rankNumbers(a, b)
	case a.Kind.IsDuration() && b.Kind.IsDuration():
		return cmp.Or(cmp.Compare(a.months, b.months), compareSeconds(a, b, 0))
	case a.Kind != b.Kind:
		return cmp.Compare(a.Kind, b.Kind)
	}
	return compareSeconds(a, b, 0)
}
