package corpus

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

const skos = "http://www.w3.org/2004/02/skos/core#"

// described is a resource of an RDF file that has words to search.
type described struct{ label, description string }

// readRDF keeps a file's data and leaves out its axioms. Labelled resources
// become passages, and a SKOS hierarchy orders the concepts of those names.
func readRDF(ctx context.Context, s *source, text string) error {
	var batch ontology.Batch
	if err := syntax.ReadString(ctx, &batch, text, syntax.Options{Name: s.location, Base: s.id.Value()}); err != nil {
		return err
	}
	var subjects []ontology.Term
	var broader [][2]ontology.Term
	about, refused := map[ontology.Term]described{}, 0
	for q := range batch.Quads() {
		if isData(q) {
			s.add(q.S, q.P, q.O)
		} else {
			refused++
		}
		d, seen := about[q.S]
		switch q.P.Value() {
		case skos + "broader":
			broader = append(broader, [2]ontology.Term{q.S, q.O})
		case skos + "narrower":
			broader = append(broader, [2]ontology.Term{q.O, q.S})
		case skos + "prefLabel", ontology.RDFS + "label", "http://purl.org/dc/terms/title":
			if d.label == "" || strings.HasPrefix(q.O.Lang(), "en") {
				d.label = words.Line(q.O.Value(), maxTitle)
			}
		case skos + "definition", ontology.RDFS + "comment", "http://purl.org/dc/terms/description":
			d.description = words.Line(d.description+" "+q.O.Value(), 2*passageSize)
		}
		if d != (described{}) {
			if about[q.S] = d; !seen {
				subjects = append(subjects, q.S)
			}
		}
	}
	for _, subject := range subjects {
		d, iri := about[subject], subject.Value()
		s.addPassage(0, cmp.Or(d.label, iri[strings.LastIndexAny(iri, "#/")+1:]), cmp.Or(d.description, d.label))
	}
	for _, pair := range broader {
		if narrow, broad := s.analyzer.Name(about[pair[0]].label), s.analyzer.Name(about[pair[1]].label); narrow.Key != "" && broad.Key != "" {
			s.link(s.addConcept(narrow), "broader", s.addConcept(broad))
		}
	}
	if refused > 0 {
		s.notes = append(s.notes, fmt.Sprintf("%d axioms and statements in gyre's own terms were left out (gyre load adds a file that you trust)", refused))
	}
	return nil
}

// isData reports whether a statement can neither change what is inferred from others nor pass for one of gyre's.
func isData(q ontology.Quad) bool {
	within := func(t ontology.Term, namespaces ...string) bool {
		return t.IsIRI() && slices.ContainsFunc(namespaces, func(namespace string) bool { return strings.HasPrefix(t.Value(), namespace) })
	}
	own := func(t ontology.Term) bool { return within(t, "urn:gyre:", ontology.Loop) }
	schema := func(t ontology.Term) bool { return within(t, ontology.OWL, ontology.RDFS) }
	switch {
	case own(q.S) || own(q.P) || own(q.O) || schema(q.S):
		return false
	case q.P == ontology.RDFSLabel && within(q.S, "file:") && !strings.Contains(q.S.Value(), "#"): // a source has the one name
		return false
	case q.P == ontology.RDFType:
		return !schema(q.O)
	case q.P == ontology.RDFFirst || q.P == ontology.RDFRest:
		return q.S.IsBlank() // a named list may be part of someone's axiom
	}
	return !schema(q.P) || q.P == ontology.RDFSLabel || q.P == ontology.RDFSComment || q.P == ontology.RDFSSeeAlso
}
