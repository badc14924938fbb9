package function

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/xsd"
)

// Builtin is an operator or a function of the language.
type Builtin struct {
	MinArgs, MaxArgs int
	// Volatile functions give a new value at every call.
	Volatile bool
	Compile  func(args []Func) Func
}

// Lookup finds an operator, or a function by its name in upper case. The
// unary signs are "neg" and "pos". IRI takes the base as a second argument.
func Lookup(name string) (Builtin, bool) {
	b, ok := builtins()[name]
	return b, ok
}

const many = math.MaxInt

var builtins = sync.OnceValue(func() map[string]Builtin {
	return map[string]Builtin{
		"||":       {2, many, false, connective(true)},
		"&&":       {2, many, false, connective(false)},
		"!":        monadic(not),
		"=":        dyadic(func(a, b Value) Value { return verdict(equal(a, b)) }),
		"!=":       dyadic(func(a, b Value) Value { return not(verdict(equal(a, b))) }),
		"<":        dyadic(relation(xsd.Less, xsd.Less)),
		"<=":       dyadic(relation(xsd.Less, xsd.Equal)),
		">":        dyadic(relation(xsd.Greater, xsd.Greater)),
		">=":       dyadic(relation(xsd.Greater, xsd.Equal)),
		"+":        arithmetic(xsd.Add),
		"-":        arithmetic(xsd.Subtract),
		"*":        arithmetic(xsd.Multiply),
		"/":        arithmetic(xsd.Divide),
		"neg":      monadic(func(v Value) Value { return Computed(v.Negate()) }),
		"pos":      numeric(func(v xsd.Value) xsd.Value { return v }),
		"in":       {1, many, false, in},
		"IF":       {3, 3, false, conditional},
		"COALESCE": {0, many, false, coalesce},
		"BOUND":    {1, 1, false, bound},

		"SAMETERM":  dyadic(func(a, b Value) Value { return boolean(a.Term() == b.Term()) }),
		"ISIRI":     monadic(func(v Value) Value { return boolean(v.term.IsIRI()) }),
		"ISURI":     monadic(func(v Value) Value { return boolean(v.term.IsIRI()) }),
		"ISBLANK":   monadic(func(v Value) Value { return boolean(v.term.IsBlank()) }),
		"ISLITERAL": monadic(func(v Value) Value { return boolean(v.isLiteral()) }),
		"ISNUMERIC": monadic(func(v Value) Value { return boolean(v.Kind.IsNumeric()) }),
		"STR":       monadic(func(v Value) Value { return text(v.Str()) }),
		"LANG":      monadic(func(v Value) Value { return text(v.term.Lang(), v.isLiteral()) }),
		"DATATYPE":  monadic(datatype),
		"IRI":       dyadic(resolve),
		"STRDT":     dyadic(typed),
		"STRLANG":   dyadic(tagged),
		"BNODE":     {0, 1, true, blank},
		"UUID":      generator(func() Value { return Of(ontology.IRI("urn:uuid:" + uuid())) }),
		"STRUUID":   generator(func() Value { return String(uuid()) }),

		"STRLEN":         onText(func(v Value) Value { return integer(utf8.RuneCountInString(v.text)) }),
		"UCASE":          recase(strings.ToUpper, func() cases.Caser { return cases.Upper(language.Und) }),
		"LCASE":          recase(strings.ToLower, func() cases.Caser { return cases.Lower(language.Und) }),
		"ENCODE_FOR_URI": onText(encodeForURI),
		"STRSTARTS":      onTexts(func(a Value, b string) Value { return boolean(strings.HasPrefix(a.text, b)) }),
		"STRENDS":        onTexts(func(a Value, b string) Value { return boolean(strings.HasSuffix(a.text, b)) }),
		"CONTAINS":       onTexts(func(a Value, b string) Value { return boolean(strings.Contains(a.text, b)) }),
		"STRBEFORE":      onTexts(before),
		"STRAFTER":       onTexts(after),
		"LANGMATCHES":    dyadic(langMatches),
		"SUBSTR":         {2, 3, false, substring},
		"CONCAT":         {0, many, false, concat},
		"REGEX":          {2, 3, false, matches},
		"REPLACE":        {3, 4, false, replace},

		"ABS":   numeric(xsd.Value.Abs),
		"ROUND": numeric(xsd.Value.Round),
		"CEIL":  numeric(xsd.Value.Ceil),
		"FLOOR": numeric(xsd.Value.Floor),
		"RAND":  generator(func() Value { return Value{Value: xsd.Float64(rand.Float64())} }),

		"NOW":      {0, 0, false, func([]Func) Func { return Env.Now }},
		"YEAR":     field(xsd.Date, time.Time.Year),
		"MONTH":    field(xsd.Date, func(t time.Time) int { return int(t.Month()) }),
		"DAY":      field(xsd.Date, time.Time.Day),
		"HOURS":    field(xsd.Time, time.Time.Hour),
		"MINUTES":  field(xsd.Time, time.Time.Minute),
		"SECONDS":  monadic(func(v Value) Value { return plainDecimal(Computed(v.Seconds(), v.has(xsd.Time))) }),
		"TIMEZONE": monadic(func(v Value) Value { return Computed(v.Offset()) }),
		"TZ":       monadic(func(v Value) Value { return text(v.Zone(), v.has(xsd.Date) || v.has(xsd.Time)) }),

		"MD5":    digest(md5.New),
		"SHA1":   digest(sha1.New),
		"SHA256": digest(sha256.New),
		"SHA384": digest(sha512.New384),
		"SHA512": digest(sha512.New),
	}
})

