package xsd

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/gyre-rdf/gyre/ontology"
)

const (
	// MaxDigits bounds the exact numbers that take part in arithmetic.
	MaxDigits = 10_000
	// smallDigits is how many digits always fit an int64.
	smallDigits = 18
)

// numeral is an exact number's digits, without leading or trailing zeros.
type numeral struct {
	negative        bool
	whole, fraction string
}

func cutSign(text string) (negative bool, rest string) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

// cutNumeral reads a decimal number from the start of text.
func cutNumeral(text string) (n numeral, rest string, ok bool) {
	n.negative, rest = cutSign(text)
	n.whole, rest = cutDigits(rest)
	if strings.HasPrefix(rest, ".") {
		n.fraction, rest = cutDigits(rest[1:])
	}
	ok = n.whole != "" || n.fraction != ""
	n.whole, n.fraction = strings.TrimLeft(n.whole, "0"), strings.TrimRight(n.fraction, "0")
	n.negative = n.negative && (n.whole != "" || n.fraction != "")
	return n, rest, ok
}

// scanNumeral reads a lexical form of xsd:decimal or of a datatype derived from it.
func scanNumeral(lexical string, datatype ontology.Term) (numeral, bool) {
	n, rest, ok := cutNumeral(lexical)
	if !ok || rest != "" || datatype != ontology.XSDDecimal && strings.Contains(lexical, ".") {
		return n, false
	}
	least, greatest := bounds(datatype)
	return n, (least == "" || n.compareWhole(least) >= 0) && (greatest == "" || n.compareWhole(greatest) <= 0)
}

func (n numeral) compareWhole(bound string) int {
	b, _, _ := cutNumeral(bound)
	order := 1
	if n.negative == b.negative {
		order = cmp.Or(cmp.Compare(len(n.whole), len(b.whole)), cmp.Compare(n.whole, b.whole))
	}
	if n.negative {
		return -order
	}
	return order
}

func (n numeral) append(dst []byte) []byte {
	if n.negative {
		dst = append(dst, '-')
	}
	dst = append(dst, cmp.Or(n.whole, "0")...)
	if n.fraction != "" {
		dst = append(append(dst, '.'), n.fraction...)
	}
	return dst
}

func (n numeral) value(kind Kind) Value {
	switch digits := len(n.whole) + len(n.fraction); {
	case digits > MaxDigits:
		return Value{}
	case digits > smallDigits:
		d, _, _ := apd.NewFromString(string(n.append(nil))) // valid, and within apd's range
		return Value{Kind: kind, big: d}
	}
	v := Value{Kind: kind, scale: int16(len(n.fraction))}
	for _, part := range [...]string{n.whole, n.fraction} {
		for i := range len(part) {
			v.n = v.n*10 + int64(part[i]-'0')
		}
	}
	if n.negative {
		v.n = -v.n
	}
	return v
}

func parseFloat(lexical string, kind Kind) (Value, bool) {
	if _, unsigned := cutSign(lexical); unsigned != "INF" && lexical != "NaN" {
		_, rest, ok := cutNumeral(lexical)
		if rest != "" && rest[0]|0x20 == 'e' {
			_, exponent := cutSign(rest[1:])
			exponent, rest = cutDigits(exponent)
			ok = ok && exponent != ""
		}
		if !ok || rest != "" {
			return Value{}, false
		}
	}
	// The only error left is overflow, where both Go and XSD give an infinity.
	f, _ := strconv.ParseFloat(lexical, floatBits(kind))
	return floating(f, kind), true
}

func floatBits(kind Kind) int {
	if kind == Float {
		return 32
	}
	return 64
}

// Int returns an xsd:integer.
func Int(n int64) Value { return Value{Kind: Integer, n: n} }

// Float64 returns an xsd:double.
func Float64(f float64) Value { return floating(f, Double) }

func floating(f float64, kind Kind) Value {
	if kind == Float {
		f = float64(float32(f))
	}
	return Value{Kind: kind, n: int64(math.Float64bits(f))}
}

// exact returns the value of d, which it takes over; false if d is too long.
func exact(d *apd.Decimal, kind Kind) (Value, bool) {
	if d.Coeff.IsInt64() && d.Exponent <= 0 && d.Exponent >= -smallDigits {
		v := Value{Kind: kind, n: d.Coeff.Int64(), scale: int16(-d.Exponent)}
		if d.Negative {
			v.n = -v.n
		}
		return v, true
	}
	d.Negative = d.Negative && !d.IsZero()
	return Value{Kind: kind, big: d}, max(d.NumDigits()+int64(max(0, d.Exponent)), -int64(d.Exponent)) <= MaxDigits
}

