package store

import (
	"encoding/binary"
	"slices"
	"sort"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/store/pairs"
)

const (
	// blockPairs is the size to which blocks are cut. A commit rewrites each
	// block that it touches, and splits one that passes maxBlockPairs.
	blockPairs    = 384
	maxBlockPairs = 512
	// headerFrom is the size from which a table keeps its counts in a header.
	// The many tiny tables of a store with many graphs go without.
	headerFrom = 64
	// cacheFrom is the size from which finding a block in the cache beats decoding it.
	cacheFrom = 32
	// A block's value is its stamp, which no other block ever has, the least
	// pair that it may hold, and its packed pairs.
	stampLen = 8
)

// block is all of a table's pairs in [from, bound].
type block struct {
	from, bound pairs.Pair
	run         []pairs.Pair
}

// counts is a table's header.
type counts struct{ pairs, keyChanges int }

// tableMemo is what has been read of one table. Its snapshot's lock guards it.
type tableMemo struct {
	blocks  []block // ascending
	counts  counts
	counted bool
	groups  map[ontology.ID]int // sizes of keys that span blocks
}

// find returns the index of the first known block whose bound is not below target.
func (m *tableMemo) find(target pairs.Pair) int {
	return sort.Search(len(m.blocks), func(i int) bool { return m.blocks[i].bound >= target })
}

// put notes a block, in place of any with its bound, and returns the bytes that this adds.
func (m *tableMemo) put(b block) int {
	i := m.find(b.bound)
	if i == len(m.blocks) || m.blocks[i].bound != b.bound {
		m.blocks = slices.Insert(m.blocks, i, b)
		return 8*len(b.run) + 64
	}
	growth := len(b.run) - len(m.blocks[i].run)
	m.blocks[i] = b
	return 8 * growth
}

// table reads one table of a snapshot.
type table struct {
	snapshot *Snapshot
	id       tableID
	memo     *tableMemo // of epoch
	epoch    int
}

func (s *Snapshot) table(id tableID) table { return table{snapshot: s, id: id} }

func (t *table) memoLocked() *tableMemo {
	if s := t.snapshot; t.epoch != s.epoch {
		if t.memo = s.tables[t.id]; t.memo == nil {
			s.holdLocked(200)
			t.memo = new(tableMemo)
			s.tables[t.id] = t.memo
		}
		t.epoch = s.epoch
	}
	return t.memo
}

// blockFor returns the block that holds target, or would.
func (t *table) blockFor(target pairs.Pair) block {
	s := t.snapshot
	s.mu.Lock()
	defer s.mu.Unlock()
	memo := t.memoLocked()
	i := memo.find(target)
	if i < len(memo.blocks) && memo.blocks[i].from <= target {
		return memo.blocks[i]
	}
	b := t.readLocked(target)
	s.holdLocked(memo.put(b))
	return b
}

func (t *table) readLocked(target pairs.Pair) block {
	s := t.snapshot
	none := block{from: target, bound: pairs.Max}
	key, value := s.seekLocked(t.id.appendBlockKey(s.key[:0], target), tableKeyLen)
	if key == nil {
		return none
	}
	from, packed := splitBlock(value)
	if len(key) != blockKeyLen || packed == nil {
		s.failLocked(corrupt("a block of table %v is cut short", t.id))
		return none
	}
	decode := func() (*decodedBlock, error) {
		run, err := pairs.Unpack(packed)
		return &decodedBlock{run: run, size: 8 * len(run)}, err
	}
	var decoded *decodedBlock
	var err error
	if pairs.PackedLen(packed) < cacheFrom {
		decoded, err = decode()
	} else {
		decoded, err = s.store.cached(binary.BigEndian.Uint64(value), decode)
	}
	if err != nil {
		s.failLocked(corrupt("table %v: %w", t.id, err))
		return none
	}
	// The stored lower bound is too high if the block before was emptied since.
	return block{min(from, target), pairs.Pair(binary.BigEndian.Uint64(key[tableKeyLen:])), decoded.run}
}

func splitBlock(value []byte) (from pairs.Pair, packed []byte) {
	if len(value) <= stampLen {
		return 0, nil
	}
	least, n := binary.Uvarint(value[stampLen:])
	if n <= 0 {
		return 0, nil
	}
	return pairs.Pair(least), value[stampLen+n:]
}

// readCounts returns the header, or what it would hold. keyChanges leaves out
// the changes that fall between blocks.
func (t *table) readCounts() counts {
	s := t.snapshot
	s.mu.Lock()
	defer s.mu.Unlock()
	if memo := t.memoLocked(); memo.counted {
		return memo.counts
	}
	var c counts
	if value, found := s.getLocked(t.id.appendKey(s.key[:0])); found {
		n, at := binary.Uvarint(value)
		changes, _ := binary.Uvarint(value[max(at, 0):])
		c = counts{int(n), int(changes)}
	} else {
		s.mu.Unlock()
		c = t.recount()
		s.mu.Lock()
	}
	memo := t.memoLocked()
	memo.counts, memo.counted = c, true
	return c
}

func (t *table) recount() (c counts) {
	cursor := Cursor{table: *t}
	cursor.All(func(run []pairs.Pair) bool {
		c.pairs += len(run)
		c.keyChanges += pairs.KeyChanges(run)
		return true
	})
	return c
}

// countOnward counts the pairs in the blocks after bound that end on the key, without decoding them.
func (t *table) countOnward(key ontology.ID, bound pairs.Pair) int {
	s := t.snapshot
	s.mu.Lock()
	defer s.mu.Unlock()
	memo := t.memoLocked()
	if n, known := memo.groups[key]; known {
		return n
	}
	n := 0
	for {
		found, value := s.seekLocked(t.id.appendBlockKey(s.key[:0], bound+1), tableKeyLen)
		if len(found) != blockKeyLen {
			break
		}
		_, packed := splitBlock(value)
		if bound = pairs.Pair(binary.BigEndian.Uint64(found[tableKeyLen:])); bound.Key() != key {
			n += pairs.PackedLen(packed) / 2
			break
		}
		n += pairs.PackedLen(packed)
	}
	if memo.groups == nil {
		memo.groups = map[ontology.ID]int{}
	}
	memo.groups[key] = n
	return n
}

// Len counts a relation's pairs.
func (s *Snapshot) Len(rel Rel) int {
	if s.it == nil {
		return s.memory[rel].Len()
	}
	t := s.table(tableID{rel, BySubject})
	return t.readCounts().pairs
}

// Keys estimates the distinct keys of a relation in one order.
func (s *Snapshot) Keys(rel Rel, order Order) int {
	if s.it == nil {
		return s.memory[rel].Keys(order)
	}
	t := s.table(tableID{rel, order})
	c := t.readCounts()
	return min(c.pairs, c.keyChanges+1)
}

// Read returns a whole relation.
func (s *Snapshot) Read(rel Rel, order Order) pairs.Set {
	if s.it == nil {
		return s.memory[rel]
	}
	all := pairs.Make(s.Len(rel))[:0]
	cursor := s.Cursor(rel, order)
	cursor.All(func(run []pairs.Pair) bool {
		all = append(all, run...)
		return true
	})
	return pairs.NewSet(order, all)
}
