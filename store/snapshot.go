package store

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
)

// memoBytes bounds what one snapshot holds on to; past it, it starts afresh.
const memoBytes = 192 << 20

// Snapshot reads one state of the store. It is safe for concurrent use. Reads
// return no errors: after a failure they find nothing, and Err says why.
type Snapshot struct {
	store  *Store // nil in a scratch transaction
	meta   meta
	fresh  *ontology.Dictionary // a transaction's new terms, numbered on from meta's
	memory map[Rel]pairs.Set    // a scratch transaction's relations

	mu sync.Mutex
	// it pins the state, as a Pebble snapshot would. It is nil if nothing is stored.
	it  *pebble.Iterator
	key [blockKeyLen]byte
	err error

	// What was read before; dropped as a whole, by epoch, when held passes memoBytes.
	held, epoch int
	tables      map[tableID]*tableMemo
	termBlocks  map[ontology.ID]*decodedBlock
	ids         map[ontology.Term]ontology.ID
}

// Snapshot returns the latest commit. Call Release when done with it.
func (s *Store) Snapshot() (*Snapshot, error) {
	if err := s.enter(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	if last := len(s.mu.idle) - 1; last >= 0 {
		snapshot := s.mu.idle[last]
		s.mu.idle = s.mu.idle[:last]
		s.mu.Unlock()
		return snapshot, nil
	}
	s.mu.Unlock()

	snapshot := s.newSnapshot(s.db, emptyMeta)
	if value, found := snapshot.getLocked([]byte{tagMeta}); !found {
		snapshot.closeIterator()
	} else if _, err := binary.Decode(value, binary.BigEndian, &snapshot.meta); err != nil {
		snapshot.failLocked(corrupt("its commit marker is unreadable"))
	}
	if err := snapshot.Err(); err != nil {
		snapshot.Release()
		return nil, err
	}
	return snapshot, nil
}

func (s *Store) newSnapshot(reader pebble.Reader, m meta) *Snapshot {
	snapshot := &Snapshot{store: s, meta: m}
	snapshot.forget()
	var err error
	if snapshot.it, err = reader.NewIter(nil); err != nil {
		snapshot.failLocked(err)
	}
	return snapshot
}

// Release ends the use of a snapshot that Store.Snapshot returned.
func (s *Snapshot) Release() {
	store := s.store
	defer store.users.Done()
	store.mu.Lock()
	keep := s.err == nil && s.meta.Commit == store.mu.commit && len(store.mu.idle) < runtime.GOMAXPROCS(0)
	if keep {
		store.mu.idle = append(store.mu.idle, s)
	}
	store.mu.Unlock()
	if !keep {
		s.closeIterator()
	}
}

func (s *Store) dropIdle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropIdleLocked()
}

func (s *Store) dropIdleLocked() {
	for _, snapshot := range s.mu.idle {
		snapshot.closeIterator()
	}
	s.mu.idle = nil
}

func (s *Snapshot) closeIterator() {
	if s.it != nil {
		_ = s.it.Close() // it returns the error that the read already reported
		s.it = nil
	}
}

// Err returns the first failure of a read.
func (s *Snapshot) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Commits counts the commits so far.
func (s *Snapshot) Commits() int { return int(s.meta.Commit) }

// Triples counts the distinct asserted triples over all graphs.
func (s *Snapshot) Triples() int { return int(s.meta.Triples) }

// Value returns what Txn.SetValue stored under a name, or nil.
func (s *Snapshot) Value(name string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	value, _ := s.getLocked(valueKey(name))
	return bytes.Clone(value)
}

func (s *Snapshot) failLocked(err error) {
	if s.err == nil {
		s.err = failure("read the store", err)
	}
}

// seekLocked returns the first entry from key on that has the key's first
// shared bytes. Both slices are valid until the next seek.
func (s *Snapshot) seekLocked(key []byte, shared int) (found, value []byte) {
	if s.it == nil || s.err != nil {
		return nil, nil
	}
	if !s.it.SeekGE(key) || !bytes.HasPrefix(s.it.Key(), key[:shared]) {
		if err := s.it.Error(); err != nil {
			s.failLocked(err)
		}
		return nil, nil
	}
	value, err := s.it.ValueAndErr()
	if err != nil {
		s.failLocked(err)
		return nil, nil
	}
	return s.it.Key(), value
}

func (s *Snapshot) getLocked(key []byte) ([]byte, bool) {
	found, value := s.seekLocked(key, len(key))
	if len(found) != len(key) {
		return nil, false
	}
	return value, true
}

func (s *Snapshot) holdLocked(size int) {
	if s.held += size; s.held > memoBytes {
		s.forget()
	}
}

func (s *Snapshot) forget() {
	s.held = 0
	s.epoch++
	s.tables, s.termBlocks, s.ids = map[tableID]*tableMemo{}, map[ontology.ID]*decodedBlock{}, map[ontology.Term]ontology.ID{}
}

// inherit takes over what an earlier state has memoised, corrected by the writes between them.
func (s *Snapshot) inherit(earlier *Snapshot, writes []tableWriter) {
	earlier.mu.Lock()
	s.held, s.tables, s.termBlocks, s.ids = earlier.held, earlier.tables, earlier.termBlocks, earlier.ids
	earlier.forget()
	earlier.mu.Unlock()
	if s.meta != earlier.meta {
		for _, limit := range []ontology.ID{earlier.meta.Resources, earlier.meta.Literals} {
			if block := s.termBlocks[limit-limit%blockTerms]; block != nil {
				s.held -= block.size
				delete(s.termBlocks, limit-limit%blockTerms) // it may have grown
			}
		}
	}
	growth := 0
	for i := range writes {
		growth += writes[i].update(s.tables)
	}
	s.holdLocked(growth)
}

// decodedLife lets the versions of a block that commits have replaced leave the cache before it is full.
const decodedLife = 15 * time.Second

// decodedBlock is what the cache holds: a block of pairs or one of terms.
type decodedBlock struct {
	run   []pairs.Pair
	terms []ontology.Term
	size  int
}

// cached returns the block that has a key which no other content ever has.
func (s *Store) cached(key uint64, decode func() (*decodedBlock, error)) (*decodedBlock, error) {
	if block, ok := s.decoded.Get(key); ok {
		s.hits.Add(1)
		return block, nil
	}
	s.misses.Add(1)
	block, err := decode()
	if err == nil {
		s.decoded.SetWithTTL(key, block, int64(block.size), decodedLife)
	}
	return block, err
}
