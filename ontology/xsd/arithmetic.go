package xsd

import (
	"math"
	"math/bits"

	"github.com/cockroachdb/apd/v3"
)

// quotientDigits is the least precision of a decimal division.
const quotientDigits = 24

// multiply returns a*b and whether it fits.
func multiply(a, b int64) (int64, bool) {
	hi, lo := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	return a * b, hi == 0 && lo <= math.MaxInt64
}

// align brings two small exact numbers to one scale.
func align(a, b Value) (x, y int64, scale int16, ok bool) {
	switch {
	case a.big != nil || b.big != nil:
		return 0, 0, 0, false
	case a.scale == b.scale:
		return a.n, b.n, a.scale, true
	case a.scale < b.scale:
		x, ok = multiply(a.n, int64(math.Pow10(int(b.scale-a.scale))))
		return x, b.n, b.scale, ok
	}
	y, x, scale, ok = align(b, a)
	return x, y, scale, ok
}

// promoted returns the kind in which two numbers combine, and both as floats if that kind is inexact.
func promoted(a, b Value) (kind Kind, x, y float64, ok bool) {
	kind = max(a.Kind, b.Kind)
	if ok = a.Kind.IsNumeric() && b.Kind.IsNumeric(); ok && kind >= Float {
		x, y = floating(a.Float64(), kind).Float64(), floating(b.Float64(), kind).Float64()
	}
	return kind, x, y, ok
}

func calculate(op func(d, x, y *apd.Decimal) (apd.Condition, error), a, b Value, kind Kind) (Value, bool) {
	d := new(apd.Decimal)
	if _, err := op(d, a.decimal(), b.decimal()); err != nil {
		return Value{}, false
	}
	return exact(d, kind)
}

// Add adds two numbers or two durations, or a duration to a moment.
func Add(a, b Value) (Value, bool) {
	kind, f, g, ok := promoted(a, b)
	switch {
	case !ok:
		return addDuration(a, b)
	case kind >= Float:
		return floating(f+g, kind), true
	}
	if x, y, scale, ok := align(a, b); ok && (x+y > x) == (y > 0) {
		return Value{Kind: kind, n: x + y, scale: scale}, true
	}
	return calculate(apd.BaseContext.Add, a, b, kind)
}

// Subtract is the inverse of Add. Two moments differ by an xsd:dayTimeDuration.
func Subtract(a, b Value) (Value, bool) {
	if b.Kind >= DateTime && b.Kind <= Time {
		return between(b, a)
	}
	if b, ok := b.Negate(); ok {
		return Add(a, b)
	}
	return Value{}, false
}

// Multiply multiplies two numbers.
func Multiply(a, b Value) (Value, bool) {
	kind, f, g, ok := promoted(a, b)
	if !ok || kind >= Float {
		return floating(f*g, kind), ok
	}
	if n, fits := multiply(a.n, b.n); fits && a.big == nil && b.big == nil && a.scale+b.scale <= smallDigits {
		return Value{Kind: kind, n: n, scale: a.scale + b.scale}, true
	}
	return calculate(apd.BaseContext.Mul, a, b, kind)
}

// Divide divides two numbers. Exact ones give a decimal, and fail on zero.
func Divide(a, b Value) (Value, bool) {
	kind, f, g, ok := promoted(a, b)
	if !ok || kind >= Float {
		return floating(f/g, kind), ok
	}
	return calculate(func(d, x, y *apd.Decimal) (apd.Condition, error) {
		digits := x.NumDigits()
		if digits <= smallDigits {
			digits = 0
		}
		condition, err := apd.BaseContext.WithPrecision(uint32(digits+quotientDigits)).Quo(d, x, y)
		d.Reduce(d)
		return condition, err
	}, a, b, Decimal)
}

// Negate changes the sign of a number or duration.
func (v Value) Negate() (Value, bool) {
	switch {
	case v.Kind.IsDuration():
		v.months = -v.months
		return v.withSeconds(-v.n, -v.nanos), true
	case v.Kind == Float || v.Kind == Double:
		return floating(-v.Float64(), v.Kind), true
	}
	return Multiply(v, Int(-1))
}

// Abs returns a number's magnitude.
func (v Value) Abs() Value {
	if v.Kind >= Float {
		return floating(math.Abs(v.Float64()), v.Kind)
	}
	if Compare(v, Int(0)) == Less {
		v, _ = v.Negate()
	}
	return v
}

// Floor rounds a number down.
func (v Value) Floor() Value { return v.round(apd.RoundFloor, math.Floor) }

// Ceil rounds a number up.
func (v Value) Ceil() Value { return v.round(apd.RoundCeiling, math.Ceil) }

// Round rounds a number to the nearest whole one, and a half upwards.
func (v Value) Round() Value {
	mode := apd.RoundHalfUp
	if Compare(v, Int(0)) == Less {
		mode = apd.RoundHalfDown
	}
	return v.round(mode, func(f float64) float64 {
		if whole := math.Floor(f); f-whole < 0.5 {
			return whole
		}
		return math.Ceil(f)
	})
}

func (v Value) round(mode apd.Rounder, inexact func(float64) float64) Value {
	switch v.Kind {
	case Integer:
		return v
	case Float, Double:
		return floating(inexact(v.Float64()), v.Kind)
	}
	var whole, fraction apd.Decimal
	v.decimal().Modf(&whole, &fraction)
	half := new(apd.Decimal).Abs(&fraction).Cmp(apd.New(5, -1))
	if !fraction.IsZero() && mode.ShouldAddOne(&whole.Coeff, whole.Negative, half) {
		whole.Coeff.Add(&whole.Coeff, apd.NewBigInt(1))
	}
	v, _ = exact(&whole, v.Kind)
	return v
}
