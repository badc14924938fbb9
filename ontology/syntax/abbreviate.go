package syntax

import (
	"maps"
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
)

// Abbreviator spells terms as Turtle and SPARQL allow: with prefixed names,
// bare numbers and bare booleans. It is not safe for concurrent use.
type Abbreviator struct {
	namespaces map[string]*abbreviation
	lengths    []int           // of the namespaces, longest first
	used       []*abbreviation // in order of first use
}

type abbreviation struct {
	prefix, namespace string
	used              bool
}

// NewAbbreviator returns an Abbreviator. Of several prefixes for one namespace
// it uses the first by name, though the empty one last.
func NewAbbreviator(prefixes ontology.Prefixes) *Abbreviator {
	a := &Abbreviator{namespaces: map[string]*abbreviation{}}
	for _, prefix := range slices.Sorted(maps.Keys(prefixes)) {
		namespace := prefixes[prefix]
		if known := a.namespaces[namespace]; (known == nil || known.prefix == "") && lexer.IsPrefix(prefix) && iriProblem(namespace) == "" {
			a.namespaces[namespace] = &abbreviation{prefix: prefix, namespace: namespace}
			a.lengths = append(a.lengths, len(namespace))
		}
	}
	slices.Sort(a.lengths)
	slices.Reverse(a.lengths)
	a.lengths = slices.Compact(a.lengths)
	return a
}

// Format returns the shortest spelling of a valid term.
func (a *Abbreviator) Format(t ontology.Term) string { return string(a.Append(nil, t)) }

// Append appends what Format returns.
func (a *Abbreviator) Append(dst []byte, t ontology.Term) []byte {
	text := t.Value()
	if t.IsIRI() {
		for _, n := range a.lengths {
			if n > len(text) {
				continue
			}
			if short := a.namespaces[text[:n]]; short != nil && lexer.IsLocalName(text[n:]) {
				if !short.used {
					short.used, a.used = true, append(a.used, short)
				}
				return append(append(append(dst, short.prefix...), ':'), text[n:]...)
			}
		}
	}
	switch datatype := t.Datatype(); {
	case datatype == "" || datatype == ontology.XSDString || t.Lang() != "":
		return appendValid(dst, t)
	case isBare(text, datatype):
		return append(dst, text...)
	default:
		return a.Append(append(appendEscaped(append(dst, '"'), text), `"^^`...), datatype)
	}
}

// isBare reports whether a lexical form, written without quotes, reads back with its datatype.
func isBare(text string, datatype ontology.Term) bool {
	switch datatype {
	case ontology.XSDBoolean:
		return text == "true" || text == "false"
	case ontology.XSDInteger:
		return lexer.BareKind(text) == lexer.Integer
	case ontology.XSDDecimal:
		return lexer.BareKind(text) == lexer.Decimal
	case ontology.XSDDouble:
		return lexer.BareKind(text) == lexer.Double
	}
	return false
}
