package reasoner

import (
	"context"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner/internal/proof"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// Graph is a durable RDF dataset together with its OWL 2 RL closure. Every
// write is atomic, includes its consequences, and is synced before it returns.
// Every read sees one commit. All methods are safe for concurrent use, and all
// arguments and results are plain data, so that they can cross processes.
type Graph interface {
	// Load adds parsed documents. It takes over the batch.
	Load(context.Context, Load) (Commit, error)
	// Apply deletes and inserts quads if the change's preconditions hold.
	Apply(context.Context, Change) (Commit, error)
	// Update runs a SPARQL Update.
	Update(context.Context, Update) (Commit, error)

	// Query runs a SPARQL query.
	Query(context.Context, Query, sparql.Sink) (QueryInfo, error)
	// Export passes on the quads of a scope. Those of the closure have no graph.
	Export(ctx context.Context, scope Scope, emit func(ontology.Quad) error) error
	// Prefixes returns the standard prefixes and those of loaded documents.
	Prefixes(context.Context) (ontology.Prefixes, error)
	// Explain returns a shortest proof, or nil if the triple is not entailed.
	Explain(context.Context, ontology.Triple) (*Proof, error)
	// Check returns the violations, at most limit of them unless that is 0.
	Check(ctx context.Context, limit int) ([]Violation, error)

	// AddRule stores a user rule, in place of any of that name.
	AddRule(context.Context, Rule) (Commit, error)
	// RemoveRule drops a user rule and what only it derived.
	RemoveRule(ctx context.Context, name string) (Commit, error)
	// Rules lists the user rules by name.
	Rules(context.Context) ([]Rule, error)

	// Stats counts triples and bytes.
	Stats(context.Context) (Stats, error)
	// Verify checks the indexes and compares the closure with a fresh
	// computation. It returns a sentence for each fault.
	Verify(context.Context) ([]string, error)
	// Backup writes an independent copy of the store to a new directory.
	Backup(ctx context.Context, dir string) error

	Close() error
}

// ErrPrecondition is returned by Apply when a precondition does not hold. Nothing was changed.
var ErrPrecondition = fault.New(fault.Conflict, "precondition_failed", "the graph changed since it was read")

// Load is a bulk insertion.
type Load struct {
	CommitID string
	Batch    *ontology.Batch
	// Replace names graphs to empty first; the zero Term is the default graph.
	Replace []ontology.Term
}

// Change is a small commit: first the deletions, then the insertions.
type Change struct {
	// CommitID, if set, makes a retry safe: a write whose id is among the
	// recent commits' returns that commit's result and does nothing.
	CommitID string
	// Require and Forbid are preconditions on asserted quads: each of Require
	// must match one, and none of Forbid may. Here and in Delete, a zero
	// subject, predicate or object matches any term; a zero graph is the
	// default graph.
	Require, Forbid []ontology.Quad
	Delete, Insert  []ontology.Quad
	// DropGraphs names graphs to delete whole.
	DropGraphs []ontology.Term
	// System marks the scheduler's commits. Only they may write the system
	// graph, and they land even if reasoning passes a limit, leaving the
	// closure marked stale.
	System bool
}

// Update is a SPARQL Update request.
type Update struct {
	CommitID string
	Text     string
	Base     string
	// Asserted makes WHERE clauses read the dataset as loaded, not the closure.
	Asserted bool
	// DefaultGraphs and NamedGraphs are the protocol's using-graph-uri and using-named-graph-uri.
	DefaultGraphs, NamedGraphs []ontology.Term
	// AllowFiles lets LOAD read file: IRIs. Servers leave it off.
	AllowFiles bool
	Timeout    time.Duration
}

// Commit reports a write.
type Commit struct {
	Added      int `json:"added"`      // asserted quads that were not there before
	Removed    int `json:"removed"`    // asserted quads that are gone
	Violations int `json:"violations"` // in the whole graph afterwards
	// Notes tell what the user might not expect: an axiom outside OWL 2 RL, an
	// import that was not supplied, a deleted triple that is still inferred.
	Notes []string `json:"notes,omitempty"`
}

// Query is a SPARQL query request.
type Query struct {
	Text string
	Base string
	// Asserted makes the default graph the one that was loaded, not the closure.
	Asserted bool
	// Bindings gives variables their values, so that data never has to be spliced into Text.
	Bindings map[string]ontology.Term
	// DefaultGraphs and NamedGraphs, if either is set, replace FROM and FROM NAMED.
	DefaultGraphs, NamedGraphs []ontology.Term
	Timeout                    time.Duration // 0 is none
	Plan                       bool          // report the plan
}

// QueryInfo is what a query reports beside its rows.
type QueryInfo struct {
	Plan *sparql.Plan `json:"plan,omitempty"`
	// Stale, if not empty, says why inferences may be missing or out of date.
	Stale string `json:"stale,omitempty"`
}

// Scope selects triples to export.
type Scope string

// The scopes of an export.
const (
	ScopeClosure  Scope = "closure"
	ScopeAsserted Scope = "asserted"
	ScopeInferred Scope = "inferred"
)

// RuleAsserted is the Rule of a proof's leaves.
const RuleAsserted = proof.Asserted

// Proof derives its Triple by one Rule from Premises that have proofs of their
// own. Rule is RuleAsserted, a rule name of OWL 2 Profiles section 4.3, or a
// user rule's name.
type Proof = proof.Proof

// Violation is a match of a rule that concludes false.
type Violation struct {
	Rule     string   `json:"rule"`
	Message  string   `json:"message"`
	Premises []*Proof `json:"premises"`
}

// Rule is a user rule: a SPARQL CONSTRUCT with triple patterns and filters.
type Rule struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Stats describes a graph.
type Stats struct {
	Asserted   int    `json:"asserted"` // distinct triples over all graphs
	Inferred   int    `json:"inferred"`
	Graphs     int    `json:"graphs"` // named ones
	Terms      int    `json:"terms"`
	Violations int    `json:"violations"`
	Commits    int    `json:"commits"`
	DiskBytes  int64  `json:"disk_bytes"`
	Format     int    `json:"format"`
	Stale      string `json:"stale,omitempty"`
	// Activity counts from when the process that holds the store opened it.
	Activity Activity `json:"activity"`
}

// Activity holds the figures behind the engine's metrics.
type Activity struct {
	Queries       int64   `json:"queries"`
	QuerySeconds  float64 `json:"query_seconds"`
	ReasonSeconds float64 `json:"reason_seconds"`
	CacheHits     int64   `json:"cache_hits"`
	CacheMisses   int64   `json:"cache_misses"`
	Flushes       int64   `json:"flushes"`
	Compactions   int64   `json:"compactions"`
	MemtableBytes int64   `json:"memtable_bytes"`
	ReadAmp       int     `json:"read_amplification"`
}
