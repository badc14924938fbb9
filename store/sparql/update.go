package sparql

import (
	"cmp"
	"context"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
	"github.com/gyre-rdf/gyre/store/sparql/internal/engine"
	"github.com/gyre-rdf/gyre/store/sparql/internal/parser"
)

// Target is what an update changes. Each call sees the changes before it, and a
// call that fails changes nothing. A zero graph is the default graph. A dataset
// is not used after the next change.
type Target interface {
	// Dataset returns what WHERE clauses read.
	Dataset() (store.Dataset, error)
	// Asserted returns the dataset as it was loaded.
	Asserted() (store.Dataset, error)
	// Change removes and then inserts quads, creating graphs as needed. It takes
	// over the batches, neither of which is nil. The DATA forms are explicit.
	Change(remove, insert *ontology.Batch, explicit bool) error
	// Create adds an empty graph, which does not exist yet.
	Create(graph ontology.Term) error
	// Clear empties graphs that exist, and with drop removes them as well.
	Clear(drop bool, graphs ...ontology.Term) error
	// Load adds a document to a graph.
	Load(iri string, into ontology.Term) error
}

// Update is a parsed update. It never changes, so any number of goroutines may run it.
type Update struct{ operations []*algebra.Operation }

// UpdateOptions are the circumstances of one run of an update.
type UpdateOptions struct {
	// DefaultGraphs and NamedGraphs act as USING and USING NAMED in every
	// operation. The update must then have neither those nor WITH.
	DefaultGraphs, NamedGraphs []ontology.Term
	MaxMemory                  int64 // bytes for each operation; 0 is DefaultMaxMemory
}

// ParseUpdate reads an update.
func ParseUpdate(text string, options ParseOptions) (*Update, error) {
	operations, err := parser.Update(text, options.Base, options.Prefixes)
	if err != nil {
		return nil, err
	}
	return &Update{operations}, nil
}

// Run applies the operations in order. After an error, the caller must discard what the target was told.
func (u *Update) Run(ctx context.Context, target Target, options UpdateOptions) error {
	e := updater{ctx, target, engine.Options{
		From:      algebra.Dataset{Default: options.DefaultGraphs, Named: options.NamedGraphs},
		MaxMemory: cmp.Or(options.MaxMemory, DefaultMaxMemory),
	}}
	for _, op := range u.operations {
		if op.Unsupported != nil {
			return op.Unsupported
		}
		if !e.options.From.IsZero() && (op.With != "" || !op.Using.IsZero()) {
			return fault.New(fault.Input, "dataset_given_twice", "the request selects graphs, and so does USING or WITH in the update").
				WithFix("keep one of the two")
		}
	}
	for _, op := range u.operations {
		if err := engine.Stopped(ctx); err != nil {
			return err
		}
		if err := e.apply(op); err != nil && (!op.Silent || ctx.Err() != nil || !silenceable(op, err)) {
			return err
		}
	}
	return nil
}

var (
	errNoGraph     = fault.New(fault.NotFound, "no_such_graph", "there is no such graph")
	errGraphExists = fault.New(fault.Conflict, "graph_exists", "the graph exists")
)

// silenceable lets SILENT hide a document or graph that is not as expected, but not a limit or a refused write.
func silenceable(op *algebra.Operation, err error) bool {
	f := fault.From(err)
	return op.Verb == algebra.Load || f.Is(errNoGraph) || f.Is(errGraphExists)
}

type updater struct {
	ctx     context.Context
	target  Target
	options engine.Options
}

func (e updater) apply(op *algebra.Operation) error {
	switch op.Verb {
	case algebra.Modify:
		return e.modify(op)
	case algebra.Load:
		return e.target.Load(op.Source.Value(), op.Target)
	}
	data, err := e.target.Asserted()
	if err != nil {
		return err
	}
	exists := func(graph ontology.Term) bool {
		id := data.Lookup(graph)
		return graph == "" || id != 0 && data.HasGraph(id)
	}
	needed := op.Source
	if op.Verb == algebra.Clear || op.Verb == algebra.Drop {
		needed = op.Target
	}
	found, targetExists := exists(needed), exists(op.Target)
	switch {
	case data.Err() != nil:
		return data.Err()
	case !found:
		return fault.New(errNoGraph.Class, errNoGraph.Code, "there is no graph %s", syntax.Format(needed)).
			WithFix("check its name, or write %s SILENT", op.Verb)
	case op.Verb == algebra.Create && targetExists:
		return fault.New(errGraphExists.Class, errGraphExists.Code, "the graph %s exists", syntax.Format(op.Target)).
			WithFix("write CREATE SILENT")
	case op.Verb == algebra.Create:
		return e.target.Create(op.Target)
	case op.Verb == algebra.Clear || op.Verb == algebra.Drop:
		return e.clear(data, op)
	case op.Source == op.Target:
		return nil
	}
	return e.transfer(data, op, targetExists)
}

func (e updater) modify(op *algebra.Operation) (err error) {
	var data store.Dataset
	if op.Where != nil {
		if data, err = e.target.Dataset(); err != nil {
			return err
		}
	}
	if e.options.With = op.With; e.options.From.IsZero() {
		e.options.From = op.Using
	}
	remove, insert, err := engine.Modify(e.ctx, data, op, e.options)
	if err != nil {
		return err
	}
	return e.target.Change(remove, insert, op.Where == nil)
}

func (e updater) clear(data store.Dataset, op *algebra.Operation) error {
	var graphs []ontology.Term
	if op.All || !op.AllNamed {
		graphs = append(graphs, op.Target)
	}
	if op.AllNamed {
		for _, id := range data.Graphs(0, 0, 0) {
			if name := data.Term(id); name != ontology.SystemGraph {
				graphs = append(graphs, name)
			}
		}
	}
	if err := data.Err(); err != nil {
		return err
	}
	return e.target.Clear(op.Verb == algebra.Drop, graphs...)
}

// transfer does ADD, COPY and MOVE.
func (e updater) transfer(data store.Dataset, op *algebra.Operation, targetExists bool) error {
	s, p, o := algebra.Node{Var: 1}, algebra.Node{Var: 2}, algebra.Node{Var: 3}
	source := algebra.NewTriple(algebra.Quad{S: s, P: p, O: o, G: algebra.Node{Term: op.Source}})
	none, triples, err := engine.Modify(e.ctx, data, &algebra.Operation{
		Symbols: algebra.Symbols{Names: make([]string, 4)},
		Insert:  []algebra.Quad{{S: s, P: p, O: o, G: algebra.Node{Term: op.Target}}},
		Where:   algebra.NewSelect(algebra.NewGroup([]algebra.Pattern{source}, nil), algebra.Modifiers{Limit: algebra.NoLimit}),
	}, engine.Options{MaxMemory: e.options.MaxMemory})
	switch {
	case err != nil:
	case !targetExists:
		err = e.target.Create(op.Target)
	case op.Verb != algebra.Add:
		err = e.target.Clear(false, op.Target)
	}
	if err != nil {
		return err
	}
	if err := e.target.Change(none, triples, false); err != nil || op.Verb != algebra.Move {
		return err
	}
	return e.target.Clear(true, op.Source)
}
