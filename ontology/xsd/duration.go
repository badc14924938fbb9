package xsd

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// These bounds keep sums of durations and moments far from overflow.
const (
	maxFieldDigits = 12
	maxSeconds     = 1 << 57
	maxMonths      = 1 << 35
)

// units reads numbers that are followed by the given letters, in that order, and adds them up.
func (f *fields) units(letters string, sizes ...int64) (sum int64, found bool) {
	for i, size := range sizes {
		digits, rest := cutDigits(f.rest)
		if digits != "" && len(digits) <= maxFieldDigits && strings.HasPrefix(rest, letters[i:i+1]) {
			n, _ := strconv.ParseInt(digits, 10, 64)
			sum, found, f.rest = sum+n*size, true, rest[1:]
		}
	}
	return sum, found
}

func parseDuration(lexical string, kind Kind) (Value, bool) {
	f := fields{rest: lexical}
	negative := f.accept("-")
	f.bad = !f.accept("P")
	months, hasMonths := f.units("YM", 12, 1)
	seconds, hasSeconds := f.units("D", day)
	v := Value{Kind: kind, months: months, n: seconds}
	if f.accept("T") {
		seconds, hasSeconds = f.units("HM", hour, minute)
		if digits, rest := cutDigits(f.rest); digits != "" && len(digits) <= maxFieldDigits {
			n, _ := strconv.ParseInt(digits, 10, 64)
			f.rest = rest
			seconds, v.nanos, hasSeconds = seconds+n, nanosOf(f.fraction()), true
			f.bad = f.bad || !f.accept("S")
		}
		v.n, f.bad = v.n+seconds, f.bad || !hasSeconds
	}
	if negative {
		v, _ = v.Negate()
	}
	return v, !f.bad && f.rest == "" && (hasMonths || hasSeconds) &&
		(kind != YearMonthDuration || !hasSeconds) && (kind != DayTimeDuration || !hasMonths)
}

// withSeconds carries nanoseconds, which may be out of range by one second, into seconds.
func (v Value) withSeconds(seconds int64, nanos int32) Value {
	switch {
	case nanos < 0:
		seconds, nanos = seconds-1, nanos+1e9
	case nanos >= 1e9:
		seconds, nanos = seconds+1, nanos-1e9
	}
	v.n, v.nanos = seconds, nanos
	return v
}

func appendUnit(dst []byte, n int64, letter byte) []byte {
	if n == 0 {
		return dst
	}
	return append(strconv.AppendInt(dst, n, 10), letter)
}

func (v Value) appendDuration(dst []byte) []byte {
	switch zero := v.months == 0 && v.n == 0 && v.nanos == 0; {
	case zero && v.Kind == YearMonthDuration:
		return append(dst, "P0M"...)
	case zero:
		return append(dst, "PT0S"...)
	case v.months < 0 || v.n < 0:
		dst = append(dst, '-')
		v, _ = v.Negate()
	}
	dst = appendUnit(appendUnit(append(dst, 'P'), v.months/12, 'Y'), v.months%12, 'M')
	if dst = appendUnit(dst, v.n/day, 'D'); v.n%day == 0 && v.nanos == 0 {
		return dst
	}
	dst = appendUnit(appendUnit(append(dst, 'T'), v.n%day/hour, 'H'), v.n%hour/minute, 'M')
	if v.nanos == 0 {
		return appendUnit(dst, v.n%minute, 'S')
	}
	return append(strconv.AppendInt(dst, v.n%minute, 10), "."+fractionOf(v.nanos)+"S"...)
}

func compareDurations(a, b Value) Order {
	months, seconds := cmp.Compare(a.months, b.months), compareSeconds(a, b, 0)
	if months*seconds < 0 {
		return Unordered
	}
	return Order(cmp.Or(months, seconds))
}

func addDuration(a, b Value) (Value, bool) {
	if !b.Kind.IsDuration() {
		a, b = b, a
	}
	switch {
	case !b.Kind.IsDuration() || max(b.months, -b.months) > maxMonths:
		return Value{}, false
	case a.Kind == b.Kind && a.Kind != Duration:
		a.months += b.months
	case a.Kind == DateTime || a.Kind == Date:
		t := a.Clock()
		last := time.Date(t.Year(), t.Month()+time.Month(b.months)+1, 0, t.Hour(), t.Minute(), t.Second(), 0, time.UTC)
		a.n = last.Unix() - int64(max(0, last.Day()-t.Day()))*day
	case a.Kind != Time || b.months != 0:
		return Value{}, false
	}
	sum := a.withSeconds(a.n+b.n, a.nanos+b.nanos)
	if a.Kind == Date || a.Kind == Time {
		sum.Kind = DateTime
		sum, _ = sum.Part(a.Kind)
	}
	return sum, max(sum.n, -sum.n) <= maxSeconds
}

// between returns the time from one moment to another of the same kind.
func between(from, to Value) (Value, bool) {
	return Value{Kind: DayTimeDuration}.withSeconds(to.instant()-from.instant(), to.nanos-from.nanos), from.Kind == to.Kind
}
