// Package function implements SPARQL's operators and functions (SPARQL 1.1
// Query, section 17). An expression compiles to a Func, which keeps no state
// of its own and so serves any number of goroutines.
package function

import (
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/xsd"
)

// Value is what an expression gives. The zero Value is an error, which is also
// what an unbound variable gives.
type Value struct {
	xsd.Value
	term ontology.Term // zero for a computed value, whose term is rarely needed
	text string        // the lexical form, if there is a term or the value is a string
}

// Func evaluates an expression.
type Func func(Env) Value

// Env is the solution, and the query, in which an expression is evaluated.
type Env interface {
	// Var returns a variable's value.
	Var(slot int) Value
	// Exists evaluates the pattern of an EXISTS.
	Exists(slot int) bool
	// Now returns one xsd:dateTime for the whole query.
	Now() Value
	// Blank returns a new blank node. Within a solution, one key gives one node, unless it is nil.
	Blank(key *string) ontology.Term
	// Fits reports whether a string of that many bytes may be built.
	Fits(bytes int) bool
	// Fail stops the query: what it asks for is not wrong, but cannot be done.
	Fail(error)
}

// Of returns the value of a term.
func Of(t ontology.Term) Value { return Value{xsd.Of(t), t, t.Value()} }

// Computed wraps the outcome of arithmetic.
func Computed(v xsd.Value, ok bool) Value {
	if !ok {
		return Value{}
	}
	return Value{Value: v}
}

// String returns a simple literal.
func String(text string) Value { return Value{Value: xsd.Value{Kind: xsd.String}, text: text} }

func boolean(b bool) Value { return Value{Value: xsd.Bool(b)} }

func integer(n int) Value { return Value{Value: xsd.Int(int64(n))} }

// IsError reports whether there is no value.
func (v Value) IsError() bool { return v.Kind == xsd.Unknown && v.term == "" }

func (v Value) isLiteral() bool { return v.Kind != xsd.Unknown || v.term.IsLiteral() }

func (v Value) isText() bool { return v.Kind == xsd.String || v.Kind == xsd.LangString }

// Term returns the value as a term, or the zero Term for an error.
func (v Value) Term() ontology.Term {
	switch {
	case v.term != "" || v.Kind == xsd.Unknown:
		return v.term
	case v.Kind == xsd.String:
		return ontology.String(v.text)
	}
	return v.Value.Term()
}

// Str returns what STR gives: an IRI's text or a literal's lexical form.
func (v Value) Str() (string, bool) {
	if v.term == "" && v.Kind != xsd.String {
		return v.Term().Value(), !v.IsError()
	}
	return v.text, !v.term.IsBlank()
}

// withText returns a string in the language of v.
func (v Value) withText(text string) Value {
	if v.Kind == xsd.LangString {
		return Of(`"` + ontology.Term(text) + v.term[1+len(v.text):])
	}
	return String(text)
}

// effective returns the effective boolean value, if there is one.
func (v Value) effective() (truth, ok bool) {
	switch {
	case v.Kind == xsd.Boolean || v.Kind.IsNumeric():
		return v.Truth(), true
	case v.isText():
		return v.text != "", true
	case v.Kind == xsd.IllTyped:
		kind := xsd.KindOf(v.term.Datatype())
		return false, kind == xsd.Boolean || kind.IsNumeric()
	}
	return false, false
}

// Holds reports whether a FILTER keeps a solution for which it gives v.
func (v Value) Holds() bool {
	truth, _ := v.effective()
	return truth
}

// equal is the = operator. It fails where the two may be one value for all we know.
func equal(a, b Value) (same, ok bool) {
	if a.Kind == xsd.String && b.Kind == xsd.String {
		return a.text == b.text, true
	}
	switch order := xsd.Compare(a.Value, b.Value); {
	case order != xsd.Incomparable:
		return order == xsd.Equal, order != xsd.Indeterminate
	case a.IsError() || b.IsError():
		return false, false
	case a.term != "" && a.term == b.term:
		return true, true
	}
	return false, !a.isLiteral() || !b.isLiteral() || a.Kind == xsd.LangString || b.Kind == xsd.LangString ||
		a.Kind > xsd.IllTyped && b.Kind > xsd.IllTyped
}

// relation makes an operator that holds for two outcomes of a comparison.
func relation(one, other xsd.Order) func(a, b Value) Value {
	return func(a, b Value) Value {
		order := xsd.Compare(a.Value, b.Value)
		if a.isText() && a.Kind == b.Kind && a.term.Lang() == b.term.Lang() {
			order = xsd.Order(strings.Compare(a.text, b.text))
		}
		return Computed(xsd.Bool(order == one || order == other), order <= xsd.Unordered)
	}
}
