// Package ontology holds RDF terms, the vocabularies that gyre knows, and the
// interned form in which triples travel from a parser to the store.
package ontology

import (
	"strconv"
	"strings"
	"time"
)

// Term is an IRI, a blank node or a literal, spelled as in N-Triples but with
// no escapes: <iri>, _:label, "text", "text"@lang or "text"^^<datatype>. Two
// terms are the same exactly when they are ==. The zero Term stands for no
// term: an unbound variable or the default graph. Build terms with the
// functions of this package; syntax.Format gives the escaped spelling.
type Term string

// Triple is one statement.
type Triple struct {
	S Term `json:"subject"`
	P Term `json:"predicate"`
	O Term `json:"object"`
}

// Quad is a statement in a graph. A zero G is the default graph.
type Quad struct {
	S Term `json:"subject"`
	P Term `json:"predicate"`
	O Term `json:"object"`
	G Term `json:"graph,omitempty"`
}

// In places the triple in a graph.
func (t Triple) In(graph Term) Quad { return Quad{t.S, t.P, t.O, graph} }

// Triple drops the graph.
func (q Quad) Triple() Triple { return Triple{q.S, q.P, q.O} }

// IRI returns the term for an absolute IRI.
func IRI(iri string) Term { return Term("<" + iri + ">") }

// Blank returns the blank node with the given label.
func Blank(label string) Term { return Term("_:" + label) }

// String returns an xsd:string literal.
func String(text string) Term { return Term(`"` + text + `"`) }

// Typed returns a literal that keeps its lexical form exactly.
func Typed(lexical string, datatype Term) Term {
	if datatype == XSDString {
		return String(lexical)
	}
	return Term(`"` + lexical + `"^^` + string(datatype))
}

// Tagged returns a language-tagged string. Tags compare without regard to
// case, so the tag is put in the case that BCP 47 recommends (en-GB, zh-Hant).
func Tagged(text, lang string) Term {
	return Term(AppendLang([]byte(`"`+text+`"@`), lang))
}

// AppendLang appends a language tag in the case that Tagged gives it.
func AppendLang(dst []byte, lang string) []byte {
	first, extension := true, false
	for subtag := range strings.SplitSeq(strings.ToLower(lang), "-") {
		if !first {
			dst = append(dst, '-')
		}
		switch {
		case first || extension:
		case len(subtag) == 2:
			subtag = strings.ToUpper(subtag)
		case len(subtag) == 4:
			subtag = strings.ToUpper(subtag[:1]) + subtag[1:]
		}
		dst = append(dst, subtag...)
		first, extension = false, extension || len(subtag) == 1
	}
	return dst
}

// Integer returns an xsd:integer literal.
func Integer(n int64) Term { return Typed(strconv.FormatInt(n, 10), XSDInteger) }

// Boolean returns an xsd:boolean literal.
func Boolean(b bool) Term { return Typed(strconv.FormatBool(b), XSDBoolean) }

// DateTime returns an xsd:dateTime literal in UTC.
func DateTime(t time.Time) Term { return Typed(t.UTC().Format(time.RFC3339Nano), XSDDateTime) }

// IsIRI reports whether the term is an IRI.
func (t Term) IsIRI() bool { return len(t) >= 2 && t[0] == '<' }

// IsBlank reports whether the term is a blank node.
func (t Term) IsBlank() bool { return len(t) >= 2 && t[0] == '_' }

// IsLiteral reports whether the term is a literal.
func (t Term) IsLiteral() bool { return len(t) >= 2 && t[0] == '"' }

// Value returns the IRI, the blank node's label or the literal's lexical form.
func (t Term) Value() string {
	switch {
	case t.IsIRI():
		return string(t[1 : len(t)-1])
	case t.IsBlank():
		return string(t[2:])
	case t.IsLiteral():
		return string(t[1:t.closingQuote()])
	}
	return ""
}

// Datatype returns a literal's datatype IRI, and the zero Term for anything else.
func (t Term) Datatype() Term {
	if !t.IsLiteral() {
		return ""
	}
	switch suffix := t[t.closingQuote()+1:]; {
	case suffix == "":
		return XSDString
	case suffix[0] == '@':
		return RDFLangString
	default:
		return suffix[min(2, len(suffix)):]
	}
}

// Lang returns a literal's language tag, or "".
func (t Term) Lang() string {
	if !t.IsLiteral() {
		return ""
	}
	if lang, ok := strings.CutPrefix(string(t[t.closingQuote()+1:]), "@"); ok {
		return lang
	}
	return ""
}

// closingQuote relies on neither a tag nor an IRI holding a quote.
func (t Term) closingQuote() int { return max(1, strings.LastIndexByte(string(t), '"')) }