func verdict(truth, ok bool) Value { return Computed(xsd.Bool(truth), ok) }

func text(s string, ok bool) Value {
	if !ok {
		return Value{}
	}
	return String(s)
}

// monadic makes a function that fails if its argument does.
func monadic(f func(Value) Value) Builtin {
	return Builtin{1, 1, false, func(args []Func) Func {
		return func(env Env) Value {
			if v := args[0](env); !v.IsError() {
				return f(v)
			}
			return Value{}
		}
	}}
}

// dyadic makes a function that fails if either argument does.
func dyadic(f func(a, b Value) Value) Builtin {
	return Builtin{2, 2, false, func(args []Func) Func {
		return func(env Env) Value {
			if a, b := args[0](env), args[1](env); !a.IsError() && !b.IsError() {
				return f(a, b)
			}
			return Value{}
		}
	}}
}

func generator(f func() Value) Builtin {
	return Builtin{0, 0, true, func([]Func) Func { return func(Env) Value { return f() } }}
}

func arithmetic(f func(a, b xsd.Value) (xsd.Value, bool)) Builtin {
	return dyadic(func(a, b Value) Value { return Computed(f(a.Value, b.Value)) })
}

func numeric(f func(xsd.Value) xsd.Value) Builtin {
	return monadic(func(v Value) Value {
		if !v.Kind.IsNumeric() {
			return Value{}
		}
		return plainDecimal(Value{Value: f(v.Value)})
	})
}

// plainDecimal spells a whole decimal without a point, as the examples of the specification do.
func plainDecimal(v Value) Value {
	if v.Kind == xsd.Decimal {
		v.text = v.Text()
		v.term = ontology.Typed(v.text, ontology.XSDDecimal)
	}
	return v
}

// has reports whether v is a moment with a date, or with a time.
func (v Value) has(part xsd.Kind) bool { return v.Kind == xsd.DateTime || v.Kind == part }

func field(part xsd.Kind, get func(time.Time) int) Builtin {
	return monadic(func(v Value) Value { return Computed(xsd.Int(int64(get(v.Clock()))), v.has(part)) })
}

func not(v Value) Value {
	truth, ok := v.effective()
	return verdict(!truth, ok)
}

// connective makes || or &&: an operand with the decisive value outweighs an error.
func connective(decisive bool) func([]Func) Func {
	return func(args []Func) Func {
		return func(env Env) Value {
			known := true
			for _, arg := range args {
				truth, ok := arg(env).effective()
				if ok && truth == decisive {
					return boolean(decisive)
				}
				known = known && ok
			}
			return verdict(!decisive, known)
		}
	}
}

func in(args []Func) Func {
	return func(env Env) Value {
		v, known := args[0](env), true
		for _, arg := range args[1:] {
			same, ok := equal(v, arg(env))
			if same {
				return boolean(true)
			}
			known = known && ok
		}
		return verdict(false, known)
	}
}

func conditional(args []Func) Func {
	return func(env Env) Value {
		switch truth, ok := args[0](env).effective(); {
		case !ok:
			return Value{}
		case truth:
			return args[1](env)
		}
		return args[2](env)
	}
}

func coalesce(args []Func) Func {
	return func(env Env) Value {
		for _, arg := range args {
			if v := arg(env); !v.IsError() {
				return v
			}
		}
		return Value{}
	}
}

func bound(args []Func) Func {
	return func(env Env) Value { return boolean(!args[0](env).IsError()) }
}

// Exists compiles an EXISTS whose pattern the Env knows by a number.
func Exists(slot int) Func { return func(env Env) Value { return boolean(env.Exists(slot)) } }
