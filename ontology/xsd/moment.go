package xsd

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
)

// A moment is a dateTime, a date or a time. Its n counts the seconds from 1970
// on its own clock, and its scale is that clock's offset.

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour

	maxOffset     = 14 * hour
	maxYearDigits = 9
	nanoDigits    = 9
)

// fields reads a lexical form from left to right, and remembers any mistake.
type fields struct {
	rest string
	bad  bool
}

func (f *fields) accept(prefix string) (found bool) {
	f.rest, found = strings.CutPrefix(f.rest, prefix)
	return found
}

// two reads a separator and then two digits within a range.
func (f *fields) two(separator string, least, greatest int) int {
	if !f.accept(separator) || len(f.rest) < 2 || !isDigit(f.rest[0]) || !isDigit(f.rest[1]) {
		f.bad = true
		return least
	}
	n := int(f.rest[0]-'0')*10 + int(f.rest[1]-'0')
	f.rest, f.bad = f.rest[2:], f.bad || n < least || n > greatest
	return n
}

// fraction reads the digits after a point, if there is one, less trailing zeros.
func (f *fields) fraction() (digits string) {
	if f.accept(".") {
		digits, f.rest = cutDigits(f.rest)
		f.bad = f.bad || digits == ""
	}
	return strings.TrimRight(digits, "0")
}

func (f *fields) date() int64 {
	negative := f.accept("-")
	digits, rest := cutDigits(f.rest)
	if len(digits) < 4 || len(digits) > maxYearDigits || len(digits) > 4 && digits[0] == '0' {
		f.bad = true
		return 0
	}
	year, _ := strconv.Atoi(digits)
	if f.rest = rest; negative {
		year = -year
	}
	month, dayOfMonth := f.two("-", 1, 12), f.two("-", 1, 31)
	t := time.Date(year, time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC)
	f.bad = f.bad || t.Day() != dayOfMonth
	return t.Unix()
}

// scanMoment also returns the fraction of a second in full, which a Value cuts to nanoseconds.
func scanMoment(lexical string, datatype ontology.Term) (v Value, fraction string, ok bool) {
	f := fields{rest: lexical}
	v.Kind = KindOf(datatype)
	separator := ""
	if v.Kind != Time {
		v.n, separator = f.date(), "T"
	}
	if v.Kind != Date {
		clock := f.two(separator, 0, 24)*hour + f.two(":", 0, 59)*minute + f.two(":", 0, 59)
		fraction = f.fraction()
		f.bad = f.bad || clock > day || clock == day && fraction != ""
		if v.Kind == Time {
			clock %= day
		}
		v.n, v.nanos = v.n+int64(clock), nanosOf(fraction)
	}
	if v.zoned = f.rest != ""; v.zoned && !f.accept("Z") {
		sign, separator := 1, "+"
		if f.rest[0] == '-' {
			sign, separator = -1, "-"
		}
		offset := f.two(separator, 0, 14)*60 + f.two(":", 0, 59)
		v.scale, f.bad = int16(sign*offset), f.bad || offset*minute > maxOffset
	}
	return v, fraction, !f.bad && f.rest == "" && (v.zoned || datatype != ontology.XSDDateTimeStamp)
}

func nanosOf(fraction string) (nanos int32) {
	for i := range nanoDigits {
		if nanos *= 10; i < len(fraction) {
			nanos += int32(fraction[i] - '0')
		}
	}
	return nanos
}

func fractionOf(nanos int32) string {
	return strings.TrimRight(strconv.Itoa(1e9 + int(nanos))[1:], "0")
}

func appendTwo(dst []byte, separator string, n int) []byte {
	return append(append(dst, separator...), byte('0'+n/10), byte('0'+n%10))
}

func (v Value) appendMoment(dst []byte, fraction string) []byte {
	t, separator := v.Clock(), ""
	if v.Kind != Time {
		dst, separator = t.AppendFormat(dst, time.DateOnly), "T"
	}
	if v.Kind != Date {
		dst = t.AppendFormat(append(dst, separator...), time.TimeOnly)
		if fraction != "" {
			dst = append(append(dst, '.'), fraction...)
		}
	}
	return v.appendZone(dst)
}

func (v Value) appendZone(dst []byte) []byte {
	offset, sign := int(v.scale), "+"
	switch {
	case !v.zoned:
		return dst
	case offset == 0:
		return append(dst, 'Z')
	case offset < 0:
		offset, sign = -offset, "-"
	}
	return appendTwo(appendTwo(dst, sign, offset/60), ":", offset%60)
}

// Clock returns what a moment's own calendar and clock show, as a time in UTC.
func (v Value) Clock() time.Time { return time.Unix(v.n, int64(v.nanos)).UTC() }

// Seconds returns the seconds of a moment's minute, as a decimal.
func (v Value) Seconds() Value {
	return Value{Kind: Decimal, n: int64(v.Clock().Second())*1e9 + int64(v.nanos), scale: nanoDigits}
}

// Zone returns a moment's time zone as it is written, or "" if it has none.
func (v Value) Zone() string { return string(v.appendZone(nil)) }

// Offset returns a moment's time zone as a duration, if it has one.
func (v Value) Offset() (Value, bool) {
	return Value{Kind: DayTimeDuration, n: int64(v.scale) * minute}, v.zoned
}

// Part casts a moment to a kind of moment.
func (v Value) Part(kind Kind) (Value, bool) {
	clock := (v.n%day + day) % day
	switch {
	case v.Kind == kind:
	case v.Kind == DateTime && kind == Date:
		v.n, v.nanos = v.n-clock, 0
	case v.Kind == DateTime && kind == Time:
		v.n = clock
	case v.Kind != Date || kind != DateTime:
		return Value{}, false
	}
	v.Kind = kind
	return v, true
}

// instant takes a moment without a time zone to be in UTC.
func (v Value) instant() int64 { return v.n - int64(v.scale)*minute }

func compareSeconds(a, b Value, shift int64) int {
	return cmp.Or(cmp.Compare(a.instant()+shift, b.instant()), cmp.Compare(a.nanos, b.nanos))
}

func compareMoments(a, b Value) Order {
	if a.zoned != b.zoned && compareSeconds(a, b, maxOffset) != compareSeconds(a, b, -maxOffset) {
		return Indeterminate
	}
	return Order(compareSeconds(a, b, 0))
}
