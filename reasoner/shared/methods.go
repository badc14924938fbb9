package shared

import (
	"context"
	"path/filepath"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// op names a method of reasoner.Graph.
type op uint8

const (
	opJoin op = iota // does nothing but find or become the holder
	opQuery
	opExport
	opPrefixes
	opExplain
	opCheck
	opRules
	opStats
	opVerify
	opBackup
	opLoad // the writes, from here on
	opApply
	opUpdate
	opAddRule
	opRemoveRule
)

func (o op) writes() bool { return o >= opLoad }

// request holds a call's arguments; Op says which fields count.
type request struct {
	Op      op
	Query   reasoner.Query
	Change  reasoner.Change
	Update  reasoner.Update
	LoadID  string
	Replace []ontology.Term
	Scope   reasoner.Scope
	Triple  ontology.Triple
	Rule    reasoner.Rule
	Limit   int
	Dir     string

	batch *ontology.Batch // of a load; crosses the socket in parts, after the request
}

// result holds what a call returns beside its rows and its error.
type result struct {
	Commit     reasoner.Commit
	Info       reasoner.QueryInfo
	Prefixes   ontology.Prefixes
	Proof      *reasoner.Proof
	Violations []reasoner.Violation
	Rules      []reasoner.Rule
	Stats      reasoner.Stats
	Faults     []string
}

// commitID points at the id of a write that has one.
func (r *request) commitID() *string {
	switch r.Op {
	case opLoad:
		return &r.LoadID
	case opApply:
		return &r.Change.CommitID
	case opUpdate:
		return &r.Update.CommitID
	}
	return nil
}

// run makes the call. An export reaches the sink as rows of four terms.
func (r *request) run(ctx context.Context, g reasoner.Graph, sink sparql.Sink) (res result, err error) {
	switch r.Op {
	case opJoin:
	case opQuery:
		res.Info, err = g.Query(ctx, r.Query, sink)
	case opExport:
		row := make([]ontology.Term, 4)
		err = g.Export(ctx, r.Scope, func(q ontology.Quad) error {
			row[0], row[1], row[2], row[3] = q.S, q.P, q.O, q.G
			return sink.Row(row)
		})
	case opPrefixes:
		res.Prefixes, err = g.Prefixes(ctx)
	case opExplain:
		res.Proof, err = g.Explain(ctx, r.Triple)
	case opCheck:
		res.Violations, err = g.Check(ctx, r.Limit)
	case opRules:
		res.Rules, err = g.Rules(ctx)
	case opStats:
		res.Stats, err = g.Stats(ctx)
	case opVerify:
		res.Faults, err = g.Verify(ctx)
	case opBackup:
		err = g.Backup(ctx, r.Dir)
	case opLoad:
		res.Commit, err = g.Load(ctx, reasoner.Load{CommitID: r.LoadID, Batch: r.batch, Replace: r.Replace})
	case opApply:
		res.Commit, err = g.Apply(ctx, r.Change)
	case opUpdate:
		res.Commit, err = g.Update(ctx, r.Update)
	case opAddRule:
		res.Commit, err = g.AddRule(ctx, r.Rule)
	case opRemoveRule:
		res.Commit, err = g.RemoveRule(ctx, r.Rule.Name)
	default:
		err = fault.New(fault.Failure, "unknown_operation", "the store's holder does not know operation %d", r.Op)
	}
	return res, err
}

// quadSink turns the rows of an export back into quads.
type quadSink func(ontology.Quad) error

func (quadSink) Head(sparql.Head) error { return nil }

func (emit quadSink) Row(row []ontology.Term) error {
	return emit(ontology.Quad{S: row[0], P: row[1], O: row[2], G: row[3]})
}

func (g *Graph) write(ctx context.Context, req request) (reasoner.Commit, error) {
	res, err := g.call(ctx, &req, nil)
	return res.Commit, err
}

// Load implements reasoner.Graph.
func (g *Graph) Load(ctx context.Context, load reasoner.Load) (reasoner.Commit, error) {
	if load.Batch == nil {
		load.Batch = new(ontology.Batch)
	}
	return g.write(ctx, request{Op: opLoad, LoadID: load.CommitID, Replace: load.Replace, batch: load.Batch})
}

// Apply implements reasoner.Graph.
func (g *Graph) Apply(ctx context.Context, change reasoner.Change) (reasoner.Commit, error) {
	return g.write(ctx, request{Op: opApply, Change: change})
}

// Update implements reasoner.Graph.
func (g *Graph) Update(ctx context.Context, update reasoner.Update) (reasoner.Commit, error) {
	return g.write(ctx, request{Op: opUpdate, Update: update})
}

// AddRule implements reasoner.Graph.
func (g *Graph) AddRule(ctx context.Context, rule reasoner.Rule) (reasoner.Commit, error) {
	return g.write(ctx, request{Op: opAddRule, Rule: rule})
}

// RemoveRule implements reasoner.Graph.
func (g *Graph) RemoveRule(ctx context.Context, name string) (reasoner.Commit, error) {
	return g.write(ctx, request{Op: opRemoveRule, Rule: reasoner.Rule{Name: name}})
}

// Query implements reasoner.Graph.
func (g *Graph) Query(ctx context.Context, query reasoner.Query, sink sparql.Sink) (reasoner.QueryInfo, error) {
	res, err := g.call(ctx, &request{Op: opQuery, Query: query}, sink)
	return res.Info, err
}

// Export implements reasoner.Graph.
func (g *Graph) Export(ctx context.Context, scope reasoner.Scope, emit func(ontology.Quad) error) error {
	_, err := g.call(ctx, &request{Op: opExport, Scope: scope}, quadSink(emit))
	return err
}

// Prefixes implements reasoner.Graph.
func (g *Graph) Prefixes(ctx context.Context) (ontology.Prefixes, error) {
	res, err := g.call(ctx, &request{Op: opPrefixes}, nil)
	return res.Prefixes, err
}

// Explain implements reasoner.Graph.
func (g *Graph) Explain(ctx context.Context, triple ontology.Triple) (*reasoner.Proof, error) {
	res, err := g.call(ctx, &request{Op: opExplain, Triple: triple}, nil)
	return res.Proof, err
}

// Check implements reasoner.Graph.
func (g *Graph) Check(ctx context.Context, limit int) ([]reasoner.Violation, error) {
	res, err := g.call(ctx, &request{Op: opCheck, Limit: limit}, nil)
	return res.Violations, err
}

// Rules implements reasoner.Graph.
func (g *Graph) Rules(ctx context.Context) ([]reasoner.Rule, error) {
	res, err := g.call(ctx, &request{Op: opRules}, nil)
	return res.Rules, err
}

// Stats implements reasoner.Graph.
func (g *Graph) Stats(ctx context.Context) (reasoner.Stats, error) {
	res, err := g.call(ctx, &request{Op: opStats}, nil)
	return res.Stats, err
}

// Verify implements reasoner.Graph.
func (g *Graph) Verify(ctx context.Context) ([]string, error) {
	res, err := g.call(ctx, &request{Op: opVerify}, nil)
	return res.Faults, err
}

// Backup implements reasoner.Graph. A relative dir is taken from this
// process's working directory, whichever process writes the copy.
func (g *Graph) Backup(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	_, err = g.call(ctx, &request{Op: opBackup, Dir: dir}, nil)
	return err
}
