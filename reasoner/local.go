// Package reasoner is an RDF store that keeps its OWL 2 RL closure up to date,
// and answers SPARQL over it.
//
//	graph, err := reasoner.Open(dir, reasoner.Options{})
//	...
//	var batch ontology.Batch
//	err = syntax.ReadFile(ctx, &batch, "family.ttl", syntax.Options{})
//	...
//	_, err = graph.Load(ctx, reasoner.Load{Batch: &batch})
//	...
//	var answer sparql.Answer
//	_, err = graph.Query(ctx, reasoner.Query{Text: "SELECT ?p { ?p a :Parent }"}, &answer)
//
// Open is for one process at a time; package shared lets several use a
// directory. Reason computes a closure with no store at all.
package reasoner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner/internal/closure"
	"github.com/gyre-rdf/gyre/store"
)

// Options are a graph's limits. The zero value is the default.
type Options struct {
	// MaxTriples bounds the stored closure, in which equal terms count once. The default is 2 billion.
	MaxTriples int `toml:"max_triples"`
	// MaxMemoryMB bounds what one commit's inferences, or one query, may hold. The default is 4096.
	MaxMemoryMB int `toml:"max_memory_mb"`
}

const (
	defaultMaxTriples  = 2_000_000_000
	defaultMaxMemoryMB = 4096
	// bytesPerTriple is what an inferred triple costs until it is committed: a pair in each order.
	bytesPerTriple = 16
)

func (o Options) validate() error {
	if o.MaxTriples < 0 || o.MaxMemoryMB < 0 {
		return fault.New(fault.Input, "invalid_limit", "max_triples and max_memory_mb must be positive")
	}
	return nil
}

func (o Options) maxTriples() int { return cmp.Or(o.MaxTriples, defaultMaxTriples) }

func (o Options) maxMemory() int64 { return int64(cmp.Or(o.MaxMemoryMB, defaultMaxMemoryMB)) << 20 }

// Local is the Graph of the process that holds the store.
type Local struct {
	store   *store.Store
	options Options
	parsed  *queryCache
	// settings is of the latest commit.
	settings atomic.Pointer[settings]
	// writer belongs to whoever has the store's transaction.
	writer writerState
	counts atomic.Pointer[Stats]

	queries, queryTime, reasonTime atomic.Int64
}

var _ Graph = (*Local)(nil)

// settings is what a store keeps beside its triples. Values are replaced, never changed.
type settings struct {
	Prefixes ontology.Prefixes `json:"prefixes"`
	Rules    []Rule            `json:"rules,omitempty"`
	Stale    string            `json:"stale,omitempty"`
}

const settingsName = "settings"

func readSettings(s *store.Snapshot) (*settings, error) {
	read := &settings{Prefixes: ontology.StandardPrefixes()}
	if stored := s.Value(settingsName); stored != nil {
		if err := json.Unmarshal(stored, read); err != nil {
			return nil, fmt.Errorf("read the store's settings: %w", err)
		}
	}
	return read, s.Err()
}

// Open opens the graph in a directory, creating it if need be. It returns
// store.ErrLocked if the directory is open already.
func Open(dir string, options Options) (*Local, error) { return open(dir, options, store.Options{}) }

// OpenMemory returns an empty graph that lasts until it is closed.
func OpenMemory(options Options) (*Local, error) {
	return open("memory", options, store.Options{FS: vfs.NewMem()})
}

func open(dir string, options Options, storage store.Options) (*Local, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	s, err := store.Open(dir, storage)
	if err != nil {
		return nil, err
	}
	l := &Local{store: s, options: options, writer: writerState{retractFloor: defaultRetractFloor}}
	err = l.read(func(snapshot *store.Snapshot) error {
		read, err := readSettings(snapshot)
		l.settings.Store(read)
		return err
	})
	if err == nil {
		l.parsed, err = newQueryCache()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return l, nil
}

// Close waits for the calls in progress, and frees the directory.
func (l *Local) Close() error {
	err := l.store.Close()
	l.parsed.close()
	return err
}

// read calls use with the latest commit. A failed read outranks what use made of it.
func (l *Local) read(use func(*store.Snapshot) error) error {
	snapshot, err := l.store.Snapshot()
	if err != nil {
		return err
	}
	defer snapshot.Release()
	err = use(snapshot)
	return cmp.Or(snapshot.Err(), err)
}

// Err returns what has put the store out of use, or nil while it works. It reads no data.
func (l *Local) Err() error { return l.read(func(*store.Snapshot) error { return nil }) }

// Prefixes implements Graph. The caller must not change the result.
func (l *Local) Prefixes(context.Context) (ontology.Prefixes, error) {
	return l.settings.Load().Prefixes, nil
}

// Backup implements Graph.
func (l *Local) Backup(_ context.Context, dir string) error { return l.store.Backup(dir) }

// Stats implements Graph.
func (l *Local) Stats(context.Context) (stats Stats, err error) {
	err = l.read(func(s *store.Snapshot) error {
		if known := l.counts.Load(); known != nil && known.Commits == s.Commits() {
			stats = *known
			return nil
		}
		resources, literals := s.Limits()
		stats = Stats{
			Asserted: s.Triples(), Inferred: max(0, closure.NewView(s).Count()-s.Triples()),
			Graphs: s.GraphCount(), Terms: int(resources-ontology.FirstFreeID) + literals.Index(),
			Violations: closure.Violations(s), Commits: s.Commits(), Format: store.Format,
		}
		if s.Err() == nil {
			l.counts.Store(new(stats))
		}
		return nil
	})
	if err != nil {
		return Stats{}, err
	}
	m, err := l.store.Metrics()
	stats.Stale, stats.DiskBytes = l.settings.Load().Stale, m.DiskBytes
	stats.Activity = Activity{
		Queries: l.queries.Load(), QuerySeconds: time.Duration(l.queryTime.Load()).Seconds(),
		ReasonSeconds: time.Duration(l.reasonTime.Load()).Seconds(), CacheHits: m.CacheHits, CacheMisses: m.CacheMisses,
		Flushes: m.Flushes, Compactions: m.Compactions, MemtableBytes: m.MemtableBytes, ReadAmp: m.ReadAmp,
	}
	return stats, err
}
