package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// edit is a change to one relation. No pair is in both sets.
type edit struct{ remove, add pairs.Set }

// Txn builds one atomic commit. It belongs to one goroutine, and ends with Close.
type Txn struct {
	store *Store    // nil for a scratch transaction
	base  *Snapshot // the commit that it started from, and its new terms
	view  *Snapshot // base and whatever is in batch

	edits   map[Rel]edit // not yet in the view
	values  map[string][]byte
	triples int64
	closure int64
	growth  map[ontology.ID]int // of the closure, by predicate
	// assertedEdited says that the view's asserted quads are out of date.
	assertedEdited bool

	batch *pebble.Batch // nil until View is called after an edit
	views []*Snapshot
}

// Begin waits until no other transaction is open, and starts one.
func (s *Store) Begin(ctx context.Context) (*Txn, error) {
	select {
	case s.writer <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	base, err := s.Snapshot()
	if err != nil {
		<-s.writer
		return nil, err
	}
	return newTxn(s, base), nil
}

// Scratch starts a transaction on an empty dataset in memory. It cannot be
// committed and needs no Close, and its views do not outlast the next edit.
func Scratch() *Txn {
	base := &Snapshot{meta: emptyMeta, memory: map[Rel]pairs.Set{}}
	base.forget()
	return newTxn(nil, base)
}

func newTxn(s *Store, base *Snapshot) *Txn {
	base.fresh = new(ontology.Dictionary)
	return &Txn{
		store: s, base: base, view: base, edits: map[Rel]edit{}, values: map[string][]byte{},
		triples: base.meta.Triples, closure: base.meta.Closure, growth: map[ontology.ID]int{},
	}
}

// Base returns the commit that the transaction started from. It knows the new terms too.
func (t *Txn) Base() *Snapshot { return t.base }

// LastView returns what View last returned, or Base: a view without the edits made since.
func (t *Txn) LastView() *Snapshot { return t.view }

// Change takes pairs out of a relation and then puts pairs in. For ClosureLen
// to be right, those of a closure relation must be present and absent.
func (t *Txn) Change(rel Rel, remove, add pairs.Set) {
	if remove.Len()+add.Len() == 0 {
		return
	}
	if rel.space == spaceClosure {
		t.closure += int64(add.Len() - remove.Len())
		t.growth[rel.predicate] += add.Len() - remove.Len()
	}
	e := t.edits[rel]
	t.edits[rel] = edit{remove: e.remove.Union(remove).Minus(add), add: e.add.Minus(remove).Union(add)}
}

// withRoom spares a map the steps of growing, if many more entries are to come at once.
func withRoom[V any](m map[Rel]V, more int) map[Rel]V {
	if more <= 2*len(m)+64 {
		return m
	}
	grown := make(map[Rel]V, len(m)+more)
	maps.Copy(grown, m)
	return grown
}

// SetValue stores bytes under a name when the transaction commits. Nil removes them.
func (t *Txn) SetValue(name string, value []byte) { t.values[name] = value }

// Triples counts the distinct asserted triples as the transaction stands.
func (t *Txn) Triples() int { return int(t.triples) }

// ClosureLen counts the pairs in the closure's relations as the transaction stands.
func (t *Txn) ClosureLen() int { return int(t.closure) }

// ClosureGrowth returns how many pairs the transaction adds, net, to the closure of some predicates.
func (t *Txn) ClosureGrowth(counted func(predicate ontology.ID) bool) (n int) {
	for predicate, growth := range t.growth {
		if counted(predicate) {
			n += growth
		}
	}
	return n
}

// View returns the relations as the transaction stands. Earlier views stay as
// they were, and readable until Close. A commit that needed no view after an
// edit can take the faster, bulk path.
func (t *Txn) View() *Snapshot {
	if len(t.edits) == 0 {
		return t.view
	}
	if t.store == nil {
		edits := t.takeEdits()
		t.view.memory = withRoom(t.view.memory, len(edits))
		for rel, e := range edits {
			t.view.memory[rel] = t.view.memory[rel].Minus(e.remove).Union(e.add)
		}
		return t.view
	}
	if t.batch == nil {
		t.batch = t.store.db.NewIndexedBatch()
	}
	writes := t.view.rewrite(t.takeEdits())
	err := cmp.Or(t.view.Err(), addToBatch(t.batch, entriesOf(writes)))
	next := t.store.newSnapshot(t.batch, t.base.meta)
	next.fresh = t.base.fresh
	if next.inherit(t.view, writes); err != nil {
		next.failLocked(err)
	}
	t.view, t.views = next, append(t.views, next)
	return next
}

func (t *Txn) takeEdits() map[Rel]edit {
	t.listPredicates()
	edits := t.edits
	t.edits, t.assertedEdited = map[Rel]edit{}, false
	return edits
}

// Changed reports whether there is anything to commit.
func (t *Txn) Changed() bool { return len(t.edits)+len(t.values) > 0 || t.batch != nil }

// Err returns the first failure of a read in any of the transaction's views.
func (t *Txn) Err() error {
	for _, view := range append([]*Snapshot{t.base}, t.views...) {
		if err := view.Err(); err != nil {
			return err
		}
	}
	return nil
}

// Commit makes the transaction durable: all of it, or after a crash perhaps none.
func (t *Txn) Commit() error {
	s, base := t.store, t.base
	t.Change(Rel{space: spaceTermHashes}, pairs.Set{}, pairs.NewSet(BySubject, hashTerms(base.fresh, base.fromFresh)))
	terms := base.termEntries()
	writes := t.view.rewrite(t.takeEdits())
	if err := t.Err(); err != nil {
		return err
	}
	next := meta{Commit: base.meta.Commit + 1, Stamp: s.stamps.Load(), Triples: t.triples, Closure: t.closure}
	next.Resources, next.Literals = base.Limits()
	marker, err := binary.Append(nil, binary.BigEndian, next)
	if err != nil {
		return err
	}
	entries := slices.Concat(terms, []entry{{[]byte{tagMeta}, marker}}, entriesOf(writes))
	for _, name := range slices.Sorted(maps.Keys(t.values)) {
		entries = append(entries, entry{valueKey(name), bytes.Clone(t.values[name])})
	}
	t.closeViews()
	size := 0
	for _, e := range entries {
		size += len(e.key) + len(e.value)
	}
	if err := t.write(entries, size); err != nil {
		return failure("write to the store", err)
	}
	// The next commit mostly touches the same blocks, and so need not look for them.
	latest := s.newSnapshot(s.db, next)
	if size < s.ingestBytes {
		latest.inherit(t.view, writes)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mu.commit = next.Commit
	if s.dropIdleLocked(); latest.err == nil {
		s.mu.idle = append(s.mu.idle, latest)
	}
	return nil
}

func (t *Txn) write(entries []entry, size int) error {
	s := t.store
	if t.batch == nil && size >= s.ingestBytes {
		return s.health.guard(func() error { return s.ingest(entries, size) })
	}
	batch := t.batch
	if t.batch = nil; batch == nil {
		batch = s.db.NewBatch()
	}
	return s.health.guard(func() error {
		err := addToBatch(batch, entries)
		if err == nil {
			err = batch.Commit(pebble.Sync)
		}
		_ = batch.Close() // it only recycles the buffer
		return err
	})
}

func addToBatch(batch *pebble.Batch, entries []entry) error {
	for _, e := range entries {
		var err error
		switch {
		case batch.Len()+len(e.value) > maxBatchBytes:
			err = errTooLarge
		case e.value == nil:
			err = batch.Delete(e.key, nil)
		default:
			err = batch.Set(e.key, e.value, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Txn) closeViews() {
	for _, view := range t.views {
		view.closeIterator()
	}
}

// Close ends the transaction, discarding it unless it was committed.
func (t *Txn) Close() {
	t.closeViews()
	if t.batch != nil {
		_ = t.batch.Close() // it only recycles the buffer
	}
	t.base.fresh = nil
	t.base.Release()
	<-t.store.writer
}
