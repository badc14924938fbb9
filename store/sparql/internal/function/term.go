package function

import (
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax/iri"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
	"github.com/gyre-rdf/gyre/ontology/xsd"
)

func datatype(v Value) Value {
	if v.term == "" {
		return Of(v.Kind.Datatype())
	}
	return Of(v.term.Datatype())
}

func resolve(v, base Value) Value {
	if v.term.IsIRI() {
		return v
	}
	resolved, ok := iri.Resolve(base.text, v.text)
	if v.Kind != xsd.String || !ok || iri.IndexInvalid(resolved) >= 0 {
		return Value{}
	}
	return Of(ontology.IRI(resolved))
}

func typed(lexical, datatype Value) Value {
	if lexical.Kind != xsd.String || !datatype.term.IsIRI() || datatype.term == ontology.RDFLangString {
		return Value{}
	}
	return Of(ontology.Typed(lexical.text, datatype.term))
}

func tagged(lexical, lang Value) Value {
	if lexical.Kind != xsd.String || lang.Kind != xsd.String || !lexer.IsLangTag(lang.text) {
		return Value{}
	}
	return Of(ontology.Tagged(lexical.text, lang.text))
}

func blank(args []Func) Func {
	return func(env Env) Value {
		if len(args) == 0 {
			return Of(env.Blank(nil))
		}
		if key := args[0](env); key.Kind == xsd.String {
			return Of(env.Blank(&key.text))
		}
		return Value{}
	}
}

// uuid returns a random UUID (RFC 9562, version 4).
func uuid() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Cast returns the function that casts to a datatype, and whether there is one.
func Cast(datatype ontology.Term) (Builtin, bool) {
	kind := xsd.KindOf(datatype)
	known := datatype == ontology.XSDString || kind >= xsd.Integer && kind < xsd.String
	return Builtin{0, many, false, func(args []Func) Func {
		if !known || len(args) != 1 {
			return func(Env) Value { return Value{} }
		}
		return monadic(func(v Value) Value { return cast(v, kind, datatype) }).Compile(args)
	}}, known
}

func cast(v Value, kind xsd.Kind, datatype ontology.Term) Value {
	var result xsd.Value
	var ok bool
	switch {
	case kind == xsd.String && v.class() == orderedLiteral:
		return String(v.Text())
	case kind == xsd.String:
		return text(v.Str())
	case v.Kind == xsd.String:
		result = xsd.Parse(strings.Trim(v.text, " \t\r\n"), datatype)
		ok = result.Kind == kind
	case kind.IsNumeric():
		result, ok = v.Convert(kind)
	case kind == xsd.Boolean:
		result, ok = xsd.Bool(v.Truth()), v.Kind == xsd.Boolean || v.Kind.IsNumeric()
	case kind.IsDuration() && v.Kind.IsDuration():
		result = xsd.Parse(v.Text(), datatype)
		ok = result.Kind == kind
	default:
		result, ok = v.Part(kind)
	}
	if !ok || datatype == kind.Datatype() {
		return Computed(result, ok)
	}
	if derived := Of(ontology.Typed(result.Text(), datatype)); derived.Kind == kind {
		return derived
	}
	return Value{}
}
