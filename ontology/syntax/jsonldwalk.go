package syntax

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax/iri"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
)

type jsonObject = map[string]any

const rdfJSON ontology.Term = "<" + ontology.RDF + "JSON>"

// jsonLDWalker turns expanded JSON-LD into quads. json-gold's own conversion
// is not used: it rounds large integers, drops valid IRIs that fail its test
// for URLs, and takes quadratic time over a property's values. As JSON-LD
// requires, a statement with an ill-formed term is left out; such a term is 0 here.
type jsonLDWalker struct {
	*block
	hasBase    bool
	in         ontology.ID
	labels     map[string]ontology.ID // those that N-Triples could not write
	unlabelled int
	err        *fault.Error
}

// nowhere stands for a graph whose name is ill-formed.
const nowhere = ontology.FirstInternalID

func (w *jsonLDWalker) emit(s, p, o ontology.ID) {
	if s != 0 && p != 0 && o != 0 && w.in != nowhere {
		w.enter(w.in)
		w.add(s, p, o)
	}
}

func asArray(value any) []any {
	if array, ok := value.([]any); ok || value == nil {
		return array
	}
	return []any{value}
}

func (w *jsonLDWalker) graph(nodes any, name ontology.ID) {
	outer := w.in
	w.in = name
	for _, node := range asArray(nodes) {
		w.object(node)
	}
	w.in = outer
}

func (w *jsonLDWalker) object(item any) ontology.ID {
	object, ok := item.(jsonObject)
	if !ok {
		return 0
	}
	if value, ok := object["@value"]; ok {
		datatype, _ := object["@type"].(string)
		lang, _ := object["@language"].(string)
		return w.value(value, lang, unshield(datatype))
	}
	if items, ok := object["@list"]; ok {
		return w.list(asArray(items))
	}
	return w.node(object)
}

func (w *jsonLDWalker) list(items []any) ontology.ID {
	head := w.terms.Intern(ontology.RDFNil)
	for _, item := range slices.Backward(items) {
		cell := w.fresh()
		w.emit(cell, w.terms.Intern(ontology.RDFFirst), w.object(item))
		w.emit(cell, w.terms.Intern(ontology.RDFRest), head)
		head = cell
	}
	return head
}

func (w *jsonLDWalker) node(node jsonObject) ontology.ID {
	var subject ontology.ID
	if id, ok := node["@id"]; ok {
		subject = w.resource(id)
	} else {
		subject = w.fresh()
	}
	for _, key := range slices.Sorted(maps.Keys(node)) {
		switch values := node[key]; {
		case key == "@type":
			for _, class := range asArray(values) {
				w.emit(subject, ontology.TypeID, w.resource(class))
			}
		case key == "@graph" && subject == 0:
			w.graph(values, nowhere)
		case key == "@graph":
			w.graph(values, subject)
		case key == "@included":
			w.graph(values, w.in)
		case key == "@reverse":
			reversed, _ := values.(jsonObject)
			for _, property := range slices.Sorted(maps.Keys(reversed)) {
				for _, item := range asArray(reversed[property]) {
					if other := w.object(item); !other.IsLiteral() {
						w.emit(other, w.named(property), subject)
					}
				}
			}
		case !strings.HasPrefix(key, "@"):
			predicate := w.named(key)
			for _, item := range asArray(values) {
				w.emit(subject, predicate, w.object(item))
			}
		}
	}
	return subject
}

func (w *jsonLDWalker) fresh() ontology.ID {
	w.unlabelled++
	return w.anonymous(w.unlabelled)
}

func (w *jsonLDWalker) resource(id any) ontology.ID {
	name, ok := id.(string)
	label, isBlank := strings.CutPrefix(name, "_:")
	switch {
	case !isBlank:
		if ok && !w.hasBase && !iri.IsAbsolute(name) {
			w.err = fault.New(fault.Input, codeRelativeIRI, "%.200q is a relative IRI, and there is no base", name).WithFix(giveBase)
		}
		return w.named(name)
	case lexer.IsLabel(label):
		return w.blank(label)
	case w.labels == nil:
		w.labels = map[string]ontology.ID{}
	}
	if w.labels[label] == 0 {
		w.labels[label] = w.fresh()
	}
	return w.labels[label]
}

func (w *jsonLDWalker) named(name string) ontology.ID {
	return w.terms.InternIf(ontology.IRI(unshield(name)), isValid)
}

func (w *jsonLDWalker) value(value any, lang, datatypeIRI string) ontology.ID {
	if datatypeIRI == "@json" {
		return w.literal(unshield(canonicalJSON(value)), "", rdfJSON)
	}
	if lang != "" && !lexer.IsLangTag(lang) || datatypeIRI != "" && iriProblem(datatypeIRI) != "" {
		return 0
	}
	text, datatype := nativeLiteral(value, ontology.IRI(datatypeIRI) == ontology.XSDDouble)
	if datatypeIRI != "" {
		datatype = ontology.IRI(datatypeIRI)
	}
	return w.literal(text, lang, datatype)
}

// nativeLiteral returns the lexical form and the datatype of a JSON scalar.
func nativeLiteral(value any, asDouble bool) (string, ontology.Term) {
	const leastDouble = 1e21 // JSON-LD reads every number from here on as a double
	var number float64
	switch v := value.(type) {
	case string:
		return unshield(v), ontology.XSDString
	case bool:
		return strconv.FormatBool(v), ontology.XSDBoolean
	case float64:
		number = v
	case json.Number:
		if !asDouble && len(strings.TrimPrefix(string(v), "-")) <= 21 {
			return string(v), ontology.XSDInteger
		}
		number, _ = v.Float64()
	}
	switch {
	case math.IsInf(number, 0):
		return strings.TrimPrefix(strings.ToUpper(strconv.FormatFloat(number, 'E', -1, 64)), "+"), ontology.XSDDouble
	case number == 0 && !asDouble:
		return "0", ontology.XSDInteger
	case number == math.Trunc(number) && math.Abs(number) < leastDouble && !asDouble:
		return strconv.FormatFloat(number, 'f', -1, 64), ontology.XSDInteger
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(number, 'E', -1, 64), "E")
	if !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	power, _ := strconv.Atoi(exponent)
	return mantissa + "E" + strconv.Itoa(power), ontology.XSDDouble
}

// canonicalJSON writes a value with sorted keys and no spaces.
func canonicalJSON(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil { // only an infinite number fails
		return "null"
	}
	return strings.TrimSuffix(out.String(), "\n")
}
