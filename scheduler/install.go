package scheduler

import (
	"context"
	"io/fs"
	"slices"
	"sync"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// vocabulary is the node that stands for the installed ontology.
const vocabulary ontology.Term = "<urn:gyre:vocab>"

type ownOntology struct {
	names, texts []string
	digest       ontology.Term
}

var readOntology = sync.OnceValues(func() (own ownOntology, err error) {
	if own.names, err = fs.Glob(ontology.Own, "*.ttl"); err != nil {
		return own, err
	}
	for _, name := range own.names {
		text, err := ontology.Own.ReadFile(name)
		if err != nil {
			return own, err
		}
		own.texts = append(own.texts, string(text))
	}
	own.digest = ontology.String(record.Hash(own.texts...))
	return own, nil
})

// Install writes gyre's ontology to the system graph, in place of any other version of it.
// Creating or driving a loop does so, and until then the store holds none of gyre's triples.
func (s *Scheduler) Install(ctx context.Context) error {
	own, err := readOntology()
	if err != nil {
		return err
	}
	return untilSettled(ctx, func() error {
		installed, err := record.Select[ontology.Term](ctx, s.graph, record.System(
			`SELECT ?digest { ?vocabulary gyre:digest ?digest }`, record.Bindings{"vocabulary": vocabulary}))
		if err != nil || slices.Contains(installed, own.digest) {
			return err
		}
		change, err := s.replaceOntology(ctx, own)
		if err != nil {
			return err
		}
		mark := ontology.Triple{S: vocabulary, P: record.Vocab("digest")}
		if len(installed) == 0 {
			change.Forbid = append(change.Forbid, mark)
		} else {
			mark.O = installed[0]
			change.Require = append(change.Require, mark)
		}
		return record.Commit(ctx, s.graph, change)
	})
}

// replaceOntology marks each subject as defined by the vocabulary, which is how the next version finds what to remove.
func (s *Scheduler) replaceOntology(ctx context.Context, own ownOntology) (change record.Change, err error) {
	old, err := record.Select[ontology.Term](ctx, s.graph, record.System(
		`SELECT ?term { ?term rdfs:isDefinedBy ?vocabulary }`, record.Bindings{"vocabulary": vocabulary}))
	if err != nil {
		return change, err
	}
	for _, term := range append(old, vocabulary) {
		change.Delete = append(change.Delete, ontology.Triple{S: term})
	}
	var batch ontology.Batch
	for i, name := range own.names {
		if err := syntax.ReadString(ctx, &batch, own.texts[i], syntax.Options{Name: name}); err != nil {
			return change, err
		}
	}
	marked := map[ontology.Term]bool{vocabulary: true}
	for quad := range batch.Quads() {
		change.Insert = append(change.Insert, quad.Triple())
		if !marked[quad.S] {
			marked[quad.S] = true
			change.Link(quad.S, "rdfs:isDefinedBy", vocabulary)
		}
	}
	change.Link(vocabulary, "digest", own.digest)
	return change, nil
}
