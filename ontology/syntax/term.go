package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax/iri"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
)

// MaxTermBytes bounds the length of a term.
const MaxTermBytes = lexer.MaxTokenBytes

// Format returns a term as N-Triples writes it, which Turtle and SPARQL read too.
func Format(t ontology.Term) string {
	if !t.IsLiteral() && iri.IndexInvalid(t.Value()) < 0 {
		return string(t)
	}
	return string(Append(make([]byte, 0, len(t)+8), t))
}

// Append appends what Format returns. Whatever the term holds, the text cannot end it early.
func Append(dst []byte, t ontology.Term) []byte {
	if t.IsIRI() {
		return append(appendIRI(append(dst, '<'), t.Value()), '>')
	}
	if !t.IsLiteral() {
		return appendIRI(dst, string(t))
	}
	text := t.Value()
	dst = append(appendEscaped(append(dst, '"'), text), '"')
	suffix := t[min(len(t), len(text)+2):]
	if datatype, ok := strings.CutPrefix(string(suffix), "^^"); ok {
		return Append(append(dst, "^^"...), ontology.Term(datatype))
	}
	return appendIRI(dst, string(suffix))
}

// appendValid is Append for a term that Validate accepts, which needs escapes only in a lexical form.
func appendValid(dst []byte, t ontology.Term) []byte {
	if !t.IsLiteral() {
		return append(dst, t...)
	}
	text := t.Value()
	return append(appendEscaped(append(dst, '"'), text), t[1+len(text):]...)
}

func appendIRI(dst []byte, text string) []byte {
	for {
		i := iri.IndexInvalid(text)
		if i < 0 {
			return append(dst, text...)
		}
		dst, text = appendCodePoint(append(dst, text[:i]...), text[i]), text[i+1:]
	}
}

func appendEscaped(dst []byte, text string) []byte {
	const special, letters = "\"\\\n\r\t\b\f", `"\nrtbf`
	start := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' && c != 0x7F {
			continue
		}
		dst, start = append(dst, text[start:i]...), i+1
		if k := strings.IndexByte(special, c); k >= 0 {
			dst = append(dst, '\\', letters[k])
		} else {
			dst = appendCodePoint(dst, c)
		}
	}
	return append(dst, text[start:]...)
}

func appendCodePoint(dst []byte, c byte) []byte {
	const hex = "0123456789ABCDEF"
	return append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
}

// Validate checks a term that did not come from a parser: that it is well
// formed, UTF-8 and no longer than MaxTermBytes, that IRIs are absolute, and
// that it is spelled as package ontology spells it. The zero Term is invalid.
func Validate(t ontology.Term) error {
	if len(t) > MaxTermBytes {
		return fault.New(fault.Input, "term_too_long", "a term is longer than %d MiB", MaxTermBytes>>20)
	}
	if problem := termProblem(t); problem != "" {
		return invalidTerm(t, problem)
	}
	return nil
}

func invalidTerm(t ontology.Term, problem string) *fault.Error {
	return fault.New(fault.Input, "invalid_term", "%.200q %s", string(t), problem)
}

// termProblem completes a sentence about an invalid term, and is empty for a valid one.
func termProblem(t ontology.Term) string {
	switch {
	case t.IsIRI() && t[len(t)-1] == '>':
		return iriProblem(t.Value())
	case t.IsBlank() && t[1] == ':':
		if !lexer.IsLabel(t.Value()) {
			return "is not a valid blank node label"
		}
		return ""
	case t.IsLiteral() && t[1+len(t.Value())] == '"':
		return literalProblem(t)
	}
	return "is not an IRI, a blank node or a literal"
}

func iriProblem(text string) string {
	switch {
	case iri.IndexInvalid(text) >= 0:
		return "has a character that an IRI cannot hold (a space, a control character, one of <>\"{}|^`\\ or a byte that is not UTF-8)"
	case !iri.IsAbsolute(text):
		return "is not an absolute IRI"
	}
	return ""
}

func literalProblem(t ontology.Term) string {
	text := t.Value()
	switch suffix := string(t[len(text)+2:]); {
	case !utf8.ValidString(text):
		return "is not UTF-8"
	case suffix == "":
		return ""
	case suffix[0] == '@':
		if !lexer.IsLangTag(suffix[1:]) {
			return "has an invalid language tag"
		}
		if string(ontology.AppendLang(make([]byte, 0, 32), suffix[1:])) != suffix[1:] {
			return "has a language tag that is not in its standard case"
		}
		return ""
	case !strings.HasPrefix(suffix, "^^<"):
		return "has neither a language tag nor a datatype after its closing quote"
	case t.Datatype() == ontology.XSDString:
		return "spells out xsd:string, which a plain literal leaves off"
	}
	return termProblem(t.Datatype())
}

// ValidateQuad checks a quad's terms, and that each may stand where it does.
func ValidateQuad(q ontology.Quad) error {
	terms := []ontology.Term{q.S, q.P, q.O, q.G}
	if q.G == "" {
		terms = terms[:3]
	}
	for _, t := range terms {
		if err := Validate(t); err != nil {
			return err
		}
	}
	switch {
	case q.S.IsLiteral():
		return invalidTerm(q.S, "is a literal, so it cannot be a subject")
	case !q.P.IsIRI():
		return invalidTerm(q.P, "is not an IRI, so it cannot be a predicate")
	case q.G.IsLiteral():
		return invalidTerm(q.G, "is a literal, so it cannot name a graph")
	}
	return nil
}
