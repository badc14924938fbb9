package function

import (
	"encoding/hex"
	"hash"
	"math"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"

	"github.com/gyre-rdf/gyre/ontology/xsd"
)

func onText(f func(Value) Value) Builtin {
	return monadic(func(v Value) Value {
		if !v.isText() {
			return Value{}
		}
		return f(v)
	})
}

// onTexts makes a function of two strings, of which the second has no language or that of the first.
func onTexts(f func(a Value, b string) Value) Builtin {
	return dyadic(func(a, b Value) Value {
		if !a.isText() || b.Kind != xsd.String && (b.Kind != xsd.LangString || a.term.Lang() != b.term.Lang()) {
			return Value{}
		}
		return f(a, b.text)
	})
}

// recase needs Unicode's full mappings, in which ß becomes SS, only beyond ASCII.
func recase(ascii func(string) string, full func() cases.Caser) Builtin {
	return onText(func(v Value) Value {
		if utf8.RuneCountInString(v.text) == len(v.text) {
			return v.withText(ascii(v.text))
		}
		return v.withText(full().String(v.text))
	})
}

func encodeForURI(v Value) Value {
	return String(strings.ReplaceAll(url.QueryEscape(v.text), "+", "%20"))
}

func before(v Value, separator string) Value {
	if head, _, found := strings.Cut(v.text, separator); found {
		return v.withText(head)
	}
	return String("")
}

func after(v Value, separator string) Value {
	if _, tail, found := strings.Cut(v.text, separator); found {
		return v.withText(tail)
	}
	return String("")
}

func langMatches(tag, wanted Value) Value {
	t, w := tag.text, wanted.text
	match := w == "*" && t != "" ||
		len(t) >= len(w) && strings.EqualFold(t[:len(w)], w) && (len(t) == len(w) || t[len(w)] == '-')
	return verdict(match, tag.Kind == xsd.String && wanted.Kind == xsd.String)
}

func substring(args []Func) Func {
	return func(env Env) Value {
		v, start := args[0](env), args[1](env)
		if !v.isText() || !start.Kind.IsNumeric() {
			return Value{}
		}
		first, end := start.Round().Float64(), math.Inf(1)
		if len(args) == 3 {
			length := args[2](env)
			if !length.Kind.IsNumeric() {
				return Value{}
			}
			end = first + length.Round().Float64()
		}
		if math.IsNaN(first) || math.IsNaN(end) || end <= first {
			return v.withText("")
		}
		return v.withText(v.text[offsetOf(v.text, first):offsetOf(v.text, end)])
	}
}

// offsetOf finds a character by its position, counted from 1.
func offsetOf(s string, position float64) int {
	for offset := range s {
		if position--; position <= 0 {
			return offset
		}
	}
	return len(s)
}

func concat(args []Func) Func {
	return func(env Env) Value {
		var joined strings.Builder
		var model Value
		for i, arg := range args {
			v := arg(env)
			if !v.isText() || !env.Fits(joined.Len()+len(v.text)) {
				return Value{}
			}
			if i == 0 {
				model = v
			} else if model.Kind == xsd.LangString && v.term.Lang() != model.term.Lang() {
				model = Value{}
			}
			joined.WriteString(v.text)
		}
		return model.withText(joined.String())
	}
}

func digest(newHash func() hash.Hash) Builtin {
	return monadic(func(v Value) Value {
		h := newHash()
		h.Write([]byte(v.text))
		return text(hex.EncodeToString(h.Sum(nil)), v.Kind == xsd.String)
	})
}
