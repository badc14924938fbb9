package xsd

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/gyre-rdf/gyre/ontology"
)

var operators = map[string]func(a, b Value) (Value, bool){"+": Add, "-": Subtract, "*": Multiply, "/": Divide}

func TestArithmetic(t *testing.T) {
	for _, c := range [][4]string{
		{"0.1^decimal", "+", "0.2^decimal", "0.3^decimal"},
		{"9223372036854775807^long", "+", "1^int", "9223372036854775808^integer"},
		{"1^integer", "/", "3^integer", "0.333333333333333333333333^decimal"},
		{"100^integer", "/", "5^integer", "20.0^decimal"},
		{"1^integer", "/", "0^integer", ""},
		{"1^double", "/", "0^integer", "INF^double"},
		{"1^float", "*", "1.5^decimal", "1.5E0^float"},
		{"2024-01-31^date", "+", "P1M^yearMonthDuration", "2024-02-29^date"},
		{"2024-01-01T00:00:00Z^dateTime", "-", "PT0.5S^duration", "2023-12-31T23:59:59.5Z^dateTime"},
		{"2024-01-01T00:00:00Z^dateTime", "-", "2024-01-02T02:00:00.25+01:00^dateTime", "-P1DT1H0.25S^dayTimeDuration"},
		{"23:00:00^time", "+", "PT2H^dayTimeDuration", "01:00:00^time"},
		{"P1D^dayTimeDuration", "+", "P1M^yearMonthDuration", ""},
		{"true^boolean", "+", "1^integer", ""},
	} {
		var got ontology.Term
		if v, ok := operators[c[1]](Of(literal(c[0])), Of(literal(c[2]))); ok {
			got = v.Term()
		}
		if got != literal(c[3]) {
			t.Errorf("%s %s %s = %s, want %s", c[0], c[1], c[2], got, c[3])
		}
	}
}

func TestExactNumbersAgreeWithRationals(t *testing.T) {
	numerals := rapid.StringMatching(`-?[0-9]{1,21}(\.[0-9]{1,19})?`)
	rational := func(text string) *big.Rat {
		r, _ := new(big.Rat).SetString(text)
		return r
	}
	rapid.Check(t, func(t *rapid.T) {
		s, u := numerals.Draw(t, "a"), numerals.Draw(t, "b")
		a, b, x, y := Parse(s, ontology.XSDDecimal), Parse(u, ontology.XSDDecimal), rational(s), rational(u)
		if got := Compare(a, b); int(got) != x.Cmp(y) {
			t.Fatalf("Compare gave %d", got)
		}
		floor := func(r *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(r.Num(), r.Denom())) }
		check := func(name string, got Value, want *big.Rat) {
			if rational(got.Term().Value()).Cmp(want) != 0 {
				t.Fatalf("%s gave %s, want %s", name, got.Term(), want.FloatString(40))
			}
		}
		for name, want := range map[string]*big.Rat{"+": new(big.Rat).Add(x, y), "-": new(big.Rat).Sub(x, y), "*": new(big.Rat).Mul(x, y)} {
			got, _ := operators[name](a, b)
			check(name, got, want)
		}
		check("floor", a.Floor(), floor(x))
		check("ceil", a.Ceil(), new(big.Rat).Neg(floor(new(big.Rat).Neg(x))))
		check("round", a.Round(), floor(new(big.Rat).Add(x, big.NewRat(1, 2))))
		check("abs", a.Abs(), new(big.Rat).Abs(x))
	})
}

func TestCompare(t *testing.T) {
	for pair, want := range map[[2]string]Order{
		{"1^integer", "1.0E0^double"}: Equal, {"NaN^double", "NaN^double"}: Unordered, {"0^boolean", "true^boolean"}: Less,
		{"2020-01-01T01:00:00+01:00^dateTime", "2020-01-01T00:00:00Z^dateTime"}: Equal,
		{"2020-01-01T01:00:00^dateTime", "2020-01-01T00:00:00Z^dateTime"}:       Indeterminate,
		{"2020-01-02T01:00:00^dateTime", "2020-01-01T00:00:00Z^dateTime"}:       Greater,
		{"P1M^duration", "P30D^duration"}:                                       Unordered,
		{"PT24H^duration", "P1D^dayTimeDuration"}:                               Equal,
		{"1^integer", "true^boolean"}:                                           Incomparable,
	} {
		if got := Compare(Of(literal(pair[0])), Of(literal(pair[1]))); got != want {
			t.Errorf("Compare(%s, %s) = %d, want %d", pair[0], pair[1], got, want)
		}
	}
}
