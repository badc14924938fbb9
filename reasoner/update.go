package reasoner

import (
	"context"
	"fmt"
	"net/url"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/reasoner/internal/closure"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// Update implements Graph.
func (l *Local) Update(ctx context.Context, request Update) (Commit, error) {
	ctx, cancel := withTimeout(ctx, request.Timeout)
	defer cancel()
	update, err := sparql.ParseUpdate(request.Text, sparql.ParseOptions{Base: request.Base, Prefixes: l.settings.Load().Prefixes})
	if err != nil {
		return Commit{}, err
	}
	return l.commit(ctx, request.CommitID, false, func(w *write) error {
		t := &target{write: w, request: request}
		err := update.Run(ctx, t, sparql.UpdateOptions{
			DefaultGraphs: request.DefaultGraphs, NamedGraphs: request.NamedGraphs, MaxMemory: l.options.maxMemory(),
		})
		if t.broken != nil {
			return t.broken
		}
		return err
	})
}

// target is a write as a SPARQL update sees it.
type target struct {
	*write
	request Update
	// broken is a failure in mid-change, which SILENT cannot excuse.
	broken error
}

func (t *target) Dataset() (store.Dataset, error) {
	return dataset(t.txn.View(), t.request.Asserted), t.broken
}

func (t *target) Asserted() (store.Dataset, error) { return t.txn.View(), t.broken }

func (t *target) apply(remove []store.Part, insert *ontology.Batch) error {
	if t.broken == nil {
		t.broken = t.change(remove, insert)
	}
	return t.broken
}

func (t *target) Change(remove, insert *ontology.Batch, _ bool) error {
	for _, batch := range []*ontology.Batch{remove, insert} {
		if err := t.guardBatch(batch); err != nil {
			return err
		}
	}
	parts, err := t.txn.Find(remove)
	if err != nil {
		return err
	}
	deleted := append([]store.Part(nil), parts...)
	if err := t.apply(parts, insert); err != nil {
		return err
	}
	t.noteSurvivors(deleted)
	return nil
}

// noteSurvivors tells the user of deleted triples that queries still find.
func (t *target) noteSurvivors(deleted []store.Part) {
	if len(deleted) == 0 || t.settings.Stale != "" {
		return
	}
	view := t.txn.View()
	graph := closure.NewView(view).Graph(0)
	var inferred, elsewhere []ontology.IDTriple
	for _, part := range deleted {
		relation, asserted := graph.Relation(part.Predicate), view.Support(part.Predicate)
		inDefault := view.Graph(0).Relation(part.Predicate)
		for _, p := range part.Pairs.In(store.BySubject) {
			switch triple := (ontology.IDTriple{S: p.Key(), P: part.Predicate, O: p.Value()}); {
			case !relation.Has(triple.S, triple.O):
			case !asserted.Has(triple.S, triple.O):
				inferred = append(inferred, triple)
			case part.Graph == 0 && !inDefault.Has(triple.S, triple.O):
				elsewhere = append(elsewhere, triple)
			}
		}
	}
	tell := func(triples []ontology.IDTriple, why, fix string) {
		if len(triples) == 0 {
			return
		}
		others := ""
		if len(triples) > 1 {
			others = fmt.Sprintf(", as do %d more", len(triples)-1)
		}
		t.note("%s is %s, so it stays in the closure%s; %s", formatTriple(view, t.settings.Prefixes, triples[0]), why, others, fix)
	}
	tell(inferred, "inferred", "gyre explain shows what to delete instead")
	tell(elsewhere, "in a named graph", "delete it there, with GRAPH")
}

func formatTriple(s *store.Snapshot, prefixes ontology.Prefixes, t ontology.IDTriple) string {
	names := syntax.NewAbbreviator(prefixes)
	return names.Format(s.Term(t.S)) + " " + names.Format(s.Term(t.P)) + " " + names.Format(s.Term(t.O))
}

func (t *target) Create(graph ontology.Term) error {
	if err := t.guard(graph); err != nil {
		return err
	}
	t.txn.CreateGraphs(t.txn.Intern(graph))
	return t.apply(nil, nil)
}

func (t *target) Clear(drop bool, graphs ...ontology.Term) error {
	parts, err := t.empty(t.txn.View(), drop, graphs)
	if err != nil {
		return err
	}
	return t.apply(parts, nil)
}

func (t *target) Load(iri string, into ontology.Term) error {
	location, err := url.Parse(iri)
	if err != nil || location.Scheme != "file" || location.Host != "" && location.Host != "localhost" {
		return fault.New(fault.Refused, "load_refused", "LOAD <%s> is refused: gyre fetches nothing", iri).
			WithFix("download the document and use gyre load")
	}
	if !t.request.AllowFiles {
		return fault.New(fault.Refused, "load_refused", "LOAD <%s> is refused: a server does not read files for its clients", iri).
			WithFix("use gyre load, or send the document to /store")
	}
	var batch ontology.Batch
	if err := syntax.ReadFile(t.ctx, &batch, location.Path, syntax.Options{Graph: into}); err != nil {
		return err
	}
	if err := t.guardBatch(&batch); err != nil {
		return err
	}
	t.declare(batch.Prefixes)
	return t.apply(nil, &batch)
}
