package xsd

import (
	"cmp"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
)

// Supported reports whether OWL 2 RL has the datatype (OWL 2 Profiles, section 4.2).
func Supported(datatype ontology.Term) bool {
	return datatype == ontology.RDFSLiteral || datatype != ontology.RDFLangString && inOWL(KindOf(datatype))
}

func inOWL(k Kind) bool { return k != Unknown && k != Date && k != Time && !k.IsDuration() }

// Canonical returns the one term that stands for a literal's value in the OWL 2
// datatype map, or false if the literal is ill-typed. Any other term, and a
// literal of an unsupported datatype, is returned as it is. A literal that is
// already canonical costs no allocation, unless it is XML or base64.
func Canonical(literal ontology.Term) (ontology.Term, bool) {
	if !literal.IsLiteral() || literal[len(literal)-1] != '>' {
		return literal, true
	}
	lexical, datatype := literal.Value(), literal.Datatype()
	kind := KindOf(datatype)
	var space [64]byte
	var ok bool
	text := space[:0]
	switch kind {
	case Integer, Decimal:
		var n numeral
		n, ok = scanNumeral(lexical, datatype)
		text, kind = n.append(text), Decimal
		if n.fraction == "" {
			kind = Integer
		}
	case Float, Double, Boolean:
		v := Parse(lexical, datatype)
		if ok = v.Kind == kind; ok {
			text = v.appendLexical(text)
		}
	case DateTime:
		var v Value
		var fraction string
		v, fraction, ok = scanMoment(lexical, datatype)
		text = v.appendMoment(text, fraction)
	case String:
		return ontology.String(lexical), admitsString(datatype, lexical)
	case LangString:
		return plainLiteral(lexical, datatype)
	case hexBinary:
		ok = len(lexical)%2 == 0 && strings.Trim(lexical, "0123456789abcdefABCDEF") == ""
		return retype(literal, strings.ToUpper(lexical)), ok
	case base64Binary:
		packed := strings.ReplaceAll(lexical, " ", "")
		_, err := base64.StdEncoding.Strict().DecodeString(packed)
		return retype(literal, packed), err == nil && admitsString(ontology.XSDToken, lexical)
	case xmlLiteral:
		normal, ok := canonicalXML(lexical)
		return retype(literal, normal), ok
	default:
		return literal, true
	}
	if !ok || datatype == kind.Datatype() && string(text) == lexical {
		return literal, ok
	}
	return ontology.Typed(string(text), kind.Datatype()), true
}

// retype gives a literal another lexical form.
func retype(literal ontology.Term, lexical string) ontology.Term {
	if lexical == literal.Value() {
		return literal
	}
	return ontology.Typed(lexical, literal.Datatype())
}

// plainLiteral reads the lexical form "text@lang" of rdf:PlainLiteral.
func plainLiteral(lexical string, datatype ontology.Term) (ontology.Term, bool) {
	at := strings.LastIndexByte(lexical, '@')
	switch {
	case datatype == ontology.RDFLangString:
		return ontology.Typed(lexical, datatype), true
	case at == len(lexical)-1 && at >= 0:
		return ontology.String(lexical[:at]), true
	case at >= 0 && IsLanguageTag(lexical[at+1:]):
		return ontology.Tagged(lexical[:at], lexical[at+1:]), true
	}
	return ontology.Typed(lexical, datatype), false
}

// canonicalXML respells well-balanced XML with sorted attributes, end tags and uniform escapes.
func canonicalXML(content string) (string, bool) {
	var out strings.Builder
	var open []string
	qualified := func(n xml.Name) string { return strings.TrimPrefix(n.Space+":"+n.Local, ":") }
	for decoder := xml.NewDecoder(strings.NewReader(content)); ; {
		token, err := decoder.RawToken()
		if err != nil {
			return out.String(), errors.Is(err, io.EOF) && len(open) == 0
		}
		switch t := token.(type) {
		case xml.StartElement:
			open = append(open, qualified(t.Name))
			out.WriteString("<" + qualified(t.Name))
			slices.SortFunc(t.Attr, func(a, b xml.Attr) int { return cmp.Compare(qualified(a.Name), qualified(b.Name)) })
			for _, a := range t.Attr {
				out.WriteString(" " + qualified(a.Name) + `="`)
				_ = xml.EscapeText(&out, []byte(a.Value)) // a Builder never fails
				out.WriteByte('"')
			}
			out.WriteByte('>')
		case xml.EndElement:
			if len(open) == 0 || open[len(open)-1] != qualified(t.Name) {
				return "", false
			}
			open = open[:len(open)-1]
			out.WriteString("</" + qualified(t.Name) + ">")
		case xml.CharData:
			_ = xml.EscapeText(&out, t)
		case xml.Comment:
			out.WriteString("<!--" + string(t) + "-->")
		case xml.ProcInst:
			out.WriteString("<?" + t.Target + " " + string(t.Inst) + "?>")
		default:
			return "", false
		}
	}
}

// known returns the canonical term of a literal whose value OWL 2 RL knows.
func known(literal ontology.Term) (ontology.Term, bool) {
	datatype := literal.Datatype()
	if !inOWL(KindOf(datatype)) || datatype == ontology.RDFLangString && literal.Lang() == "" {
		return "", false
	}
	return Canonical(literal)
}

// InValueSpace reports whether a literal's value is known to belong to a
// datatype. Every literal that is not ill-typed belongs to rdfs:Literal.
func InValueSpace(literal, datatype ontology.Term) bool {
	if datatype == ontology.RDFSLiteral {
		_, ok := Canonical(literal)
		return ok && literal.IsLiteral()
	}
	value, ok := known(literal)
	if !ok {
		return false
	}
	kind, wanted := KindOf(value.Datatype()), KindOf(datatype)
	switch {
	case datatype == ontology.RDFPlainLiteral:
		return kind == String || kind == LangString
	case kind != wanted:
		return kind == Integer && wanted == Decimal
	case value.Datatype() == datatype:
		return true
	}
	// A canonical lexical form is valid in each derived datatype that holds its value.
	_, ok = Canonical(ontology.Typed(value.Value(), datatype))
	return ok
}

// Differ reports whether two literals are known to have different values.
func Differ(a, b ontology.Term) bool {
	x, xKnown := known(a)
	y, yKnown := known(b)
	return xKnown && yKnown && x != y
}
