package reasoner

import (
	"context"
	"sync"
	"time"

	"github.com/dgraph-io/ristretto/v2"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner/internal/closure"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/pairs"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// queryCache keeps parsed queries. It is used only while a snapshot is held, so never after close.
type queryCache struct {
	cache *ristretto.Cache[string, *parsedQuery]
	once  sync.Once
}

// parsedQuery has all that the parse depended on, since the cache compares only hashes.
type parsedQuery struct {
	text, base string
	settings   *settings
	query      *sparql.Query
}

func newQueryCache() (*queryCache, error) {
	cache, err := ristretto.NewCache(&ristretto.Config[string, *parsedQuery]{NumCounters: 1 << 13, MaxCost: 1 << 20, BufferItems: 64})
	return &queryCache{cache: cache}, err
}

func (c *queryCache) close() { c.once.Do(c.cache.Close) }

func (c *queryCache) parse(text, base string, settings *settings) (*sparql.Query, error) {
	if hit, ok := c.cache.Get(text); ok && hit.text == text && hit.base == base && hit.settings == settings {
		return hit.query, nil
	}
	query, err := sparql.ParseQuery(text, sparql.ParseOptions{Base: base, Prefixes: settings.Prefixes})
	if err == nil {
		c.cache.Set(text, &parsedQuery{text, base, settings, query}, int64(len(text)))
	}
	return query, err
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, timeout,
		fault.New(fault.Failure, "timeout", "the request was stopped after %v (%w)", timeout, context.DeadlineExceeded).
			WithFix("narrow it, or raise the timeout"))
}

func dataset(s *store.Snapshot, asserted bool) store.Dataset {
	if asserted {
		return s
	}
	return closure.NewView(s)
}

// Query implements Graph.
func (l *Local) Query(ctx context.Context, q Query, sink sparql.Sink) (info QueryInfo, err error) {
	start := time.Now()
	ctx, cancel := withTimeout(ctx, q.Timeout)
	defer cancel()
	err = l.read(func(s *store.Snapshot) error {
		settings := l.settings.Load()
		query, err := l.parsed.parse(q.Text, q.Base, settings)
		if err != nil {
			return err
		}
		if !q.Asserted {
			info.Stale = settings.Stale
		}
		info.Plan, err = query.Run(ctx, dataset(s, q.Asserted), sparql.RunOptions{
			Bindings: q.Bindings, DefaultGraphs: q.DefaultGraphs, NamedGraphs: q.NamedGraphs,
			MaxMemory: l.options.maxMemory(), Plan: q.Plan,
		}, sink)
		return err
	})
	l.queries.Add(1)
	l.queryTime.Add(int64(time.Since(start)))
	return info, err
}

// Export implements Graph.
func (l *Local) Export(ctx context.Context, scope Scope, emit func(ontology.Quad) error) error {
	return l.read(func(s *store.Snapshot) error { return export(ctx, s, scope, emit) })
}

func export(ctx context.Context, s *store.Snapshot, scope Scope, emit func(ontology.Quad) error) error {
	if scope != ScopeClosure && scope != ScopeAsserted && scope != ScopeInferred {
		return fault.New(fault.Input, "unknown_scope", "%q is not something to export", scope).WithFix("use closure, asserted or inferred")
	}
	data, graphs := dataset(s, scope == ScopeAsserted), []ontology.ID{0}
	if scope == ScopeAsserted {
		graphs = append(graphs, s.Graphs(0, 0, 0)...)
	}
	var err error
	for _, name := range graphs {
		graph := data.Graph(name)
		for _, predicate := range graph.Predicates(0, 0) {
			quad, subject := ontology.Quad{P: s.Term(predicate), G: s.Term(name)}, ontology.ID(0)
			var asserted *store.Support
			if scope == ScopeInferred {
				asserted = s.Support(predicate)
			}
			complete := graph.Relation(predicate).Scan(store.BySubject, 0, func(run []pairs.Pair) bool {
				for i, p := range run {
					if i%1024 == 0 && ctx.Err() != nil {
						err = context.Cause(ctx)
						return false
					}
					if asserted != nil && asserted.Has(p.Key(), p.Value()) {
						continue
					}
					if p.Key() != subject {
						subject, quad.S = p.Key(), s.Term(p.Key())
					}
					if quad.O = s.Term(p.Value()); quad.S == "" || quad.O == "" {
						err = s.Err()
					} else {
						err = emit(quad)
					}
					if err != nil {
						return false
					}
				}
				return true
			})
			if !complete {
				return err
			}
		}
	}
	return nil
}