func (v Value) decimal() *apd.Decimal {
	if v.big != nil {
		return v.big
	}
	return apd.New(v.n, -int32(v.scale))
}

// Float64 returns the nearest float64 to a number.
func (v Value) Float64() float64 {
	switch {
	case v.Kind == Float || v.Kind == Double:
		return math.Float64frombits(uint64(v.n))
	case v.big == nil && v.n < 1<<53 && v.n > -1<<53:
		return float64(v.n) / math.Pow10(int(v.scale))
	}
	f, _ := v.decimal().Float64() // infinite if out of range
	return f
}

// appendExact writes an exact number; point keeps ".0" on a whole one.
func (v Value) appendExact(dst []byte, point bool) []byte {
	if v.big != nil || v.scale != 0 {
		n, _, _ := cutNumeral(v.decimal().Text('f'))
		dst, point = n.append(dst), point && n.fraction == ""
	} else {
		dst = strconv.AppendInt(dst, v.n, 10)
	}
	if point {
		dst = append(dst, ".0"...)
	}
	return dst
}

func (v Value) appendFloat(dst []byte) []byte {
	f := v.Float64()
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "INF"...)
	case math.IsInf(f, -1):
		return append(dst, "-INF"...)
	}
	var space [32]byte
	mantissa, exponent, _ := bytes.Cut(strconv.AppendFloat(space[:0], f, 'E', -1, floatBits(v.Kind)), []byte("E"))
	dst = append(dst, mantissa...)
	if bytes.IndexByte(mantissa, '.') < 0 {
		dst = append(dst, ".0"...)
	}
	dst = append(dst, 'E')
	if exponent[0] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimPrefix(exponent[1:], []byte("0"))...)
}

// Text returns what XPath's cast to xsd:string gives for a number, truth value, moment or duration.
func (v Value) Text() string {
	switch v.Kind {
	case Decimal:
		return string(v.appendExact(nil, false))
	case Float, Double:
		if size := math.Abs(v.Float64()); size == 0 || size >= 1e-6 && size < 1e6 {
			return strconv.FormatFloat(v.Float64(), 'f', -1, floatBits(v.Kind))
		}
	}
	return string(v.appendLexical(nil))
}

// Convert casts a number or truth value to a kind of number.
func (v Value) Convert(kind Kind) (Value, bool) {
	switch {
	case v.Kind == Boolean:
		return Int(v.n).Convert(kind)
	case !v.Kind.IsNumeric():
		return Value{}, false
	case kind >= Float:
		return floating(v.Float64(), kind), true
	case v.Kind >= Float:
		n, _, ok := cutNumeral(strconv.FormatFloat(v.Float64(), 'f', -1, floatBits(v.Kind)))
		if !ok {
			return Value{}, false
		}
		v = n.value(Decimal)
	}
	if kind == Integer {
		v = v.round(apd.RoundDown, math.Trunc)
	}
	v.Kind = kind
	return v, true
}

func compareNumbers(a, b Value) Order {
	if kind := max(a.Kind, b.Kind); kind >= Float {
		x, y := floating(a.Float64(), kind).Float64(), floating(b.Float64(), kind).Float64()
		if math.IsNaN(x) || math.IsNaN(y) {
			return Unordered
		}
		return Order(cmp.Compare(x, y))
	}
	if x, y, _, ok := align(a, b); ok {
		return Order(cmp.Compare(x, y))
	}
	return Order(a.decimal().Cmp(b.decimal()))
}

// rankNumbers avoids promotion to xsd:float, under which equality is not transitive.
func rankNumbers(a, b Value) int {
	if max(a.Kind, b.Kind) < Float {
		return int(compareNumbers(a, b))
	}
	if order := cmp.Compare(a.Float64(), b.Float64()); order != 0 || min(a.Kind, b.Kind) >= Float {
		return order
	}
	if a.Kind < Float {
		return -rankNumbers(b, a)
	}
	// Many exact numbers round to one float. It ranks with the shortest of them.
	shortest, finite := Float64(a.Float64()).Convert(Decimal)
	if !finite {
		return cmp.Compare(a.Float64(), 0)
	}
	return int(compareNumbers(shortest, b))
}
