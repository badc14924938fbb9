// Package money holds amounts of US dollars as exact decimals.
package money

import (
	"bytes"

	"github.com/shopspring/decimal"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
)

// USD is an exact amount. The zero value is no money; where an amount may be
// unknown, use a nil *USD. It is a number in JSON and an xsd:decimal in triples.
type USD struct{ amount decimal.Decimal }

const (
	// maxScale bounds the exponent, since 1e999999999 would be expanded digit by digit.
	maxScale = 64
	// sharePlaces is the precision of a divided amount.
	sharePlaces = 6
)

// Parse reads a decimal number of dollars.
func Parse(text string) (USD, error) {
	amount, err := decimal.NewFromString(text)
	if err != nil || amount.Exponent() > maxScale || amount.Exponent() < -maxScale {
		return USD{}, fault.New(fault.Input, "bad_amount", "%q is not an amount of dollars", text).
			WithFix("write a plain number, such as 2.50")
	}
	return USD{amount}, nil
}

// Cents returns n hundredths of a dollar.
func Cents(n int64) USD { return USD{decimal.New(n, -2)} }

// Add returns u + v.
func (u USD) Add(v USD) USD { return USD{u.amount.Add(v.amount)} }

// Sub returns u - v.
func (u USD) Sub(v USD) USD { return USD{u.amount.Sub(v.amount)} }

// PerMillion returns the cost of n tokens when u is the price of a million.
func (u USD) PerMillion(n int64) USD { return USD{u.amount.Mul(decimal.New(n, -6))} }

// Share returns one of n equal parts, rounded down to a millionth of a dollar.
func (u USD) Share(n int) USD {
	if n == 1 {
		return u
	}
	quotient, _ := u.amount.QuoRem(decimal.NewFromInt(int64(n)), sharePlaces)
	return USD{quotient}
}

// Cmp returns -1, 0 or 1 as u is less than, equal to or more than v.
func (u USD) Cmp(v USD) int { return u.amount.Cmp(v.amount) }

// Equal reports whether the amounts are the same, however they were written.
func (u USD) Equal(v USD) bool { return u.Cmp(v) == 0 }

// Sign returns -1, 0 or 1.
func (u USD) Sign() int { return u.amount.Sign() }

// IsZero reports whether the amount is 0.
func (u USD) IsZero() bool { return u.amount.IsZero() }

// Float64 returns the nearest float, for gauges.
func (u USD) Float64() float64 { return u.amount.InexactFloat64() }

// String returns the amount with no sign of currency and no trailing zeros.
func (u USD) String() string { return u.amount.String() }

// Dollars returns the amount for people to read: $0.50, $1.2345.
func (u USD) Dollars() string {
	if u.amount.Equal(u.amount.Truncate(2)) {
		return "$" + u.amount.StringFixed(2)
	}
	return "$" + u.String()
}

// MarshalJSON writes a number.
func (u USD) MarshalJSON() ([]byte, error) { return u.MarshalText() }

// UnmarshalJSON reads a number, or a string that holds one.
func (u *USD) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	return u.UnmarshalText(bytes.Trim(text, `"`))
}

// MarshalText implements encoding.TextMarshaler.
func (u USD) MarshalText() ([]byte, error) { return []byte(u.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (u *USD) UnmarshalText(text []byte) (err error) {
	*u, err = Parse(string(text))
	return err
}

// Term returns the amount as an xsd:decimal.
func (u USD) Term() ontology.Term { return ontology.Typed(u.String(), ontology.XSDDecimal) }
