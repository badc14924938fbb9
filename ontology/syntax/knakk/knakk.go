// Package knakk converts between gyre's terms and those of github.com/knakk/rdf.
// Lexical forms and blank node labels are kept; language tags get their standard case.
package knakk

import (
	"errors"

	"github.com/knakk/rdf"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
)

// defaultGraph is the blank node that rdf.QuadDecoder gives a quad without a graph.
const defaultGraph ontology.Term = "_:defaultGraph"

// convert returns the zero Term for nil and for a zero rdf.Blank.
func convert(t rdf.Term) ontology.Term {
	switch t := t.(type) {
	case rdf.IRI:
		return ontology.IRI(t.String())
	case rdf.Blank:
		return ontology.Term(t.Serialize(rdf.NTriples))
	case rdf.Literal:
		if t.Lang() != "" {
			return ontology.Tagged(t.String(), t.Lang())
		}
		return ontology.Typed(t.String(), ontology.IRI(t.DataType.String()))
	}
	return ""
}

// FromTerm returns gyre's form of a term, or an error if it is not valid RDF.
func FromTerm(t rdf.Term) (ontology.Term, error) {
	term := convert(t)
	return term, syntax.Validate(term)
}

// FromTriple is FromTerm for a triple.
func FromTriple(t rdf.Triple) (ontology.Triple, error) {
	q, err := FromQuad(rdf.Quad{Triple: t})
	return q.Triple(), err
}

// FromQuad is FromTerm for a quad. A nil context, or the one that
// rdf.QuadDecoder uses in place of none, is the default graph.
func FromQuad(q rdf.Quad) (ontology.Quad, error) {
	quad := ontology.Quad{S: convert(q.Subj), P: convert(q.Pred), O: convert(q.Obj), G: convert(q.Ctx)}
	if quad.G == defaultGraph {
		quad.G = ""
	}
	return quad, syntax.ValidateQuad(quad)
}

// Batch interns triples for a load into a graph; the zero Term is the default graph.
func Batch(graph ontology.Term, triples ...rdf.Triple) (*ontology.Batch, error) {
	batch := new(ontology.Batch)
	for _, t := range triples {
		quad := ontology.Quad{S: convert(t.Subj), P: convert(t.Pred), O: convert(t.Obj), G: graph}
		if err := syntax.ValidateQuad(quad); err != nil {
			return nil, err
		}
		batch.Add(quad)
	}
	return batch, nil
}

// ToTerm returns the library's form of a term. The library has none for a
// language tag with more than one hyphen, such as zh-Hant-TW.
func ToTerm(t ontology.Term) (rdf.Term, error) {
	if err := syntax.Validate(t); err != nil {
		return nil, err
	}
	var term rdf.Term
	var err error
	switch {
	case t.IsIRI():
		term, err = rdf.NewIRI(t.Value())
	case t.IsBlank():
		term, err = rdf.NewBlank(t.Value())
	case t.Lang() != "":
		term, err = rdf.NewLangLiteral(t.Value(), t.Lang())
	default:
		var datatype rdf.IRI
		datatype, err = rdf.NewIRI(t.Datatype().Value())
		term = rdf.NewTypedLiteral(t.Value(), datatype)
	}
	if err != nil {
		return nil, fault.New(fault.Input, "unconvertible_term", "knakk/rdf cannot hold %.200q: %w", string(t), err)
	}
	return term, nil
}

// ToTriple is ToTerm for a triple.
func ToTriple(t ontology.Triple) (rdf.Triple, error) {
	q, err := ToQuad(t.In(""))
	return q.Triple, err
}

// ToQuad is ToTerm for a quad. The default graph is a nil context.
func ToQuad(q ontology.Quad) (rdf.Quad, error) {
	if err := syntax.ValidateQuad(q); err != nil {
		return rdf.Quad{}, err
	}
	var quad rdf.Quad
	err := errors.Join(assign(&quad.Subj, q.S), assign(&quad.Pred, q.P), assign(&quad.Obj, q.O), assign(&quad.Ctx, q.G))
	return quad, err
}

func assign[Role rdf.Term](role *Role, t ontology.Term) error {
	if t == "" {
		return nil
	}
	term, err := ToTerm(t)
	*role, _ = term.(Role)
	return err
}
